"""TRC files as their many writers lay them out."""

import re

import numpy as np
import pytest
from helpers import markers, read_with_notes, stacked, write_trc
from numpy.testing import assert_allclose

from idspace import InputError
from idspace.io import read_motion

WALK = markers(seconds=0.4)
KEYS, VALUES, NAMES, AXES, FIRST_FRAME = range(1, 6)  # the lines of a clean file


def edited(tmp_path, edit, lines=None, points=WALK):
    """A clean file, with `edit` applied to the lines whose indices are given, or to all."""
    path = write_trc(tmp_path / "a.trc", points)
    texts = path.read_text().splitlines()
    for index in range(len(texts)) if lines is None else lines:
        texts[index] = edit(texts[index])
    path.write_text("\n".join(texts) + "\n")
    return path


@pytest.mark.parametrize(
    ("edit", "lines"),
    [
        (lambda line: line.replace("\t", "\t\t"), [VALUES]),
        (lambda line: line.replace("\t", "\t\t"), None),
        (lambda line: line.replace("\t", " "), None),
        (lambda line: line.replace("\t", " "), [KEYS, VALUES]),
        (lambda line: line.replace("\t", "   "), range(FIRST_FRAME, FIRST_FRAME + 20)),
        (lambda line: line.replace("\t", ","), None),
        (lambda line: line.replace(".", ","), None),
        (lambda line: line.replace("\t", ";").replace(".", ","), None),
        (lambda line: line + "\t\t\r", None),
        (lambda line: re.sub("\t+", "\t", line), [NAMES]),
        (lambda line: re.sub(r"(\w+)\t\t(\t|$)", r"\1\t\1\t\1\2", line), [NAMES]),
        (lambda line: line.replace("\t\t\t", "  "), [NAMES]),
        (lambda line: "", [AXES]),
        (lambda line: line + "\t1\t2\t3", [FIRST_FRAME + 3]),
        (lambda line: line.replace("50", "0", 1), [VALUES]),
        (lambda line: re.sub(r"^\d+", "0", line), range(FIRST_FRAME, FIRST_FRAME + 20)),
    ],
)
def test_a_layout_changes_nothing(tmp_path, edit, lines):
    motion, notes = read_with_notes(edited(tmp_path, edit, lines))
    assert (motion.joints, motion.unit, motion.unit_inferred, notes) == (tuple(WALK), "mm", False, [])
    assert motion.rate == pytest.approx(50)
    assert_allclose(motion.positions, stacked(WALK), atol=1e-7)


@pytest.mark.parametrize("unnamed", [0, 3, len(WALK) - 1])
def test_a_marker_with_no_name_shifts_no_other(tmp_path, unnamed):
    points = {"" if index == unnamed else name: path for index, (name, path) in enumerate(WALK.items())}
    motion = read_motion(write_trc(tmp_path / "a.trc", points))
    del points[""]
    assert motion.joints == tuple(points)
    assert_allclose(motion.positions, stacked(points), atol=1e-7)


def test_spaces_cannot_show_which_marker_is_lost(tmp_path):
    points = WALK | {"Head": np.full_like(WALK["Head"], np.nan)}
    with pytest.raises(
        InputError, match=f"line 6 does not hold three values for each of {len(WALK)} markers"
    ):
        read_motion(edited(tmp_path, lambda line: line.replace("\t", " "), points=points))


def test_a_rate_that_the_times_contradict_is_noted(tmp_path):
    motion, (text,) = read_with_notes(edited(tmp_path, lambda line: line.replace("50", "100", 1), [VALUES]))
    assert motion.rate == 100
    assert "DataRate gives 100 frames a second and the Time column 50" in text
