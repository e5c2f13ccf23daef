"""Photos and videos with several faces, on both paths. The face is that of scikit-image's astronaut."""

import numpy as np
import pytest
from helpers import strangers_faces
from PIL import Image
from skimage import data

import idspace
from idspace.demo.video import write_video
from idspace.vision.geometry import Box
from idspace.vision.tracks import MOST_KEPT, Sighting, Tracker

HEAD = Image.fromarray(data.astronaut()).crop((144, 26, 304, 206))  # its face is 100 pixels wide
pytestmark = pytest.mark.usefixtures("either_path")


def scene(*heads, size=(720, 360)):
    """Each head is given by the x of its middle, and its zoom."""
    picture = Image.new("RGB", size, (120, 120, 120))
    for x, zoom in heads:
        head = HEAD.resize((round(zoom * HEAD.width), round(zoom * HEAD.height)))
        picture.paste(head, (round(x - head.width / 2), (size[1] - head.height) // 2))
    return picture


def middle_of(box):
    return box[0] + box[2] / 2


@pytest.fixture
def gallery(tmp_path):
    gallery = idspace.Gallery(tmp_path / "g.db")
    assert not gallery.enroll({"astronaut": scene((360, 1.2)), **strangers_faces()}, kind="face").failures
    return gallery


def test_the_clearly_largest_and_most_central_face_is_the_subject():
    (record,) = idspace.inspect(scene((110, 0.8), (370, 1.4)), kind="face")
    assert (record["error"], middle_of(record["box"])) == (None, pytest.approx(370, abs=15))


@pytest.mark.parametrize(
    ("heads", "cause"),
    [
        ([(260, 1), (460, 1)], "none is clearly"),
        ([(130, 1.4), (360, 0.9)], "none is clearly"),
        ([(600, 1)], "may be a bystander"),  # as when the subject has turned away
    ],
)
def test_otherwise_nothing_is_stored_or_verified_until_the_user_chooses(gallery, tmp_path, run, heads, cause):
    scene(*heads).save(photo := tmp_path / "party.png")
    for words in (
        ("enroll", gallery.path, photo, "--person", "ana"),
        ("verify", gallery.path, "astronaut", photo),
    ):
        done = run(*words)
        assert (done.status, cause in done.err, "--subject" in done.err) == (2, True, True)
    assert gallery.adapt("hall", photo).failures and "ana" not in gallery.people()

    identified = run("identify", gallery.path, photo, "--json")
    assert identified.records[0]["person"] == "astronaut" and "likeliest subject" in identified.err
    assert "box" not in identified.records[0]

    (chosen,) = gallery.identify(photo, subject=str(len(heads)))
    assert middle_of(chosen.box) == pytest.approx(heads[-1][0], abs=15)
    assert run("verify", gallery.path, "astronaut", photo, "--subject", 1).status == 0
    assert "no subject '3'" in gallery.enroll(photo, person="ana", subject="3").failures[0].error


def test_all_answers_for_each_face_and_gives_no_name_twice(gallery, tmp_path, run):
    scene((100, 0.9), (360, 1.3), (640, 0.5)).save(photo := tmp_path / "three.png")
    records = run(
        "identify", gallery.path, photo, "--all", "--json", "--picture", tmp_path / "named.svg"
    ).records
    assert [middle_of(record["box"]) for record in records] == pytest.approx([360, 100, 640], abs=15)
    assert {record["candidates"][0]["person"] for record in records} == {"astronaut"}
    assert sorted(str(record["person"]) for record in records) == ["None", "None", "astronaut"]
    drawn = (tmp_path / "named.svg").read_text()
    assert (drawn.count(">astronaut<"), drawn.count(">unknown<")) == (1, 2)

    assert (
        run("inspect", photo, "--kind", "face", "--all", "--picture", tmp_path / "seen.svg").out.count(
            "face of"
        )
        == 3
    )
    assert all(f">{number}<" in (tmp_path / "seen.svg").read_text() for number in (1, 2, 3))


def test_a_track_in_a_video_is_one_observation(gallery, tmp_path, run):
    """One head drifts across the middle for 3 s, and a smaller one shows at the side for the last second."""
    frames = [scene((220 + frame, 1.2), *[(70, 0.7)] * (frame >= 20), size=(480, 270)) for frame in range(30)]
    write_video(video := tmp_path / "door.mp4", (np.asarray(frame.convert("L")) for frame in frames), rate=10)
    main, other = run(
        "identify", gallery.path, video, "--all", "--json", "--picture", tmp_path / "a.png"
    ).records
    assert [(each["start"], each["end"]) for each in (main, other)] == [(0, 2.8), (2, 2.8)]
    assert [middle_of(each["box"]) for each in (main, other)] == pytest.approx([234, 70], abs=15)
    assert [main["person"], other["person"]].count("astronaut") == 1

    assert not gallery.enroll(video, person="astronaut").failures
    assert gallery.recordings()[-1]["samples"] == 15


def test_tracks_keep_apart_two_who_cross_and_one_who_takes_anothers_place():
    tracker, looks = Tracker(alike=0.5), np.eye(3)
    for step in range(100):
        places = {0: 4 * step, 1: 400 - 4 * step} if step < 80 else {2: 4 * step}
        tracker.add(
            step / 5, [Sighting(step / 5, Box(x, 0, 80), looks[who], who) for who, x in places.items()]
        )
    assert [{each.payload for each in track.kept} for track in tracker.tracks] == [{0}, {1}, {2}]
    assert max(len(track.kept) for track in tracker.tracks) <= MOST_KEPT
