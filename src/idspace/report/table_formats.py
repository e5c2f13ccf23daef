"""A table of text cells, and how it is written as CSV and as LaTeX."""

import csv
import io
from collections.abc import Sequence
from typing import NamedTuple

from idspace.names import printable

LATEX_ESCAPES = str.maketrans(
    {
        **{character: "\\" + character for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these two would be read as part of the \\ that ends the row before.
        "[": "{[}",
        "*": "{*}",
    }
)


class Table(NamedTuple):
    """A table whose cells are already formatted.

    Attributes
    ----------
    title : str
        What the table shows, with any unit.
    header : sequence of str
        The heading of each column.
    rows : sequence of sequences of str
        The cells.
    text_columns : int, default=1
        How many of the first columns hold text, and are set left. The rest hold numbers, and are set right.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1

    def csv(self) -> str:
        """Write the table as CSV, in which no cell can run as a spreadsheet's formula."""
        from idspace.io.text import as_cell

        file = io.StringIO()
        writer = csv.writer(file, lineterminator="\n")
        for row in (self.header, *self.rows):
            writer.writerow(as_cell(printable(cell)) for cell in row)
        return file.getvalue()

    def latex(self) -> str:
        """Write the table as a LaTeX ``tabular`` environment, which needs no package."""
        number_columns = len(self.header) - self.text_columns
        alignments = "l" * self.text_columns + "r" * number_columns
        lines = [
            r"\begin{tabular}{" + alignments + "}",
            r"\hline",
            _latex_row(self.header),
            r"\hline",
            *map(_latex_row, self.rows),
            r"\hline",
            r"\end{tabular}",
        ]
        return "\n".join(lines) + "\n"


def _latex_row(row: Sequence[str]) -> str:
    cells = [printable(cell).translate(LATEX_ESCAPES) for cell in row]
    return " & ".join(cells) + r" \\"
