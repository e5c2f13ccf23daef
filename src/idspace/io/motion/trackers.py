"""What is particular to the tables of depth cameras and pose trackers."""

import re
from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.limits import check_motion_size

TRACKER_RATE = 30  # frames a second, of every Kinect and of most video
# Joints that only Kinect's and MediaPipe's skeletons have, and how many MediaPipe has.
_TRACKER_JOINTS = re.compile(r"spine.?(base|mid|navel)|(hip|shoulder).?cent|foot.?index", re.IGNORECASE)
MEDIAPIPE_JOINTS = 33

# Kinect's tracking states and the Azure Kinect's confidence levels, by their names in lower case.
LEVELS = {"nottracked": 0, "inferred": 1, "tracked": 2, "none": 0, "low": 1, "medium": 2, "high": 3}
LEVELS |= {"false": 0, "true": 2}
LEAST_SURE_LEVEL, LEAST_SURE_SHARE = 2, 0.5  # on a scale of levels, and on one from 0 to 1
# A joint that is guessed in more than this share of the frames is hidden for good, as the far side of the
# body is. The guesses are then all that is known of it.
MOST_GUESSES = 0.08


def is_tracker_skeleton(joints: Sequence[str]) -> bool:
    """Whether these are the names, or the numbers, of Kinect's or MediaPipe's joints."""
    are_numbered = all(name[-1:].isdigit() for name in joints)
    return any(map(_TRACKER_JOINTS.search, joints)) or (are_numbered and len(joints) == MEDIAPIPE_JOINTS)


def level_of(cell: str) -> str:
    """The number of the level that a word in a confidence column names. Any other word says nothing."""
    name = re.sub(r"[\W_]", "", cell.rpartition(".")[2].lower()).removeprefix("k4abtjointconfidence")
    return str(LEVELS.get(name, ""))


def drop_unsure(positions: Array, confidences: Array) -> None:
    """Mark as lost, in place, the joints that the tracker did not see, and its occasional guesses."""
    given = confidences[np.isfinite(confidences)]
    highest = given.max(initial=0)
    are_shares, are_levels = highest <= 1 and (given >= 0).all(), np.isin(given, list(LEVELS.values())).all()
    # Some exporters write the column and never fill it, and a "v" may be a speed.
    if highest == 0 or not (are_shares or are_levels):
        return
    is_guess = confidences < (LEAST_SURE_LEVEL if highest > 1 else LEAST_SURE_SHARE)
    is_unseen = confidences <= 0
    is_seldom = (is_guess & ~is_unseen).mean(axis=0) <= MOST_GUESSES
    positions[is_unseen | (is_guess & is_seldom)] = np.nan


def by_frame(values: Array, times: Array, owners: Array) -> tuple[Array, Array]:
    """Gather rows that are each of one joint, or of one person, into frames.

    Parameters
    ----------
    values : ndarray of shape (rows, joints, ...)
    times : ndarray of shape (rows,)
    owners : ndarray of int, of shape (rows,)
        Whose each row is, from 0.

    Returns
    -------
    values : ndarray of shape (frames, owners * joints, ...)
        NaN where a frame has no row of an owner.
    first_rows : ndarray of shape (frames,)
    """
    rows = np.flatnonzero(np.isfinite(times))
    _, first_rows, frames = np.unique(times[rows], return_index=True, return_inverse=True)
    count = int(owners.max()) + 1
    check_motion_size(len(first_rows), count * values.shape[1])
    if len(np.unique(frames * count + owners[rows])) < len(rows):
        raise InputError(
            "a joint has several rows at one time: give each frame a number or a time of its own"
        )
    if len(first_rows) > len(rows) / 2 and values.shape[1] == 1:
        raise InputError("the rows of one frame must have the same frame number or time")
    gathered = np.full((len(first_rows), count, *values.shape[1:]), np.nan)
    gathered[frames, owners[rows]] = values[rows]
    return gathered.reshape(len(first_rows), -1, *values.shape[2:]), rows[first_rows]
