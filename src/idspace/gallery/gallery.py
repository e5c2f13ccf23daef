"""Gallery: all that the gallery commands do."""

# What needs NumPy is imported inside the methods, so that listing people starts at once.

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from idspace.errors import Failure, IdspaceError
from idspace.gallery.database import ReadOnlyError
from idspace.gallery.results import Change, Identification, Verification
from idspace.gallery.store import (
    FORMAT_VERSION,
    check_same_kind,
    compact,
    copy_of,
    reading_from,
    writing_to,
)
from idspace.io.recordings import AnyPath, Source
from idspace.kinds.options import ReadKeywords, takes_read_options
from idspace.names import clean_name, one_spelling_each
from idspace.notes import collecting_notes, note

if TYPE_CHECKING:
    from idspace.gallery.contents import Contents
    from idspace.gallery.matching import Matching, Memory
    from idspace.kinds.kind import Kind
    from idspace.subspace.base import Subspace


class Gallery:
    """Enrolled people, in one SQLite file.

    A source is a recording, a folder or a manifest. A recording is a path, or the thing itself: a
    `Motion`, an image, a stack of masks, a vector, or a `Recording` of one of them. Sources may come in
    lists, and in dictionaries whose keys are people.

    A recording that cannot be used is reported in the result, while the others go on. What stops a whole
    call raises `IdspaceError`. Each call changes all or nothing.

    Parameters
    ----------
    path : path
        The file. The first enrollment creates it.

    Examples
    --------
    >>> from idspace.demo.walkers import simulate
    >>> gallery = Gallery("example.db")
    >>> walks = {name: simulate(person, take=0).motion() for person, name in enumerate(["ana", "ben"])}
    >>> gallery.enroll(walks).people
    {'ana': 1, 'ben': 1}
    >>> gallery.identify(simulate(person=1, take=1).motion())[0].person
    'ben'
    """

    def __init__(self, path: AnyPath) -> None:
        self.path = Path(path)
        self._memory: "Memory | None" = None

    @takes_read_options
    def enroll(
        self,
        *sources: Source,
        person: str | None = None,
        kind: str | None = None,
        method: "str | Subspace | None" = None,
        pretrained: AnyPath | None = None,
        **options: Unpack[ReadKeywords],
    ) -> Change:
        """Add recordings of people.

        Parameters
        ----------
        *sources : Source
            The recordings.
        person : str, optional
            Whose they all are. By default, a manifest or the first level of folders says whose each is.
        kind : str, optional
            Their kind, where they do not settle it. The gallery remembers it.
        method : str or estimator, optional
            Replaces the gallery's method, as in `train`.
        pretrained : path, optional
            A model that `pretrain` wrote, to use in place of a method. The gallery keeps a copy of it.

        Returns
        -------
        Change
        """
        from idspace.gallery import adding, reading, upkeep
        from idspace.kinds.observing import prepared
        from idspace.kinds.sources import find_recordings
        from idspace.recognition.method_names import storable_name

        settled, model = reading.kind_for_enrolling(self.path, kind, sources, pretrained, method is not None)
        new_method = model if method is None else storable_name(method, settled)
        with collecting_notes() as notes:
            recordings = find_recordings(sources, settled, person)
            settled = prepared(settled, recordings)
            outcomes = reading.observe_labelled(recordings, settled, options)
            failures = [each for each in outcomes if isinstance(each, Failure)]
            if len(failures) == len(outcomes):
                return Change(failures=failures, notes=notes)
            with self._writing(enrolling=settled) as contents:
                upkeep.change_method(contents, new_method)
                change, added = adding.add(contents, recordings, outcomes)
                upkeep.update(contents, added)
        return replace(change, notes=notes)

    @takes_read_options
    def identify(
        self,
        *sources: Source,
        top: int = 5,
        site: str | None = None,
        fpir: float = 0.01,
        everyone: bool = False,
        **options: Unpack[ReadKeywords],
    ) -> list[Identification]:
        """Say who is in each recording.

        Parameters
        ----------
        *sources : Source
            The recordings.
        top : int, default=5
            How many candidates to give.
        site : str, optional
            Where they were made, if `adapt` has learned that site.
        fpir : float, default=0.01
            The share of strangers who may be given a name.
        everyone : bool, default=False
            Whether to answer for each person who is seen. Two who are seen at once never get the same name.

        Returns
        -------
        list of Identification
            One for each recording, in order; with `everyone`, one for each person in it.
        """
        from idspace.gallery.reading import observe_probes

        if top < 1:
            raise IdspaceError(f"top must be 1 or more, not {top}")
        found = observe_probes(sources, self._kind_for_probes(site, fpir), options, everyone)
        with self._matching(site) as matching:
            return matching.identify_each(found, top, fpir)

    @takes_read_options
    def verify(
        self,
        person: str,
        *sources: Source,
        site: str | None = None,
        fmr: float = 0.01,
        **options: Unpack[ReadKeywords],
    ) -> list[Verification]:
        """Say whether each recording is of a person.

        Parameters
        ----------
        person : str
            An enrolled person.
        *sources : Source
            The recordings.
        site : str, optional
            Where they were made, if `adapt` has learned that site.
        fmr : float, default=0.01
            The share of other people who may match.

        Returns
        -------
        list of Verification
            One for each recording, in order.
        """
        from idspace.gallery.reading import observe_unlabelled

        _, outcomes = observe_unlabelled(sources, self._kind_for_probes(site, fmr, person), options)
        with self._matching(site) as matching:
            return matching.verify(outcomes, person, fmr)

    @takes_read_options
    def adapt(self, site: str, *sources: Source, **options: Unpack[ReadKeywords]) -> Change:
        """Learn a site from unlabelled recordings, so that `identify` and `verify` can correct for it.

        Parameters
        ----------
        site : str
            A name for the camera, room or day. Adapting again adds to it.
        *sources : Source
            Recordings made there, best a few dozen of many enrolled people.

        Returns
        -------
        Change
        """
        from idspace.gallery import adding, reading, upkeep

        site = clean_name(site)
        kind = self._kind_of_the_enrolled()
        with collecting_notes() as notes:
            recordings, outcomes = reading.observe_unlabelled(sources, kind, options)
            with self._writing() as contents:
                site = one_spelling_each([site], contents.store.sites())[site]
                change, added = adding.add(contents, recordings, outcomes, site)
                upkeep.update(contents, added)
        return replace(change, notes=notes)

    @takes_read_options
    def train(
        self,
        method: "str | Subspace | None" = None,
        unlabeled: Source | None = None,
        **options: Unpack[ReadKeywords],
    ) -> Change:
        """Train again on the stored samples.

        Parameters
        ----------
        method : str or estimator, optional
            Replaces the gallery's method: a name such as "klda:width=2", or `KLDA(width=2)`.
        unlabeled : Source, optional
            Recordings of anyone, which the gallery keeps, for `sda`, `ksda` and `maksda` to learn from.

        Returns
        -------
        Change
        """
        from idspace.gallery import adding, reading, upkeep
        from idspace.recognition.method_names import parse_method, storable_name
        from idspace.recognition.pretrained import Pretrained

        kind = self._kind_of_the_enrolled()
        method_name = None if method is None else storable_name(method, kind)
        name = method_name or self.settings()["method"]
        if unlabeled is not None and (
            name == Pretrained.name or not parse_method(name, kind).is_semi_supervised
        ):
            raise IdspaceError(
                f"{name} cannot learn from unlabelled recordings: use sda, ksda or maksda, or adapt"
            )
        with collecting_notes() as notes:
            recordings, outcomes = reading.observe_unlabelled(
                [] if unlabeled is None else unlabeled, kind, options
            )
            with self._writing() as contents:
                upkeep.change_method(contents, method_name)
                change, _ = adding.add(contents, recordings, outcomes)
                contents.forget_model()
                upkeep.update(contents)
        return replace(change, notes=notes)

    def remove(
        self, person: str | None = None, *, recording: AnyPath | None = None, site: str | None = None
    ) -> Change:
        """Erase a person, a recording or a site, and all that was learned from it.

        Parameters
        ----------
        person : str, optional
            With a person go all unlabelled recordings, as any may be theirs. Sites keep their correction.
        recording : path or str, optional
            The path of one recording, the end of that path, or the `id` that `recordings` gives.
        site : str, optional
            The name of a site.

        Returns
        -------
        Change
        """
        from idspace.gallery import erasure

        if sum(map(bool, (person, recording, site))) != 1:
            raise IdspaceError("give one of a person, a recording and a site")
        self._memory = None
        with collecting_notes() as notes:
            with self._writing() as contents:
                if person:
                    erased = erasure.erase_person(contents, person)
                elif recording:
                    erased = erasure.erase_recording(contents, os.fspath(recording))
                else:
                    erased = erasure.erase_site(contents, str(site))
            if not compact(self.path):
                note("the recordings are erased, but the file could not be rewritten, so traces may linger")
        return Change(removed=[each.name for each in erased], notes=notes)

    def people(self) -> dict[str, int]:
        """List the enrolled people.

        Returns
        -------
        dict
            Each person's number of recordings.
        """
        with reading_from(self.path) as store:
            return store.people()

    def sites(self) -> dict[str, int]:
        """List the sites.

        Returns
        -------
        dict
            Each site's number of recordings. That is 0 once a person's erasure has left only its correction.
        """
        with reading_from(self.path) as store:
            return store.sites()

    def recordings(self) -> list[dict[str, Any]]:
        """List every recording, unlabelled ones too.

        Returns
        -------
        list of dict
            The name of each as `recording`, its `person`, `site` and `id`, and its number of `samples`.
        """
        with reading_from(self.path) as store:
            return [
                {
                    "recording": row.name,
                    "person": row.person,
                    "site": row.site,
                    "id": row.short_id,
                    "samples": row.size,
                }
                for row in store.rows()
            ]

    def settings(self) -> dict[str, str]:
        """Say how the gallery is set up.

        Returns
        -------
        dict
            The names of its `kind` and its `method`. If it uses networks, `networks` is "yes".
        """
        with reading_from(self.path) as store:
            stored = store.settings()
        uses_networks = json.loads(stored.get("reading", "{}")).get("networks")
        return {"kind": stored["kind"], "method": stored["method"]} | (
            {"networks": "yes"} if uses_networks else {}
        )

    def _kind_of_the_enrolled(self) -> "Kind[Any]":
        from idspace.gallery.contents import stored_kind

        with reading_from(self.path) as store:
            if not store.count():
                raise IdspaceError("nobody is enrolled", self.path)
            return stored_kind(store)

    def _kind_for_probes(self, site: str | None, rate: float, person: str | None = None) -> "Kind[Any]":
        """Reading probes may take long, so this refuses a wrong site, rate or person first."""
        from idspace.recognition.thresholds import check_rate

        check_rate(rate)
        with self._matching(site) as matching:
            if person is not None:
                matching.enrolled_as(person)
            return matching.kind

    @contextmanager
    def _matching(self, site: str | None) -> "Iterator[Matching]":
        from idspace.gallery.matching import Matching
        from idspace.gallery.migration import upgraded

        opened = reading_from if self._brought_up_to_date() else copy_of
        with opened(self.path) as store:
            matching = Matching(upgraded(store), site, self._memory)
            self._memory = matching.memory
            yield matching

    def _brought_up_to_date(self) -> bool:
        """Upgrade a file of an earlier format. False if it has one and cannot be written."""
        with reading_from(self.path) as store:
            if store.version == FORMAT_VERSION:
                return True
        from idspace.gallery import upkeep

        with suppress(ReadOnlyError):
            with self._writing() as contents:
                upkeep.update(contents)
            note(f"{self.path}: the gallery is upgraded to format {FORMAT_VERSION}")
            return True
        return False

    @contextmanager
    def _writing(self, enrolling: "Kind[Any] | None" = None) -> "Iterator[Contents]":
        """One transaction. If it is for `enrolling` a kind, a gallery of that is created if there is none."""
        from idspace.gallery.migration import upgraded

        with writing_to(self.path, create=enrolling is not None) as store:
            if enrolling and not store.settings():
                first = {"kind": enrolling.name, "method": "default", "trained_at": 0, "reading": "{}"}
                for name, value in first.items():
                    store.set(name, value)
            contents = upgraded(store)
            if enrolling:
                check_same_kind(contents.kind.name, enrolling.name)
                contents.remember(enrolling)
            yield contents
