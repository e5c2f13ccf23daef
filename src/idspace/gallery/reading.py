"""Reading the recordings that a gallery is given."""

from dataclasses import replace
from typing import Any

from idspace.errors import Failure
from idspace.io.recordings import NO_PERSON, Recording, Source
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.observing import observe_all
from idspace.kinds.options import ReadKeywords, ReadOptions
from idspace.kinds.sources import find_recordings

Observed = tuple[list[Recording], list[Observation | Failure]]  # recordings, and what is seen in each


def observe_labelled(source: Source, kind: Kind[Any], options: ReadKeywords, person: str | None) -> Observed:
    """Read recordings that are to be enrolled. One that has no person is a failure."""
    recordings = find_recordings(source, kind, person)
    outcomes = observe_all(recordings, kind, ReadOptions(**options))
    return recordings, [
        Failure(each.name, NO_PERSON) if isinstance(each, Observation) and each.person is None else each
        for each in outcomes
    ]


def observe_unlabelled(source: Source, kind: Kind[Any], options: ReadKeywords) -> Observed:
    """Read recordings, and forget whose their folders or manifests say that they are."""
    recordings = [replace(recording, person=None) for recording in find_recordings(source, kind)]
    return recordings, observe_all(recordings, kind, ReadOptions(**options))
