"""Silhouette masks, from a folder of frames or a stack."""

from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np

from idspace.arrays import Array, spread_out
from idspace.errors import InputError
from idspace.io.files import ending, frames_in
from idspace.io.images import read_channels
from idspace.io.limits import check_limit
from idspace.io.mask_values import RGBA, Convention, infer_convention
from idspace.io.npy import open_npy
from idspace.io.pickles import read_pickled_array
from idspace.notes import note

# How many frames are studied to learn a recording's convention. More are taken while all are blank.
SAMPLE_SIZES = (7, 50, 400)
BATCH_VALUES = 2**18  # small frames are thresholded many at once, in batches that fit a CPU's cache
LEAST_FILL = 0.25  # of a person's box; the streak that a walker draws through time fills less


def read_masks(masks: Path | Array) -> Iterator[Array]:
    """Read silhouette masks one at a time, whichever values they use for the walker.

    Parameters
    ----------
    masks : Path or ndarray
        A folder with an image for each frame, or all frames in a .npy or .pkl file or an array.

    Yields
    ------
    ndarray of shape (height, width)
        Ones for the walker and zeros elsewhere, as uint8. A frame whose file cannot be read is all zeros,
        so that the later frames keep their times, and a note says so.

    Raises
    ------
    InputError
        If the frames are no masks, or most of them cannot be read.
    """
    if not isinstance(masks, Path):
        return _stack_masks(np.asarray(masks))
    return _folder_masks(masks) if masks.is_dir() else _stack_masks(_open_stack(masks))


def _sample(count: int, frame_at: Callable[[int], Array | None]) -> dict[int, Array]:
    """A few readable frames by index, spread over the recording, of which one at least shows something."""
    frames: dict[int, Array] = {}
    for size in SAMPLE_SIZES:
        for index in spread_out(count, size).tolist():
            frame = frame_at(index)
            if frame is None:
                continue
            is_blank = (frame == frame[0, 0]).all()
            if not is_blank or not frames:  # one blank frame is enough, and more would only fill memory
                frames[index] = frame
        if len(frames) > 1 or size >= count:
            break
    return frames


def _folder_masks(folder: Path) -> Iterator[Array]:
    files = frames_in(folder)
    if not files:
        raise InputError("the folder holds no frames")
    check_limit("frames", len(files))
    unreadable: dict[int, str] = {}

    def frame_at(index: int) -> Array | None:
        try:
            return read_channels(files[index])
        except InputError as error:
            unreadable[index] = f"{files[index].name}: {error.cause}"
            return None

    def failures() -> str:
        return f"{len(unreadable)} of {len(files)} frames cannot be read ({unreadable[min(unreadable)]})"

    sample = _sample(len(files), frame_at)
    if not sample:
        raise InputError(failures())
    convention = infer_convention(list(sample.values()))
    blank = np.zeros(sample[min(sample)].shape[:2], np.uint8)
    for index in range(len(files)):
        frame = sample.pop(index) if index in sample else frame_at(index)
        yield blank if frame is None else convention.mask(frame)
    if len(unreadable) > len(files) / 2:
        raise InputError(failures())
    if unreadable:
        note(f"{failures()}; the others are used")


def _stack_masks(stored: Array) -> Iterator[Array]:
    stack = _channels_last(stored)
    convention, sample = _study(stack)
    if not _shows_people(convention, sample) and _has_frames_last(stack, convention):
        stack = np.moveaxis(stack, 2, 0)
        convention, _ = _study(stack)
    batch = max(1, BATCH_VALUES // stack[0].size)
    for start in range(0, len(stack), batch):
        yield from convention.masks(stack[start : start + batch])


def _study(stack: Array) -> tuple[Convention, list[Array]]:
    """The convention of a stack, and the frames that it was learnt from."""
    check_limit("frames", len(stack))
    check_limit("pixels", stack.shape[1] * stack.shape[2])
    sample = list(_sample(len(stack), stack.__getitem__).values())
    return infer_convention(sample), sample


def _open_stack(path: Path) -> Array:
    return read_pickled_array(path) if ending(path) == ".pkl" else open_npy(path)


def _channels_last(stored: Array) -> Array:
    """The stack with three axes, or with a fourth of RGB or RGBA."""
    stack = stored.squeeze() if stored.ndim > 3 else stored
    if stack.ndim == 4:
        channel_axis = 1 + int(np.argmin(stack.shape[1:]))
        stack = np.moveaxis(stack, channel_axis, -1)
        if stack.shape[-1] == 2:  # grey and alpha, or a network's scores for background and person
            stack = stack[..., 1]
    has_frames = stack.ndim == 3 or (stack.ndim == 4 and stack.shape[-1] <= RGBA)
    if not has_frames or stack.dtype.kind not in "buif" or not stack.size or stack.shape[2] <= RGBA:
        hint = "; for embeddings, give --kind vector" if stored.ndim < 3 else ""
        found = f"{stored.dtype} {stored.shape}"
        raise InputError(f"expected masks as numbers of shape (frames, height, width), not {found}{hint}")
    return stack


def _shows_people(convention: Convention, frames: list[Array]) -> bool:
    """Whether the largest shape is upright and compact, as a person is, in most frames that have one."""
    people = others = 0
    for frame in frames:
        outlines, _ = cv2.findContours(convention.mask(frame), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        if not outlines:
            continue
        largest = max(outlines, key=cv2.contourArea)
        _, _, width, height = cv2.boundingRect(largest)
        if height > width and cv2.contourArea(largest) > LEAST_FILL * width * height:
            people += 1
        else:
            others += 1
    return people > others


def _has_frames_last(stack: Array, convention: Convention) -> bool:
    """Whether the stack is (height, width, frames), as MATLAB keeps video.

    The shape cannot tell. Slices along the true axis of time show people, whose area changes less from
    slice to slice than it does along the rows of a body.
    """
    turned = np.moveaxis(stack, 2, 0)
    if not _shows_people(convention, list(_sample(len(turned), turned.__getitem__).values())):
        return False
    first_areas = []
    last_areas = np.zeros(len(turned))
    for frame in stack:
        columns = convention.mask(frame).sum(axis=0)
        first_areas.append(columns.sum())
        last_areas += columns
    return _unsteadiness(last_areas) < _unsteadiness(np.array(first_areas))


def _unsteadiness(areas: Array) -> float:
    """The interquartile range of the areas that are not zero, as a share of their median."""
    lower, median, upper = np.quantile(areas[areas > 0], [0.25, 0.5, 0.75])
    return float((upper - lower) / median)
