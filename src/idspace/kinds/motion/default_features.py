"""The default features of a walk: its movement, its mean pose and the body's build."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from statistics import median
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from idspace.arrays import Array, flat, powers, row_medians, spread_out, unit
from idspace.kinds.motion.axes import UP
from idspace.kinds.motion.build import common_pairs, distance_quantiles
from idspace.kinds.motion.features import JointFeatures
from idspace.kinds.motion.normalisation import centred, in_phase
from idspace.kinds.motion.samples import GaitCycles
from idspace.kinds.observation import Layout

# The settings were chosen by comparing variants on `santos`, `cmu` and half of the people of `kinect`.
FEWEST_HARMONICS, MOST_HARMONICS = 2, 12  # the highest is about 11 Hz, which 30 frames a second still hold
# A harmonic is used if its amplitude exceeds both of these. A probe's jitter of 3 mm would give the second.
SHARE_OF_NOISE = 0.3  # of the amplitude by which it varies from one cycle to the next
LEAST_AMPLITUDE = 0.0004  # metres
CURVE_STEPS = 32  # enough for the most harmonics
CURVE_POWER = 0.6  # compresses peaks, so that the heel strike does not outweigh the rest of the cycle
HARMONIC_POWER = 1.5  # lifts the higher harmonics, which are weak but personal
ATYPICAL = 1.5  # times the median distance from the median cycle
COARSE_STEP = 3  # every third instant is enough to compare whole cycles, and for quartiles of distances
POSE_SCALE = 0.2  # metres; it brings the pose and the build to about the length of the other blocks
MOST_BUILD_JOINTS = 33
COPIES = 4  # augmented ones, of a walk
MISPLACEMENT = 0.37  # of a marker in those, as a share of the spread of the markers

WHOLE_LEGS = 0.7  # metres
TRACKER_NOISE = 0.003  # metres; in the eighth harmonic, markers vary by under 1 mm, and a Kinect by 5 mm
NOISE_HARMONIC = 8
RIDGE, WHITEN_BETWEEN = 0.02, 0.3


class Trust(NamedTuple):
    """What suits one sort of recording. Each field has an entry for each block."""

    weights: tuple[float, ...]
    stranger_distances: tuple[float, ...]  # measured by benchmarks/thresholds.py
    ridge_shares: tuple[float, ...] = 1, 1, 1, 1


# Markers are put elsewhere each day, so where they lie says little if they span little of the body.
PART_OF_A_BODY = Trust(weights=(1, 0.2, 0.05, 0.01), stranger_distances=(0.31, 0.11, 0.06, 0.05))
WHOLE_BODY = Trust(weights=(1, 0.2, 0.3, 0.3), stranger_distances=(0.42, 0.18, 0.14, 0.11))
# A tracker places its joints itself, in the same way every day. What tells poses and builds apart is faint
# beside its noise, and a large ridge would drown it.
TRACKER = Trust(
    weights=(1, 1, 1, 1), stranger_distances=(0.43, 0.16, 0.23, 0.17), ridge_shares=(1, 1, 0.1, 0.02)
)


@dataclass(frozen=True, eq=False)
class MovementAndBuild(JointFeatures):
    """Four blocks: velocity and acceleration, the strength of each harmonic, the mean pose, and the build.

    How many harmonics are used, and how far each block is trusted, follow from the gallery's recordings.
    """

    subspace_parameters: ClassVar[Mapping[str, Any]] = {"ridge": RIDGE, "whiten_between": WHITEN_BETWEEN}

    harmonics_: int = MOST_HARMONICS
    span_: float = 0.0  # metres from the lowest joint to the highest
    is_tracker_: bool = False  # whether the joints are a depth camera's or a pose tracker's, and no markers

    def _learn(self, walks: Sequence[GaitCycles]) -> Self:
        cycles = [walk.cycles[:, :, np.isin(walk.joints, self.joints_)] for walk in walks]
        signal, noise = np.median([_signal_and_noise(each) for each in cycles], axis=0)
        is_clear = signal > np.maximum(SHARE_OF_NOISE * noise, LEAST_AMPLITUDE)
        return replace(
            self,
            harmonics_=max(FEWEST_HARMONICS, int(np.cumprod(is_clear).sum())),
            span_=float(np.median([np.ptp(each[..., UP].mean(axis=(0, 1))) for each in cycles])),
            is_tracker_=bool(noise[NOISE_HARMONIC - 1] > TRACKER_NOISE),
        )

    def blocks(self, samples: GaitCycles) -> list[Array]:
        cycles = _typical(self._cycles(samples).astype(np.float32))
        series = cycles.reshape(*cycles.shape[:2], -1)  # (cycles, steps, coordinates)
        filters = _filters(series.shape[1], self.harmonics_)

        curves = (filters.derivatives @ series[:, None]).reshape(len(cycles), 2, -1)
        movement = unit(flat(unit(np.copysign(powers(np.abs(curves), CURVE_POWER), curves))))
        strengths = np.sqrt(np.hypot(*(part @ series for part in filters.harmonics)))
        pose = flat(cycles.mean(axis=1)) / (POSE_SCALE * np.sqrt(len(self.joints_)))
        return [movement, unit(flat(strengths)), pose, self._build(samples, cycles)]

    def _build(self, samples: GaitCycles, cycles: Array) -> Array:
        """A row for each cycle. They show how the build seems to vary, about what all the frames give."""
        chosen = spread_out(len(self.joints_), MOST_BUILD_JOINTS)
        rows = distance_quantiles(cycles[:, ::COARSE_STEP, chosen])
        if samples.build.size:
            here, there = common_pairs(tuple(self.joints_[chosen].tolist()), samples.layout)
            rows[..., here] += samples.build[:, there] - rows[..., here].mean(axis=0)
        return np.asarray(flat(rows) / (POSE_SCALE * np.sqrt(rows[0].size)))

    def augmented(self, samples: GaitCycles) -> GaitCycles | None:
        """Markers as if they were put on anew. One that is a little off moves partly as its neighbours do."""
        if self._trust is not PART_OF_A_BODY:
            return None
        random = np.random.default_rng(int(samples.digest()[:8], 16))
        cycles, joints = _typical(samples.cycles), len(samples.joints)
        chosen = np.arange(COPIES) % len(cycles)
        mixing = random.normal(0, MISPLACEMENT / np.sqrt(joints), (COPIES, 1, joints, joints))
        mixing += np.eye(joints) - mixing.mean(axis=-1, keepdims=True)  # each marker's shares add up to 1
        copies = in_phase(centred(mixing @ cycles[chosen]))
        return GaitCycles(copies, samples.seconds[chosen], samples.joints, samples.parents)

    @property
    def learns_weights(self) -> bool:
        """Recordings of one day cannot show how far markers are misplaced, so only a tracker's are asked."""
        return self.is_tracker_

    def storage_key(self, layout: Layout) -> str | None:
        """A walk that lacks joints has none, since those are filled in by what the other walks show."""
        if not set(layout) >= set(self.joints_.tolist()):
            return None
        return MovementAndBuild(joints_=self.joints_, harmonics_=self.harmonics_).fingerprint

    def weight(self, block: int) -> float:
        return self._trust.weights[block]

    def ridge_share(self, block: int) -> float:
        return self._trust.ridge_shares[block]

    def stranger_distance(self, block: int) -> float:
        return self._trust.stranger_distances[block]

    @property
    def _trust(self) -> Trust:
        if self.is_tracker_:
            return TRACKER
        return WHOLE_BODY if self.span_ > WHOLE_LEGS else PART_OF_A_BODY


