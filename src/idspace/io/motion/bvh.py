"""Biovision Hierarchy files."""

import math
import re
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import TextIO

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.limits import LIMITS, check_limit, check_motion_size
from idspace.io.motion.model import Motion, Skeleton, euler_rotation, forward_kinematics
from idspace.io.motion.rows import count_rows, row_blocks
from idspace.io.numbers import number_lines, printed_number
from idspace.io.text import END_OF_FILE, open_text
from idspace.notes import note

MOTION_HEADER = re.compile(r"\bMOTION\s+Frames\s*:\s*(\S+)\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE)
FRAME_TIME = re.compile(r"Frame\s+Time", re.IGNORECASE)
CHANNEL = re.compile(r"[xyz](position|rotation)")
TURNS_AT_A_TIME = 1500  # joints times frames: the matrices then stay within a processor's cache
MOST_HEADER_LINES = 50 * LIMITS["joints"]  # a joint takes five, and blank lines and comments may add to them


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=list)
    channels: dict[str, int] = field(default_factory=dict)  # name to column, in the file's order


def read_bvh(path: Path) -> Motion:
    """Read a BVH file, in the file's own unit. An End Site becomes the joint PARENT_end."""
    with open_text(path, errors="replace") as file:
        head = _header_lines(file)
        text = "".join(head)
        header = MOTION_HEADER.search(text)
        if header is None:
            raise InputError("no MOTION section with Frames and Frame Time")
        joints = _parse_hierarchy(text[: header.start()])
        declared = int(printed_number(header[1], "Frames"))
        step = printed_number(header[2], "Frame Time")
        check_motion_size(declared, len(joints))

        parents = np.array([joint.parent for joint in joints])
        skeleton = Skeleton(parents, np.array([joint.offset for joint in joints]))
        positions, rotations = _read_frames(file, len(head), joints, skeleton)

    frames = len(positions)
    if not frames:
        raise InputError(f"the header declares {declared} frames and the file holds none")
    if frames != declared:
        note(f"the header declares {declared:,} frames, and the {frames:,} that the file holds were read")
    return Motion(
        positions,
        tuple(joint.name for joint in joints),
        1 / step if step > 0 else math.nan,
        skeleton=skeleton,
        rotations=rotations,
        why_no_rate=None if step > 0 else f"Frame Time is {step:g}",
    )


def _header_lines(file: TextIO) -> list[str]:
    """The lines up to and including that of Frame Time."""
    lines = []
    for line in islice(file, MOST_HEADER_LINES):
        lines.append(line)
        if FRAME_TIME.search(line) and MOTION_HEADER.search("".join(lines)):
            break
    return lines


def _read_frames(file: TextIO, skip: int, joints: list[_Joint], skeleton: Skeleton) -> tuple[Array, Array]:
    """The positions and rotations of all the frames that follow the first `skip` lines."""
    count = count_rows(file, skip, len(joints))
    width = sum(len(joint.channels) for joint in joints)
    positions = np.empty((count, len(joints), 3))
    rotations = np.empty((len(joints), 3, 3, count))
    filled = 0
    for rows in row_blocks(file, skip):
        texts = rows.texts
        if filled + len(texts) == count:
            texts[-1] = texts[-1].rstrip(END_OF_FILE + "\0")
            if count > 1 and len(texts[-1].split()) < width:
                note("the file is cut short within its last frame, which was left out")
                texts.pop()
        if texts:
            values = number_lines(texts, width, "frame", first=filled + 1)
            block = slice(filled, filled + len(texts))
            positions[block] = _pose(joints, skeleton, values.T, rotations[..., block])
            filled = block.stop
    return positions[:filled], rotations[..., :filled].transpose(3, 0, 1, 2)


def _pose(joints: list[_Joint], skeleton: Skeleton, values: Array, rotations: Array) -> Array:
    """The positions for `values` (channels, frames). It fills in `rotations` (joints, 3, 3, frames)."""
    frames = values.shape[1]
    translations = np.repeat(skeleton.offsets[:, :, None], frames, axis=2)
    by_order: dict[tuple[int, ...], dict[int, list[int]]] = {}  # the columns of each joint's angles
    for index, joint in enumerate(joints):
        axes, columns = [], []
        for name, column in joint.channels.items():
            axis = "xyz".index(name[0])
            if name.endswith("position"):
                # Exporters write the whole translation here, so it replaces the offset.
                translations[index, axis] = values[column]
            else:
                axes.append(axis)
                columns.append(column)
        by_order.setdefault(tuple(axes), {})[index] = columns

    # Joints that turn in the same order are turned together, as if their frames followed one another.
    at_a_time = max(1, TURNS_AT_A_TIME // frames)
    for order, columns_of in by_order.items():
        members = list(columns_of)
        for start in range(0, len(members), at_a_time):
            batch = members[start : start + at_a_time]
            angles = np.radians(values[np.array([columns_of[index] for index in batch], dtype=int).T])
            turned = euler_rotation(list(order), angles.reshape(len(order), len(batch) * frames))
            rotations[batch] = turned.reshape(3, 3, len(batch), frames).transpose(2, 0, 1, 3)
    positions, _ = forward_kinematics(skeleton.parents, rotations, translations)
    return positions


def _parse_hierarchy(text: str) -> list[_Joint]:
    joints: list[_Joint] = []
    open_joints: list[int] = []  # those whose brace is not yet closed
    columns = 0
    for line in text.replace("{", "\n{\n").replace("}", "\n}\n").split("\n"):
        if not line.strip():
            continue
        keyword, *words = line.split()
        keyword = keyword.upper()
        in_last_joint = bool(open_joints) and open_joints[-1] == len(joints) - 1

        if keyword == "ROOT" and joints:
            raise InputError("there is more than one skeleton: export one person to a file")
        if keyword == "ROOT" or (keyword in ("JOINT", "END") and open_joints):
            parent = open_joints[-1] if open_joints else -1
            name = f"{joints[parent].name}_end" if keyword == "END" else " ".join(words)
            joints.append(_Joint(name, parent))
            check_limit("joints", len(joints))
        elif not joints or keyword.startswith("#"):
            continue
        elif keyword == "{":
            open_joints.append(len(joints) - 1)
            check_limit("levels of nesting", len(open_joints))
        elif keyword == "}" and open_joints:
            open_joints.pop()
        elif keyword == "OFFSET" and in_last_joint:
            what = f"an offset of {joints[-1].name}"
            joints[-1].offset = [printed_number(word, what) for word in words]
        elif keyword == "CHANNELS" and in_last_joint and not joints[-1].channels:
            joints[-1].channels = _parse_channels(words, columns, joints[-1].name)
            columns += len(joints[-1].channels)
        else:
            raise InputError(f"unexpected {line.strip()[:40]!r} in the hierarchy")

    if not joints or open_joints:
        raise InputError("the hierarchy has no ROOT, or a brace that is not closed")
    for joint in joints:
        if len(joint.offset) != 3:
            raise InputError(f"{joint.name} has no OFFSET of three numbers")
    return joints


def _parse_channels(words: list[str], first_column: int, joint: str) -> dict[str, int]:
    """The column of each channel, from a count and then the channels' names."""
    names = [word.lower() for word in words[1:]]
    counted = words[:1] == [str(len(names))] and len(set(names)) == len(names)
    if not counted or not all(CHANNEL.fullmatch(name) for name in names):
        raise InputError(f"cannot read the channels of {joint}: {' '.join(words)[:80]!r}")
    return {name: column for column, name in enumerate(names, first_column)}
