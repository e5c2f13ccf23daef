"""A walk's samples: its silhouettes averaged over each step, as in a gait energy image, and some frames."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions
from idspace.kinds.silhouette.passes import Pass
from idspace.kinds.silhouette.period import Rhythm
from idspace.kinds.silhouette.samples import FRAME_RATE, SilhouetteSteps
from idspace.kinds.silhouette.walks import find_walks, frames_and_figures

MOST_STEPS = 64  # kept of one recording, so that memory does not grow with its length
MOST_FRAMES = 200  # kept of one recording; eight seconds, or about seven gait cycles
STEPS_PER_CYCLE = 2
LEAST_WEIGHT = 1e-9  # of a frame, so that a step's weights never sum to zero


class Step(NamedTuple):
    """One step of a pass."""

    cycle: int  # the number of its gait cycle in the recording
    images: Array  # its three averages
    frames: Array  # its share of the pass's frames, packed as `SilhouetteSteps` has them


def observe_walker(content: Path | Array, options: ReadOptions) -> Observation:
    """Observe the walker in a video or in masks.

    Parameters
    ----------
    content : Path or ndarray
        A video, a folder of masks, or a stack of masks in a file or in memory.
    options : ReadOptions
        Only `rate` is used.

    Returns
    -------
    Observation
        The averaged silhouettes of the steps, and the times at which walking starts and ends.

    Raises
    ------
    InputError
        If no walk is found.
    """
    times: list[float] = []

    def noting_times(walks: Iterable[tuple[Pass, Rhythm]]) -> Iterator[tuple[Pass, Rhythm]]:
        # The walks are streamed, since a long video has too many frames to hold.
        for walk, rhythm in walks:
            times.extend([walk.start, walk.end])
            yield walk, rhythm

    figures = (figure for _, figure in frames_and_figures(content, options))
    samples = averaged_steps(noting_times(find_walks(figures)))
    return Observation(samples, start=round(float(min(times)), 3), end=round(float(max(times)), 3))


def averaged_steps(walks: Iterable[tuple[Pass, Rhythm]]) -> SilhouetteSteps:
    """Average the silhouettes of each step.

    Whenever more than `MOST_STEPS` are held, every other gait cycle is dropped. Those that are kept are thus
    spread evenly over the recording, although its length is not known in advance.

    Parameters
    ----------
    walks : iterable of (Pass, Rhythm)
        At least one pass, each with its gait period.

    Returns
    -------
    SilhouetteSteps
        For each step, its mean image and two weighted means, which favour legs together and legs apart.
        With them come the frames of as many whole gait cycles as fit into `MOST_FRAMES`.
    """
    kept: list[Step] = []
    keep_every = 1  # gait cycles
    for step in _steps_of(walks):
        if step.cycle % keep_every == 0:
            kept.append(step)
        if len(kept) > MOST_STEPS:
            keep_every *= 2
            kept = [each for each in kept if each.cycle % keep_every == 0]
    images, cycles = np.array([step.images for step in kept]), np.array([step.cycle for step in kept])
    return SilhouetteSteps(images, cycles, _frames_of_some_cycles(kept))


def _steps_of(walks: Iterable[tuple[Pass, Rhythm]]) -> Iterator[Step]:
    """Yield the steps of every pass. No gait cycle spans two passes."""
    cycle = -1
    for walk, rhythm in walks:
        averages = _step_images(walk.frames, rhythm)
        shares = np.array_split(_packed_frames(walk), len(averages))
        for index, (images, frames) in enumerate(zip(averages, shares, strict=True)):
            if index % STEPS_PER_CYCLE == 0:
                cycle += 1
            yield Step(cycle, images, frames)


def _packed_frames(walk: Pass) -> Array:
    """The frames nearest to a steady `FRAME_RATE`, at one bit a pixel. Grey levels would add no accuracy."""
    count = max(1, round(len(walk.frames) * FRAME_RATE / walk.rate))
    nearest = np.linspace(0, len(walk.frames) - 1, count).round().astype(int)
    return np.packbits((walk.frames > 0.5)[nearest], axis=1)


def _frames_of_some_cycles(steps: list[Step]) -> Array:
    """The frames of whole gait cycles that are spread over the recording, `MOST_FRAMES` at most."""
    cycles = np.unique([step.cycle for step in steps])
    frames_a_cycle = sum(len(step.frames) for step in steps) / len(cycles)
    chosen = cycles[spread_out(len(cycles), max(1, int(MOST_FRAMES / frames_a_cycle)))]
    return np.concatenate([step.frames for step in steps if step.cycle in chosen])[:MOST_FRAMES]


def _step_images(frames: Array, rhythm: Rhythm) -> Array:
    """The three averages of each step of a pass, as uint8 of shape (steps, 3, height, width)."""
    step_length = min(rhythm.step, len(frames))
    in_step = _step_membership(len(frames), step_length)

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
