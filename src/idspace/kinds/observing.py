"""Observing many recordings, on every core. One that cannot be used never stops the others."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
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
    recordings: Sequence[Recording], kind: Kind[Any], options: ReadOptions
) -> list[Observation | Failure]:
    """For each recording, its main subject or why it has none."""
    # Workers have a working folder of their own.
    located = [replace(each, content=each.path.absolute()) if each.path else each for each in recordings]
    observe = partial(_observe_with_notes, kind=kind, options=options.with_absolute_paths())
    outcomes = []
    for recording, (outcome, notes) in zip(
        recordings, parallel_map(observe, located, "Reading"), strict=True
    ):
        for text in dict.fromkeys(notes):
            note(f"{recording.name}: {text}")
        outcomes.append(outcome)
    return outcomes


def _observe_with_notes(
    recording: Recording, kind: Kind[Any], options: ReadOptions
) -> tuple[Observation | Failure, list[str]]:
    with collecting_notes() as notes:
        try:
            return _main_subject(recording, kind, options), notes
        except InputError as error:
            return Failure(recording.name, error.cause, dict(error.details)), notes
        except MemoryError:
            return Failure(recording.name, "there is not enough memory to read it"), notes
        except ImportError:
            raise  # a missing extra is no fault of this recording
        except Exception as error:  # decoders fail in many ways on damaged bytes
            return Failure(recording.name, f"it cannot be read: {type(error).__name__}: {error}"), notes


def _main_subject(recording: Recording, kind: Kind[Any], options: ReadOptions) -> Observation:
    if isinstance(recording, UnreadableRecording):
        raise InputError(recording.cause)
    with reading(recording.name):
        subject = kind.observe(recording, options)[0]
        file_digest = (
            _digest_of_files(kind.parts_of(recording.path), options) if recording.path else subject.digest
        )
    return replace(
        subject,
        name=recording.name,
        person=recording.person,
        session=recording.session,
        file_digest=file_digest,
    )


def _digest_of_files(paths: Sequence[Path], options: ReadOptions) -> str:
    # Each subject of a file is a recording of its own.
    total = hashlib.sha256((options.subject or "").encode())
    for path in paths:
        with suppress(OSError), path.open("rb") as file:  # a walk can do without a frame that cannot be read
            total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()
