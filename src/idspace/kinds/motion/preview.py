"""Drawing a walk: stick figures through one cycle, and the swing with the cycles that were found."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure
from scipy.sparse.csgraph import minimum_spanning_tree

from idspace.arrays import Array, spread_out
from idspace.errors import InputError
from idspace.io.motion import Motion
from idspace.kinds.drawing import BLUE, INK, ORANGE
from idspace.kinds.motion.walks import Walk, analyse, motion_of, prepare
from idspace.kinds.options import ReadOptions

FIGURES = 9
LEFT_OF_CENTRE = 0.02  # metres; a bone that lies farther to the left is coloured
POSES_COMPARED = 20  # to find the markers that keep their distance
STRETCH_PENALTY = 5  # how much a marker pair's varying distance counts against joining it


def draw_walk(panel: SubFigure, content: Path | Motion, options: ReadOptions) -> None:
    """Draw the walk. If it has no cycles, draw its poses and raise the reason."""
    motion = motion_of(content, options)
    try:
        walk, bounds = analyse(motion, options)
    except InputError:
        _draw(panel, prepare(motion, options), bounds=np.empty((0, 2)))
        raise
    _draw(panel, walk, bounds)


def _draw(panel: SubFigure, walk: Walk, bounds: Array) -> None:
    figure_axes, swing_axes = panel.subplots(2, height_ratios=[3, 2])
    _draw_figures(figure_axes, walk, bounds)

    forward, rate = walk.pose[..., 2], walk.motion.rate
    swing_axes.plot(
        np.arange(len(forward)) / rate, forward[:, np.nanstd(forward, axis=0).argmax()], color=INK
    )
    for index, (start, end) in enumerate(bounds / rate):
        swing_axes.axvspan(start, end, color=ORANGE if index % 2 else BLUE, alpha=0.18, linewidth=0)
    swing_axes.set(title=f"{len(bounds)} gait cycles", xlabel="Seconds", ylabel="Swing (m)")


def _draw_figures(axes: Axes, walk: Walk, bounds: Array) -> None:
    pose = walk.pose
    tracked = np.flatnonzero(np.isfinite(pose).all(axis=(1, 2)))
    if len(bounds):
        first, last = bounds[len(bounds) // 2]
        frames = np.linspace(first, last, FIGURES).astype(int)
    else:
        frames = tracked[spread_out(len(tracked), FIGURES)]

    bones = [[joint, parent] for joint, parent in enumerate(walk.parents) if parent >= 0]
    for ends in bones or _marker_bones(pose[tracked]):
        colour = BLUE if np.nanmean(pose[:, ends, 0]) > LEFT_OF_CENTRE else INK
        for place, points in enumerate(pose[frames]):
            axes.plot(points[ends, 2] + place, points[ends, 1], color=colour, marker=".", markersize=3)
    axes.set(aspect="equal", title=f"From the side, left in blue (up is {walk.up})")
    axes.set_axis_off()


def _marker_bones(poses: Array) -> list[list[int]]:
    """Markers have no bones, so near ones that keep their distance are joined."""
    some = poses[spread_out(len(poses), POSES_COMPARED)]
    apart = np.linalg.norm(some[:, :, None] - some[:, None], axis=-1)
    tree = minimum_spanning_tree(apart.mean(axis=0) + STRETCH_PENALTY * apart.std(axis=0))
    return [list(ends) for ends in zip(*tree.nonzero(), strict=True)]
