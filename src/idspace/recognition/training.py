"""`fit`: a method and observations to a model, threshold included."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.errors import IdspaceError
from idspace.kinds.observation import AnyObservation, Layout
from idspace.recognition.block_weights import held_out_weights
from idspace.recognition.blocks import BlockCache
from idspace.recognition.calibration import calibrated, unseen_people
from idspace.recognition.folds import Described, Folds
from idspace.recognition.matchers import CosineMatcher
from idspace.recognition.method import Method
from idspace.recognition.model import Model
from idspace.recognition.pretrained import Pretrained, probed_among
from idspace.recognition.trainer import Trainer
from idspace.recognition.training_set import MOST_UNLABELLED, TrainingSet
from idspace.recognition.training_subset import training_subset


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
    if isinstance(method, Pretrained) and not calibrate:
        return method.model
    return train(method, observations, layout, calibrate, cache or BlockCache()).model


class Trained(NamedTuple):
    """A model, with what its training leaves behind."""

    model: Model
    folds: Folds
    known_templates: Callable[[], dict[str, Array]]  # gives those that come cheaply, by their digests

    def templates(self, observations: Sequence[AnyObservation], cache: BlockCache) -> list[Array]:
        """What `model.templates` gives, without the work that is done already."""
        known = self.known_templates()
        others = [each for each in observations if each.digest not in known]
        templates = known | _by_digest(others, self.model.templates(others, cache))
        return [templates[each.digest] for each in observations]


def train(
    method: Method | Pretrained,
    observations: Sequence[AnyObservation],
    layout: Layout,
    calibrate: bool,
    cache: BlockCache,
) -> Trained:
    """What `fit` does, for a caller that goes on to use the training observations."""
    labelled = _labelled(observations)
    if isinstance(method, Pretrained):
        return _under_pretrained(method, labelled, cache)

    members = training_subset(labelled, method.features)
    unlabelled = [each for each in observations if each.person is None and method.is_semi_supervised]
    unlabelled = [unlabelled[index] for index in spread_out(len(unlabelled), MOST_UNLABELLED)]
    method = replace(method, features=method.features.fit(members, layout))

    # The papers match single samples, so they train on those. The cosine matcher compares means.
    pooled = isinstance(method.matcher, CosineMatcher)
    is_linear = method.fixed_mmc is not None
    training_set = TrainingSet(method.features, members, unlabelled, cache, pooled, is_linear)
    trainer = Trainer(method, layout, training_set)
    folds = Folds(members, trainer.fit, trainer.templates)
    trained_on = frozenset(each.digest for each in (*members, *unlabelled))
    model = replace(trainer.fit(np.ones(len(members), bool)), trained_on=trained_on)
    if learns_weights(method):
        trainer.weights = held_out_weights(folds, trainer.weights)
        model = model.with_weights(trainer.weights)
    unseen = Described([], [])
    if calibrate:
        unseen = unseen_people(model, labelled, folds, cache)
        model = calibrated(model, folds, unseen, enrolled_people=len({each.person for each in labelled}))
    return Trained(model, folds, lambda: _by_digest(members, trainer.templates(model)) | _by_digest(*unseen))


def _under_pretrained(pretrained: Pretrained, labelled: list[AnyObservation], cache: BlockCache) -> Trained:
    """Nothing is fitted, so every fold has the same model and the same templates."""
    templates = _by_digest(labelled, pretrained.model.templates(labelled, cache))

    def templates_of(observations: Sequence[AnyObservation]) -> list[Array]:
        return [templates[each.digest] for each in observations]

    references = pretrained.model.references(labelled, templates_of(labelled))
    probed, members = probed_among(labelled), training_subset(labelled, pretrained.model.features)
    model = replace(pretrained.model, tail=pretrained.tail_for(references, probed, templates_of(probed)))
    folds = Folds(members, refit=lambda _: model, templates_under=lambda _: templates_of(members))
    return Trained(model, folds, lambda: templates)


def _by_digest(observations: Sequence[AnyObservation], templates: Sequence[Array]) -> dict[str, Array]:
    return {each.digest: rows for each, rows in zip(observations, templates, strict=True)}


def _labelled(observations: Sequence[AnyObservation]) -> list[AnyObservation]:
    labelled = [each for each in observations if each.person is not None]
    if not labelled:
        raise IdspaceError("no training recording can be used")
    return labelled


def learns_weights(method: Method) -> bool:
    """Whether the blocks' weights are learned. That needs scores that are sums over the blocks."""
    return method.features.learns_weights and isinstance(method.matcher, CosineMatcher)
