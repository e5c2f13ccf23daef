"""A walk's samples: its silhouettes averaged over each step, as in a gait energy image, and some frames."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.kinds.silhouette.direction import View
from idspace.kinds.silhouette.judging import faults_of_steps
from idspace.kinds.silhouette.passes import Pass
from idspace.kinds.silhouette.period import USUAL_STEP, Rhythm
from idspace.kinds.silhouette.reasons import Dropped
from idspace.kinds.silhouette.samples import FRAME_RATE, SilhouetteSteps

MOST_STEPS = 64  # kept of one walker, so that memory does not grow with a recording's length
MOST_FRAMES = 200  # kept of one walker; eight seconds, or about seven gait cycles
STEPS_PER_CYCLE = 2
BIT_VALUES = np.array([128, 64, 32, 16, 8, 4, 2, 1], np.uint8)
LEAST_WEIGHT = 1e-9  # of a frame, so that a step's weights never sum to zero


class Step(NamedTuple):
    """One step of a pass."""

    images: Array  # its three averages
    frames: Array  # its share of the pass's frames, packed as `SilhouetteSteps` has them
    times: Array  # when the frames that it averages were filmed, in seconds
    view: View
    is_mirrored: bool


type Cycle = list[Step]  # two steps that follow one another, or a single one


def cycles_of(walk: Pass, rhythm: Rhythm, dropped: Dropped) -> list[Cycle]:
    """Average the silhouettes of each step of a pass.

    Parameters
    ----------
    walk, rhythm : Pass, Rhythm
        The pass and its gait period.
    dropped : Dropped
        The frames of steps that are not a walker's are noted here.

    Returns
    -------
    list of list of Step
        The other steps, by gait cycle.
    """
    in_step = _step_membership(len(walk.frames), min(rhythm.step, len(walk.frames)))
    averages = _step_images(walk.frames, rhythm, in_step)
    shares = np.array_split(_packed_frames(walk, rhythm), len(averages))
    faults = faults_of_steps(walk.frames, in_step, walk.may_have_holes)

    cycles: dict[int, Cycle] = {}
    for index, (images, frames, fault) in enumerate(zip(averages, shares, faults, strict=True)):
        times = walk.times[in_step[index] > 0]
        if fault:
            dropped.add(times, fault)
        else:
            cycles.setdefault(index // STEPS_PER_CYCLE, []).append(
                Step(images, frames, times, walk.view, walk.is_mirrored)
            )
    return list(cycles.values())


class KeptCycles:
    """A bounded number of a walker's gait cycles.

    Whenever they have more than `MOST_STEPS`, every other one is dropped. Those that are kept are thus spread
    evenly over the recording, although its length is not known in advance.
    """

    def __init__(self) -> None:
        self._kept: dict[int, Cycle] = {}  # by their numbers in the recording
        self._offered = 0
        self._keep_every = 1

    def add(self, cycle: Cycle) -> None:
        if self._offered % self._keep_every == 0:
            self._kept[self._offered] = cycle
        self._offered += 1
        if len(self.steps) > MOST_STEPS:
            self._keep_every *= 2
            self._kept = {
                number: each for number, each in self._kept.items() if number % self._keep_every == 0
            }

    def __iter__(self) -> Iterator[Cycle]:
        return iter(self._kept.values())

    @property
    def steps(self) -> list[Step]:
        return [step for cycle in self._kept.values() for step in cycle]

    def samples(self) -> SilhouetteSteps:
        """The averages of each step, with the frames of as many gait cycles as fit into `MOST_FRAMES`."""
        numbers = [number for number, cycle in self._kept.items() for _ in cycle]
        frames = [np.concatenate([step.frames for step in cycle]) for cycle in self._kept.values()]
        frames_a_cycle = np.mean([len(each) for each in frames])
        chosen = spread_out(len(frames), max(1, int(MOST_FRAMES / frames_a_cycle)))
        return SilhouetteSteps(
            steps=np.array([step.images for step in self.steps]),
            cycle=np.array(numbers),
            frames=np.concatenate([frames[index] for index in chosen])[:MOST_FRAMES],
        )


def _packed_frames(walk: Pass, rhythm: Rhythm) -> Array:
    """The frames nearest to a steady `FRAME_RATE`, at one bit a pixel. Grey levels would add no accuracy."""
    rate = rhythm.step / USUAL_STEP if rhythm.is_slow else walk.rate  # slow motion is brought to a usual pace
    count = max(1, round(len(walk.frames) * FRAME_RATE / rate))
    nearest = np.linspace(0, len(walk.frames) - 1, count).round().astype(int)
    masks = (walk.frames > 0.5)[nearest]
    # This is np.packbits(masks, axis=1), which is slow along any axis but the last.
    eight_rows = masks.view(np.uint8).reshape(count, -1, len(BIT_VALUES), masks.shape[2])
    return np.asarray(np.einsum("frbc,b->frc", eight_rows, BIT_VALUES))


def _step_images(frames: Array, rhythm: Rhythm, in_step: Array) -> Array:
    """The three averages of each step of a pass, as uint8 of shape (steps, 3, height, width)."""
    step_length = min(rhythm.step, len(frames))

    # Rank each frame among the frames of each step, from 0 (legs together) to 1 (legs apart). Unlike the
    # signal itself, a rank does not depend on the view or on the length of the stride.
    is_narrower = rhythm.signal[:, None] < rhythm.signal
    spread = in_step @ is_narrower / step_length
    phase_weights = np.stack([np.ones_like(spread), (1 - spread) ** 2, spread**2], axis=1)

    weights = in_step[:, None] * phase_weights + LEAST_WEIGHT
    weights /= weights.sum(axis=2, keepdims=True)
    images = np.tensordot(weights.astype(np.float32), frames, axes=1)
    return np.asarray(np.rint(255 * images), dtype=np.uint8)


def _step_membership(frame_count: int, step_length: float) -> Array:
    """The share of each frame that lies in each step, of shape (steps, frames).

    A step need not last a whole number of frames. The steps are spread evenly from the start of the pass to
    its end, so they may overlap or leave gaps.
    """
    last_start = frame_count - step_length
    step_count = round(last_start / step_length) + 1
    step_starts = np.linspace(0, last_start, step_count)[:, None]
    frame_starts = np.arange(frame_count)
    overlap = np.minimum(frame_starts + 1, step_starts + step_length) - np.maximum(frame_starts, step_starts)
    return np.asarray(overlap.clip(0))
