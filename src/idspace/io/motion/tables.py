"""Joint tables: a row for each frame with NAME_x, NAME_y and NAME_z, or one for each joint of each frame."""

import math
import re
import sys
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TextIO

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.motion.clocks import TIME_UNITS, clock_seconds, infer_time_unit
from idspace.io.motion.markers import mark_lost
from idspace.io.motion.model import Motion
from idspace.io.motion.rows import Rows, count_rows, first_lines, row_blocks
from idspace.io.motion.table_header import Header, is_joint_table_header, read_header
from idspace.io.motion.timing import NoClockError, evenly_timed
from idspace.io.motion.trackers import TRACKER_RATE, by_frame, drop_unsure, is_tracker_skeleton, level_of
from idspace.io.numbers import TableNumbers
from idspace.io.text import find_header, open_text, split_line

_NUMBER = re.compile(r"(?<![\w.])\d+(?:\.\d+)?")
# A table with no header that is known may still be motion, if it has many rows with room for three joints.
FEWEST_NUMBERS, FEWEST_NUMERIC_ROWS = 9, 20

type Label = tuple[str, str]  # the person and the joint that a row is of; either may be empty


@dataclass(frozen=True)
class _Table:
    """The rows of a table, or its frames once the rows are gathered."""

    joints: tuple[str, ...]
    positions: Array  # (rows, joints, 3)
    confidences: Array  # (rows, joints), or (rows, 0)
    times: Array
    lines: Array


def looks_like_joint_table(head: str) -> bool:
    """Whether a file that begins with `head` was meant as a joint table, even one that cannot be read."""
    text = head.replace("\0", "")  # UTF-16 is not read, but must not be passed over
    if find_header(text, is_joint_table_header):
        return True
    lines = text.split("\n")[: 2 * FEWEST_NUMERIC_ROWS]
    return sum(len(_NUMBER.findall(line)) >= FEWEST_NUMBERS for line in lines) >= FEWEST_NUMERIC_ROWS


def read_joint_table(path: Path) -> Motion:
    """Read a joint table, in the file's own unit."""
    with open_text(path) as file:
        header = read_header(first_lines(file))
        table, labels = _read_rows(file, header)
    if labels:
        table = _gathered(table, labels, header)
    mark_lost(table.positions)
    if header.confidences:
        drop_unsure(table.positions, table.confidences)
    return _timed(table, header)


def _read_rows(file: TextIO, header: Header) -> tuple[_Table, list[Label]]:
    count, joints = count_rows(file, header.last_line, len(header.joints)), len(header.joints)
    positions, confidences = np.empty((count, joints, 3)), np.empty((count, len(header.confidences)))
    times, lines = np.empty(count), np.empty(count, dtype=int)
    labels: list[Label] = []
    numbers = TableNumbers(header.delimiter)
    filled = 0
    for rows in row_blocks(file, header.last_line):
        values, value_lines = _values(rows, header, numbers, labels)
        block = slice(filled, filled + len(values))
        positions[block] = values[:, : 3 * joints].reshape(-1, joints, 3)
        confidences[block] = values[:, 3 * joints : 3 * joints + len(header.confidences)]
        times[block], lines[block] = values[:, -1], value_lines
        filled = block.stop
    if not filled:
        raise InputError("there are no rows under the header")
    return _Table(
        header.joints, positions[:filled], confidences[:filled], times[:filled], lines[:filled]
    ), labels


def _values(
    rows: Rows, header: Header, numbers: TableNumbers, labels: list[Label]
) -> tuple[Array, list[int]]:
    """Each row's coordinates, confidences and time, and the lines that they are on. `labels` is added to."""
    width = len(header.titles)
    columns = [*header.coordinates, *header.confidences, *([] if header.clock is None else [header.clock])]
    label_columns = header.body_label, header.joint_label
    has_labels = label_columns != (None, None)
    if not has_labels and (plain := numbers.read_plain(rows.texts, width)) is not None:
        return plain[:, columns], rows.lines

    wanted: list[list[str]] = []
    lines = []
    clock_times = {}  # by row, the times that are no plain numbers
    for text, line in zip(rows.texts, rows.lines, strict=True):
        cells = split_line(text, header.delimiter)
        if len(cells) < width or any(cells[width:]):
            raise InputError(f"line {line} has {len(cells)} cells where the header has {width}")
        if cells[1:width] == header.titles[1:]:
            continue  # the header again
        for column in header.confidences:
            if cells[column][:1].isalpha():
                cells[column] = level_of(cells[column])
        if header.clock is not None and ":" in cells[header.clock]:
            clock_times[len(wanted)] = clock_seconds(cells[header.clock], line)
            cells[header.clock] = ""
        if has_labels:
            body, joint = ("" if column is None else sys.intern(cells[column]) for column in label_columns)
            labels.append((body, joint))
        wanted.append([cells[column] for column in columns])
        lines.append(line)
    if not wanted:
        return np.empty((0, len(columns))), lines
    values = numbers.read(wanted, lines)
    values[list(clock_times), -1] = list(clock_times.values())
    return values, lines


def _gathered(table: _Table, labels: list[Label], header: Header) -> _Table:
    """The table with a row for each frame. With several people, each joint has its person as a prefix."""
    # A tracker gives a new number to a person whom it has lost, so only those who are seen at once differ.
    bodies = [body for body, _ in labels]
    seen = set(zip(table.times.tolist(), bodies, strict=True))
    if header.clock is None or len(seen) == len({time for time, _ in seen}):
        labels = [("", joint) for _, joint in labels]
    index_of = {label: index for index, label in enumerate(dict.fromkeys(labels))}
    if list(index_of) == [("", "")]:
        return table
    if header.clock is None:
        raise InputError("a table with a row for each joint needs a column of frame numbers or times")

    owners = np.array([index_of[label] for label in labels])
    values = np.dstack([table.positions, table.confidences]) if header.confidences else table.positions
    values, first_rows = by_frame(values, table.times, owners)
    positions, confidences = values[..., :3].copy(), values[..., 3:].reshape(len(values), -1)
    names = (f"{body}:{joint or own}".lstrip(":") for body, joint in index_of for own in table.joints)
    return _Table(tuple(names), positions, confidences, table.times[first_rows], table.lines[first_rows])


def _timed(table: _Table, header: Header) -> Motion:
    motion = Motion(table.positions, table.joints, math.nan, header.unit)
    # A tracker's frames have a usual rate, and a laboratory's have none.
    usual_rate = TRACKER_RATE if header.confidences or is_tracker_skeleton(table.joints) else math.nan
    if header.clock is None:
        return replace(motion, rate=usual_rate, why_no_rate="the table has no time column")
    try:
        positions, step = evenly_timed(table.positions, table.times, table.lines)
    except NoClockError as error:
        return replace(motion, why_no_rate=error.cause)
    time_unit = header.clock_unit or infer_time_unit(step)
    if time_unit not in TIME_UNITS:
        fault = "the table counts frames, or gives times in no known unit"
        frames_a_row = step if time_unit == "frame" else 1
        return replace(motion, positions=positions, rate=usual_rate / frames_a_row, why_no_rate=fault)
    return replace(motion, positions=positions, rate=1 / step / TIME_UNITS[time_unit])
