"""An evaluation's tables, and how they are written as text, CSV and LaTeX."""

import csv
import io
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from idspace.names import printable

if TYPE_CHECKING:
    from idspace.evaluation import Evaluation

# The key in a result's figures, the heading, and the format.
COLUMNS = [
    ("rank1", "Rank-1", "%"),
    ("rank1_interval", "95% interval", "%"),
    ("rank5", "Rank-5", "%"),
    ("eer", "EER", "%"),
    ("eer_interval", "95% interval", "%"),
    ("fnmr_at_fmr", "FNMR at 1% FMR", "%"),
    ("auc", "AUC", ".3f"),
    ("map", "MAP", ".3f"),
    ("failed", "Failed", "%"),
]
OPEN_SET = [
    ("fnir_at_fpir", "FNIR at 1% FPIR", "%"),
    ("named", "Named at a stated 1%", "%"),
    ("fpir", "Measured FPIR", "%"),
]
SEPARABILITY = [("dbi", "DBI", ".3g"), ("di", "DI", ".3g"), ("sc", "SC", ".3f"), ("fdr", "FDR", ".3g")]
MEANS = [("rank1_plain_mean", "Plain mean", "%"), ("rank1_sd", "SD", "%"), ("rank1", "Weighted mean", "%")]
LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
}


class Table(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    text_columns: int = 1  # these come first and are set left; numbers are set right

    def csv(self) -> str:
        from idspace.io.text import as_cell

        file = io.StringIO()
        csv.writer(file, lineterminator="\n").writerows(
            [as_cell(printable(cell)) for cell in row] for row in (self.header, *self.rows)
        )
        return file.getvalue()

    def latex(self) -> str:
        def line(row: Sequence[str]) -> str:
            return (
                " & ".join(
                    re.sub(r"[\\~^<>|\[*&%$#_{}]", lambda m: LATEX.get(m[0], "\\" + m[0]), printable(cell))
                    for cell in row
                )
                + r" \\"
            )

        layout = ("l" * self.text_columns).ljust(len(self.header), "r")
        return "\n".join(
            [
                rf"\begin{{tabular}}{{{layout}}}",
                r"\hline",
                line(self.header),
                r"\hline",
                *map(line, self.rows),
                r"\hline",
                r"\end{tabular}",
                "",
            ]
        )


def tables(evaluation: "Evaluation") -> dict[str, Table]:
    """Those that have figures, by the name of their file."""
    results = [result for result in evaluation.results if not result.error]
    figures = [
        r.figures
        | {
            name: each["rank1"]
            for name, each in r.figures.get("sets", {}).items()
            for name in [f"set {name}"]
        }
        for r in results
    ]

    def table(title: str, columns: list[tuple[str, str, str]]) -> Table:
        columns = [column for column in columns if any(column[0] in each for each in figures)]
        rows = [
            [r.label, *(_cell(each.get(key), form) for key, _, form in columns)]
            for r, each in zip(results, figures, strict=True)
        ]
        return Table(title, ["Method", *(heading for _, heading, _ in columns)], rows)

    sets = [
        (key, key[4:], "%")
        for key in dict.fromkeys(key for each in figures for key in each if key.startswith("set "))
    ]
    found = {
        "comparison": table("Comparison (rates in %)", COLUMNS),
        "sets": table("Rank-1 of each probe set, fold or run (%)", sets + MEANS if len(sets) > 1 else []),
        "open-set": table("With strangers among the probes (%)", OPEN_SET),
        "separability": table("Class separability of the probes' templates", SEPARABILITY),
    }
    return {name: each for name, each in found.items() if len(each.header) > 1}


def _cell(value: Any, form: str) -> str:
    if isinstance(value, tuple):
        return "-".join(_cell(end, form) for end in value)
    return "" if value is None else f"{100 * value:.1f}" if form == "%" else format(value, form)
