"""Fitting a method on any number of people, a batch at a time, in memory that does not grow with them."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from idspace.arrays import Array, group_means, group_members, spread_out
from idspace.errors import IdspaceError
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Layout, Observation
from idspace.notes import note
from idspace.recognition.block_fitting import in_single_precision, limit_components
from idspace.recognition.block_weights import block_scores, fisher_weights
from idspace.recognition.blocks import BlockCache
from idspace.recognition.calibration import MOST_PROBES, scores_among_unseen
from idspace.recognition.folds import Described, Fold
from idspace.recognition.matchers import BlockModel
from idspace.recognition.method import Method
from idspace.recognition.model import Model
from idspace.recognition.parts import Parts
from idspace.recognition.roster import Roster, why_not_covered
from idspace.recognition.thresholds import fit_tail
from idspace.recognition.trainer import block_shares, training_of
from idspace.recognition.training import learns_weights
from idspace.recognition.training_set import TrainingSet
from idspace.subspace.scatters import Scatters
from idspace.work import as_one_step, tracked

type Observe[Item] = Callable[[list[Item]], list[Observation]]

BATCH = 1_000  # recordings
MOST_MEANS = 200  # people whose means are kept; they only centre and scale the templates
# One person in this many is first scored as a stranger, which gives the threshold, and then learned from.
HELD_OUT_EVERY = 5
MOST_HELD_OUT = 100


def can_stream(method: Method) -> bool:
    """Whether `fit_streaming` takes `method`."""
    return method.subspace is not None and method.subspace.fits_scatters


def _note_refusal(observation: Observation, cause: str) -> None:
    note(f"{observation.name} is left out: {cause}")


def fit_streaming[Item](
    method: Method,
    kind: Kind[Any],
    people: Sequence[Sequence[Item]],
    observe: Observe[Item],
    cache: BlockCache | None = None,
    refuse: Callable[[Observation, str], None] = _note_refusal,
) -> Model:
    """Learn a model from every recording of `people`, with the tail of those who were held out at first.

    An item is a recording, or what is already observed of it. `observe` turns a batch of items into their
    observations, and `refuse` is told why one of those cannot be used. Only a `cache` keeps anything of
    a batch.
    """
    held_out = range(HELD_OUT_EVERY - 1, len(people), HELD_OUT_EVERY)[:MOST_HELD_OUT]
    early = [own for index, own in enumerate(people) if index not in held_out]
    batches = [(batch, False) for batch in _batches(early)]
    batches += [(batch, True) for batch in _batches([people[index] for index in held_out])]

    learner, judge = _Learner(method, kind), None
    strangers: list[Observation] = []
    templates: list[Array] = []
    for batch, is_held_out in tracked(batches, "Pretraining"):
        with as_one_step():
            observations, batch_cache = learner.usable(observe(batch), refuse), cache or BlockCache()
            if is_held_out and (judge or learner.people > 1):
                judge = judge or learner.model()
                probed = _some_of_each_person(observations)
                templates += judge.templates(probed, batch_cache)
                strangers += probed
            learner.learn(observations, batch_cache)

    model, count = learner.model(), len({each.person for each in strangers})
    scores = np.empty(0)
    if judge and count > 1:
        if learns_weights(method):
            weights = _weights_among(judge, strangers, templates)
            model, judge = model.with_weights(weights), judge.with_weights(weights)
        scores = scores_among_unseen(judge, strangers, templates).ravel()
    return replace(model, tail=fit_tail(scores, model.matcher.unbounded, model.prior, count, learner.people))


def _weights_among(model: Model, unseen: list[Observation], templates: list[Array]) -> list[float]:
    """The blocks' shares, from each person's first observation as a probe against their others."""
    people = group_members(np.array([each.person for each in unseen]))
    probed = [own[0] for own in people if len(own) > 1]
    enrolled = np.setdiff1d(range(len(unseen)), probed).tolist()
    everyone = Described(unseen, templates)
    trials = [block_scores(Fold(model, everyone.at(enrolled), everyone.at(probed)))] if probed else []
    return fisher_weights(trials, [block.weight for block in model.blocks])


class _Learner:
    """The scatter matrices of each block. The first batch settles the layout and the features."""

    def __init__(self, method: Method, kind: Kind[Any]) -> None:
        self._layout: Layout | None = None
        self._method = method
        self._kind = kind
        self.people = 0
        self._ready: dict[int, BlockModel] = {}  # the blocks that are matched as they are
        # For each of the others:
        self._scatters: dict[int, Scatters] = {}
        self._means: dict[int, Array] = {}  # of the first people

    def usable(
        self, observations: list[Observation], refuse: Callable[[Observation, str], None]
    ) -> list[Observation]:
        """Those of `observations` that cover the model's layout."""
        if self._layout is None and observations:
            self._settle(observations)
        usable = []
        for observation in observations:
            if cause := why_not_covered(self._kind, observation.layout, self._layout or ()):
                refuse(observation, cause)
            else:
                usable.append(observation)
        return usable

    def learn(self, observations: list[Observation], cache: BlockCache) -> None:
        if not observations:
            return
        training = TrainingSet(self._method.features, observations, [], cache)
        self.people += len({each.person for each in observations})
        for index in range(len(training.blocks)):
            if self._method.features.is_ready(index):
                self._ready.setdefault(index, training.ready_block(index, 0, self._method.matcher))
                continue
            rows = training.rows(index)
            if index not in self._scatters:
                self._scatters[index] = Scatters(self._method.parameters()["balanced"])
                self._means[index] = rows[:0].copy()
            with training_of(self._method):
                self._scatters[index].add(rows, training.labels)
            if room := MOST_MEANS - len(self._means[index]):
                means = group_means(rows, training.labels)[:room]
                self._means[index] = np.concatenate([self._means[index], means])

    def _settle(self, observations: list[Observation]) -> None:
        layout = Roster(self._kind, [(each.layout, str(each.person)) for each in observations]).main_layout
        covering = [each for each in observations if self._kind.covers(each.layout, layout)]
        features = self._method.features.fit(covering, layout)
        self._layout, self._method = layout, replace(self._method, features=features)

    def model(self) -> Model:
        """The model of all who were learned from so far, with no threshold."""
        if self._layout is None or self.people < 2:
            raise IdspaceError("pretraining needs usable recordings of at least 2 people")
        features = self._method.features
        shares = block_shares(features, len(self._ready) + len(self._scatters))
        blocks = [self._block_model(index, share) for index, share in enumerate(shares)]
        return Model(features, self._layout, blocks, self._method.matcher)

    def _block_model(self, index: int, share: float) -> BlockModel:
        if index in self._ready:
            return replace(self._ready[index], weight=share)
        estimator: Any = self._method.subspace_for(index)
        limit_components(estimator, self.people)
        with training_of(self._method):
            projection = in_single_precision(estimator.fit_scatters(self._scatters[index]).projection_)
        return self._method.matcher.fit_block(projection, share, Parts.of_means(self._means[index]))


def _batches[Item](people: Sequence[Sequence[Item]]) -> Iterator[list[Item]]:
    """Batches of whole people. One who fills several is dealt out over them, and counts once in each."""
    batch: list[Item] = []
    for own in people:
        parts = math.ceil(len(own) / BATCH)
        for part in (own[first::parts] for first in range(parts)):
            if len(batch) + len(part) > BATCH:
                yield batch
                batch = []
            batch += part
    if batch:
        yield batch


def _some_of_each_person(observations: list[Observation]) -> list[Observation]:
    by_person: dict[str | None, list[Observation]] = {}
    for observation in observations:
        by_person.setdefault(observation.person, []).append(observation)
    return [own[index] for own in by_person.values() for index in spread_out(len(own), MOST_PROBES)]
