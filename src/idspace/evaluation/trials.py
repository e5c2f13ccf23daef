"""Running one trial of one method."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, owners, spread_out
from idspace.errors import IdspaceError
from idspace.evaluation.protocols import Trial
from idspace.evaluation.results import Block
from idspace.recognition.calibration import calibrate
from idspace.recognition.encoding import Encoded
from idspace.recognition.methods import SEMI_SUPERVISED
from idspace.recognition.recognizer import Recognizer, training_subset
from idspace.recognition.sites import site_correction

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
        chosen = training_subset(
            people, list(map(len, vectors)), [self.items[index].digest for index in usable]
        )
        training = (
            [vectors[i] for i in chosen],
            [people[i] for i in chosen],
            self._usable(trial.unlabelled)[1],
        )
        recognizer = Recognizer.fit(*training)
        tail = self.fpir and calibrate(recognizer, *training)

        blocks: list[Block] = []
        seen: list[Array] = []
        whose: list[str] = []
        for name, gallery, asked in trial.rounds:
            columns = np.unique([self.items[index].person for index in gallery]).tolist()
            (usable, vectors, people), (_, enrolled, members) = self._usable(asked), self._usable(gallery)
            scores = np.full((len(asked), len(columns)), -np.inf)
            if usable and enrolled:
                references, probes = recognizer.enroll(enrolled, members), recognizer.probes(vectors)
                found = references.scores(probes)
                if self.transductive:
                    scale, shift = site_correction(references, probes)
                    found = found * scale + shift
                scores[np.ix_(np.isin(asked, usable), np.isin(columns, references.people))] = found
                seen, whose = seen + probes, whose + people
            # Distances are pooled over folds, so each fold's are set to the scale of its own references.
            size = (
                np.sqrt(references.rows.var(axis=0).sum()) or 1
                if method.nearest and usable and enrolled
                else 1
            )
            threshold = tail.threshold(self.fpir, len(columns)) / size if tail and self.fpir else None
            names, persons = (
                [getattr(self.items[index], key) for index in asked] for key in ("name", "person")
            )
            blocks.append(Block(name, scores / size, columns, names, persons, threshold))
        if not seen:
            return Outcome(blocks, np.empty((0, 0)), np.empty(0))
        some = spread_out(sum(map(len, seen)), MOST_TEMPLATES)
        return Outcome(blocks, np.concatenate(seen)[some], np.array(whose)[owners(seen)][some])

    def _usable(self, indices: Array) -> tuple[list[int], list[Encoded], list[str]]:
        items = {int(index): item for index in indices if (item := self.items[index]).vectors}
        return (
            list(items),
            [item.vectors for item in items.values() if item.vectors],
            [item.person for item in items.values()],
        )
