"""Drawing what is seen in a video, in masks, or in an averaged silhouette."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import SubFigure

from idspace.arrays import Array, spread_out
from idspace.io.images import AnyImage, read_image
from idspace.kinds.drawing import BLUE, draw_strip
from idspace.kinds.options import ReadOptions
from idspace.kinds.silhouette.gei import averaged_step
from idspace.kinds.silhouette.steps import averaged_steps, frames_and_figures, walks
from idspace.vision.figures import Figure

FRAMES_SHOWN, PASSES_SHOWN, STEPS_SHOWN = 6, 20, 14


class _FrameSample:
    """A few of the frames that are offered, drawn at random, however many there are."""

    def __init__(self) -> None:
        self.kept: list[tuple[Array, Figure | None]] = []
        self._offered = 0
        self._random = np.random.default_rng(0)

    def offer(self, frame: Array, figure: Figure | None) -> None:
        self._offered += 1
        if len(self.kept) < FRAMES_SHOWN:
            self.kept.append((frame, figure))
        elif (place := self._random.integers(self._offered)) < FRAMES_SHOWN:
            self.kept[place] = frame, figure


def draw_walker(panel: SubFigure, content: Path | Array, options: ReadOptions) -> None:
    """Some frames, the figure in each, the rhythm of the legs, and the averaged silhouettes."""
    with_figure, without_figure = _FrameSample(), _FrameSample()

    def sampled(found: Iterable[tuple[Array, Figure | None]]) -> Iterator[Figure | None]:
        for frame, figure in found:
            (with_figure if figure else without_figure).offer(frame, figure)
            yield figure

    frame_axes, mask_axes, rhythm_axes, step_axes = every_axes = panel.subplots(4)
    for axes in every_axes:
        axes.set_axis_off()
    try:
        passes = list(islice(walks(sampled(frames_and_figures(content, options))), PASSES_SHOWN))
    finally:
        shown = sorted(
            with_figure.kept or without_figure.kept, key=lambda pair: pair[1].time if pair[1] else 0
        )
        draw_strip(frame_axes, [frame for frame, _ in shown], "Frames")
        draw_strip(mask_axes, [_mask_of(*pair) for pair in shown], "The figure found in each")

    for walk, rhythm in passes:
        rhythm_axes.plot(walk.start + np.arange(len(walk.frames)) / walk.rate, rhythm.signal, color=BLUE)
    period = np.median([2 * rhythm.step / walk.rate for walk, rhythm in passes])
    rhythm_axes.set_axis_on()
    rhythm_axes.set(title=f"Spread of the legs: {period:.2f} s a cycle", xlabel="Seconds", yticks=[])
    means = averaged_steps(passes).steps[:, 0]
    draw_strip(
        step_axes, means[spread_out(len(means), STEPS_SHOWN)], "Averaged silhouettes, one for each step"
    )


def draw_average(panel: SubFigure, image: AnyImage) -> None:
    """The image, and the sample that is made of it."""
    left, right = panel.subplots(1, 2)
    draw_strip(left, [read_image(image)], "Image")
    draw_strip(right, averaged_step(image).steps[0], "Sized and centred")


def _mask_of(frame: Array, figure: Figure | None) -> Array:
    mask = np.zeros(frame.shape, np.uint8)
    if figure:
        box = np.s_[figure.top : figure.top + figure.height, figure.left : figure.left + figure.width]
        mask[box] = cv2.resize(figure.shape, (figure.width, figure.height))
    return mask
