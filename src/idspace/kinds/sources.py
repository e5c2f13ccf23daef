"""What a source stands for: recordings, whose they are, and of which kind."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from idspace.errors import InputError
from idspace.io.files import ending, is_hidden, unread_format
from idspace.io.manifests import TABLE_ENDINGS, has_manifest_header, read_manifest
from idspace.io.recordings import Recording, Source, UnreadableRecording
from idspace.kinds import get_kind, kind_names
from idspace.kinds.folders import recordings_in
from idspace.kinds.kind import Kind
from idspace.names import clean_name, name_key


def find_recordings(source: Source, kind: Kind[Any], person: str | None = None) -> list[Recording]:
    """The recordings that `source` stands for, in order. With `person`, they are all that person's."""
    found: list[Recording] = []
    for given in _given(source, person):
        for recording in _expanded(given, kind):
            name = recording.name or f"<{type(recording.content).__name__} {len(found) + 1}>"
            found.append(
                _checked(replace(recording, name=name, person=given.person or recording.person), kind)
            )
    return found


def settle_kind(name: str | None, source: Source) -> Kind[Any]:
    """The kind called `name`, or else the one that claims what `source` holds, with any networks in place."""
    return (_only_claiming_kind(source) if name is None else get_kind(name)).with_networks_in_place()


def _only_claiming_kind(source: Source) -> Kind[Any]:
    claiming = claiming_kinds(source)
    if len(claiming) == 1:
        return claiming[0]

    kinds, contents = [get_kind(each) for each in kind_names()], list(_contents(source))
    paths = [content for content in contents if isinstance(content, Path)]
    if len(paths) == len(contents) and not any(kind.takes(path) for kind in kinds for path in paths):
        for path in paths:
            if advice := unread_format(path):
                raise InputError(f"this is {advice}", path)
        raise InputError("no recording was found there", next(_given(source)).path)
    raise InputError(f"the recordings do not settle the kind: give --kind {', '.join(kind_names())}")


def claiming_kinds(source: Source) -> list[Kind[Any]]:
    """The kinds of which `source` holds a recording that can be of no other."""
    contents = list(_contents(source))
    return [kind for kind in map(get_kind, kind_names()) if any(map(kind.claims, contents))]


def _given(source: Source, person: str | None = None) -> Iterator[Recording]:
    """Lists and mappings flattened. What comes out may still be a folder or a manifest."""
    if isinstance(source, Mapping):
        for name, own in source.items():
            yield from _given(own, _agreed(person, str(name), "a key of the sources"))
    elif isinstance(source, list | tuple):
        for each in source:
            yield from _given(each, person)
    elif isinstance(source, Recording):
        yield replace(source, person=_agreed(person, source.person, source.name or "a recording"))
    else:
        yield Recording(source, person and clean_name(person))


def _agreed(person: str | None, listed: str | None, what: str) -> str | None:
    """The person of a recording that is given as `person`'s and labelled as `listed`'s."""
    if person and listed and name_key(person) != name_key(listed):
        raise InputError(f"{what} is listed as {listed}, not {person}")
    name = person or listed
    return name and clean_name(name)


def _expanded(given: Recording, kind: Kind[Any]) -> list[Recording]:
    if given.path is None:
        return [given]
    if given.path.is_dir():
        found = recordings_in(given.path, kind)
        return [
            replace(each, session=given.session, columns={**each.columns, **given.columns}) for each in found
        ]
    if not _is_manifest(given.path):
        return [given]
    listed = read_manifest(given.path)
    for recording in listed:
        _agreed(given.person, recording.person, f"{given.path}: {Path(recording.name).name}")
    return listed


def _checked(recording: Recording, kind: Kind[Any]) -> Recording:
    """`recording`, marked as unreadable if its format is known not to be read."""
    path = recording.path
    if path and not isinstance(recording, UnreadableRecording):
        advice = unread_format(path)
        if advice and path.is_file() and not kind.takes(path):
            return UnreadableRecording(**vars(recording), cause=f"this is {advice}")
    return recording


def _is_manifest(path: Path) -> bool:
    """Any table that is no recording, so that a faulty manifest is reported as one."""
    if ending(path) not in TABLE_ENDINGS or not path.is_file():
        return False
    return has_manifest_header(path) or not any(get_kind(name).takes(path) for name in kind_names())


def _contents(source: Source) -> Iterator[Any]:
    """Every file below `source` or listed in it, and every object in memory."""
    for given in _given(source):
        if given.path is None:
            yield given.content
            continue
        if not given.path.exists():
            raise InputError("No such file or directory", given.path)
        listed = read_manifest(given.path) if _is_manifest(given.path) else [given]
        for path in (Path(recording.content) for recording in listed):
            if path.is_dir():
                yield from (below for below in path.rglob("*") if not is_hidden(below))
            else:
                yield path
