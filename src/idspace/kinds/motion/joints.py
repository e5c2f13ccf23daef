"""Which joints of a recording are used, and which two recordings have in common."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Sequence

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.motion import Motion
from idspace.io.motion.markers import is_labelled, subject_of

FEWEST_JOINTS = 3
REACH = 1.6  # metres from the middle of the body


def joint_key(name: str) -> str:
    """A name without its `Subject:` prefix, letter case and punctuation."""
    return re.sub(r"[\W_]", "", name.rpartition(":")[2].lower())


def name_list(names: Collection[str], most: int = 12) -> str:
    return ", ".join(sorted(names)[:most]) + (", ..." if len(names) > most else "") or "none"


def usable_joints(motion: Motion, wanted: Sequence[str] | None = None) -> dict[str, int]:
    """The index of each labelled point that lies on the body, by key, in the order of the keys."""
    positions = motion.positions
    seen = np.flatnonzero(np.isfinite(positions[..., 0]).any(axis=0))
    labelled = [index for index in seen if is_labelled(motion.joints[index])]
    owners: dict[str, set[str]] = {}
    for index in labelled:
        owners.setdefault(joint_key(motion.joints[index]), set()).add(subject_of(motion.joints[index]))
    if sum(len(prefixes) > 1 for prefixes in owners.values()) >= FEWEST_JOINTS:
        subjects = {prefix or '""' for prefixes in owners.values() for prefix in prefixes}
        raise InputError(f"there are several subjects ({name_list(subjects)}): choose one with --subject")
    counts = Counter(joint_key(motion.joints[index]) for index in labelled)
    keys = {key: int(i) for i in labelled if counts[key := joint_key(motion.joints[i])] == 1}
    if wanted:
        if missing := [name for name in wanted if joint_key(name) not in keys]:
            raise InputError(f"no tracked joint is named {name_list(missing)}; there are {name_list(keys)}")
        keys = {joint_key(name): keys[joint_key(name)] for name in wanted}
    if len(keys) >= FEWEST_JOINTS and not motion.skeleton:
        on_body = _on_body(positions[:: max(1, len(positions) // 200), list(keys.values())])
        keys = {key: index for (key, index), keep in zip(keys.items(), on_body, strict=True) if keep}
    if len(keys) < FEWEST_JOINTS:
        raise InputError(f"too few joints are tracked ({name_list(keys)}); {FEWEST_JOINTS} are needed")
    return dict(sorted(keys.items()))


def _on_body(positions: Array) -> Array:
    """False for points of the room: those far from the others, or still while the others move."""
    with warnings.catch_warnings(action="ignore"):  # about frames or points with nothing tracked
        distance = np.nanmedian(
            np.abs(positions - np.nanmedian(positions, axis=1, keepdims=True)).max(axis=2), axis=0
        )
        travel = np.nanstd(positions, axis=0).sum(axis=1)
        near = distance < max(REACH, 5 * np.nanmedian(distance))
        return np.asarray(near & (travel >= 0.02 * np.nanmedian(travel)))


def well_tracked(positions: Array, share: float) -> Array:
    """The joints tracked in `share` of the frames in which most of the body is in view."""
    tracked = np.isfinite(positions[..., 0])
    counts = tracked.sum(axis=1)
    return np.flatnonzero(tracked[counts >= 0.75 * counts.max()].mean(axis=0) >= share)


def common_joints(known: Collection[str], other: Collection[str]) -> tuple[str, ...]:
    """The joints in both. Refused if they are so few that the two are not the same marker set."""
    common = set(known) & set(other)
    if len(common) < max(FEWEST_JOINTS, min(len(known), len(other)) / 3):
        raise InputError(
            f"too few joints in common with the gallery ({name_list(common)}): "
            f"the gallery has {name_list(known)}, and this recording {name_list(other)}"
        )
    return tuple(sorted(common))
