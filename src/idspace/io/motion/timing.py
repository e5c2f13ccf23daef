"""From the times of a file's rows to frames at a steady rate."""

import numpy as np

from idspace.arrays import Array, sample_at
from idspace.errors import InputError
from idspace.io.limits import LIMITS, check_motion_size
from idspace.io.motion.model import frame_blocks
from idspace.notes import note

SKIP = 1.6  # usual steps; a longer step has skipped a frame, since rounded times stay under 1.5
LONGEST_STRAIGHT = 3  # usual steps that a straight line bridges; a longer skip becomes a gap
ON_A_ROW = 1e-6  # of a step: a new frame this near to a row is that row
MOST_UNTIMED = 0.1  # the share of rows with a bad time that are taken for slips, and not for a useless clock


class NoClockError(InputError):
    """The times do not place the rows, which may still be in order."""


def evenly_timed(positions: Array, times: Array, lines: Array) -> tuple[Array, float]:
    """Put rows at a steady rate. Skipped frames, and the odd row with a bad time, become a gap.

    Parameters
    ----------
    positions : ndarray of shape (rows, joints, 3)
    times : ndarray of shape (rows,)
        In any unit.
    lines : ndarray of shape (rows,)
        Where each row is in the file, for messages.

    Returns
    -------
    positions : ndarray of shape (frames, joints, 3)
    step : float
        The time from one frame to the next.

    Raises
    ------
    NoClockError
        If many times are missing or repeated.
    InputError
        If time runs backwards or leaps.
    """
    timed = _timed_rows(times, lines)
    if not timed.all():
        positions, times, lines = positions[timed], times[timed], lines[timed]
    steps = np.diff(times)
    longest = SKIP * np.median(steps)
    step = float(steps[steps <= longest].mean())
    drift = np.abs(times - times[0] - step * np.arange(len(times))).max()
    if steps.max() <= longest and drift < step / 2:
        return positions, step  # any unevenness is the rounding of printed times

    if not steps.max() / step < LIMITS["frames"]:
        raise InputError(f"time leaps by {steps.max():.3g} on line {lines[steps.argmax() + 1]}")
    frames = round((times[-1] - times[0]) / step + 1)
    check_motion_size(frames, positions.shape[1])
    places = np.interp(times[0] + step * np.arange(frames), times, np.arange(len(times)))
    even = np.empty((frames, *positions.shape[1:]))
    for block in frame_blocks(frames):
        rows = places[block]
        even[block] = sample_at(positions, rows)
        in_long_skip = steps[np.minimum(rows.astype(int), len(steps) - 1)] > LONGEST_STRAIGHT * step
        even[block][in_long_skip & (rows % 1 > ON_A_ROW)] = np.nan
    return even, step


def _timed_rows(times: Array, lines: Array) -> Array:
    """Which rows have a time that is there, in line with its neighbours, and not a repeat."""
    timed: Array = np.isfinite(times)
    before, at, after = times[:-2], times[1:-1], times[2:]
    timed[1:-1] &= ~((before < after) & ((at < before) | (at > after)))

    rows = np.flatnonzero(timed)
    steps = np.diff(times[rows])
    if (steps < 0).any():
        line = lines[rows[np.argmax(steps < 0) + 1]]
        raise InputError(f"time does not rise, near line {line}: the rows must be one recording, in order")
    timed[rows[1:][steps == 0]] = False

    untimed = len(timed) - timed.sum()
    first = lines[timed.argmin()]
    if len(timed) < 2 or untimed > MOST_UNTIMED * len(timed):
        raise NoClockError(f"time is missing or does not rise, near line {first}")
    if untimed:
        note(f"left out the rows whose time is missing, wild or repeated: {untimed:,}, from line {first}")
    return timed
