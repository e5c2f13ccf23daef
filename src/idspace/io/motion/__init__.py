"""Motion capture files to joint positions in metres."""

from dataclasses import replace
from importlib import import_module
from os import PathLike
from pathlib import Path

import numpy as np

from idspace.errors import InputError, reading
from idspace.io.limits import check_motion_size
from idspace.io.motion.markers import choose_subject, drop_wild, fill_gaps, mark_lost
from idspace.io.motion.model import FARTHEST, Motion, Skeleton
from idspace.io.motion.tables import looks_like_joint_table
from idspace.io.motion.units import choose_unit, metres
from idspace.notes import note

__all__ = ["READERS", "Motion", "Skeleton", "checked_motion", "looks_like_joint_table", "read_motion"]

# The module and function of each format's reader. Only the one that is needed is imported.
READERS = {
    ".amc": ("amc", "read_amc"),
    ".bvh": ("bvh", "read_bvh"),
    ".c3d": ("c3d", "read_c3d"),
    ".trc": ("trc", "read_trc"),
    **dict.fromkeys([".csv", ".tsv", ".txt"], ("tables", "read_joint_table")),
}
LOWEST_RATE, HIGHEST_RATE = 1, 10_000  # frames a second


def read_motion(
    path: str | PathLike[str],
    unit: str | float | None = None,
    rate: float | None = None,
    subject: str | None = None,
) -> Motion:
    """Read a motion file of any format, and fill short gaps.

    Parameters
    ----------
    path : path-like
        The ending of its name gives the format.
    unit : str or float, optional
        The file's length unit, by name or in metres. It overrides what the file says.
    rate : float, optional
        Frames a second. It overrides what the file says.
    subject : str, optional
        Of a file whose markers are named like `Ann:LHEE`, the prefix of those to keep.

    Returns
    -------
    Motion
        In metres, and in the file's own axes.

    Raises
    ------
    InputError
        With the cause, if the file cannot be used.
    """
    path = Path(path)
    with reading(path), np.errstate(all="ignore"):  # damaged numbers overflow, and are dealt with below
        if path.suffix.lower() not in READERS:
            raise InputError(f"not a motion file: its name must end in {', '.join(READERS)}")
        module, function = READERS[path.suffix.lower()]
        read = getattr(import_module(f"{__name__}.{module}"), function)
        return _cleaned(read(path), unit, rate, subject)


def checked_motion(
    motion: Motion, unit: str | float | None, rate: float | None, subject: str | None
) -> Motion:
    """A copy of a motion in memory, treated as a file's is. It is in metres unless `unit` says otherwise."""
    positions = np.array(motion.positions, dtype=float)
    if positions.shape[1:] != (len(motion.joints), 3) or not positions.size:
        raise InputError(
            f"expected positions of shape (frames, {len(motion.joints)}, 3), not {positions.shape}"
        )
    check_motion_size(*positions.shape[:2])
    if not motion.skeleton:
        mark_lost(positions)
    with np.errstate(all="ignore"):
        return _cleaned(replace(motion, positions=positions), unit or "m", rate, subject)


def _cleaned(motion: Motion, unit: str | float | None, rate: float | None, subject: str | None) -> Motion:
    """In metres, without wild positions and with short gaps filled. The positions are changed in place."""
    motion = _with_rate(motion, rate)
    if subject is not None and not motion.skeleton:
        motion = choose_subject(motion, subject)
    _note_garbled_names(motion)
    _check_tracked(motion)

    motion = _in_metres(motion, unit)
    if motion.skeleton:
        _check_within_reach(motion)
    else:
        drop_wild(motion)
        _check_tracked(motion)
        fill_gaps(motion.positions, motion.rate)
    return motion


def _with_rate(motion: Motion, given: float | None) -> Motion:
    if motion.why_no_rate and not given:
        if np.isnan(motion.rate):
            raise InputError(f"{motion.why_no_rate}: give the frames a second with --rate")
        note(f"{motion.why_no_rate}, so {motion.rate:g} frames a second are assumed; --rate gives another")
    rate = given or motion.rate
    if not LOWEST_RATE <= rate <= HIGHEST_RATE:
        raise InputError(
            f"the rate looks wrong, at {rate:.3g} frames a second: give the true one with --rate"
        )
    return replace(motion, rate=rate, why_no_rate=None)


def _in_metres(motion: Motion, given: str | float | None) -> Motion:
    unit, inferred = (given, False) if given else choose_unit(motion)
    scale = metres(unit)
    np.multiply(motion.positions, scale, out=motion.positions)  # a copy could be hundreds of megabytes
    skeleton = motion.skeleton.scaled(scale) if motion.skeleton else None
    return replace(motion, unit=unit, unit_inferred=inferred, skeleton=skeleton)


def _note_garbled_names(motion: Motion) -> None:
    garbled = [name for name in motion.joints if "\N{REPLACEMENT CHARACTER}" in name]
    if garbled:
        note(f"names such as {garbled[0]!r} are not UTF-8, so they may not match those of other files")


def _check_tracked(motion: Motion) -> None:
    if np.isnan(motion.positions[..., 0]).all():
        raise InputError("no joint is tracked in any frame")


def _check_within_reach(motion: Motion) -> None:
    """A skeleton has no lost joints, so one wild value cannot be passed over as a marker's can."""
    if motion.positions.min() >= -FARTHEST and motion.positions.max() <= FARTHEST:
        return
    sound = (np.abs(motion.positions) <= FARTHEST).all(axis=(1, 2))
    raise InputError(f"a position in frame {sound.argmin() + 1} is over 1,000 km from the origin")
