"""The table of methods. A method is features, a subspace and a matcher."""

import inspect
import json
from dataclasses import dataclass
from importlib import import_module
from typing import Any

from idspace import subspace
from idspace.errors import IdspaceError
from idspace.features.vectors import Features
from idspace.recognition.kinds import KINDS, check_kind

ESTIMATORS = {name.lower(): name for name in subspace.__all__ if name.isupper()}
SEMI_SUPERVISED = "sda", "ksda", "maksda"
GEOMETRIC = "ahmed", "andersson", "ball", "dikovski", "kwolek", "preis", "sinha"
NAMES = ["default", "plain", *ESTIMATORS, *(f"{name}-paper" for name in ESTIMATORS), *GEOMETRIC]


@dataclass(frozen=True)
class Method:
    spec: str  # as the user gave it
    name: str  # without "-paper" and parameters
    features: Features
    feature_parameters: dict[str, Any]
    parameters: dict[str, Any]  # of the estimator
    printed: bool
    nearest: bool  # match by distance to the nearest sample, not by cosine to a person's mean

    def estimator(self) -> Any:
        """A new estimator. This loads scikit-learn, which recognising with a stored model does not need."""
        cls = getattr(subspace, ESTIMATORS[self.name])
        estimator = cls(**cls.PRINTED) if self.printed else cls()
        if self.name in SEMI_SUPERVISED:
            estimator.set_params(unlabeled=-1)
        if "self_training" in estimator.get_params():
            estimator.set_params(self_training=0)  # it would teach a gallery that a stranger is a member
        if unknown := set(self.parameters) - set(estimator.get_params()):
            raise IdspaceError(
                f"{self.name} has no parameter {min(unknown)!r}: it has {', '.join(estimator.get_params())}"
            )
        return estimator.set_params(**self.parameters)


def parameter_names(method: Method) -> set[str]:
    return set(_feature_defaults(method.features)) | set(
        method.estimator().get_params() if method.name in ESTIMATORS else ()
    )


def _feature_defaults(features: Features) -> dict[str, Any]:
    return {
        p.name: p.default
        for p in inspect.signature(features.blocks).parameters.values()
        if p.default is not p.empty
    }


def parse_method(spec: str, kind: str) -> Method:
    """A method such as `maksda:k1=4,beta=1`, for recordings of `kind`."""
    title, _, settings = (part.strip() for part in spec.partition(":"))
    if title.lower() not in NAMES:
        raise IdspaceError(f"unknown method {title!r}: use {', '.join(NAMES)}")
    name, printed = title.lower().removesuffix("-paper"), title.lower().endswith("-paper")
    if name in GEOMETRIC:
        if kind != "motion":
            raise IdspaceError(f"{name} needs joints, which {kind} recordings do not have")
        features = import_module("idspace.features.motion.vectors").geometric_features(name)
    else:
        module = import_module(f"idspace.features.{KINDS[check_kind(kind)][1]}")
        features = module.PAPER if printed or name == "plain" else module.DEFAULT
    given = dict(parse_setting(text) for text in settings.split(",") if text.strip())
    defaults = _feature_defaults(features)
    for_features = {key: given.pop(key) for key in defaults if key in given}
    for key, value in for_features.items():
        _check_feature_parameter(key, value, defaults[key])
    nearest = printed or name == "plain" or name in GEOMETRIC
    if given and name not in ESTIMATORS:
        raise IdspaceError(f"{name} has no parameter {min(given)!r}: it has {', '.join(defaults) or 'none'}")
    return Method(spec, name, features, for_features, given, printed, nearest)


def parse_setting(text: str) -> tuple[str, Any]:
    """NAME=VALUE, where a value is a number, true, false, null, a word, or several joined by `+`."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise IdspaceError(f"a parameter is written NAME=VALUE, not {text!r}")
    if name == "kernels" or (name == "weights" and "+" in value):
        return name, [parse_setting(f"={part}")[1] for part in value.split("+")]
    try:
        return name, json.loads(value.lower().replace("none", "null") if name != "scaling" else value)
    except ValueError:
        return name, value


def _check_feature_parameter(name: str, value: Any, default: Any) -> None:
    if type(value) is not type(default) and (type(default), type(value)) != (float, int):
        raise IdspaceError(f"{name} must be of type {type(default).__name__}, not {value!r}")
    if type(default) in (int, float) and not 0 < value <= 32:
        raise IdspaceError(f"{name} must be above 0 and at most 32, not {value!r}")
