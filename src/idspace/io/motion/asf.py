"""Acclaim skeleton files."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError, reading
from idspace.io.limits import check_limit
from idspace.io.motion.model import euler_rotation
from idspace.io.text import number, read_text

Fields = dict[str, list[str]]
INCH = 0.0254
DEGREES_OF_FREEDOM = {"tx", "ty", "tz", "rx", "ry", "rz"}


@dataclass(frozen=True)
class Bone:
    name: str
    parent: int
    offset: Array  # (3,)
    frame: Array  # (3, 3): the axes that its angles turn about
    dof: list[str]


@dataclass(frozen=True)
class Asf:
    bones: list[Bone]  # the root first, each after its parent
    unit: float | None  # metres
    degrees: bool


def find_asf(amc: Path) -> Path:
    """The skeleton named like the AMC file or like its prefix, else the only one beside it."""
    beside = [path for path in amc.parent.glob("*.[aA][sS][fF]") if not path.name.startswith(".")]
    named = [p for p in beside if re.match(re.escape(p.stem) + r"($|[\W_])", amc.stem, re.IGNORECASE)]
    if named:
        return max(named, key=lambda path: len(path.stem))
    if len(beside) != 1:
        raise InputError(f"no skeleton: {len(beside)} .asf files lie beside it, and none is named like it")
    return beside[0]


def read_asf(path: Path) -> Asf:
    try:
        with reading(path):
            return _parse(read_text(path, errors="replace"))
    except InputError as error:
        raise InputError(f"its skeleton {path.name}: {error.cause}") from error


@lru_cache(maxsize=8)  # one skeleton serves many walks
def _parse(text: str) -> Asf:
    parts = re.split(r"(?m)^[ \t]*:(\w+)", re.sub(r"#.*", "", text).lower())
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    if missing := {"root", "bonedata", "hierarchy"} - set(sections):
        raise InputError(f"no :{min(missing)} section")
    units, root = _fields(sections.get("units", "")), _fields(sections["root"])
    degrees = units.get("angle") != ["rad"]
    blocks = [_fields(block) for block in re.split(r"(?m)^[ \t]*begin\b", sections["bonedata"])[1:]]
    check_limit("joints", len(blocks))
    unplaced = {" ".join(block.get("name", [])): block for block in blocks}

    root["axis"] = root.get("orientation", ["0"] * 3) + root.get("axis", ["xyz"])
    root["dof"] = root.get("order", [])
    bones = [_bone("root", -1, np.zeros(3), root, degrees)]
    children: Fields = {}
    for parent, *names in filter(None, map(str.split, sections["hierarchy"].split("\n"))):
        children.setdefault(parent, []).extend(names)
    for index, bone in enumerate(bones):
        for name in children.get(bone.name, []):
            if name not in unplaced:
                raise InputError(f"the hierarchy names {name!r} twice, or it is no bone")
            fields = unplaced.pop(name)
            offset = _numbers(fields, "direction", 3, name) * _numbers(fields, "length", 1, name)
            bones.append(_bone(name, index, offset, fields, degrees))
    if unplaced:
        raise InputError(f"the hierarchy does not join {min(unplaced)!r} to the root")

    # Lengths are inches times this factor. Files that leave it at 1 are in any unit.
    factor = _numbers(units, "length", 1, "units")[0] if "length" in units else 1
    if factor <= 0:
        raise InputError(f"the length unit is {factor}")
    return Asf(bones, None if factor == 1 else float(INCH / factor), degrees)


def _bone(name: str, parent: int, offset: Array, fields: Fields, degrees: bool) -> Bone:
    angles, order = _numbers(fields, "axis", 3, name), "".join(fields["axis"][3:])
    dof = fields.get("dof", [])
    if sorted(order) != list("xyz") or not set(dof) <= DEGREES_OF_FREEDOM:
        raise InputError(f"cannot read the axis order or degrees of freedom of {name}")
    axes = ["xyz".index(letter) for letter in reversed(order)]
    frame = euler_rotation(axes, (np.radians(angles) if degrees else angles)[axes, None])[..., 0]
    return Bone(name, parent, offset, frame, dof)


def _fields(block: str) -> Fields:
    return {words[0]: words[1:] for words in map(str.split, block.split("\n")) if words}


def _numbers(fields: Fields, key: str, count: int, owner: str) -> Array:
    words = fields.get(key, [])[:count]
    if len(words) < count:
        raise InputError(f"{owner} has no {key}")
    return np.array([number(word, f"the {key} of {owner}") for word in words])
