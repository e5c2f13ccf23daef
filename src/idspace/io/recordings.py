"""A recording: a file, a folder of frames, or the same thing in memory."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from idspace.io.files import VIDEOS, ending

if TYPE_CHECKING:
    from PIL.Image import Image

    from idspace.arrays import Array
    from idspace.io.motion import Motion

type AnyPath = str | PathLike[str]
type Source = "AnyPath | Motion | Array | Image | Recording | Sequence[Source] | Mapping[str, Source]"

NO_PERSON = "no person is given: use a folder for each person, a manifest's person column, or enroll --person"


@dataclass(frozen=True, eq=False)
class Recording:
    """One recording, with what is known about it.

    Parameters
    ----------
    content : path, Motion, image or array
        Where the recording is, or the recording itself.
    person : str, optional
        Who is in it.
    session : str, optional
        When or where it was made. Evaluation keeps a person's session on one side of a split.
    name : str, optional
        What results call it. By default this is its path, or its type and place among the sources.
    columns : mapping of str to str, optional
        The other cells of its row in a manifest, by their headings in lower case.

    Examples
    --------
    >>> Recording("walks/ana/1.bvh", person="ana", session="monday").name
    'walks/ana/1.bvh'
    """

    content: Any
    person: str | None = None
    session: str | None = None
    name: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if isinstance(self.content, str | PathLike):
            object.__setattr__(self, "content", Path(self.content))
            object.__setattr__(self, "name", self.name or str(self.content))

    @property
    def path(self) -> Path | None:
        """The file or folder, or None for a recording in memory."""
        return self.content if isinstance(self.content, Path) else None

    @property
    def is_video(self) -> bool:
        """Whether it is a file with the ending of a video."""
        return self.path is not None and ending(self.path) in VIDEOS


@dataclass(frozen=True, eq=False)
class UnreadableRecording(Recording):
    """Something that looks like a recording, but is known not to be readable before it is opened."""

    cause: str = ""
