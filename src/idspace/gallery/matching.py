"""Answering probes from a gallery."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

from idspace.errors import Failure, IdspaceError, InputError
from idspace.gallery.contents import Contents
from idspace.gallery.recognisers import recogniser_on, scrutiny_of
from idspace.gallery.results import Candidate, Identification, Verification
from idspace.kinds.observation import Layout, Observation
from idspace.names import known_spelling
from idspace.notes import log
from idspace.recognition.recogniser import Recogniser
from idspace.recognition.roster import Roster
from idspace.recognition.scrutiny import Match, Scrutiny

MOST_KEPT = 8  # recognisers
SEEN_TWICE = "someone who is seen at the same time is more like {person}"


class Memory:
    """What a `Gallery` keeps between calls, for as long as its file has this `revision`."""

    def __init__(self, revision: str, roster: Roster) -> None:
        self.revision = revision
        self.roster = roster
        self.recognisers: dict[tuple[Layout, str | None], Recogniser] = {}


class Matching:
    """Answers probes from `contents`, at `site` if one is given."""

    def __init__(self, contents: Contents, site: str | None, memory: Memory | None) -> None:
        store = contents.store
        revision = store.settings()["revision"]
        self.memory = (
            memory if memory and memory.revision == revision else Memory(revision, contents.roster())
        )
        self.kind = contents.kind
        self._contents = contents
        self._roster = self.memory.roster
        self._scrutinies: dict[Layout, Scrutiny] = {}
        if not self._roster.people:
            raise IdspaceError("nobody is enrolled", store.path)
        self._site = site and known_spelling(site, store.sites())
        if self._site and self._site not in store.sites():
            raise IdspaceError(
                f"the gallery has no site {site!r}: it has {', '.join(store.sites()) or 'none'}"
            )

    def enrolled_as(self, person: str) -> str:
        """The name under which `person` is enrolled."""
        enrolled = known_spelling(person, self._roster.people)
        if enrolled not in self._roster.people:
            raise IdspaceError(f"{person!r} is not enrolled")
        return enrolled

    def identify_each(
        self, found: Sequence[list[Observation] | Failure], top: int, fpir: float
    ) -> list[Identification]:
        """Who each of the people who were `found` in each recording is, with the `top` best candidates."""
        probes = [probe for people in found if not isinstance(people, Failure) for probe in people]
        in_order = iter(self._identify(probes, top, fpir))
        answers = []
        for people in found:
            if isinstance(people, Failure):
                answers.append(Identification(people.recording, error=people.error))
            else:
                answers += _no_name_twice(list(islice(in_order, len(people))))
        return answers

    def _identify(self, probes: list[Observation], top: int, fpir: float) -> list[Identification]:
        assignment = self._roster.assign(probes, self._recogniser_on, fpir)
        answers = {
            index: Identification(probes[index].name, error=cause)
            for index, cause in assignment.errors.items()
        }
        for layout, indices in assignment.probes.items():
            recogniser = self._recogniser_on(layout)
            model, scrutiny = recogniser.model, self._scrutiny_on(layout)
            threshold = model.threshold(fpir, against=len(self._roster.people))
            templates = model.templates([probes[index] for index in indices])
            found = recogniser.best(model.as_probes(templates), top)
            for index, own, columns, scores in zip(indices, templates, *found, strict=True):
                probe, people = probes[index], [recogniser.people[column] for column in columns]
                candidates = list(map(Candidate, people, scores.tolist(), strict=True))
                passes = scores[0] > threshold
                reason = scrutiny.reason(Match(probe, own, people[0], scores[0]), threshold, fpir)
                person = people[0] if passes and not reason else None
                answers[index] = Identification(probe.name, person, candidates, threshold, reason=reason)
        self._say_doubts(list(assignment.probes), fpir, "FPIR")
        return [
            replace(answers[index], box=probe.box, start=probe.start, end=probe.end, trail=probe.trail)
            for index, probe in enumerate(probes)
        ]

    def verify(
        self, outcomes: Sequence[Observation | Failure], person: str, fmr: float
    ) -> list[Verification]:
        """Whether each recording is of `person`."""
        person = self.enrolled_as(person)
        answers, layouts = [], []
        for outcome in outcomes:
            if isinstance(outcome, Failure):
                answers.append(Verification(outcome.recording, error=outcome.error))
                continue
            try:
                layout = self._roster.layout_for_claim(outcome.layout, person)
                recogniser = self._recogniser_on(layout)
            except InputError as error:
                answers.append(Verification(outcome.name, error=error.cause))
                continue
            model, scrutiny = recogniser.model, self._scrutiny_on(layout)
            (templates,) = model.templates([outcome])
            score = float(recogniser.against(person).scores(model.as_probes([templates])).item())
            threshold = model.threshold(fmr)
            passes = score > threshold
            reason = scrutiny.reason(Match(outcome, templates, person, score), threshold, fmr)
            answers.append(Verification(outcome.name, passes and not reason, score, threshold, reason=reason))
            layouts.append(layout)
        self._say_doubts(layouts, fmr, "FMR")
        return answers

    def _recogniser_on(self, layout: Layout) -> Recogniser:
        kept = self.memory.recognisers
        if (layout, self._site) not in kept:
            if len(kept) == MOST_KEPT:
                del kept[next(iter(kept))]
            kept[layout, self._site] = recogniser_on(self._contents, layout, self._site)
        return kept[layout, self._site]

    def _scrutiny_on(self, layout: Layout) -> Scrutiny:
        if layout not in self._scrutinies:
            is_stored = bool(self._contents.trained_at) and layout == self._roster.main_layout
            self._scrutinies[layout] = scrutiny_of(self._contents, self._recogniser_on(layout), is_stored)
        return self._scrutinies[layout]

    def _say_doubts(self, layouts: Sequence[Layout], rate: float, name: str) -> None:
        doubts = (
            self._recogniser_on(layout).model.tail.doubt(rate, name) for layout in dict.fromkeys(layouts)
        )
        for doubt in dict.fromkeys(filter(None, doubts)):
            log.info(doubt)


def _no_name_twice(answers: list[Identification]) -> list[Identification]:
    """Of those who are seen at once in a recording and match one person, only the best keeps the name."""
    named = [index for index, answer in enumerate(answers) if answer.person]
    kept: list[Identification] = []
    for index in sorted(named, key=lambda index: -answers[index].candidates[0].score):
        answer = answers[index]
        if any(other.person == answer.person and _at_once(answer, other) for other in kept):
            answers[index] = replace(answer, person=None, reason=SEEN_TWICE.format(person=answer.person))
        else:
            kept.append(answer)
    return answers


def _at_once(first: Identification, second: Identification) -> bool:
    """In a photo, which has no times, everyone is."""
    return (first.start or 0) <= (second.end or 0) and (second.start or 0) <= (first.end or 0)
