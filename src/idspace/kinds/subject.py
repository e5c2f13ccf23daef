"""`--subject N`: one of several people in a photo or a video, by their number."""

from collections.abc import Sequence

from idspace.errors import InputError
from idspace.names import counted


def numbered_subject[Person](people: Sequence[Person], subject: str | int, noun: str) -> Person:
    """The one of `people`, who are numbered from 1, whom `subject` names. A message calls each a `noun`."""
    by_number = {str(number): person for number, person in enumerate(people, 1)}
    if str(subject).strip() not in by_number:
        raise InputError(
            f"there is no subject {subject!r}: it has {counted(len(people), noun)}, numbered from 1"
        )
    return by_number[str(subject).strip()]
