"""Leaving observations out of training, to see how a model treats those that it has not seen."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, group_members
from idspace.errors import IdspaceError
from idspace.kinds.observation import AnyObservation
from idspace.recognition.model import Model
from idspace.recognition.references import References


class Described(NamedTuple):
    """Observations, and the templates of each under some model."""

    observations: Sequence[AnyObservation]
    templates: Sequence[Array]

    def at(self, indices: Sequence[int] | Array) -> Described:
        """Some of them."""
        observations = [self.observations[index] for index in indices]
        return Described(observations, [self.templates[index] for index in indices])


class Fold(NamedTuple):
    """A model, the observations that it was trained on, and others with which it is probed."""

    model: Model
    enrolled: Described
    probed: Described

    def references(self) -> References:
        """The people who are `enrolled`."""
        return self.model.references(*self.enrolled)

    def probes(self) -> list[Array]:
        """Those that are `probed`, as probes."""
        return self.model.as_probes(self.probed.templates)


@dataclass(frozen=True)
class Folds:
    """The means to train again on only some of a model's training observations."""

    members: Sequence[AnyObservation]
    refit: Callable[[Array], Model]  # from a flag for each member, to the model of those for which it is set
    templates_under: Callable[[Model], Sequence[Array]]  # those of all members

    @property
    def people(self) -> list[Array]:
        """The indices of each person's members. People are in the order of their names."""
        return group_members(np.array([each.person for each in self.members]))

    def without(self, left_out: Array, probed: Array) -> Fold | None:
        """The fold that leaves out some members, and probes with some of those.

        It is None if the others are too few for the method.
        """
        is_kept = np.ones(len(self.members), bool)
        is_kept[left_out] = False
        if not is_kept.any():
            return None
        try:
            model = self.refit(is_kept)
        except IdspaceError:
            return None
        everyone = Described(self.members, self.templates_under(model))
        return Fold(model, everyone.at(np.flatnonzero(is_kept)), everyone.at(probed))
