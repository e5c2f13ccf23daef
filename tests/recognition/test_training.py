"""The short cuts of training give what the plain way gives."""

from dataclasses import dataclass, replace

import numpy as np
import pytest
from helpers import distances
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from threadpoolctl import threadpool_limits

from idspace import Gallery
from idspace.demo.faces import portrait
from idspace.demo.video import cropped_masks
from idspace.io.recordings import Recording
from idspace.kinds import Features, Observation, ReadOptions, Samples, get_kind
from idspace.recognition import parse_method
from idspace.recognition.block_fitting import EstimatorFitter, MMCFitter, block_fitter
from idspace.recognition.blocks import BlockCache
from idspace.recognition.training_set import PRODUCTS_OF_SOLVING, TrainingSet


@dataclass(frozen=True, eq=False)
class Points(Samples):
    points: np.ndarray


@dataclass(frozen=True, eq=False)
class WithCopies(Features):
    def blocks(self, samples):
        return [samples.points]

    def augmented(self, samples):
        return Points(np.stack([np.roll(samples.points[0], 1), 2 * samples.points[-1]]))


def observed(size, seed=0, people=6, each=3, most_samples=4):
    random = np.random.default_rng(seed)
    centres = 5 + random.standard_normal((people, size))
    return [
        Observation(
            Points(centres[person] + random.standard_normal((random.integers(1, most_samples + 1), size))),
            person=f"p{person}",
        )
        for person in random.permutation(np.repeat(np.arange(people), each))
    ]


def training_set(observations, pooled=False):
    return TrainingSet(WithCopies(), observations, [], BlockCache(), pooled)


def some_of(observations, flags):
    """At least two people are kept, so that there are copies and a subspace."""
    people = np.array([each.person for each in observations])
    return np.array(flags) | np.isin(np.arange(len(people)), np.unique(people, return_index=True)[1][:2])


FLAGS = st.lists(st.booleans(), min_size=18, max_size=18)


@given(FLAGS, st.integers(0, 9))
def test_a_selection_is_the_training_set_of_what_is_kept(flags, seed):
    observations = observed(size=5, seed=seed)
    is_kept, whole = some_of(observations, flags), training_set(observations)
    smaller = training_set([each for each, keep in zip(observations, is_kept, strict=True) if keep])
    selection, rows, expected = whole.selection(is_kept), whole.rows(0), smaller.rows(0)

    assert selection.labels.tolist() == smaller.labels.tolist()
    assert_allclose(selection.rows_of(rows), expected, atol=1e-4)
    assert_allclose(selection.gram_of(rows @ rows.T), expected @ expected.T, rtol=1e-4)
    assert_allclose(selection.over_all_rows(np.eye(len(expected)), len(rows)).T @ rows, expected, atol=1e-4)


@settings(max_examples=20)
@given(FLAGS, st.sampled_from([4, 40, 300]), st.sampled_from(["default", "mmc:ridge=0.5,n_components=1"]))
def test_the_shared_gram_matrix_gives_what_the_estimator_gives(flags, size, name):
    observations = observed(size)
    method = replace(parse_method(name, "face"), features=WithCopies())
    whole = training_set(observations)
    selection, rows = whole.selection(some_of(observations, flags)), whole.rows(0)
    quick, plain = block_fitter(method, 0, rows.copy(), whole.labels), EstimatorFitter(method, 0, rows)

    assert type(quick) is MMCFitter
    assert_allclose(quick.people(selection).means, plain.people(selection).means, atol=1e-4)
    expected = distances(plain.fit(selection)(rows))
    assert_allclose(distances(quick.fit(selection)(rows)), expected, atol=2e-3 * expected.max())


@pytest.mark.parametrize(
    "name",
    ["mmc:ridge=auto", "mmc:balanced=false", "mmc:threshold=0.1", "mmc:output=plain", "mmc-paper", "pcalda"],
)
def test_any_other_method_is_fitted_by_its_estimator(name):
    assert parse_method(name, "face").fixed_mmc is None


def allow_rows(monkeypatch, rows, features):
    products = (features + PRODUCTS_OF_SOLVING) * rows**2
    monkeypatch.setattr("idspace.recognition.training_set.USUAL_PRODUCTS", products)


def test_pooling_bounds_the_rows_and_keeps_each_observation(monkeypatch):
    allow_rows(monkeypatch, 36, features=5)
    monkeypatch.setattr(WithCopies, "augmented", Features.augmented)
    observations = [
        replace(each, samples=Points(np.repeat(each.samples.points, 6, axis=0) + np.arange(6)[:, None]))
        for each in observed(size=5, most_samples=1)
    ]
    by_person = sorted(observations, key=lambda each: each.person)
    halves = [half.mean(axis=0) for each in by_person for half in np.split(each.samples.points, 2)]
    assert_allclose(training_set(observations, pooled=True).rows(0), halves, atol=1e-5)


def test_copies_are_bounded_by_making_them_for_some_people(monkeypatch):
    allow_rows(monkeypatch, 40, features=5)
    observations = observed(size=5, people=40, each=1, most_samples=1)
    rows_of_each = np.bincount(training_set(observations, pooled=True).labels)
    assert sorted(rows_of_each) == [1] * 20 + [3] * 20


def test_people_with_many_recordings_train_on_enough_and_all_get_templates(monkeypatch):
    allow_rows(monkeypatch, 10, features=5)
    observations = observed(size=5, people=3, each=20, most_samples=1)
    assert np.bincount(training_set(observations, pooled=True).labels).tolist() == [20] * 3

    monkeypatch.setattr(WithCopies, "enough_recordings", 6)
    whole = training_set(observations, pooled=True)
    assert np.bincount(whole.labels).tolist() == [6] * 3
    assert len(whole.blocks[0].means) == len(observations)


RECORDING = {"silhouette": lambda person, take: cropped_masks(person, take, 90), "face": portrait}


@pytest.mark.parametrize("kind", RECORDING)
def test_features_are_the_same_in_a_batch_and_alone(kind):
    settled = get_kind(kind).with_settings({"networks": False})
    recordings = [Recording(RECORDING[kind](person, 0)) for person in range(3)]
    observations = [next(iter(settled.observe(each, ReadOptions()))) for each in recordings]
    features = settled.default_features()
    for observation, blocks in zip(observations, BlockCache().blocks(features, observations), strict=True):
        assert_allclose(np.hstack(blocks), np.hstack(features.blocks(observation.samples)), atol=1e-5)


@pytest.mark.parametrize("kind", RECORDING)
def test_adding_and_erasing_give_the_answers_of_a_gallery_built_at_once(kind, tmp_path, monkeypatch):
    monkeypatch.setattr(
        "idspace.recognition.training_set.USUAL_PRODUCTS", 2 * 10**7
    )  # so that steps are pooled
    people = {f"p{person}": [RECORDING[kind](person, take) for take in range(2)] for person in range(5)}
    extra = RECORDING[kind](0, 2)

    def answer(gallery):
        (found,) = gallery.identify(RECORDING[kind](1, 3))
        return {each.person: each.score for each in found.candidates} | {"threshold": found.threshold}

    stepwise, at_once = Gallery(tmp_path / "stepwise.db"), Gallery(tmp_path / "at-once.db")
    with threadpool_limits(2):  # the other tests keep to one thread
        at_once.enroll(people, {"p0": extra}, kind=kind)
    stepwise.enroll(people, {"leaver": RECORDING[kind](9, 0)}, kind=kind)
    assert stepwise.enroll(extra, person="p0").added
    assert stepwise.remove("leaver").removed
    assert answer(stepwise) == pytest.approx(answer(at_once), abs=1e-5)
