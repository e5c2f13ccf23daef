"""Which joints of a recording are used, and which two recordings have in common.

A joint here is any tracked point: a joint of a skeleton, or a marker.
"""

import re
import warnings
from collections import defaultdict
from collections.abc import Collection, Sequence

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.motion import Motion
from idspace.io.motion.markers import is_labelled, subject_of

FEWEST_JOINTS = 3
LEAST_COMMON_SHARE = 1 / 3  # of the smaller of two marker sets, which the other must have too
# The body is in view in a frame that tracks this share of the joints that the best frame tracks.
IN_VIEW_SHARE = 0.75

# A marker belongs to the room, and not to the body, if it lies beyond both of these from the median marker.
REACH = 1.6  # metres, along any one axis
REACH_IN_MEDIANS = 5  # times the median of all the markers' distances
# It also belongs to the room if it moves less than this share of what the median marker moves.
LEAST_MOVEMENT_SHARE = 0.02
ROOM_TEST_FRAMES = 200  # both tests use this many frames, or up to twice as many, since medians are slow


def joint_key(name: str) -> str:
    """Reduce a joint's name to the form in which names are compared.

    Parameters
    ----------
    name : str

    Returns
    -------
    str
        The name in lower case, without its `Subject:` prefix and its punctuation.

    Examples
    --------
    >>> joint_key("Ann:Left_Knee")
    'leftknee'
    """
    without_subject = name.rpartition(":")[2]
    return re.sub(r"[\W_]", "", without_subject.lower())


def name_list(names: Collection[str], most: int = 12) -> str:
    """List names for a message.

    Parameters
    ----------
    names : collection of str
    most : int, default=12
        How many are shown. An ellipsis stands for the rest.

    Returns
    -------
    str
        The names in alphabetical order, or "none".
    """
    listed = ", ".join(sorted(names)[:most])
    if len(names) > most:
        listed += ", ..."
    return listed or "none"


def usable_joints(motion: Motion, wanted: Sequence[str] | None = None) -> dict[str, int]:
    """Choose the joints that have a name of their own, are tracked at some time, and lie on the body.

    Parameters
    ----------
    motion : Motion
    wanted : sequence of str, optional
        Choose among these joints only.

    Returns
    -------
    dict of str to int
        Each joint's index in `motion`, under its `joint_key`, in the order of the keys.

    Raises
    ------
    InputError
        If there are several subjects, a wanted joint is missing, or too few joints are left.
    """
    indices_by_key = _labelled_joints(motion)
    _check_one_subject(motion, indices_by_key.values())
    # Joints that share a key are left out, as there is no telling which of them another recording means.
    joints = {key: indices[0] for key, indices in indices_by_key.items() if len(indices) == 1}
    if wanted:
        joints = _only_wanted(joints, wanted)
    if len(joints) >= FEWEST_JOINTS and not motion.skeleton:
        joints = _without_room_markers(joints, motion.positions)
    if len(joints) < FEWEST_JOINTS:
        raise InputError(f"too few joints are tracked ({name_list(joints)}); {FEWEST_JOINTS} are needed")
    return dict(sorted(joints.items()))


def _labelled_joints(motion: Motion) -> dict[str, list[int]]:
    """The indices of the labelled joints that are tracked in any frame, grouped by key."""
    ever_tracked = np.flatnonzero(np.isfinite(motion.positions[..., 0]).any(axis=0))
    indices_by_key = defaultdict(list)
    for index in ever_tracked.tolist():
        name = motion.joints[index]
        if is_labelled(name):
            indices_by_key[joint_key(name)].append(index)
    return indices_by_key


def _check_one_subject(motion: Motion, namesakes: Collection[list[int]]) -> None:
    """Refuse a file in which enough joints for a body appear under several prefixes.

    Each list of `namesakes` holds the indices of the joints that share one key.
    """
    subjects_of_each = [{subject_of(motion.joints[index]) for index in indices} for indices in namesakes]
    repeated_count = sum(len(subjects) > 1 for subjects in subjects_of_each)
    if repeated_count >= FEWEST_JOINTS:
        names = {subject or '""' for subjects in subjects_of_each for subject in subjects}
        raise InputError(f"there are several subjects ({name_list(names)}): choose one with --subject")


def _only_wanted(joints: dict[str, int], wanted: Sequence[str]) -> dict[str, int]:
    missing = [name for name in wanted if joint_key(name) not in joints]
    if missing:
        raise InputError(f"no tracked joint is named {name_list(missing)}; there are {name_list(joints)}")
    return {key: joints[key] for key in map(joint_key, wanted)}


def _without_room_markers(joints: dict[str, int], positions: Array) -> dict[str, int]:
    """Leave out the markers that are far from the others, or that stay still while the others move."""
    frame_step = max(1, len(positions) // ROOM_TEST_FRAMES)
    sample = positions[::frame_step, list(joints.values())]
    median = np.nanmedian if np.isnan(sample).any() else np.median  # the second is far faster
    # NumPy warns of frames and markers in which nothing is tracked, and rightly gives NaN for them.
    with warnings.catch_warnings(action="ignore"):
        middle = median(sample, axis=1, keepdims=True)
        distances = median(np.abs(sample - middle).max(axis=2), axis=0)
        is_near = distances < max(REACH, REACH_IN_MEDIANS * median(distances))

        movements = np.nanstd(sample, axis=0).sum(axis=1)
        is_moving = movements >= LEAST_MOVEMENT_SHARE * median(movements)
    is_on_body = is_near & is_moving
    return {key: joints[key] for key, on_body in zip(joints, is_on_body, strict=True) if on_body}


def well_tracked(positions: Array, share: float) -> Array:
    """Find the joints that are seldom lost while the body is in view.

    Frames in which the walker is outside the capture volume do not count against a joint.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        NaN where a joint is lost.
    share : float
        The share of those frames in which a joint must be tracked, from 0 to 1.

    Returns
    -------
    ndarray of int
        The indices of the joints.
    """
    is_tracked = np.isfinite(positions[..., 0])
    joint_counts = is_tracked.sum(axis=1)
    is_in_view = joint_counts >= IN_VIEW_SHARE * joint_counts.max()
    tracked_shares = is_tracked[is_in_view].mean(axis=0)
    return np.flatnonzero(tracked_shares >= share)


def common_joints(known: Collection[str], other: Collection[str]) -> tuple[str, ...]:
    """Find the joints on which two recordings can be compared.

    Parameters
    ----------
    known, other : collection of str
        The keys of the gallery's joints, and of the recording's.

    Returns
    -------
    tuple of str
        The keys that are in both, sorted.

    Raises
    ------
    InputError
        If they are so few that the two cannot be the same marker set.
    """
    common = set(known) & set(other)
    smaller_size = min(len(known), len(other))
    if len(common) < max(FEWEST_JOINTS, LEAST_COMMON_SHARE * smaller_size):
        raise InputError(
            f"too few joints in common with the gallery ({name_list(common)}): "
            f"the gallery has {name_list(known)}, and this recording {name_list(other)}"
        )
    return tuple(sorted(common))
