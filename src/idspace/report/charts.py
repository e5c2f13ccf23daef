"""An evaluation's charts, as SVG."""

import io
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.special import ndtri

from idspace import metrics
from idspace.arrays import Array
from idspace.evaluation import Result
from idspace.names import printable
from idspace.report.style import COLOURS, line_style, styled

Results = Sequence[Result]
DET_TICKS = np.array([0.001, 0.01, 0.05, 0.2, 0.5, 0.8])


class Chart(NamedTuple):
    title: str
    caption: str
    svg: str


def charts(results: Results, best: Result) -> dict[str, Chart]:
    """By the name of their file. Some show every result, and some the best alone."""
    wanted: dict[str, tuple[str, str, Callable[[Axes], None]]] = {}
    if "rank1" in best.figures:
        wanted["cmc"] = (
            "Cumulative match (CMC)",
            "How often the right person is among the first few candidates.",
            partial(_cmc, results),
        )
    if "eer" in best.figures:
        wanted |= {
            "roc": (
                "ROC",
                "Genuine comparisons accepted, as more impostors are let in.",
                partial(_roc, results),
            ),
            "det": (
                "DET",
                "The two errors against each other. Lower left is better.",
                partial(_det, results),
            ),
            "precision": (
                "Recall and precision",
                "How many of the accepted comparisons are genuine.",
                partial(_precision, results),
            ),
            "far-frr": (
                "FAR and FRR",
                f"The errors of {best.label} at each threshold. They cross at the EER.",
                partial(_far_frr, best),
            ),
            "scores": (
                "Scores",
                f"The less the two overlap, the better {best.label} tells people apart.",
                partial(_histograms, best),
            ),
        }
    for name in dict.fromkeys(result.sweep[0] for result in results if result.sweep):
        wanted[f"sweep-{name}"] = (
            f"Sweep of {name}",
            "Choosing a value from this curve tunes it on the probes.",
            partial(_sweep, results, name),
        )
    if best.templates is not None and len(best.templates[0]) > 2:
        wanted["templates"] = (
            "Templates",
            f"Probes of up to ten people under {best.label}, on their two main axes.",
            partial(_templates, *best.templates),
        )
    return {name: Chart(title, caption, _svg(draw)) for name, (title, caption, draw) in wanted.items()}


def _svg(draw: Callable[[Axes], None]) -> str:
    with styled(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")  # the viewer's fonts draw the text
        figure = Figure(figsize=(5.2, 3.5))
        axes = figure.subplots()
        axes.grid(True)
        axes.set_axisbelow(True)
        draw(axes)
        # Given explicitly, since a label that starts with an underscore would be left out.
        drawn = [artist for artist in (*axes.lines, *axes.patches, *axes.collections) if artist.get_gid()]
        labels = [printable(str(artist.get_gid())) for artist in drawn]
        columns = max(1, 60 // (max(map(len, labels), default=0) + 8))
        axes.legend(drawn, labels, loc="upper center", bbox_to_anchor=(0.47, -0.17), ncols=columns)
        for artist in drawn:
            artist.set_gid("")
        file = io.StringIO()
        figure.savefig(
            file,
            format="svg",
            bbox_inches="tight",
            metadata=dict.fromkeys(["Date", "Creator", "Format", "Type"]),
        )
    return file.getvalue()[file.getvalue().index("<svg") :]


def _curves(axes: Axes, results: Results, needs: str, curve: Callable[[Result], tuple[Array, Array]]) -> None:
    for index, result in enumerate(results):
        if needs in result.figures:
            x, y = curve(result)
            # Dense at both ends, where the axes stretch.
            steps = np.geomspace(1, len(x), 300).astype(int) - 1
            some = np.unique([*steps, *(len(x) - 1 - steps), *np.linspace(0, len(x) - 1, 200).astype(int)])
            axes.plot(x[some], y[some], gid=result.label, **line_style(index))


def _percent(axes: Axes, x: str, y: str) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_ylim(top=min(axes.get_ylim()[1], 1.005))


def _cmc(results: Results, axes: Axes) -> None:
    _curves(
        axes,
        results,
        "rank1",
        lambda r: (np.arange(1, r.matrix[0].shape[1] + 1)[:20], metrics.cmc(*r.matrix)[:20]),
    )
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _percent(axes, "Rank", "Probes identified")


def _roc(results: Results, axes: Axes) -> None:
    _curves(axes, results, "eer", lambda result: metrics.roc(*result.pairs))
    axes.set(xscale="log", xlim=(1e-4, 1))
    axes.set_xticks([1e-4, 1e-3, 1e-2, 1e-1, 1], ["0.01%", "0.1%", "1%", "10%", "100%"])
    axes.minorticks_off()
    _percent(axes, "False accept rate", "True accept rate")


def _det(results: Results, axes: Axes) -> None:
    def deviates(result: Result) -> tuple[Array, Array]:
        fmr, fnmr = (ndtri(rates.clip(5e-4, 1 - 5e-4)) for rates in metrics.det(*result.pairs))
        return fmr, fnmr

    _curves(axes, results, "eer", deviates)
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(DET_TICKS), [f"{100 * tick:g}%" for tick in DET_TICKS])
    axes.set(xlim=(-3.35, 1.2), ylim=(-3.35, 1.2), xlabel="False match rate", ylabel="False non-match rate")


def _precision(results: Results, axes: Axes) -> None:
    _curves(axes, results, "eer", lambda result: metrics.recall_precision(*result.pairs))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    _percent(axes, "Recall", "Precision")


def _far_frr(result: Result, axes: Axes) -> None:
    thresholds, *rates = metrics.far_frr(*result.pairs)
    some = np.searchsorted(thresholds, np.linspace(thresholds[0], thresholds[-2], 300))
    for name, rate, colour in zip(
        ("Impostors accepted (FAR)", "Genuine rejected (FRR)"), rates, COLOURS[1::-1], strict=True
    ):
        axes.plot(thresholds[some], rate[some], color=colour, gid=name)
    _percent(axes, "Threshold", "Rate")


def _histograms(result: Result, axes: Axes) -> None:
    edges = np.histogram_bin_edges(np.concatenate(result.pairs), 50)
    for name, scores, colour in zip(("Same person", "Different people"), result.pairs, COLOURS, strict=False):
        axes.stairs(
            np.histogram(scores, edges)[0] / len(scores), edges, fill=True, alpha=0.6, color=colour, gid=name
        )
    _percent(axes, "Score", "Share of comparisons")


def _sweep(results: Results, name: str, axes: Axes) -> None:
    curves: dict[str, dict[str, float]] = {}
    for result in results:
        if result.sweep and result.sweep[0] == name and "rank1" in result.figures:
            curves.setdefault(result.label.replace(f" [{name}={result.sweep[1]}]", ""), {})[
                printable(str(result.sweep[1]))
            ] = result.figures["rank1"]
    for index, (label, points) in enumerate(curves.items()):
        axes.plot(list(points), list(points.values()), marker="o", gid=label, **line_style(index))
    _percent(axes, name, "Rank-1")


def _templates(templates: Array, whose: Array, axes: Axes) -> None:
    people = np.unique(whose)[: len(COLOURS)]
    points, whose = templates[np.isin(whose, people)], whose[np.isin(whose, people)]
    left, lengths, _ = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    x, y = np.pad(left * lengths, ((0, 0), (0, 1)))[:, :2].T
    for person, colour in zip(people, COLOURS, strict=False):
        axes.scatter(
            x[whose == person], y[whose == person], 24, colour, alpha=0.8, linewidths=0, gid=str(person)
        )
    axes.set(xlabel="First axis", ylabel="Second axis")
