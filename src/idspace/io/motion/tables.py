"""Joint tables: a row for each frame, and the columns NAME_x, NAME_y and NAME_z for each joint."""

import math
import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.motion.markers import mark_lost
from idspace.io.motion.model import Motion
from idspace.io.motion.rows import Rows, count_rows, first_lines, row_blocks
from idspace.io.motion.timing import NoClockError, evenly_timed
from idspace.io.numbers import TableNumbers
from idspace.io.text import column_key, find_header, open_text, split_line
from idspace.notes import note

# Seconds in each unit of time. A tick is the unit of Windows, and so of Kinect's timestamps.
TIME_UNITS = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
TIME_SPELLINGS = {"sec": "s", "secs": "s", "seconds": "s", "msec": "ms", "millis": "ms", "milliseconds": "ms"}
TIME_SPELLINGS |= {"\N{MICRO SIGN}s": "us", "usec": "us", "microseconds": "us", "nanoseconds": "ns"}
USUAL_RATES = 12, 1200  # frames a second, from a slow depth camera to a fast laboratory

_COORDINATE = re.compile(
    r"(?P<name>.+?)(?P<separator>[_.:\s-]*)(?P<axis>[xyz])(?:[_\s]*[(\[](?P<unit>\w+)[)\]])?", re.IGNORECASE
)
_UNITS = "|".join([*TIME_UNITS, *TIME_SPELLINGS])
# The titles of a column that places the rows in time, the most trusted first.
_CLOCKS = [
    re.compile(rf"time(?:_*[(\[]?(?P<unit>{_UNITS})[)\]]?)?"),
    re.compile(rf"(?:time_?stamp|date_?time|elapsed(?:_?time)?|t)(?:_*[(\[]?(?P<unit>{_UNITS})[)\]]?)?"),
    re.compile(r"(?P<unit>seconds|milliseconds)"),
    re.compile(r"(?P<unit>frame)(?:_*(?:#|no\.?|num|number|id|idx|index))?"),
]
# A header that only spaces divide reaches `is_joint_table_header` as one title.
_SPACED_HEADER = re.compile(r"[_.]x_(\S{1,60}?)[_.]y_\1[_.]z(_|$)")
_TIME_OF_DAY = re.compile(r"(?:(\d+):)?(\d\d?):(\d\d(?:[.,]\d+)?)")
_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
# A table with no header that is known may still be motion, if it has many rows with room for three joints.
FEWEST_NUMBERS, FEWEST_NUMERIC_ROWS = 9, 20
LONGEST_TITLE = 200  # characters; a longer cell is prose, on which the pattern of a coordinate would be slow


@dataclass(frozen=True)
class _Layout:
    """What a header says of the rows under it."""

    delimiter: str | None
    titles: list[str]
    joints: tuple[str, ...]
    unit: str | None
    columns: list[int]  # x, y and z of each joint, and then the clock if there is one
    clock_unit: str | None

    @property
    def has_clock(self) -> bool:
        return len(self.columns) > 3 * len(self.joints)


def looks_like_joint_table(head: str) -> bool:
    """Whether a file that begins with `head` was meant as a joint table, even one that cannot be read."""
    text = head.replace("\0", "")  # UTF-16 is not read, but must not be passed over
    if find_header(text, is_joint_table_header):
        return True
    lines = text.split("\n")[: 2 * FEWEST_NUMERIC_ROWS]
    return sum(len(_NUMBER.findall(line)) >= FEWEST_NUMBERS for line in lines) >= FEWEST_NUMERIC_ROWS


def is_joint_table_header(cells: list[str]) -> bool:
    """Whether a row's cells, as `column_key` gives them, head a joint table, even a faulty one."""
    if len(cells) == 1:
        return bool(_SPACED_HEADER.search(cells[0]))
    axes: dict[str, set[str]] = {}
    for match in _coordinates(cells).values():
        axes.setdefault(match["name"], set()).add(match["axis"])
    if any(len(found) == 3 for found in axes.values()):
        return True
    return bool(axes) and any(_CLOCKS[0].fullmatch(cell) for cell in cells)


def read_joint_table(path: Path) -> Motion:
    """Read a joint table, in the file's own unit."""
    with open_text(path) as file:
        head = first_lines(file)
        found = find_header("".join(head), is_joint_table_header)
        if found is None:
            raise InputError("no header row with the columns NAME_x, NAME_y and NAME_z of a joint")
        index, delimiter = found
        layout = _layout(head[index], delimiter if delimiter in head[index].strip() else None)

        count = count_rows(file, index + 1, len(layout.joints))
        positions = np.empty((count, len(layout.joints), 3))
        times, lines = np.empty(count), np.empty(count, dtype=int)
        numbers = TableNumbers(layout.delimiter)
        filled = 0
        for rows in row_blocks(file, index + 1):
            values, value_lines = _values(rows, layout, numbers)
            block = slice(filled, filled + len(values))
            positions[block] = values[:, : 3 * len(layout.joints)].reshape(positions[block].shape)
            times[block], lines[block] = values[:, -1], value_lines
            filled = block.stop
    if not filled:
        raise InputError("there are no rows under the header")
    mark_lost(positions)
    return _timed(positions[:filled], times[:filled], lines[:filled], layout)


