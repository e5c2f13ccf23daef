"""Pretraining, its file, and galleries that use it."""

import shutil
import tracemalloc
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from helpers import PEOPLE, filmed_from, markers, motion_of, whose, write_walks
from numpy.testing import assert_allclose

from idspace import Gallery, IdspaceError, pretrain
from idspace.evaluation import evaluate
from idspace.io.outputs import MODEL_MARK
from idspace.io.packing import pack, unpack
from idspace.kinds import Observation, ReadOptions, get_kind
from idspace.kinds.face.samples import Faces
from idspace.kinds.observing import observe_all
from idspace.kinds.sources import find_recordings
from idspace.recognition import fit, parse_method, streaming
from idspace.recognition.pretrained import Pretrained

DATA = Path(__file__).parents[1] / "data"


@pytest.fixture(scope="module")
def others(tmp_path_factory):
    names = {f"Volunteer{n}": n for n in range(200, 230)}
    return write_walks(tmp_path_factory.mktemp("others"), names, range(2), seconds=2.6)


@pytest.fixture(scope="module")
def model(others, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "walks.model"
    result = pretrain(path, others)
    assert (len(result.people), result.failures) == (30, [])
    return path


@pytest.fixture(scope="module")
def silhouette_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "silhouettes.model"
    pretrain(path, {f"p{n}": [filmed_from(n, 0), filmed_from(n, 1, view=45)] for n in range(50, 59)})
    return path


def scores_of(gallery, probes):
    return [
        {each.person: each.score for each in answer.candidates} for answer in gallery.identify(probes, top=99)
    ]


def test_the_gallery_is_self_contained_and_names_members_alone(model, walks, tmp_path, run):
    copy = shutil.copy(model, tmp_path / "copy")
    assert run("enroll", tmp_path / "g.db", walks.enrolled, "--pretrained", copy).status == 0
    copy.unlink()
    gallery = Gallery(tmp_path / "g.db")
    assert gallery.settings() == {"kind": "motion", "method": "pretrained"}
    assert all(answer.person == whose(answer) for answer in gallery.identify(walks.new))
    assert sum(answer.person is not None for answer in gallery.identify(walks.strangers)) <= 1


def test_people_come_and_go_with_no_training_and_in_any_order(model, walks, tmp_path, monkeypatch):
    at_once, in_turn = Gallery(tmp_path / "a.db"), Gallery(tmp_path / "b.db")
    at_once.enroll(walks.enrolled, pretrained=model)
    in_turn.enroll(walks.strangers / "s100", person="visitor", pretrained=model)
    monkeypatch.setattr("idspace.gallery.upkeep.retrain", lambda *_: pytest.fail("it trained"))
    for name in reversed(PEOPLE):
        in_turn.enroll(walks.enrolled / name, person=name, pretrained=model if name == "ben" else None)
    in_turn.remove("visitor")

    assert b"visitor" not in in_turn.path.read_bytes()
    for first, second in zip(scores_of(at_once, walks.new), scores_of(in_turn, walks.new), strict=True):
        assert first == pytest.approx(second, abs=1e-5)
    thresholds = [gallery.identify(walks.new / "ana")[0].threshold for gallery in (at_once, in_turn)]
    assert thresholds[0] == pytest.approx(thresholds[1], abs=1e-5)


def test_an_evaluation_gives_the_gallerys_scores(model, walks, tmp_path):
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(walks.enrolled, pretrained=model)
    (result,) = evaluate(walks.enrolled, [walks.new], pretrained=model).results
    expected = [[scores[name] for name in PEOPLE] for scores in scores_of(gallery, walks.new)]
    assert_allclose(result.matrix[0], expected, atol=1e-5)


def test_a_gallery_can_take_a_model_and_give_it_up(model, gallery, walks):
    own = scores_of(gallery, walks.new)
    gallery.enroll(walks.enrolled, pretrained=model)
    assert scores_of(gallery, walks.new) != own
    gallery.train()
    gallery.adapt("hall", walks.new)
    assert gallery.settings()["method"] == "pretrained"
    gallery.train("default")
    assert scores_of(gallery, walks.new)[0] == pytest.approx(own[0], abs=1e-5)


def test_a_walk_without_the_models_joints_is_refused_and_the_others_go_on(model, walks, tmp_path):
    legs = motion_of({name: points for name, points in markers(7).items() if "Leg" in name or "Foot" in name})
    gallery = Gallery(tmp_path / "g.db")
    change = gallery.enroll({"gus": legs, "ana": walks.enrolled / "ana"}, pretrained=model)
    assert change.people == gallery.people() == {"ana": 3}
    assert "parts that the pretrained model needs" in change.failures[0].error
    assert gallery.identify(legs)[0].error == change.failures[0].error

    result = pretrain(tmp_path / "m", {"gus": legs}, walks.enrolled)
    assert (set(result.people), result.failures[0].error) == (set(PEOPLE), change.failures[0].error)


def test_the_file_holds_no_names_paths_or_samples(model, others):
    data = model.read_bytes()
    for word in ("Volunteer", others.name, ".bvh"):
        assert word.encode() not in data and word.encode("utf-32-le") not in data
    for block in Pretrained.read(model).model.blocks:
        assert not block.projection.basis.size and not block.projection.scaling.centre.any()


def test_streaming_learns_what_one_fit_learns(others, walks, tmp_path, monkeypatch):
    monkeypatch.setattr(streaming, "BATCH", 14)
    pretrain(tmp_path / "m", others)
    (streamed,) = evaluate(walks.enrolled, [walks.new], pretrained=tmp_path / "m").results

    kind = get_kind("motion")
    training, enrolled, probes = (
        observe_all(find_recordings(folder, kind), kind, ReadOptions())
        for folder in (others, walks.enrolled, walks.new)
    )
    whole = fit(parse_method("default", kind), training, training[0].layout, calibrate=False)
    assert_allclose(streamed.matrix[0], whole.enroll(enrolled).scores(whole.probes(probes)), atol=2e-3)


@pytest.mark.slow
def test_memory_does_not_grow_with_the_recordings(monkeypatch):
    for name, value in {"BATCH": 50, "MOST_MEANS": 20, "MOST_HELD_OUT": 5}.items():
        monkeypatch.setattr(streaming, name, value)
    method = parse_method("default", "face")
    method = replace(method, features=get_kind("face").paper_features().with_parameters(level=4))

    def observe(numbers):
        faces = np.random.default_rng(numbers).integers(256, size=(len(numbers), 1, 112, 92), dtype=np.uint8)
        return [Observation(Faces(face), person=str(n // 5)) for n, face in zip(numbers, faces, strict=True)]

    def peak(count):
        people = [range(first, first + 5) for first in range(0, count, 5)]
        tracemalloc.start()
        streaming.fit_streaming(method, get_kind("face"), people, observe)
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    peak(20)  # for the imports
    assert peak(8_000) < 1.2 * peak(800)


def test_a_damaged_newer_foreign_or_wrong_kind_of_file_is_refused(model, walks, tmp_path, run):
    data = model.read_bytes()
    flipped = bytearray(data)
    flipped[len(data) // 2] ^= 1
    arrays = unpack(data)
    cases = [
        (data[: len(data) // 2], "damaged or cut short"),
        (flipped, "damaged or cut short"),
        (pack({name: arrays[name] for name in list(arrays)[:-1]}), "damaged or cut short"),
        (pack(arrays | {MODEL_MARK: np.array(2)}), "has format 2"),
        (pack(arrays | {"kind": np.array("iris")}), "unknown kind 'iris'"),
        (pack({"weights": np.eye(2)}), "no pretrained model"),
        (b"", "no pretrained model"),
    ]
    for content, cause in cases:
        (tmp_path / "bad").write_bytes(content)
        done = run("enroll", tmp_path / "g.db", walks.new, "--pretrained", tmp_path / "bad")
        assert (done.status, f"{tmp_path / 'bad'}: " in done.err, cause in done.err) == (2, True, True), cause
    for words in ([DATA / "ben.mp4"], [DATA / "ben-face.png", "--kind", "face"]):
        done = run("enroll", tmp_path / "g.db", *words, "--person", "ben", "--pretrained", model)
        assert done.status == 2 and "this model is for motion recordings" in done.err
    assert not (tmp_path / "g.db").exists()


def test_it_replaces_an_earlier_model_and_nothing_else(model, gallery, walks, tmp_path, run):
    before = gallery.path.read_bytes()
    assert run("pretrain", gallery.path, walks.enrolled).status == 2
    assert gallery.path.read_bytes() == before
    done = run(
        "pretrain", shutil.copy(model, tmp_path), walks.enrolled, tmp_path / "missing.bvh", "--kind", "motion"
    )
    assert (done.status, "on 18 recordings of 6 people" in done.out) == (1, True)


@pytest.mark.parametrize("method", ["klda", "maksda", "sda", "plain", "mmc:ridge=auto"])
def test_a_method_that_keeps_samples_is_refused(walks, tmp_path, method):
    with pytest.raises(IdspaceError, match="cannot be pretrained"):
        pretrain(tmp_path / "m", walks.enrolled, method=method)


def test_one_person_is_too_few(walks, tmp_path):
    with pytest.raises(IdspaceError, match="at least 2 people"):
        pretrain(tmp_path / "m", {"ana": walks.enrolled / "ana"})
    assert not (tmp_path / "m").exists()


def test_silhouettes_are_recognised_from_another_view(silhouette_model, tmp_path):
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll({f"p{n}": filmed_from(n, 0) for n in range(5)}, pretrained=silhouette_model)
    answers = gallery.identify([filmed_from(n, 1, view=45) for n in range(5)])
    assert [answer.candidates[0].person for answer in answers] == [f"p{n}" for n in range(5)]


def test_a_gallery_of_format_1_has_no_frames_for_a_model_and_stays_as_it_was(silhouette_model, tmp_path):
    gallery = Gallery(shutil.copy(DATA / "format-1-video.db", tmp_path))
    with pytest.raises(IdspaceError, match="enroll those in a new gallery"):
        gallery.enroll(DATA / "ben.mp4", person="ben", pretrained=silhouette_model)
    assert gallery.path.read_bytes() == (DATA / "format-1-video.db").read_bytes()
