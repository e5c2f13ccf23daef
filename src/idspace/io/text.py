"""Text, numbers and delimited tables, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.limits import check_limit

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # lines
MISSING = {"", "nan", "na", "n/a", "#n/a", "null"}
_SPACE = re.compile(r"\s")


def read_text(path: Path, errors: str = "strict") -> str:
    check_limit("bytes of text", path.stat().st_size)
    return path.read_text(encoding="utf-8-sig", errors=errors)


def number(word: str, what: str) -> float:
    """One finite number, with a decimal point or comma."""
    try:
        value = float(word.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        value = np.nan
    if not np.isfinite(value):
        raise InputError(f"{what} is {word[:40]!r}, which is not a number")
    return value


def numbers(rows: Sequence[Sequence[str]], lines: Sequence[int]) -> Array:
    """Equally long rows of cells as floats, with NaN for the missing ones. `lines` are for messages."""
    try:
        return np.array(rows, dtype=float)
    except ValueError:
        return np.array(
            [
                [
                    np.nan if cell.lower() in MISSING else number(cell, f"a value on line {line}")
                    for cell in row
                ]
                for row, line in zip(rows, lines, strict=True)
            ]
        )


def number_lines(lines: Sequence[str], width: int, what: str) -> Array:
    """Lines of `width` finite numbers apart by white space. A line is called `what` in messages."""
    try:
        values = np.loadtxt(lines, ndmin=2, comments=None) if lines[0].strip() else np.empty(0)
        if values.shape == (len(lines), width) and np.isfinite(values).all():
            return values
    except ValueError:
        pass
    rows = []
    for index, line in enumerate(lines, 1):
        words = line.split()
        if len(words) != width:
            raise InputError(f"{what} {index} has {len(words)} values where {width} are declared")
        rows.append([number(word, f"a value of {what} {index}") for word in words])
    return np.array(rows)


@dataclass(frozen=True)
class Table:
    header: list[str]
    rows: list[list[str]]  # stripped, and as long as the header
    lines: list[int]  # where each row is in the file

    def column(self, name: str) -> list[str]:
        """The cells under `name`, in any letter case; all empty if there is no such column."""
        found = [index for index, title in enumerate(self.header) if column_key(title) == name]
        if len(found) > 1:
            raise InputError(f"there are {len(found)} columns named {name!r}")
        return [row[found[0]] if found else "" for row in self.rows]


def column_key(title: str) -> str:
    return _SPACE.sub("_", title.lower())


def find_header(text: str, is_header: Callable[[list[str]], bool]) -> tuple[int, str] | None:
    """The index of the first line that `is_header` accepts, and the delimiter that splits it best."""
    for index, line in enumerate(islice(io.StringIO(text), HEADER_WITHIN)):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            cells = [cell.strip().strip('"') for cell in line.split(delimiter)]
            if is_header([column_key(cell) for cell in cells]):
                return index, delimiter
    return None


def parse_table(text: str, is_header: Callable[[list[str]], bool], wanted: str, full: bool = False) -> Table:
    """The table under the header that `wanted` describes. `full` refuses rows that stop short."""
    found = find_header(text, is_header)
    if found is None:
        raise InputError(f"no header row with {wanted}")
    rows = split_rows(text, *found)
    _, header = next(rows, (0, []))
    while header and not header[-1]:
        header.pop()
    table = Table(header, [], [])
    for line, row in rows:
        if any(row[len(header) :]) or (full and len(row) < len(header)):
            raise InputError(f"line {line} has {len(row)} cells where the header has {len(header)}")
        if row[: len(header)] != header:
            table.rows.append(row[: len(header)] + [""] * (len(header) - len(row)))
            table.lines.append(line)
    if not table.rows:
        raise InputError("there are no rows under the header")
    return table


def split_rows(text: str, skip: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and stripped cells of each row that is not empty, after `skip` lines."""
    lines = (line.rstrip(" \n") + "\n" for line in islice(io.StringIO(text), skip, None))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = list(map(str.strip, row))
            if any("\n" in cell and delimiter in cell for cell in row[-1:]):
                raise InputError(f"a quote that opens before line {skip + reader.line_num} is not closed")
            if any(cells):
                yield skip + reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {skip + reader.line_num}: {error}") from error


def as_cell(text: str) -> str:
    """`text` for a CSV cell, behind an apostrophe where a spreadsheet would run it as a formula."""
    return (
        f"'{text}" if text.startswith(tuple("=+-@\t\r")) and not re.fullmatch(r"[+-]?[\d.]+", text) else text
    )
