"""C3D files as laboratories' programs write them, built here byte by byte."""

import struct

import ezc3d
import numpy as np
import pytest
from helpers import markers, read_with_notes
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import idspace
from idspace.io import read_motion

INTEL, DEC, MIPS = 84, 85, 86
WALK = markers(seconds=0.4)
NAMES = list(WALK)
MILLIMETRES = 1000 * np.stack(list(WALK.values()), axis=1)


def integers(values, processor):
    return np.asarray(values).astype(int).astype(">u2" if processor == MIPS else "<u2").tobytes()


def floats(values, processor):
    if processor != DEC:
        return np.asarray(values, ">f4" if processor == MIPS else "<f4").tobytes()
    return np.asarray(4 * np.ravel(values), "<f4").view("<u2").reshape(-1, 2)[:, ::-1].tobytes()


def record(group, name, body, processor):
    body += b"\0"  # an empty description
    return struct.pack("bb", len(name), group) + name.encode() + integers([len(body) + 2], processor) + body


def value_bytes(value, processor):
    if isinstance(value, str):
        return struct.pack("bBB", -1, 1, len(value)) + value.encode()
    if isinstance(value, float):
        return struct.pack("bB", 4, 0) + floats([value], processor)
    if isinstance(value, int):
        return struct.pack("bB", 2, 0) + integers([value], processor)
    if isinstance(value, tuple):
        return struct.pack("bBB", 2, 1, len(value)) + integers(value, processor)
    length = max(map(len, value))
    return struct.pack("bBBB", -1, 2, length, len(value)) + "".join(v.ljust(length) for v in value).encode()


def padded(data):
    return data + b"\0" * (-len(data) % 512)


