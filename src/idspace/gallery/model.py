"""A gallery's trained state: training it, storing it, and keeping it right as recordings come and go."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field

from idspace.arrays import Array, spread_out
from idspace.errors import IdspaceError
from idspace.gallery.packing import StoredSamples, pack, pack_rows, unpack, unpack_rows
from idspace.gallery.store import Entry, Store
from idspace.recognition.calibration import Tail, calibrate, calibrate_on_outsiders
from idspace.recognition.encoding import Encoder
from idspace.recognition.lookalikes import held_out_mistakes, mistaken_for
from idspace.recognition.methods import SEMI_SUPERVISED, Method, parse_method
from idspace.recognition.recognizer import Recognizer
from idspace.recognition.references import References
from idspace.recognition.sites import site_correction
from idspace.recognition.training import MOST_PEOPLE, MOST_ROWS, MOST_UNLABELLED, training_subset

GROWTH = 1.25  # a large gallery retrains when it has grown by this factor
BATCH = 1_000  # recordings whose features are held at once


@dataclass
class Model:
    recognizer: Recognizer
    references: References
    tail: Tail
    sites: dict[str, list[Array]] = field(default_factory=dict)  # each site's recordings, as probes
    mistakes: dict[Entry, str] = field(default_factory=dict)  # new recordings, and who they look like

    def correction(self, site: str | None) -> tuple[Array, Array] | tuple[()]:
        if site is None:
            return ()
        if site not in self.sites:
            raise IdspaceError(f"the gallery has no site {site!r}: it has {', '.join(self.sites) or 'none'}")
        return site_correction(self.references, self.sites[site])


def stored_method(store: Store) -> Method:
    settings = store.settings()
    return parse_method(settings["method"], settings["kind"])


def load_recognizer(store: Store) -> Recognizer:
    return Recognizer.from_arrays(stored_method(store), unpack(store.get("model", "recognizer")))


def load_references(store: Store, recognizer: Recognizer) -> References:
    people = {person: unpack_rows(data) for person, data in store.all("reference").items()}
    return References.of(people, recognizer.encoder.method.nearest)


def load(store: Store) -> Model:
    if store.settings()["trained_at"] == "0":
        raise IdspaceError("nobody is enrolled", store.path)
    recognizer = load_recognizer(store)
    model = Model(
        recognizer, load_references(store, recognizer), Tail(**json.loads(store.get("model", "tail")))
    )
    for entry in store.entries_of(None):
        if entry.site is not None:
            model.sites.setdefault(entry.site, []).append(recognizer.probe(stored_templates(store, entry)))
    return model


def stored_templates(store: Store, entry: Entry) -> Array:
    return unpack_rows(store.get("templates", entry.id))


def train(store: Store, joints: tuple[str, ...] | None = None, new: Sequence[Entry] = ()) -> Model:
    """Train on the stored samples, and make every recording's templates anew.

    A model of some `joints` serves one probe's marker set, and is not stored.
    """
    method, entries = stored_method(store), store.entries()
    enrolled = [entry for entry in entries if entry.person is not None]
    members, unlabelled = _training_entries(enrolled), _unlabelled_entries(entries, method)
    encoder = Encoder.fit(method, StoredSamples(store, entries), joints)
    encoded = encoder.encode(StoredSamples(store, members + unlabelled))
    training = encoded[: len(members)], _people(members), encoded[len(members) :]
    recognizer = Recognizer.fit(*training)

    templates = dict(zip(members + unlabelled, recognizer.templates(encoded), strict=True))
    templates |= dict(_embedded(store, recognizer, [entry for entry in entries if entry not in templates]))
    own: dict[str, list[Array]] = {person: [] for person in sorted(_people(enrolled))}
    for entry in enrolled:
        own[str(entry.person)].append(templates[entry])
    rows = {person: recognizer.reference(each) for person, each in own.items()}
    references = References.of(rows, method.nearest)
    outsiders = {person: own[person][0] for person in sorted(set(own) - set(training[1]))}
    tail = calibrate_on_outsiders(recognizer, references, outsiders) or calibrate(recognizer, *training)
    model = Model(recognizer, references, tail)
    for entry in entries:
        if entry.site is not None:
            model.sites.setdefault(entry.site, []).append(recognizer.probe(templates[entry]))
    ids = {entry.id for entry in new}
    found = held_out_mistakes(
        recognizer, *training[:2], [i for i, entry in enumerate(members) if entry.id in ids]
    )
    model.mistakes = {members[index]: other for index, other in found.items()}
    if joints is None:
        _save(store, model, templates, rows)
        store.mark_trained(members + unlabelled)
        store.set("trained_at", len(enrolled))
    return model


def update(store: Store, added: Sequence[Entry] = (), removed: Sequence[Entry] = ()) -> dict[Entry, str]:
    """Bring the model up to date. A small gallery retrains; a large one mostly keeps its model.

    Returns the added recordings that look like someone else, and who.
    """
    if not store.count():
        for role in ("model", "reference", "templates"):
            store.drop(role)
        store.set("trained_at", 0)
        return {}
    recognizer = None if _must_retrain(store, added, removed) else load_recognizer(store)
    if recognizer is None or _outdated(recognizer.encoder, StoredSamples(store, added), removed):
        return train(store, new=added).mistakes
    before = load_references(store, recognizer)
    templates = dict(_embedded(store, recognizer, added))
    for entry, rows in templates.items():
        store.put("templates", entry.id, pack_rows(rows))
    for person in {entry.person for entry in (*added, *removed) if entry.person is not None}:
        store.drop("reference", person)
        if own := [stored_templates(store, entry) for entry in store.entries_of(person)]:
            store.put("reference", person, pack_rows(recognizer.reference(own)))
    enrolled = [entry for entry in added if entry.person is not None]
    others = mistaken_for(before, [recognizer.probe(templates[e]) for e in enrolled], _people(enrolled))
    return {entry: other for entry, other in zip(enrolled, others, strict=True) if other}


def _must_retrain(store: Store, added: Sequence[Entry], removed: Sequence[Entry]) -> bool:
    settings = store.settings()
    trained_at = int(settings.get("trained_at", 0))
    if not trained_at or any(entry.trained for entry in removed):
        return True
    if people := {entry.person for entry in added if entry.person is not None}:
        if settings["large"] == "False" or store.count() > GROWTH * trained_at:
            return True
        # A model of few people has no directions to spare for one whom it has not seen.
        unseen = any(not any(entry.trained for entry in store.entries_of(person)) for person in people)
        if unseen and len(store.people()) <= MOST_PEOPLE:
            return True
    return False


def _outdated(encoder: Encoder, added: StoredSamples, removed: Sequence[Entry]) -> bool:
    # Some features learn from every recording, and none may keep a trace of one that is removed.
    learned_from_all = set(encoder.context) - {"joints", "weights"}
    return bool(removed and learned_from_all) or any(map(encoder.narrowed, added))


def _training_entries(enrolled: list[Entry]) -> list[Entry]:
    sizes, digests = [entry.size for entry in enrolled], [entry.digest for entry in enrolled]
    return [enrolled[index] for index in training_subset(_people(enrolled), sizes, digests)]


def _unlabelled_entries(entries: list[Entry], method: Method) -> list[Entry]:
    found = [entry for entry in entries if entry.person is None and entry.site is None]
    return [
        found[index] for index in spread_out(len(found), MOST_UNLABELLED * (method.name in SEMI_SUPERVISED))
    ]


def _people(entries: Sequence[Entry]) -> list[str]:
    return [str(entry.person) for entry in entries]


def _embedded(
    store: Store, recognizer: Recognizer, entries: Sequence[Entry]
) -> Iterator[tuple[Entry, Array]]:
    for start in range(0, len(entries), BATCH):
        batch = entries[start : start + BATCH]
        yield from zip(
            batch, recognizer.templates(recognizer.encoder.encode(StoredSamples(store, batch))), strict=True
        )


def _save(store: Store, model: Model, templates: dict[Entry, Array], references: dict[str, Array]) -> None:
    store.put("model", "recognizer", pack(model.recognizer.to_arrays()))
    store.put("model", "tail", json.dumps(asdict(model.tail)).encode())
    store.drop("reference")
    for person, rows in references.items():
        store.put("reference", person, pack_rows(rows))
    for entry, rows in templates.items():
        store.put("templates", entry.id, pack_rows(rows))
    store.set(
        "large",
        len(references) > MOST_PEOPLE or sum(e.size for e in templates if e.person is not None) > MOST_ROWS,
    )
