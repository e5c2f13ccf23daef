"""What a protocol is given, and the trials that it makes of that."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, group_members
from idspace.evaluation.dataset import GALLERY


@dataclass(frozen=True)
class Labels:
    """What is known about each recording of a data set, and a source of random splits."""

    people: Array
    sessions: Array  # "" where it is not known
    sets: Array  # the name of the probe set, or GALLERY
    views: Array  # "" where it is not known
    walks: Array  # the condition and its number, such as "nm-01"
    random: np.random.Generator

    @property
    def has_sessions(self) -> bool:
        """Whether anyone was recorded in two sessions."""
        return len(set(zip(self.people, self.sessions, strict=True))) > len(set(self.people))

    @property
    def probe_sets(self) -> list[str]:
        """Their names, in the order in which they were given."""
        return list(dict.fromkeys(self.sets[self.sets != GALLERY].tolist()))

    def shuffled_by_person(self) -> list[Array]:
        """The indices of each person's recordings, in random order."""
        return group_members(self.people, self.random.permutation(len(self.people)))


class Round(NamedTuple):
    """Some probes against one gallery, as indices of recordings."""

    name: str
    gallery: Array
    probes: Array
    views: tuple[str, str] | None = None  # of the gallery and of the probes


@dataclass(frozen=True)
class Trial:
    """What one model is trained on, and the rounds that use it."""

    training: Array
    rounds: list[Round]
    unlabelled: Array = field(default_factory=lambda: np.empty(0, int))
    pretrains: bool = (
        False  # whether the model is fitted as `pretrain` does it, on people who are not enrolled
    )
