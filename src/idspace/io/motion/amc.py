"""Acclaim motion files, posed on their skeleton."""

import re
import warnings
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from idspace.arrays import Array, Arrays
from idspace.errors import InputError
from idspace.io.limits import check_motion_size
from idspace.io.motion.asf import Bone, find_asf, read_asf
from idspace.io.motion.model import (
    BLOCK_FRAMES,
    Motion,
    Skeleton,
    euler_rotation,
    forward_kinematics,
    frame_blocks,
)
from idspace.io.numbers import number_lines, printed_number
from idspace.io.text import END_OF_FILE, open_text

DEFAULT_RATE = 120.0  # the format has no rate; this is the CMU database's
READ_CHARACTERS = 2**18  # at a time; it is also far more than a frame of the largest skeleton takes
FRAME_NUMBER = re.compile(r"\n[ \t]*\d+[ \t]*(?=\n)")


def read_amc(path: Path) -> Motion:
    """Read an AMC file with the skeleton that lies beside it, in the skeleton's own unit."""
    with open_text(path, errors="replace") as file:
        asf = read_asf(find_asf(path))
        texts = _header_and_frames(file)
        header = next(texts)
        blocks: deque[Arrays] = deque()
        count = 0
        while frames := list(islice(texts, BLOCK_FRAMES)):
            check_motion_size(count + len(frames), len(asf.bones))
            blocks.append(_parse_frames(frames, asf.bones, first=count + 1))
            count += len(frames)
    if not count:
        raise InputError("there are no frames")

    degrees = ":degrees" in header or (asf.degrees and ":radians" not in header)
    parents = np.array([bone.parent for bone in asf.bones])
    skeleton = Skeleton(parents, np.array([bone.offset for bone in asf.bones]))
    positions = np.empty((count, len(asf.bones), 3))
    rotations = np.empty((len(asf.bones), 3, 3, count))
    for block in frame_blocks(count):
        positions[block] = _pose(asf.bones, skeleton, blocks.popleft(), degrees, rotations[..., block])

    rate = re.search(r":samples-per-second\s+(\S+)", header)
    return Motion(
        positions,
        tuple(bone.name for bone in asf.bones),
        printed_number(rate[1], "the rate") if rate else DEFAULT_RATE,
        asf.unit,
        skeleton=skeleton,
        rotations=rotations.transpose(3, 0, 1, 2),
    )


def _header_and_frames(file: TextIO) -> Iterator[str]:
    """The text before the first frame's number, and then that of each frame, in lower case."""
    unfinished = "\n"
    while text := file.read(READ_CHARACTERS):
        if len(unfinished) > READ_CHARACTERS:
            raise InputError("this is not AMC: its lines are not divided into numbered frames")
        *finished, unfinished = FRAME_NUMBER.split(unfinished + text.lower())
        yield from finished
    yield unfinished.removesuffix(END_OF_FILE)


def _pose(bones: list[Bone], skeleton: Skeleton, channels: Arrays, degrees: bool, rotations: Array) -> Array:
    """The positions for one block's `channels`. It fills in `rotations` (bones, 3, 3, frames)."""
    frames = rotations.shape[-1]
    translations = np.repeat(skeleton.offsets[:, :, None], frames, axis=2)
    for index, bone in enumerate(bones):
        values = channels.get(bone.name, np.empty((0, frames)))
        axes: list[int] = []
        rows: list[int] = []
        for row, name in enumerate(bone.dof):
            axis = "xyz".index(name[1])
            if name.startswith("t"):
                translations[index, axis] += values[row]
            else:  # the first turn that is listed acts first, so it is the last of the product
                axes.insert(0, axis)
                rows.insert(0, row)
        turn = euler_rotation(axes, np.radians(values[rows]) if degrees else values[rows])
        # This is frame @ turn @ frame.T for every frame, as one product of matrices.
        rotations[index] = (bone.frame_squared @ turn.reshape(9, frames)).reshape(3, 3, frames)
    positions, _ = forward_kinematics(skeleton.parents, rotations, translations, bone_ends=True)
    return positions


def _parse_frames(frames: list[str], bones: list[Bone], first: int) -> Arrays:
    """Each moving bone's values, (degrees of freedom, frames). `first` numbers the frames in messages."""
    widths = {bone.name: len(bone.dof) for bone in bones if bone.dof}
    if "root" not in widths:
        raise InputError("the root does not move: its skeleton gives it no order of channels")
    channels = _parse_alike_frames(frames, widths)
    if channels is not None:
        return channels
    by_frame = [_frame_values(frame, number, widths) for number, frame in enumerate(frames, first)]
    channels = {}
    for name, width in widths.items():
        lines = [values[name] for values in by_frame]
        channels[name] = number_lines(lines, width, f"{name} in frame", first).T
    return channels


def _parse_alike_frames(frames: list[str], widths: dict[str, int]) -> Arrays | None:
    """Frames nearly always share one layout, and are then one table for NumPy's parser. None if not."""
    order = [line.split()[0] for line in frames[0].split("\n") if line.strip()]
    if sorted(order) != sorted(widths):
        return None
    fields: list[Any] = []
    for name in order:
        # One letter more than the name needs, so that a longer name is not cut to match it.
        fields.append((f"{name} name", f"U{len(name) + 1}"))
        fields.append((f"{name} values", float, (widths[name],)))
    lines = [frame.replace("\n", " ") for frame in frames]
    try:
        with warnings.catch_warnings(action="ignore"):  # about empty frames, which are counted below
            table = np.loadtxt(lines, np.dtype(fields), comments=None, ndmin=1)
    except ValueError:
        return None
    if len(table) != len(frames):
        return None
    channels = {}
    for name in order:
        channels[name] = table[f"{name} values"].T.copy()  # a view would keep the names in memory
        if (table[f"{name} name"] != name).any() or not np.isfinite(channels[name]).all():
            return None
    return channels


def _frame_values(frame: str, number: int, widths: dict[str, int]) -> dict[str, str]:
    """The text of each bone's values in one frame."""
    values = {}
    for line in frame.split("\n"):
        words = line.split()
        if not words or words[0].startswith("#"):
            continue
        name = words[0]
        if name not in widths:
            raise InputError(f"frame {number} has {name[:40]!r}, which the skeleton does not move")
        if name in values:
            raise InputError(f"frame {number} has {name} twice")
        values[name] = " ".join(words[1:])
    for name in widths:
        if name not in values:
            raise InputError(f"frame {number} lacks {name}")
    return values
