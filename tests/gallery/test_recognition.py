import numpy as np
import pytest
from helpers import PEOPLE, whose, write_walks
from skimage.data import lfw_subset

from idspace import Gallery, IdspaceError
from idspace.demo.video import walker_masks
from idspace.kinds import get_kind
from idspace.recognition.method_names import method_names

# These printed forms pick directions in which the data hardly varies. test_printed_forms.py checks them.
FAIL_AS_PRINTED = {"sda-paper", "klpp-paper", "maksda-paper"}


def scores(results):
    return [[candidate.score for candidate in result.candidates] for result in results]


def test_members_are_named_and_strangers_are_unknown(gallery, walks):
    assert all(result.person == whose(result) for result in gallery.identify(walks.new))
    assert {result.person for result in gallery.identify(walks.strangers)} == {None}
    assert [result.match for result in gallery.verify("ben", walks.new)] == [name == "ben" for name in PEOPLE]


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("takes", [1, 3])
def test_the_smallest_galleries_work(tmp_path, walks, count, takes):
    gallery, members = Gallery(tmp_path / "g.db"), list(PEOPLE)[:count]
    for name in members:
        gallery.enroll(*sorted((walks.enrolled / name).iterdir())[:takes], person=name)
    assert [result.person for result in gallery.identify(walks.new)] == [
        name if name in members else None for name in PEOPLE
    ]


def test_one_person_at_a_time_gives_the_same_scores(gallery, walks, tmp_path):
    stepwise = Gallery(tmp_path / "stepwise.db")
    for name in reversed(PEOPLE):
        stepwise.enroll(walks.enrolled / name, person=name)
    np.testing.assert_allclose(
        scores(stepwise.identify(walks.new)), scores(gallery.identify(walks.new)), atol=1e-4
    )


@pytest.mark.parametrize("method", ["default", "plain"])
@pytest.mark.parametrize("site", [None, "hall"])
def test_verify_gives_the_score_that_identify_gives(gallery, walks, method, site):
    gallery.train(method)
    gallery.adapt("hall", walks.new)
    (found,) = gallery.identify(walks.new / "ana", top=len(PEOPLE), site=site)
    for candidate in found.candidates:
        (claim,) = gallery.verify(candidate.person, walks.new / "ana", site=site)
        assert claim.score == pytest.approx(candidate.score, abs=1e-5)


def test_a_stricter_rate_and_a_larger_gallery_raise_the_threshold(gallery, walks):
    probe = walks.new / "ana"
    loose, usual, strict = (gallery.identify(probe, fpir=rate)[0].threshold for rate in (0.1, 0.01, 0.001))
    assert gallery.verify("ana", probe)[0].threshold < usual
    assert loose < usual < strict
    with pytest.raises(IdspaceError, match="between 0 and 1"):
        gallery.identify(probe, fpir=1)


@pytest.mark.filterwarnings("ignore:Newton")
@pytest.mark.parametrize("method", method_names(get_kind("motion")))
def test_every_method_trains_from_the_stored_samples(gallery, walks, method):
    gallery.train(method)
    results = Gallery(gallery.path).identify(walks.new)
    assert np.isfinite(scores(results)).all()
    right = sum(result.candidates[0].person == whose(result) for result in results)
    assert right >= 5 or method in FAIL_AS_PRINTED


@pytest.mark.filterwarnings("ignore:Newton")
@pytest.mark.parametrize("kind", ["silhouette", "face"])
@pytest.mark.slow
def test_every_method_recognises_new_images_too(tmp_path, kind):
    def recording(person, take):
        if kind == "silhouette":
            return np.array(list(walker_masks(person, take, (120, 90), 1)))
        noise = np.random.default_rng([person, take]).normal(0, 0.03, (25, 25))
        return (lfw_subset()[person] * (1 - take / 20) + noise).clip(0, 1)

    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(
        {str(person): [recording(person, take) for take in range(3)] for person in range(4)}, kind=kind
    )
    probes = [recording(person, take=3) for person in range(4)]
    for method in method_names(get_kind(kind)):
        gallery.train(method)
        first = [result.candidates[0].person for result in gallery.identify(probes)]
        assert first == list("0123") or method in FAIL_AS_PRINTED, method


