"""Fitting all the blocks of a method, to a training set and to parts of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import numpy as np

from idspace.arrays import Array
from idspace.errors import IdspaceError
from idspace.kinds.features import Features
from idspace.kinds.observation import Layout
from idspace.recognition.block_fitting import BlockFitter, block_fitter
from idspace.recognition.matchers import BlockModel
from idspace.recognition.method import Method
from idspace.recognition.model import Model
from idspace.recognition.selection import Selection
from idspace.recognition.training_set import TrainingSet
from idspace.subspace.kernels import Scaling
from idspace.subspace.projection import Projection
from idspace.work import threaded_map

SAME_MEANS = 1e-5  # of their length: people's means that differ by less do so by float32 rounding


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

        def block_model(index: int) -> BlockModel:
            if features.is_ready(index):
                return self._set.ready_block(index, self.weights[index], matcher, is_kept)
            return self._fit_block(index, self.weights[index], selection)

        # The default's solves are too small for BLAS to share out, so each block gets a thread.
        fitted = [index for index in range(len(self.weights)) if not features.is_ready(index)]
        each = threaded_map if self._method.fixed_mmc and len(fitted) > 1 else map
        blocks = list(each(block_model, range(len(self.weights))))
        return Model(features, self._layout, blocks, matcher)

    def templates(self, model: Model) -> list[Array]:
        """The templates of all labelled observations under one of its models."""
        return model.matcher.templates(model.blocks, self._set.blocks)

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
