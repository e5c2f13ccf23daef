"""Running one trial of one method, with the fit and the matching that a gallery uses."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, group_members, owners, spread_out
from idspace.errors import IdspaceError
from idspace.evaluation.dataset import Dataset
from idspace.evaluation.results import RATE, ScoreMatrix
from idspace.evaluation.splits import Round, Trial
from idspace.kinds.observation import Layout, Observation
from idspace.recognition.blocks import BlockCache
from idspace.recognition.matchers import CosineMatcher
from idspace.recognition.method import Method
from idspace.recognition.model import Model
from idspace.recognition.pretrained import Pretrained
from idspace.recognition.recogniser import Recogniser
from idspace.recognition.roster import Roster
from idspace.recognition.scrutiny import Match, Scrutiny
from idspace.recognition.streaming import can_stream, fit_streaming
from idspace.recognition.training import fit

MOST_TEMPLATES = 5_000  # kept of a trial, for separability and the picture


class TrialResult(NamedTuple):
    """The scores of a trial's rounds, and some of its probes' templates."""

    matrices: list[ScoreMatrix]
    templates: Array
    whose: Array
    errors: dict[str, str]  # why some probes could not be compared, by their names


@dataclass(frozen=True)
class TrialRunner:
    """Runs trials of `method` on `data`. It is sent to a cluster's workers whole."""

    data: Dataset
    method: Method | Pretrained
    cache: BlockCache
    with_threshold: bool = False  # whether to give a gallery's own threshold beside the scores
    transductive: bool = False  # whether the probes also serve as unlabelled data

    def __call__(self, trial: Trial) -> TrialResult:
        if not (self.transductive and self.method.is_semi_supervised):
            return _RunningTrial(self, trial).result()
        # Each probe set is the unlabelled data of a model of its own.
        trials = [
            replace(trial, rounds=[each], unlabelled=np.append(trial.unlabelled, each.probes))
            for each in trial.rounds
        ]
        results = [_RunningTrial(self, each).result() for each in trials]
        return results[0]._replace(matrices=[matrix for each in results for matrix in each.matrices])


