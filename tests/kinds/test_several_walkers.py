"""Videos with several people, a moving camera or obstacles, with and without the networks."""

import av
import cv2
import numpy as np
import pytest
from helpers import walkers_in

import idspace
from idspace import Gallery, InputError
from idspace.demo.video import filmed, walker_masks, write_video

ANA, BEN = 0, 3  # simulated people


def masks(person, take=0, passes=1, size=(320, 180)):
    return np.array(list(walker_masks(person, take, size, passes)))


def together(*stacks):
    length = min(map(len, stacks))
    return np.maximum.reduce([stack[:length] for stack in stacks])


def far(stack, zoom=0.4):
    """The walker at a smaller size, in the top left of the frame."""
    small = np.array(
        [cv2.resize(mask, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA) for mask in stack]
    )
    below, right = np.subtract(stack.shape[1:], small.shape[1:])
    return np.pad(small, ((0, 0), (0, below), (0, right)))


def video(tmp_path, stack, name="a.mp4"):
    write_video(tmp_path / name, filmed(stack))
    return tmp_path / name


def who(walker):
    """The simulated person whose true masks are nearest to a walker's mean silhouette."""

    def mean(of):
        return of.samples.steps[:, 0].mean(axis=0)

    return min((ANA, BEN), key=lambda person: np.abs(mean(walkers_in(masks(person))[0]) - mean(walker)).sum())


@pytest.fixture(params=["video", "masks"])
def recorded(request, tmp_path):
    return (lambda stack: video(tmp_path, stack)) if request.param == "video" else (lambda stack: stack)


def test_two_who_cross_are_each_followed_through_it(either_path, recorded):
    wide = {"size": (480, 180)}
    both = together(masks(ANA, **wide), masks(BEN, **wide)[:, :, ::-1])
    walkers = {who(walker): walker for walker in walkers_in(recorded(both))}
    rightward = {person: np.sign(np.diff(walker.trail[::5, 1])).mean() for person, walker in walkers.items()}
    assert rightward[ANA] > 0.7 and rightward[BEN] < -0.7
    assert all(walker.end - walker.start > 3 for walker in walkers.values())


def test_two_who_pass_at_different_times_stay_two_and_one_who_returns_stays_one(either_path, recorded):
    walkers = walkers_in(recorded(np.concatenate([masks(ANA), masks(BEN), masks(ANA, take=2)])))
    assert [who(walker) for walker in walkers] == [ANA, BEN]
    assert walkers[0].start < walkers[1].start < walkers[1].end < walkers[0].end


def test_other_clothes_make_another_walker(either_path, tmp_path):
    stack = masks(ANA)
    lighter = (
        np.where(mask > 127, 105, frame).astype(np.uint8)
        for mask, frame in zip(stack, filmed(stack), strict=True)
    )
    write_video(tmp_path / "a.mp4", [*filmed(stack), *lighter])
    assert len(walkers_in(tmp_path / "a.mp4")) == 2


def test_a_cut_between_two_people_in_one_place_does_not_join_them(with_networks, tmp_path):
    first, second = (np.array(list(followed(masks(person, size=(560, 180))))) for person in (ANA, BEN))
    write_video(tmp_path / "a.mp4", [*first, *np.where(second > 100, second + 40, second)])
    assert [
        who(walker) for walker in sorted(walkers_in(tmp_path / "a.mp4"), key=lambda each: each.start)
    ] == [ANA, BEN]


def test_a_walker_is_followed_behind_a_pillar(either_path, tmp_path):
    frames = np.array(list(filmed(masks(ANA, size=(480, 180)))))
    frames[:, :, 205:275] = 220
    write_video(tmp_path / "a.mp4", frames)
    (walker,) = walkers_in(tmp_path / "a.mp4")
    assert who(walker) == ANA and walker.end - walker.start > 3


def test_without_a_main_subject_enroll_and_verify_say_how_to_choose(tmp_path, run):
    both = video(tmp_path, np.concatenate([masks(BEN, take=3), masks(ANA, take=3)]), "both.mp4")
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll({"ana": masks(ANA, passes=2), "ben": masks(BEN, passes=2), "cy": masks(1, passes=2)})
    for done in (
        run("enroll", gallery.path, both, "--person", "ana"),
        run("verify", gallery.path, "ana", both),
    ):
        assert done.status == 2 and "of 2 walkers" in done.err and "--subject N" in done.err
    assert gallery.people()["ana"] == 1

    first, second = (gallery.verify("ana", both, subject=number)[0].score for number in "12")
    assert second > first
    assert "it has 2 walkers" in gallery.verify("ana", both, subject="3")[0].error
    lines = run("identify", gallery.path, both, "--all", "--json").records
    assert [line["candidates"][0]["person"] for line in sorted(lines, key=lambda line: line["start"])] == [
        "ben",
        "ana",
    ]
    assert all(len(line["box"]) == 4 and "trail" not in line for line in lines)


def test_a_far_bystander_is_not_stored(either_path, tmp_path):
    size = {"size": (640, 360)}
    alone = masks(ANA, **size)
    main, *_ = walkers_in(video(tmp_path, together(alone, far(masks(BEN, **size)[:, :, ::-1]))))
    assert (who(main), main.doubt) == (ANA, None)


def test_a_bystander_is_not_taken_for_a_subject_who_stands(tmp_path):
    size = {"size": (640, 360)}
    passing = far(masks(BEN, **size))
    standing = masks(ANA, **size)[[80] * len(passing)]
    (failure,) = Gallery(tmp_path / "g.db").enroll(together(standing, passing), person="ana").failures
    assert "may be a bystander" in failure.error


