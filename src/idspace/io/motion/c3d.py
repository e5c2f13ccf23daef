"""The points of a C3D file."""

import math
from collections import Counter
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError
from idspace.io.content import check_signature
from idspace.io.limits import check_motion_size
from idspace.io.motion.c3d_header import BLOCK, Header, Parameters, Processor, read_header
from idspace.io.motion.markers import mark_lost
from idspace.io.motion.model import Motion
from idspace.io.motion.units import METRES
from idspace.notes import note

POINT_VALUES = 4  # x, y, z and a residual, which is negative where the point is lost
LARGEST_COUNT = 0xFFFF  # of frames, in the header's 16 bits
READ_BYTES = 2**18  # at a time; most of a frame may be analog data, which is not kept
# Model outputs are stored as points, but they are no positions. These parameters list them.
OUTPUTS = "ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS"
OUTPUT_UNITS = {"deg", "degrees", "rad", "n", "nm", "nmm", "n.m", "n.mm", "w", "n/kg", "nm/kg", "w/kg"}


@dataclass(frozen=True)
class _Frames:
    """Where the frames are, and how they are stored."""

    processor: Processor
    start: int  # in bytes
    points: int
    values: int  # in each frame: those of the points, and then the analog ones
    scale: float  # of integers; negative for floats

    @property
    def size(self) -> int:
        """Bytes in a frame."""
        return self.values * (4 if self.scale < 0 else 2)

    def decode(self, data: bytes) -> Array:
        """The positions in some whole frames: (frames, points, 3)."""
        if self.scale < 0:
            values, factor = self.processor.floats(data), 1.0
        else:
            values, factor = self.processor.integers(data, signed=True), self.scale
        of_points = values.reshape(-1, self.values)[:, : POINT_VALUES * self.points]
        points = of_points.reshape(-1, self.points, POINT_VALUES)
        positions: Array = points[..., :3].astype(float) * factor
        positions[points[..., 3] < 0] = np.nan
        return positions


