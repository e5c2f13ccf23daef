"""Joint tables: their clocks, their numbers, and cells that are wrong."""

import io
import zipfile

import numpy as np
import pytest
from helpers import markers, read_with_notes, stacked, write_table
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from idspace import InputError
from idspace.io import read_motion, read_scores
from idspace.io.motion.table_header import is_joint_table_header
from idspace.io.numbers import TableNumbers
from idspace.io.text import find_header, number

WALK = markers(seconds=1)
TITLES = [f"{name}_{axis}" for name in WALK for axis in "xyz"]


def table(path, clock="time", time=lambda frame: f"{frame / 50}", cell="{:.6f}".format, delimiter=","):
    rows = [[clock, *TITLES]]
    for frame, pose in enumerate(stacked(WALK)):
        rows.append([time(frame), *map(cell, pose.ravel())])
    path.write_text("".join(delimiter.join(row if clock else row[1:]) + "\n" for row in rows))
    return path


def with_cell(path, row, column, text):
    rows = [line.split(",") for line in path.read_text().splitlines()]
    rows[row][column] = text
    path.write_text("".join(",".join(cells) + "\n" for cells in rows))
    return path


@pytest.mark.parametrize("delimiter", ["\t", " "])
@pytest.mark.parametrize(
    ("clock", "time"),
    [
        ("timestamp", lambda frame: f"{frame / 50}"),
        ("Timestamp", lambda frame: f"{1.7e9 + frame / 50:.3f}"),
        ("timestamp", lambda frame: f"{1_700_000_000_000 + 20 * frame}"),
        ("time_stamp_us", lambda frame: f"{20_000 * frame}"),
        ("timestamp", lambda frame: f"{200_000 * frame}"),
        ("time(ms)", lambda frame: f"{20 * frame}"),
        ("t", lambda frame: f"12:59:{59 + frame / 50:06.3f}"),
        ("timestamp", lambda frame: f"2024-03-01T10:00:{frame / 50:06.3f}Z"),
    ],
)
def test_every_clock_gives_the_rate(tmp_path, clock, time, delimiter):
    path = table(tmp_path / "a.txt", clock, time, delimiter=delimiter)
    assert find_header(path.read_text(), is_joint_table_header)
    motion = read_motion(path)
    assert motion.rate == pytest.approx(50, rel=1e-5)
    assert_allclose(motion.positions, stacked(WALK), atol=1e-5)


@pytest.mark.parametrize(
    ("clock", "time"), [("", str), ("frame", str), ("time", str), ("time", lambda frame: f"{frame / 50:.1f}")]
)
def test_a_table_with_no_usable_clock_asks_for_the_rate(tmp_path, clock, time):
    path = table(tmp_path / "a.csv", clock, time)
    assert find_header(path.read_text(), is_joint_table_header)
    with pytest.raises(InputError, match="give the frames a second with --rate"):
        read_motion(path)
    motion = read_motion(path, rate=60)
    assert motion.rate == 60
    assert_allclose(motion.positions, stacked(WALK), atol=1e-6)


@pytest.mark.parametrize(
    "text", ["path,person,left_eye_x,left_eye_y", "Taken at the time of day x, y or z", "time,index,max"]
)
def test_manifests_and_notes_are_no_joint_tables(text):
    assert find_header(text, is_joint_table_header) is None


@pytest.mark.parametrize("cell", ["3.58e+80", "-1e300", "9999", "-25", "inf", "#VALUE!", "-nan(ind)", ""])
def test_one_wild_cell_is_one_lost_marker_in_one_frame(tmp_path, cell):
    motion = read_motion(with_cell(table(tmp_path / "a.csv"), 21, 10, cell))
    error = np.abs(motion.positions - stacked(WALK)).max(axis=2)
    assert error[20, 3] < 2e-3
    error[20, 3] = 0
    assert error.max() < 1e-6


