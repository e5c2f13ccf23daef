"""`inspect --picture`: what idspace sees in a recording, also when it refuses it."""

import io
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from textwrap import fill
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from idspace.arrays import Array, spread_out
from idspace.errors import IdspaceError, InputError, reading
from idspace.features.motion.samples import Walk, analyse, prepare
from idspace.features.options import ReadOptions
from idspace.io.motion import read_motion
from idspace.io.outputs import MAKER, PICTURE
from idspace.io.sources import Recording, Source
from idspace.names import printable
from idspace.report.style import COLOURS, INK, styled

MOST_RECORDINGS = 6
# How each format is marked as ours, so that a later picture may replace it.
MARKS: dict[str, dict[str, Any]] = {
    ".png": {"metadata": {"Software": MAKER}},
    ".jpg": {"pil_kwargs": {"comment": MAKER}},
    ".svg": {"metadata": {"Creator": MAKER}},
    ".pdf": {"metadata": {"Creator": MAKER}},
}


def write_picture(recordings: Sequence[Recording], kind: str, options: ReadOptions, path: Source) -> None:
    """One panel for each of the first recordings, under its name and any reason for refusing it."""
    draw, height = DRAW[kind]
    shown = recordings[:MOST_RECORDINGS]
    with styled():
        if Path(path).suffix.lower() not in MARKS:
            raise IdspaceError("a picture's name must end in .png, .jpg, .svg or .pdf", path)
        figure = Figure(figsize=(10, height * len(shown)), layout="constrained")
        for panel, recording in zip(figure.subfigures(len(shown), squeeze=False).flat, shown, strict=True):
            title = "/".join(recording.path.parts[-2:])
            try:
                with reading(recording.path):
                    draw(panel, recording, options)
            except InputError as error:
                title += f": {error.cause}"
            panel.suptitle(fill(printable(title), 110), x=0.01, ha="left", weight="bold")
        file, ending = io.BytesIO(), Path(path).suffix.lower()
        figure.savefig(file, format=ending[1:], dpi=110, **MARKS[ending])
    PICTURE.write(path, file.getvalue())


def _motion(panel: SubFigure, recording: Recording, options: ReadOptions) -> None:
    motion = read_motion(recording.path, options.unit, options.rate)
    try:
        walk, bounds = analyse(motion, options)
    except InputError:
        _draw_walk(panel, prepare(motion, options, tracked=0.9), np.empty((0, 2)))
        raise
    _draw_walk(panel, walk, bounds)


