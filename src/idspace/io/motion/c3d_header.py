"""The header and parameters of a C3D file, whose layout is described at https://www.c3d.org.

The libraries are not used: `c3d` refuses many real files, and `ezc3d` can crash or hang the process on a
damaged one and takes ten times the memory of its result. The tests compare this reader with `ezc3d`.
"""

import math
from dataclasses import dataclass, field
from typing import BinaryIO

import numpy as np

from idspace.arrays import Array
from idspace.errors import InputError

BLOCK = 512  # bytes; sections start on blocks, which are numbered from 1
KEY = 0x50  # the second byte of every C3D file
MOST_PARAMETER_BLOCKS = 1024  # the format allows 255, and some writers exceed that
INTEL, DEC, MIPS = 84, 85, 86  # the processor types
TEXT, BYTE, INTEGER, FLOAT = -1, 1, 2, 4  # the types of a parameter; each is also its size in bytes


@dataclass(frozen=True)
class Processor:
    """How numbers are stored: Intel's are little-endian, MIPS's big-endian, and DEC's floats its own."""

    kind: int

    def integers(self, data: bytes, signed: bool = False) -> Array:
        """The 16-bit integers in `data`."""
        order = ">" if self.kind == MIPS else "<"
        return np.frombuffer(data, order + ("i2" if signed else "u2"))

    def floats(self, data: bytes) -> Array:
        """The 32-bit floats in `data`."""
        if self.kind != DEC:
            return np.frombuffer(data, ">f4" if self.kind == MIPS else "<f4")
        # With its two halves swapped, a DEC float reads as an IEEE float of four times its value.
        halves = np.frombuffer(data, "<u2").reshape(-1, 2)
        swapped = np.ascontiguousarray(halves[:, ::-1])
        return np.asarray(swapped.view("<f4").ravel() / 4)


@dataclass
class Parameters:
    """A file's parameters by `GROUP:NAME`. Integers are unsigned, since all that we use are counts."""

    numeric: dict[str, Array] = field(default_factory=dict)
    textual: dict[str, list[str]] = field(default_factory=dict)

    def numbers(self, name: str) -> list[float]:
        """The finite values of a parameter; none if it is absent."""
        return [float(value) for value in self.numeric.get(name, []) if math.isfinite(value)]

    def number(self, name: str, default: float = 0) -> float:
        """The first value of a parameter."""
        values = self.numbers(name)
        return values[0] if values else default

    def words(self, name: str) -> list[str]:
        """The strings of a parameter. One holds at most 255, and NAME2, NAME3 and so on hold the rest."""
        words = list(self.textual.get(name, []))
        part = 2
        while f"{name}{part}" in self.textual:
            words += self.textual[f"{name}{part}"]
            part += 1
        return words


@dataclass(frozen=True)
class Header:
    """What the first block says, and the parameters, which repeat much of it."""

    processor: Processor
    offset: int  # bytes before the first block
    points: int
    analog_values: int  # in each frame, over all channels
    first_frame: int
    last_frame: int
    scale: float  # of integer coordinates; negative if they are floats
    data_block: int
    rate: float
    parameters: Parameters


def read_header(file: BinaryIO) -> Header:
    """Read all that comes before the frames."""
    start = file.read(MOST_PARAMETER_BLOCKS * BLOCK)
    data = start.lstrip(b"\0")  # some Vicon files begin with zeros
    if len(data) < BLOCK or data[1] != KEY:
        raise InputError("not a readable C3D file: it does not begin with a C3D header")
    section = data[(data[0] - 1) * BLOCK :]
    if len(section) < 4:
        raise InputError("not a readable C3D file: it is cut short before its parameters")
    if section[3] not in (INTEL, DEC, MIPS):
        raise InputError(f"not a readable C3D file: its processor type is {section[3]}, which is unknown")

    processor = Processor(section[3])
    words = processor.integers(data[:24]).tolist()
    floats = processor.floats(data[:24]).tolist()
    data_block = words[8]
    if data_block > data[0]:
        section = section[: (data_block - data[0]) * BLOCK]
    return Header(
        processor,
        offset=len(start) - len(data),
        points=words[1],
        analog_values=words[2],
        first_frame=words[3],
        last_frame=words[4],
        scale=floats[3],
        data_block=data_block,
        rate=floats[5],
        parameters=_parse_parameters(section, processor),
    )


def _parse_parameters(section: bytes, processor: Processor) -> Parameters:
    """Follow the chain of records. Each is a name's length, a group's number, the name, and a link."""
    groups: dict[int, str] = {}
    records = []
    at = 4
    while at + 2 <= len(section):
        length, group = np.frombuffer(section, np.int8, 2, at).tolist()
        link_at = at + 2 + abs(length)  # a negative length marks the record as locked
        if length == 0 or link_at + 2 > len(section):
            break
        name = _decode(section[at + 2 : link_at]).upper()
        if group < 0:
            groups.setdefault(-group, name)
        else:
            records.append((group, name, link_at + 2))
        link = int(processor.integers(section[link_at : link_at + 2])[0])
        if link == 0:
            break
        at = link_at + link

    # A group may be named after its parameters. Of a repeated parameter the last counts, as in ezc3d.
    parameters = Parameters()
    for group, name, value_at in records:
        if groups.get(group) in ("POINT", "ANALOG", "TRIAL", "SUBJECTS", "ROTATION"):
            _add_value(parameters, f"{groups[group]}:{name}", memoryview(section)[value_at:], processor)
    return parameters


def _add_value(parameters: Parameters, name: str, record: memoryview, processor: Processor) -> None:
    """Decode a type, a number of dimensions, their sizes and the values. A damaged value is passed over."""
    if len(record) < 2:
        return
    kind = int.from_bytes(record[:1], signed=True)
    values_at = 2 + record[1]
    shape = list(record[2:values_at])
    size = abs(kind) * math.prod(shape)
    if values_at + size > len(record):
        return
    data = bytes(record[values_at : values_at + size])
    if kind == TEXT:
        length = max(shape[0], 1) if shape else 1  # of each string
        parameters.textual[name] = [_decode(data[at : at + length]) for at in range(0, size, length)]
    elif kind == BYTE:
        parameters.numeric[name] = np.frombuffer(data, np.uint8)
    elif kind == INTEGER:
        parameters.numeric[name] = processor.integers(data)
    elif kind == FLOAT:
        parameters.numeric[name] = processor.floats(data)


def _decode(data: bytes) -> str:
    return data.decode(errors="replace").strip(" \0")
