"""TRC files of marker positions, as Motion Analysis, OpenSim and their many imitators write them."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.motion.markers import mark_lost
from idspace.io.motion.model import Motion
from idspace.io.motion.rows import Rows, count_rows, first_lines, row_blocks
from idspace.io.motion.timing import NoClockError, evenly_timed
from idspace.io.numbers import TableNumbers, printed_number
from idspace.io.text import find_header, open_text, split_line
from idspace.notes import note

LEADING = 2  # the columns Frame# and Time, which come before the markers
RATE_TOLERANCE = 0.1  # the share by which rounded times may disagree with DataRate
_AXIS_TITLE = re.compile(r"[xyz]_?\d*|.+[_.][xyz]", re.IGNORECASE)


@dataclass(frozen=True)
class _Header:
    length: int  # in lines
    delimiter: str
    rate: float  # NaN if there is none
    unit: str | None
    names: list[str]  # for each three columns, up to the last that has a name; "" where there is none

    @property
    def width(self) -> int:
        return LEADING + 3 * len(self.names)


def read_trc(path: Path) -> Motion:
    """Read a TRC file, in the file's own unit. Markers that have no name are left out."""
    with open_text(path, errors="replace") as file:
        header = _parse_header(first_lines(file))
        named = [index for index, name in enumerate(header.names) if name]
        count = count_rows(file, header.length, len(named))  # NumFrames is often wrong
        if not count:
            raise InputError("there are no frames under the header")

        positions = np.empty((count, len(named), 3))
        clocks, lines = np.empty((count, LEADING)), np.empty(count, dtype=int)
        numbers = None
        filled = 0
        for rows in row_blocks(file, header.length):
            # The rows need not be divided as the header is.
            numbers = numbers or TableNumbers(_delimiter_of(rows.texts[0], header.delimiter))
            values = _values(rows, header, numbers)
            block = slice(filled, filled + len(values))
            positions[block] = values[:, LEADING:].reshape(len(values), -1, 3)[:, named]
            clocks[block], lines[block] = values[:, :LEADING], rows.lines
            filled = block.stop

    mark_lost(positions)
    positions, rate = _timed(positions, clocks[:, 0], clocks[:, 1], lines, header.rate)
    names = tuple(header.names[index] for index in named)
    why_no_rate = "neither DataRate nor the Time column gives a rate" if math.isnan(rate) else None
    return Motion(positions, names, rate, header.unit, why_no_rate=why_no_rate)


def _delimiter_of(line: str, usual: str) -> str | None:
    return usual if usual in line.strip() else None


