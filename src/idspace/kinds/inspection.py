"""What idspace makes of recordings, with no gallery."""

from typing import Any, Unpack

from idspace.errors import Failure
from idspace.io.recordings import Recording, Source
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.observing import observe_all, observe_people, prepared
from idspace.kinds.options import ReadKeywords, ReadOptions, takes_read_options
from idspace.kinds.sources import find_recordings, settle_kind


@takes_read_options
def inspect(
    *sources: Source, kind: str | None = None, everyone: bool = False, **options: Unpack[ReadKeywords]
) -> list[dict[str, Any]]:
    """Read recordings, and say what was found in each.

    Parameters
    ----------
    *sources : Source
        Recordings, folders or manifests, as `Gallery` takes them.
    kind : str, optional
        The kind of the recordings, where they do not settle it.
    everyone : bool, default=False
        Whether to give a record for each person who is seen, and not only for the main subject.

    Returns
    -------
    list of dict
        For each recording: its name as `recording`, its number of `samples`, and an `error` or None.
        Further keys say where the person was seen (`box`, `start`, `end`) and how the file was read.
    """
    settled = settle_kind(kind, sources)
    recordings, read_options = find_recordings(sources, settled), ReadOptions(**options)
    return inspect_recordings(recordings, prepared(settled, recordings), read_options, everyone)


def inspect_recordings(
    recordings: list[Recording], kind: Kind[Any], options: ReadOptions, everyone: bool = False
) -> list[dict[str, Any]]:
    """What `inspect` returns, for recordings that are already found and a `kind` that is `prepared`."""
    if not everyone:
        return [_record(outcome) for outcome in observe_all(recordings, kind, options)]
    found = observe_people(recordings, kind, options)
    return [_record(each) for own in found for each in ([own] if isinstance(own, Failure) else own)]


def _record(outcome: Observation | Failure) -> dict[str, Any]:
    if isinstance(outcome, Failure):
        return {"recording": outcome.recording, "samples": 0, "error": outcome.error, **outcome.details}
    place = {"box": outcome.box, "start": outcome.start, "end": outcome.end}
    known = {key: value for key, value in place.items() if value is not None}
    return {"recording": outcome.name, "samples": outcome.size, "error": None, **known, **outcome.details}
