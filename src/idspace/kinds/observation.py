"""An observation is one person seen in a recording: their samples, and where they were seen."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Protocol, Self

import numpy as np

from idspace.arrays import Array, Arrays

# The names of the parts that samples have, such as the markers of a walk. Most kinds have one layout, ().
type Layout = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Samples:
    """What a gallery keeps of an observation: gait cycles, silhouette steps, a face.

    A kind subclasses this as a frozen dataclass whose fields are all arrays. Each has one entry for each
    sample along its first axis, except for the fields that `SHARED` names. A gallery compresses
    samples that are `COMPRESSIBLE`, as masks are. Other data would only be slower to read.
    """

    SHARED: ClassVar[tuple[str, ...]] = ()
    COMPRESSIBLE: ClassVar[bool] = False

    def __len__(self) -> int:
        return len(next(iter(self._by_sample().values())))

    @property
    def layout(self) -> Layout:
        """The parts that these samples have, for a kind whose recordings differ in that."""
        return ()

    def split(self) -> list[Self]:
        """Each sample on its own."""
        arrays = self._by_sample()
        return [
            replace(self, **{name: array[index : index + 1] for name, array in arrays.items()})
            for index in range(len(self))
        ]

    @classmethod
    def joined(cls, several: Sequence[Self]) -> Self:
        """The samples of `several` in a row, with the shared fields of the first. Their shapes must agree."""
        names = several[0]._by_sample()
        return replace(
            several[0], **{name: np.concatenate([getattr(each, name) for each in several]) for name in names}
        )

    @property
    def sample_shapes(self) -> tuple[tuple[int, ...], ...]:
        """The shape of one sample in each field."""
        return tuple(array.shape[1:] for array in self._by_sample().values())

    def to_arrays(self) -> Arrays:
        """The fields by name, which the constructor takes back."""
        return {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}

    def digest(self) -> str:
        """A hash of the content, which is the same for a file that was renamed or saved again."""
        return digest_of(self.to_arrays().values())

    def _by_sample(self) -> Arrays:
        return {name: array for name, array in self.to_arrays().items() if name not in self.SHARED}


def digest_of(arrays: Iterable[Array]) -> str:
    """The SHA-256 of the values of `arrays`."""
    total = hashlib.sha256()
    for array in arrays:
        total.update(array.tobytes())
    return total.hexdigest()


@dataclass(frozen=True, eq=False)
class Observation:
    """One person seen in a recording.

    A kind gives the first seven fields. The others are filled in from the recording.

    Parameters
    ----------
    samples : Samples
        What the person is recognised by.
    box : tuple of int, optional
        Where they are in a picture: x, y, width and height, in pixels. In a video, that is as near
        to halfway through their `trail` as they are seen.
    start, end : float, optional
        When they were seen, in seconds.
    details : mapping, optional
        How the recording was read, for `idspace.inspect`.
    doubt : str, optional
        Why this may not be the person whom the recording is of, and how to settle that. Such an
        observation is identified, but neither stored nor verified.
    trail : ndarray of shape (times, 5), optional
        Where they are through a video: each row holds a time and a box.
    name : str
        The name of the recording.
    person, session : str, optional
        Those of the recording.
    file_digest : str
        A hash of the recording's files, which is the same however they are read.
    """

    samples: Samples
    box: tuple[int, int, int, int] | None = None
    start: float | None = None
    end: float | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    doubt: str | None = None
    trail: Array | None = None
    name: str = ""
    person: str | None = None
    session: str | None = None
    file_digest: str = ""

    @property
    def size(self) -> int:
        """The number of samples."""
        return len(self.samples)

    @property
    def layout(self) -> Layout:
        """The layout of the samples."""
        return self.samples.layout

    @cached_property
    def digest(self) -> str:
        """The digest of the samples."""
        return self.samples.digest()


class AnyObservation(Protocol):
    """An `Observation`, or one in a gallery, whose samples are read only when they are asked for."""

    @property
    def samples(self) -> Samples: ...
    @property
    def person(self) -> str | None: ...
    @property
    def size(self) -> int: ...
    @property
    def layout(self) -> Layout: ...
    @property
    def digest(self) -> str: ...
