"""A method: features, a subspace and a matcher."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, Self

from idspace import subspace
from idspace.errors import IdspaceError
from idspace.kinds.features import Features
from idspace.recognition.matchers import Matcher
from idspace.subspace.parameters import check_parameters

if TYPE_CHECKING:
    from idspace.subspace.base import Subspace


# Every estimator gets these where it has them, with the features' own parameters over them. Nothing is
# chosen by validation, since recordings of one day would choose too little ridge for the next.
COMMON_PARAMETERS = {"balanced": True, "scaling": "none", "output": "mahalanobis"}


class Recipe(NamedTuple):
    """An estimator of `idspace.subspace` that is not made yet, since that takes a second of imports."""

    name: str
    parameters: Mapping[str, Any]  # those that it does not have are passed over

    def make(self) -> "Subspace":
        return with_those_it_has(getattr(subspace, self.name)(), self.parameters)


def with_those_it_has(estimator: "Subspace", parameters: Mapping[str, Any]) -> "Subspace":
    """`estimator`, once it is given those of `parameters` that it has."""
    own = estimator.get_params()
    estimator.set_params(**{name: value for name, value in parameters.items() if name in own})
    return estimator


class FixedMMC(NamedTuple):
    """The other parameters of an `MMC` that has `COMMON_PARAMETERS`, no threshold and a given ridge."""

    ridge: float
    whiten_between: float
    n_components: int | None


@dataclass(frozen=True)
class Method:
    """How people are recognised, before anything is learned. `parse_method` makes one from a name.

    Parameters
    ----------
    name : str
        What results call it.
    features : Features
        Turns samples into blocks of vectors.
    estimator : estimator of idspace.subspace, Recipe or None
        A copy of it is fitted to each block. With None, the blocks are matched as they are.
    matcher : Matcher
        Turns the projected blocks into scores.
    """

    name: str
    features: Features[Any]
    estimator: "Subspace | Recipe | None"
    matcher: Matcher

    @cached_property
    def subspace(self) -> "Subspace | None":
        """The estimator, made from its recipe if need be."""
        return self.estimator.make() if isinstance(self.estimator, Recipe) else self.estimator

    @cached_property
    def fixed_mmc(self) -> FixedMMC | None:
        """The estimator's parameters, if it is an MMC that leaves nothing to be chosen, as the default is."""
        if self.estimator is None:
            return None
        if isinstance(self.estimator, Recipe):
            name, given = self.estimator
        else:
            name, given = type(self.estimator).__name__, self.estimator.get_params()
        is_common = all(given.get(parameter) == value for parameter, value in COMMON_PARAMETERS.items())
        is_fixed = isinstance(given.get("ridge"), float) and not given.get("threshold")
        if not (name == "MMC" and is_common and is_fixed):
            return None
        fixed = FixedMMC(given["ridge"], given.get("whiten_between", 1), given.get("n_components"))
        try:
            check_parameters(fixed._asdict())
        except ValueError:
            return None  # the estimator will say what is wrong
        return fixed

    @property
    def is_semi_supervised(self) -> bool:
        """Whether the subspace learns from unlabelled recordings too."""
        return self.fixed_mmc is None and "unlabeled" in self.parameters()

    def parameters(self) -> dict[str, Any]:
        """The parameters of the subspace and of the features, by name."""
        of_subspace = {} if self.subspace is None else self.subspace.get_params(deep=False)
        return of_subspace | self.features.parameters()

    def with_parameters(self, **values: Any) -> Self:
        """A copy, of the same name, with other values for some of `parameters()`."""
        if not values:
            return self
        known = self.parameters()
        if unknown := set(values) - set(known):
            title = self.name.partition(":")[0]
            raise IdspaceError(
                f"{title} has no parameter {min(unknown)!r}: it has {', '.join(known) or 'none'}"
            )
        of_features = {name: values.pop(name) for name in self.features.parameters() if name in values}
        estimator = None if self.subspace is None else self.new_subspace().set_params(**values)
        return replace(self, features=self.features.with_parameters(**of_features), estimator=estimator)

    def subspace_for(self, block: int) -> "Subspace":
        """An unfitted copy of the subspace, with the ridge that suits one block of the features."""
        estimator = self.new_subspace()
        ridge = estimator.get_params().get("ridge")
        if isinstance(ridge, float):
            estimator.set_params(ridge=ridge * self.features.ridge_share(block))
        return estimator

    def new_subspace(self) -> "Subspace":
        """An unfitted copy of the subspace."""
        from sklearn.base import clone

        copy: "Subspace" = clone(self.subspace)
        return copy