class _Filters(NamedTuple):
    """Matrices that act on the steps of a cycle. For so few steps, they are quicker than FFTs."""

    derivatives: Array  # (2, CURVE_STEPS, steps): velocity and acceleration, from the harmonics that are used
    harmonics: Array  # (2, harmonics, steps): the real and imaginary part of each, with its weight


@cache
def _filters(steps: int, harmonics: int) -> _Filters:
    spectrum = np.fft.rfft(np.eye(steps), axis=0)[: harmonics + 1]
    harmonic = np.arange(harmonics + 1)[:, None]
    derivatives = [np.fft.irfft(spectrum * (1j * harmonic) ** order, CURVE_STEPS, axis=0) for order in (1, 2)]
    weighted = (spectrum * harmonic**HARMONIC_POWER)[1:]
    return _Filters(np.array(derivatives, np.float32), np.array([weighted.real, weighted.imag], np.float32))


def _signal_and_noise(cycles: Array) -> Array:
    """For each harmonic, the amplitude in metres of what a walk's cycles share, and of what they do not."""
    amplitudes = np.fft.rfft(cycles, axis=1)[:, 1 : MOST_HARMONICS + 1] / (cycles.shape[1] / 2)
    noise = amplitudes.var(axis=0, ddof=int(len(cycles) > 1)).mean(axis=(1, 2))
    signal = np.square(np.abs(amplitudes.mean(axis=0))).mean(axis=(1, 2)) - noise / len(cycles)
    return np.asarray(np.sqrt([signal.clip(0), noise]))


def _typical(cycles: Array) -> Array:
    """Without the cycles that are far from the others, as in starting, stopping or turning."""
    poses = flat(cycles[:, ::COARSE_STEP])
    distances = np.linalg.norm(poses - row_medians(poses.T.copy()), axis=1)
    return np.asarray(cycles[distances <= ATYPICAL * median(distances.tolist())])
