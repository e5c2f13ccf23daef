"""Drawing what is seen in a video, in masks, or in an averaged silhouette."""

from collections.abc import Iterable
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb
from matplotlib.figure import SubFigure
from matplotlib.patches import Patch

from idspace.arrays import Array, spread_out
from idspace.errors import InputError
from idspace.io.images import AnyImage, Photo, read_image
from idspace.kinds.drawing import BLUE, draw_boxes, draw_strip
from idspace.kinds.options import ReadOptions
from idspace.kinds.silhouette.contents import is_video
from idspace.kinds.silhouette.finding import figures_in
from idspace.kinds.silhouette.gei import averaged_step
from idspace.kinds.silhouette.normalisation import normalised
from idspace.kinds.silhouette.observing import in_order_of_appearance, observations_of
from idspace.kinds.silhouette.passes import FEWEST_FRAMES
from idspace.kinds.silhouette.reasons import Reason
from idspace.kinds.silhouette.survey import Survey
from idspace.kinds.silhouette.walkers import Walker
from idspace.kinds.silhouette.walks import JudgedTrack
from idspace.vision.figures import Figure
from idspace.vision.trails import box_at, thinned

FRAMES_SHOWN = 4
TRACKS_SHOWN = 40  # the most prominent
IMAGES_SHOWN = 16  # in a strip
FRAME_PIXELS = 480 * 270
BAR = 0.6  # the height of a bar in the timeline, as a share of its row
COLOURS = {None: BLUE} | {reason: f"C{index}" for index, reason in enumerate(Reason, 1)}


class _Shown(NamedTuple):
    """The little that is drawn of one track, so that a long video needs no more memory than a short one."""

    number: int
    prominence: float
    trail: Array
    spans: list[tuple[float, float, Reason | None]]  # start, end, and why those frames were dropped
    samples: list[tuple[Array, Reason | None]]  # some of its silhouettes, and why each was dropped

    @classmethod
    def of(cls, track: JudgedTrack) -> _Shown:
        def reason_for(figure: Figure) -> Reason | None:
            return track.dropped.get(figure.time)

        figures = track.figures
        interval = np.median(np.diff([figure.time for figure in figures]))
        alike = [(reason, list(run)) for reason, run in groupby(figures, reason_for)]
        spans = [(run[0].time, run[-1].time + interval, reason) for reason, run in alike]
        samples = [
            (normalised(figures[at]), reason_for(figures[at]))
            for at in spread_out(len(figures), IMAGES_SHOWN)
        ]
        return cls(
            track.number, sum(figure.height**2 for figure in figures), thinned(track.trail), spans, samples
        )


def draw_walkers(
    panel: SubFigure, content: Path | Array, options: ReadOptions, networks: Path | None
) -> None:
    """Draw some frames, every track with what was dropped of it, single silhouettes, and averaged ones.

    Parameters
    ----------
    panel : SubFigure
        Where to draw.
    content : Path or ndarray
        A video, a folder of masks, or a stack of masks in a file or in memory.
    options : ReadOptions
        Only `rate` and `subject` are used.
    networks : Path or None
        The folder of the networks, if they are to be used.

    Raises
    ------
    InputError
        If the recording would not be enrolled. What there is, is drawn all the same, to show why.
    """
    if is_video(content):
        frame_panel, panel = panel.subfigures(2, height_ratios=[1, 2.6], squeeze=False).flat
    track_axes, figure_axes, step_axes = panel.subplots(3, height_ratios=[1.3, 1, 1])
    for axes in (track_axes, figure_axes, step_axes):
        axes.set_axis_off()

    survey = Survey()
    tracks = _most_prominent(survey.tracks(figures_in(content, options.rate, networks)))
    walkers = in_order_of_appearance(survey.walkers)
    # The number of each track's walker.
    numbers = {track: number for number, walker in enumerate(walkers, 1) for track in walker.tracks}

    if is_video(content):
        _draw_frames(frame_panel, content, options.rate, tracks, numbers)
    if tracks:
        _draw_timeline(track_axes, tracks, numbers)
        _draw_figures(figure_axes, tracks[0], numbers)
    if walkers:
        _draw_steps(step_axes, walkers)
    if doubt := next(observations_of(survey, options.subject)).doubt:
        raise InputError(doubt)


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


