"""Putting the faces of a recording in order: the main subject first, or the one that the user names."""

from collections.abc import Sequence
from typing import NamedTuple

from idspace.errors import InputError
from idspace.kinds.subject import numbered_subject
from idspace.vision.geometry import Box
from idspace.vision.subjects import Presence, by_prominence, doubt_about

HOW_TO_CHOOSE = (
    "crop it, or choose with --subject N, counting from the left; `inspect --picture` shows the numbers"
)


class Choice(NamedTuple):
    """Indices of faces, the main subject first, and any doubt that it is the main subject."""

    order: list[int]
    doubt: str | None = None


def presence_of(box: Box, image_shape: tuple[int, ...], seconds: float = 1) -> Presence:
    """How the face in `box` stands in its picture."""
    height, width = image_shape[:2]
    return Presence(box.size / width, box.x / width - 0.5, box.y / height - 0.5, seconds)


def choose(faces: Sequence[Presence], subject: str | int | None) -> Choice:
    """The order of `faces`. If the user names a `subject`, it is the only one."""
    if not faces:
        raise InputError("no face found")
    if subject is None:
        first, *others = by_prominence(faces)
        doubt = doubt_about(faces[first], [faces[index] for index in others])
        return Choice([first, *others], doubt and f"{doubt}: {HOW_TO_CHOOSE}")
    from_the_left = sorted(range(len(faces)), key=lambda index: faces[index].across)
    return Choice([numbered_subject(from_the_left, subject, "face")])