def build(
    path, points=MILLIMETRES, names=NAMES, processor=INTEL, scale=-1.0, analog=0, first=1, extra=(), **header
):
    """`extra` holds (GROUP:NAME, value) pairs. They follow the usual parameters, and so override them."""
    frames, count, _ = points.shape
    usual = {
        "POINT:USED": count,
        "POINT:SCALE": scale,
        "POINT:RATE": 50.0,
        "POINT:FRAMES": min(frames, 65535),
        "POINT:UNITS": "mm",
        "POINT:LABELS": names[:255],
        "ANALOG:USED": analog,
        "ANALOG:RATE": 100.0 if analog else 0.0,
    }
    if len(names) > 255:
        usual["POINT:LABELS2"] = names[255:]
    groups = ["POINT", "ANALOG", "TRIAL", "SUBJECTS"]
    section = bytes([1, 0x50, 1, processor])
    for number, group in enumerate(groups, 1):
        section += record(-number, group, b"", processor)
    for key, value in [*usual.items(), *extra]:
        group, name = key.split(":")
        section += record(groups.index(group) + 1, name, value_bytes(value, processor), processor)
    section = padded(section + b"\0\0")

    last = min(first + frames - 1, 65535)
    words = [count, header.get("analog_values", 2 * analog), first, last, 0]
    start = bytes([2, 0x50]) + integers(words, processor) + floats([scale], processor)
    start += integers([2 + len(section) // 512, 2 if analog else 0], processor) + floats([50], processor)

    residuals = -1.0 * np.isnan(points[..., :1])
    values = np.dstack([np.nan_to_num(points, nan=7) / abs(scale), residuals]).reshape(frames, -1)
    values = np.hstack([values, np.full((frames, 2 * analog), 99)])
    data = floats(values, processor) if scale < 0 else integers(values.round(), processor)
    path.write_bytes(padded(start) + section + padded(data))
    return path


@pytest.mark.parametrize("processor", [INTEL, DEC, MIPS])
@pytest.mark.parametrize("scale", [-1.0, 0.125])
@pytest.mark.parametrize("analog", [0, 3])
def test_every_processor_and_storage(tmp_path, processor, scale, analog):
    points = MILLIMETRES.copy()
    points[:3, 2] = np.nan
    extra = [("ANALOG:LABELS", list("abc")), ("ANALOG:OFFSET", (0, 0, 0))] if analog else []
    path = build(tmp_path / "a.c3d", points, processor=processor, scale=scale, analog=analog, extra=extra)
    motion = read_motion(path)
    assert (motion.joints, motion.rate, motion.unit) == (tuple(NAMES), 50, "mm")
    assert_allclose(motion.positions, points / 1000, atol=1e-4)
    if processor != MIPS and not analog:  # ezc3d reads no MIPS, and wants a scale for each channel
        assert_allclose(motion.positions, ezc3d.c3d(str(path))["data"]["points"][:3].T / 1000, atol=1e-6)


def test_a_file_that_ezc3d_writes(tmp_path):
    file = ezc3d.c3d()
    file["parameters"]["POINT"]["RATE"]["value"] = [50]
    file["parameters"]["POINT"]["LABELS"]["value"] = NAMES
    file["parameters"]["ANALOG"]["RATE"]["value"] = [500]
    file["parameters"]["ANALOG"]["LABELS"]["value"] = ["fx", "fy"]
    file["data"]["points"] = np.vstack([MILLIMETRES.T, np.ones_like(MILLIMETRES.T[:1])])
    file["data"]["analogs"] = np.ones((1, 2, 10 * len(MILLIMETRES)))
    file.write(str(tmp_path / "a.c3d"))
    assert_allclose(read_motion(tmp_path / "a.c3d").positions, MILLIMETRES / 1000, atol=1e-6)


@pytest.mark.parametrize(
    "quirk",
    [
        {"first": 0},
        {"first": 700},
        {"extra": [("POINT:UNITS", "mm"), ("POINT:RATE", 50.0)]},
        {"extra": [("POINT:UNITS", ["mm"] * len(NAMES))]},
        {"extra": [("POINT:UNITS", "")]},
        {"extra": [("POINT:RATE", 0.0), ("POINT:FRAMES", 0)]},
        {"extra": [("POINT:LABELS", [*NAMES, "spare", "labels"])]},
        {"extra": [("ANALOG:RATE", 1000.0)]},
        {"analog_values": 12},
        {"analog": 3, "analog_values": 0},
    ],
)
def test_quirks_of_real_writers_change_nothing(tmp_path, quirk):
    motion, notes = read_with_notes(build(tmp_path / "a.c3d", **quirk))
    assert (motion.joints, motion.rate, notes) == (tuple(NAMES), 50, [])
    assert_allclose(motion.positions, MILLIMETRES / 1000, atol=1e-6)


def test_zeros_before_the_header_are_skipped(tmp_path):
    path = build(tmp_path / "a.c3d")
    path.write_bytes(bytes(1024) + path.read_bytes())
    assert_allclose(read_motion(path).positions, MILLIMETRES / 1000, atol=1e-6)


def test_labels_go_on_in_a_second_parameter(tmp_path):
    names = [f"m{index}" for index in range(300)]
    points = MILLIMETRES[:, np.arange(300) % len(NAMES)]
    motion = read_motion(build(tmp_path / "a.c3d", points, names))
    assert motion.joints == tuple(names)
    assert_allclose(motion.positions, points / 1000, atol=1e-6)


@pytest.mark.parametrize(
    "extra",
    [
        [],
        [("POINT:LONG_FRAMES", 70001.0)],
        [("POINT:FRAMES", 70001.0)],
        [("TRIAL:ACTUAL_START_FIELD", (1, 0)), ("TRIAL:ACTUAL_END_FIELD", (70001 - 65536, 1))],
    ],
)
def test_a_long_file_gives_all_its_frames_and_none_of_its_padding(tmp_path, extra):
    points = MILLIMETRES[np.arange(70001) % len(MILLIMETRES), :3]
    motion = read_motion(build(tmp_path / "a.c3d", points, NAMES[:3], extra=extra))
    assert_allclose(motion.positions, points / 1000, atol=1e-6)


def test_each_point_may_have_its_own_unit_and_angles_are_no_markers(tmp_path):
    points = MILLIMETRES.copy()
    points[:, 0] /= 1000
    extra = [("POINT:UNITS", ["m"] + ["mm"] * (len(NAMES) - 2) + ["deg"]), ("POINT:FORCES", [NAMES[-2]])]
    motion = read_motion(build(tmp_path / "a.c3d", points, extra=extra))
    assert motion.joints == tuple(NAMES[:-2])
    assert_allclose(motion.positions, MILLIMETRES[:, :-2] / 1000, atol=1e-6)


def test_a_file_that_is_cut_short_gives_its_whole_frames(tmp_path):
    path = build(tmp_path / "a.c3d")
    path.write_bytes(path.read_bytes()[: 1024 + 16 * len(NAMES) * 7 + 30])
    motion, notes = read_with_notes(path)
    assert_allclose(motion.positions, MILLIMETRES[:7] / 1000, atol=1e-6)
    assert notes == ["the header declares 20 frames, and the 7 that the file holds were read"]


@pytest.mark.parametrize("mark", [":", "_"])
def test_one_of_two_subjects_can_be_chosen(tmp_path, mark):
    ann, bob = (1000 * np.stack(list(markers(person).values()), axis=1) for person in (0, 1))
    names = [f"{subject}{mark}{name}" for subject in ("Ann", "Bob") for name in NAMES]
    extra = [("SUBJECTS:LABEL_PREFIXES", [f"Ann{mark}", f"Bob{mark}"])]
    path = build(tmp_path / "a.c3d", np.hstack([ann, bob + 5000]), names, extra=extra)
    assert "several subjects (Ann, Bob): choose one with --subject" in idspace.inspect(path)[0]["error"]
    assert_allclose(read_motion(path, subject="bob").positions, bob / 1000 + 5, atol=1e-5)
    with pytest.raises(idspace.InputError, match="give --subject one of Ann, Bob"):
        read_motion(path, subject="Cy")


def test_a_file_of_forces_alone_says_so(tmp_path):
    path = build(tmp_path / "a.c3d", MILLIMETRES[:, :0], ["none"], analog=6)
    with pytest.raises(idspace.InputError, match="holds no markers"):
        read_motion(path)


@settings(max_examples=400)
@given(st.lists(st.tuples(st.integers(0, 23) | st.integers(512, 900), st.integers(0, 255)), max_size=4))
def test_a_damaged_header_gives_a_sound_result_or_a_message(tmp_path, changes):
    path = build(tmp_path / "a.c3d", analog=2)
    data = bytearray(path.read_bytes())
    for place, byte in changes:
        data[place] = byte
    path.write_bytes(data)
    try:
        motion = read_motion(path)
    except idspace.InputError as error:
        assert error.path == path
    else:
        assert motion.positions.shape[1:] == (len(motion.joints), 3)
        assert np.nanmax(np.abs(motion.positions)) < 1e7
