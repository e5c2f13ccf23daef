"""The walker's own axes: X to the left, Y up, Z forward.

A file may have any axis up, and the walker may head anywhere or follow a curve. In the walker's own axes, all
walks can be compared. Positions are in metres throughout.
"""

import numpy as np

from idspace.arrays import Array, unit
from idspace.errors import InputError

LEFT, UP, FORWARD = 0, 1, 2  # the index of each of the walker's axes

# The direction of each of a file's axes, under the name that `--up` takes.
AXES = {
    "x": np.array([1.0, 0.0, 0.0]),
    "-x": -np.array([1.0, 0.0, 0.0]),
    "y": np.array([0.0, 1.0, 0.0]),
    "-y": -np.array([0.0, 1.0, 0.0]),
    "z": np.array([0.0, 0.0, 1.0]),
    "-z": -np.array([0.0, 0.0, 1.0]),
}

# Velocity is averaged over about one gait cycle, so that the sway from side to side cancels.
HEADING_SPAN = 1.1  # seconds
# A walk is overground if the body moves faster than this speed in more than this share of the frames.
# Any other walk is taken to be on a treadmill.
TRAVELLING_SPEED = 0.15  # metres a second
TRAVELLING_SHARE = 0.2
# A shorter stride, as on a treadmill, does not show the slope of the floor.
SHORTEST_LEVELLED_STRIDE = 0.3  # metres


def find_up(positions: Array, named: str | None = None) -> str:
    """Find which of a file's axes points up.

    It is the axis along which the body is longest. It points away from the joints whose velocity varies
    most, since in a walk those are the feet.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In the file's axes, with no gaps.
    named : str, optional
        The axis that the user gave, such as "+Z". It is checked and returned instead.

    Returns
    -------
    str
        A key of `AXES`.

    Raises
    ------
    InputError
        If `named` is not an axis.
    """
    if named:
        name = named.lower().lstrip("+")
        if name not in AXES:
            raise InputError(f"unknown up axis {named!r}: use {', '.join(AXES)}")
        return name

    mean_pose = (positions - positions.mean(axis=1, keepdims=True)).mean(axis=0)
    longest_axis = int(np.ptp(mean_pose, axis=0).argmax())
    name = "xyz"[longest_axis]
    if len(positions) < 2:
        return name
    velocity_variance = np.diff(positions, axis=0).var(axis=0).sum(axis=1)
    points_to_the_feet = velocity_variance @ mean_pose[:, longest_axis] > 0
    return f"-{name}" if points_to_the_feet else name


def walker_axes(positions: Array, rate: float, up: Array) -> Array:
    """Find the walker's left, up and forward directions in each frame.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In the file's axes, which must be right-handed, with no gaps.
    rate : float
        Frames a second.
    up : ndarray of shape (3,)
        The unit vector that points up.

    Returns
    -------
    ndarray of shape (frames, 3, 3)
        For each frame, a matrix whose columns are left, up and forward, in the file's axes.
    """
    forward = _heading(positions, rate, up)
    left = np.cross(up, forward)
    return np.stack([left, np.broadcast_to(up, forward.shape), forward], axis=2)


def _heading(positions: Array, rate: float, up: Array) -> Array:
    """The horizontal unit vector along which the walker walks in each frame, (frames, 3)."""
    frame_count = len(positions)
    centre = positions.mean(axis=1)
    velocity = _mean_change_per_frame(centre, round(HEADING_SPAN * rate)) * rate
    ground_velocity = _horizontal(velocity, up)
    travelling = np.flatnonzero(np.linalg.norm(ground_velocity, axis=1) > TRAVELLING_SPEED)
    if len(travelling) <= TRAVELLING_SHARE * frame_count:
        return np.tile(_treadmill_heading(positions, up), (frame_count, 1))

    # A walker who pauses is given the heading with which they go on, or else the last that they had.
    next_travelling = np.searchsorted(travelling, np.arange(frame_count)).clip(max=len(travelling) - 1)
    return unit(ground_velocity[travelling[next_travelling]])


def _mean_change_per_frame(path: Array, window: int) -> Array:
    """The slope of `path` over `window` frames about each frame. At either end the window shifts inward."""
    last_frame = len(path) - 1
    window = max(1, min(window, last_frame))
    starts = (np.arange(len(path)) - window // 2).clip(0, last_frame - window)
    return np.asarray((path[starts + window] - path[starts]) / window)


def _horizontal(vectors: Array, up: Array) -> Array:
    """`vectors` without their vertical part."""
    return np.asarray(vectors - np.outer(vectors @ up, up))


def _treadmill_heading(positions: Array, up: Array) -> Array:
    """The forward direction of a walker who stays in one place, (3,)."""
    displacements = _horizontal(np.diff(positions, axis=0).reshape(-1, 3), up)

    # The joints move most along the belt, so that is the first principal axis of their displacements.
    # The vertical is given a negative eigenvalue, so that it is not chosen even if nothing moves.
    scatter = displacements.T @ displacements - np.outer(up, up)
    belt: Array = np.linalg.eigh(scatter).eigenvectors[:, -1]

    # A foot swings forward faster than the belt carries it back, so forward velocity has a positive skew.
    skew = np.sum((displacements @ belt) ** 3)
    return belt if skew >= 0 else -belt


def straighten(positions: Array, axes: Array) -> Array:
    """Redraw a walk along a straight line, however its path turned.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In the file's axes.
    axes : ndarray of shape (frames, 3, 3)
        From `walker_axes`.

    Returns
    -------
    ndarray of shape (frames, joints, 3)
        The same walk, which starts at the origin and heads along +Z.
    """
    centre = positions.mean(axis=1, keepdims=True)
    pose = (positions - centre) @ axes
    displacements = np.diff(centre, axis=0, prepend=centre[:1]) @ axes
    straight_path = np.cumsum(displacements, axis=0)
    return np.asarray(pose + straight_path)


def level(cycles: Array, strides: Array) -> Array:
    """Undo the pitch of a tilted camera, which makes a walk seem to climb or descend.

    Parameters
    ----------
    cycles : ndarray of shape (cycles, steps, joints, 3)
        In the walker's axes.
    strides : ndarray of shape (cycles, 3)
        How far the body's centre moves in each cycle.

    Returns
    -------
    ndarray of shape (cycles, steps, joints, 3)
        The cycles, rotated about X so that the median stride is horizontal.
    """
    stride = np.median(strides, axis=0)
    if stride[FORWARD] < SHORTEST_LEVELLED_STRIDE:
        return cycles
    sin, cos = unit(stride[[UP, FORWARD]])
    pitch = np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
    return np.asarray(cycles @ pitch)
