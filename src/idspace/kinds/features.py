"""Features: one way to turn a kind's samples into blocks of vectors."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from idspace.arrays import Array, Arrays
from idspace.errors import IdspaceError
from idspace.kinds.observation import AnyObservation, Layout, Samples, digest_of

LARGEST_PARAMETER = 32  # far above any useful count or width, and low enough to bound the features' size


@dataclass(frozen=True, eq=False)
class Features[SamplesT: Samples](ABC):
    """Turns samples into blocks of vectors. Each block gets a subspace and a score of its own.

    A subclass is a frozen dataclass. Its fields are its parameters, such as `scales`, and what `fit`
    learns, under names that end in an underscore. All are numbers, strings or arrays, with defaults.

    Attributes
    ----------
    standardise : bool
        Whether the features are in different units, so that a method with no subspace must standardise them.
    pools : bool
        Whether a block has one row for all the samples of an observation, and not a row for each.
    is_row_wise : bool
        Whether each sample gives one row, which depends on that sample alone. The samples of several
        observations are then given to `blocks` at once, which is faster.
    enough_recordings : int or None
        Where the training rows are too many, only this many of each person's recordings give rows.
    subspace_parameters : mapping
        What suits these features, for every estimator that has such a parameter.
    has_known_scores : bool
        Whether impostors' cosines lie about 0, so that a gallery of few people can lean on built-in figures.
    distrust : float
        A probe's block that lies r times as far from the gallery's centre as its people do is probably
        spoiled, as by a coat. If r is above 1, the block's weight is divided by r to this power.
    """

    standardise: ClassVar[bool] = False
    pools: ClassVar[bool] = False
    is_row_wise: ClassVar[bool] = False
    enough_recordings: ClassVar[int | None] = None
    subspace_parameters: ClassVar[Mapping[str, Any]] = {"ridge": 0.02, "whiten_between": 0.2}
    has_known_scores: ClassVar[bool] = True
    distrust: ClassVar[float] = 0

    @abstractmethod
    def blocks(self, samples: SamplesT) -> list[Array]:
        """For each block, an array of shape (samples, size). Every block has the same number of rows."""

    def fit(self, observations: Sequence[AnyObservation], layout: Layout) -> Self:
        """These features, having learned what they need from the training `observations`."""
        return self

    def augmented(self, samples: SamplesT) -> SamplesT | None:
        """Altered copies that show how one person's samples may vary, if these features have any."""
        return None

    def is_ready(self, block: int) -> bool:
        """Whether `block` is matched as it is, with no subspace or centring, as a network's embedding is."""
        return False

    def weight(self, block: int) -> float:
        """The weight of `block` in a score."""
        return 1.0

    @property
    def learns_weights(self) -> bool:
        """Whether a gallery learns the blocks' weights. `weight` holds until it has enough recordings."""
        return False

    def ridge_share(self, block: int) -> float:
        """The factor on the estimator's ridge in `block`."""
        return 1.0

    def stranger_distance(self, block: int) -> float | None:
        """The distance from a person's mean, in `block`, within which 1% of strangers lie.

        Only a gallery of one person needs it, as there is nobody to compare with. Without it, such a
        gallery names nobody.
        """
        return None

    def storage_key(self, layout: Layout) -> str | None:
        """A name for the way in which samples of `layout` become vectors, if those are worth storing.

        A gallery of some hundred recordings stores their mean blocks, and uses them again for as long as the
        key stays the same. By default there is none, which suits blocks that are quick to compute.
        """
        return None

    def parameters(self) -> dict[str, Any]:
        """The parameters by name."""
        return {each.name: getattr(self, each.name) for each in fields(self) if not each.name.endswith("_")}

    def with_parameters(self, **values: Any) -> Self:
        """A copy with other parameters. Each must be of the type of the one that it replaces."""
        for name, value in values.items():
            wanted = type(getattr(self, name))
            if type(value) is not wanted and (wanted, type(value)) != (float, int):
                raise IdspaceError(f"{name} must be of type {wanted.__name__}, not {value!r}")
            if wanted in (int, float) and not 0 < value <= LARGEST_PARAMETER:
                raise IdspaceError(f"{name} must be above 0 and at most {LARGEST_PARAMETER}, not {value!r}")
        return replace(self, **values)

    @property
    def learns(self) -> bool:
        """Whether `fit` changes anything."""
        return len(self.parameters()) < len(fields(self))

    @cached_property
    def fingerprint(self) -> str:
        """Features with the same fingerprint give the same vectors."""
        return f"{type(self).__name__} {digest_of(self.to_arrays().values())}"

    def to_arrays(self) -> Arrays:
        """The fields by name."""
        return {each.name: np.asarray(getattr(self, each.name)) for each in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        """The features that `to_arrays` gave."""
        return cls(**{name: array if array.ndim else array.item() for name, array in arrays.items()})


def not_learned() -> Array:
    """The default of a field that `fit` fills."""
    return np.empty(0)
