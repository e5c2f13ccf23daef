"""Cutting a track into passes, in each of which one whole walker goes one way."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from idspace.arrays import Array
from idspace.kinds.silhouette.direction import View, courses_by_heading, courses_by_movement
from idspace.kinds.silhouette.framing import wholly_in_view
from idspace.kinds.silhouette.judging import has_human_form, has_usual_bulk, is_ragged, stands_still
from idspace.kinds.silhouette.normalisation import normalised
from idspace.kinds.silhouette.reasons import Dropped, Reason
from idspace.kinds.silhouette.smoothing import running_median
from idspace.vision.figure_tracks import LONGEST_BREAK
from idspace.vision.figures import Figure

FEWEST_FRAMES = 6  # of a pass
CROPPED_SHARE = 0.8  # Masks are already cropped if the figure fills the frame in more than this share.
# If more than this share of a track's silhouettes are spoiled, the others are not to be trusted either.
MOST_SPOILED = 0.6
PAUSE = 1.2  # seconds

# The running medians of height, speed and bulk reach this far to each side of a frame.
HEIGHT_SMOOTHING = 1 / 2  # seconds
SPEED_SMOOTHING = 1 / 3  # seconds
BULK_SMOOTHING = 1  # seconds
# A frame is taken for a segmentation error if its height is off the running median by this share or more.
HEIGHT_TOLERANCE = 0.15
CROPPED_HEIGHT_TOLERANCE = 0.3


@dataclass(frozen=True)
class Pass:
    """A stretch in which one whole walker goes one way.

    Attributes
    ----------
    frames : ndarray of shape (frames, 64, 44)
        Silhouettes as float32 from 0 to 1: evenly timed, of one size, centred and facing left.
    times : ndarray of shape (frames,)
        When each was filmed, in seconds. A frame that fills a gap has the time of the one that it repeats.
    rate : float
        Frames a second.
    view : View
        From where the walker is seen.
    is_mirrored : bool
        Whether the frames were mirrored, so that they show the walker's other side.
    may_have_holes : bool
        Whether they are masks that the user gave.
    """

    frames: Array
    times: Array
    rate: float
    view: View
    is_mirrored: bool
    may_have_holes: bool


def find_passes(track: list[Figure], dropped: Dropped) -> Iterator[Pass]:
    """Find the stretches of a track in which the walker is whole, alone and well outlined, and goes one way.

    Parameters
    ----------
    track : list of Figure
        One person's figures, in order of time.
    dropped : Dropped
        Frames that are of no use are noted here.

    Yields
    ------
    Pass
        Each pass, in order of time. It may or may not have a gait period.
    """
    if len(track) < FEWEST_FRAMES:
        return
    silhouettes = np.array([normalised(figure) for figure in track])
    cropped = bool(np.mean([figure.fills_frame for figure in track]) > CROPPED_SHARE)
    usable = np.flatnonzero(_usable(track, silhouettes, cropped, dropped))
    breaks = 1 + np.flatnonzero(np.diff([track[index].time for index in usable]) > LONGEST_BREAK)
    for unbroken in np.split(usable, breaks):
        if len(unbroken) >= FEWEST_FRAMES:
            figures = [track[index] for index in unbroken]
            yield from _one_way_passes(figures, silhouettes[unbroken], cropped, dropped)


def _usable(track: list[Figure], silhouettes: Array, cropped: bool, dropped: Dropped) -> Array:
    """Tell which figures show one whole person who moves. Each other one is dropped for its first fault."""
    # In cropped masks every figure touches an edge, which then says nothing about missing parts.
    whole = np.ones(len(track), bool) if cropped else wholly_in_view(track)
    alone = np.array([not figure.merged for figure in track])
    ragged, human = is_ragged(silhouettes), has_human_form(silhouettes, track[0].is_given)
    well_outlined = human & ~ragged
    if np.count_nonzero(whole & alone & ~well_outlined) > MOST_SPOILED * np.count_nonzero(whole & alone):
        well_outlined[:] = False

    times = np.array([figure.time for figure in track])
    dropped.add(times[ragged], Reason.SHREDDED)
    dropped.add(times[~whole], Reason.CUT_OFF)
    dropped.add(times[~alone], Reason.MERGED)
    dropped.add(times[~well_outlined], Reason.SHREDDED)
    # A pause would hide the rhythm of the steps around it.
    pauses = stands_still(silhouettes, span=max(FEWEST_FRAMES, round(PAUSE / np.median(np.diff(times)))))
    dropped.add(times[pauses], Reason.STANDING)
    return np.asarray(whole & alone & well_outlined & ~pauses)


def _one_way_passes(
    figures: list[Figure], silhouettes: Array, cropped: bool, dropped: Dropped
) -> Iterator[Pass]:
    """Cut an unbroken stretch where the walker turns."""
    times, middles, heights = np.array([(figure.time, figure.middle, figure.height) for figure in figures]).T
    rate = 1 / np.median(np.diff(times))

    smooth_heights = running_median(heights, reach=round(HEIGHT_SMOOTHING * rate))
    tolerance = CROPPED_HEIGHT_TOLERANCE if cropped else HEIGHT_TOLERANCE
    well_segmented = np.abs(heights / smooth_heights - 1) < tolerance
    well_segmented &= has_usual_bulk(silhouettes, reach=round(BULK_SMOOTHING * rate))
    dropped.add(times[~well_segmented], Reason.SHREDDED)

    reach = round(SPEED_SMOOTHING * rate)
    if figures[0].heading is None:
        speeds = np.zeros(len(times)) if cropped else np.gradient(middles, times) / smooth_heights
        courses = courses_by_movement(running_median(speeds, reach), rate, smooth_heights, silhouettes)
    else:
        courses = courses_by_heading(np.array([figure.heading for figure in figures]), reach)

    for stretch, view, mirror in courses:
        if view is View.IN_PLACE and figures[0].is_subtracted:  # the background then holds part of the person
            dropped.add(times[stretch], Reason.LINGERING)
            continue
        kept = stretch.start + np.flatnonzero(well_segmented[stretch])
        if len(kept) < FEWEST_FRAMES:
            continue
        evenly_timed = kept[_nearest_to_even_times(times[kept], rate)]
        frames = silhouettes[evenly_timed]
        yield Pass(
            (_mirrored(frames) if mirror else frames) / np.float32(255),
            times[evenly_timed],
            rate,
            view,
            mirror,
            figures[0].is_given,
        )


def _mirrored(frames: Array) -> Array:
    """A copy, since all later work on a reversed view would be several times slower."""
    return cv2.flip(frames.reshape(-1, frames.shape[2]), 1).reshape(frames.shape)


def _nearest_to_even_times(times: Array, rate: float) -> Array:
    """The indices of `times` that resample them at `rate` frames a second."""
    half_frame = 0.5 / rate  # takes in the last frame, whatever the rounding
    even_times = np.arange(times[0], times[-1] + half_frame, 1 / rate)
    return np.asarray(np.interp(even_times, times, np.arange(len(times))).round().astype(int))