@pytest.mark.parametrize("method", ["plain", "mmc-paper"])
def test_a_method_that_cannot_set_a_threshold_names_nobody(tmp_path, walks, method):
    gallery = Gallery(tmp_path / "g.db")
    for name in ("ana", "ben"):
        gallery.enroll(walks.enrolled / name, person=name, method=method)
    assert {(r.person, r.threshold) for r in gallery.identify(walks.enrolled)} == {(None, np.inf)}


def test_a_method_can_be_chosen_with_the_first_person(tmp_path, walks):
    gallery = Gallery(tmp_path / "g.db")
    for name in PEOPLE:
        gallery.enroll(walks.enrolled / name, person=name, method="maksda:k1=4,beta=1")
    assert gallery.settings() == {"kind": "motion", "method": "maksda:k1=4,beta=1"}
    assert all(result.candidates[0].person == whose(result) for result in gallery.identify(walks.new))


@pytest.mark.parametrize("method", ["nonsense", "mmc:k9=1", "maksda:k1=0", "plain:ridge=1", "mmc:ridge"])
def test_a_bad_method_changes_nothing(gallery, method):
    before = gallery.path.read_bytes()
    with pytest.raises(IdspaceError):
        gallery.train(method)
    assert gallery.path.read_bytes() == before


def test_unlabelled_recordings_change_a_semi_supervised_model(gallery, walks):
    gallery.train("maksda")
    before = scores(gallery.identify(walks.new))
    assert len(gallery.train(unlabeled=walks.strangers).added) == 12
    assert not np.allclose(scores(gallery.identify(walks.new)), before, atol=1e-3)
    with pytest.raises(IdspaceError, match="cannot learn from unlabelled"):
        gallery.train("mmc", unlabeled=walks.strangers)


def test_the_same_recording_changes_nothing_and_cannot_take_a_second_name(gallery, walks, tmp_path):
    before, original = gallery.path.read_bytes(), walks.enrolled / "ana" / "0.bvh"
    (resaved := tmp_path / "copy.bvh").write_bytes(original.read_bytes().replace(b"\n", b"\r\n"))
    assert len(gallery.enroll(original, resaved, person="ana").unchanged) == 2
    assert "also filed as ana" in gallery.enroll(resaved, person="zed").failures[0].error
    assert "no person" in gallery.enroll(walks.new / "ana").failures[0].error
    assert gallery.path.read_bytes() == before


@pytest.mark.parametrize("name", ["ben", "newcomer"])
def test_a_recording_that_looks_like_someone_else_is_pointed_out(gallery, walks, name):
    assert not gallery.enroll(walks.new / "cyd", person="cyd").notes
    (note,) = gallery.enroll(walks.new / "ana", person=name).notes
    assert f"filed as {name}, but looks far more like ana" in note


def test_a_gallery_of_few_people_and_many_samples_retrains_for_a_newcomer(gallery, walks, monkeypatch):
    monkeypatch.setattr("idspace.recognition.training_subset.MOST_SAMPLES", 10)
    gallery.train()
    gallery.enroll(walks.strangers / "s100", person="newcomer")
    assert {result.person for result in gallery.identify(walks.strangers)} == {"newcomer", None}
    assert gallery.identify(walks.strangers / "s100")[0].candidates[1].score < 0.3


def test_a_large_gallery_keeps_its_model_until_it_must_retrain(tmp_path, monkeypatch):
    monkeypatch.setattr("idspace.recognition.training_subset.MOST_PEOPLE", 20)
    monkeypatch.setattr("idspace.recognition.calibration.ENOUGH_UNSEEN", 20)
    people = {f"p{n}": n for n in range(70)}
    folder, new = write_walks(tmp_path / "known", people, [0]), write_walks(tmp_path / "new", people, [1])
    gallery = Gallery(tmp_path / "g.db")

    def enroll(*numbers):
        for number in numbers:
            gallery.enroll(folder / f"p{number}", person=f"p{number}")
        return gallery.verify("p0", new / "p0")[0].score

    (first := tmp_path / "first.csv").write_text(
        "path,person\n" + "".join(f"known/p{n}/0.bvh,p{n}\n" for n in range(50))
    )
    gallery.enroll(first)
    score = enroll()
    assert enroll(50, 51) == pytest.approx(score)
    assert gallery.identify(new / "p51")[0].person == "p51"
    gallery.remove("p51")
    assert enroll() == pytest.approx(score)
    assert gallery.identify(new / "p51")[0].person is None
    assert enroll(*range(51, 70)) != pytest.approx(score)
    assert np.mean([result.person == whose(result) for result in gallery.identify(new)]) > 0.9
