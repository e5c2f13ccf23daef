"""Drawing what is seen in a video, in masks, or in an averaged silhouette."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import SubFigure

from idspace.arrays import Array, spread_out
from idspace.io.images import AnyImage, read_image
from idspace.kinds.drawing import BLUE, draw_strip
from idspace.kinds.options import ReadOptions
from idspace.kinds.silhouette.gei import averaged_step
from idspace.kinds.silhouette.passes import Pass
from idspace.kinds.silhouette.period import Rhythm
from idspace.kinds.silhouette.steps import STEPS_PER_CYCLE, averaged_steps
from idspace.kinds.silhouette.walks import find_walks, frames_and_figures
from idspace.vision.figures import Figure

FRAMES_SHOWN = 6
PASSES_SHOWN = 20
STEPS_SHOWN = 14


class _FrameSample:
    """A uniform random sample of a stream of frames of unknown length (reservoir sampling)."""

    def __init__(self) -> None:
        self.kept: list[tuple[Array, Figure | None]] = []
        self._offered = 0
        self._random = np.random.default_rng(0)

    def offer(self, frame: Array, figure: Figure | None) -> None:
        self._offered += 1
        if len(self.kept) < FRAMES_SHOWN:
            self.kept.append((frame, figure))
            return
        place = self._random.integers(self._offered)
        if place < FRAMES_SHOWN:
            self.kept[place] = frame, figure


def draw_walker(panel: SubFigure, content: Path | Array, options: ReadOptions) -> None:
    """Draw some frames, the figure in each, the rhythm of the legs, and the averaged silhouettes.

    Parameters
    ----------
    panel : SubFigure
        Where to draw.
    content : Path or ndarray
        A video, a folder of masks, or a stack of masks in a file or in memory.
    options : ReadOptions
        Only `rate` is used.

    Raises
    ------
    InputError
        If no walk is found. The frames and figures are drawn all the same, to show why.
    """
    with_figure, without_figure = _FrameSample(), _FrameSample()

    def sampling_frames(found: Iterable[tuple[Array, Figure | None]]) -> Iterator[Figure | None]:
        for frame, figure in found:
            sample = with_figure if figure else without_figure
            sample.offer(frame, figure)
            yield figure

    frame_axes, mask_axes, rhythm_axes, step_axes = panel.subplots(4)
    for axes in (frame_axes, mask_axes, rhythm_axes, step_axes):
        axes.set_axis_off()

    figures = sampling_frames(frames_and_figures(content, options))
    try:
        walks = list(islice(find_walks(figures), PASSES_SHOWN))
    finally:
        shown = sorted(with_figure.kept or without_figure.kept, key=_time_of)
        draw_strip(frame_axes, [frame for frame, _ in shown], "Frames")
        draw_strip(
            mask_axes, [_mask_of(frame, figure) for frame, figure in shown], "The figure found in each"
        )
    _draw_rhythm(rhythm_axes, walks)
    _draw_steps(step_axes, walks)


def draw_average(panel: SubFigure, image: AnyImage) -> None:
    """Draw a gait energy image, and the sample that is made of it.

    Parameters
    ----------
    panel : SubFigure
        Where to draw.
    image : path, image or ndarray
        A bright figure on black.
    """
    left, right = panel.subplots(1, 2)
    draw_strip(left, [read_image(image)], "Image")
    draw_strip(right, averaged_step(image).steps[0], "Sized and centred")


def _draw_rhythm(axes: Axes, walks: list[tuple[Pass, Rhythm]]) -> None:
    for walk, rhythm in walks:
        times = walk.start + np.arange(len(walk.frames)) / walk.rate
        axes.plot(times, rhythm.signal, color=BLUE)
    cycle_seconds = np.median([STEPS_PER_CYCLE * rhythm.step / walk.rate for walk, rhythm in walks])
    axes.set_axis_on()
    axes.set(title=f"Spread of the legs: {cycle_seconds:.2f} s a cycle", xlabel="Seconds", yticks=[])


def _draw_steps(axes: Axes, walks: list[tuple[Pass, Rhythm]]) -> None:
    mean_images = averaged_steps(walks).steps[:, 0]
    shown = mean_images[spread_out(len(mean_images), STEPS_SHOWN)]
    draw_strip(axes, shown, "Averaged silhouettes, one for each step")


def _time_of(sampled: tuple[Array, Figure | None]) -> float:
    _, figure = sampled
    return figure.time if figure else 0


def _mask_of(frame: Array, figure: Figure | None) -> Array:
    """The figure in its place, on a black image of the frame's size."""
    mask = np.zeros(frame.shape, np.uint8)
    if figure:
        box = np.s_[figure.top : figure.top + figure.height, figure.left : figure.left + figure.width]
        mask[box] = cv2.resize(figure.shape, (figure.width, figure.height))
    return mask
