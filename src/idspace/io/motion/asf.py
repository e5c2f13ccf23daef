"""Acclaim skeleton files."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError, reading
from idspace.io.limits import check_limit
from idspace.io.motion.model import euler_rotation
from idspace.io.numbers import printed_number
from idspace.io.text import read_text

type Fields = dict[str, list[str]]  # the first word of each line, and the words after it
INCH = 0.0254  # metres
DEGREES_OF_FREEDOM = {"tx", "ty", "tz", "rx", "ry", "rz"}


@dataclass(frozen=True)
class Bone:
    """One bone of a skeleton.

    Attributes
    ----------
    name : str
    parent : int
        The index of its parent, and -1 for the root.
    offset : ndarray of shape (3,)
        From its start to its end, at rest.
    frame : ndarray of shape (3, 3)
        The axes that its angles turn about.
    dof : list of str
        Its degrees of freedom, in the order of its values in a motion file.
    """

    name: str
    parent: int
    offset: Array
    frame: Array
    dof: list[str]

    @cached_property
    def frame_squared(self) -> Array:
        """The Kronecker square of `frame`, which takes a flattened rotation out of the bone's axes."""
        return np.kron(self.frame, self.frame)


@dataclass(frozen=True)
class Asf:
    """A skeleton.

    Attributes
    ----------
    bones : list of Bone
        The root first, and each after its parent.
    unit : float or None
        The length of its unit in metres, if it gives one.
    degrees : bool
        Whether its angles are in degrees, not radians.
    """

    bones: list[Bone]
    unit: float | None
    degrees: bool


def find_asf(amc: Path) -> Path:
    """The skeleton named like the AMC file or like its prefix, else the only one beside it."""
    beside = [path for path in amc.parent.glob("*.[aA][sS][fF]") if not path.name.startswith(".")]
    named = []
    for path in beside:
        if re.match(re.escape(path.stem) + r"($|[\W_])", amc.stem, re.IGNORECASE):
            named.append(path)
    if named:
        return max(named, key=lambda path: len(path.stem))
    if len(beside) != 1:
        raise InputError(f"no skeleton: {len(beside)} .asf files lie beside it, and none is named like it")
    return beside[0]


def read_asf(path: Path) -> Asf:
    """Read a skeleton. Errors are worded as faults of the motion file that needs it."""
    try:
        with reading(path):
            return _parse(read_text(path, errors="replace"))
    except InputError as error:
        raise InputError(f"its skeleton {path.name}: {error.cause}") from error


@lru_cache(maxsize=8)  # one skeleton serves many walks
def _parse(text: str) -> Asf:
    without_comments = re.sub(r"#.*", "", text).lower()
    parts = re.split(r"(?m)^[ \t]*:(\w+)", without_comments)
    sections = dict(zip(parts[1::2], parts[2::2], strict=True))
    for name in ("bonedata", "hierarchy", "root"):
        if name not in sections:
            raise InputError(f"no :{name} section")
    units = _fields(sections.get("units", ""))
    degrees = not " ".join(units.get("angle", [])).startswith("rad")
    return Asf(_bones(sections, degrees), _length_unit(units), degrees)


def _length_unit(units: Fields) -> float | None:
    """Lengths are inches times a factor. Files that leave it at 1 are in any unit."""
    factor = _numbers(units, "length", 1, "units")[0] if "length" in units else 1
    if factor <= 0:
        raise InputError(f"the length unit is {factor}")
    return None if factor == 1 else float(INCH / factor)


def _bones(sections: dict[str, str], degrees: bool) -> list[Bone]:
    blocks = re.split(r"(?m)^[ \t]*begin\b", sections["bonedata"])[1:]
    check_limit("joints", len(blocks))
    unplaced = {}
    for block in blocks:
        fields = _fields(block)
        unplaced[" ".join(fields.get("name", []))] = fields

    children: Fields = {}
    for line in sections["hierarchy"].split("\n"):
        if line.strip():
            parent, *names = line.split()
            children.setdefault(parent, []).extend(names)

    # The root says under other keys what a bone says under "axis" and "dof".
    root = _fields(sections["root"])
    root["axis"] = root.get("orientation", ["0", "0", "0"]) + root.get("axis", ["xyz"])
    root["dof"] = root.get("order", [])
    bones = [_bone("root", -1, np.zeros(3), root, degrees)]
    for index, bone in enumerate(bones):  # the list grows as children are found
        for name in children.get(bone.name, []):
            if name not in unplaced:
                raise InputError(f"the hierarchy names {name!r} twice, or it is no bone")
            fields = unplaced.pop(name)
            offset = _numbers(fields, "direction", 3, name) * _numbers(fields, "length", 1, name)
            bones.append(_bone(name, index, offset, fields, degrees))
    if unplaced:
        raise InputError(f"the hierarchy does not join {min(unplaced)!r} to the root")
    return bones


def _bone(name: str, parent: int, offset: Array, fields: Fields, degrees: bool) -> Bone:
    angles = _numbers(fields, "axis", 3, name)
    if degrees:
        angles = np.radians(angles)
    order = "".join(fields["axis"][3:])
    dof = fields.get("dof", [])
    if sorted(order) != list("xyz") or not set(dof) <= DEGREES_OF_FREEDOM:
        raise InputError(f"cannot read the axis order or degrees of freedom of {name}")
    axes = ["xyz".index(letter) for letter in reversed(order)]
    frame = euler_rotation(axes, angles[axes, None])[..., 0]
    return Bone(name, parent, offset, frame, dof)


def _fields(block: str) -> Fields:
    fields = {}
    for line in block.split("\n"):
        if line.strip():
            key, *words = line.split()
            fields[key] = words
    return fields


def _numbers(fields: Fields, key: str, count: int, owner: str) -> Array:
    words = fields.get(key, [])[:count]
    if len(words) < count:
        raise InputError(f"{owner} has no {key}")
    return np.array([printed_number(word, f"the {key} of {owner}") for word in words])
