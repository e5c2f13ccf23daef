"""Acclaim motion files, posed on their skeleton."""

import re
import warnings
from contextlib import suppress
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
    header, *texts = re.split(r"\n[ \t]*\d+[ \t]*(?=\n)", "\n" + read_text(path, errors="replace").lower())
    if not texts:
        raise InputError("there are no frames")
    check_motion_size(len(texts), len(asf.bones))
    rate = re.search(r":samples-per-second\s+(\S+)", header)
    degrees = ":degrees" in header or (asf.degrees and ":radians" not in header)
    channels = _parse_frames(texts, asf.bones)

    frames = len(texts)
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


def _parse_frames(frames: list[str], bones: list[Bone]) -> dict[str, Array]:
    """Each moving bone's values, (degrees of freedom, frames)."""
    widths = {bone.name: len(bone.dof) for bone in bones if bone.dof}
    if "root" not in widths:
        raise InputError("the root does not move: its skeleton gives it no order of channels")
    order = [words[0] for words in map(str.split, frames[0].split("\n")) if words]
    if sorted(order) == sorted(widths):
        # Frames nearly always share one layout, and are then one table for NumPy's parser.
        layout = [
            (f"{name} {part}", *form)
            for name in order
            for part, form in (("name", [f"U{len(name) + 1}"]), ("values", [float, (widths[name],)]))
        ]
        with suppress(ValueError), warnings.catch_warnings(action="ignore"):
            table = np.loadtxt(
                [frame.replace("\n", " ") for frame in frames], np.dtype(layout), comments=None, ndmin=1
            )
            channels = {name: table[f"{name} values"].T for name in order}
            sound = (
                (table[f"{name} name"] == name).all() and np.isfinite(channels[name]).all() for name in order
            )
            if len(table) == len(frames) and all(sound):
                return channels
    rows = [_frame_values(frame, number, widths) for number, frame in enumerate(frames, 1)]
    return {
        name: number_lines([row[name] for row in rows], width, f"{name} in frame").T
        for name, width in widths.items()
    }


def _frame_values(frame: str, number: int, widths: dict[str, int]) -> dict[str, str]:
    lines = [words for words in map(str.split, frame.split("\n")) if words and words[0][0] != "#"]
    values = {words[0]: " ".join(words[1:]) for words in lines}
    if odd := set(values) ^ set(widths):
        name = min(odd)[:40]
        raise InputError(
            f"frame {number} "
            + (f"lacks {name}" if name in widths else f"has {name!r}, which the skeleton does not move")
        )
    if len(lines) != len(values):
        raise InputError(f"frame {number} has a bone twice")
    return values
