"""The walker's own axes: X to the left, Y up, Z forward.

A file may have any axis up, and the walker may head anywhere or follow a curve. In the walker's own axes, all
walks can be compared. Positions are in metres throughout.
"""

from collections.abc import Sequence

import numpy as np

from idspace.arrays import Array, unit
from idspace.errors import InputError
from idspace.io.motion.units import ends_of_body
from idspace.kinds.motion.heading import heading
from idspace.kinds.motion.smoothing import bin_means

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

# Movement is measured on the mean positions of bins this long, which takes out most of the jitter.
BIN = 0.1  # seconds
FEWEST_BINS = 3
MOVING_QUANTILE = 0.75  # above the median, since the walker may stand for half of a recording
# A shorter stride, as on a treadmill, does not show the slope of the floor.
SHORTEST_LEVELLED_STRIDE = 0.3  # metres


def find_up(positions: Array, rate: float, joints: Sequence[str], named: str | None = None) -> str:
    """Find which of a file's axes points up.

    It is the axis along which the body is longest. It points from the feet to the head, if the joints' names
    tell those. Otherwise it points away from the joints whose velocity varies most, which in a walk are the
    lowest. All this rests on quantiles, so a few wild frames change nothing.

    Parameters
    ----------
    positions : ndarray of shape (frames, joints, 3)
        In the file's axes, with no gaps.
    rate : float
        Frames a second.
    joints : sequence of str
        Their names.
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

    bins = bin_means(positions, max(1, min(round(BIN * rate), len(positions) // FEWEST_BINS)))
    usual_pose = np.median(bins - np.median(bins, axis=1, keepdims=True), axis=0)
    longest_axis = int(np.ptp(usual_pose, axis=0).argmax())
    name = "xyz"[longest_axis]
    levels = usual_pose[:, longest_axis]

    top, bottom = ends_of_body(joints)
    if top and bottom:
        points_down = levels[top].mean() < levels[bottom].mean()
    else:
        velocities = np.diff(bins, axis=0)
        deviations = np.square(velocities - np.median(velocities, axis=0)).sum(axis=2)
        points_down = np.quantile(deviations, MOVING_QUANTILE, axis=0) @ (levels - levels.mean()) > 0
    return f"-{name}" if points_down else name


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
    forward = heading(positions, rate, up)
    left = np.cross(up, forward)
    return np.stack([left, np.broadcast_to(up, forward.shape), forward], axis=2)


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
