"""Why frames are dropped, and what the user is told if none are left."""

from collections.abc import Iterable
from enum import Enum


class Reason(Enum):
    """Each value is a label for a picture, and the clause that explains a refusal."""

    SHREDDED = "no walker's shape", "the silhouettes are in pieces, or are not shaped like a person who walks"
    LINGERING = (
        "stays in one place",
        "the person stays in one place, and so cannot be told from the background",
    )
    CUT_OFF = "cut off", "the walker is never wholly in view, clear of the edges"
    MERGED = "overlaps another", "the walker's outline is merged with another person's, or with a shadow"
    BRIEF = "under a step", "nobody is seen walking one way for a whole step"
    STANDING = "standing", "the person stands, and does not walk"
    RESTLESS = (
        "upper body unsteady",
        "the head and shoulders do not keep steady, as a walker's do: "
        "this is an exercise, or they are badly outlined",
    )
    NO_RHYTHM = (
        "no rhythm",
        "the figure does not repeat a step, as a walker does; "
        "if this is slow motion, or its frame rate is misstated, give the rate of filming with --rate",
    )

    def __init__(self, label: str, explanation: str) -> None:
        self.label = label
        self.explanation = explanation


class Dropped(dict[float, Reason]):
    """Why frames of one track are not used, by their times."""

    def add(self, times: Iterable[float], reason: Reason) -> None:
        """Note `reason` for the frames that have none yet."""
        for time in times:
            self.setdefault(time, reason)
