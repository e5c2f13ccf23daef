"""What the gallery's methods return."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from idspace.errors import Failure

if TYPE_CHECKING:
    from idspace.arrays import Array


@dataclass(frozen=True)
class Candidate:
    """An enrolled person whom a recording may show.

    Attributes
    ----------
    person : str
        Their name.
    score : float
        Higher is more alike.
    """

    person: str
    score: float


@dataclass(frozen=True)
class Identification:
    """Who is in one recording.

    Attributes
    ----------
    recording : str
        Its name.
    person : str or None
        The best candidate, if their score is above the threshold and there is no `reason` to doubt it.
        None means "unknown".
    candidates : list of Candidate
        The best matches, best first.
    threshold : float or None
        The score to pass. It is infinite if no score can, and None if the recording failed.
    error : str or None
        Why the recording could not be used.
    box : tuple of int or None
        Where the person is in a picture: x, y, width and height, in pixels.
    start, end : float or None
        When they are seen in a video, in seconds. `box` is where they are about halfway.
    trail : ndarray of shape (times, 5), or None
        Where they are through a video. Each row holds a time, and a box's x, y, width and height.
    reason : str or None
        Why the answer is "unknown", where there is more to say than that the score is too low.
    """

    recording: str
    person: str | None = None
    candidates: list[Candidate] = field(default_factory=list)
    threshold: float | None = None
    error: str | None = None
    box: tuple[int, int, int, int] | None = None
    start: float | None = None
    end: float | None = None
    trail: "Array | None" = field(default=None, compare=False, repr=False)
    reason: str | None = None


@dataclass(frozen=True)
class Verification:
    """Whether one recording is of a given person.

    Attributes
    ----------
    recording : str
        Its name.
    match : bool
        Whether the score is above the threshold, with no `reason` to doubt it. A recording that failed does
        not match.
    score, threshold : float or None
        None if the recording failed.
    error : str or None
        Why the recording could not be used.
    reason : str or None
        Why it does not match, where there is more to say than that the score is too low.
    """

    recording: str
    match: bool = False
    score: float | None = None
    threshold: float | None = None
    error: str | None = None
    reason: str | None = None


@dataclass
class Change:
    """What a call did to a gallery.

    Attributes
    ----------
    added, unchanged, removed : list of str
        The names of the recordings that were stored, were there already, and were erased.
    failures : list of Failure
        The recordings that could not be used.
    people : dict
        The number of usable recordings that were found for each person.
    notes : list of str
        What the user should check or know, such as the files that were passed over.
    """

    added: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    removed: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    people: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
