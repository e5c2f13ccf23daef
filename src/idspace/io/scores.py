"""Score files in bob's formats, from any system."""

import csv
import unicodedata
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError, reading
from idspace.io.numbers import MISSING, TableNumbers
from idspace.io.outputs import SCORES
from idspace.io.text import Table, as_cell, column_key, find_header, parse_table, read_text, split_line
from idspace.notes import note

COLUMNS = "probe_subject_id", "bio_ref_subject_id", "score"
PROBE_COLUMNS = "probe_template_id", "probe_key", "probe_reference_id"
COLUMN_COUNTS = 2, 4, 5  # of the files that have no header
NO_ATTACK = MISSING | {"bonafide", "bona_fide", "bona-fide", "bona fide", "real"}

# The titles and labels of a file that names nobody. Labels are compared without case, spaces and hyphens.
LABEL_TITLES = {"label", "genuine", "is_genuine", "target", "same", "is_same", "match", "mated", "class"}
SCORE_TITLES = {"score", "similarity", "distance"}
GENUINE = {"1", "true", "yes", "genuine", "gen", "target", "tgt", "client", "same", "match", "mated"}
GENUINE |= {"positive", "pos"}
IMPOSTOR = {"-1", "0", "false", "no", "impostor", "imposter", "imp", "nontarget", "different", "diff"}
IMPOSTOR |= {"nonmatch", "nomatch", "mismatch", "nonmated", "negative", "neg"}

# Scores run the wrong way if their AUC is this far below the 0.5 of guessing,
PLAINLY_REVERSED = 0.25
# or is this far below, and by more standard errors than chance explains.
SLIGHTLY_REVERSED = 0.05
STANDARD_ERRORS = 3


class Scores(NamedTuple):
    """One entry a comparison. Two-column files name nobody, so their names are empty.

    Attributes
    ----------
    score : ndarray
        Higher for more alike, and -inf where the system failed.
    genuine : ndarray of bool
    person : ndarray of str
        Whose the probe is.
    reference : ndarray of str
        Who it was compared with.
    probe : ndarray of str
        Which recording it is.
    """

    score: Array
    genuine: Array
    person: Array
    reference: Array
    probe: Array


def read_scores(path: str | PathLike[str], distances: bool = False) -> Scores:
    """Read bob's CSV, or lines of `label score` or `claimed [model] real probe score`.

    Parameters
    ----------
    path : path-like
        The score file.
    distances : bool, default=False
        Whether the file holds distances, which are lower for more alike. They are returned negated.

    Returns
    -------
    Scores

    Raises
    ------
    InputError
        If the file cannot be read, or its scores run the other way than `distances` says.
    """
    with reading(path):
        text = read_text(Path(path))
        if find_header(text, _is_bob_header):
            scores = _from_bob_table(parse_table(text, _is_bob_header, ", ".join(COLUMNS), full=True))
        elif find_header(text, _is_label_header):
            scores = _from_label_table(parse_table(text, _is_label_header, "label and score", full=True))
        else:
            scores = _from_columns(text)

        score = -scores.score if distances else scores.score
        if np.isposinf(score).any():
            raise InputError("a score is infinite; for distances, where that is a failure, give --distances")
        scores = scores._replace(score=np.where(np.isnan(score), -np.inf, score))
        _check_direction(scores, distances)
        return scores


def write_scores(path: str | PathLike[str], scores: Scores) -> None:
    """Write bob's CSV. The probe is named twice, since bob's commands differ in the column that they read.

    Parameters
    ----------
    path : path-like
        A new file, or one that this function wrote. Any other is refused.
    scores : Scores
        The comparisons, as `read_scores` and `Result.comparisons` give them.
    """
    SCORES.check(path)
    probes = [as_cell(name) for name in scores.probe.tolist()]
    people = map(as_cell, scores.person.tolist())
    references = map(as_cell, scores.reference.tolist())
    values = np.where(np.isneginf(scores.score), np.nan, scores.score).tolist()
    with reading(path), Path(path).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["probe_template_id", *COLUMNS, "probe_key"])
        writer.writerows(zip(probes, people, references, values, probes, strict=True))


def _is_bob_header(cells: list[str]) -> bool:
    return set(COLUMNS) <= set(cells)


def _is_label_header(cells: list[str]) -> bool:
    return len(LABEL_TITLES.intersection(cells)) == 1 and len(SCORE_TITLES.intersection(cells)) == 1


def _from_bob_table(table: Table) -> Scores:
    table = _without_attacks(table)
    people, references, words = map(table.column, COLUMNS)
    for line, person, reference in zip(table.lines, people, references, strict=True):
        if not person or not reference:
            raise InputError(f"line {line} names no probe or no reference")
    for title in PROBE_COLUMNS:
        probes = table.column(title)
        if any(probes):
            break
    return _named(_values(words, table.lines, table.delimiter), people, references, probes)


def _without_attacks(table: Table) -> Table:
    """Presentation attacks are neither genuine nor zero-effort impostors, so no figure here counts them."""
    attacks = table.column("probe_attack_type")
    kept = [index for index, attack in enumerate(attacks) if attack.lower() in NO_ATTACK]
    if len(kept) == len(attacks):
        return table
    if not kept:
        raise InputError("every row has a probe_attack_type, so there are no genuine or impostor scores")
    note(f"left out the rows that have a probe_attack_type: {len(attacks) - len(kept):,}")
    rows = [table.rows[index] for index in kept]
    lines = [table.lines[index] for index in kept]
    return Table(table.header, rows, lines, table.delimiter)


