"""Biovision Hierarchy files."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from idspace.errors import InputError
from idspace.io.limits import check_limit, check_motion_size
from idspace.io.motion.model import Motion, Skeleton, euler_rotation, forward_kinematics
from idspace.io.text import number, number_lines, read_text

MOTION_HEADER = re.compile(r"\bMOTION\s+Frames\s*:\s*(\S+)\s+Frame\s+Time\s*:\s*(\S+)", re.IGNORECASE)
CHANNEL = re.compile(r"[xyz](position|rotation)")


@dataclass
class _Joint:
    name: str
    parent: int
    offset: list[float] = field(default_factory=list)
    channels: dict[str, int] = field(default_factory=dict)  # name to column, in the file's order


def read_bvh(path: Path) -> Motion:
    """Read a BVH file. An End Site becomes the joint PARENT_end."""
    text = read_text(path, errors="replace")
    header = MOTION_HEADER.search(text)
    if header is None:
        raise InputError("no MOTION section with Frames and Frame Time")
    joints = _parse_hierarchy(text[: header.start()])
    frames, step = int(number(header[1], "Frames")), number(header[2], "Frame Time")
    check_motion_size(frames, len(joints))
    lines = [line for line in text[header.end() :].split("\n") if line.strip()]
    if len(lines) != frames or not lines:
        raise InputError(f"the header declares {frames} frames and the file holds {len(lines)}")
    if step <= 0:
        raise InputError(f"Frame Time is {step}")
    values = number_lines(lines, sum(len(joint.channels) for joint in joints), "frame").T

    skeleton = Skeleton(np.array([j.parent for j in joints]), np.array([j.offset for j in joints]))
    translations = np.repeat(skeleton.offsets[:, :, None], frames, axis=2)
    rotations = np.empty((len(joints), 3, 3, frames))
    for index, joint in enumerate(joints):
        axes, columns = [], []
        for name, column in joint.channels.items():
            if name.endswith("position"):
                # Exporters write the whole translation here, so it replaces the offset.
                translations[index, "xyz".index(name[0])] = values[column]
            else:
                axes.append("xyz".index(name[0]))
                columns.append(column)
        rotations[index] = euler_rotation(axes, np.radians(values[columns]))
    positions, rotations = forward_kinematics(skeleton.parents, rotations, translations)
    return Motion(positions, tuple(j.name for j in joints), 1 / step, skeleton=skeleton, rotations=rotations)


def _parse_hierarchy(text: str) -> list[_Joint]:
    joints: list[_Joint] = []
    open_joints: list[int] = []
    columns = 0
    for line in filter(str.strip, re.sub(r"([{}])", r"\n\1\n", text).split("\n")):
        keyword, *words = line.split()
        keyword = keyword.upper()
        if keyword == "ROOT" and joints:
            raise InputError("there is more than one skeleton: export one person to a file")
        if keyword == "ROOT" or (keyword in ("JOINT", "END") and open_joints):
            parent = open_joints[-1] if open_joints else -1
            joints.append(
                _Joint(f"{joints[parent].name}_end" if keyword == "END" else " ".join(words), parent)
            )
            check_limit("joints", len(joints))
        elif not joints or keyword.startswith("#"):
            continue
        elif keyword == "{":
            open_joints.append(len(joints) - 1)
            check_limit("levels of nesting", len(open_joints))
        elif keyword == "}" and open_joints:
            open_joints.pop()
        elif keyword == "OFFSET" and open_joints[-1:] == [len(joints) - 1]:
            joints[-1].offset = [number(word, f"an offset of {joints[-1].name}") for word in words]
        elif keyword == "CHANNELS" and open_joints[-1:] == [len(joints) - 1]:
            names = [word.lower() for word in words[1:]]
            if words[:1] != [str(len(set(names)))] or not all(map(CHANNEL.fullmatch, names)):
                raise InputError(f"cannot read the channels of {joints[-1].name}: {line.strip()[:80]!r}")
            joints[-1].channels = {name: columns + index for index, name in enumerate(names)}
            columns += len(names)
        else:
            raise InputError(f"unexpected {line.strip()[:40]!r} in the hierarchy")
    if not joints or open_joints:
        raise InputError("the hierarchy has no ROOT, or a brace that is not closed")
    for joint in joints:
        if len(joint.offset) != 3:
            raise InputError(f"{joint.name} has no OFFSET of three numbers")
    return joints
