"""Plotting an evaluation's results on Matplotlib axes.

Each curve carries its name for the legend in its `gid`. Its `label` would not do, since Matplotlib leaves out
labels that start with an underscore, as a person's name may.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter
from scipy.special import ndtri

from idspace import metrics
from idspace.arrays import Array
from idspace.evaluation import Result
from idspace.names import printable
from idspace.report.style import COLOURS, TEXT_COLOUR, line_style
from idspace.report.tables import view_grid

GENUINE_COLOUR, IMPOSTOR_COLOUR = COLOURS[:2]
HIGHEST_RATE_SHOWN = 1.005  # a little over 100%, so that a line at 100% is not clipped
RANKS_SHOWN = 20
HISTOGRAM_BINS = 50
THRESHOLDS_SHOWN = 300
MOST_LABELLED_VIEWS = 16  # with more, the numbers would not fit into the cells
DARK_CELL = 0.6  # the rate above which a cell needs white text
MARKER_AREA = 24  # square points

# A curve may have a point for every score, so it is thinned to keep the file small.
POINTS_FROM_EACH_END = 300
EVENLY_SPACED_POINTS = 200

ROC_TICKS = [0.0001, 0.001, 0.01, 0.1, 1]
DET_TICKS = [0.001, 0.01, 0.05, 0.2, 0.5, 0.8]
DET_LIMITS = -3.35, 1.2  # normal deviates, or rates from 0.04% to 88%
LOWEST_DET_RATE = 0.0005  # rates are kept this far from 0 and 1, whose deviates are infinite


def plot_cmc(axes: Axes, results: Sequence[Result]) -> None:
    """Plot the cumulative match characteristic, over the first ranks.

    Parameters
    ----------
    axes : Axes
        Where to draw.
    results : sequence of Result
        Each that has a rank-1 rate gives a curve.
    """

    def first_ranks(result: Result) -> tuple[Array, Array]:
        rates = metrics.cmc(*result.matrix)[:RANKS_SHOWN]
        return np.arange(1, len(rates) + 1), rates

    _plot_curves(axes, results, first_ranks, needs="rank1")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    _label_rate_axes(axes, "Rank", "Probes identified")


def plot_views(axes: Axes, figures: dict[str, Any]) -> None:
    """Plot a heat map of rank-1, by the view of the gallery and that of the probes.

    Parameters
    ----------
    axes : Axes
        Where to draw.
    figures : dict
        Those of one probe set under the cross-view protocol.
    """
    gallery_views, probe_views = view_grid(figures)
    rates = np.array(
        [[figures["views"][row].get(view, np.nan) for view in probe_views] for row in gallery_views]
    )
    # Cells are drawn as shapes, since the page allows no embedded image.
    axes.pcolormesh(rates, cmap="Blues", vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    if max(rates.shape) <= MOST_LABELLED_VIEWS:
        for row, column in np.argwhere(np.isfinite(rates)):
            text, colour = (
                f"{100 * rates[row, column]:.0f}",
                "white" if rates[row, column] > DARK_CELL else TEXT_COLOUR,
            )
            axes.text(column + 0.5, row + 0.5, text, ha="center", va="center", color=colour, size=8)
    axes.set_xticks(np.arange(len(probe_views)) + 0.5, list(map(printable, probe_views)))
    axes.set_yticks(np.arange(len(gallery_views)) + 0.5, list(map(printable, gallery_views)))
    axes.set(xlabel="Probe view", ylabel="Gallery view")
    axes.invert_yaxis()
    axes.grid(False)


def plot_roc(axes: Axes, results: Sequence[Result]) -> None:
    """Plot the receiver operating characteristic, with the false accept rate on a logarithmic scale.

    Parameters
    ----------
    axes : Axes
        Where to draw.
    results : sequence of Result
        Each that has an EER gives a curve.
    """
    _plot_curves(axes, results, lambda result: metrics.roc(*result.pairs), needs="eer")
    axes.set(xscale="log", xlim=(ROC_TICKS[0], ROC_TICKS[-1]))
    axes.set_xticks(ROC_TICKS, _as_percentages(ROC_TICKS))
    axes.minorticks_off()
    _label_rate_axes(axes, "False accept rate", "True accept rate")


def plot_det(axes: Axes, results: Sequence[Result]) -> None:
    """Plot the detection error trade-off, with both rates on the normal deviate scale.

    Parameters
    ----------
    axes : Axes
        Where to draw.
    results : sequence of Result
        Each that has an EER gives a curve.
    """

    def deviates(result: Result) -> tuple[Array, Array]:
        fmr, fnmr = metrics.det(*result.pairs)
        return _normal_deviates(fmr), _normal_deviates(fnmr)

    _plot_curves(axes, results, deviates, needs="eer")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(DET_TICKS), _as_percentages(DET_TICKS))
    axes.set(xlim=DET_LIMITS, ylim=DET_LIMITS, xlabel="False match rate", ylabel="False non-match rate")


def plot_recall_precision(axes: Axes, results: Sequence[Result]) -> None:
    """Plot precision against recall.

    Parameters
    ----------
    axes : Axes
        Where to draw.
    results : sequence of Result
        Each that has an EER gives a curve.
    """
    _plot_curves(axes, results, lambda result: metrics.recall_precision(*result.pairs), needs="eer")
    axes.xaxis.set_major_formatter(PercentFormatter(xmax=1))
    _label_rate_axes(axes, "Recall", "Precision")


def plot_far_frr(axes: Axes, result: Result) -> None:
    """Plot the false accept rate and the false reject rate against the threshold.

    Parameters
    ----------
    axes : Axes
        Where to draw.
    result : Result
        One that has genuine and impostor scores.
    """
    thresholds, far, frr = metrics.far_frr(*result.pairs)
    lowest, highest = thresholds[0], thresholds[-2]  # The last threshold is infinite.
    shown = np.searchsorted(thresholds, np.linspace(lowest, highest, THRESHOLDS_SHOWN))
    axes.plot(thresholds[shown], far[shown], color=IMPOSTOR_COLOUR, gid="Impostors accepted (FAR)")
    axes.plot(thresholds[shown], frr[shown], color=GENUINE_COLOUR, gid="Genuine rejected (FRR)")
    _label_rate_axes(axes, "Threshold", "Rate")


def plot_score_histograms(axes: Axes, result: Result) -> None:
    """Plot the distributions of the genuine and of the impostor scores.

    Parameters
    ----------
    axes : Axes
        Where to draw.
    result : Result
        One that has genuine and impostor scores.
    """
    genuine, impostor = result.pairs
    edges = np.histogram_bin_edges(np.concatenate([genuine, impostor]), HISTOGRAM_BINS)
    for name, scores, colour in [
        ("Same person", genuine, GENUINE_COLOUR),
        ("Different people", impostor, IMPOSTOR_COLOUR),
    ]:
        counts, _ = np.histogram(scores, edges)
        axes.stairs(counts / len(scores), edges, fill=True, alpha=0.6, color=colour, gid=name)
    _label_rate_axes(axes, "Score", "Share of comparisons")


def plot_sweep(axes: Axes, results: Sequence[Result], parameter: str) -> None:
    """Plot each method's rank-1 rate against the values of a parameter.

    Parameters
    ----------
    axes : Axes
        Where to draw.
    results : sequence of Result
        Each that belongs to the sweep gives a point.
    parameter : str
        The name of the parameter that was swept.
    """
    curves: dict[str, dict[str, float]] = {}
    for result in results:
        if not result.sweep or "rank1" not in result.figures:
            continue
        swept, value = result.sweep
        if swept == parameter:
            method = result.label.replace(f" [{parameter}={value}]", "")
            rank1_by_value = curves.setdefault(method, {})
            rank1_by_value[printable(str(value))] = result.figures["rank1"]
    for index, (method, rank1_by_value) in enumerate(curves.items()):
        values, rates = list(rank1_by_value), list(rank1_by_value.values())
        axes.plot(values, rates, marker="o", gid=method, **line_style(index))
    _label_rate_axes(axes, parameter, "Rank-1")


def plot_templates(axes: Axes, templates: Array, whose: Array) -> None:
    """Scatter templates on their first two principal components, for as many people as there are colours.

    Parameters
    ----------
    axes : Axes
        Where to draw.
    templates : ndarray of shape (n_templates, n_features)
        The templates.
    whose : ndarray of shape (n_templates,)
        The person of each.
    """
    people = np.unique(whose)[: len(COLOURS)]
    shown = np.isin(whose, people)
    points = _first_two_components(templates[shown])
    for person, colour in zip(people, COLOURS, strict=False):
        x, y = points[whose[shown] == person].T
        axes.scatter(x, y, s=MARKER_AREA, c=colour, alpha=0.8, linewidths=0, gid=str(person))
    axes.set(xlabel="First axis", ylabel="Second axis")


def _first_two_components(vectors: Array) -> Array:
    left_vectors, singular_values, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    components = left_vectors * singular_values
    # A column of zeros stands in for the second component of templates that have one dimension.
    return np.pad(components, ((0, 0), (0, 1)))[:, :2]


def _plot_curves(
    axes: Axes, results: Sequence[Result], curve_of: Callable[[Result], tuple[Array, Array]], needs: str
) -> None:
    """Plot the results that have the figure `needs`. A result has the same line style in every chart."""
    for index, result in enumerate(results):
        if needs in result.figures:
            x, y = curve_of(result)
            shown = _thinned_indices(len(x))
            axes.plot(x[shown], y[shown], gid=result.label, **line_style(index))


def _thinned_indices(count: int) -> Array:
    """Choose points of a curve, most densely at its ends, which logarithmic and deviate scales stretch."""
    from_start = np.geomspace(1, count, POINTS_FROM_EACH_END).astype(int) - 1
    from_end = count - 1 - from_start
    evenly_spaced = np.linspace(0, count - 1, EVENLY_SPACED_POINTS).astype(int)
    return np.unique(np.concatenate([from_start, from_end, evenly_spaced]))


def _normal_deviates(rates: Array) -> Array:
    return np.asarray(ndtri(rates.clip(LOWEST_DET_RATE, 1 - LOWEST_DET_RATE)))


def _as_percentages(rates: Sequence[float]) -> list[str]:
    return [f"{100 * rate:g}%" for rate in rates]


def _label_rate_axes(axes: Axes, x_label: str, y_label: str) -> None:
    """Label both axes, and show the rate on the vertical one in per cent."""
    axes.set(xlabel=x_label, ylabel=y_label)
    axes.yaxis.set_major_formatter(PercentFormatter(xmax=1))
    _, top = axes.get_ylim()
    axes.set_ylim(top=min(top, HIGHEST_RATE_SHOWN))