def _draw_walk(panel: SubFigure, walk: Walk, bounds: Array) -> None:
    from scipy.sparse.csgraph import minimum_spanning_tree

    motion, pose = walk.motion, walk.pose
    tracked = np.flatnonzero(np.isfinite(pose).all(axis=(1, 2)))
    bones = [(joint, parent) for joint, parent in enumerate(walk.parents) if parent >= 0]
    if not bones:  # markers have none, so near ones that keep their distance are joined
        some = pose[tracked[spread_out(len(tracked), 20)]]
        apart = np.linalg.norm(some[:, :, None] - some[:, None], axis=-1)
        bones = list(
            zip(*minimum_spanning_tree(apart.mean(axis=0) + 5 * apart.std(axis=0)).nonzero(), strict=True)
        )
    figures, signal = panel.subplots(2, height_ratios=[3, 2])
    frames = (
        np.interp(range(9), [0, 8], bounds[len(bounds) // 2]).astype(int)
        if len(bounds)
        else tracked[spread_out(len(tracked), 9)]
    )
    for place, points in enumerate(pose[frames]):
        for ends in map(list, bones):
            colour = COLOURS[0] if np.nanmean(pose[:, ends, 0]) > 0.02 else INK
            figures.plot(points[ends, 2] + place, points[ends, 1], color=colour, marker=".", markersize=3)
    figures.set(aspect="equal", title=f"From the side, left in blue (up is {walk.up})")
    figures.set_axis_off()
    signal.plot(
        np.arange(len(pose)) / motion.rate, pose[:, np.nanstd(pose[..., 2], axis=0).argmax(), 2], color=INK
    )
    for index, (first, last) in enumerate(bounds / motion.rate):
        signal.axvspan(first, last, color=COLOURS[index % 2], alpha=0.18, linewidth=0)
    signal.set(title=f"{len(bounds)} gait cycles", xlabel="Seconds", ylabel="Swing (m)")


def _silhouette(panel: SubFigure, recording: Recording, options: ReadOptions) -> None:
    import cv2

    from idspace.features.silhouette.figures import Figure as Walker
    from idspace.features.silhouette.samples import averaged_steps, frames_and_figures, walks

    kept: dict[bool, list[tuple[Array, Walker | None]]] = {True: [], False: []}
    seen, random = dict.fromkeys(kept, 0), np.random.default_rng(0)

    def sampled() -> Iterator[Walker | None]:
        """The figures, while a few frames with one, and without, are kept at random."""
        for frame, figure in frames_and_figures(recording.path, options):
            pool, count = kept[bool(figure)], seen[bool(figure)]
            seen[bool(figure)] += 1
            if (place := count if count < 6 else int(random.integers(count + 1))) < 6:
                pool[place : place + 1] = [(frame, figure)]
            yield figure

    top, middle, signal, bottom = panel.subplots(4)
    for axes in (top, middle, signal, bottom):
        axes.set_axis_off()
    try:
        passes = [each for index, each in enumerate(walks(sampled())) if index < 20]
    finally:
        shown = sorted(kept[True] or kept[False], key=lambda pair: pair[1].time if pair[1] else 0)
        masks = [np.zeros(frame.shape, np.uint8) for frame, _ in shown]
        for mask, (_, figure) in zip(masks, shown, strict=True):
            if figure:
                box = np.s_[figure.top : figure.top + figure.height, figure.left : figure.left + figure.width]
                mask[box] = cv2.resize(figure.shape, (figure.width, figure.height))
        _strip(top, [frame for frame, _ in shown], "Frames")
        _strip(middle, masks, "The figure found in each")
    for walk, rhythm in passes:
        signal.plot(walk.start + np.arange(len(walk.frames)) / walk.rate, rhythm.signal, color=COLOURS[0])
    signal.set_axis_on()
    period = np.median([2 * rhythm.step / walk.rate for walk, rhythm in passes])
    signal.set(title=f"Spread of the legs: {period:.2f} s a cycle", xlabel="Seconds", yticks=[])
    steps = averaged_steps(passes)["steps"][:, 0]
    _strip(bottom, steps[spread_out(len(steps), 14)], "Averaged silhouettes, one for each step")


def _gei(panel: SubFigure, recording: Recording, options: ReadOptions) -> None:
    from idspace.features.silhouette.gei import extract
    from idspace.io.images import read_image

    left, right = panel.subplots(1, 2)
    _strip(left, [read_image(recording.path)], "Image")
    _strip(right, extract(recording, options)["steps"][0], "Sized and centred")


def _face(panel: SubFigure, recording: Recording, options: ReadOptions) -> None:
    from idspace.features.face.detect import warp
    from idspace.features.face.samples import DECODED_SIDE, HEIGHT, WIDTH, locate
    from idspace.features.face.vectors import masked_views
    from idspace.io.images import read_image

    photo, *others = panel.subplots(1, 4, width_ratios=[2, 1, 1, 1])
    for axes in others:
        axes.set_axis_off()
    try:
        image, matrix = locate(recording)
    except InputError:
        _strip(photo, [read_image(recording.path, DECODED_SIDE)], "Photo")
        raise
    _strip(photo, [image], "Photo")
    corners = np.array([[0, 0], [WIDTH, 0], [WIDTH, HEIGHT], [0, HEIGHT], [0, 0]])
    photo.plot(*np.linalg.solve(matrix[:, :2], (corners - matrix[:, 2]).T), color=COLOURS[1], scaley=False)
    face = warp(image, matrix, (WIDTH, HEIGHT))
    for axes, view, title in zip(
        others,
        (face, *masked_views(face[None])[:, 0]),
        ("Aligned", "Masked", "Lighting removed"),
        strict=True,
    ):
        _strip(axes, [view], title)


def _strip(axes: Axes, images: Iterable[Array], title: str) -> None:
    """Images side by side."""
    for place, image in enumerate(images):
        left = place * 1.04 * image.shape[1]
        axes.imshow(image, cmap="gray", extent=(left, left + image.shape[1], image.shape[0], 0))
        axes.set_xlim(0, left + image.shape[1])
    axes.set_title(title)
    axes.set_axis_off()


# What draws each kind, and its panel's height in inches.
DRAW: dict[str, tuple[Callable[[SubFigure, Recording, ReadOptions], None], float]] = {
    "motion": (_motion, 4.2),
    "silhouette": (_silhouette, 6.6),
    "gei": (_gei, 3),
    "face": (_face, 3.2),
}
