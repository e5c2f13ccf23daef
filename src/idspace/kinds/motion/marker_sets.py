"""Putting the cycles of walks with different marker sets on the same joints."""

from collections.abc import Collection, Sequence
from statistics import median

import numpy as np

from idspace.arrays import Array
from idspace.kinds.motion.axes import LEFT
from idspace.kinds.motion.normalisation import centred, in_phase
from idspace.kinds.motion.samples import GaitCycles
from idspace.kinds.motion.sides import mirror_pairs

# Labs lose a marker or two in most trials. A walk with this share of a model's joints has the others filled
# in, so that no model has to be trained for each set of lost markers. This saves time, and gains no accuracy
# over comparing everyone on the joints that are left.
ENOUGH_JOINTS = 0.85
LEAST_WIDTH = 0.05  # metres between the left and right joints, for their order to be sure
FILLING_RIDGE = 1e-3  # of a joint's mean variance; it keeps the weights of near-coincident markers small


def has_enough(joints: Collection[str], wanted: Collection[str]) -> bool:
    """Whether a walk of `joints` can be filled in to the `wanted` ones."""
    return len(set(joints) & set(wanted)) >= ENOUGH_JOINTS * len(wanted)


def joint_products(walks: Sequence[GaitCycles], joints: Array) -> Array:
    """The mean products of the joints' coordinates about the body's centre, (joints, joints).

    They show which joints move together. Each of `walks` must have all the `joints`.
    """
    products = np.zeros((len(joints), len(joints)))
    for walk in walks:
        cycles = _selected(walk, joints)
        coordinates = np.moveaxis(cycles - cycles.mean(axis=2, keepdims=True), 2, 0).reshape(len(joints), -1)
        products += coordinates @ coordinates.T / coordinates.shape[1]
    return products / len(walks)


def on_joints(walk: GaitCycles, joints: Array, products: Array) -> Array:
    """The cycles as they would be had just `joints` been recorded: (cycles, steps, joints, 3)."""
    if walk.layout == tuple(joints.tolist()) and not _is_left_handed(walk):
        return walk.cycles.astype(float)  # they were centred and put in phase on these very joints
    recorded = set(walk.layout)
    is_present = np.array([joint in recorded for joint in joints.tolist()])
    cycles = _selected(walk, joints[is_present])
    if not is_present.all():
        cycles = _filling_weights(products, is_present) @ cycles
    return in_phase(centred(cycles))


def _selected(walk: GaitCycles, joints: Array) -> Array:
    """The cycles of some joints. Those of a left-handed file are mirrored, so that its left side is left."""
    cycles = np.asarray(walk.cycles.take(np.searchsorted(walk.joints, joints), axis=2), float)
    if _is_left_handed(walk):
        cycles[..., LEFT] *= -1
    return cycles


def _is_left_handed(walk: GaitCycles) -> bool:
    left, right = mirror_pairs(walk.layout).T
    sideways = walk.cycles[..., LEFT].mean(axis=(0, 1))
    return len(left) > 0 and bool(median((sideways[left] - sideways[right]).tolist()) < -LEAST_WIDTH)


def _filling_weights(products: Array, is_present: Array) -> Array:
    """Each joint as a weighted mean of the present ones, (joints, present), by least squares.

    The weights of a joint add up to 1, so a filled joint moves with the body wherever that goes.
    """
    count = int(is_present.sum())
    about_present = np.eye(len(products)) - is_present / count
    covariances = about_present @ products @ about_present.T
    among_present = covariances[np.ix_(is_present, is_present)]
    ridge = FILLING_RIDGE * among_present.trace() / count
    weights = np.linalg.solve(among_present + ridge * np.eye(count), covariances[is_present]).T + 1 / count
    weights[is_present] = np.eye(count)
    return weights
