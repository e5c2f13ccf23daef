"""A trail says where someone is through a video. A row holds a time, and a box's x, y, width and height."""

import numpy as np

from idspace.arrays import Array

TRAIL_INTERVAL = 0.1  # seconds between the rows that are kept
LONGEST_GAP = 2  # seconds between two rows; after more, the person is taken to have been away
LINGER = 0.15  # seconds beyond either end of a stay, so that the frames after its last row have a box too

type Rectangle = tuple[int, int, int, int]


def thinned(trail: Array) -> Array:
    """The first row of each `TRAIL_INTERVAL`, as float32."""
    _, firsts = np.unique(trail[:, 0] // TRAIL_INTERVAL, return_index=True)
    return np.asarray(trail[firsts], np.float32)


def halfway(trail: Array) -> float:
    """The time of the row that is nearest to the middle of the trail."""
    times = trail[:, 0]
    return float(times[np.abs(times - (times[0] + times[-1]) / 2).argmin()])


def box_at(trail: Array, time: float) -> Rectangle | None:
    """Where the person is at `time`, in whole pixels, or None if they are not in view."""
    following = int(np.searchsorted(trail[:, 0], time))
    around = trail[max(0, following - 1) : following + 1]
    times = around[:, 0]
    is_between = len(around) == 2 and times[1] - times[0] <= LONGEST_GAP
    if not is_between:
        around = around[np.abs(times - time) <= LINGER]
    if not len(around):
        return None
    x, y, width, height = (round(np.interp(time, around[:, 0], column)) for column in around.T[1:])
    return x, y, width, height
