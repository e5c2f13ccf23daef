"""Gallery: all that the gallery commands do."""

# What needs NumPy is imported inside the methods, so that listing people starts at once.

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idspace.errors import IdspaceError
from idspace.features.options import ReadOptions
from idspace.gallery.results import Change, Failure, Identification, Verification
from idspace.gallery.store import Store, compact, exists, transaction
from idspace.names import clean_name

if TYPE_CHECKING:
    from idspace.gallery.matching import ModelFor
    from idspace.gallery.model import Model
    from idspace.io.sources import Source
    from idspace.recognition.kinds import Reading


class Gallery:
    """Enrolled people, in the SQLite file at `path`. The first enrollment creates it.

    A source is a recording, a folder or a manifest. `options` are those of `ReadOptions`. A recording
    that cannot be used is reported in the result while the others go on; what stops a whole call raises
    `IdspaceError`. Each call is one transaction.
    """

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self._revision = ""
        self._models: dict[tuple[str, ...] | None, Model] = {}

    def enroll(
        self,
        *sources: "Source",
        person: str | None = None,
        kind: str | None = None,
        method: str | None = None,
        **options: Any,
    ) -> Change:
        """Add recordings of people. A `method` other than the gallery's replaces it."""
        from idspace.gallery import changes, model
        from idspace.io.sources import infer_kind
        from idspace.recognition.methods import parse_method

        known = self.settings() if exists(self.path) else {}
        kind = _one_kind(known.get("kind"), kind) or infer_kind(sources)
        parse_method(method or "default", kind)
        readings = _read(sources, kind, options, labelled=True, person=person and clean_name(person))
        if all(reading.error for reading in readings):
            return Change(failures=[Failure(str(r.recording.path), str(r.error)) for r in readings])
        with self._writing(create=True) as store:
            settings = store.settings()
            store.set("kind", _one_kind(settings.get("kind"), kind))
            store.set("method", method or settings.get("method", "default"))
            if method not in (None, settings.get("method")):
                store.set("trained_at", 0)
            change, added = changes.add(store, readings)
            if added or store.settings().get("trained_at") == "0":
                mistakes = model.update(store, added)
                change.notes = [
                    f"{e.name} is filed as {e.person}, but looks far more like {other}"
                    for e, other in mistakes.items()
                ]
        return change

    def identify(
        self, *sources: "Source", top: int = 5, site: str | None = None, fpir: float = 0.01, **options: Any
    ) -> list[Identification]:
        """Who is in each recording. At most `fpir` of strangers are meant to be given a name."""
        from idspace.gallery import matching

        if top < 1:
            raise IdspaceError(f"top must be 1 or more, not {top}")
        site = site and clean_name(site)
        return matching.identify(*self._probes(sources, options, site, fpir), top, site, fpir)

    def verify(
        self, person: str, *sources: "Source", site: str | None = None, fmr: float = 0.01, **options: Any
    ) -> list[Verification]:
        """Whether each recording is of `person`. At most `fmr` of other people are meant to match."""
        from idspace.gallery import matching

        person, site = clean_name(person), site and clean_name(site)
        return matching.verify(*self._probes(sources, options, site, fmr), person, site, fmr)

    def adapt(self, site: str, *sources: "Source", **options: Any) -> Change:
        """Add unlabelled recordings made at `site`, so that `identify` and `verify` can correct for it."""
        from idspace.gallery import changes, model

        self._model()
        readings = _read(sources, self.settings()["kind"], options)
        with self._writing() as store:
            change, added = changes.add(store, readings, clean_name(site))
            model.update(store, added)
        return change

    def train(self, method: str | None = None, unlabeled: "Source | None" = None, **options: Any) -> Change:
        """Train again on the stored samples, with another `method` or with `unlabeled` recordings too."""
        from idspace.gallery import changes, model
        from idspace.recognition.methods import SEMI_SUPERVISED, parse_method

        settings = self.settings()
        name = parse_method(method or settings["method"], settings["kind"]).name
        if unlabeled and name not in SEMI_SUPERVISED:
            raise IdspaceError(
                f"{name} cannot learn from unlabelled recordings: use {', '.join(SEMI_SUPERVISED)}, or adapt"
            )
        readings = _read([unlabeled], settings["kind"], options) if unlabeled else []
        with self._writing() as store:
            if not store.count():
                raise IdspaceError("nobody is enrolled", self.path)
            change, _ = changes.add(store, readings)
            store.set("method", method or store.settings()["method"])
            model.train(store)
        return change

    def remove(
        self,
        person: str | None = None,
        *,
        recording: str | os.PathLike[str] | None = None,
        site: str | None = None,
    ) -> Change:
        """Erase a person, with the unlabelled recordings that may be theirs; or a recording; or a site."""
        from idspace.gallery import changes

        if sum(map(bool, (person, recording, site))) != 1:
            raise IdspaceError("give one of a person, a recording and a site")
        with self._writing() as store:
            change = changes.remove(
                store,
                person and clean_name(person),
                os.fspath(recording) if recording else None,
                site and clean_name(site),
            )
        if not compact(self.path):
            change.notes.append(
                "the data is overwritten, but the file could not be rewritten, so a name may linger in it"
            )
        return change

    def people(self) -> dict[str, int]:
        """Each enrolled person's number of recordings."""
        with transaction(self.path) as store:
            return store.people()

    def sites(self) -> dict[str, int]:
        """Each site's number of recordings."""
        with transaction(self.path) as store:
            sites = [entry.site for entry in store.entries_of(None) if entry.site is not None]
        return {site: sites.count(site) for site in sorted(set(sites))}

    def recordings(self) -> list[dict[str, Any]]:
        """Every recording's name, person, site and number of samples."""
        with transaction(self.path) as store:
            return [
                {"recording": e.name, "person": e.person, "site": e.site, "samples": e.size}
                for e in store.entries()
            ]

    def settings(self) -> dict[str, str]:
        """The gallery's `kind` and `method`."""
        with transaction(self.path) as store:
            return {name: value for name, value in store.settings().items() if name in ("kind", "method")}

    def _probes(
        self, sources: "Sequence[Source]", options: dict[str, Any], site: str | None, rate: float
    ) -> "tuple[ModelFor, list[Reading]]":
        """The models and the probes. A wrong site or rate is refused before the long part."""
        stored = self._model()
        stored.correction(site)
        stored.tail.threshold(rate)
        readings = _read(sources, self.settings()["kind"], options)
        return lambda joints: self._model(joints) if joints else stored, readings

    def _model(self, joints: tuple[str, ...] | None = None) -> "Model":
        """The model, kept in memory for as long as the file stays as it is."""
        from idspace.gallery import model

        with transaction(self.path) as store:
            if (revision := store.settings()["revision"]) != self._revision or len(self._models) > 8:
                self._revision, self._models = revision, {}
            if joints not in self._models:
                self._models[joints] = model.train(store, joints) if joints else model.load(store)
            return self._models[joints]

    @contextmanager
    def _writing(self, create: bool = False) -> Iterator[Store]:
        with transaction(self.path, write=True, create=create) as store:
            yield store
            if store.changed:
                store.set("revision", os.urandom(8).hex())


def _one_kind(stored: str | None, asked: str | None) -> str | None:
    if stored and asked and stored != asked:
        raise IdspaceError(f"the gallery holds {stored} recordings, not {asked}")
    return stored or asked


def _read(
    sources: "Sequence[Source]",
    kind: str,
    options: dict[str, Any],
    labelled: bool = False,
    person: str | None = None,
) -> "list[Reading]":
    """With `labelled`, a recording of nobody is refused; without, people are left off."""
    from idspace.io.sources import find_recordings
    from idspace.recognition.kinds import read_all

    recordings = find_recordings(sources, kind, person)
    readings = read_all(
        recordings if labelled else [replace(r, person=None) for r in recordings],
        kind,
        ReadOptions(**options),
    )
    nobody = "no person is given: use --person, a folder for each person, or a manifest's person column"
    return [r.refused(nobody) if labelled and not (r.recording.person or r.error) else r for r in readings]
