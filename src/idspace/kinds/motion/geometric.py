"""The seven geometric baselines of the MMC paper, each of which gives a vector for each gait cycle.

The paper describes each by a sentence and a size, and names it after its first author. These are
reconstructions from those descriptions, and were not checked against the original papers.

References
----------
M. Balazia and P. Sojka, "Learning Robust Features for Gait Recognition by Maximum Margin Criterion",
International Conference on Pattern Recognition (ICPR), 2016. arXiv:1609.04392.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from idspace.arrays import Array, flat, sample_at
from idspace.kinds.motion import measures
from idspace.kinds.motion.axes import FORWARD, LEFT, UP
from idspace.kinds.motion.body import SIDES, Body, angle
from idspace.kinds.motion.features import SkeletonFeatures
from idspace.kinds.motion.measures import LIMBS
from idspace.kinds.motion.samples import GaitCycles

# A signal is an array of shape (cycles, steps). A statistic reduces one along `axis`, as `np.mean` does.
type Statistic = Callable[..., Array]

KWOLEK_STEPS = 30  # With 22 signals, this gives the 660 numbers that the MMC paper lists.
TINY = 1e-18  # keeps the skew of a constant signal finite

DECIMALS = 9  # that are kept of a feature


def ahmed(body: Body) -> list[Array]:
    """Measure horizontal and vertical distances between joints, after Ahmed et al.

    Parameters
    ----------
    body : Body

    Returns
    -------
    list of one ndarray of shape (cycles, 24)
        The mean, standard deviation and skew of four fore-aft distances between left and right. Then the
        mean and standard deviation of five heights, and of the area between the hips and the ankles.
    """
    fore_aft_gaps = [body.gap(part)[..., FORWARD] for part in ("ankle", "knee", "wrist", "shoulder")]
    heights = [
        body.height_of("head"),
        body.height_of("wrist", "right"),
        body.height_of("shoulder", "right"),
        body.height_of("ankle", "left"),
        body.height_of("ankle", "right"),
    ]
    triangle = [body.point("hip"), body.point("ankle", "left"), body.point("ankle", "right")]
    return _block(
        *_summarise(fore_aft_gaps, np.mean, np.std, _skew),
        *_summarise(heights, np.mean, np.std),
        *_summarise([measures.polygon_area(triangle)], np.mean, np.std),
    )


def andersson(body: Body) -> list[Array]:
    """Measure the extremes of the leg angles, the stride and the body's build, after Andersson et al.

    Parameters
    ----------
    body : Body

    Returns
    -------
    list of one ndarray of shape (cycles, 66)
        The mean and standard deviation of the peaks, and of the valleys, of eight leg angles. Then step
        length, stride length, cycle time and speed. Then the mean and standard deviation of 14 bone
        lengths and of the stature.
    """
    angles = measures.leg_angles(body)
    angles += [body.joint_angle("knee", "ankle", "foot", side) for side in SIDES]
    extremes = []
    for signal in angles:
        peaks = np.where(_is_cyclic_peak(signal), signal, np.nan)
        valleys = np.where(_is_cyclic_peak(-signal), signal, np.nan)
        extremes += [peaks, valleys]
    return _block(
        *_summarise(extremes, np.nanmean, np.nanstd),
        measures.step_length(body),
        measures.stride_length(body),
        body.seconds,
        measures.speed(body),
        *_summarise(measures.bone_lengths(body), np.mean, np.std),
        *_summarise([measures.stature(body)], np.mean, np.std),
    )


def ball(body: Body) -> list[Array]:
    """Measure the angles of the legs, after Ball et al.

    Parameters
    ----------
    body : Body

    Returns
    -------
    list of one ndarray of shape (cycles, 18)
        The mean, standard deviation and maximum of the thigh, knee and foot angles of each leg.
    """
    return _block(*_summarise(measures.leg_angles(body), np.mean, np.std, np.max))


def dikovski(body: Body) -> list[Array]:
    """Measure the body's build and the angles of the main joints, after Dikovski et al.

    Parameters
    ----------
    body : Body

    Returns
    -------
    list of one ndarray of shape (cycles, 71)
        Step length, stature and 14 bone lengths. Then five statistics of 11 angles: those of the shoulders,
        elbows, hips, knees and ankles, and that between the lines of the shoulders and of the hips.
    """
    joints_between_neighbours = [
        ("neck", "shoulder", "elbow"),
        ("shoulder", "elbow", "wrist"),
        ("shoulder", "hip", "knee"),
        ("hip", "knee", "ankle"),
        ("knee", "ankle", "foot"),
    ]
    angles = [body.joint_angle(*parts, side) for parts in joints_between_neighbours for side in SIDES]
    trunk_twist = angle(body.gap("shoulder"), body.gap("hip"))
    return _block(
        measures.step_length(body),
        *_summarise([measures.stature(body), *measures.bone_lengths(body)], np.mean),
        *_summarise([*angles, trunk_twist], np.mean, np.std, np.min, np.max, _mean_absolute_change),
    )


def kwolek(body: Body) -> list[Array]:
    """Measure the tilt of the bones throughout the cycle, after Kwolek et al.

    Parameters
    ----------
    body : Body

    Returns
    -------
    list of one ndarray of shape (cycles, 660)
        At each of 30 steps: the frontal and sagittal tilt of ten bones from the vertical, the distance
        between the ankles, and the height of the head.
    """
    bones = [body.bone(start, end, side) for start, end in LIMBS for side in SIDES]
    bones += [body.bone("hip", "neck"), body.bone("neck", "head")]
    tilts = []
    for bone in bones:
        rise = np.abs(bone[..., UP])
        tilts += [measures.tilt(bone[..., axis], rise) for axis in (LEFT, FORWARD)]
    ankle_distance = np.linalg.norm(body.gap("ankle"), axis=-1)
    signals = np.stack([*tilts, ankle_distance, body.height_of("head")], axis=-1)

    by_step = signals.swapaxes(0, 1)  # (steps, cycles, signals), since `sample_at` takes time first
    kept_steps = np.arange(KWOLEK_STEPS) * len(by_step) / KWOLEK_STEPS
    by_cycle = sample_at(by_step, kept_steps).swapaxes(0, 1)
    return [flat(by_cycle)]


def preis(body: Body) -> list[Array]:
    """Measure the body's build, the step and the speed, after Preis et al.

    Parameters
    ----------
    body : Body

    Returns
    -------
    list of one ndarray of shape (cycles, 13)
        The stature and the lengths of the legs, the trunk and eight limb bones. Then step length and speed.
    """
    limb_lengths = measures.paired_lengths(body, LIMBS)
    lengths = [measures.stature(body), measures.leg_length(body), body.length("hip", "neck"), *limb_lengths]
    return _block(*_summarise(lengths, np.mean), measures.step_length(body), measures.speed(body))


def sinha(body: Body) -> list[Array]:
    """Measure all that `ball` and `preis` do, with areas and the reach of the limbs, after Sinha et al.

    Parameters
    ----------
    body : Body

    Returns
    -------
    list of one ndarray of shape (cycles, 45)
        The numbers of `ball` and of `preis`. Then the mean areas of the upper and the lower body. Then the
        mean, standard deviation and maximum of the distance from the trunk's centroid to each limb's.
    """
    upper_outline = [
        body.point("neck"),
        body.point("shoulder", "left"),
        body.point("hip", "left"),
        body.point("hip", "right"),
        body.point("shoulder", "right"),
    ]
    lower_outline = [
        body.point("hip", "left"),
        body.point("knee", "left"),
        body.point("ankle", "left"),
        body.point("ankle", "right"),
        body.point("knee", "right"),
        body.point("hip", "right"),
    ]
    areas = [measures.polygon_area(upper_outline), measures.polygon_area(lower_outline)]

    trunk_centroid = np.mean(upper_outline, axis=0)
    reaches = []
    for limb in (("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")):
        for side in SIDES:
            limb_centroid = np.mean([body.point(part, side) for part in limb], axis=0)
            reaches.append(np.linalg.norm(limb_centroid - trunk_centroid, axis=-1))
    return _block(
        *ball(body),
        *preis(body),
        *_summarise(areas, np.mean),
        *_summarise(reaches, np.mean, np.std, np.max),
    )


@dataclass(frozen=True, eq=False)
class GeometricFeatures(SkeletonFeatures):
    """The base of the geometric baselines, whose numbers are in metres, degrees and seconds.

    Parameters
    ----------
    mean_skeleton : bool, default=False
        Whether to hide body size, by giving each bone its mean length among the training walks.

    Attributes
    ----------
    measure : callable
        The function that takes a `Body` to its one block of features. Each subclass sets it.
    """

    standardise = True
    measure: ClassVar[Callable[[Body], list[Array]]]

    def blocks(self, samples: GaitCycles) -> list[Array]:
        body = Body(self._posed(samples), self.joints_, samples.seconds)
        # Looking `measure` up on the class keeps Python from binding it as a method.
        blocks = type(self).measure(body)
        # Under a mean skeleton a bone's length varies by rounding alone, which standardising would magnify.
        return [block.round(DECIMALS) for block in blocks]


class Ahmed(GeometricFeatures):
    """Horizontal and vertical distances between joints. See `ahmed`."""

    measure = ahmed


class Andersson(GeometricFeatures):
    """The extremes of the leg angles, the stride and the body's build. See `andersson`."""

    measure = andersson