def _coordinates(titles: list[str]) -> dict[int, re.Match[str]]:
    """The titles that name a coordinate, by column."""
    matches = {}
    for column, title in enumerate(titles):
        match = _COORDINATE.fullmatch(title) if len(title) <= LONGEST_TITLE else None
        if match:
            matches[column] = match
    # "HipX" is a coordinate only beside "HipY" and "HipZ", since "index" ends in x too.
    found = {(match["name"].lower(), match["axis"].lower()) for match in matches.values()}
    coordinates = {}
    for column, match in matches.items():
        has_all_axes = all((match["name"].lower(), axis) in found for axis in "xyz")
        if match["separator"] or has_all_axes:
            coordinates[column] = match
    return coordinates


def _layout(header: str, delimiter: str | None) -> _Layout:
    titles = split_line(header.lstrip("# "), delimiter)  # NumPy writes a header as a comment
    while titles and not titles[-1]:
        titles.pop()
    names: dict[str, str] = {}
    axes: dict[str, dict[str, int]] = {}
    units = set()
    for column, match in _coordinates(titles).items():
        key, axis = match["name"].lower(), match["axis"].lower()
        if axis in axes.setdefault(key, {}):
            raise InputError(f"there are two columns named {titles[column]!r}")
        axes[key][axis] = column
        names[key] = match["name"]
        units.add(match["unit"] and match["unit"].lower())
    if len(units) != 1:
        raise InputError("the header needs coordinates that are all in one unit")

    columns = []
    for key, found in axes.items():
        if len(found) < 3:
            raise InputError(f"{names[key]} lacks one of its x, y and z columns")
        columns += [found["x"], found["y"], found["z"]]
    clock, clock_unit = _find_clock(titles)
    if clock is not None:
        columns.append(clock)
    return _Layout(delimiter, titles, tuple(names.values()), units.pop(), columns, clock_unit)


def _find_clock(titles: list[str]) -> tuple[int | None, str | None]:
    """The column of the times, and the unit that its title gives them."""
    for pattern in _CLOCKS:
        found = []
        for column, title in enumerate(titles):
            if match := pattern.fullmatch(column_key(title)):
                found.append((column, TIME_SPELLINGS.get(match["unit"], match["unit"])))
        if len(found) > 1:
            raise InputError(f"the header needs one time column, and has {len(found)}")
        if found:
            return found[0]
    return None, None


def _values(rows: Rows, layout: _Layout, numbers: TableNumbers) -> tuple[Array, list[int]]:
    """The numbers in the layout's columns, and the lines that they are on."""
    width = len(layout.titles)
    plain = numbers.read_plain(rows.texts, width)
    if plain is not None:
        return plain[:, layout.columns], rows.lines

    wanted: list[list[str]] = []
    lines = []
    clock_times = {}  # by row, the times that are no plain numbers
    for text, line in zip(rows.texts, rows.lines, strict=True):
        cells = split_line(text, layout.delimiter)
        if len(cells) < width or any(cells[width:]):
            raise InputError(f"line {line} has {len(cells)} cells where the header has {width}")
        if cells[1:width] == layout.titles[1:]:
            continue  # the header again
        row = [cells[column] for column in layout.columns]
        if layout.has_clock and ":" in row[-1]:
            clock_times[len(wanted)] = _clock_seconds(row[-1], line)
            row[-1] = ""
        wanted.append(row)
        lines.append(line)
    if not wanted:
        return np.empty((0, len(layout.columns))), lines
    values = numbers.read(wanted, lines)
    values[list(clock_times), -1] = list(clock_times.values())
    return values, lines


def _clock_seconds(cell: str, line: int) -> float:
    """The seconds in a time such as 12:30:05.25, or in a date and time as ISO 8601 writes them."""
    if match := _TIME_OF_DAY.fullmatch(cell):
        hours, minutes, seconds = match.groups(default="0")
        return 3600 * float(hours) + 60 * float(minutes) + float(seconds.replace(",", "."))
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError as error:
        raise InputError(
            f"the time on line {line} is {cell[:40]!r}: write seconds, 12:30:05.25 or 2024-03-01T12:30:05.25"
        ) from error
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _timed(positions: Array, times: Array, lines: Array, layout: _Layout) -> Motion:
    untimed = Motion(positions, layout.joints, math.nan, layout.unit)
    if not layout.has_clock:
        return replace(untimed, why_no_rate="the table has no time column")
    try:
        positions, step = evenly_timed(positions, times, lines)
    except NoClockError as error:
        return replace(untimed, why_no_rate=error.cause)
    time_unit = layout.clock_unit or _infer_time_unit(step)
    if time_unit not in TIME_UNITS:
        fault = "the table counts frames, or gives times in no known unit"
        return replace(untimed, positions=positions, why_no_rate=fault)
    return replace(untimed, positions=positions, rate=1 / step / TIME_UNITS[time_unit])


def _infer_time_unit(step: float) -> str | None:
    """The unit of a time column that names none, from the time between its rows."""
    if step < 1:
        return "s"
    if step == 1:
        return None  # frame numbers, far more often than milliseconds at 1,000 frames a second
    for name, seconds in TIME_UNITS.items():
        rate = 1 / (step * seconds)
        if USUAL_RATES[0] <= rate <= USUAL_RATES[1]:
            note(
                f"time was taken to be in {name}, which gives {rate:.4g} frames a second; --rate overrides it"
            )
            return name
    return None
