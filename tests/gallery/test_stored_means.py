"""A gallery of many recordings keeps their mean features, which changes no answer."""

import sqlite3
from contextlib import closing

import pytest

from idspace import Gallery
from idspace.demo.faces import portrait
from idspace.demo.video import cropped_masks
from idspace.io.packing import unpack
from idspace.kinds.silhouette.features import BodyBands
from idspace.recognition.blocks import BlockCache

RECORDING = {"silhouette": lambda person, take: cropped_masks(person, take, 90), "face": portrait}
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


def test_adding_a_recording_does_not_describe_the_others_again(tmp_path, monkeypatch):
    gallery, described, blocks = enrolled(tmp_path / "gallery.db"), [], BodyBands.blocks
    monkeypatch.setattr(BodyBands, "is_row_wise", False)  # so that each recording has a call of its own
    monkeypatch.setattr(BodyBands, "blocks", lambda *arguments: described.append(1) or blocks(*arguments))
    gallery.enroll(cropped_masks(0, 3, 90), person="p0")
    assert len(described) <= 4  # the new one twice, and one other with its copies to learn their sizes


def test_erasure_leaves_none_of_a_persons_means_in_the_file(tmp_path):
    gallery = enrolled(tmp_path / "gallery.db")
    before = stored_means(gallery)
    gallery.remove("p3")
    erased = before.keys() - stored_means(gallery).keys()
    assert len(erased) == 3
    content = gallery.path.read_bytes()
    pieces = {owner: unpack(data)["block0"].tobytes()[:64] for owner, data in before.items()}
    assert {owner for owner, piece in pieces.items() if piece in content} <= before.keys() - erased
    assert any(piece in content for piece in pieces.values())


def test_other_features_do_not_get_the_means_of_the_old_ones(tmp_path):
    changed, fresh = enrolled(tmp_path / "changed.db"), Gallery(tmp_path / "fresh.db")
    changed.train(method="default:sigma=3.0")
    people = {f"p{n}": [cropped_masks(n, take, 90) for take in range(3)] for n in range(4)}
    fresh.enroll(people, kind="silhouette", method="default:sigma=3.0")
    assert answer(changed) == pytest.approx(answer(fresh), abs=1e-5)


def test_means_that_are_no_longer_needed_are_dropped(tmp_path):
    gallery = enrolled(tmp_path / "gallery.db")
    gallery.train(method="klda")
    assert not stored_means(gallery)
