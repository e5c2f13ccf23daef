"""What all files of marker positions need: subjects, lost and wild markers, and gaps."""

import re
import warnings
from dataclasses import replace

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.motion.model import FARTHEST, Motion, frame_blocks
from idspace.notes import note

LEAST_PLACEHOLDER = 999  # trackers write 0, or a number such as 9999 or -999, three times for a lost marker
OFF_BODY = 2.0  # metres from the middle of the markers, which no limb reaches
JUMP = 1.0  # metres between one frame and the next, which no limb moves
LONGEST_GAP = 0.2  # seconds
AKIMA_NEIGHBOURS = 3  # Akima's spline over a gap depends on this many points on either side


def is_labelled(name: str) -> bool:
    """Whether a point has a name of its own. Vicon calls the others *1, *2 and so on."""
    return not re.fullmatch(r"\*\d+|unlabell?ed.*|", name.lower())


def subject_of(name: str) -> str:
    """The prefix of a name such as `Ann:LHEE`, or "" if it has none."""
    return name.rpartition(":")[0].strip()


def choose_subject(motion: Motion, subject: str) -> Motion:
    """The markers whose prefix is `subject`, in any letter case. A file with no prefixes is kept whole."""
    prefixes = [subject_of(name) for name in motion.joints]
    if not any(prefixes):
        return motion
    wanted = subject.strip().removesuffix(":")
    chosen = [index for index, prefix in enumerate(prefixes) if prefix == wanted]
    if not chosen:
        chosen = [index for index, prefix in enumerate(prefixes) if prefix.casefold() == wanted.casefold()]
    if not chosen:
        known = ", ".join(sorted(set(prefixes) - {""}))
        raise InputError(f"no marker has the prefix {wanted!r}: give --subject one of {known}")
    names = tuple(motion.joints[index] for index in chosen)
    return replace(motion, positions=motion.positions.take(chosen, axis=1), joints=names)


def mark_lost(positions: Array) -> None:
    """Set to NaN, in place, each position that lacks a coordinate or is a tracker's placeholder."""
    for block in frame_blocks(len(positions)):
        x, y, z = np.moveaxis(positions[block], -1, 0)
        placeholder = (x == y) & (y == z) & ((x == 0) | (np.abs(x) >= LEAST_PLACEHOLDER))
        positions[block][placeholder | ~np.isfinite(x + y + z)] = np.nan


def drop_wild(motion: Motion) -> None:
    """Mark as lost, in place, the markers that jump off the body, and leave a note. Positions are in metres.

    Points of the room, and other people, are off the body too. They stay, since they do not jump there.
    """
    positions = motion.positions
    wild = np.zeros(positions.shape[:2], dtype=bool)
    off_body = np.zeros_like(wild)
    for block in frame_blocks(len(positions)):
        wild[block] = _any_axis(np.abs(positions[block]) > FARTHEST)
        positions[block][wild[block]] = np.nan
        off_body[block] = _off_body(positions[block])

    for marker in np.flatnonzero(off_body.any(axis=0)):
        tracked = np.flatnonzero(np.isfinite(positions[:, marker, 0]))
        jumps = _any_axis(np.abs(np.diff(positions[tracked, marker], axis=0)) > JUMP)
        if not jumps.any():
            continue
        # Between two jumps a marker is either where it belongs, or off the body throughout.
        stretch_of_frame = np.concatenate([[0], np.cumsum(jumps)])
        frames_on_body = np.bincount(stretch_of_frame, weights=~off_body[tracked, marker])
        wild[tracked[frames_on_body[stretch_of_frame] == 0], marker] = True

    if wild.any():
        positions[wild] = np.nan
        frame, first = np.unravel_index(wild.argmax(), wild.shape)
        note(
            f"positions far off the body were taken as lost: {wild.sum():,}, "
            f"the first of {motion.joints[first]} in frame {frame + 1}"
        )


def _any_axis(flags: Array) -> Array:
    """The same as `flags.any(axis=-1)`, which is many times slower over an axis as short as x, y, z."""
    return np.asarray(flags[..., 0] | flags[..., 1] | flags[..., 2])


def box_sides(positions: Array) -> Array:
    """The sides of the box around each frame's tracked points, of shape (frames, 3)."""
    by_marker = np.ascontiguousarray(positions.swapaxes(0, 1))  # the first axis is reduced fastest
    return np.asarray(np.fmax.reduce(by_marker) - np.fmin.reduce(by_marker))


def _off_body(positions: Array) -> Array:
    """Which markers are far from the middle of their frame: (frames, markers)."""
    wide = _any_axis(box_sides(positions) > OFF_BODY)  # medians are slow, and only these frames need one
    off_body = np.zeros(positions.shape[:2], dtype=bool)
    if wide.any():
        with warnings.catch_warnings(action="ignore"):  # about markers that are lost
            middle = np.nanmedian(positions[wide], axis=1, keepdims=True)
        off_body[wide] = _any_axis(np.abs(positions[wide] - middle) > OFF_BODY)
    return off_body


def fill_gaps(positions: Array, rate: float) -> None:
    """Bridge, in place, each short gap that has tracked frames on both sides."""
    longest = round(LONGEST_GAP * rate)
    lost = np.isnan(positions[..., 0])
    for marker in np.flatnonzero(lost.any(axis=0) & ~lost.all(axis=0)):
        tracked = np.flatnonzero(~lost[:, marker])
        missing = tracked[0] + np.flatnonzero(lost[tracked[0] : tracked[-1], marker])
        following = np.searchsorted(tracked, missing)
        short = tracked[following] - tracked[following - 1] - 1 <= longest
        missing, following = missing[short], following[short]
        for block in frame_blocks(len(missing)):
            _bridge(positions[:, marker], tracked, missing[block], following[block])


def _bridge(path: Array, tracked: Array, missing: Array, following: Array) -> None:
    """Fill the `missing` frames of one marker. `following` is the place in `tracked` after each."""
    from scipy.interpolate import Akima1DInterpolator

    around = following[:, None] + np.arange(-AKIMA_NEIGHBOURS, AKIMA_NEIGHBOURS)
    known = tracked[np.unique(around.clip(0, len(tracked) - 1))]
    path[missing] = Akima1DInterpolator(known, path[known])(missing)
