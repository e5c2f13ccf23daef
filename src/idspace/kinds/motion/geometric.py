"""The MMC paper's seven geometric baselines, each a vector for each gait cycle.

The paper gives each by a sentence and a size. These are reconstructions: docs/evaluation.md lists them.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import ClassVar

import numpy as np

from idspace.arrays import Array, flat, sample_at
from idspace.kinds.motion.body import Body, angle
from idspace.kinds.motion.features import SkeletonFeatures
from idspace.kinds.motion.samples import GaitCycles

SIDES = "left", "right"
LIMBS = ("hip", "knee"), ("knee", "ankle"), ("shoulder", "elbow"), ("elbow", "wrist")
Statistic = Callable[..., Array]


def ahmed(body: Body) -> list[Array]:
    gaps = [body.gap(part)[..., 2] for part in ("ankle", "knee", "wrist", "shoulder")]
    heights = [body.height_of("head"), *(body.height_of(part, "right") for part in ("wrist", "shoulder"))]
    heights += [
        *(body.height_of("ankle", side) for side in SIDES),
        _area(body("hip"), *(body("ankle", side) for side in SIDES)),
    ]
    return _vector(*_each(gaps, np.mean, np.std, _skew), *_each(heights, np.mean, np.std))


def andersson(body: Body) -> list[Array]:
    angles = _leg_angles(body) + [body.bend("knee", "ankle", "foot", side) for side in SIDES]
    extremes = [
        partial(_of_extremes, statistic, sign) for sign in (1, -1) for statistic in (np.nanmean, np.nanstd)
    ]
    step, seconds = _step(body), body.seconds
    bones = _each(_bones(body), np.mean, np.std)
    return _vector(
        *_each(angles, *extremes),
        step,
        _stride(body),
        seconds,
        _stride(body) / seconds,
        *bones,
        *_each([_stature(body)], np.mean, np.std),
    )


def ball(body: Body) -> list[Array]:
    return _vector(*_each(_leg_angles(body), np.mean, np.std, np.max))


def dikovski(body: Body) -> list[Array]:
    joints = ("neck", "shoulder", "elbow"), ("shoulder", "elbow", "wrist"), ("shoulder", "hip", "knee")
    joints_below = ("hip", "knee", "ankle"), ("knee", "ankle", "foot")
    angles = [body.bend(*parts, side) for parts in (*joints, *joints_below) for side in SIDES]
    angles.append(angle(body.gap("shoulder"), body.gap("hip")))
    return _vector(
        _step(body),
        *_each([_stature(body), *_bones(body)], np.mean),
        *_each(angles, np.mean, np.std, np.min, np.max, _mean_change),
    )


def kwolek(body: Body) -> list[Array]:
    bones = [body.bone(*limb, side) for limb in LIMBS for side in SIDES] + [
        body.bone("hip", "neck"),
        body.bone("neck", "head"),
    ]
    turns = [
        np.degrees(np.arctan2(bone[..., axis], np.abs(bone[..., 1]))) for bone in bones for axis in (0, 2)
    ]
    signals = np.stack([*turns, np.linalg.norm(body.gap("ankle"), axis=-1), body.height_of("head")], axis=-1)
    return [flat(sample_at(signals.swapaxes(0, 1), np.arange(30) * signals.shape[1] / 30).swapaxes(0, 1))]


def preis(body: Body) -> list[Array]:
    limbs = [body.length(*limb, side) for limb in LIMBS for side in SIDES]
    lengths = [_stature(body), sum(limbs[:4], 0 * limbs[0]) / 2, body.length("hip", "neck"), *limbs]
    return _vector(*_each(lengths, np.mean), _step(body), _stride(body) / body.seconds)


def sinha(body: Body) -> list[Array]:
    upper = [
        body("neck"),
        body("shoulder", "left"),
        body("hip", "left"),
        body("hip", "right"),
        body("shoulder", "right"),
    ]
    lower = [body(part, "left") for part in ("hip", "knee", "ankle")] + [
        body(part, "right") for part in ("ankle", "knee", "hip")
    ]
    limbs = [
        [body(part, side) for part in parts]
        for parts in (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle"))
        for side in SIDES
    ]
    reaches = [np.linalg.norm(np.mean(limb, axis=0) - np.mean(upper, axis=0), axis=-1) for limb in limbs]
    return _vector(
        *ball(body),
        *preis(body),
        *_each([_area(*upper), _area(*lower)], np.mean),
        *_each(reaches, np.mean, np.std, np.max),
    )


@dataclass(frozen=True, eq=False)
class GeometricFeatures(SkeletonFeatures):
    """One of the baselines. Its numbers are in metres, degrees and seconds."""

    standardise = True
    measure: ClassVar[Callable[[Body], list[Array]]]

    def blocks(self, samples: GaitCycles) -> list[Array]:
        return type(self).measure(Body(self._posed(samples), self.joints_, samples.seconds))


class Ahmed(GeometricFeatures):
    measure = ahmed


class Andersson(GeometricFeatures):
    measure = andersson


class Ball(GeometricFeatures):
    measure = ball


class Dikovski(GeometricFeatures):
    measure = dikovski


class Kwolek(GeometricFeatures):
    measure = kwolek


class Preis(GeometricFeatures):
    measure = preis


class Sinha(GeometricFeatures):
    measure = sinha


BASELINES = {each.__name__.lower(): each for each in GeometricFeatures.__subclasses__()}


def _vector(*columns: Array) -> list[Array]:
    return [np.column_stack(columns)]


def _each(signals: list[Array], *statistics: Statistic) -> list[Array]:
    return [statistic(signal, axis=1) for signal in signals for statistic in statistics]


def _leg_angles(body: Body) -> list[Array]:
    """For each leg: the thigh to the vertical, the shank to the thigh, the foot to the horizontal."""
    angles = []
    for side in SIDES:
        thigh, foot = body.bone("hip", "knee", side), body.bone("ankle", "foot", side)
        angles += [
            np.degrees(np.arctan2(thigh[..., 2], -thigh[..., 1])),
            180 - body.bend("hip", "knee", "ankle", side),
        ]
        angles.append(90 - angle(foot, np.array([0, 1, 0])))
    return angles


def _bones(body: Body) -> list[Array]:
    sided = [
        body.length(*bone, side)
        for bone in (*LIMBS, ("ankle", "foot"), ("neck", "shoulder"))
        for side in SIDES
    ]
    return [*sided, body.length("hip", "neck"), body.length("neck", "head")]


def _stature(body: Body) -> Array:
    legs = sum(body.length(*limb, side) for limb in LIMBS[:2] for side in SIDES) / 2
    return np.asarray(legs + body.length("hip", "neck") + body.length("neck", "head"))


def _step(body: Body) -> Array:
    return np.asarray(np.abs(body.gap("ankle")[..., 2]).max(axis=1))


def _stride(body: Body) -> Array:
    """A left and a right step, which is also defined on a treadmill."""
    return np.asarray(np.ptp(body.gap("ankle")[..., 2], axis=1))


def _area(*corners: Array) -> Array:
    crosses = np.cross(np.array(corners), np.roll(corners, 1, axis=0))
    return np.asarray(np.linalg.norm(crosses.sum(axis=0), axis=-1) / 2)


def _skew(signal: Array, axis: int) -> Array:
    centred = signal - signal.mean(axis=axis, keepdims=True)
    return np.asarray(np.mean(centred**3, axis=axis) / (centred.std(axis=axis) ** 3 + 1e-18))


def _mean_change(signal: Array, axis: int) -> Array:
    return np.asarray(np.abs(np.diff(signal, axis=axis)).mean(axis=axis))


def _of_extremes(statistic: Statistic, sign: int, signal: Array, axis: int) -> Array:
    """`statistic` of the peaks (`sign` 1) or the valleys (-1)."""
    turned = sign * signal
    peaks = (turned >= np.roll(turned, 1, axis)) & (turned >= np.roll(turned, -1, axis))
    return statistic(np.where(peaks, signal, np.nan), axis=axis)
