"""Reading the recordings that a gallery is given."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from idspace.errors import Failure
from idspace.gallery.contents import stored_kind
from idspace.gallery.store import check_same_kind, exists, reading_from
from idspace.io.recordings import NO_PERSON, AnyPath, Recording, Source
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.observing import observe_all, observe_people, prepared
from idspace.kinds.options import ReadKeywords, ReadOptions
from idspace.kinds.sources import find_recordings
from idspace.notes import note
from idspace.recognition.pretrained import Pretrained, read_model, settle_kind_and_model

type Observed = tuple[list[Recording], list[Observation | Failure]]  # recordings, and what is seen in each


def kind_for_enrolling(
    path: Path, name: str | None, source: Source, pretrained: AnyPath | None, has_method: bool
) -> tuple[Kind[Any], Pretrained | None]:
    """The kind with which to read `source` for the gallery at `path`, and the `pretrained` model if given."""
    if not exists(path):
        return settle_kind_and_model(name, source, pretrained, has_method)
    with reading_from(path) as store:
        kind = stored_kind(store)
    check_same_kind(kind.name, name)
    if pretrained is None:
        return kind, None
    model = read_model(kind.name, source, pretrained, has_method)
    return kind.with_settings(model.kind.settings), model


def observe_labelled(
    recordings: list[Recording], kind: Kind[Any], options: ReadKeywords
) -> list[Observation | Failure]:
    """Read recordings with a `kind` that is prepared for them. One that has no person is a failure."""
    return [
        Failure(each.name, NO_PERSON) if isinstance(each, Observation) and each.person is None else each
        for each in observe_all(recordings, kind, ReadOptions(**options))
    ]


def observe_unlabelled(source: Source, kind: Kind[Any], options: ReadKeywords) -> Observed:
    """Read recordings, and forget whose their folders or manifests say that they are."""
    recordings = [replace(recording, person=None) for recording in find_recordings(source, kind)]
    return recordings, observe_all(recordings, prepared(kind, recordings), ReadOptions(**options))


def observe_probes(
    source: Source, kind: Kind[Any], options: ReadKeywords, everyone: bool
) -> list[list[Observation] | Failure]:
    """For each recording, its likeliest subject, or `everyone` in it."""
    recordings, most = find_recordings(source, kind), None if everyone else 1
    found = observe_people(recordings, prepared(kind, recordings), ReadOptions(**options), most)
    for people in () if everyone else found:
        if not isinstance(people, Failure) and people[0].doubt:
            note(f"{people[0].name}: the answer is for the likeliest subject, as {people[0].doubt}")
    return found
