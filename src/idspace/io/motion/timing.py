"""From the times of a file's rows to frames at a steady rate."""

import numpy as np

from idspace.arrays import Array, sample_at
from idspace.errors import InputError
from idspace.io.limits import check_motion_size
from idspace.io.motion.model import frame_blocks

SKIP = 1.6  # usual steps; a longer step has skipped a frame, since rounded times stay under 1.5
LONGEST_STRAIGHT = 3  # usual steps that a straight line bridges; a longer skip becomes a gap
ON_A_ROW = 1e-6  # of a step: a new frame this near to a row is that row
MOST_FRAMES = 1e18  # keeps an absurd count finite, so that the limit on frames can refuse it


def time_fault(times: Array, lines: Array) -> str | None:
    """Why `times` cannot place the rows, or None if they can. `lines` is where each row is in the file.

    Raises
    ------
    InputError
        If time runs backwards, so that not even a given rate can place the rows.
    """
    steps = np.diff(times)
    if (steps < 0).any():
        line = lines[np.argmax(steps < 0) + 1]
        raise InputError(f"time does not rise, near line {line}: the rows must be one recording, in order")
    rising = (steps > 0) & np.isfinite(steps)
    if len(times) < 2:
        return f"time is missing or does not rise, near line {lines[0]}"
    if not rising.all():
        return f"time is missing or does not rise, near line {lines[np.argmin(rising) + 1]}"
    return None


def evenly_timed(positions: Array, times: Array) -> tuple[Array, float]:
    """Put rows at a steady rate. Skipped frames become a gap.

    Parameters
    ----------
    positions : ndarray of shape (rows, joints, 3)
    times : ndarray of shape (rows,)
        Rising, in any unit.

    Returns
    -------
    positions : ndarray of shape (frames, joints, 3)
    step : float
        The time from one frame to the next.
    """
    steps = np.diff(times)
    longest = SKIP * np.median(steps)
    step = float(steps[steps <= longest].mean())
    drift = np.abs(times - times[0] - step * np.arange(len(times))).max()
    if steps.max() <= longest and drift < step / 2:
        return positions, step  # any unevenness is the rounding of printed times

    frames = round(min((times[-1] - times[0]) / step + 1, MOST_FRAMES))
    check_motion_size(frames, positions.shape[1])
    places = np.interp(times[0] + step * np.arange(frames), times, np.arange(len(times)))
    even = np.empty((frames, *positions.shape[1:]))
    for block in frame_blocks(frames):
        rows = places[block]
        even[block] = sample_at(positions, rows)
        in_long_skip = steps[np.minimum(rows.astype(int), len(steps) - 1)] > LONGEST_STRAIGHT * step
        even[block][in_long_skip & (rows % 1 > ON_A_ROW)] = np.nan
    return even, step
