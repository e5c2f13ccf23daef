"""Joint tables as the exporters of Kinect and MediaPipe write them."""

import numpy as np
import pytest
from helpers import markers, read_with_notes, stacked
from numpy.testing import assert_allclose

from idspace import InputError
from idspace.io import read_motion

WALK = markers(seconds=2, rate=30)
NAMES, POSES = list(WALK), stacked(WALK)
FOOT = NAMES.index("LeftFoot")


def written(tmp_path, rows):
    (tmp_path / "a.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return tmp_path / "a.csv"


def slipping(sure, unsure, frames=slice(20, 23)):
    """The poses with a foot that is far off in some frames, and the tracker's confidence in each joint."""
    poses, confidences = POSES.copy(), np.full(POSES.shape[:2], sure, object)
    poses[frames, FOOT] += 0.4
    confidences[frames, FOOT] = unsure
    return poses, confidences


def wide(title, poses, confidences, word):
    header = [
        title.format(joint=name, number=number, part=part)
        for number, name in enumerate(NAMES)
        for part in (*"xyz", word)
    ]
    cells = np.dstack([poses, confidences]).reshape(len(poses), -1)
    return [["frame", *header], *([frame, *row] for frame, row in enumerate(cells, 1))]


def long(header, label, poses, confidences):
    rows = (
        [frame, label(joint), *poses[frame, joint], confidences[frame, joint]]
        for frame, joint in np.ndindex(confidences.shape)
    )
    return [header.split(","), *rows]


LAYOUTS = {
    "suffixes": lambda *data: wide("{joint}_{part}", *data, "visibility"),
    "numbered landmarks": lambda *data: wide("landmark_{number}_{part}", *data, "confidence"),
    "numbers after the axis": lambda *data: wide("{part}{number}", *data, "v"),
    "names after the axis": lambda *data: wide("{part}_{joint}", *data, "vis"),
    "dots": lambda *data: wide("{joint}.{part}", *data, "TrackingState"),
    "long, named": lambda *data: long("frame_id,landmark_name,x,y,z,visibility", NAMES.__getitem__, *data),
    "long, numbered": lambda *data: long("Frame,JointID,Position.X,Position.Y,Position.Z,State", str, *data),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("sure", "unsure"),
    [(0.98, 0.1), (2, 0), (2, 1), ("Tracked", "NotTracked"), ("Tracked", "Inferred"), ("MEDIUM", "LOW")],
)
def test_unsure_joints_are_bridged_and_frame_numbers_are_thirty_a_second(tmp_path, layout, sure, unsure):
    motion, (note,) = read_with_notes(written(tmp_path, LAYOUTS[layout](*slipping(sure, unsure))))
    assert (motion.rate, len(motion.joints)) == (30, len(NAMES)) and "--rate" in note
    assert_allclose(motion.positions, POSES, atol=0.03)


@pytest.mark.parametrize(("sure", "unsure"), [(0.98, 0.2), (2, 1), (0, 0), (1.7, 0), ("ok", "faint")])
def test_a_joint_that_is_always_guessed_or_has_no_known_confidence_is_kept(tmp_path, sure, unsure):
    poses, confidences = slipping(sure, unsure, frames=slice(None))
    motion = read_motion(written(tmp_path, LAYOUTS["suffixes"](poses, confidences)), rate=25)
    assert motion.rate == 25
    assert_allclose(motion.positions, poses)


def test_orientations_and_places_in_the_picture_are_no_joints(tmp_path):
    parts = [
        "cameraX",
        "cameraY",
        "cameraZ",
        "colorX",
        "colorY",
        "qw",
        "qx",
        "qy",
        "qz",
        *(f"Orientation.{axis}" for axis in "XYZ"),
    ]
    cells = np.dstack([POSES, np.ones((*POSES.shape[:2], len(parts) - 3))]).reshape(len(POSES), -1)
    rows = [
        ["time", *(f"{name}_{part}" for name in NAMES for part in parts)],
        *([frame / 30, *row] for frame, row in enumerate(cells)),
    ]
    assert_allclose(read_motion(written(tmp_path, rows)).positions, POSES)


def test_a_header_of_two_rows(tmp_path):
    upper = ["Timestamp", *(cell for name in NAMES for cell in (name, "", ""))]
    rows = [
        upper,
        ["", *"XYZ" * len(NAMES)],
        *([frame / 30, *pose.ravel()] for frame, pose in enumerate(POSES)),
    ]
    motion = read_motion(written(tmp_path, rows))
    assert motion.joints == tuple(NAMES)
    assert_allclose(motion.positions, POSES)


def test_people_who_are_seen_at_once_are_subjects_and_a_new_number_alone_is_none(tmp_path):
    header = ["time", "body_id", *(f"{name}_{axis}" for name in NAMES for axis in "xyz")]
    both = [[frame / 30, body, *(pose + body).ravel()] for frame, pose in enumerate(POSES) for body in (1, 2)]
    assert_allclose(read_motion(written(tmp_path, [header, *both]), subject="2").positions, POSES + 2)
    renumbered = [[frame / 30, 1 + frame // 30, *pose.ravel()] for frame, pose in enumerate(POSES)]
    assert_allclose(read_motion(written(tmp_path, [header, *renumbered])).positions, POSES)


def test_rows_that_cannot_be_gathered_into_frames_are_refused(tmp_path):
    header, *rows = LAYOUTS["long, named"](*slipping(1, 1))
    with pytest.raises(InputError, match="several rows at one time"):
        read_motion(written(tmp_path, [header, *rows, rows[0]]))
    with pytest.raises(InputError, match="same frame number"):
        read_motion(written(tmp_path, [header, *([index, *row[1:]] for index, row in enumerate(rows))]))
    with pytest.raises(InputError, match="needs a column of frame numbers"):
        read_motion(written(tmp_path, [row[1:] for row in (header, *rows)]))