def test_a_long_flight_off_the_body_is_lost_and_noted(tmp_path):
    points = markers(seconds=1)
    points["Head"][10:30, 0] = 50
    motion, notes = read_with_notes(write_table(tmp_path / "a.csv", points))
    points["Head"][10:30] = np.nan
    assert_allclose(motion.positions, stacked(points), atol=1e-5)
    assert notes == ["positions far off the body were taken as lost: 20, the first of Head in frame 11"]


def test_a_point_of_the_room_is_not_wild(tmp_path):
    points = markers(seconds=8)
    points["corner"] = np.tile([0.1, 0.0, 0.2], (400, 1))
    motion, notes = read_with_notes(write_table(tmp_path / "a.csv", points))
    assert np.isfinite(motion.positions).all()
    assert notes == []


@pytest.mark.parametrize("cell", ["", "1e80", "0", "0.38"])
def test_one_bad_time_costs_one_row(tmp_path, cell):
    motion, (text,) = read_with_notes(with_cell(table(tmp_path / "a.csv"), 21, 0, cell))
    assert motion.rate == pytest.approx(50)
    assert_allclose(motion.positions, stacked(WALK), atol=0.02)
    assert text.endswith("1, from line 22")


def test_two_recordings_in_one_table_are_refused_even_with_a_rate(tmp_path):
    path = table(tmp_path / "a.csv")
    path.write_text(2 * path.read_text())
    with pytest.raises(InputError, match="does not rise, near line 53"):
        read_motion(path, rate=50)


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
@pytest.mark.parametrize("marks", [",.", ".,", " ,", "\xa0,", "'."])
@pytest.mark.parametrize("decimals", [0, 3])
def test_thousands_separators_give_the_right_value(tmp_path, delimiter, marks, decimals):
    def written(value, digits):
        return '"' + f"{value:,.{digits}f}".translate(str.maketrans(",.", marks)) + '"'

    path = table(
        tmp_path / "a.csv",
        time=lambda frame: written(frame / 50, 3),
        cell=lambda value: written(1000 * value, decimals),
        delimiter=delimiter,
    )
    assert_allclose(read_motion(path).positions, stacked(WALK), atol=1e-3)


@given(
    st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=4),
    st.sampled_from([",.", ".,", " ,"]),
    st.integers(0, 4),
    st.booleans(),
)
def test_numbers_are_read_right_or_said_to_be_either(whole, marks, decimals, grouped):
    values = np.array([*whole, 12]) / 10**decimals
    style = f"{',' * grouped}.{decimals}f"
    rows = [[format(value, style).translate(str.maketrans(",.", marks))] for value in values]
    try:
        assert_allclose(TableNumbers(";").read(rows, range(len(rows)))[:, 0], values)
    except InputError as error:
        assert "could be a decimal mark or a thousands separator" in str(error)
        assert decimals == 0


def test_a_number_alone_and_mixed_marks():
    assert [number(word, "it") for word in ("1,5", "1.500", "1,500.5", "1.500,5")] == [
        1.5,
        1.5,
        1500.5,
        1500.5,
    ]
    with pytest.raises(InputError, match="could be a decimal mark or a thousands separator"):
        number("1,500", "it")
    with pytest.raises(InputError, match="line 2 is '0,5', but other numbers have a decimal point"):
        TableNumbers().read([["0.5"], ["0,5"]], [1, 2])


def zipped():
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr("xl/workbook.xml", "")
    return data.getvalue()


@pytest.mark.parametrize("name", ["a.csv", "a.trc", "a.bvh", "a.amc", "a.c3d", "scores"])
@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (zipped(), "a spreadsheet, whatever its name says: save it as"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n", "Git LFS pointer"),
        (b"\n<!DOCTYPE html>\n<html>", "web page"),
        ("time,a_x,a_y,a_z\n".encode("utf-16"), "UTF-16"),
        (b"", "the file is empty"),
    ],
    ids=["zip", "lfs", "html", "utf-16", "empty"],
)
def test_a_file_that_is_something_else_is_named_for_what_it_is(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(InputError, match=cause):
        (read_scores if name == "scores" else read_motion)(tmp_path / name)
