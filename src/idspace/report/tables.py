"""Laying out an evaluation's figures in tables, with a row for each result."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from idspace.io.files import natural_key
from idspace.report.table_formats import Table

if TYPE_CHECKING:
    from idspace.evaluation import Evaluation, Result

PERCENT = "%"  # the format of a rate: in per cent, to one decimal place and without the sign


class Column(NamedTuple):
    """Where a column's figure is found, and how it is shown.

    Attributes
    ----------
    key : str
        The figure's key in `Result.figures`.
    heading : str
        The column's heading.
    number_format : str, default=PERCENT
        `PERCENT`, or a specification for `format`.
    probe_set : str, optional
        The probe set, fold or run whose figure it is. By default it is the figure of all of them together.
    """

    key: str
    heading: str
    number_format: str = PERCENT
    probe_set: str | None = None


COMPARISON = [
    Column("rank1", "Rank-1"),
    Column("rank1_interval", "95% interval"),
    Column("rank5", "Rank-5"),
    Column("eer", "EER"),
    Column("eer_interval", "95% interval"),
    Column("fnmr_at_fmr", "FNMR at 1% FMR"),
    Column("auc", "AUC", ".3f"),
    Column("map", "MAP", ".3f"),
    Column("failed", "Failed"),
]
MEANS_OVER_SETS = [
    Column("rank1_plain_mean", "Plain mean"),
    Column("rank1_sd", "SD"),
    Column("rank1", "Weighted mean"),
]
OPEN_SET = [
    Column("fnir_at_fpir", "FNIR at 1% FPIR"),
    Column("named", "Named at a stated 1%"),
    Column("fpir", "Measured FPIR"),
    Column("misnamed", "Members misnamed"),
    Column("worst_person_share", "False names to one person"),
]
SEPARABILITY = [
    Column("dbi", "DBI", ".3g"),  # Davies-Bouldin index
    Column("di", "DI", ".3g"),  # Dunn index
    Column("sc", "SC", ".3f"),  # silhouette coefficient
    Column("fdr", "FDR", ".3g"),  # Fisher's discriminant ratio
]


def tables(evaluation: "Evaluation") -> dict[str, Table]:
    """Make every table for which an evaluation has figures.

    Parameters
    ----------
    evaluation : Evaluation
        Results that ended in an error are left out.

    Returns
    -------
    dict of str to Table
        The tables by the names of their files, in the order of the report.
    """
    results = [result for result in evaluation.results if not result.error]
    layouts = {
        "comparison": ("Comparison (rates in %)", COMPARISON),
        "sets": ("Rank-1 of each probe set, fold or run (%)", _columns_by_set(results)),
        "open-set": ("With strangers among the probes (%)", OPEN_SET),
        "separability": ("Class separability of the probes' templates", SEPARABILITY),
    }
    made = {}
    for name, (title, columns) in layouts.items():
        filled = [column for column in columns if _has_figures(column, results)]
        if filled:
            made[name] = _table(title, filled, results)
    return made | _view_tables(results)


def sets_by_view(result: "Result") -> dict[str, dict[str, Any]]:
    """The figures of each probe set that was run under the cross-view protocol, by its name."""
    return {name: own for name, own in result.figures.get("sets", {}).items() if "views" in own}


def view_grid(figures: dict[str, Any]) -> tuple[list[str], list[str]]:
    """The gallery views and the probe views of one of `sets_by_view`, in order."""
    probe_views = {view for by_probe in figures["views"].values() for view in by_probe}
    return sorted(figures["views"], key=natural_key), sorted(probe_views, key=natural_key)


def _view_tables(results: "Sequence[Result]") -> dict[str, Table]:
    """The table of gait papers, with a column for each probe view, and then one for each probe set."""
    entries = [(result, name, own) for result in results for name, own in sets_by_view(result).items()]
    if not entries:
        return {}
    views = sorted({view for *_, own in entries for view in own["probe_views"]}, key=natural_key)
    rows = [
        [result.label, name, *_percentages(own["probe_views"], views), _number(own["rank1"], PERCENT)]
        for result, name, own in entries
    ]
    title = "Rank-1 by probe view, over the galleries of all other views (%)"
    made = {"views": Table(title, ["Method", "Probes", *views, "Mean"], rows, text_columns=2)}

    best = best_result([result for result, _, _ in entries])
    for name, own in sets_by_view(best).items():
        gallery_views, probe_views = view_grid(own)
        rows = [[view, *_percentages(own["views"][view], probe_views)] for view in gallery_views]
        title = f"Rank-1 of {best.label} on {name}, with a column for each probe view (%)"
        made[f"views-{name}"] = Table(title, ["Gallery view", *probe_views], rows)
    return made


def best_result(results: "Sequence[Result]") -> "Result":
    """The one to show where there is room for only one. Those that did not see the probes come first."""

    def merit(result: "Result") -> tuple[bool, float, float]:
        return not result.transductive, result.figures.get("rank1", 0), -result.figures.get("eer", 1)

    return max(results, key=merit)


def _percentages(rates: dict[str, float], keys: Sequence[str]) -> list[str]:
    return [_number(rates.get(key), PERCENT) for key in keys]


def _columns_by_set(results: "Sequence[Result]") -> list[Column]:
    """A column for each probe set, and their means. A single set has none, as the comparison shows it."""
    names = dict.fromkeys(name for result in results for name in result.figures.get("sets", {}))
    if len(names) < 2:
        return []
    return [Column("rank1", heading=name, probe_set=name) for name in names] + MEANS_OVER_SETS


def _has_figures(column: Column, results: "Sequence[Result]") -> bool:
    return any(column.key in _figures_for(column, result) for result in results)


def _figures_for(column: Column, result: "Result") -> dict[str, Any]:
    """The figures among which `column` looks for its own."""
    if column.probe_set is None:
        return result.figures
    figures_by_set: dict[str, dict[str, Any]] = result.figures.get("sets", {})
    return figures_by_set.get(column.probe_set, {})


def _table(title: str, columns: Sequence[Column], results: "Sequence[Result]") -> Table:
    header = ["Method", *(column.heading for column in columns)]
    rows = [[result.label, *(_cell(column, result) for column in columns)] for result in results]
    return Table(title, header, rows)


def _cell(column: Column, result: "Result") -> str:
    figure = _figures_for(column, result).get(column.key)
    if isinstance(figure, tuple):  # an interval
        return "-".join(_number(end, column.number_format) for end in figure)
    return _number(figure, column.number_format)


def _number(value: float | None, number_format: str) -> str:
    if value is None:
        return ""
    if number_format == PERCENT:
        return f"{100 * value:.1f}"
    return format(value, number_format)
