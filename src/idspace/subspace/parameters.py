"""The values that each parameter may take, in whichever estimator it appears."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any

import numpy as np


@dataclass(frozen=True)
class Range:
    """A set of numbers, and the words for it in an error message."""

    description: str
    contains: Callable[[Any], bool]


@dataclass(frozen=True)
class Allowed:
    """What a parameter may be: a value in a range, or one of some named options."""

    numbers: Range | None = None
    options: tuple[str | None, ...] = ()

    def accepts(self, value: object) -> bool:
        if isinstance(value, str | None):
            return value in self.options
        return self.numbers is not None and self.numbers.contains(value)

    def __str__(self) -> str:
        choices = [repr(option) for option in self.options]
        if self.numbers is not None:
            choices.insert(0, self.numbers.description)
        return " or ".join(choices)


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and math.isfinite(value)


BOOLEAN = Range("True or False", lambda value: isinstance(value, bool | np.bool_))
COUNT = Range("a whole number from 1", lambda value: isinstance(value, Integral) and int(value) >= 1)
NUMBER = Range("a number", _is_number)
FROM_ZERO = Range("a number from 0", lambda value: _is_number(value) and value >= 0)
POSITIVE = Range("a number above 0", lambda value: _is_number(value) and value > 0)
SHARE = Range("a number from 0 to 1", lambda value: _is_number(value) and 0 <= value <= 1)

ALLOWED = {
    "balanced": Allowed(BOOLEAN),
    "beta": Allowed(FROM_ZERO),
    "between": Allowed(POSITIVE, options=("auto",)),
    "class_sums": Allowed(BOOLEAN),
    "coef0": Allowed(NUMBER),
    "criterion": Allowed(options=("ratio", "discrepancy")),
    "deformation": Allowed(FROM_ZERO),
    "degree": Allowed(POSITIVE),
    "gamma": Allowed(POSITIVE, options=(None,)),
    "graph": Allowed(options=("consistent", "knn")),
    "k1": Allowed(COUNT),
    "k2": Allowed(COUNT),
    "max_iter": Allowed(COUNT),
    "n_components": Allowed(COUNT, options=(None,)),
    "n_landmarks": Allowed(COUNT, options=("auto", None)),
    "n_neighbors": Allowed(COUNT),
    "n_principal": Allowed(COUNT, options=("auto", "classes")),
    "output": Allowed(options=("weighted", "plain", "mahalanobis")),
    "ridge": Allowed(FROM_ZERO, options=("auto",)),
    "scaling": Allowed(options=("auto", "none", "features", "samples")),
    "self_training": Allowed(SHARE),
    "solver": Allowed(options=("ridge", "direct")),
    "threshold": Allowed(FROM_ZERO),
    "tol": Allowed(FROM_ZERO),
    "whiten_between": Allowed(FROM_ZERO),
    "width": Allowed(POSITIVE, options=("auto", "mean-distance")),
}


def check_parameters(parameters: Mapping[str, object]) -> None:
    """Raise ValueError for a value that is not allowed. Kernels and weights are checked where used."""
    for name, value in parameters.items():
        if name in ALLOWED and not ALLOWED[name].accepts(value):
            raise ValueError(f"{name} must be {ALLOWED[name]}, not {value!r}")
