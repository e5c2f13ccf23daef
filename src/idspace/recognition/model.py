"""A model: what fitting a method gives. It needs NumPy alone, and is stored as plain arrays."""

from collections.abc import Sequence
from dataclasses import astuple, dataclass, field, replace
from typing import Any, Self

import numpy as np

from idspace.arrays import Array, Arrays, batches, nested, unnested
from idspace.kinds.features import Features
from idspace.kinds.kind import Kind
from idspace.kinds.observation import AnyObservation, Layout
from idspace.recognition.blocks import BATCH, BlockCache
from idspace.recognition.matchers import MATCHERS, BlockModel, Matcher
from idspace.recognition.parts import by_block
from idspace.recognition.references import References
from idspace.recognition.thresholds import EMBEDDING_PRIOR, NO_PRIOR, ImpostorPrior, ImpostorTail


@dataclass(frozen=True, eq=False)
class Model:
    """Turns observations into templates, and knows the threshold for an error rate. It holds no people.

    Attributes
    ----------
    features : Features
        The method's features, fitted.
    layout : tuple of str
        The parts that an observation must cover.
    blocks : list of BlockModel
        The projection of each block of the features.
    matcher : Matcher
        The method's matcher.
    tail : ImpostorTail
        The scores that strangers get.
    trained_on : frozenset of str
        The digests of the observations that it learned from. They are not stored with it.
    """

    features: Features[Any]
    layout: Layout
    blocks: list[BlockModel]
    matcher: Matcher
    tail: ImpostorTail = field(default_factory=ImpostorTail)
    trained_on: frozenset[str] = frozenset()

    def templates(
        self, observations: Sequence[AnyObservation], cache: BlockCache | None = None
    ) -> list[Array]:
        """For each observation, the rows from which its probe and its person's reference are made."""
        cache = cache or BlockCache(most_bytes=0)
        return [
            templates
            for batch in batches(observations, BATCH)
            for templates in self.matcher.templates(self.blocks, by_block(cache.blocks(self.features, batch)))
        ]

    def as_probes(self, templates: Sequence[Array]) -> list[Array]:
        """What the observations with these `templates` are scored as."""
        return self.matcher.probes(self.blocks, templates) if templates else []

    def probes(self, observations: Sequence[AnyObservation], cache: BlockCache | None = None) -> list[Array]:
        """What each observation is scored as."""
        return self.as_probes(self.templates(observations, cache))

    def reference_rows(
        self, observations: Sequence[AnyObservation], templates: Sequence[Array]
    ) -> dict[str, Array]:
        """Each person's reference, in the order of their names, from `observations` and their `templates`."""
        own: dict[str, list[Array]] = {}
        for observation, rows in zip(observations, templates, strict=True):
            if observation.person is not None:
                own.setdefault(observation.person, []).append(rows)
        people = sorted(own)
        stacked = [np.concatenate(own[person]) for person in people]
        return dict(zip(people, self.matcher.references(self.blocks, stacked) if people else [], strict=True))

    def references(self, observations: Sequence[AnyObservation], templates: Sequence[Array]) -> References:
        """The people of `observations`, ready to be scored against."""
        return self.matcher.references_type(self.reference_rows(observations, templates))

    def enroll(self, observations: Sequence[AnyObservation], cache: BlockCache | None = None) -> References:
        """What `references` gives, where the templates are still to be made."""
        return self.references(observations, self.templates(observations, cache))

    @property
    def prior(self) -> ImpostorPrior:
        """What is known of its impostor scores before any is measured."""
        if not self.features.has_known_scores:
            return NO_PRIOR
        return EMBEDDING_PRIOR if self.has_embedding and self.matcher.prior.people else self.matcher.prior

    @property
    def has_embedding(self) -> bool:
        """Whether any block is matched as it is."""
        return any(map(self.features.is_ready, range(len(self.blocks))))

    def with_weights(self, weights: Sequence[float]) -> Self:
        """This model with other shares for its blocks."""
        blocks = [replace(block, weight=weight) for block, weight in zip(self.blocks, weights, strict=True)]
        return replace(self, blocks=blocks)

    def threshold(self, rate: float, against: int = 1) -> float:
        """The score that `rate` of strangers pass against at least one of `against` people."""
        value = self.tail.quantile(rate, against)
        return self.matcher.bounded(value) if np.isfinite(value) else np.inf

    def to_arrays(self) -> Arrays:
        """The model as named arrays of numbers and strings."""
        arrays = {
            "features": np.array(type(self.features).__name__),
            "layout": np.array(self.layout, dtype=str),
            "blocks": np.array(len(self.blocks)),
            "matcher": np.array(self.matcher.name),
            "tail": np.array(astuple(self.tail)),
        }
        arrays |= nested("features", self.features.to_arrays())
        for index, block in enumerate(self.blocks):
            arrays |= nested(f"block{index}", block.to_arrays())
        return arrays

    @classmethod
    def from_arrays(cls, arrays: Arrays, kind: Kind[Any]) -> Self:
        """The model of recordings of `kind` that `to_arrays` gave."""
        features_type = kind.features_type(arrays["features"].item())
        location, spread, people = arrays["tail"].tolist()
        return cls(
            features_type.from_arrays(unnested("features", arrays)),
            tuple(arrays["layout"].tolist()),
            [BlockModel.from_arrays(unnested(f"block{index}", arrays)) for index in range(arrays["blocks"])],
            MATCHERS[arrays["matcher"].item()],
            ImpostorTail(location, spread, int(people)),
        )
