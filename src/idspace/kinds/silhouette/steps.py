"""A video or a sequence of masks to averaged silhouettes, one for each step."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.masks import read_masks
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions
from idspace.kinds.silhouette.passes import CROWDED, CUT_OFF, Pass, find_passes
from idspace.kinds.silhouette.period import Rhythm, find_rhythm
from idspace.kinds.silhouette.samples import SilhouetteSteps
from idspace.vision.figures import Figure, find_figure

MASK_RATE = 25  # frames a second, unless the user gives a rate
MOST_STEPS = 64  # of one recording
RESERVE_FRAMES = 2_000  # kept for a second look; at MASK_RATE, they hold more than MOST_STEPS
NO_RHYTHM = (
    "the figure does not repeat a step, as a walker does; "
    "if this is slow motion, or its frame rate is misstated, give the rate of filming with --rate"
)


def observe_walker(content: Path | Array, options: ReadOptions) -> Observation:
    """The walker in a video or in masks."""
    times: list[float] = []

    def timed(passes: Iterable[tuple[Pass, Rhythm]]) -> Iterator[tuple[Pass, Rhythm]]:
        for walk, rhythm in passes:
            times.extend([walk.start, walk.start + len(walk.frames) / walk.rate])
            yield walk, rhythm

    samples = averaged_steps(timed(walks(figure for _, figure in frames_and_figures(content, options))))
    return Observation(samples, start=round(float(min(times)), 3), end=round(float(max(times)), 3))


def frames_and_figures(content: Path | Array, options: ReadOptions) -> Iterator[tuple[Array, Figure | None]]:
    """Each frame, with the figure that is found in it."""
    if not isinstance(content, Path) or content.is_dir() or content.suffix.lower() == ".npy":
        for index, mask in enumerate(read_masks(content)):
            yield mask, find_figure(mask, index / (options.rate or MASK_RATE))
    else:
        from idspace.io.video import read_frames
        from idspace.vision.foreground import segment

        yield from segment(read_frames(content, options.rate))


def walks(figures: Iterable[Figure | None]) -> Iterator[tuple[Pass, Rhythm]]:
    """The passes that have a gait period. If there is none, the error gives the commonest reason.

    A figure at the edge of the frame may have lost a part, so it is used only if there is no other walk.
    """
    found = False
    reserve: deque[Figure] = deque(maxlen=RESERVE_FRAMES)

    def remembered() -> Iterator[Figure]:
        for figure in filter(None, figures):
            if not found:
                reserve.append(figure)
            yield figure

    dropped: Counter[str] = Counter()
    for walk in _with_rhythm(find_passes(remembered(), dropped), dropped):
        found = True
        yield walk
    if not found and dropped[CUT_OFF]:
        dropped = Counter({CROWDED: dropped[CROWDED]})
        for walk in _with_rhythm(find_passes(reserve, dropped, tightly_framed=True), dropped):
            found = True
            yield walk
    if not found:
        raise InputError(f"no gait cycle found: {_commonest_reason(dropped)}")


def _with_rhythm(passes: Iterable[Pass], dropped: Counter[str]) -> Iterator[tuple[Pass, Rhythm]]:
    for walk in passes:
        rhythm = find_rhythm(walk.frames, walk.rate)
        if rhythm:
            yield walk, rhythm
        else:
            dropped[NO_RHYTHM] += len(walk.frames)


def _commonest_reason(dropped: Counter[str]) -> str:
    if dropped[CROWDED]:
        return CROWDED
    cut_off = dropped[CUT_OFF] // 2  # counts for less, since every pass starts and ends so
    if not cut_off and not dropped[NO_RHYTHM]:
        return "no moving figure is seen for a whole step"
    return CUT_OFF if cut_off >= dropped[NO_RHYTHM] else NO_RHYTHM


def averaged_steps(passes: Iterable[tuple[Pass, Rhythm]]) -> SilhouetteSteps:
    """For each step: its mean image, and means that favour the legs together and the legs apart.

    Past MOST_STEPS, every other pair of steps is dropped, so that memory does not grow with length.
    """
    kept: list[tuple[int, Array]] = []
    pairs, every = 0, 1
    for walk, rhythm in passes:
        for index, images in enumerate(_step_images(walk.frames, rhythm)):
            pairs += index % 2 == 0
            if (pairs - 1) % every == 0:
                kept.append((pairs - 1, images))
            if len(kept) > MOST_STEPS:
                every *= 2
                kept = [entry for entry in kept if entry[0] % every == 0]
    cycles, steps = zip(*kept, strict=True)
    return SilhouetteSteps(np.array(steps), np.array(cycles))


def _step_images(frames: Array, rhythm: Rhythm) -> Array:
    """(steps, 3, height, width) uint8. Steps are spread evenly over the pass, and may overlap a little."""
    count, length = len(frames), min(rhythm.step, len(frames))
    starts = np.linspace(0, count - length, round((count - length) / length) + 1)[:, None]
    inside = (np.minimum(np.arange(count) + 1, starts + length) - np.maximum(np.arange(count), starts)).clip(
        0
    )
    apart = inside @ (rhythm.signal[:, None] < rhythm.signal) / length  # rank within the step, 0-1
    weights = inside[:, None] * np.stack([np.ones_like(apart), (1 - apart) ** 2, apart**2], axis=1) + 1e-9
    images = np.tensordot((weights / weights.sum(axis=2, keepdims=True)).astype(np.float32), frames, 1)
    return np.asarray(np.rint(255 * images), dtype=np.uint8)
