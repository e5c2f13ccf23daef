"""Adding and removing recordings inside a transaction, and the mistakes that are caught on the way."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from idspace.errors import GalleryError, IdspaceError
from idspace.gallery import model
from idspace.gallery.packing import pack
from idspace.gallery.results import Change, Failure
from idspace.gallery.store import Entry, Store
from idspace.recognition.encoding import screened
from idspace.recognition.kinds import Reading


def add(store: Store, readings: Sequence[Reading], site: str | None = None) -> tuple[Change, list[Entry]]:
    """Store the readings that can be used. Those with no person are unlabelled, of `site` if it is given."""
    context = model.load_recognizer(store).encoder.context if store.count() else {}
    readings = screened(readings, model.stored_method(store), context)
    claims: dict[str, set[str]] = {}
    for reading in readings:
        claims.setdefault(reading.digest, set()).add(reading.recording.person or "")
    change, added = Change(), []
    change.people = dict(Counter(r.recording.person for r in readings if r.recording.person and not r.error))
    for reading in readings:
        name, person = str(reading.recording.path), reading.recording.person
        copies = store.copies(reading.digest, reading.file_digest)
        names = claims[reading.digest] | {copy.person for copy in copies if copy.person is not None}
        if reading.error:
            change.failures.append(Failure(name, reading.error))
        elif person and len(names) > 1:
            change.failures.append(
                Failure(name, f"the same recording is also filed as {', '.join(sorted(names - {person}))}")
            )
        elif any((copy.person, copy.site) == (person, site) for copy in copies):
            change.unchanged.append(name)
        else:
            stored = _printable(reading.recording.path.absolute())
            added.append(store.add(stored, person, site, reading.size, (reading.digest, reading.file_digest)))
            store.put("samples", added[-1].id, pack(reading.samples, compress=True))
            change.added.append(name)
    return change, added


def _printable(path: Path) -> str:
    return str(path).encode(errors="replace").decode()


def named(store: Store, recording: str) -> list[Entry]:
    """The entries of the recording with this path, or with a path that ends so."""
    entries, wanted = store.entries(), Path(recording)
    found = [entry for entry in entries if entry.name == _printable(wanted.absolute())]
    found = found or [
        e for e in entries if wanted.parts and Path(e.name).parts[-len(wanted.parts) :] == wanted.parts
    ]
    if len(names := sorted({entry.name for entry in found})) > 1:
        raise IdspaceError(f"{recording!r} could be {' or '.join(names[:3])}: give more of its path")
    return found


def unlabelled_matches(store: Store, person: str) -> list[Entry]:
    """The unlabelled recordings that may be of `person`. In doubt, they count: erasure comes first."""
    entries = store.entries_of(None)
    if not entries:
        return []
    trained = model.load(store)
    column, threshold = trained.references.people.index(person), trained.tail.threshold(0.01)
    corrections = {site: trained.correction(site) or (1, 0) for site in {entry.site for entry in entries}}
    matches = []
    for entry in entries:
        scores = trained.references.scores([trained.recognizer.probe(model.stored_templates(store, entry))])[
            0
        ]
        scale, shift = corrections[entry.site]
        if column in (np.argmax(scores), np.argmax(scores * scale + shift)) or scores[column] >= threshold:
            matches.append(entry)
    return matches


def remove(store: Store, person: str | None, recording: str | None, site: str | None) -> Change:
    """Delete one of the three, and all that was learned from it."""
    if person:
        entries = store.entries_of(person)
    elif recording:
        entries = named(store, recording)
    else:
        entries = [entry for entry in store.entries_of(None) if entry.site == site]
    if not entries:
        raise IdspaceError(f"the gallery holds no {person or recording or site!r}", store.path)
    change = Change()
    if person and (matches := unlabelled_matches(store, person)):
        change.notes = [
            f"also removed the unlabelled {entry.name}, which may be of {person}" for entry in matches
        ]
        entries += matches
    for entry in entries:
        store.delete(entry)
    change.removed = [entry.name for entry in entries]
    try:
        model.update(store, removed=entries)
    except IdspaceError as error:
        if isinstance(error, GalleryError):
            raise
        # Erasure must not depend on a method that fails on those who are left.
        store.set("method", "default")
        model.train(store)
        change.notes.append(f"the method is now the default: {error}")
    return change
