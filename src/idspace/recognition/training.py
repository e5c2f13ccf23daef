"""`fit`: a method and observations to a model, threshold included."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from idspace.arrays import Array, group_means, spread_out
from idspace.errors import IdspaceError
from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation, Layout
from idspace.recognition.block_weights import held_out_weights
from idspace.recognition.blocks import BlockCache
from idspace.recognition.calibration import calibrated
from idspace.recognition.matchers import BlockModel, CosineMatcher
from idspace.recognition.method import Method
from idspace.recognition.model import Model
from idspace.recognition.pretrained import Pretrained
from idspace.recognition.training_set import (
    MOST_UNLABELLED,
    UNLABELLED,
    TrainingBlock,
    TrainingSet,
    training_subset,
)
from idspace.subspace.kernels import Scaling
from idspace.subspace.projection import Projection

MOST_COMPONENTS = 128  # of one block: a million people's references then take half a gigabyte a block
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
    labelled = [each for each in observations if each.person is not None]
    if not labelled:
        raise IdspaceError("no training recording can be used")
    if isinstance(method, Pretrained):
        return method.for_gallery(labelled, cache) if calibrate else method.model
    members = training_subset(labelled, method.features)
    unlabelled = [each for each in observations if each.person is None and method.is_semi_supervised]
    unlabelled = [unlabelled[index] for index in spread_out(len(unlabelled), MOST_UNLABELLED)]
    if method.features.learns:
        method = replace(method, features=method.features.fit([each.samples for each in members], layout))

    cache = cache or BlockCache()
    trainer = Trainer(method, layout, unlabelled, cache)
    model = trainer.fit(members)
    if learns_weights(method):
        trainer.weights = held_out_weights(model, members, trainer.fit, cache)
        model = model.with_weights(trainer.weights)
    return calibrated(model, labelled, trainer.fit, cache) if calibrate else model


def learns_weights(method: Method) -> bool:
    """Whether the blocks' weights are learned. That needs scores that are sums over the blocks."""
    return method.features.learns_weights and isinstance(method.matcher, CosineMatcher)


class Trainer:
    """Fits a method whose features are settled. Later fits reuse what the first one chose."""

    def __init__(
        self, method: Method, layout: Layout, unlabelled: Sequence[AnyObservation], cache: BlockCache
    ) -> None:
        self._method = method
        self._layout = layout
        self._unlabelled = unlabelled
        self._cache = cache
        self._choices: dict[int, dict[str, Any]] = {}  # by block
        self.weights: list[float] | None = None  # of the blocks, once they are learned

    def fit(self, observations: Sequence[AnyObservation]) -> Model:
        """The model of labelled `observations`, with no threshold yet."""
        features = self._method.features
        training = TrainingSet(features, observations, self._unlabelled, self._cache)
        blocks = [
            training.ready_block(index, share, self._method.matcher)
            if features.is_ready(index)
            else self._fit_block(index, training.block(index), share)
            for index, share in enumerate(self.weights or block_shares(features, training.block_count))
        ]
        trained_on = frozenset(each.digest for each in (*observations, *self._unlabelled))
        return Model(features, self._layout, blocks, self._method.matcher, trained_on=trained_on)

    def _fit_block(self, index: int, block: TrainingBlock, weight: float) -> BlockModel:
        features, matcher = self._method.features, self._method.matcher
        labelled = np.count_nonzero(block.labels != UNLABELLED)  # these rows come first
        rows, labels = block.rows[:labelled], block.labels[:labelled]
        tells_people_apart = _means_differ(rows, labels)
        if self._method.subspace is not None and tells_people_apart:
            projection = self._fit_subspace(index, block)
        else:
            projection = Projection(Scaling.fit(rows, "features" if features.standardise else "none"))
        model = matcher.fit_block(projection, weight, rows, labels)
        if tells_people_apart:
            return replace(model, distrust=features.distrust)
        return matcher.fit_lone_block(model, features.stranger_distance(index))

    def _fit_subspace(self, index: int, block: TrainingBlock) -> Projection:
        estimator = self._method.subspace_for(index).set_params(**self._choices.get(index, {}))
        limit_components(estimator, people=int(block.labels.max()) + 1)
        with training_of(self._method):
            estimator.fit(block.rows, block.labels, block.groups)
        self._choices.setdefault(index, _automatic_choices(estimator))
        return in_single_precision(estimator.projection_)


def block_shares(features: Features[Any], count: int) -> list[float]:
    """Each block's share of a score."""
    weights = [features.weight(index) for index in range(count)]
    return [weight / sum(weights) for weight in weights]


def limit_components(estimator: Any, people: int) -> None:
    """Bound the size of a template, unless the user has set it."""
    if estimator.n_components is None and estimator.supervised:
        estimator.set_params(n_components=min(people - 1, MOST_COMPONENTS))


@contextmanager
def training_of(method: Method) -> Iterator[None]:
    """Say which method it was, if an estimator refuses its data inside the block."""
    try:
        yield
    except ValueError as error:
        raise IdspaceError(f"cannot train {method.name}: {error}") from error


def _means_differ(rows: Array, labels: Array) -> bool:
    means = group_means(rows, labels)
    centre = means.mean(axis=0)
    return bool(np.linalg.norm(means - centre) > SAME_MEANS * np.linalg.norm(centre))


def _automatic_choices(estimator: Any) -> dict[str, Any]:
    """The values that a fitted estimator chose for the parameters that were left to it."""
    automatic = [
        name for name, value in estimator.get_params().items() if str(value) in ("auto", "validated")
    ]
    return {name: getattr(estimator, f"{name}_") for name in automatic if hasattr(estimator, f"{name}_")}


def in_single_precision(projection: Projection) -> Projection:
    """Half the size to store and to read. A kernel's weights cancel each other, so they keep their digits."""
    if projection.kernels:
        return replace(projection, basis=projection.basis.astype(np.float32, copy=False))
    scaling = replace(projection.scaling, centre=projection.scaling.centre.astype(np.float32))
    return replace(projection, scaling=scaling, weights=projection.weights.astype(np.float32))
