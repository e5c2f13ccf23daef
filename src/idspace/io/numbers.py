"""Numbers as people and programs write them, with decimal points or commas and thousands separators."""

import math
import re
from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError

# What programs and spreadsheets write for a value that they do not have, in lower case.
MISSING = {"", "-", "--", "?", "nan", "-nan", "na", "n/a", "<na>", "null", "none", "\N{EM DASH}"}
MISSING |= {"#n/a", "#value!", "#div/0!", "#num!", "#ref!"}
MISSING |= {"nan(ind)", "-nan(ind)", "1.#qnan", "-1.#qnan", "-1.#ind", "1.#inf", "-1.#inf"}  # Microsoft's C

_SIGNS_AND_SPACES = str.maketrans("\N{MINUS SIGN}\xa0\u202f\u2009\u2019", "-   '")
# For each decimal mark, a number whose thousands are set apart by something else.
_GROUPED = {
    ".": re.compile(r"[+-]?[1-9]\d{0,2}([, ']\d{3})+(\.\d*)?"),
    ",": re.compile(r"[+-]?[1-9]\d{0,2}([. ']\d{3})+(,\d*)?"),
}
_OTHER_MARK = {".": ",", ",": "."}
_MARK_NAMES = {".": "point", ",": "comma"}


def number(word: str, what: str) -> float:
    """One finite number that stands alone, with a decimal point or comma.

    Parameters
    ----------
    word : str
        The number as it is written. "1,500" is refused, since it could be 1.5 or 1500.
    what : str
        What messages call it.
    """
    with_point, with_comma = _value(word, "."), _value(word, ",")
    if "," in word and with_point is not None and with_comma is not None:
        raise _either(word, what)
    return _finite(with_comma if with_point is None else with_point, word, what)


def printed_number(word: str, what: str) -> float:
    """One finite number in a format that only programs write, where a lone comma is the decimal mark."""
    return _finite(_value(word, "." if "." in word else ","), word, what)


def number_lines(lines: Sequence[str], width: int, what: str, first: int = 1) -> Array:
    """Lines of finite numbers that a program printed, set apart by white space.

    Parameters
    ----------
    lines : sequence of str
        At least one line.
    width : int
        How many numbers each line must hold.
    what, first : str, int
        What messages call a line, and the number that they give the first one.

    Returns
    -------
    ndarray of shape (lines, width)
    """
    values = plain_numbers(lines, width)
    if values is not None and np.isfinite(values).all():
        return values
    rows = []
    for index, line in enumerate(lines, first):
        words = line.split()
        if len(words) != width:
            raise InputError(f"{what} {index} has {len(words)} values where {width} are declared")
        rows.append([printed_number(word, f"a value of {what} {index}") for word in words])
    return np.array(rows)


def plain_numbers(lines: Sequence[str], width: int, delimiter: str | None = None) -> Array | None:
    """The lines through NumPy's fast parser, or None unless each is exactly `width` plain numbers."""
    if not lines[0].strip():
        return None
    try:
        values = np.loadtxt(lines, delimiter=delimiter, ndmin=2, comments=None)
    except ValueError:
        return None
    return values if values.shape == (len(lines), width) else None


class TableNumbers:
    """Reads the numbers of one table, which all have the same decimal mark.

    "1,500" alone could be 1.5 or 1500. The first cell that can be read in only one way, such as "0,25" or
    "1,500.25", settles it for the table.

    Parameters
    ----------
    delimiter : str or None
        What sets the table's cells apart.

    Attributes
    ----------
    mark : str or None
        The decimal mark, once a cell has shown it.
    """

    def __init__(self, delimiter: str | None = None) -> None:
        self.delimiter = delimiter
        self.mark: str | None = None

    def read(self, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> Array:
        """Equally long rows of stripped cells as floats, with NaN where one is missing.

        `lines` says where each row is in the file, for messages.
        """
        self.mark = self.mark or _shown_mark(rows)
        if self.mark is None:
            self._refuse_what_could_be_either(rows, lines)
        if self.mark != ",":
            try:
                return np.array(rows, dtype=float)
            except ValueError:
                pass  # some cell is missing, or is no plain number
        values = np.empty((len(rows), len(rows[0])))
        for index, (row, line) in enumerate(zip(rows, lines, strict=True)):
            values[index] = [self._cell(cell, line) for cell in row]
        return values

    def read_plain(self, lines: Sequence[str], width: int) -> Array | None:
        """Whole lines at once, or None if they need `read`."""
        # Semicolons are the delimiter of places where a point may set thousands apart.
        if self.mark == "," or (self.mark is None and self.delimiter == ";"):
            return None
        values = plain_numbers(lines, width, self.delimiter)
        if values is not None and self.mark is None:
            self.mark = _shown_mark([lines[-1].strip().split(self.delimiter)])
        return values

    def _cell(self, cell: str, line: int) -> float:
        mark = self.mark or "."
        value = _value(cell, mark)
        if value is not None:
            return value
        if cell.lower() in MISSING:
            return math.nan
        what = f"a value on line {line}"
        if _value(cell, _OTHER_MARK[mark]) is not None:
            raise InputError(
                f"{what} is {cell[:40]!r}, but other numbers have a decimal {_MARK_NAMES[mark]}: "
                "use one decimal mark throughout"
            )
        raise _not_a_number(cell, what)

    def _refuse_what_could_be_either(self, rows: Sequence[Sequence[str]], lines: Sequence[int]) -> None:
        # A point is taken to be decimal, except as in "1.500;900", which a German spreadsheet writes.
        doubt_points = self.delimiter == ";" and any(cell.isdigit() for row in rows for cell in row)
        for row, line in zip(rows, lines, strict=True):
            for cell in row:
                in_doubt = "," in cell or (doubt_points and "." in cell)
                if in_doubt and _value(cell, ".") is not None:
                    raise _either(cell, f"a value on line {line}")


def _shown_mark(rows: Sequence[Sequence[str]]) -> str | None:
    """The decimal mark of the first cell that is a number under only one of the two."""
    for row in rows:
        for cell in row:
            if "." in cell or "," in cell:
                marks = [mark for mark in ".," if _value(cell, mark) is not None]
                if len(marks) == 1:
                    return marks[0]
    return None


def _value(word: str, mark: str) -> float | None:
    """The value of `word` if `mark` is the decimal mark, or None if it is then no number."""
    if _OTHER_MARK[mark] not in word:
        try:
            return float(word.replace(",", "."))
        except ValueError:
            pass
    word = word.translate(_SIGNS_AND_SPACES).strip()
    if _GROUPED[mark].fullmatch(word):
        word = word.replace(_OTHER_MARK[mark], "").replace(" ", "").replace("'", "")
    elif _OTHER_MARK[mark] in word:
        return None
    try:
        return float(word.replace(",", "."))
    except ValueError:
        return None


def _finite(value: float | None, word: str, what: str) -> float:
    if value is None or not math.isfinite(value):
        raise _not_a_number(word, what)
    return value


def _not_a_number(word: str, what: str) -> InputError:
    return InputError(f"{what} is {word[:40]!r}, which is not a number")


def _either(word: str, what: str) -> InputError:
    mark = _MARK_NAMES["," if "," in word else "."]
    return InputError(
        f"{what} is {word[:40]!r}, where the {mark} could be a decimal mark or a thousands separator: "
        "save the numbers with a decimal point and no thousands separators"
    )
