"""Which of several faces a photo or a video is of."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

# These were chosen on the enrolled photos of `lfw`, whose subject is known to be in the middle.
CLEARLY_LARGER = 1.2  # times the size of every other face
BACKGROUND = 0.4  # a face under this share of the largest one's size is no rival, wherever it is
HALF_PROMINENCE = 0.2  # the distance from the middle, in sides of the picture, that halves a face's claim
# A face this far aside or down leaves room in the middle for a subject whom the detector has missed.
ASIDE_IN_WIDTHS, ASIDE_IN_FACES = 0.2, 0.5
BRIEF = 0.5  # a face seen for under this share of the subject's time is no rival, unless it is larger


class Presence(NamedTuple):
    """How a face is seen. Lengths are shares of the picture's width, or for `down` of its height."""

    size: float
    across: float  # from the middle of the picture
    down: float
    seconds: float = 1

    @property
    def distance(self) -> float:
        return float(np.hypot(self.across, self.down))


def by_prominence(faces: Sequence[Presence]) -> list[int]:
    """The indices of `faces`, with the likeliest subject first."""

    def prominence(face: Presence) -> float:
        return face.size * face.seconds / (1 + (face.distance / HALF_PROMINENCE) ** 2)

    return sorted(range(len(faces)), key=lambda index: -prominence(faces[index]))


def doubt_about(subject: Presence, others: Sequence[Presence]) -> str | None:
    """Why `subject` is not clearly the main subject, if it is not."""
    rivals = [other for other in others if _is_rival(other, subject)]
    if any(
        subject.size < CLEARLY_LARGER * other.size or other.distance < subject.distance for other in rivals
    ):
        return f"of {len(others) + 1} faces, none is clearly the largest and the most central"
    # A subject's face is often high in a picture, but seldom low.
    if np.hypot(subject.across, max(subject.down, 0)) > max(ASIDE_IN_WIDTHS, ASIDE_IN_FACES * subject.size):
        return "the face that was found is far from the middle, and may be a bystander's"
    return None


def _is_rival(other: Presence, subject: Presence) -> bool:
    if other.seconds < BRIEF * subject.seconds:
        return other.size > CLEARLY_LARGER * subject.size
    return other.size >= BACKGROUND * subject.size