def followed(stack):
    """The film of a camera that keeps the walker in the middle."""
    for mask, frame in zip(stack, filmed(stack), strict=True):
        columns = np.flatnonzero(mask[: len(mask) // 3].any(axis=0))
        if len(columns) and 130 < (middle := int(columns.mean())) < mask.shape[1] - 130:
            yield frame[:, middle - 120 : middle + 120]


@pytest.mark.parametrize("mirrored", [False, True])
def test_the_networks_cope_with_a_camera_that_follows(with_networks, tmp_path, mirrored):
    stack = masks(ANA, size=(720, 180))
    write_video(tmp_path / "a.mp4", followed(stack[:, :, ::-1] if mirrored else stack))
    (walker,), (truth,) = walkers_in(tmp_path / "a.mp4"), walkers_in(stack)
    found, wanted = (each.samples.steps[:, 0].mean(axis=0) for each in (walker, truth))
    assert np.abs(found - wanted).sum() < 0.6 * np.abs(found[:, ::-1] - wanted).sum()


def test_without_them_it_is_refused_and_they_are_named(tmp_path):
    write_video(tmp_path / "a.mp4", followed(masks(ANA, size=(720, 180))))
    with pytest.raises(InputError, match=r"a fixed camera must.*idspace networks get"):
        walkers_in(tmp_path / "a.mp4")


def test_the_networks_find_a_far_walker_in_a_large_frame(with_networks, tmp_path):
    stack = np.pad(masks(ANA)[10:-10], ((0, 0), (400, 140), (700, 260)))
    (walker,) = walkers_in(video(tmp_path, stack))
    _, y, _, height = walker.box
    assert who(walker) == ANA and 400 < y < y + height < 580


def test_masks_need_no_networks_and_their_model_suits_either_path(with_networks, tmp_path, monkeypatch, run):
    people = {f"p{person}": [masks(person, take) for take in range(2)] for person in range(10, 13)}
    with monkeypatch.context() as without:
        without.setenv("IDSPACE_NETWORKS", str(tmp_path / "empty"))
        np.save(tmp_path / "a.npy", masks(ANA))
        assert "networks" not in run("inspect", tmp_path / "a.npy").err
        assert run("inspect", video(tmp_path, masks(ANA))).err.count("idspace networks get") == 1
        idspace.pretrain(tmp_path / "model", people)

    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(tmp_path / "a.mp4", person="ana", pretrained=tmp_path / "model")
    assert gallery.settings()["networks"] == "yes"
    monkeypatch.setenv("IDSPACE_NETWORKS", str(tmp_path / "empty"))
    assert gallery.identify(tmp_path / "a.npy")[0].candidates
    assert "idspace networks get" in run("identify", gallery.path, tmp_path / "a.mp4").err


def test_identify_writes_the_video_with_boxes_where_the_walker_is(tmp_path, run):
    stack = masks(ANA, take=1)
    source, out = video(tmp_path, stack), tmp_path / "named.mp4"
    Gallery(tmp_path / "g.db").enroll({"Zoë $x$": masks(ANA, passes=2), "ben": masks(BEN, passes=2)})
    for _ in range(2):  # its own output may be replaced
        assert run("identify", tmp_path / "g.db", source, "--picture", out).status == 0
    with av.open(out) as container:
        frames = [
            (frame.time, frame.to_ndarray(format="rgb24").astype(int)) for frame in container.decode(video=0)
        ]
    assert [time for time, _ in frames] == pytest.approx(np.arange(len(stack)) / 25)

    coloured = [(np.ptp(pixels, axis=2) > 60) for _, pixels in frames]
    assert not coloured[0].any()
    for index in (40, 70):
        lower_half = np.s_[len(stack[0]) // 2 :]
        box, body = (
            np.flatnonzero(image[lower_half].any(axis=0)) for image in (coloured[index], stack[index])
        )
        assert box[[0, -1]] == pytest.approx(body[[0, -1]], abs=8)

    other = video(tmp_path, stack, "other.mp4")
    for target, sources, cause in [
        (source, [source], "reads this file"),
        (other, [source], "not replaced"),
        (out, [source, other], "one video"),
    ]:
        before = target.read_bytes()
        done = run("identify", tmp_path / "g.db", *sources, "--picture", target)
        assert done.status == 2 and cause in done.err and target.read_bytes() == before


def test_the_picture_marks_each_track_and_why_frames_were_dropped(tmp_path, run):
    both = video(tmp_path, together(masks(ANA, size=(480, 180)), masks(BEN, size=(480, 180))[:, :, ::-1]))
    run("inspect", both, "--picture", tmp_path / "a.svg")
    drawn = (tmp_path / "a.svg").read_text()
    assert all(words in drawn for words in ("walker 1", "walker 2", "overlaps another", "cut off", "used"))


@pytest.mark.parametrize(("clip", "walkers"), [("exercise", 0), ("four-in-file", 4), ("panning", 1)])
@pytest.mark.slow
def test_real_clips_give_their_walkers(with_networks, shared, clip, walkers):
    records = idspace.inspect(shared("clips") / f"{clip}.mp4", everyone=True)
    assert sum(not record["error"] for record in records) == walkers


def test_a_real_walker_among_bystanders_is_the_main_subject(with_networks, shared):
    main, *_ = walkers_in(shared("clips") / "bystanders.mp4")
    assert main.doubt is None and main.end - main.start > 1.8


@pytest.mark.parametrize(
    ("clip", "cause"),
    [
        ("brick-wall", None),
        ("already-masks", None),
        ("panning", "camera moves"),
        ("exercise", "a fixed camera must see the walker cross the view"),
    ],
)
def test_without_networks_real_clips_are_usable_or_refused_for_their_reason(shared, clip, cause):
    (record,) = idspace.inspect(shared("clips") / f"{clip}.mp4")
    assert cause in record["error"] if cause else record["samples"] >= 4
