"""The walker's own axes: X to the left, Y up, Z forward."""

import numpy as np

from idspace.arrays import Array, unit
from idspace.errors import InputError

AXES = {
    sign + name: factor * np.eye(3)[i]
    for i, name in enumerate("xyz")
    for sign, factor in (("", 1), ("-", -1))
}
TRAVELLING = 0.15  # metres a second; a walk slower than this is taken to be on a treadmill
HEADING_SPAN = 1.1  # seconds: about a cycle, so that the sway from side to side cancels


def find_up(positions: Array, named: str | None = None) -> str:
    """The axis along which the body is longest, pointing away from the joints that swing most."""
    if named:
        if (name := named.lower().lstrip("+")) not in AXES:
            raise InputError(f"unknown up axis {named!r}: use {', '.join(AXES)}")
        return name
    pose = (positions - positions.mean(axis=1, keepdims=True)).mean(axis=0)
    axis = int(np.ptp(pose, axis=0).argmax())
    swing = np.diff(positions, axis=0).var(axis=0).sum(axis=1) if len(positions) > 1 else np.zeros(len(pose))
    return ("-" if swing @ pose[:, axis] > 0 else "") + "xyz"[axis]


def walker_axes(positions: Array, rate: float, up: Array) -> Array:
    """For each frame, a matrix whose columns are left, up and forward: (frames, 3, 3)."""
    velocity = _steady_velocity(positions.mean(axis=1), round(HEADING_SPAN * rate)) * rate
    ground = velocity - np.outer(velocity @ up, up)
    moving = np.flatnonzero(np.linalg.norm(ground, axis=1) > TRAVELLING)
    if len(moving) > 0.2 * len(positions):
        forward = unit(
            ground[moving[np.searchsorted(moving, np.arange(len(ground))).clip(max=len(moving) - 1)]]
        )
    else:
        forward = np.tile(_treadmill_heading(positions, up), (len(positions), 1))
    return np.stack([np.cross(up, forward), np.broadcast_to(up, forward.shape), forward], axis=2)


def _steady_velocity(path: Array, span: int) -> Array:
    span = max(1, min(span, len(path) - 1))
    starts = (np.arange(len(path)) - span // 2).clip(0, len(path) - 1 - span)
    return np.asarray((path[starts + span] - path[starts]) / span)


def _treadmill_heading(positions: Array, up: Array) -> Array:
    """Limbs move most along the belt, and swing forward faster than the belt carries them back."""
    steps = np.diff(positions, axis=0).reshape(-1, 3)
    steps -= np.outer(steps @ up, up)
    along: Array = np.linalg.eigh(steps.T @ steps - np.outer(up, up))[1][:, -1]
    return along if np.sum((steps @ along) ** 3) >= 0 else -along


def straighten(positions: Array, axes: Array) -> Array:
    """The same walk along +Z, however its path turned: (frames, joints, 3)."""
    centre = positions.mean(axis=1, keepdims=True)
    path = np.cumsum(np.diff(centre, axis=0, prepend=centre[:1]) @ axes, axis=0)
    return np.asarray((positions - centre) @ axes + path)


def level(cycles: Array, strides: Array) -> Array:
    """Undo the pitch of a tilted camera, which shows as a walk that climbs. `strides` is (cycles, 3)."""
    climb, ahead = np.median(strides, axis=0)[1:]
    if ahead < 2 * TRAVELLING:
        return cycles
    sin, cos = unit(np.array([climb, ahead]))
    return np.asarray(cycles @ np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]]))
