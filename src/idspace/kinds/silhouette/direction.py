"""Which way a walker goes, so that every pass can be mirrored to face the same way."""

from enum import Enum
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, runs
from idspace.kinds.silhouette.normalisation import HEIGHT, WIDTH
from idspace.kinds.silhouette.smoothing import running_median

# A walker crosses the view if their speed across it exceeds CROSSING_SPEED at this quantile of the frames.
# The quantile lies above the median, so that pauses and turns do not hide a crossing.
CROSSING_SPEED = 0.2  # body heights a second
CROSSING_QUANTILE = 0.7
CROSSING_LENGTH = 1  # body heights; a walker who gets this far crosses it at any speed, as in slow motion
# Below the lesser of these two speeds, a walker is standing or turning. In slow motion, a figure moves less
# than a pixel a frame, and its measured speed can dip to a third of the usual one.
TURNING_SPEED = 0.1  # body heights a second
TURNING_SHARE = 0.25  # of the speed at CROSSING_QUANTILE
# A figure approaches or recedes if the logarithm of its height changes by more than this, or about 20%.
LEAST_GROWTH = 0.2
SOLE_ROWS = HEIGHT // 16  # of a normalised silhouette
FARTHEST_SLIDE = WIDTH // 10  # pixels that a foot is followed from one normalised silhouette to the next

# The sines of the angles from the line of sight at which a heading stops being along it, and is across it.
ALONG_SINE, SIDE_SINE = np.sin(np.radians([22, 65]))


class View(Enum):
    """From where a walker is seen. Only silhouettes of one view can be compared as they are."""

    SIDE = "side"
    OBLIQUE = "oblique"
    ALONG = "front or back"
    IN_PLACE = "unknown, since the figure stays in place"


class Course(NamedTuple):
    """A stretch of frames in which a walker goes one way, and whether to mirror it."""

    stretch: slice
    view: View
    mirror: bool


def courses_by_heading(headings: Array, reach: int) -> list[Course]:
    """Cut a track wherever the body turns. This holds however the camera moves.

    Parameters
    ----------
    headings : ndarray of shape (frames,)
        As `Figure` has them.
    reach : int
        The frames to each side over which they are smoothed.

    Returns
    -------
    list of Course
        In order of time.
    """
    rightward, toward = running_median(np.sin(headings), reach), running_median(np.cos(headings), reach)
    is_along = np.abs(rightward) < ALONG_SINE
    # A silhouette seen from behind is the mirror image of one seen from the front.
    mirror = np.where(is_along, toward < 0, rightward > 0)
    courses = []
    for along in (True, False):
        for stretch in runs((is_along == along) & mirror) + runs((is_along == along) & ~mirror):
            is_side = np.abs(rightward[stretch]).mean() > SIDE_SINE
            view = View.ALONG if along else View.SIDE if is_side else View.OBLIQUE
            courses.append(Course(stretch, view, bool(mirror[stretch.start])))
    return sorted(courses, key=lambda course: course.stretch.start)


def courses_by_movement(speeds: Array, rate: float, heights: Array, silhouettes: Array) -> list[Course]:
    """Cut a track wherever a walker who crosses the view stops or turns.

    Parameters
    ----------
    speeds : ndarray of shape (frames,)
        The smoothed speed to the right, in body heights a second.
    rate : float
        Frames a second.
    heights : ndarray of shape (frames,)
        The smoothed height in pixels.
    silhouettes : ndarray of shape (frames, HEIGHT, WIDTH)
        The normalised silhouettes.

    Returns
    -------
    list of Course
        In order of time.
    """
    usual_speed = np.quantile(np.abs(speeds), CROSSING_QUANTILE)
    if usual_speed <= CROSSING_SPEED and np.ptp(np.cumsum(speeds)) / rate <= CROSSING_LENGTH:
        whole, growth = slice(0, len(speeds)), _growth(heights)
        if abs(growth) > LEAST_GROWTH:
            return [Course(whole, View.ALONG, mirror=growth < 0)]
        # With the body held still, the foot on the ground slides backwards.
        return [Course(whole, View.IN_PLACE, mirror=_soles_slide_left(silhouettes))]

    courses = []
    turning_speed = min(TURNING_SPEED, TURNING_SHARE * usual_speed)
    for stretch in runs(speeds > turning_speed) + runs(speeds < -turning_speed):
        view = View.OBLIQUE if abs(_growth(heights[stretch])) > LEAST_GROWTH else View.SIDE
        courses.append(Course(stretch, view, mirror=bool(speeds[stretch.start] > 0)))
    return sorted(courses, key=lambda course: course.stretch.start)


def _growth(heights: Array) -> float:
    return float(np.log(heights[-1] / heights[0]))


def _soles_slide_left(frames: Array) -> bool:
    """Correlate the soles with those of the frame before, shifted right and shifted left."""
    soles = frames[:, -SOLE_ROWS:].mean(axis=1)
    earlier, later = soles[:-1], soles[1:]
    rightward_excess = []
    for shift in range(1, FARTHEST_SLIDE + 1):
        moved_right = later[:, shift:] * earlier[:, :-shift]
        moved_left = later[:, :-shift] * earlier[:, shift:]
        rightward_excess.append(np.sum(moved_right - moved_left))
    return bool(np.sum(rightward_excess) < 0)
