"""Matchers: how projected blocks become templates, and templates become scores."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import ClassVar, Self

import numpy as np

from idspace.arrays import Array, Arrays, split_like
from idspace.recognition.likeness import steady_lengths
from idspace.recognition.parts import Parts
from idspace.recognition.references import MeanReferences, References, SampleReferences
from idspace.recognition.thresholds import (
    COSINE_PRIOR,
    DISTANCE_PRIOR,
    FEW_PEOPLE_SPREAD,
    STRANGER_DISTANCE_RATE,
    ImpostorPrior,
)
from idspace.subspace.kernels import Scaling
from idspace.subspace.projection import Projection


@dataclass(frozen=True)
class BlockModel:
    """What was learned for one block of features."""

    projection: Projection
    weight: float  # its share of a score; the shares add up to 1
    # The rest is for the cosine matcher.
    centre: Array  # the mean of the people's mean features
    origin: Array  # the mean of the people's mean projections
    scale: float = 1.0  # brings a typical person's template to length 1
    residual_scale: float = 0.0  # turns a distance from `centre` into the length of the residual
    usual_residual: float = 1.0  # that of a typical person
    distrust: float = 0.0  # as `Features.distrust`
    usual_likeness: float = 0.0  # of a block whose `steady_length` is used, and otherwise 0

    def to_arrays(self) -> Arrays:
        own = {f"own.{name}": np.asarray(value) for name, value in vars(self).items() if name != "projection"}
        return self.projection.to_arrays() | own

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        return cls(
            Projection.from_arrays(arrays),
            weight=float(arrays["own.weight"]),
            centre=arrays["own.centre"],
            origin=arrays["own.origin"],
            scale=float(arrays["own.scale"]),
            residual_scale=float(arrays["own.residual_scale"]),
            usual_residual=float(arrays["own.usual_residual"]),
            distrust=float(arrays["own.distrust"]),
            usual_likeness=float(arrays["own.usual_likeness"]),
        )


class Matcher(ABC):
    """Turns an observation's projected blocks into its templates, and those into a probe or a reference.

    A matcher holds nothing itself. What it learns is in the `BlockModel` of each block.

    Attributes
    ----------
    name : str
        What a stored model calls it.
    references_type : type
        Scores probes against its references.
    prior : ImpostorPrior
        What is known of its impostor scores before any is measured.
    """

    name: ClassVar[str]
    references_type: ClassVar[type[References]]
    prior: ClassVar[ImpostorPrior]

    @abstractmethod
    def fit_block(self, projection: Projection, weight: float, people: Parts) -> BlockModel:
        """The model of a block in which the rows of `people` gave `projection`."""

    def ready_block(self, size: int, weight: float, usual_likeness: float) -> BlockModel:
        """The model of a block of `size` features, at length 1, that are matched as they are."""
        zeros = np.zeros(size, np.float32)
        return BlockModel(Projection(Scaling(zeros)), weight, zeros, zeros, usual_likeness=usual_likeness)

    def fit_lone_block(self, block: BlockModel, stranger_distance: float | None) -> BlockModel:
        """`block`, made fit for a gallery in which it tells nobody apart, as in a gallery of one person."""
        return block

    @abstractmethod
    def templates(self, model: Sequence[BlockModel], blocks: Sequence[Parts]) -> list[Array]:
        """The rows that a gallery keeps of each observation. Each of `blocks` has a part for each."""

    @abstractmethod
    def probes(self, model: Sequence[BlockModel], templates: Sequence[Array]) -> list[Array]:
        """The rows by which each observation is scored, from its `templates`."""

    @abstractmethod
    def references(self, model: Sequence[BlockModel], templates: Sequence[Array]) -> list[Array]:
        """The rows by which each person is enrolled, from the templates of all their observations."""

    @abstractmethod
    def unbounded(self, scores: Array) -> Array:
        """`scores` on a scale on which impostors' scores are about normal."""

    @abstractmethod
    def bounded(self, value: float) -> float:
        """The inverse of `unbounded`."""