def _most_prominent(tracks: Iterable[JudgedTrack]) -> list[_Shown]:
    shown: list[_Shown] = []
    for track in tracks:
        if len(track.figures) >= FEWEST_FRAMES:
            shown = sorted([*shown, _Shown.of(track)], key=lambda each: -each.prominence)[:TRACKS_SHOWN]
    return shown


def _draw_frames(
    panel: SubFigure, video: Path, rate: float | None, tracks: list[_Shown], numbers: dict[int, int]
) -> None:
    from idspace.io.video import stills_at

    # The frames are spread over the time in which anyone is seen, or else over the first seconds.
    seen = np.concatenate([track.trail[:, 0] for track in tracks] or [np.arange(FRAMES_SHOWN) / 2])
    times = np.quantile(seen, (np.arange(FRAMES_SHOWN) + 0.5) / FRAMES_SHOWN, method="nearest")
    stills = stills_at(video, rate, times, FRAME_PIXELS)
    for axes, still in zip(panel.subplots(1, FRAMES_SHOWN), stills, strict=True):
        placed = [(box_at(track.trail, still.time), str(numbers.get(track.number, ""))) for track in tracks]
        boxes = [(box, label) for box, label in placed if box]
        draw_boxes(axes, Photo(still.pixels, still.reduction), boxes)
        axes.set_title(f"{still.time:.1f} s")


def _draw_timeline(axes: Axes, tracks: list[_Shown], numbers: dict[int, int]) -> None:
    """Each walker has a row. The other tracks share rows where they do not meet."""
    walkers = sorted({numbers[track.number] for track in tracks if track.number in numbers})
    labels = [f"walker {number}" for number in walkers]
    free_from: dict[int, float] = {}  # of each row of other tracks
    for track in sorted(tracks, key=lambda each: each.spans[0][0]):
        if track.number in numbers:
            row = walkers.index(numbers[track.number])
        else:
            row = next((row for row, time in free_from.items() if time < track.spans[0][0]), len(labels))
            labels += ["no steps"] * (row == len(labels))
            free_from[row] = track.spans[-1][1]
        bars = [(start, end - start) for start, end, _ in track.spans]
        axes.broken_barh(bars, (row - BAR / 2, BAR), color=[COLOURS[reason] for *_, reason in track.spans])

    reasons = {reason for track in tracks for *_, reason in track.spans}
    keys = [
        Patch(color=colour, label=_label(reason)) for reason, colour in COLOURS.items() if reason in reasons
    ]
    axes.legend(handles=keys, loc="center left", bbox_to_anchor=(1, 0.5))
    axes.set_axis_on()
    axes.set_yticks(range(len(labels)), labels)
    axes.set(title="Tracks", xlabel="Seconds", ylim=(len(labels) - 0.5, -0.5))


def _draw_figures(axes: Axes, track: _Shown, numbers: dict[int, int]) -> None:
    """Each silhouette has the colour that its frame has in the timeline."""
    images = [
        1 - image[..., None] / 255 * (1 - np.array(to_rgb(COLOURS[reason])))
        for image, reason in track.samples
    ]
    whose = f"walker {numbers[track.number]}" if track.number in numbers else "the most prominent track"
    draw_strip(axes, images, f"Silhouettes of {whose}")


def _draw_steps(axes: Axes, walkers: list[Walker]) -> None:
    shown = walkers[:IMAGES_SHOWN]
    images, numbers = [], []
    for number, walker in enumerate(shown, 1):
        steps = walker.cycles.steps
        chosen = spread_out(len(steps), IMAGES_SHOWN // len(shown))
        images += [steps[index].images[0] for index in chosen]
        numbers += [str(number)] * len(chosen)
    draw_strip(axes, images, "Averaged silhouettes of single steps", numbers if len(shown) > 1 else ())


def _label(reason: Reason | None) -> str:
    return reason.label if reason else "used"
