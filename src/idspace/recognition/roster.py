"""Who is compared with whom, where recordings differ in their layout, as marker sets do.

A poorer recording must not lower what others are recognised by. So each layout that the richer ones do
not serve gets a model of its own. A probe is put to the richest model first. Only if that names nobody is
the next one asked, which may name only the people whom the richer ones do not hold.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from idspace.errors import GalleryError, IdspaceError, InputError
from idspace.kinds.kind import Kind
from idspace.kinds.observation import AnyObservation, Layout
from idspace.recognition.recogniser import Recogniser

type RecogniserOn = Callable[[Layout], Recogniser]
MOST_NAMED = 5  # of the parts that a recording lacks


class Assignment(NamedTuple):
    """The probes that each layout's recogniser answers, and why the others cannot be, by their indices."""

    probes: dict[Layout, list[int]]
    errors: dict[int, str]


def why_not_covered(kind: Kind[Any], layout: Layout, wanted: Layout) -> str | None:
    """Why a pretrained model of the `wanted` layout cannot take samples of `layout`, if it cannot."""
    if kind.covers(layout, wanted):
        return None
    lacking = [part for part in wanted if part not in layout]
    some = ", ".join(lacking[:MOST_NAMED]) + (", ..." if len(lacking) > MOST_NAMED else "")
    return f"it lacks {len(lacking)} of the {len(wanted)} parts that the pretrained model needs: {some}"


class Roster:
    """Who is enrolled in which layout, from pairs of a layout and a person.

    A pretrained model cannot be fitted to another layout, so its own is given as the `only` one.

    Attributes
    ----------
    standards : list of Layout
        The layouts that get a model, richest first. Every enrolled layout covers at least one.
    people : set of str
        Everyone who is enrolled.
    """

    def __init__(
        self, kind: Kind[Any], enrolled: Iterable[tuple[Layout, str]], only: Layout | None = None
    ) -> None:
        self._kind = kind
        self._only = only
        self._people: dict[Layout, set[str]] = {}
        self._people_on: dict[Layout, set[str]] = {}
        for layout, person in enrolled:
            self._people.setdefault(layout, set()).add(person)
        self.people: set[str] = set().union(*self._people.values())
        self.standards: list[Layout] = [] if only is None else [only]
        for layout in self._richest_first(self._people if only is None else ()):
            if not any(kind.covers(layout, standard) for standard in self.standards):
                self.standards.append(layout)

    @property
    def main_layout(self) -> Layout:
        """The standard that serves the commonest layout. A gallery stores the model of this one."""
        if self._only is not None:
            return self._only
        commonest = max(self._richest_first(self._people), key=lambda layout: len(self._people[layout]))
        return next(standard for standard in self.standards if self._kind.covers(commonest, standard))

    def people_on(self, wanted: Layout) -> set[str]:
        """The people who have a recording that covers `wanted`."""
        if wanted not in self._people_on:
            covering = [layout for layout in self._people if self._kind.covers(layout, wanted)]
            self._people_on[wanted] = set().union(*(self._people[layout] for layout in covering))
        return self._people_on[wanted]

    def layouts_for(self, probe: Layout) -> list[Layout]:
        """The layouts on which a probe can be compared, richest first. Each one brings in further people."""
        if self._only is not None and (cause := why_not_covered(self._kind, probe, self._only)):
            raise InputError(cause)
        comparable, refusals = [], []
        for standard in self.standards:
            try:
                covered = self._kind.covers(probe, standard)
                comparable.append(standard if covered else self._kind.common_layout(standard, probe))
            except InputError as error:
                refusals.append(error)
        if not comparable:
            raise refusals[0]

        layouts, compared = [], set[str]()
        for layout in self._richest_first(comparable):
            if further := self.people_on(layout) - compared:
                layouts.append(layout)
                compared |= further
        return layouts

    def layout_for_claim(self, probe: Layout, person: str) -> Layout:
        """The richest layout on which a probe can be compared with `person`."""
        for layout in self.layouts_for(probe):
            if person in self.people_on(layout):
                return layout
        raise InputError(f"it has too little in common with the recordings of {person} to be compared")

    def assign(
        self, probes: Sequence[AnyObservation], recogniser_on: RecogniserOn, fpir: float
    ) -> Assignment:
        """Settle which recogniser answers each of `probes`."""
        by_layout: dict[Layout, list[int]] = {}
        for index, probe in enumerate(probes):
            by_layout.setdefault(probe.layout, []).append(index)

        assignment = Assignment({}, {})
        for probe_layout, indices in by_layout.items():
            try:
                layouts = self.layouts_for(probe_layout)
                recogniser_on(layouts[0])  # a method may need a part that this layout lacks
            except GalleryError:
                raise
            except IdspaceError as error:
                assignment.errors.update(dict.fromkeys(indices, error.cause))
                continue
            for index in indices:
                layout = self._answering(probes[index], layouts, recogniser_on, fpir)
                assignment.probes.setdefault(layout, []).append(index)
        return assignment

    def _answering(
        self, probe: AnyObservation, layouts: list[Layout], recogniser_on: RecogniserOn, fpir: float
    ) -> Layout:
        """The first of `layouts` on which `probe` gets a name, or else the richest."""
        ruled_out: set[str] = set()
        for layout in layouts if len(layouts) > 1 else ():
            try:
                recogniser = recogniser_on(layout)
            except InputError:
                continue
            columns, scores = recogniser.best(recogniser.model.probes([probe]), 1)
            is_named = scores.item() > recogniser.model.threshold(fpir, against=len(self.people))
            if is_named and recogniser.people[columns.item()] not in ruled_out:
                return layout
            ruled_out.update(recogniser.people)
        return layouts[0]

    def _richest_first(self, layouts: Iterable[Layout]) -> list[Layout]:
        """Ties go to the layout of more people, and then by name, whatever the order of enrollment."""
        return sorted(layouts, key=lambda layout: (-len(layout), -len(self._people.get(layout, ())), layout))
