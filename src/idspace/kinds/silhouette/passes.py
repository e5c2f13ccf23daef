"""Figures to passes: stretches of one whole walker going one way, at one size, centred, facing left."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from idspace.arrays import Array, runs
from idspace.vision.figures import Figure

HEIGHT, WIDTH = 64, 44
FEWEST_FRAMES = 6
LONGEST_TRACK = 1_000  # frames; a longer one is cut, so that memory stays bounded
LONGEST_BREAK = 0.25  # seconds
SIDEWAYS = 0.2  # body heights a second
USUAL_STEP = 0.5  # seconds
HEADS_TALL = 8  # an adult's height, in heads
# Shares of the visible height, chosen on CASIA A and B masks with rows cut away. The head is 0.09-0.13 wide,
# and what takes its place is about 0.2 once it is gone. The last row is 0.04-0.14 wide at the soles, about
# 0.18 at the ankles and about 0.25 at the knees.
WIDEST_HEAD = 0.15
WIDEST_SOLES = 0.19
LEAST_FLARE = 1.3  # wider soles still stand out from the ankles; a leg that is cut off gives 0.9-1.2
CROWDED = "two or more people are in view at once"
CUT_OFF = "the walker is never wholly in view"


@dataclass(frozen=True)
class Pass:
    frames: Array  # (frames, HEIGHT, WIDTH) float32 in 0-1, evenly timed
    rate: float
    start: float  # seconds


def find_passes(
    figures: Iterable[Figure | None], dropped: Counter[str], tightly_framed: bool = False
) -> Iterator[Pass]:
    """Find the stretches in which one whole walker goes one way.

    Parameters
    ----------
    figures : iterable of Figure or None
        The figure in each frame, where there is one.
    dropped : Counter
        Is given the number of frames that were of no use, by reason.
    tightly_framed : bool, default=False
        Whether the crown or the soles may touch the edge of the frame.
    """
    for track in _tracks(figures):
        crowded, broad = np.mean([(figure.crowded, figure.broad) for figure in track], axis=0)
        # Two walkers who overlap look like one, and the one who stays may not be the one who came.
        if crowded >= max(4 / len(track), 0.08) or broad > 0.7:
            dropped[CROWDED] += len(track)
            continue
        cropped = np.mean([figure.fills_frame for figure in track]) > 0.8
        alone = [figure for figure in track if not (figure.crowded or figure.broad)]
        if cropped:
            whole = alone
        elif tightly_framed:
            whole = _with_head_and_feet(alone)
        else:
            whole = [figure for figure in alone if not figure.cut_off]
        dropped[CUT_OFF] += len(track) - len(whole)
        for stretch in _tracks(whole):
            yield from _one_way(stretch, bool(cropped))


def _with_head_and_feet(track: list[Figure]) -> list[Figure]:
    """The figures that end in a head and in feet wherever they touch the top or the bottom of the frame."""
    between_sides = [figure for figure in track if not figure.at_side]
    if len(between_sides) < FEWEST_FRAMES:
        return []
    # Judge by a whole gait cycle around each frame, since in one frame a flat sole is as wide as two shins.
    frame_gap = np.median(np.diff([figure.time for figure in between_sides]))
    reach = min(round(USUAL_STEP / frame_gap), len(between_sides))
    head_widths, sole_widths, flares = np.array([_end_shapes(figure) for figure in between_sides]).T
    has_head = _running_median(head_widths, reach) <= WIDEST_HEAD
    has_feet = _running_median(sole_widths, reach) <= WIDEST_SOLES
    has_feet |= _running_median(flares, reach) >= LEAST_FLARE
    return [
        figure
        for figure, head, feet in zip(between_sides, has_head, has_feet, strict=True)
        if (head or not figure.at_top) and (feet or not figure.at_bottom)
    ]


def _end_shapes(figure: Figure) -> tuple[float, float, float]:
    """Three ratios: head width to height, sole width to height, and sole width to ankle width."""
    rows = len(figure.shape)
    head_rows = rows // HEADS_TALL
    widths = figure.shape.sum(axis=1) / 255
    head = widths[:head_rows].mean()
    soles = widths[-1]
    ankles = widths[-head_rows : -head_rows // 2].mean()
    return head / rows, soles / rows, soles / max(ankles, 1)


def _tracks(figures: Iterable[Figure | None]) -> Iterator[list[Figure]]:
    track: list[Figure] = []
    for figure in filter(None, figures):
        if track and not (0 < figure.time - track[-1].time <= LONGEST_BREAK and len(track) < LONGEST_TRACK):
            yield track
            track = []
        track.append(figure)
    yield from [track] if track else []


def _one_way(track: list[Figure], cropped: bool) -> Iterator[Pass]:
    if len(track) < FEWEST_FRAMES:
        return
    times, middles, heights = np.array([(f.time, f.middle, f.height) for f in track]).T
    rate = 1 / np.median(np.diff(times))
    usual = _running_median(heights, round(rate / 2))
    speed = _running_median(np.gradient(middles, times) / usual, round(rate / 3))
    sideways = not cropped and np.quantile(np.abs(speed), 0.7) > SIDEWAYS
    ways = [speed > SIDEWAYS / 2, speed < -SIDEWAYS / 2] if sideways else [np.ones(len(track), bool)]
    sound = np.abs(heights / usual - 1) < (0.3 if cropped else 0.15)
    for stretch in sorted((stretch for way in ways for stretch in runs(way)), key=lambda s: s.start):
        kept = np.flatnonzero(sound[stretch]) + stretch.start
        if len(kept) < FEWEST_FRAMES:
            continue
        frames = np.stack([normalised(track[index]) for index in kept])
        even = np.arange(times[kept[0]], times[kept[-1]] + 0.5 / rate, 1 / rate)
        frames = frames[np.interp(even, times[kept], np.arange(len(kept))).round().astype(int)] / np.float32(
            255
        )
        growth = np.log(usual[kept[-1]] / usual[kept[0]])
        # From behind, a walker is the mirror image of the view from the front.
        mirror = (
            speed[kept].mean() > 0 if sideways else growth < 0 if abs(growth) > 0.2 else _faces_right(frames)
        )
        yield Pass(frames[:, :, ::-1] if mirror else frames, rate, even[0])


def _running_median(values: Array, reach: int) -> Array:
    padded = np.pad(values, reach, mode="reflect")
    return np.asarray(np.median(sliding_window_view(padded, 2 * reach + 1), axis=1))


def normalised(figure: Figure) -> Array:
    """The figure, as tall as the frame, about the middle of its upper body."""
    zoom = HEIGHT / figure.height
    size = max(1, round(figure.width * zoom)), HEIGHT
    shape = cv2.resize(figure.shape, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_LINEAR)
    stretch = figure.width * zoom / size[0]
    shift = WIDTH / 2 - (figure.middle - figure.left) * zoom + (stretch - 1) / 2
    return cv2.warpAffine(shape, np.array([[stretch, 0, shift], [0, 1, 0]]), (WIDTH, HEIGHT))


def _faces_right(frames: Array) -> bool:
    """With the body held still, the foot on the ground slides backwards."""
    soles = frames[:, -HEIGHT // 16 :].mean(axis=1)
    reach = WIDTH // 10
    slides = [
        np.sum(soles[1:, s:] * soles[:-1, :-s] - soles[1:, :-s] * soles[:-1, s:]) for s in range(1, reach + 1)
    ]
    return bool(np.sum(slides) < 0)
