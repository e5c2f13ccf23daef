"""What the gallery's methods return."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Candidate:
    person: str
    score: float


@dataclass(frozen=True)
class Identification:
    recording: str
    person: str | None = None  # None is "unknown"
    candidates: list[Candidate] = field(default_factory=list)
    threshold: float | None = None  # None if no score could pass
    error: str | None = None


@dataclass(frozen=True)
class Verification:
    recording: str
    match: bool = False
    score: float | None = None
    threshold: float | None = None
    error: str | None = None


@dataclass(frozen=True)
class Failure:
    recording: str
    error: str


@dataclass
class Change:
    """What a command did, by the recordings' names."""

    added: list[str] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)  # already in the gallery
    removed: list[str] = field(default_factory=list)
    failures: list[Failure] = field(default_factory=list)
    people: dict[str, int] = field(default_factory=dict)  # recordings found for each
    notes: list[str] = field(default_factory=list)  # what the user should check or know
