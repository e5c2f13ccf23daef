"""The recordings below a folder. Nothing else that it holds vanishes in silence."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from idspace.errors import InputError
from idspace.io.files import ARCHIVES, PLACEHOLDERS, ending, entries_of, is_hidden, unread_format
from idspace.io.limits import check_limit
from idspace.io.manifests import TABLE_ENDINGS
from idspace.io.recordings import Recording, UnreadableRecording
from idspace.kinds import get_kind, kind_names
from idspace.kinds.kind import Kind
from idspace.names import clean_name, counted
from idspace.notes import note

MOST_NAMED = 10  # of the files that were passed over, in the note about them


def recordings_in(folder: Path, kind: Kind[Any]) -> list[Recording]:
    """The recordings at any depth of `folder`. The first level of folders names their people.

    What looks like a recording and is none comes as an `UnreadableRecording`. The rest is named in a note.
    """
    entries = list(_walk(folder, kind))
    with_recordings = {
        _first_level(entry.content, folder) for entry in entries if isinstance(entry, Recording)
    }
    found, passed_over = [], []
    for entry in entries:
        if isinstance(entry, Recording):
            found.append(entry)
        elif cause := _why_missed(entry, kind, _first_level(entry, folder) not in {None, *with_recordings}):
            found.append(UnreadableRecording(entry, cause=cause))
        else:
            passed_over.append(str(entry.relative_to(folder)))

    names = ", ".join(passed_over[:MOST_NAMED]) + (", ..." if len(passed_over) > MOST_NAMED else "")
    if not found:
        raise InputError(
            f"no {kind.name} recordings in this folder, which holds {names or 'nothing'}", folder
        )
    if passed_over:
        items = counted(len(passed_over), "item")
        note(f"{folder}: passed over {items} with no {kind.name} recording: {names}")
    return [_with_person(recording, folder) for recording in found]


def _walk(path: Path, kind: Kind[Any], above: Collection[Path] = ()) -> Iterator[Recording | Path]:
    """The recordings at or below `path`, and as bare paths all other files and empty folders."""
    try:
        if not path.exists():
            raise InputError("this link leads nowhere")
        is_recording = kind.takes(path)
        if is_recording:
            yield Recording(path)
        if path.is_dir():
            parts = set(kind.parts_of(path)) if is_recording else set()
            yield from _walk_folder(path, kind, above, parts)
        elif not is_recording and not kind.is_companion(path):
            yield path
    except InputError as error:
        yield UnreadableRecording(path, cause=error.cause)
    except OSError as error:
        yield UnreadableRecording(path, cause=error.strerror or str(error))


def _walk_folder(
    folder: Path, kind: Kind[Any], above: Collection[Path], taken: set[Path]
) -> Iterator[Recording | Path]:
    check_limit("levels of nesting", len(above))
    real = folder.resolve()
    if real in above:  # a link that leads back up
        return
    entries = entries_of(folder)
    if above and not entries:
        yield folder
    for entry in entries:
        if is_hidden(entry):
            yield entry
        elif entry not in taken:
            yield from _walk(entry, kind, {*above, real})


def _why_missed(path: Path, kind: Kind[Any], person_has_none: bool) -> str | None:
    """Why a file that is not read is a failure, if it is one.

    It is one if the user probably meant it as a recording: it is like this kind's, or could hold them,
    or is a recording of another sort and all that a person has.
    """
    is_other_kind = ending(path) not in TABLE_ENDINGS and any(
        ending(path) in get_kind(name).endings for name in (kind_names() if person_has_none else ())
    )
    advice = unread_format(path)
    if (
        ending(path) in kind.near_endings | ARCHIVES | PLACEHOLDERS
        or is_other_kind
        or (advice and person_has_none)
    ):
        return f"this is {advice or f'no {kind.name} recording'}"
    return None


def _first_level(path: Path, folder: Path) -> str | None:
    """The name of the folder directly in `folder` that is or holds `path`."""
    parts = path.relative_to(folder).parts
    return parts[0] if len(parts) > 1 or (parts and path.is_dir()) else None


def _columns(path: Path, folder: Path) -> dict[str, str]:
    """What a manifest would say of a recording in a person/condition/view tree."""
    levels = path.relative_to(folder).parts
    if len(levels) < 3:
        return {}
    view_is_file = len(levels) == 3 and path.is_file()
    return {"condition": levels[1], "view": path.stem if view_is_file else levels[2]}


def _with_person(recording: Recording, folder: Path) -> Recording:
    name = _first_level(recording.content, folder)
    try:
        return replace(
            recording, person=name and clean_name(name), columns=_columns(recording.content, folder)
        )
    except InputError as error:
        return UnreadableRecording(recording.content, cause=error.cause)
