"""People's own embeddings."""

import numpy as np
import pytest

import idspace
from idspace import Gallery, IdspaceError
from idspace.evaluation import evaluate

RANDOM = np.random.default_rng(0)
# As with some face networks, everyone's cosine with everyone else is high.
PEOPLE = 3 + RANDOM.normal(size=(340, 48))


def seen(person, takes=None, noise=0.3, seed=0):
    shape = (48,) if takes is None else (takes, 48)
    return PEOPLE[person] + np.random.default_rng([person, seed]).normal(0, noise, shape)


def members(count):
    return {f"p{person}": list(seen(person, 3)) for person in range(count)}


@pytest.mark.parametrize("count", [3, 10, 40])
def test_members_are_named_and_strangers_are_not(tmp_path, count):
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(members(count))
    answers = gallery.identify([seen(person, seed=1) for person in range(340)])
    assert [answer.person for answer in answers[:count]] == list(members(count))
    assert np.mean([answer.person is not None for answer in answers[40:]]) <= 0.03


def test_many_samples_bring_a_stranger_no_nearer(tmp_path):
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll({f"p{person}": seen(person, 1, noise=0.6) for person in range(40)}, kind="vector")
    gallery.enroll({"p0": [seen(0, 60, noise=0.6, seed=1)]})
    answers = gallery.identify([seen(person, 60, noise=0.6) for person in range(40, 340)])
    assert np.mean([answer.person is not None for answer in answers]) <= 0.03


def test_under_three_people_nobody_is_named_since_nothing_shows_how_strangers_score(tmp_path):
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(members(2))
    assert gallery.identify(seen(0, seed=1))[0].person is None


def test_good_embeddings_are_matched_as_they_are(tmp_path):
    gallery, enrolled, probe = Gallery(tmp_path / "g.db"), members(20), seen(4, seed=1)
    gallery.enroll(enrolled)
    mean = np.mean([vector / np.linalg.norm(vector) for vector in enrolled["p4"]], axis=0)
    cosine = probe @ mean / np.linalg.norm(probe)
    assert gallery.identify(probe)[0].candidates[0].score == pytest.approx(cosine, abs=2e-3)


def test_raw_measurements_get_a_discriminant():
    """A few of the numbers say nothing about the person, and drown the others."""
    noise = np.where(np.arange(48) < 3, 15, 0.3)
    data = {f"p{person}": list(seen(person, 8, noise)) for person in range(20)}
    default, plain = (each.figures["rank1"] for each in evaluate(data, methods=["default", "plain"]).results)
    assert default > 0.95 and plain < 0.7


def test_files_of_one_vector_or_one_a_row_and_erasure(tmp_path, run):
    for person in range(12):
        (folder := tmp_path / "known" / f"p{person}").mkdir(parents=True)
        np.save(folder / "one.npy", seen(person).astype(np.float16))
        np.save(folder / "rows.npy", seen(person, 100, seed=2))
    np.save(tmp_path / "new.npy", seen(5, 1, seed=1))
    assert "--kind vector" in run("enroll", tmp_path / "g.db", tmp_path / "known").err
    assert run("enroll", tmp_path / "g.db", tmp_path / "known", "--kind", "vector").status == 0
    assert [each["samples"] for each in Gallery(tmp_path / "g.db").recordings()[:2]] == [1, 64]
    assert run("verify", tmp_path / "g.db", "p5", tmp_path / "new.npy").status == 0
    assert run("remove", tmp_path / "g.db", "p5").status == 0
    assert run("identify", tmp_path / "g.db", tmp_path / "new.npy", "--json").records[0]["person"] is None


def test_a_pretrained_model_keeps_its_length(tmp_path):
    idspace.pretrain(tmp_path / "m", {f"o{person}": list(seen(person, 3)) for person in range(100, 200)})
    gallery = Gallery(tmp_path / "g.db")
    change = gallery.enroll(members(5), {"short": [np.arange(1, 9)] * 20}, pretrained=tmp_path / "m")
    assert set(change.people) == set(members(5))
    assert [each.person for each in gallery.identify(seen(2, seed=1), seen(50))] == ["p2", None]


@pytest.mark.parametrize(
    ("vectors", "cause"),
    [
        (np.ones(47), "have 47 numbers, where the others have 48"),
        (np.zeros(48), "the vector is all zeros"),
        (np.full(48, 1e-60), "the vector is all zeros"),
        (np.where(np.eye(3, 48, 0)[::-1] * [[0], [1], [0]], np.nan, 1), "row 2 holds NaN"),
        (np.full(48, np.inf), "infinity"),
        (np.ones((2, 3, 48)), "not float64 (2, 3, 48)"),
        (np.array(["a"] * 48), "not <U1"),
    ],
)
def test_a_faulty_vector_fails_alone_wherever_it_comes(tmp_path, vectors, cause):
    gallery = Gallery(tmp_path / "g.db")
    change = gallery.enroll({"first": vectors, **members(3)}, kind="vector")
    assert len(change.added) == 9 and cause in change.failures[0].error
    assert cause in gallery.identify(vectors)[0].error


def test_as_many_of_two_lengths_are_refused(tmp_path):
    with pytest.raises(IdspaceError, match="as many have 8 numbers as 48"):
        Gallery(tmp_path / "g.db").enroll({"ana": seen(0), "ben": np.ones(8)})
