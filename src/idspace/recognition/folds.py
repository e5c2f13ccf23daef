"""Leaving observations out of training, to see how a model treats those that it has not seen."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, group_members
from idspace.errors import IdspaceError
from idspace.kinds.observation import AnyObservation
from idspace.recognition.model import Model
from idspace.recognition.parts import Parts
from idspace.recognition.references import References


class Described(NamedTuple):
    """Observations, and the templates of each under some model."""

    observations: Sequence[AnyObservation]
    templates: Sequence[Array]

    def at(self, indices: Sequence[int] | Array) -> "Described":
        """Some of them."""
        return Described(*([items[index] for index in indices] for items in self))  # type: ignore[arg-type]


class Fold(NamedTuple):
    """A model, the observations that it was trained on, and those that were left out."""

    model: Model
    enrolled: Described
    left_out: Described

    def references(self) -> References:
        """The people who are `enrolled`."""
        return self.model.matcher.references_type(self.model.references(*self.enrolled))

    def probes(self) -> list[Array]:
        """Those that are `left_out`, as probes."""
        return self.model.as_probes(self.left_out.templates)


class Folds:
    """Trains again on some of the `members`, whose features are `blocks`.

    `refit` takes a flag for each member, and gives the model of those for which it is set.
    """

    def __init__(
        self, members: Sequence[AnyObservation], blocks: Sequence[Parts], refit: Callable[[Array], Model]
    ) -> None:
        self.members = members
        self._blocks = blocks
        self._refit = refit

    @property
    def people(self) -> list[Array]:
        """The indices of each person's members. People are in the order of their names."""
        return group_members(np.array([each.person for each in self.members]))

    def without(self, left_out: Sequence[int] | Array) -> Fold | None:
        """The fold that leaves out these members, or None if the others are too few for the method."""
        is_kept = np.ones(len(self.members), bool)
        is_kept[left_out] = False
        if not is_kept.any():
            return None
        try:
            model = self._refit(is_kept)
        except IdspaceError:
            return None
        everyone = Described(self.members, model.matcher.templates(model.blocks, self._blocks))
        return Fold(model, everyone.at(np.flatnonzero(is_kept)), everyone.at(left_out))
