"""Gait cycles to vectors."""

from collections.abc import Sequence
from functools import partial, reduce

import numpy as np

from idspace.arrays import Array, Arrays, flat, unit
from idspace.features.motion import geometric
from idspace.features.motion.cycles import in_phase
from idspace.features.motion.joints import common_joints
from idspace.features.vectors import Features

HARMONICS = 12  # about 11 Hz, which a recording at 30 frames a second still holds
WHOLE_LEGS = 0.7  # metres
POSE_SCALE = 0.2  # metres a joint


def shared_joints(recordings: Sequence[Arrays], within: tuple[str, ...] | None = None) -> Arrays:
    """The joints that all recordings have, unless `within` names some of them."""
    sets = dict.fromkeys(tuple(samples["joints"].tolist()) for samples in recordings)
    return {"joints": np.array(within or reduce(common_joints, sets))}


def joints_and_weights(recordings: Sequence[Arrays], within: tuple[str, ...] | None = None) -> Arrays:
    """Markers are misplaced by as much on any body, so the pose says little where they span little of it."""
    joints = shared_joints(recordings, within)["joints"]
    span = np.ptp(on_joints(recordings[0], joints)[..., 1].mean(axis=(0, 1)))
    return {"joints": joints, "weights": np.array([1, 0.4, 0.4 if span > WHOLE_LEGS else 0.05])}


def on_joints(samples: Arrays, joints: Array) -> Array:
    """The cycles as they would be had only `joints` been recorded: (cycles, steps, joints, 3)."""
    cycles = samples["cycles"][:, :, np.searchsorted(samples["joints"], joints)].astype(float)
    return in_phase(cycles - cycles.mean(axis=(1, 2), keepdims=True))


def movement_and_pose(samples: Arrays, joints: Array) -> list[Array]:
    """Velocity and acceleration, the strength of their harmonics, and the mean pose.

    Movement lasts from day to day. The pose holds the body's build, but also where markers were put.
    Each axis of the movement is scaled to one length, so that small sideways movements count.
    """
    cycles = _typical(on_joints(samples, joints))
    spectrum = np.fft.rfft(cycles, axis=1)[:, : HARMONICS + 1]
    harmonic = np.arange(HARMONICS + 1)[:, None, None]
    curves = [np.fft.irfft(spectrum * (1j * harmonic) ** order, 32, axis=1) for order in (1, 2)]
    movement = np.hstack([_by_axis(np.sign(curve) * np.abs(curve) ** 0.6) for curve in curves])
    strengths = _by_axis(np.sqrt(np.abs(spectrum) * harmonic**1.5)[:, 1:])
    return [unit(movement), unit(strengths), flat(cycles.mean(axis=1)) / (POSE_SCALE * len(joints) ** 0.5)]


def _by_axis(values: Array) -> Array:
    return flat(unit(values, axis=(1, 2)))


def _typical(cycles: Array) -> Array:
    """Without those far from the others, as in starting, stopping or turning."""
    distances = np.linalg.norm(flat(cycles - np.median(cycles, axis=0)), axis=1)
    return np.asarray(cycles[distances <= 1.5 * np.median(distances)])


def mean_bones(recordings: Sequence[Arrays], within: tuple[str, ...] | None = None) -> Arrays:
    """The shared joints, with the parent of each and its mean distance from it."""
    joints = shared_joints(recordings, within)["joints"]
    names, parents = recordings[0]["joints"], recordings[0]["parents"]
    place = {name: index for index, name in enumerate(joints)}
    tree = np.array(
        [place.get(names[p], -1) if p >= 0 else -1 for p in parents[np.searchsorted(names, joints)]]
    )
    cycles = (on_joints(samples, joints) for samples in recordings)
    lengths = [np.linalg.norm(c - c[:, :, tree], axis=-1).mean(axis=(0, 1)) for c in cycles]
    return {"joints": joints, "parents": tree, "lengths": np.mean(lengths, axis=0)}


def reposed(samples: Arrays, joints: Array, parents: Array, lengths: Array, mean_skeleton: bool) -> Array:
    """The cycles about the root, or about the centre of markers.

    `mean_skeleton` gives each bone of a skeleton the mean length, and keeps its direction.
    """
    cycles = on_joints(samples, joints)
    if np.count_nonzero(parents < 0) != 1:
        return np.asarray(cycles - cycles.mean(axis=2, keepdims=True))
    bones = cycles - cycles[:, :, parents]
    chain = np.eye(len(joints))[parents] * (parents >= 0)[:, None]
    ancestors = np.linalg.inv(np.eye(len(joints)) - chain) * (parents >= 0)
    return np.asarray(ancestors @ (unit(bones) * lengths[:, None] if mean_skeleton else bones))


def raw_coordinates(samples: Arrays, mean_skeleton: bool = True, **bones: Array) -> list[Array]:
    """Equation 1 of the MMC paper."""
    return [flat(reposed(samples, **bones, mean_skeleton=mean_skeleton))]


def geometric_features(name: str) -> Features:
    return Features(partial(_geometric, name), learn=mean_bones)


def _geometric(name: str, samples: Arrays, mean_skeleton: bool = False, **bones: Array) -> list[Array]:
    cycles = reposed(samples, **bones, mean_skeleton=mean_skeleton)
    return list(getattr(geometric, name)(samples | {"cycles": cycles, "joints": bones["joints"]}))


DEFAULT = Features(
    movement_and_pose, learn=joints_and_weights, ridge=0.05, between=1, stranger_distances=(0.43, 0.15, 0.11)
)
PAPER = Features(raw_coordinates, learn=mean_bones)