def _parse_header(head: list[str]) -> _Header:
    found = find_header("".join(head), lambda cells: "datarate" in cells)
    delimiter = found[1] if found else "\t"
    rows = {}
    for index, line in enumerate(head):
        cells = split_line(line, _delimiter_of(line, delimiter))
        if any(cells):
            rows[index] = cells
    keys_at = _find_row(rows, "datarate")
    names_at = _find_row(rows, "frame#|frame\\b")
    if keys_at is None or names_at is None or names_at < keys_at:
        raise InputError("no TRC header with DataRate and Frame#")

    # Values are often out of line with their keys. The rate comes first, and the unit is the only word.
    values = []
    for index in range(keys_at + 1, names_at):
        values += " ".join(rows.get(index, [])).split()
    rate = math.nan
    if values and values[0][0].isdigit():
        rate = printed_number(values[0], "DataRate")
    words = [value for value in values if value.isalpha()]

    length, axis_titles = names_at + 1, []
    below = [index for index in rows if index > names_at]
    if below:
        titles = " ".join(rows[below[0]]).split()
        if any(_AXIS_TITLE.fullmatch(title) for title in titles):
            length, axis_titles = below[0] + 1, titles
    names = _marker_names(rows[names_at], len(axis_titles) // 3)
    return _Header(length, delimiter, rate, words[0] if words else None, names)


def _find_row(rows: dict[int, list[str]], first_cell: str) -> int | None:
    for index, cells in rows.items():
        if re.match(first_cell, " ".join(cells).strip(), re.IGNORECASE):
            return index
    return None


def _marker_names(cells: list[str], markers: int) -> list[str]:
    """The name over each three columns. `markers` is how many the row of X1, Y1, Z1 has, or 0."""
    time_at = next((index for index, cell in enumerate(cells) if cell.lower().startswith("time")), 1)
    cells = cells[time_at + 1 :]
    while cells and not cells[-1]:
        cells.pop()
    names = [cell for cell in cells if cell]
    if not names:
        raise InputError("no marker has a name in the Frame# row")
    words = " ".join(names).split()
    if len(words) == markers:  # even if some are set apart by spaces, and the others by tabs
        return words
    if markers and len(names) > markers:
        if names[0::3] == names[1::3] == names[2::3]:
            return names[0::3]  # the name stands over each of its columns
        if len(names) == len(cells) and not any(" " in name for name in names):
            raise InputError(f"there are {len(names)} marker names for the columns of {markers} markers")
    in_place = not any(cells[1::3]) and not any(cells[2::3])
    if in_place and len(names) != markers:
        return cells[0::3]
    if len(names) < markers:
        note(f"there are {len(names)} names for {markers} markers, and they were given to the first ones")
    return names


def _values(rows: Rows, header: _Header, numbers: TableNumbers) -> Array:
    """The frame number, time and named markers' coordinates of each row."""
    plain = numbers.read_plain([text.rstrip() for text in rows.texts], header.width)
    if plain is not None:
        return plain
    cells = [_cells(text, line, header) for text, line in zip(rows.texts, rows.lines, strict=True)]
    return numbers.read(cells, rows.lines)


def _cells(text: str, line: int, header: _Header) -> list[str]:
    """One row's cells, as many as the header is wide. Any beyond are markers that have no name."""
    width = header.width
    delimiter = _delimiter_of(text, header.delimiter)
    if delimiter:
        cells = split_line(text, delimiter)
        # Some exporters leave out the empty cells of the last markers.
        padded = cells + [""] * (width - len(cells))
        if _in_threes(padded):
            return padded[:width]
    else:
        cells = split_line(text, None)

    # Spaces, or doubled tabs, do not show where a value is missing, so all must be there.
    words = " ".join(cells).split()
    if len(words) >= width and (len(words) - LEADING) % 3 == 0:
        return words[:width]
    if delimiter and len(cells) == width and all(cells[:LEADING]):
        return cells  # every cell is in its place, and a marker lacks a coordinate
    raise InputError(f"line {line} does not hold three values for each of {len(header.names)} markers")


def _in_threes(cells: list[str]) -> bool:
    """Whether the row has its frame number, and each marker has all of its three cells or none."""
    filled = [bool(cell) for cell in cells[LEADING:]]
    filled += [False] * (-len(filled) % 3)
    return bool(cells[0]) and filled[0::3] == filled[1::3] == filled[2::3]


def _timed(positions: Array, frames: Array, times: Array, lines: Array, rate: float) -> tuple[Array, float]:
    """Positions at a steady rate, and that rate. Frame numbers are exact, so they place the rows."""
    seconds = times[-1] - times[0]
    with suppress(NoClockError):  # rows that are not numbered are taken to follow one another
        positions, step = evenly_timed(positions, frames, lines)
        rate /= step
    rate_of_times = float((len(positions) - 1) / seconds) if seconds > 0 else math.nan
    if not rate > 0:
        return positions, rate_of_times
    if abs(rate_of_times / rate - 1) > RATE_TOLERANCE:
        note(
            f"DataRate gives {rate:.4g} frames a second and the Time column {rate_of_times:.4g}; "
            "the first was used, and --rate overrides it"
        )
    return positions, rate
