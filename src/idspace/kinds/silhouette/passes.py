"""Cutting a sequence of figures into passes, in each of which one whole walker goes one way."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from idspace.arrays import Array
from idspace.kinds.silhouette.direction import crosses_view, needs_mirroring, one_way_stretches
from idspace.kinds.silhouette.framing import with_head_and_feet
from idspace.kinds.silhouette.normalisation import normalised
from idspace.kinds.silhouette.smoothing import running_median
from idspace.vision.figures import Figure

FEWEST_FRAMES = 6  # of a pass
LONGEST_TRACK = 1_000  # frames; a longer track is cut, so that memory stays bounded
LONGEST_BREAK = 0.25  # seconds without a figure, after which a new track begins

# A track shows several people if a second figure is seen in both this many frames and this share of them.
CROWDED_FRAMES = 4
CROWDED_SHARE = 0.08
BROAD_SHARE = 0.7  # It also does if the figure is as wide as two bodies in more than this share.
CROPPED_SHARE = 0.8  # Masks are already cropped if the figure fills the frame in more than this share.

# The running medians of height and speed reach this far to each side of a frame.
HEIGHT_SMOOTHING = 1 / 2  # seconds
SPEED_SMOOTHING = 1 / 3  # seconds
# A frame is taken for a segmentation error if its height is off the running median by this share or more.
HEIGHT_TOLERANCE = 0.15
CROPPED_HEIGHT_TOLERANCE = 0.3

CROWDED = "two or more people are in view at once"
CUT_OFF = "the walker is never wholly in view"


@dataclass(frozen=True)
class Pass:
    """A stretch in which one whole walker goes one way.

    Attributes
    ----------
    frames : ndarray of shape (frames, 64, 44)
        Silhouettes as float32 from 0 to 1: evenly timed, of one size, centred and facing left.
    rate : float
        Frames a second.
    start : float
        The time of the first frame, in seconds.
    """

    frames: Array
    rate: float
    start: float

    @property
    def end(self) -> float:
        """The time at which the last frame ends, in seconds."""
        return self.start + len(self.frames) / self.rate


def find_passes(
    figures: Iterable[Figure | None], dropped: Counter[str], tightly_framed: bool = False
) -> Iterator[Pass]:
    """Find the stretches in which one whole walker goes one way.

    Parameters
    ----------
    figures : iterable of Figure or None
        The figure in each frame, where there is one.
    dropped : Counter
        The frames that are of no use are counted here, under `CROWDED` or `CUT_OFF`.
    tightly_framed : bool, default=False
        Whether the crown or the soles may touch the edge of the frame.

    Yields
    ------
    Pass
        Each pass, in order of time. It may or may not have a gait period.
    """
    for track in _tracks(figures):
        # The whole track is dropped, since two walkers who overlap look like one, and the one who is
        # followed afterwards may not be the one who was followed before.
        if _shows_several_people(track):
            dropped[CROWDED] += len(track)
            continue
        cropped = bool(np.mean([figure.fills_frame for figure in track]) > CROPPED_SHARE)
        alone = [figure for figure in track if not (figure.crowded or figure.broad)]
        # In cropped masks every figure touches an edge, which then says nothing about missing parts.
        whole = alone if cropped else _wholly_in_view(alone, tightly_framed)
        dropped[CUT_OFF] += len(track) - len(whole)
        for unbroken in _tracks(whole):
            yield from _passes_of_track(unbroken, cropped)


def _tracks(figures: Iterable[Figure | None]) -> Iterator[list[Figure]]:
    """Group figures that follow one another closely in time."""
    track: list[Figure] = []
    for figure in filter(None, figures):
        if track and not _continues(track, figure):
            yield track
            track = []
        track.append(figure)
    if track:
        yield track


def _continues(track: list[Figure], figure: Figure) -> bool:
    interval = figure.time - track[-1].time
    return 0 < interval <= LONGEST_BREAK and len(track) < LONGEST_TRACK


def _shows_several_people(track: list[Figure]) -> bool:
    crowded_frames = sum(figure.crowded for figure in track)
    broad_frames = sum(figure.broad for figure in track)
    often_crowded = crowded_frames >= CROWDED_FRAMES and crowded_frames / len(track) >= CROWDED_SHARE
    return often_crowded or broad_frames / len(track) > BROAD_SHARE


def _wholly_in_view(track: list[Figure], tightly_framed: bool) -> list[Figure]:
    if not tightly_framed:
        return [figure for figure in track if not figure.cut_off]
    between_sides = [figure for figure in track if not figure.at_side]
    if len(between_sides) < FEWEST_FRAMES:
        return []
    return with_head_and_feet(between_sides)


def _passes_of_track(track: list[Figure], cropped: bool) -> Iterator[Pass]:
    """Cut an unbroken track where the walker turns, and normalise each part."""
    if len(track) < FEWEST_FRAMES:
        return
    times, middles, heights = np.array([(figure.time, figure.middle, figure.height) for figure in track]).T
    rate = 1 / np.median(np.diff(times))

    smooth_heights = running_median(heights, reach=round(HEIGHT_SMOOTHING * rate))
    tolerance = CROPPED_HEIGHT_TOLERANCE if cropped else HEIGHT_TOLERANCE
    well_segmented = np.abs(heights / smooth_heights - 1) < tolerance

    raw_speeds = np.gradient(middles, times) / smooth_heights  # body heights a second, to the right
    speeds = running_median(raw_speeds, reach=round(SPEED_SMOOTHING * rate))
    crossing = not cropped and crosses_view(speeds)
    stretches = one_way_stretches(speeds) if crossing else [slice(0, len(track))]

    for stretch in stretches:
        kept = stretch.start + np.flatnonzero(well_segmented[stretch])
        if len(kept) < FEWEST_FRAMES:
            continue
        silhouettes = np.stack([normalised(track[index]) for index in kept])
        frames = _evenly_timed(silhouettes, times[kept], rate) / np.float32(255)
        mirror = speeds[kept].mean() > 0 if crossing else needs_mirroring(frames, smooth_heights[kept])
        yield Pass(frames[:, :, ::-1] if mirror else frames, rate, start=times[kept[0]])


def _evenly_timed(frames: Array, times: Array, rate: float) -> Array:
    """Resample at `rate` frames a second. The nearest frame fills each gap."""
    half_frame = 0.5 / rate  # takes in the last frame, whatever the rounding
    even_times = np.arange(times[0], times[-1] + half_frame, 1 / rate)
    nearest = np.interp(even_times, times, np.arange(len(frames))).round().astype(int)
    return np.asarray(frames[nearest])
