"""What a user may say about how to read recordings."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike


@dataclass(frozen=True)
class ReadOptions:
    """For where a file's own information is not enough. All are for motion, and `rate` for masks too."""

    unit: str | float | None = None
    up: str | None = None
    joints: Sequence[str] | None = None
    rate: float | None = None  # frames a second
    exemplar: str | PathLike[str] | None = None  # a walk whose middle cycle finds the others, by DTW
    exemplar_distance: float = 0.9
