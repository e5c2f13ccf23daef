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
from idspace.kinds.motion.axes import FORWARD, LEFT, UP
from idspace.kinds.motion.preparation import Walk, prepare
from idspace.kinds.motion.segmentation import analyse
from idspace.kinds.motion.walks import motion_of
from idspace.kinds.options import ReadOptions

FIGURE_COUNT = 9
FIGURE_SPACING = 1  # metres from one stick figure to the next
LEFT_OF_CENTRE = 0.02  # metres; a bone that lies farther to the left is drawn as part of the left side
CYCLE_OPACITY = 0.18

# Markers are joined by a minimum spanning tree. The cost of joining two is their mean distance, plus a
# multiple of its standard deviation, so that markers on the same rigid segment are preferred.
STRETCH_PENALTY = 5
POSES_COMPARED = 20  # the frames in which those distances are measured


def draw_walk(panel: SubFigure, content: Path | Motion, options: ReadOptions) -> None:
    """Draw a recording as stick figures, above a plot of the cycles that were found in it.

    Parameters
    ----------
    panel : matplotlib.figure.SubFigure
        Where to draw.
    content : Path or Motion
    options : ReadOptions

    Raises
    ------
    InputError
        If the recording has no gait cycle. Its poses are drawn first, as they often show why.
    """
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
    _draw_swing(swing_axes, walk, bounds)


def _draw_figures(axes: Axes, walk: Walk, bounds: Array) -> None:
    """Draw side views through the middle cycle or, if there is none, through the whole recording."""
    pose = walk.pose
    tracked_frames = np.flatnonzero(np.isfinite(pose).all(axis=(1, 2)))
    if len(bounds):
        first, last = bounds[len(bounds) // 2]
        frames = np.linspace(first, last, FIGURE_COUNT).astype(int)
    else:
        frames = tracked_frames[spread_out(len(tracked_frames), FIGURE_COUNT)]

    bones = [[joint, parent] for joint, parent in enumerate(walk.parents) if parent >= 0]
    if not bones:
        bones = _marker_bones(pose[tracked_frames])
    for bone in bones:
        is_left = np.nanmean(pose[:, bone, LEFT]) > LEFT_OF_CENTRE
        for place, frame in enumerate(frames):
            ends = pose[frame, bone]
            across = ends[:, FORWARD] + place * FIGURE_SPACING
            axes.plot(across, ends[:, UP], color=BLUE if is_left else INK, marker=".", markersize=3)
    axes.set(aspect="equal", title=f"From the side, left in blue (up is {walk.up})")
    axes.set_axis_off()


def _marker_bones(poses: Array) -> list[list[int]]:
    """Pairs of markers to draw as bones: those that are near each other and keep their distance."""
    sample = poses[spread_out(len(poses), POSES_COMPARED)]
    distances = np.linalg.norm(sample[:, :, None] - sample[:, None], axis=-1)  # (frames, markers, markers)
    costs = distances.mean(axis=0) + STRETCH_PENALTY * distances.std(axis=0)
    starts, ends = minimum_spanning_tree(costs).nonzero()
    return [[start, end] for start, end in zip(starts, ends, strict=True)]


def _draw_swing(axes: Axes, walk: Walk, bounds: Array) -> None:
    """Plot the fore-aft position of the joint that swings most, and shade each cycle."""
    rate = walk.motion.rate
    fore_aft = walk.pose[..., FORWARD]
    widest_swinging = np.nanstd(fore_aft, axis=0).argmax()
    seconds = np.arange(len(fore_aft)) / rate
    axes.plot(seconds, fore_aft[:, widest_swinging], color=INK)
    for index, (start, end) in enumerate(bounds / rate):
        axes.axvspan(start, end, color=ORANGE if index % 2 else BLUE, alpha=CYCLE_OPACITY, linewidth=0)
    axes.set(title=f"{len(bounds)} gait cycles", xlabel="Seconds", ylabel="Swing (m)")
