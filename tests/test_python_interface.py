"""Recordings in memory, estimator objects, typed options, and documented names."""

import doctest
import importlib
import inspect
from dataclasses import fields

import numpy as np
import pytest
from helpers import PEOPLE
from PIL import Image
from skimage.data import astronaut, lfw_subset
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

import idspace
from idspace import Gallery, IdspaceError, Recording
from idspace.demo.video import walker_masks
from idspace.demo.walkers import simulate
from idspace.evaluation import evaluate
from idspace.io import read_motion
from idspace.kinds import ReadOptions
from idspace.kinds.options import ReadKeywords
from idspace.recognition import CosineMatcher, Method, parse_method
from idspace.subspace import KLDA, MAKSDA, MKFD, MMC

PACKAGES = [
    "idspace.networks",
    "idspace",
    *(
        f"idspace.{name}"
        for name in ["evaluation", "features", "gallery", "io", "kinds", "metrics", "recognition", "subspace"]
    ),
]


def test_a_motion_in_memory_gets_the_answer_of_its_file(gallery, walks):
    path = walks.new / "ana" / "7.bvh"
    from_file, from_memory = gallery.identify(path, read_motion(path))
    assert (from_memory.recording, from_memory.candidates) == ("<Motion 2>", from_file.candidates)


def test_masks_in_memory_get_the_answer_of_their_file(tmp_path):
    masks = {
        (person, take): np.array(list(walker_masks(person, take, passes=1)))
        for person, take in np.ndindex(3, 2)
    }
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll({f"p{person}": masks[person, 0] for person in range(3)})
    np.save(tmp_path / "probe.npy", masks[1, 1])
    from_file, from_memory = gallery.identify(tmp_path / "probe.npy", masks[1, 1])
    assert from_memory.candidates == from_file.candidates
    assert from_memory.candidates[0].person == "p1"


def test_photos_in_memory_get_the_answer_of_their_file(tmp_path):
    photo = astronaut()[:260, 80:380]
    Image.fromarray(photo).save(tmp_path / "photo.png")
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll(Recording(photo[:, ::-1], "astronaut"), {"other": list(lfw_subset()[:3])}, kind="face")
    answers = gallery.identify(tmp_path / "photo.png", photo, photo / 255, Image.fromarray(photo))
    assert {answer.person for answer in answers} == {"astronaut"}
    np.testing.assert_allclose(
        [answer.candidates[0].score for answer in answers], answers[0].candidates[0].score, 1e-5
    )


def test_a_recording_in_memory_of_another_kind_is_a_failure(gallery):
    assert "a file or a Motion, not ndarray" in gallery.identify(np.zeros((50, 18, 3)))[0].error


def test_recordings_in_memory_are_evaluated_by_session():
    recordings = [
        Recording(simulate(person, take).motion(), name, session=f"day {take % 2}")
        for name, person in PEOPLE.items()
        for take in range(4)
    ]
    evaluation = evaluate(recordings)
    assert (evaluation.protocol, evaluation.results[0].figures["rank1"]) == ("sessions", 1)


@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (KLDA(), "klda"),
        (MAKSDA(k1=4, beta=1, unlabeled="?"), "maksda:beta=1,k1=4"),
        (MKFD(kernels=["linear", "gaussian"], weights=[1, 2]), "mkfd:kernels=linear+gaussian,weights=1+2"),
    ],
)
def test_an_estimator_is_the_method_of_its_name(gallery, walks, estimator, name):
    gallery.train(estimator)
    by_object = gallery.identify(walks.new)
    assert gallery.settings()["method"] == name
    gallery.train(name)
    assert gallery.identify(walks.new) == by_object
    assert not hasattr(estimator, "projection_")


def linear(first, second):
    return first @ second.T


def test_what_a_gallery_cannot_store_is_refused_but_can_be_evaluated(gallery, walks):
    with pytest.raises(IdspaceError, match="cannot store"):
        gallery.train(KLDA(kernel=linear))
    with pytest.raises(IdspaceError, match=r"an estimator of idspace\.subspace"):
        gallery.train(LinearDiscriminantAnalysis())
    own = Method("own", parse_method("default", "motion").features, MMC(ridge=0.01), CosineMatcher())
    results = evaluate(walks.enrolled, methods=[KLDA(kernel=linear), own]).results
    assert [(result.method, result.figures["rank1"]) for result in results] == [
        ("klda:kernel=linear", 1),
        ("own", 1),
    ]


def test_the_default_is_made_of_a_public_estimator():
    assert type(parse_method("default", "face").subspace) is MMC


@pytest.mark.parametrize(
    "function",
    [
        Gallery.enroll,
        Gallery.identify,
        Gallery.verify,
        Gallery.adapt,
        Gallery.train,
        idspace.inspect,
        idspace.pretrain,
        evaluate,
    ],
)
def test_reading_options_stand_in_the_signature_and_the_docstring(function):
    names = [field.name for field in fields(ReadOptions)]
    assert (
        list(inspect.signature(function).parameters)[-len(names) :]
        == names
        == list(ReadKeywords.__annotations__)
    )
    assert all(f"\n{name} : " in function.__doc__ for name in names)


def test_a_misspelled_option_is_refused(gallery, walks):
    with pytest.raises(TypeError, match="units"):
        gallery.identify(walks.new, units="m")


@pytest.mark.parametrize("package", PACKAGES)
def test_every_public_name_is_listed_and_documents_its_parameters(package):
    module = importlib.import_module(package)
    for name in module.__all__:
        assert name in dir(module)
        public = getattr(module, name)
        docstring = inspect.getdoc(public)
        assert docstring and not docstring.startswith(f"{name}("), name
        if inspect.isfunction(public):
            assert all(parameter in docstring for parameter in inspect.signature(public).parameters), name
            assert "Parameters\n---" in docstring or not inspect.signature(public).parameters, name


@pytest.mark.parametrize("package", PACKAGES)
def test_the_signatures_of_public_classes_can_be_inspected(package):
    """That evaluates their annotations, and fails on a name that is imported only for type checking."""
    module = importlib.import_module(package)
    for public in filter(inspect.isclass, (getattr(module, name) for name in module.__all__)):
        for method in filter(inspect.isfunction, vars(public).values()):
            assert inspect.signature(method).parameters, method


@pytest.mark.parametrize(
    "module",
    [
        "gallery.gallery",
        "io.recordings",
        "recognition.method_names",
        "recognition.pretraining",
        "subspace.scatters",
    ],
)
def test_the_examples_in_docstrings_run(module, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    failed, attempted = doctest.testmod(importlib.import_module(f"idspace.{module}"))
    assert (failed, attempted > 0) == (0, True)