def _from_label_table(table: Table) -> Scores:
    titles = {column_key(title) for title in table.header}
    labels = table.column((titles & LABEL_TITLES).pop())
    words = table.column((titles & SCORE_TITLES).pop())
    return _labelled(_values(words, table.lines, table.delimiter), labels, table.lines)


def _from_columns(text: str) -> Scores:
    lines, texts = [], []
    for line, content in enumerate(text.split("\n"), 1):
        if content.strip(" \t,;\xa0") and not content.lstrip().startswith("#"):
            lines.append(line)
            texts.append(content.strip())
    delimiter = _delimiter(texts[0]) if texts else None
    rows = [split_line(content, delimiter) for content in texts]
    if not rows or len(rows[0]) not in COLUMN_COUNTS:
        raise InputError(f"expected a CSV with {', '.join(COLUMNS)}, or lines of 2, 4 or 5 columns")
    for line, row in zip(lines, rows, strict=True):
        if len(row) != len(rows[0]):
            raise InputError(f"line {line} has {len(row)} columns where line {lines[0]} has {len(rows[0])}")

    if len(rows) > 1 and _is_label_header([column_key(cell) for cell in rows[0]]):
        return _from_label_table(Table(rows[0], rows[1:], lines[1:]))  # a header that spaces divide

    columns = list(zip(*rows, strict=True))
    if len(columns) == 2:
        labels, words = columns
        if not _are_labels(labels) and _are_labels(words):
            labels, words = words, labels
        return _labelled(_values(words, lines, delimiter), labels, lines)
    claimed, *_, real, probes, words = columns
    return _named(_values(words, lines, delimiter), real, claimed, probes)


def _delimiter(line: str) -> str | None:
    """What splits a line with no header into 2, 4 or 5 columns. None stands for white space."""
    # Commas come late, since they may be decimal. In "1, 0.5" they are plainly not.
    candidates = [";", "\t", ",", None] if ", " in line else [";", "\t", None, ","]
    for delimiter in candidates:
        cells = split_line(line, delimiter)
        if len(cells) in COLUMN_COUNTS and all(cells):
            return delimiter
    return None


def _values(words: Sequence[str], lines: Sequence[int], delimiter: str | None) -> Array:
    """The scores, with NaN for a failure to acquire, for which bob writes nan or nothing."""
    return TableNumbers(delimiter).read([(word,) for word in words], lines)[:, 0]


def _label_key(label: str) -> str:
    label = label.lower().replace("\N{MINUS SIGN}", "-")
    try:
        return f"{float(label.replace(',', '.')):g}"  # "+1" and "1.0" are 1
    except ValueError:
        return "".join(filter(str.isalpha, label))


def _are_labels(words: Sequence[str]) -> bool:
    known = GENUINE | IMPOSTOR
    return all(_label_key(word) in known for word in set(words))


def _labelled(score: Array, labels: Sequence[str], lines: Sequence[int]) -> Scores:
    keys = {label: _label_key(label) for label in dict.fromkeys(labels)}
    for label, key in keys.items():
        if key not in GENUINE and key not in IMPOSTOR:
            raise InputError(
                f"the label on line {lines[labels.index(label)]} is {label[:40]!r}: "
                "use 1 or genuine, and -1, 0 or impostor"
            )
    if {"0", "-1"} <= set(keys.values()):
        raise InputError("both 0 and -1 are used as labels: use 1 for genuine, and one of them for impostor")
    genuine = np.array([keys[label] in GENUINE for label in labels])
    nobody = np.full(len(labels), "")
    return Scores(score, genuine, nobody, nobody, nobody)


def _named(score: Array, people: Sequence[str], references: Sequence[str], probes: Sequence[str]) -> Scores:
    # Spellings that nobody can tell apart on a screen are one name.
    names = {name: unicodedata.normalize("NFC", " ".join(name.split())) for name in {*people, *references}}
    _note_twins(set(names.values()))
    person = np.array([names[name] for name in people])
    reference = np.array([names[name] for name in references])
    return Scores(score, person == reference, person, reference, np.array(probes))


def _note_twins(names: set[str]) -> None:
    """Such names may be two people's, but if they are one's, genuine scores count as impostors'."""
    spellings: dict[str, str] = {}
    for name in sorted(names):
        # A spreadsheet drops the zeros in front of a number.
        key = name.casefold().lstrip("0")
        if key in spellings:
            note(f"{spellings[key]!r} and {name!r} are counted as two people")
            return
        spellings[key] = name


def _check_direction(scores: Scores, distances: bool) -> None:
    """Refuse scores by which impostors are more alike than genuine pairs."""
    scored = np.isfinite(scores.score)
    genuine = scores.score[scored & scores.genuine]
    impostor = np.sort(scores.score[scored & ~scores.genuine])
    pairs = len(genuine) * len(impostor)
    if not pairs:
        return
    # The AUC is the Mann-Whitney statistic, in which a tie counts half.
    below = np.searchsorted(impostor, genuine, side="left").sum()
    below_or_tied = np.searchsorted(impostor, genuine, side="right").sum()
    shortfall = 0.5 - (below + below_or_tied) / (2 * pairs)
    standard_error = np.sqrt((len(genuine) + len(impostor) + 1) / (12 * pairs))
    beyond_chance = shortfall > max(SLIGHTLY_REVERSED, STANDARD_ERRORS * standard_error)
    if shortfall <= PLAINLY_REVERSED and not beyond_chance:
        return
    if distances:
        raise InputError("these look like similarities, since genuine pairs score higher: drop --distances")
    raise InputError(
        "these look like distances, since genuine pairs score lower than impostors: "
        "give --distances, or check the labels"
    )
