import re

import numpy as np
import pytest
from helpers import AMC, ASF, markers, read_with_notes, stacked, write_c3d, write_table, write_trc
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.spatial.transform import Rotation

from idspace import InputError
from idspace.demo.walkers import NAMES, simulate
from idspace.io import read_motion

pytestmark = pytest.mark.filterwarnings("ignore:No analog data")


@given(st.permutations("XYZ"), st.lists(st.integers(-180, 180), min_size=3, max_size=3))
def test_bvh_turns_in_the_order_of_its_channels(tmp_path, order, angles):
    channels = " ".join(f"{axis}rotation" for axis in order)
    (path := tmp_path / "a.bvh").write_text(
        f"HIERARCHY\nROOT a\n{{\nOFFSET 0 0 0\nCHANNELS 3 {channels}\nEnd Site {{ OFFSET 1 2 3 }}\n}}\n"
        f"MOTION\nFrames: 1\nFrame Time: 0.04\n{' '.join(map(str, angles))}\n"
    )
    expected = Rotation.from_euler("".join(order), angles, degrees=True).apply([1, 2, 3])
    assert_allclose(read_motion(path, unit="m").positions[0, 1], expected, atol=1e-12)


def test_bvh_gives_the_walk_that_was_written(tmp_path):
    (walk := simulate(0, 0)).write_bvh(tmp_path / "a.bvh")
    motion = read_motion(tmp_path / "a.bvh")
    assert (motion.unit, motion.unit_inferred, round(motion.rate)) == ("cm", True, 60)
    assert_allclose(
        motion.positions[:, [motion.joints.index(name) for name in NAMES]], walk.positions() / 100, atol=1e-4
    )
    assert motion.rotations.shape == (240, len(motion.skeleton.parents), 3, 3)


@pytest.mark.parametrize(
    "amc", [AMC, AMC.replace("thigh 20 -2 8\nshin 32", "# note\nSHIN 32\n\nthigh 20,0 -2 8")]
)
def test_amc_turns_each_bone_about_its_own_axes(tmp_path, amc):
    (tmp_path / "a.asf").write_text(ASF)
    (tmp_path / "other.asf").write_text("")
    (tmp_path / "a_01.amc").write_text(amc)

    def turn(*angles):
        return Rotation.from_euler("xyz", angles, degrees=True)

    thigh = turn(5, 10, 15) * turn(0, 0, 20) * turn(20, -2, 8) * turn(0, 0, 20).inv()
    shin = thigh * turn(10, -30, 20) * turn(32, 0, 0) * turn(10, -30, 20).inv()
    expected = np.cumsum([[1, 17.5, 2], thigh.apply([0, -7, 0]), shin.apply([0, -3, 4])], axis=0)
    assert_allclose(read_motion(tmp_path / "a_01.amc").positions[1], expected * 0.0254 / 0.45)


def test_amc_agrees_with_an_independent_reader(shared):
    reference = np.load(shared("formats") / "07_01_positions.npz")
    motion = read_motion(shared("cmu") / "07" / "07_01.amc")
    assert motion.joints[0] == "root"
    assert_allclose(
        motion.positions[:, [motion.joints.index(n) for n in reference["names"]]] / motion.unit,
        reference["positions"],
        atol=1e-9,
    )


@pytest.mark.parametrize(
    ("write", "name"), [(write_table, "a.csv"), (write_trc, "a.TRC"), (write_c3d, "a.c3d")]
)
def test_marker_files_keep_positions_and_bridge_only_short_gaps(tmp_path, write, name):
    points = markers()
    truth = np.stack(list(points.values()), axis=1)
    points["Head"][50:54] = points["Neck"][50:90] = np.nan
    truth[50:90, NAMES.index("Neck")] = np.nan
    motion = read_motion(write(tmp_path / name, points))
    assert (motion.joints, round(motion.rate, 3)) == (tuple(NAMES), 50)
    assert_allclose(motion.positions, truth, atol=5e-3)


@pytest.mark.parametrize(("unit", "size"), [("m", 1), ("cm", 0.01), ("mm", 0.001), ("in", 0.0254)])
def test_the_unit_is_inferred_from_the_size_of_the_body(tmp_path, unit, size):
    assert (
        read_motion(write_table(tmp_path / "a.csv", {name: p / size for name, p in markers().items()})).unit
        == unit
    )


