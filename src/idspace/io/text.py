"""Text and delimited tables, as people and spreadsheets save them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from idspace.errors import InputError
from idspace.io.content import check_signature
from idspace.io.limits import check_limit
from idspace.io.numbers import number

__all__ = [
    "Table",
    "as_cell",
    "column_key",
    "find_header",
    "number",
    "open_text",
    "parse_table",
    "read_text",
    "split_line",
]

DELIMITERS = ",;\t|"
HEADER_WITHIN = 50  # lines; titles and notes may stand above a header
END_OF_FILE = "\x1a"  # which DOS programs write after the last line
_SPACE = re.compile(r"\s+")
_FORMULA_STARTS = tuple("=+-@\t\r")


def open_text(path: Path, errors: str = "strict") -> TextIO:
    """Open a UTF-8 file, having checked its size and that it is text. `errors` is as for `open`."""
    check_signature(path, text=True)
    check_limit("bytes of text", path.stat().st_size)
    return path.open(encoding="utf-8-sig", errors=errors)


def read_text(path: Path, errors: str = "strict") -> str:
    """All the text of a file that `open_text` accepts."""
    with open_text(path, errors) as file:
        return file.read().removesuffix(END_OF_FILE)


@dataclass(frozen=True)
class Table:
    """The cells of a table, as text.

    Attributes
    ----------
    header : list of str
    rows : list of list of str
        Stripped, and as long as the header.
    lines : list of int
        Where each row is in the file.
    delimiter : str
    """

    header: list[str]
    rows: list[list[str]]
    lines: list[int]
    delimiter: str = ","

    def column(self, name: str) -> list[str]:
        """The cells under `name`, in any letter case; all empty if there is no such column."""
        found = [index for index, title in enumerate(self.header) if column_key(title) == name]
        if len(found) > 1:
            raise InputError(f"there are {len(found)} columns named {name!r}")
        if not found:
            return [""] * len(self.rows)
        return [row[found[0]] for row in self.rows]


def column_key(title: str) -> str:
    """A column's title in lower case, with an underscore for white space."""
    return _SPACE.sub("_", title.lower())


def find_header(text: str, is_header: Callable[[list[str]], bool]) -> tuple[int, str] | None:
    """Find the header row among the first lines of `text`.

    Parameters
    ----------
    text : str
        The file's text, or its start.
    is_header : callable
        Takes the `column_key` of each cell of a line.

    Returns
    -------
    (int, str) or None
        The index of the first line that `is_header` accepts, and the delimiter that splits it best.
    """
    for index, line in enumerate(text.split("\n", HEADER_WITHIN)[:HEADER_WITHIN]):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            titles = [cell.strip().strip('"').strip() for cell in line.split(delimiter)]
            if is_header([column_key(title) for title in titles]):
                return index, delimiter
    return None


def parse_table(text: str, is_header: Callable[[list[str]], bool], wanted: str, full: bool = False) -> Table:
    """Read the table under a header row. Empty rows, and repeats of the header, are left out.

    Parameters
    ----------
    text : str
        The file's text.
    is_header : callable
        As for `find_header`.
    wanted : str
        What the header must have, for the message that there is none.
    full : bool
        Whether to refuse rows that stop short. Otherwise they are padded with empty cells.
    """
    found = find_header(text, is_header)
    if found is None:
        raise InputError(f"no header row with {wanted}")
    skip, delimiter = found
    rows = _split_rows(islice(io.StringIO(text), skip, None), skip, delimiter)
    _, header = next(rows, (0, []))
    while header and not header[-1]:
        header.pop()
    width = len(header)

    table = Table(header, [], [], delimiter)
    for line, row in rows:
        if any(row[width:]) or (full and len(row) < width):
            raise InputError(f"line {line} has {len(row)} cells where the header has {width}")
        if len(row) != width:
            row = (row + [""] * width)[:width]
        # Files that were joined end to end repeat the header, with its byte order mark.
        if row[1:] != header[1:] or row[0].lstrip("\ufeff") != header[0]:
            table.rows.append(row)
            table.lines.append(line)
    if not table.rows:
        raise InputError("there are no rows under the header")
    return table


def _split_rows(lines: Iterable[str], skipped: int, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """The line number and stripped cells of each row that is not empty."""
    trimmed = (line.rstrip(" \n") + "\n" for line in lines)
    reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            line = skipped + reader.line_num
            # An open quote swallows the rows after it into one last cell.
            if row and "\n" in row[-1] and (delimiter in row[-1] or row[-1].endswith("\n")):
                raise InputError(f"a quote that opens on or before line {line} is not closed")
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield line, cells
    except csv.Error as error:
        raise InputError(f"line {skipped + reader.line_num}: {error}") from error


def split_line(line: str, delimiter: str | None) -> list[str]:
    """The stripped cells of one line. With no `delimiter`, white space sets them apart."""
    if '"' not in line:
        return [cell.strip() for cell in line.split(delimiter)]
    try:
        cells = next(csv.reader([line.strip(" \n")], delimiter=delimiter or " ", skipinitialspace=True))
    except csv.Error as error:
        raise InputError(f"cannot split the line that begins {line[:40]!r}: {error}") from error
    return [cell.strip() for cell in cells]


def as_cell(text: str) -> str:
    """`text` for a CSV cell, behind an apostrophe where a spreadsheet would run it as a formula."""
    is_number = re.fullmatch(r"[+-]?[\d.]+", text)
    if text.startswith(_FORMULA_STARTS) and not is_number:
        return f"'{text}"
    return text
