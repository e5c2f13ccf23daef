"""Observing many recordings, on every core. One that cannot be used never stops the others."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from idspace.errors import Failure, InputError, reading
from idspace.io.recordings import Recording, UnreadableRecording
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions
from idspace.notes import collecting_notes, note
from idspace.work import parallel_map


def observe_all(
    recordings: Sequence[Recording], kind: Kind[Any], options: ReadOptions, sure: bool = True
) -> list[Observation | Failure]:
    """Observe the main subject of each recording.

    Parameters
    ----------
    recordings, kind, options
        As for `observe_people`.
    sure : bool, default=True
        Whether a recording fails if its main subject is in doubt. Otherwise the likeliest one will do.

    Returns
    -------
    list of Observation or Failure
        One for each recording.
    """
    outcomes = [
        each if isinstance(each, Failure) else each[0]
        for each in observe_people(recordings, kind, options, most=1)
    ]
    return [
        Failure(each.name, each.doubt) if sure and isinstance(each, Observation) and each.doubt else each
        for each in outcomes
    ]


def observe_people(
    recordings: Sequence[Recording], kind: Kind[Any], options: ReadOptions, most: int | None = None
) -> list[list[Observation] | Failure]:
    """Observe the people in each recording.

    Parameters
    ----------
    recordings : sequence of Recording
    kind : Kind
        As `prepared` gives it for these recordings.
    options : ReadOptions
    most : int, optional
        The most people to observe in one recording, the main subject first.

    Returns
    -------
    list of (list of Observation) or Failure
        For each recording, those who are seen in it, or else why nobody is.
    """
    # Workers have a working folder of their own.
    located = [replace(each, content=each.path.absolute()) if each.path else each for each in recordings]
    observe = partial(_observe_with_notes, kind=kind, options=options.with_absolute_paths(), most=most)
    outcomes = []
    for recording, (outcome, notes) in zip(
        recordings, parallel_map(observe, located, "Reading"), strict=True
    ):
        for text in dict.fromkeys(notes):
            note(f"{recording.name}: {text}")
        outcomes.append(outcome)
    return outcomes


def prepared(kind: Kind[Any], recordings: Sequence[Recording]) -> Kind[Any]:
    """`kind`, with what `recordings` settle as a set. If it lacks its networks, this is where it says so."""
    if not recordings:
        return kind
    if any(map(kind.has_use_for_networks, recordings)):
        kind = kind.with_networks_checked()
    with collecting_notes():  # each recording's notes are given when it is observed
        return kind.with_settings(kind.settings_for(recordings))


def _observe_with_notes(
    recording: Recording, kind: Kind[Any], options: ReadOptions, most: int | None
) -> tuple[list[Observation] | Failure, list[str]]:
    with collecting_notes() as notes:
        try:
            return _people_in(recording, kind, options, most), notes
        except InputError as error:
            return Failure(recording.name, error.cause, dict(error.details)), notes
        except MemoryError:
            return Failure(recording.name, "there is not enough memory to read it"), notes
        except ImportError:
            raise  # a missing extra is no fault of this recording
        except Exception as error:  # decoders fail in many ways on damaged bytes
            return Failure(recording.name, f"it cannot be read: {type(error).__name__}: {error}"), notes


def _people_in(
    recording: Recording, kind: Kind[Any], options: ReadOptions, most: int | None
) -> list[Observation]:
    if isinstance(recording, UnreadableRecording):
        raise InputError(recording.cause)
    with reading(recording.name):
        people = list(islice(kind.observe(recording, options), most))
        file_digest = (
            _digest_of_files(kind.parts_of(recording.path), options) if recording.path else people[0].digest
        )
    return [
        replace(
            each,
            name=recording.name,
            person=recording.person,
            session=recording.session,
            file_digest=file_digest,
        )
        for each in people
    ]


def _digest_of_files(paths: Sequence[Path], options: ReadOptions) -> str:
    # Each subject of a file is a recording of its own.
    total = hashlib.sha256((options.subject or "").encode())
    for path in paths:
        with suppress(OSError), path.open("rb") as file:  # a walk can do without a frame that cannot be read
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
