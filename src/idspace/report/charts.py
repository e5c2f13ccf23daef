"""Choosing an evaluation's charts, and rendering them as SVG."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from idspace.evaluation import Result
from idspace.names import printable
from idspace.report import plots
from idspace.report.style import styled
from idspace.report.tables import sets_by_view

CHART_SIZE = 5.2, 3.5  # inches
FEWEST_TEMPLATES = 3  # that can spread along two axes

LEGEND_PLACE = 0.47, -0.17  # the middle of its top edge, as shares of the axes: under the x label
LEGEND_WIDTH = 60  # characters
LEGEND_KEY_WIDTH = 8  # characters that an entry takes besides its label

# Without these fields, the same results always give the same file.
NO_METADATA = dict.fromkeys(["Date", "Creator", "Format", "Type"])


class Chart(NamedTuple):
    """One chart of a report.

    Attributes
    ----------
    title : str
        Its heading.
    caption : str
        How to read it.
    svg : str
        An ``<svg>`` element, which may stand in a page or in a file of its own.
    """

    title: str
    caption: str
    svg: str


def charts(results: Sequence[Result], best: Result) -> dict[str, Chart]:
    """Draw every chart for which the results have the figures.

    Parameters
    ----------
    results : sequence of Result
        The results that have scores. Most charts have a curve for each.
    best : Result
        The one that is shown by charts with room for only one.

    Returns
    -------
    dict of str to Chart
        The charts by the names of their files, in the order of the report.
    """
    drawn: dict[str, Chart] = {}
    for name, figures in sets_by_view(best).items():
        drawn[f"views-{name}"] = Chart(
            f"Across views: {name}",
            f"Rank-1 of {best.label}, in %. The diagonal does not count toward the mean.",
            _svg(partial(plots.plot_views, figures=figures)),
        )
    if "rank1" in best.figures:
        drawn["cmc"] = Chart(
            "Cumulative match (CMC)",
            "How often the right person is among the first few candidates.",
            _svg(partial(plots.plot_cmc, results=results)),
        )
    if "eer" in best.figures:
        drawn |= _verification_charts(results, best)
    swept_parameters = dict.fromkeys(result.sweep[0] for result in results if result.sweep)
    for parameter in swept_parameters:
        drawn[f"sweep-{parameter}"] = Chart(
            f"Sweep of {parameter}",
            "Choosing a value from this curve tunes it on the probes.",
            _svg(partial(plots.plot_sweep, results=results, parameter=parameter)),
        )
    if best.templates is not None:
        templates, whose = best.templates
        if len(templates) >= FEWEST_TEMPLATES:
            drawn["templates"] = Chart(
                "Templates",
                f"Probes of up to ten people under {best.label}, on their two main axes.",
                _svg(partial(plots.plot_templates, templates=templates, whose=whose)),
            )
    return drawn


def _verification_charts(results: Sequence[Result], best: Result) -> dict[str, Chart]:
    return {
        "roc": Chart(
            "ROC",
            "Genuine comparisons accepted, as more impostors are let in.",
            _svg(partial(plots.plot_roc, results=results)),
        ),
        "det": Chart(
            "DET",
            "The two errors against each other. Lower left is better.",
            _svg(partial(plots.plot_det, results=results)),
        ),
        "precision": Chart(
            "Recall and precision",
            "How many of the accepted comparisons are genuine.",
            _svg(partial(plots.plot_recall_precision, results=results)),
        ),
        "far-frr": Chart(
            "FAR and FRR",
            f"The errors of {best.label} at each threshold. They cross at the EER.",
            _svg(partial(plots.plot_far_frr, result=best)),
        ),
        "scores": Chart(
            "Scores",
            f"The less the two overlap, the better {best.label} tells people apart.",
            _svg(partial(plots.plot_score_histograms, result=best)),
        ),
    }


def _svg(plot: Callable[[Axes], None]) -> str:
    """Let `plot` draw on fresh axes, and return the ``<svg>`` element without the XML prologue."""
    file = io.StringIO()
    with styled(), warnings.catch_warnings():
        # A glyph that Matplotlib's fonts lack does no harm, since the viewer's fonts draw the text.
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=CHART_SIZE)
        axes = figure.subplots()
        axes.grid(True)
        axes.set_axisbelow(True)
        plot(axes)
        _add_legend(axes)
        figure.savefig(file, format="svg", bbox_inches="tight", metadata=NO_METADATA)
    document = file.getvalue()
    return document[document.index("<svg") :]


def _add_legend(axes: Axes) -> None:
    """List each artist that has a `gid` under that name. See `idspace.report.plots` for why."""
    artists = [artist for artist in (*axes.lines, *axes.patches, *axes.collections) if artist.get_gid()]
    labels = [printable(str(artist.get_gid())) for artist in artists]
    if not labels:
        return
    entry_width = LEGEND_KEY_WIDTH + max(map(len, labels))
    columns = max(1, LEGEND_WIDTH // entry_width)
    axes.legend(artists, labels, loc="upper center", bbox_to_anchor=LEGEND_PLACE, ncols=columns)
    for artist in artists:
        artist.set_gid("")  # A name would otherwise become the id of an element in the page.
