"""Running one trial of one method."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, owners, spread_out
from idspace.errors import IdspaceError
from idspace.evaluation.protocols import Round, Trial
from idspace.evaluation.results import Block
from idspace.recognition.calibration import Tail, calibrate
from idspace.recognition.encoding import Encoded
from idspace.recognition.methods import SEMI_SUPERVISED
from idspace.recognition.recognizer import Recognizer
from idspace.recognition.sites import site_correction
from idspace.recognition.training import training_subset

MOST_TEMPLATES = 5_000  # kept of a trial, for separability and the picture


class Item(NamedTuple):
    name: str
    person: str
    digest: str
    vectors: Encoded | None  # None where the recording failed


class Outcome(NamedTuple):
    blocks: list[Block]
    templates: Array  # of probes
    whose: Array


@dataclass(frozen=True)
class Runner:
    items: list[Item]
    fpir: float | None = None  # the stated rate whose threshold an open-set run measures
    transductive: bool = False  # whether the probes also serve as unlabelled data

    def __call__(self, trial: Trial) -> Outcome:
        method = next(item.vectors for item in self.items if item.vectors).encoder.method
        if self.transductive and method.name in SEMI_SUPERVISED:
            plain = replace(self, transductive=False)
            parts = [
                plain(Trial(trial.training, [each], np.append(trial.unlabelled, each.probes)))
                for each in trial.rounds
            ]
            return parts[0]._replace(blocks=[block for part in parts for block in part.blocks])
        usable, vectors, people = self._usable(trial.training)
        if not usable:
            raise IdspaceError("no training recording can be used")
        digests = [self.items[index].digest for index in usable]
        chosen = training_subset(people, list(map(len, vectors)), digests)
        vectors, people = [vectors[i] for i in chosen], [people[i] for i in chosen]
        unlabelled = self._usable(trial.unlabelled)[1]
        recognizer = Recognizer.fit(vectors, people, unlabelled)
        tail = calibrate(recognizer, vectors, people, unlabelled) if self.fpir else None
        blocks = [self._block(recognizer, tail, each) for each in trial.rounds]

        _, vectors, people = self._usable(np.concatenate([each.probes for each in trial.rounds]))
        if not (probes := recognizer.probes(vectors)):
            return Outcome(blocks, np.empty((0, 0)), np.empty(0))
        some = spread_out(sum(map(len, probes)), MOST_TEMPLATES)
        return Outcome(blocks, np.concatenate(probes)[some], np.array(people)[owners(probes)][some])

    def _block(self, recognizer: Recognizer, tail: Tail | None, round_: Round) -> Block:
        asked = [self.items[index] for index in round_.probes]
        columns = sorted({self.items[index].person for index in round_.gallery})
        usable, vectors, _ = self._usable(round_.probes)
        _, enrolled, members = self._usable(round_.gallery)
        scores, size = np.full((len(asked), len(columns)), -np.inf), 1.0
        if usable and enrolled:
            references, probes = recognizer.enroll(enrolled, members), recognizer.probes(vectors)
            scale, shift = site_correction(references, probes) if self.transductive else (1, 0)
            cells = np.ix_(np.isin(round_.probes, usable), np.isin(columns, references.people))
            scores[cells] = references.scores(probes) * scale + shift
            if recognizer.encoder.method.nearest:
                # Distances are pooled over folds, so each fold's are set to the scale of its references.
                size = float(np.sqrt(references.rows.var(axis=0).sum())) or 1
        threshold = tail.threshold(self.fpir, len(columns)) / size if tail and self.fpir else None
        names, whose = [item.name for item in asked], [item.person for item in asked]
        return Block(round_.name, scores / size, columns, names, whose, threshold)

    def _usable(self, indices: Array) -> tuple[list[int], list[Encoded], list[str]]:
        items = {int(index): item for index in indices if (item := self.items[index]).vectors}
        return (
            list(items),
            [item.vectors for item in items.values() if item.vectors],
            [item.person for item in items.values()],
        )
