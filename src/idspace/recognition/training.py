"""`fit`: a method and observations to a model, threshold included."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.errors import IdspaceError
from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation, Layout, Observation
from idspace.recognition.block_fitting import BlockFitter, block_fitter
from idspace.recognition.block_weights import held_out_weights
from idspace.recognition.blocks import BlockCache
from idspace.recognition.calibration import calibrated
from idspace.recognition.folds import Folds
from idspace.recognition.matchers import BlockModel, CosineMatcher
from idspace.recognition.method import Method
from idspace.recognition.model import Model
from idspace.recognition.parts import by_block
from idspace.recognition.pretrained import Pretrained
from idspace.recognition.selection import Selection
from idspace.recognition.training_set import (
    MOST_UNLABELLED,
    TrainingSet,
)
from idspace.recognition.training_subset import training_subset
from idspace.subspace.kernels import Scaling
from idspace.subspace.projection import Projection

SAME_MEANS = 1e-5  # of their length: people's means that differ by less do so by float32 rounding


def fit(
    method: Method | Pretrained,
    observations: Sequence[AnyObservation],
    layout: Layout = (),
    *,
    calibrate: bool = True,
    cache: BlockCache | None = None,
) -> Model:
    """Learn a model.

    Parameters
    ----------
    method : Method or Pretrained
        What to fit. Of a pretrained model, only the threshold is left to be learned.
    observations : sequence of Observation
        Those with no person are unlabelled, and only a semi-supervised method learns from them.
    layout : tuple of str, optional
        The parts to use, for a kind whose recordings differ in that. Every observation must cover it.
    calibrate : bool, default=True
        Whether to measure impostor scores, which takes several fits. Without, no score passes a threshold.
    cache : BlockCache, optional
        Keeps features for later calls.

    Returns
    -------
    Model
    """
    if isinstance(method, Pretrained):
        return method.for_gallery(_labelled(observations), cache) if calibrate else method.model
    return train(method, observations, layout, calibrate, cache or BlockCache()).model


class Trained(NamedTuple):
    """A model, and the means to train it again without some of its observations."""

    model: Model
    folds: Folds

    def templates(self, observations: Sequence[AnyObservation], cache: BlockCache) -> list[Array]:
        """What `model.templates` gives, without averaging the features of the training data again."""
        digests = (each.digest for each in self.folds.members)
        known = dict(zip(digests, self.folds.templates_under(self.model), strict=True))
        others = [each for each in observations if each.digest not in known]
        known |= zip((each.digest for each in others), self.model.templates(others, cache), strict=True)
        return [known[each.digest] for each in observations]


def train(
    method: Method | Pretrained,
    observations: Sequence[AnyObservation],
    layout: Layout,
    calibrate: bool,
    cache: BlockCache,
) -> Trained:
    """What `fit` does, with the folds."""
    labelled = _labelled(observations)
    if isinstance(method, Pretrained):
        model = fit(method, labelled, calibrate=calibrate, cache=cache)
        members = training_subset(labelled, model.features)
        return Trained(
            model, Folds(members, by_block(cache.blocks(model.features, members)), lambda _: model)
        )

    members = training_subset(labelled, method.features)
    unlabelled = [each for each in observations if each.person is None and method.is_semi_supervised]
    unlabelled = [unlabelled[index] for index in spread_out(len(unlabelled), MOST_UNLABELLED)]
    if method.features.learns:
        # A gallery would otherwise read each member's samples twice.
        members = [Observation(each.samples, person=each.person) for each in members]
        method = replace(method, features=method.features.fit([each.samples for each in members], layout))

    # The papers match single samples, so they train on those. The cosine matcher compares means.
    training_set = TrainingSet(
        method.features, members, unlabelled, cache, pooled=isinstance(method.matcher, CosineMatcher)
    )
    trainer = Trainer(method, layout, training_set)
    folds = Folds(members, training_set.blocks, trainer.fit)
    trained_on = frozenset(each.digest for each in (*members, *unlabelled))
    model = replace(trainer.fit(np.ones(len(members), bool)), trained_on=trained_on)
    if learns_weights(method):
        trainer.weights = held_out_weights(folds, trainer.weights)
        model = model.with_weights(trainer.weights)
    return Trained(calibrated(model, labelled, folds, cache) if calibrate else model, folds)


def _labelled(observations: Sequence[AnyObservation]) -> list[AnyObservation]:
    labelled = [each for each in observations if each.person is not None]
    if not labelled:
        raise IdspaceError("no training recording can be used")
    return labelled


def learns_weights(method: Method) -> bool:
    """Whether the blocks' weights are learned. That needs scores that are sums over the blocks."""
    return method.features.learns_weights and isinstance(method.matcher, CosineMatcher)


class Trainer:
    """Fits a method, whose features are settled, to all of a training set or to a part of it."""

    def __init__(self, method: Method, layout: Layout, training_set: TrainingSet) -> None:
        self._method = method
        self._layout = layout
        self._set = training_set
        self._fitters: dict[int, BlockFitter] = {}  # by block
        self.weights = block_shares(method.features, len(training_set.blocks))

    def fit(self, is_kept: Array) -> Model:
        """The model, with no threshold yet, of the labelled observations whose flags are set."""
        features, matcher = self._method.features, self._method.matcher
        selection = self._set.selection(is_kept)
        blocks = [
            self._set.ready_block(index, weight, matcher, is_kept)
            if features.is_ready(index)
            else self._fit_block(index, weight, selection)
            for index, weight in enumerate(self.weights)
        ]
        return Model(features, self._layout, blocks, matcher)

    def _fit_block(self, index: int, weight: float, selection: Selection) -> BlockModel:
        features, matcher = self._method.features, self._method.matcher
        if index not in self._fitters:
            self._fitters[index] = block_fitter(self._method, index, self._set.rows(index), self._set.labels)
        people = self._fitters[index].people(selection)
        tells_people_apart = people.spread > SAME_MEANS * np.linalg.norm(people.centre)
        if self._method.estimator is not None and tells_people_apart:
            with training_of(self._method):
                projection = self._fitters[index].fit(selection)
        else:
            rows = np.vstack(people.parts)
            projection = Projection(Scaling.fit(rows, "features" if features.standardise else "none"))
        model = matcher.fit_block(projection, weight, people)
        if tells_people_apart:
            return replace(model, distrust=features.distrust)
        return matcher.fit_lone_block(model, features.stranger_distance(index))


def block_shares(features: Features[Any], count: int) -> list[float]:
    """Each block's share of a score."""
    weights = [features.weight(index) for index in range(count)]
    return [weight / sum(weights) for weight in weights]


@contextmanager
def training_of(method: Method) -> Iterator[None]:
    """Say which method it was, if an estimator refuses its data inside the block."""
    try:
        yield
    except ValueError as error:
        raise IdspaceError(f"cannot train {method.name}: {error}") from error
