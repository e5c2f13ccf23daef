"""A gallery of many recordings keeps their mean features, which changes no answer."""

import sqlite3
from contextlib import closing

import pytest
from helpers import markers, motion_of

from idspace import Gallery
from idspace.demo.faces import portrait
from idspace.demo.video import cropped_masks
from idspace.kinds.motion.default_features import MovementAndBuild
from idspace.kinds.silhouette.features import BodyBands
from idspace.recognition.blocks import BlockCache

RECORDING = {
    "silhouette": lambda person, take: cropped_masks(person, take, 90),
    "face": portrait,
    "motion": lambda person, take: motion_of(markers(person, take)),
}
PRODUCTS = "idspace.recognition.training_set.USUAL_PRODUCTS"


@pytest.fixture(autouse=True)
def _one_row_each(monkeypatch):
    monkeypatch.setattr(PRODUCTS, 10**6)


def enrolled(path, kind="silhouette", people=4):
    gallery = Gallery(path)
    gallery.enroll(
        {f"p{n}": [RECORDING[kind](n, take) for take in range(3)] for n in range(people)}, kind=kind
    )
    return gallery


def stored_means(gallery):
    with closing(sqlite3.connect(gallery.path)) as connection:
        return dict(connection.execute("SELECT owner, data FROM blobs WHERE role = 'means'"))


def answer(gallery, kind="silhouette"):
    (found,) = gallery.identify(RECORDING[kind](1, 5))
    return {each.person: each.score for each in found.candidates} | {"threshold": found.threshold}


@pytest.mark.parametrize("kind", RECORDING)
def test_stored_means_give_the_answers_of_the_samples(kind, tmp_path, monkeypatch):
    stepwise = enrolled(tmp_path / "stepwise.db", kind, people=5)
    stepwise.remove("p4")
    assert len(stored_means(stepwise)) == 12

    monkeypatch.setattr("idspace.gallery.stored_means.StoredMeans.means", BlockCache.blocks)
    assert answer(stepwise, kind) == pytest.approx(
        answer(enrolled(tmp_path / "plain.db", kind), kind), abs=1e-3
    )


@pytest.mark.parametrize(("kind", "features"), [("silhouette", BodyBands), ("motion", MovementAndBuild)])
def test_adding_a_recording_does_not_describe_the_others_again(kind, features, tmp_path, monkeypatch):
    gallery, described, blocks = enrolled(tmp_path / "gallery.db", kind), [], features.blocks
    monkeypatch.setattr(features, "is_row_wise", False)  # so that each recording has a call of its own
    monkeypatch.setattr(features, "blocks", lambda *arguments: described.append(1) or blocks(*arguments))
    gallery.enroll(RECORDING[kind](0, 3), person="p0")
    assert len(described) <= 4  # the new one twice, and one other with its copies to learn their sizes


def test_a_walk_whose_lost_marker_is_filled_in_from_other_people_has_no_stored_means(tmp_path):
    gallery, points = enrolled(tmp_path / "gallery.db", "motion"), markers(0, 3)
    points.popitem()
    gallery.enroll(motion_of(points), person="p0")
    assert gallery.people()["p0"] == 4
    assert len(stored_means(gallery)) == 12


def test_erasure_leaves_none_of_a_persons_means_in_the_file(tmp_path):
    gallery = enrolled(tmp_path / "gallery.db")
    before = stored_means(gallery)
    gallery.remove("p3")
    erased = before.keys() - stored_means(gallery).keys()
    assert len(erased) == 3
    content = gallery.path.read_bytes()
    pieces = {owner: data[:64] for owner, data in before.items()}
    assert {owner for owner, piece in pieces.items() if piece in content} <= before.keys() - erased
    assert any(piece in content for piece in pieces.values())


def test_other_features_do_not_get_the_means_of_the_old_ones(tmp_path):
    changed, fresh = enrolled(tmp_path / "changed.db"), Gallery(tmp_path / "fresh.db")
    changed.train(method="default:sigma=3.0")
    people = {f"p{n}": [cropped_masks(n, take, 90) for take in range(3)] for n in range(4)}
    fresh.enroll(people, kind="silhouette", method="default:sigma=3.0")
    assert answer(changed) == pytest.approx(answer(fresh), abs=1e-5)


def test_walks_are_described_again_once_the_gallery_uses_other_harmonics(tmp_path, monkeypatch):
    changed = enrolled(tmp_path / "changed.db", "motion")
    before = stored_means(changed)
    monkeypatch.setattr("idspace.kinds.motion.default_features.LEAST_AMPLITUDE", 1)
    changed.train()
    assert stored_means(changed) != before
    fresh = enrolled(tmp_path / "fresh.db", "motion")
    assert answer(changed, "motion") == pytest.approx(answer(fresh, "motion"), abs=1e-5)


def test_means_that_are_no_longer_needed_are_dropped(tmp_path):
    gallery = enrolled(tmp_path / "gallery.db")
    gallery.train(method="klda")
    assert not stored_means(gallery)