class _RunningTrial:
    """One trial's models, by layout, and the templates that they have made so far."""

    def __init__(self, runner: TrialRunner, trial: Trial) -> None:
        self._runner = runner
        self._data = runner.data
        self._trial = trial
        self._models: dict[Layout, Model] = {}
        self._templates: dict[tuple[Layout, str], Array] = {}
        self._errors: dict[str, str] = {}
        training = self._data.enrollable(trial.training)
        if not training:
            raise IdspaceError("no training recording can be used")
        unlabelled = self._data.enrollable(trial.unlabelled)
        self._training = training + [replace(each, person=None) for each in unlabelled]
        roster = self._roster(training)
        self._main_layout = roster.main_layout
        # Thresholds also settle which of several layouts' models answers a probe.
        self._calibrate = runner.with_threshold or len(roster.standards) > 1

    def result(self) -> TrialResult:
        model = self._model(self._main_layout)
        rounds = self._trial.rounds
        # Templates are made for all rounds at once, which is work enough to spread over the cores.
        taking_part = np.unique(
            np.concatenate([part for each in rounds for part in (each.gallery, each.probes)])
        )
        self._templates_of(
            self._covering(list(self._data.observations(taking_part).values()), model.layout), model
        )
        matrices = [self._matrix(each) for each in rounds]
        probed = self._data.observations(np.concatenate([each.probes for each in rounds]))
        observations = self._covering(list(probed.values()), model.layout)
        probes = self._probes(observations, model)
        if not probes:
            return TrialResult(matrices, np.empty((0, 0)), np.empty(0), self._errors)
        kept = spread_out(sum(map(len, probes)), MOST_TEMPLATES)
        whose = np.array([each.person for each in observations])[owners(probes)]
        return TrialResult(matrices, np.concatenate(probes)[kept], whose[kept], self._errors)

    def _matrix(self, round_: Round) -> ScoreMatrix:
        """The scores of one round. They are -inf where a probe and a person could not be compared."""
        people = sorted({str(self._data.recordings[index].person) for index in round_.gallery})
        asked = [self._data.recordings[index] for index in round_.probes]
        scores = np.full((len(asked), len(people)), -np.inf)
        thresholds = np.full(len(asked), np.inf)
        enrolled = self._data.enrollable(round_.gallery)
        usable = self._data.observations(round_.probes)
        probes, rows = list(usable.values()), np.flatnonzero(np.isin(round_.probes, list(usable)))

        recognisers: dict[Layout, Recogniser] = {}

        def recogniser_on(layout: Layout) -> Recogniser:
            if layout not in recognisers:
                recognisers[layout] = self._recogniser(layout, enrolled, probes)
            return recognisers[layout]

        if enrolled:
            roster = self._roster(enrolled)
            assignment = roster.assign(probes, recogniser_on, RATE)
            self._errors |= {probes[index].name: cause for index, cause in assignment.errors.items()}
            for layout, indices in assignment.probes.items():
                recogniser = recogniser_on(layout)
                own = [probes[index] for index in indices]
                found = recogniser.scores(self._probes(own, recogniser.model))
                unit = recogniser.references.score_unit  # scores are pooled over folds
                columns = np.flatnonzero(np.isin(people, recogniser.people))
                scores[rows[indices, None], columns] = found / unit
                if self._runner.with_threshold:
                    threshold = recogniser.model.threshold(RATE, len(roster.people))
                    is_doubted = self._objections(recogniser, enrolled, own, found, threshold)
                    thresholds[rows[indices]] = np.where(is_doubted, np.inf, threshold / unit)

        names, whose = [each.name for each in asked], [str(each.person) for each in asked]
        given_thresholds = thresholds if self._runner.with_threshold else None
        return ScoreMatrix(round_.name, scores, people, names, whose, given_thresholds, round_.views)

    def _objections(
        self,
        recogniser: Recogniser,
        enrolled: list[Observation],
        probes: list[Observation],
        scores: Array,
        threshold: float,
    ) -> list[bool]:
        """Whether a gallery would withhold each probe's name, although its best score passes."""
        model, method = recogniser.model, self._runner.method
        by_person = defaultdict(list)
        for observation in self._covering(enrolled, model.layout):
            by_person[observation.person].append(observation)
        scrutiny = Scrutiny(
            recogniser,
            self._data.kind,
            observations_of=by_person.__getitem__,
            templates_of=partial(self._templates_of, model=model),
            lone_tail=method.lone_tail if isinstance(method, Pretrained) else None,
        )
        matches = (
            Match(probe, templates, recogniser.people[own.argmax()], own.max())
            for probe, templates, own in zip(probes, self._templates_of(probes, model), scores, strict=True)
        )
        return [match.score > threshold and bool(scrutiny.objection(match, RATE)) for match in matches]

    def _recogniser(
        self, layout: Layout, enrolled: list[Observation], probes: list[Observation]
    ) -> Recogniser:
        model = self._model(layout)
        enrolled = self._covering(enrolled, layout)
        references = model.references(enrolled, self._templates_of(enrolled, model))
        recogniser = Recogniser(model, references)
        if self._runner.transductive and isinstance(model.matcher, CosineMatcher):
            return recogniser.at_site(self._probes(self._covering(probes, layout), model))
        return recogniser

    def _model(self, layout: Layout) -> Model:
        if layout not in self._models:
            self._models[layout] = self._fit(self._covering(self._training, layout), layout)
        return self._models[layout]

    def _fit(self, training: list[Observation], layout: Layout) -> Model:
        method, cache = self._runner.method, self._runner.cache
        if self._trial.pretrains and isinstance(method, Method) and can_stream(method):
            people = group_members(np.array([each.person for each in training]))
            by_person = [[training[index] for index in own] for own in people]
            return fit_streaming(method, self._data.kind, by_person, observe=list, cache=cache)
        return fit(method, training, layout, calibrate=self._calibrate, cache=cache)

    def _probes(self, observations: list[Observation], model: Model) -> list[Array]:
        return model.as_probes(self._templates_of(observations, model))

    def _templates_of(self, observations: list[Observation], model: Model) -> list[Array]:
        missing = [each for each in observations if (model.layout, each.digest) not in self._templates]
        for observation, templates in zip(missing, model.templates(missing, self._runner.cache), strict=True):
            self._templates[model.layout, observation.digest] = templates
        return [self._templates[model.layout, each.digest] for each in observations]

    def _covering(self, observations: list[Observation], layout: Layout) -> list[Observation]:
        return [each for each in observations if self._data.kind.covers(each.layout, layout)]

    def _roster(self, observations: list[Observation]) -> Roster:
        method = self._runner.method
        only = method.model.layout if isinstance(method, Pretrained) else None
        return Roster(self._data.kind, [(each.layout, str(each.person)) for each in observations], only)
