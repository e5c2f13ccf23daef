"""Recordings with other joints never lower what people are recognised by, in whatever order they come."""

from itertools import permutations

import numpy as np
import pytest
from helpers import PEOPLE, markers, motion_of, whose

from idspace import Gallery
from idspace.evaluation import evaluate

THREE = "Hips", "LeftUpLeg", "LeftLeg"
LEGS = [side + part for side in ("Left", "Right") for part in ("UpLeg", "Leg", "Foot", "ToeBase")]
ZED = 20


def walk(person, take, only=None, without=(), prefix=""):
    points = markers(person, take)
    return motion_of({prefix + name: points[name] for name in only or points if name not in without})


def scores(results):
    return [[candidate.score for candidate in result.candidates] for result in results]


@pytest.mark.parametrize("joints", [THREE, LEGS])
@pytest.mark.parametrize(
    "add",
    [
        lambda gallery, poor: gallery.enroll(poor, person="zed"),
        lambda gallery, poor: gallery.enroll(poor, person="ana"),
        lambda gallery, poor: gallery.adapt("hall", poor),
    ],
)
def test_a_poor_recording_leaves_the_scores_of_others_as_they_were(gallery, walks, add, joints):
    before = gallery.identify(walks.new)
    assert add(gallery, walk(ZED, 0, joints)).added
    after = gallery.identify(walks.new)
    np.testing.assert_allclose(scores(after), scores(before), atol=1e-5)
    assert all(result.person == whose(result) for result in after)


def test_a_person_with_fewer_joints_is_recognised_on_those(gallery):
    gallery.enroll([walk(ZED, take, LEGS) for take in range(3)], person="zed")
    whole, legs, stranger = gallery.identify(walk(ZED, 7), walk(ZED, 7, LEGS), walk(100, 0))
    assert (whole.person, legs.person, stranger.person) == ("zed", "zed", None)
    assert [result.match for result in gallery.verify("zed", walk(ZED, 7), walk(0, 7))] == [True, False]


def test_many_recordings_that_each_lack_a_joint_take_none_away(tmp_path):
    names = list(markers())
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(walk(0, 9), person="ana")
    for name, person in PEOPLE.items():
        gallery.enroll(
            [walk(person, take, without=[names[3 * person + take]]) for take in range(3)], person=name
        )
    assert [result.person for result in gallery.identify([walk(person, 7) for person in range(6)])] == list(
        PEOPLE
    )
    # Were the hands left out of the model, moving one would change nothing.
    points = markers(0, 7)
    points["LeftHand"] = points["LeftHand"] + [0, 0.1, 0]
    assert not np.allclose(*scores(gallery.identify(walk(0, 7), motion_of(points))), atol=1e-3)


def test_order_decides_neither_who_is_enrolled_nor_their_scores(tmp_path):
    recordings = {
        "whole": walk(0, 0),
        "legs": walk(1, 0, LEGS),
        "other names": walk(2, 0, prefix="other"),
    }
    probes, answers = [walk(0, 7), walk(1, 7, LEGS), walk(2, 7, prefix="other")], []
    for index, order in enumerate(permutations(recordings)):
        gallery = Gallery(tmp_path / f"{index}.db")
        for name in order:
            gallery.enroll(recordings[name], person=name)
        assert set(gallery.people()) == set(recordings)
        answers.append(gallery.identify(probes))
    assert [result.person for result in answers[0]] == list(recordings)
    assert all(each == answers[0] for each in answers)


def test_names_match_whatever_their_prefix_and_a_strange_marker_set_is_refused(gallery):
    fewer, other = walk(2, 8, without=["LeftHand"], prefix="Cyd:"), walk(2, 8, prefix="m")
    matched, refused = gallery.identify(fewer, other)
    assert matched.person == "cyd"
    assert "too few joints in common" in refused.error
    assert "mhips" in refused.error


def test_an_evaluation_compares_on_the_same_joints_as_a_gallery():
    enrolled = {name: [walk(person, take) for take in range(2)] for name, person in PEOPLE.items()}
    probes = {name: walk(person, 7) for name, person in PEOPLE.items()}
    alone, beside_poor = (
        evaluate(source, [probes]).results[0].matrices[0].scores
        for source in (enrolled, enrolled | {"zed": walk(ZED, 0, THREE)})
    )
    np.testing.assert_allclose(beside_poor[:, : len(PEOPLE)], alone, atol=1e-5)
