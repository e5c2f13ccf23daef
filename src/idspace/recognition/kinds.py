"""The kinds of recording, and reading many of one kind."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from importlib import import_module
from pathlib import Path

from idspace.arrays import Arrays
from idspace.errors import IdspaceError, InputError, reading
from idspace.features.options import ReadOptions
from idspace.io.sources import Recording, digest
from idspace.work import parallel_map

# For each kind, the modules under idspace.features with its `extract`, and with its DEFAULT and PAPER.
KINDS = {
    "motion": ("motion.samples", "motion.vectors"),
    "silhouette": ("silhouette.samples", "silhouette.vectors"),
    "gei": ("silhouette.gei", "silhouette.vectors"),
    "face": ("face.samples", "face.vectors"),
}
SAMPLE_ARRAYS = "cycles", "steps", "face"  # whichever a kind has holds one item for each sample


@dataclass(frozen=True)
class Reading:
    """A recording's samples, or why it has none."""

    recording: Recording
    samples: Arrays = field(default_factory=dict)
    file_digest: str = ""
    digest: str = ""  # of the samples, so it is the same for a file that was saved again
    error: str | None = None

    @property
    def size(self) -> int:
        return sum(len(self.samples.get(name, ())) for name in SAMPLE_ARRAYS)

    def refused(self, cause: str) -> "Reading":
        return Reading(self.recording, error=cause)


def check_kind(kind: str) -> str:
    if kind not in KINDS:
        raise IdspaceError(f"unknown kind {kind!r}: use {', '.join(KINDS)}")
    return kind


def read_all(recordings: Sequence[Recording], kind: str, options: ReadOptions) -> list[Reading]:
    # Workers have a working folder of their own.
    options = replace(options, exemplar=options.exemplar and Path(options.exemplar).absolute())
    return parallel_map(
        partial(_read, kind=check_kind(kind), options=options, folder=Path.cwd()), recordings, "Reading"
    )


def _read(recording: Recording, kind: str, options: ReadOptions, folder: Path) -> Reading:
    path = folder / recording.path
    try:
        with reading(path):
            samples = import_module(f"idspace.features.{KINDS[kind][0]}").extract(
                replace(recording, path=path), options
            )
            content = hashlib.sha256(
                b"".join(samples[name].tobytes() for name in SAMPLE_ARRAYS if name in samples)
            )
            return Reading(recording, samples, digest(path, kind), content.hexdigest())
    except InputError as error:
        return Reading(recording, error=error.cause)
    except MemoryError:
        return Reading(recording, error="there is not enough memory to read it")