def read_c3d(path: Path) -> Motion:
    """Read the markers of a C3D file, in the file's own unit."""
    check_signature(path)
    with path.open("rb") as file:
        header = read_header(file)
        stored = _storage(header)
        names = _point_names(header.parameters, stored.points)
        units = _point_units(header.parameters, stored.points)
        markers = _markers(header.parameters, names, units)
        count = _frame_count(file, path.stat().st_size, header, stored)
        check_motion_size(count, len(markers))

        positions = np.empty((count, len(markers), 3))
        at_a_time = max(1, READ_BYTES // stored.size)
        file.seek(stored.start)
        for first in range(0, count, at_a_time):
            block = positions[first : first + at_a_time]
            block[:] = stored.decode(file.read(len(block) * stored.size))[:, markers]

    mark_lost(positions)
    unit = _to_one_unit(positions, [units[index] for index in markers])
    joints = tuple(names[index] for index in markers)
    rate = header.parameters.number("POINT:RATE") or header.rate
    if not rate > 0:
        return Motion(positions, joints, math.nan, unit, why_no_rate="the file gives no rate")
    return Motion(positions, joints, rate, unit)


def _storage(header: Header) -> _Frames:
    """Where the header and the parameters disagree, the parameters are trusted, as ezc3d trusts them."""
    parameters = header.parameters
    points = int(parameters.number("POINT:USED")) or header.points
    if points <= 0:
        raise InputError("this C3D file holds no markers, only analog data such as forces, or rotations")
    check_motion_size(0, points)

    scale = parameters.number("POINT:SCALE") or header.scale
    if not math.isfinite(scale) or scale == 0:
        raise InputError(f"not a readable C3D file: the scale of its points is {scale}")
    if header.scale < 0:  # only the header's sign is always set for floats
        scale = header.scale
    elif header.scale > 0:
        scale = abs(scale)

    block = header.data_block or int(parameters.number("POINT:DATA_START"))
    if block < 2:
        raise InputError("not a readable C3D file: it does not say where its frames start")
    values = POINT_VALUES * points + _analog_values(header)
    return _Frames(header.processor, header.offset + (block - 1) * BLOCK, points, values, scale)


def _analog_values(header: Header) -> int:
    """How many analog values follow the points of each frame."""
    parameters = header.parameters
    if not parameters.numbers("ANALOG:USED"):
        return header.analog_values
    channels = int(parameters.number("ANALOG:USED"))
    if channels <= 0:
        return 0
    if header.analog_values and header.analog_values % channels == 0:
        return header.analog_values
    point_rate = parameters.number("POINT:RATE")
    if point_rate <= 0:
        return header.analog_values
    samples = max(0, round(parameters.number("ANALOG:RATE") / point_rate))
    return channels * samples


def _frame_count(file: BinaryIO, file_size: int, header: Header, stored: _Frames) -> int:
    end = file_size
    rotations_start = header.offset + (int(header.parameters.number("ROTATION:DATA_START")) - 1) * BLOCK
    if rotations_start > stored.start:
        end = min(end, rotations_start)
    held = max(0, end - stored.start) // stored.size
    if not held:
        raise InputError("the file holds no frames: it is cut short, or its header is damaged")

    declared = _declared_frames(header)
    if declared is not None and declared <= held:
        return declared
    held = _without_padding(file, stored, held)
    if declared is not None:
        note(f"the header declares {declared:,} frames, and the {held:,} that the file holds were read")
    return held


def _declared_frames(header: Header) -> int | None:
    """The number of frames, or None if the file does not say. Long files give it in one of three ways."""
    parameters = header.parameters
    count = int(parameters.number("POINT:FRAMES"))
    if count > LARGEST_COUNT:  # as a float
        return count
    if LARGEST_COUNT not in (count, header.last_frame):
        in_header = header.last_frame - header.first_frame + 1
    else:
        in_header = 0

    long_count = int(parameters.number("POINT:LONG_FRAMES"))
    first = parameters.numbers("TRIAL:ACTUAL_START_FIELD")
    last = parameters.numbers("TRIAL:ACTUAL_END_FIELD")
    if len(first) == len(last) == 2:  # each is a low and a high 16 bits
        long_count = max(long_count, int(last[0] - first[0] + (last[1] - first[1]) * 2**16) + 1)
    if long_count >= LARGEST_COUNT:
        return long_count
    if 0 < count < LARGEST_COUNT:
        return count
    return in_header if in_header > 0 else None


def _without_padding(file: BinaryIO, stored: _Frames, frames: int) -> int:
    """`frames`, less those that are only the zeros which fill the last block."""
    tail = min(frames - 1, BLOCK // stored.size)
    file.seek(stored.start + (frames - tail) * stored.size)
    filled = len(file.read(tail * stored.size).rstrip(b"\0"))
    return frames - tail + math.ceil(filled / stored.size)


def _point_names(parameters: Parameters, points: int) -> list[str]:
    """A name for each point, with a colon after its subject's prefix. Unlabelled ones get Vicon's *N."""
    labels = parameters.words("POINT:LABELS")[:points]
    names = labels + [f"*{index}" for index in range(len(labels), points)]
    prefixes = [prefix for prefix in parameters.words("SUBJECTS:LABEL_PREFIXES") if prefix]
    if len(prefixes) < 2:
        return names
    for index, name in enumerate(names):
        prefix = max((each for each in prefixes if name.startswith(each)), key=len, default="")
        if prefix and ":" not in name:
            names[index] = f"{prefix.rstrip('_-.')}:{name.removeprefix(prefix)}"
    return names


def _point_units(parameters: Parameters, points: int) -> list[str]:
    """Each point's unit. Most files give one for all, and some give one for each."""
    units = [unit.lower() for unit in parameters.words("POINT:UNITS")]
    if units == ["m", "m"] and points != len(units):  # "mm", stored as two strings of one letter
        units = ["mm"]
    given = [unit for unit in units if unit] or [""]
    units = (units + [""] * points)[:points]
    return [unit or given[0] for unit in units]


def _markers(parameters: Parameters, names: list[str], units: list[str]) -> list[int]:
    """The points that are positions."""
    outputs = set()
    for group in OUTPUTS:
        outputs.update(parameters.words(f"POINT:{group}"))
    outputs.discard("")
    markers = []
    for index, name in enumerate(names):
        if name not in outputs and units[index] not in OUTPUT_UNITS:
            markers.append(index)
    if not markers:
        raise InputError("this C3D file holds no markers, only a model's angles and forces")
    return markers


def _to_one_unit(positions: Array, units: list[str]) -> str | None:
    """Convert the points, in place, to the unit that most of them have, and return it."""
    ((common, _),) = Counter(units).most_common(1)
    for index, unit in enumerate(units):
        if unit != common and unit in METRES and common in METRES:
            positions[:, index] *= METRES[unit] / METRES[common]
    return common or None
