"""Gait cycles to vectors."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from idspace.arrays import Array, Arrays, flat, unit
from idspace.errors import InputError
from idspace.features.motion.cycles import in_phase
from idspace.features.motion.joints import common_joints
from idspace.features.vectors import Features

HARMONICS = 12  # about 11 Hz, which a recording at 30 frames a second still holds
POSE_SCALE = 0.2  # metres a joint


def shared_joints(recordings: Sequence[Arrays], within: tuple[str, ...] | None = None) -> Arrays:
    """The joints that all recordings have, unless `within` names some of them."""
    sets = dict.fromkeys(tuple(samples["joints"].tolist()) for samples in recordings)
    return {"joints": np.array(within or reduce(common_joints, sets))}


def on_joints(samples: Arrays, joints: Array) -> Array:
    """The cycles as they would be had only `joints` been recorded: (cycles, steps, joints, 3)."""
    cycles = samples["cycles"][:, :, np.searchsorted(samples["joints"], joints)].astype(float)
    return in_phase(cycles - cycles.mean(axis=(1, 2), keepdims=True))


def movement_and_pose(samples: Arrays, joints: Array) -> list[Array]:
    """How the joints move, which lasts from day to day, and where they are, which markers change.

    Movement is velocity and acceleration, in the room and about the body's centre. Each axis of each
    is scaled to one length, so that small sideways movements count and the size of the unit does not.
    """
    cycles = on_joints(samples, joints)
    spectrum = np.fft.rfft(cycles, axis=1)[:, : HARMONICS + 1]
    derivative = 1j * np.arange(HARMONICS + 1)[:, None, None]
    parts = []
    for moving in (spectrum, spectrum - spectrum.mean(axis=2, keepdims=True)):
        for order in (1, 2):
            curves = np.fft.irfft(moving * derivative**order, 32, axis=1)
            parts.append(flat(unit(np.sign(curves) * np.abs(curves) ** 0.6, axis=(1, 2))))
    return [unit(np.hstack(parts)), flat(cycles.mean(axis=1)) / (POSE_SCALE * len(joints) ** 0.5)]


def mean_bones(recordings: Sequence[Arrays], within: tuple[str, ...] | None = None) -> Arrays:
    """The shared joints, with the parent of each and its mean distance from it."""
    joints = shared_joints(recordings, within)["joints"]
    names, parents = recordings[0]["joints"], recordings[0]["parents"]
    place = {name: index for index, name in enumerate(joints)}
    tree = np.array([place.get(names[p], -1) if p >= 0 else -1 for p in parents[np.searchsorted(names, joints)]])
    cycles = (on_joints(samples, joints) for samples in recordings)
    lengths = [np.linalg.norm(c - c[:, :, tree], axis=-1).mean(axis=(0, 1)) for c in cycles]
    return {"joints": joints, "parents": tree, "lengths": np.mean(lengths, axis=0)}


def raw_coordinates(
    samples: Arrays, joints: Array, parents: Array, lengths: Array, mean_skeleton: bool | None = None
) -> list[Array]:
    """Equation 1 of the MMC paper: joint positions about the root, or about the centre of markers.

    `mean_skeleton` gives each bone the mean length and keeps its direction. It is on where there is a
    skeleton.
    """
    cycles = on_joints(samples, joints)
    has_skeleton = np.count_nonzero(parents < 0) == 1
    if mean_skeleton and not has_skeleton:
        raise InputError("mean_skeleton needs a skeleton, as ASF and BVH files have")
    if not has_skeleton:
        return [flat(cycles - cycles.mean(axis=2, keepdims=True))]
    bones = cycles - cycles[:, :, parents]
    if mean_skeleton is not False:
        bones = unit(bones) * lengths[:, None]
    chain = np.eye(len(joints))[parents] * (parents >= 0)[:, None]
    ancestors = np.linalg.inv(np.eye(len(joints)) - chain) * (parents >= 0)
    return [flat(ancestors @ bones)]


DEFAULT = Features(movement_and_pose, weights=(1, 0.25), learn=shared_joints, ridge=0.07, between=0.7, stranger_distances=(0.4, 0.1))
PAPER = Features(raw_coordinates, learn=mean_bones)