class Ball(GeometricFeatures):
    """The angles of the legs. See `ball`."""

    measure = ball


class Dikovski(GeometricFeatures):
    """The body's build and the angles of the main joints. See `dikovski`."""

    measure = dikovski


class Kwolek(GeometricFeatures):
    """The tilt of the bones throughout the cycle. See `kwolek`."""

    measure = kwolek


class Preis(GeometricFeatures):
    """The body's build, the step and the speed. See `preis`."""

    measure = preis


class Sinha(GeometricFeatures):
    """Leg angles, the body's build, areas and the reach of the limbs. See `sinha`."""

    measure = sinha


# Each baseline under the name that `--method` takes.
BASELINES: dict[str, type[GeometricFeatures]] = {
    "ahmed": Ahmed,
    "andersson": Andersson,
    "ball": Ball,
    "dikovski": Dikovski,
    "kwolek": Kwolek,
    "preis": Preis,
    "sinha": Sinha,
}


def _block(*columns: Array) -> list[Array]:
    """A baseline's only block, from columns that have a row for each cycle."""
    return [np.column_stack(columns)]


def _summarise(signals: list[Array], *statistics: Statistic) -> list[Array]:
    """One column for each statistic of the first signal, then for each of the second, and so on."""
    return [statistic(signal, axis=1) for signal in signals for statistic in statistics]


def _skew(signal: Array, axis: int) -> Array:
    centred = signal - signal.mean(axis=axis, keepdims=True)
    third_moment = np.mean(centred**3, axis=axis)
    return np.asarray(third_moment / (centred.std(axis=axis) ** 3 + TINY))


def _mean_absolute_change(signal: Array, axis: int) -> Array:
    return np.asarray(np.abs(np.diff(signal, axis=axis)).mean(axis=axis))


def _is_cyclic_peak(signal: Array) -> Array:
    """Mark the steps that are at least as high as both neighbours, where the last step adjoins the first.

    Unlike `idspace.peaks.local_maxima`, this marks every step of a plateau. A joint that never bends thus
    still has peaks, whose mean would otherwise be NaN.
    """
    before, after = np.roll(signal, 1, axis=1), np.roll(signal, -1, axis=1)
    return np.asarray((signal >= before) & (signal >= after))