@pytest.mark.parametrize(
    "save",
    [
        lambda text: "\ufeff" + text.replace("\n", "\r\n"),
        lambda text: text.replace(",", ";").replace(".", ","),
        lambda text: text.replace(",", "\t"),
        lambda text: text.replace(",", " , ").upper(),
        lambda text: "Trial 3, left belt\n\n" + text.replace("\n", "\n,,,\n", 3),
        lambda text: text.replace("time", "Time (s)").replace("_x", " X"),
    ],
)
def test_a_joint_table_reads_the_same_however_it_is_saved(tmp_path, save):
    clean = write_table(tmp_path / "clean.csv", markers(seconds=0.2))
    (tmp_path / "saved.csv").write_bytes(save(clean.read_text()).encode())
    assert_allclose(read_motion(tmp_path / "saved.csv").positions, read_motion(clean).positions)


def test_skipped_rows_do_not_speed_a_walk_up(tmp_path):
    clean = write_table(tmp_path / "clean.csv", markers())
    lines = clean.read_text().splitlines()
    (tmp_path / "a.csv").write_text("\n".join(lines[:40] + lines[41:80] + lines[84:]))
    assert_allclose(read_motion(tmp_path / "a.csv").positions, read_motion(clean).positions, atol=0.02)


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("a.csv", "time,a_x,a_y\n0,1,2\n", "lacks one of"),
        ("a.csv", "time,a_x,a_y,a_z\n0,1,2,3\n1,x,2,3\n", "line 3 is 'x'"),
        ("a.csv", "time,a_x,a_y,a_z\n0,1,2,3\n0,1,2,3\n", "does not rise, near line 3"),
        ("a.csv", "time,a_x,a_y,a_z\n0,1,2,3\n0,1,1,2,3\n", "line 3 has 5 cells"),
        ("a.amc", AMC, "no skeleton"),
        (
            "a.bvh",
            "ROOT a {\n" + "JOINT b {\n" * 200 + "MOTION Frames: 1 Frame Time: 1\n",
            "nesting; the limit",
        ),
        ("a.bvh", "ROOT a { OFFSET 0 0 0 }\nMOTION Frames: 999999999 Frame Time: 1\n", "frames; the limit"),
        ("a.c3d", "text", "not a readable C3D"),
        ("a.doc", "", "not a motion file"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, name, text, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=f"{name}: .*{cause}"):
        read_motion(tmp_path / name)


@pytest.mark.parametrize(
    ("write", "name"), [(write_table, "a.csv"), (write_trc, "a.trc"), (write_c3d, "a.c3d")]
)
@pytest.mark.parametrize(("factor", "unit"), [(0.001, "m"), (0.1, "cm")])
def test_a_declared_unit_that_makes_the_body_tiny_is_not_used(tmp_path, write, name, factor, unit):
    points = markers(seconds=0.2)
    scale = 1000 * factor if write is write_table else factor  # the other two write millimetres
    path = write(tmp_path / name, {key: scale * position for key, position in points.items()})
    if write is write_table:
        path.write_text(re.sub(r"(_[xyz])\b", r"\1 (mm)", path.read_text()))
    motion, (text,) = read_with_notes(path)
    assert (motion.unit, motion.unit_inferred) == (unit, True)
    assert "the file gives its unit as 'mm'" in text
    assert_allclose(motion.positions, stacked(points), atol=1e-4)


@pytest.mark.parametrize("declared", ["m", "cm", "furlongs"])
def test_a_declared_unit_that_makes_a_giant_or_is_unknown_is_not_used(tmp_path, declared):
    path = write_trc(tmp_path / "a.trc", markers(seconds=0.2))
    path.write_text(path.read_text().replace("\tmm", f"\t{declared}"))
    motion, (text,) = read_with_notes(path)
    assert motion.unit == "mm"
    assert repr(declared) in text


@pytest.mark.parametrize("declared", [0, 29, 31])
def test_bvh_gives_the_frames_that_it_holds(tmp_path, declared):
    path = tmp_path / "a.bvh"
    simulate(0, 0, seconds=0.5).write_bvh(path)
    clean = read_motion(path).positions
    path.write_text(path.read_text().replace("Frames: 30", f"Frames: {declared}"))
    motion, notes = read_with_notes(path)
    assert_allclose(motion.positions, clean)
    assert notes == [f"the header declares {declared} frames, and the 30 that the file holds were read"]

    path.write_text(path.read_text()[:-50])
    assert_allclose(read_motion(path).positions, clean[:-1])


@pytest.mark.parametrize("step", ["0", "33.3"])
def test_bvh_with_an_impossible_frame_time_asks_for_the_rate(tmp_path, step):
    path = tmp_path / "a.bvh"
    simulate(0, 0, seconds=0.5).write_bvh(path)
    path.write_text(re.sub("Frame Time: .*", f"Frame Time: {step}", path.read_text()))
    with pytest.raises(InputError, match="--rate"):
        read_motion(path)
    assert read_motion(path, rate=60).rate == 60
