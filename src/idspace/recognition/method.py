"""A method: features, a subspace and a matcher."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

from idspace.errors import IdspaceError
from idspace.kinds.features import Features
from idspace.recognition.matchers import Matcher

if TYPE_CHECKING:
    from idspace.subspace.base import Subspace


@dataclass(frozen=True)
class Method:
    """How people are recognised, before anything is learned. `parse_method` makes one from a name.

    Parameters
    ----------
    name : str
        What results call it.
    features : Features
        Turns samples into blocks of vectors.
    subspace : estimator of idspace.subspace, or None
        A copy of it is fitted to each block. With None, the blocks are matched as they are.
    matcher : Matcher
        Turns the projected blocks into scores.
    """

    name: str
    features: Features[Any]
    subspace: "Subspace | None"
    matcher: Matcher

    @property
    def is_semi_supervised(self) -> bool:
        """Whether the subspace learns from unlabelled recordings too."""
        return "unlabeled" in self.parameters()

    def parameters(self) -> dict[str, Any]:
        """The parameters of the subspace and of the features, by name."""
        of_subspace = {} if self.subspace is None else self.subspace.get_params(deep=False)
        return of_subspace | self.features.parameters()

    def with_parameters(self, **values: Any) -> Self:
        """A copy, of the same name, with other values for some of `parameters()`."""
        known = self.parameters()
        if unknown := set(values) - set(known):
            title = self.name.partition(":")[0]
            raise IdspaceError(
                f"{title} has no parameter {min(unknown)!r}: it has {', '.join(known) or 'none'}"
            )
        of_features = {name: values.pop(name) for name in self.features.parameters() if name in values}
        subspace = None if self.subspace is None else self.new_subspace().set_params(**values)
        return replace(self, features=self.features.with_parameters(**of_features), subspace=subspace)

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

        copy: Subspace = clone(self.subspace)
        return copy
