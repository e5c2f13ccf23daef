"""Score files in bob's formats, from any system."""

import csv
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError, reading
from idspace.io.text import as_cell, find_header, number, parse_table, read_text

COLUMNS = "probe_subject_id", "bio_ref_subject_id", "score"
PROBE_COLUMNS = "probe_template_id", "probe_key", "probe_reference_id"


class Scores(NamedTuple):
    """One entry a comparison. Two-column files name nobody, so their names are empty."""

    score: Array  # -inf where the system failed
    genuine: Array
    person: Array  # whose the probe is
    reference: Array  # who it was compared with
    probe: Array  # which recording it is


def read_scores(path: str | PathLike[str]) -> Scores:
    """Read bob's CSV, or lines of `label score` or `claimed [model] real probe score`."""
    with reading(path):
        text = read_text(Path(path))
        return _from_table(text) if find_header(text, _is_header) else _from_columns(text)


def _is_header(cells: list[str]) -> bool:
    return set(COLUMNS) <= set(cells)


def _from_table(text: str) -> Scores:
    table = parse_table(text, _is_header, ", ".join(COLUMNS), full=True)
    person, reference, score = map(table.column, COLUMNS)
    if blank := [line for line, *names in zip(table.lines, person, reference, strict=True) if not all(names)]:
        raise InputError(f"line {blank[0]} names no probe or no reference")
    probe = next(filter(any, map(table.column, PROBE_COLUMNS)), [""] * len(score))
    return _named(_values(score, table.lines), person, reference, probe)


def _from_columns(text: str) -> Scores:
    numbered = [
        (line, row)
        for line, row in enumerate(map(str.split, text.split("\n")), 1)
        if row and row[0][0] != "#"
    ]
    if not numbered or len(numbered[0][1]) not in (2, 4, 5):
        raise InputError(f"expected a CSV with {', '.join(COLUMNS)}, or lines of 2, 4 or 5 columns")
    lines, rows = zip(*numbered, strict=True)
    if odd := [line for line, row in numbered if len(row) != len(rows[0])]:
        raise InputError(f"line {odd[0]} does not have {len(rows[0])} columns, as the first has")
    *names, words = zip(*rows, strict=True)
    score = _values(words, lines)
    if len(names) > 1:
        return _named(score, names[-2], names[0], names[-1])
    labels, nobody = _values(names[0], lines), np.full(len(rows), "")
    if (wrong := np.flatnonzero(np.abs(labels) != 1)).size:
        raise InputError(f"the label on line {lines[wrong[0]]} must be 1 (genuine) or -1 (impostor)")
    return Scores(score, labels == 1, nobody, nobody, nobody)


def _values(words: Iterable[str], lines: Iterable[int]) -> Array:
    """bob writes nan, or nothing, for a failure to acquire."""
    failed = {"", "nan", "none", "-inf"}
    return np.array(
        [
            -np.inf if w.lower() in failed else number(w, f"a value on line {n}")
            for w, n in zip(words, lines, strict=True)
        ]
    )


def _named(score: Array, *names: Iterable[str]) -> Scores:
    person, reference, probe = (np.array(list(each)) for each in names)
    return Scores(score, person == reference, person, reference, probe)


def write_scores(path: str | PathLike[str], scores: Scores) -> None:
    """Write bob's CSV."""
    with reading(path), Path(path).open("w", newline="", encoding="utf-8") as file:
        names = (map(as_cell, each.tolist()) for each in (scores.probe, scores.person, scores.reference))
        writer = csv.writer(file)
        writer.writerow([PROBE_COLUMNS[0], *COLUMNS])
        writer.writerows(
            zip(*names, np.where(np.isneginf(scores.score), np.nan, scores.score).tolist(), strict=True)
        )
