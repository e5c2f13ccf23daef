"""Which of a large gallery's observations a model is trained on."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation

# These bound the time of a fit to a few seconds.
MOST_PEOPLE = 500
MOST_SAMPLES = 4_000


def is_large(observations: Sequence[AnyObservation]) -> bool:
    """Whether there are more people or samples than a model is trained on."""
    people = {each.person for each in observations}
    return len(people) > MOST_PEOPLE or sum(each.size for each in observations) > MOST_SAMPLES


def training_subset[ObservationT: AnyObservation](
    observations: Sequence[ObservationT], features: Features[Any]
) -> list[ObservationT]:
    """The observations to train on: all of them, or a bounded share of a large gallery.

    Their digests order them, so that the model does not depend on the order of enrollment.
    """

    def rows(observation: AnyObservation) -> int:
        return 1 if features.pools else observation.size

    by_person: dict[str | None, list[ObservationT]] = {}
    for observation in sorted(observations, key=lambda each: each.digest):
        by_person.setdefault(observation.person, []).append(observation)
    people = list(by_person.values())[:MOST_PEOPLE]
    everything = [observation for own in people for observation in own]
    if sum(map(rows, everything)) <= MOST_SAMPLES:
        return everything

    chosen = []
    for own in people:
        within_share = np.cumsum([rows(observation) for observation in own]) <= MOST_SAMPLES / len(people)
        chosen += own[: max(2, int(within_share.sum()))]  # two, to show how recordings differ
    return chosen
