"""Strangers must stay unknown where a gallery mixes cameras, or a probe is unlike it."""

import cv2
import numpy as np
import pytest

from idspace import Gallery, Recording
from idspace.demo.video import walker_masks
from idspace.demo.walkers import simulate
from idspace.evaluation import evaluate

GUEST, STRANGERS = 50, range(60, 72)


def vector(person, take, camera=0):
    """Another camera adds the same offset to everyone's vectors."""
    parts = [(1, (1, person)), (0.3, (2, person, take)), (1.5 * camera, (3,))]
    return sum(weight * np.random.default_rng(seed).standard_normal(128) for weight, seed in parts)


def masks(person, take, camera=0):
    """Another camera gives everyone a thicker outline, and a shadow at the feet."""
    stack = np.array(list(walker_masks(person, take, passes=1)))
    for mask in stack if camera else ():
        mask[:] = cv2.dilate(mask, np.ones((1, 7), np.uint8))
        mask[150:] = cv2.dilate(mask[150:], np.ones((5, 21), np.uint8))
    return stack


def mixed(recording, members):
    known = {f"p{person}": [recording(person, take) for take in range(3)] for person in range(members)}
    return known | {"guest": [recording(GUEST, take, camera=1) for take in range(3)]}


@pytest.mark.parametrize(
    ("recording", "kind", "members", "method"),
    [
        (vector, "vector", 15, None),
        (vector, "vector", 600, None),
        (vector, "vector", 15, "klda"),
        (masks, "silhouette", 6, None),
    ],
)
def test_the_only_member_from_a_camera_does_not_take_its_strangers(
    tmp_path, recording, kind, members, method
):
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(mixed(recording, members), kind=kind, method=method)
    strangers = [recording(person, 0, camera=1) for person in STRANGERS]
    answers, claims = gallery.identify(strangers), gallery.verify("guest", strangers)

    over_threshold = [answer for answer in answers if answer.candidates[0].score > answer.threshold]
    assert over_threshold and all("stranger" in answer.reason for answer in over_threshold)
    assert sum(answer.person is not None for answer in answers) <= 1
    assert sum(claim.match for claim in claims) <= 1
    members_back = gallery.identify(recording(GUEST, 7, camera=1), recording(0, 7))
    assert [(answer.person, answer.reason) for answer in members_back] == [("guest", None), ("p0", None)]


def test_the_command_gives_the_reason(tmp_path, run):
    Gallery(tmp_path / "g.db").enroll(mixed(vector, 15), kind="vector")
    np.save(stranger := tmp_path / "a.npy", vector(60, 0, camera=1))
    assert (
        "unknown, since the recordings of guest are unlike"
        in run("identify", tmp_path / "g.db", stranger).err
    )
    assert "another camera" in run("identify", tmp_path / "g.db", stranger, "--json").records[0]["reason"]
    refused = run("verify", tmp_path / "g.db", "guest", stranger)
    assert refused.status == 3 and "no match, since" in refused.err


def test_a_probe_that_is_unlike_the_whole_gallery_is_told_so(tmp_path):
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll({f"p{person}": [masks(person, take) for take in range(2)] for person in range(5)})
    usual, changed = gallery.identify(masks(60, 0), masks(60, 0, camera=1))
    assert (usual.person, usual.reason, changed.person) == (None, None, None)
    assert "unlike all the gallery's recordings" in changed.reason


@pytest.mark.parametrize("method", ["klpp-paper", "andersson", "ball"])
def test_weak_methods_give_no_wrong_name(tmp_path, method):
    def walk(person, take):
        simulate(person, take).write_bvh(path := tmp_path / f"{person}-{take}.bvh")
        return path

    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(
        {f"{person}": [walk(person, take) for take in range(3)] for person in range(8)}, method=method
    )
    probed = [*range(8), *range(100, 112)]
    answers = gallery.identify([walk(person, 9) for person in probed])
    assert [
        answer.person
        for person, answer in zip(probed, answers, strict=True)
        if answer.person not in (None, f"{person}")
    ] == []


def test_evaluation_counts_wrong_names_as_a_gallery_gives_them(tmp_path):
    known = mixed(vector, 15)
    probes = [Recording(vector(person, 5), f"p{person}") for person in range(1, 15)]
    probes += [
        Recording(vector(3, 6), "p0"),
        Recording(vector(3, 7), "twin"),
        Recording(vector(4, 7), "double"),
    ]
    probes += [Recording(vector(person, 0, camera=1), f"s{person}") for person in STRANGERS]
    figures = evaluate(known, [probes], kind="vector").results[0].figures

    (gallery := Gallery(tmp_path / "g.db")).enroll(known, kind="vector")
    false_names = [
        answer.person
        for probe, answer in zip(probes, gallery.identify(probes), strict=True)
        if answer.person not in (None, probe.person)
    ]
    assert false_names == ["p3", "p3", "p4"]
    assert (figures["misnamed"], figures["fpir"]) == pytest.approx((1 / 15, 2 / 14))
    assert (figures["worst_person"], figures["worst_person_share"]) == ("p3", pytest.approx(2 / 3))


def test_real_faces_from_two_cameras(shared, tmp_path):
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(shared("mixed") / "enroll-guest1.csv", kind="face")
    answers = gallery.identify(shared("mixed") / "probe-guest1-rest.csv")
    assert np.mean([answer.person is not None for answer in answers]) < 0.05