class CosineMatcher(Matcher):
    """The weighted mean, over the blocks, of the cosine between a probe and a person's mean.

    With C people a subspace has only C - 1 directions, which say little about strangers. So a probe's
    length also counts a residual: its whole distance from the centre of the gallery, with a weight of
    1 / C. With few people that is what tells a stranger from a member, and with many it fades.
    """

    name = "cosine"
    references_type = MeanReferences
    prior = COSINE_PRIOR

    def fit_block(self, projection: Projection, weight: float, people: Parts) -> BlockModel:
        projected = people.mean_projections(projection)
        origin = projected.mean(axis=0)
        typical_length = np.linalg.norm(projected - origin) / np.sqrt(len(projected))
        return BlockModel(
            projection,
            weight,
            people.centre,
            origin,
            scale=1 / float(typical_length or 1),
            residual_scale=1 / (people.spread or 1),
            usual_residual=1 / np.sqrt(len(projected)),
        )

    def fit_lone_block(self, block: BlockModel, stranger_distance: float | None) -> BlockModel:
        """Every template becomes the number 1, so that a score falls with the residual alone.

        The residual is scaled so that the score meets the built-in threshold at `stranger_distance`.
        """
        constant = Projection(
            block.projection.scaling, np.zeros((len(block.centre), 1), np.float32), np.ones(1, np.float32)
        )
        if stranger_distance is None:
            return replace(block, projection=constant, origin=np.ones(1))  # every score is 0
        # A residual r gives the score 1 / hypot(1, r), which is tanh(t) where r = 1 / sinh(t).
        threshold = FEW_PEOPLE_SPREAD * NormalDist().inv_cdf(1 - STRANGER_DISTANCE_RATE)
        residual_scale = 1 / (stranger_distance * np.sinh(threshold))
        return replace(block, projection=constant, origin=np.zeros(1), scale=1, residual_scale=residual_scale)

    def templates(self, model: Sequence[BlockModel], blocks: Sequence[Parts]) -> list[Array]:
        """One row: the mean projection in each block, then the length of each block's residual."""
        projections, residuals = [], []
        for block, observations in zip(model, blocks, strict=True):
            projections.append((observations.mean_projections(block.projection) - block.origin) * block.scale)
            residuals.append(observations.distances_from(block.centre) * block.residual_scale)
        return list(np.column_stack([*projections, *residuals]).astype(np.float32)[:, None])

    @staticmethod
    def offsets(model: Sequence[BlockModel], templates: Array, within_subspace: bool) -> Array:
        """For each block, the mean distance of some observations from the centre of the training data."""
        projections, residuals = np.split(templates, [-len(model)], axis=1)
        offsets = _lengths(model, projections) if within_subspace else residuals
        return np.asarray(np.mean(offsets, axis=0))

    def probes(self, model: Sequence[BlockModel], templates: Sequence[Array]) -> list[Array]:
        projections, residuals = np.split(Parts(templates).means, [-len(model)], axis=1)
        lengths = np.hypot(_lengths(model, projections), residuals)
        lengths[:, [block.usual_likeness > 0 for block in model]] = 1
        return _scaled(model, projections, lengths / _trust(model, residuals))

    def references(self, model: Sequence[BlockModel], templates: Sequence[Array]) -> list[Array]:
        projections = Parts(templates).means[:, : -len(model)]
        lengths, start = _lengths(model, projections), 0
        for index, block in enumerate(model):
            columns = slice(start, start + len(block.origin))
            if block.usual_likeness:
                lengths[:, index] = steady_lengths(
                    [own[:, columns] for own in templates], block.usual_likeness
                )
            start = columns.stop
        return _scaled(model, projections, lengths)

    def unbounded(self, scores: Array) -> Array:
        """Fisher's z-transformation."""
        return np.asarray(np.arctanh(scores.clip(-1 + 1e-9, 1 - 1e-9)))

    def bounded(self, value: float) -> float:
        return float(np.tanh(value))


class NearestMatcher(Matcher):
    """Minus the distance to a person's nearest sample, as the three papers match."""

    name = "nearest"
    references_type = SampleReferences
    prior = DISTANCE_PRIOR

    def fit_block(self, projection: Projection, weight: float, people: Parts) -> BlockModel:
        return BlockModel(projection, weight, centre=np.empty(0), origin=np.empty(0))

    def templates(self, model: Sequence[BlockModel], blocks: Sequence[Parts]) -> list[Array]:
        """A row for each sample, with the blocks' projections side by side."""
        projections = [
            block.projection(np.vstack(observations.parts)) * np.sqrt(block.weight)
            for block, observations in zip(model, blocks, strict=True)
        ]
        return split_like(np.hstack(projections).astype(np.float32), blocks[0].parts)

    def probes(self, model: Sequence[BlockModel], templates: Sequence[Array]) -> list[Array]:
        return list(templates)

    def references(self, model: Sequence[BlockModel], templates: Sequence[Array]) -> list[Array]:
        return list(templates)

    def unbounded(self, scores: Array) -> Array:
        """Minus the logarithm of the distance."""
        return np.asarray(-np.log(np.maximum(-scores, 1e-30)))

    def bounded(self, value: float) -> float:
        return float(-np.exp(-value))


MATCHERS = {matcher.name: matcher for matcher in (CosineMatcher(), NearestMatcher())}


def _lengths(model: Sequence[BlockModel], projections: Array) -> Array:
    """The length of each block's part of each row of `projections`."""
    sizes = [len(block.origin) for block in model]
    return np.asarray(np.sqrt(np.add.reduceat(projections**2, np.cumsum(sizes) - sizes, axis=1)))


def _scaled(model: Sequence[BlockModel], projections: Array, lengths: Array) -> list[Array]:
    """Each row with each block over its length and weighted, so that an inner product is the score."""
    factors = np.sqrt([block.weight for block in model]) / np.where(lengths > 0, lengths, 1)
    scaled = projections * np.repeat(factors, [len(block.origin) for block in model], axis=1)
    return list(scaled.astype(np.float32)[:, None])


def _trust(model: Sequence[BlockModel], residuals: Array) -> Array:
    """For each probe, a factor on each block's weight. The weights still add up to 1."""
    weights, usual, powers = np.array([(each.weight, each.usual_residual, each.distrust) for each in model]).T
    trust = np.maximum(residuals / usual, 1) ** -powers
    return np.asarray(trust / (trust @ weights)[:, None])
