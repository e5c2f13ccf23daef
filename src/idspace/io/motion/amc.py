"""Acclaim motion files, posed on their skeleton."""

import re
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.limits import check_motion_size
from idspace.io.motion.asf import Bone, find_asf, read_asf
from idspace.io.motion.model import Motion, Skeleton, euler_rotation, forward_kinematics
from idspace.io.text import number, number_lines, read_text

DEFAULT_RATE = 120.0  # the format has no rate; this is the CMU database's


def read_amc(path: Path) -> Motion:
    asf = read_asf(find_asf(path))
    text = read_text(path, errors="replace").lower()
    first = re.search(r"(?m)^[ \t]*\d+[ \t]*$", text)
    if first is None:
        raise InputError("there are no frames")
    header = text[: first.start()]
    rate = re.search(r":samples-per-second\s+(\S+)", header)
    degrees = ":degrees" in header or (asf.degrees and ":radians" not in header)
    channels = _parse_frames(text[first.start() :], asf.bones)

    frames = channels["root"].shape[1]
    skeleton = Skeleton(np.array([b.parent for b in asf.bones]), np.array([b.offset for b in asf.bones]))
    translations = np.repeat(skeleton.offsets[:, :, None], frames, axis=2)
    rotations = np.empty((len(asf.bones), 3, 3, frames))
    for index, bone in enumerate(asf.bones):
        values = channels.get(bone.name, np.empty((0, frames)))
        turns = [column for column, name in enumerate(bone.dof) if name[0] == "r"][::-1]
        for name, row in zip(bone.dof, values, strict=True):
            if name[0] == "t":
                translations[index, "xyz".index(name[1])] += row
        angles = np.radians(values[turns]) if degrees else values[turns]
        turn = euler_rotation(["xyz".index(bone.dof[column][1]) for column in turns], angles)
        rotations[index] = (np.kron(bone.frame, bone.frame) @ turn.reshape(9, -1)).reshape(3, 3, -1)
    positions, rotations = forward_kinematics(skeleton.parents, rotations, translations, bone_ends=True)
    return Motion(
        positions,
        tuple(bone.name for bone in asf.bones),
        number(rate[1], "the rate") if rate else DEFAULT_RATE,
        asf.unit,
        skeleton=skeleton,
        rotations=rotations,
    )


def _parse_frames(text: str, bones: list[Bone]) -> dict[str, Array]:
    """Each moving bone's values, (degrees of freedom, frames)."""
    widths = {bone.name: len(bone.dof) for bone in bones if bone.dof}
    lines = [line for line in map(str.strip, text.split("\n")) if line and line[0] != "#"]
    step = len(widths) + 1
    counters = lines[::step]
    check_motion_size(len(counters), len(bones))
    for index, counter in enumerate(counters):
        if not counter.isdigit() or (index + 1) * step > len(lines):
            raise InputError(f"near frame {index + 1}, the lines are not one for each bone of the skeleton")
    by_bone: dict[str, list[str]] = {name: [] for name in widths}
    del lines[::step]
    try:
        for name, values in (line.split(None, 1) for line in lines):
            by_bone[name].append(values)
    except KeyError as error:
        raise InputError(f"the skeleton has no moving bone {error}") from None
    except ValueError:
        raise InputError("a bone has no values in one of the frames") from None
    channels = {}
    for name, rows in by_bone.items():
        if len(rows) != len(counters):
            raise InputError(f"{name} has {len(rows)} lines in {len(counters)} frames")
        channels[name] = number_lines(rows, widths[name], f"{name} in frame").T
    if "root" not in channels:
        raise InputError("the root does not move: its skeleton gives it no order of channels")
    return channels
