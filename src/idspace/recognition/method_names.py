"""Methods by name, such as `maksda:k1=4,beta=1`, and from estimator objects."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from idspace import subspace
from idspace.errors import IdspaceError
from idspace.kinds import get_kind
from idspace.kinds.features import Features
from idspace.kinds.kind import Kind
from idspace.recognition.matchers import CosineMatcher, NearestMatcher
from idspace.recognition.method import COMMON_PARAMETERS, Method, Recipe, with_those_it_has

if TYPE_CHECKING:
    from idspace.subspace.base import Subspace

type MethodLike = "str | Subspace | Method"

ESTIMATORS = {name.lower(): name for name in subspace.__all__ if name.isupper()}
DEFAULT_ESTIMATOR = "mmc"
AS_PRINTED = "-paper"
# Self-training would teach a gallery that an unlabelled stranger is a member.
UNLABELLED_PARAMETERS = {"unlabeled": -1, "self_training": 0}


def method_names(kind: Kind[Any]) -> list[str]:
    """Every method's name, without parameters."""
    return ["default", "plain", *ESTIMATORS, *(name + AS_PRINTED for name in ESTIMATORS), *kind.baselines()]


def parse_method(method: MethodLike, kind: str | Kind[Any], pretraining: bool = False) -> Method:
    """The method that a name or an estimator stands for.

    Parameters
    ----------
    method : str, estimator or Method
        A name with any parameters, such as "maksda:k1=4,beta=1". An estimator stands for its name with
        the parameters that differ from its defaults, so `KLDA(ridge=0.1)` is "klda:ridge=0.1".
    kind : str or Kind
        The kind of the recordings, which gives the features.
    pretraining : bool, default=False
        Whether the method is to learn from people who will not be enrolled. A kind may have other features
        for that.

    Returns
    -------
    Method

    Examples
    --------
    >>> method = parse_method("klda:width=2", "motion")
    >>> type(method.subspace).__name__, method.subspace.width
    ('KLDA', 2)
    """
    kind = get_kind(kind) if isinstance(kind, str) else kind
    if isinstance(method, Method):
        return method
    features = kind.pretraining_features() if pretraining else kind.default_features()
    if not isinstance(method, str):
        return _from_estimator(method, features)
    title, _, settings = method.partition(":")
    parameters = dict(parse_setting(text) for text in settings.split(",") if text.strip())
    return replace(_by_title(title.strip(), kind, features), name=method).with_parameters(**parameters)


def storable_name(method: MethodLike, kind: Kind[Any]) -> str:
    """The name from which a gallery can make `method` again."""
    wanted = parse_method(method, kind)
    try:
        is_same = _description(parse_method(wanted.name, kind)) == _description(wanted)
    except IdspaceError:
        is_same = False
    if not is_same:
        raise IdspaceError(
            f"a gallery cannot store the method {wanted.name}: it takes the estimators of idspace.subspace, "
            "with parameters that are numbers and names"
        )
    return wanted.name


def parse_setting(text: str) -> tuple[str, Any]:
    """The name and value of NAME=VALUE."""
    name, equals, value = (part.strip() for part in text.partition("="))
    if not equals:
        raise IdspaceError(f"a parameter is written NAME=VALUE, not {text!r}")
    if name == "kernels" or (name == "weights" and "+" in value):
        return name, [_parse_value(part.strip()) for part in value.split("+")]
    return name, value if name == "scaling" else _parse_value(value)  # its "none" is a word


def _parse_value(text: str) -> Any:
    """A number, true, false, null or none, in any letter case; or else a word."""
    try:
        return json.loads("null" if text.lower() == "none" else text.lower())
    except ValueError:
        return text


def _by_title(title: str, kind: Kind[Any], features: Features[Any]) -> Method:
    name = title.lower()
    if name not in method_names(kind):
        raise IdspaceError(
            f"unknown method {title!r} for {kind.name} recordings: use {', '.join(method_names(kind))}"
        )
    if name in kind.baselines():
        return Method(name, kind.baselines()[name], None, NearestMatcher())
    if name == "plain":
        return Method(name, kind.paper_features(), None, NearestMatcher())

    short_name = DEFAULT_ESTIMATOR if name == "default" else name.removesuffix(AS_PRINTED)
    class_name = ESTIMATORS[short_name]
    if name.endswith(AS_PRINTED):
        recipe = Recipe(class_name, getattr(subspace, class_name).PRINTED | UNLABELLED_PARAMETERS)
        return Method(name, kind.paper_features(), recipe, NearestMatcher())
    return Method(name, features, Recipe(class_name, _working_parameters(features)), CosineMatcher())


def _working_parameters(features: Features[Any]) -> dict[str, Any]:
    return {**COMMON_PARAMETERS, **UNLABELLED_PARAMETERS, **features.subspace_parameters}


def _from_estimator(estimator: "Subspace", features: Features[Any]) -> Method:
    if not hasattr(estimator, "PRINTED"):
        raise IdspaceError(f"a method is a name or an estimator of idspace.subspace, not {estimator!r}")
    defaults = type(estimator)().get_params(deep=False)
    changed = {
        name: value
        for name, value in estimator.get_params(deep=False).items()
        if _as_text(value) != _as_text(defaults[name]) and name != "unlabeled"  # the labels are ours to give
    }
    settings = ",".join(f"{name}={_as_text(value)}" for name, value in changed.items())
    name = f"{type(estimator).__name__.lower()}:{settings}".rstrip(":")
    working_form = with_those_it_has(type(estimator)(), _working_parameters(features))
    return Method(name, features, working_form, CosineMatcher()).with_parameters(**changed)


def _as_text(value: Any) -> str:
    """`value` as a method's name writes it."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return "+".join(map(_as_text, value))
    return str(getattr(value, "__name__", value))


def _description(method: Method) -> tuple[object, ...]:
    """What two methods have in common if they are the same. A function has no text that stands for it."""

    def comparable(value: Any) -> object:
        if isinstance(value, list | tuple):
            return [comparable(each) for each in value]
        return value if callable(value) or isinstance(value, slice) else _as_text(value)

    parameters = {name: comparable(value) for name, value in method.parameters().items()}
    return type(method.features), type(method.subspace), type(method.matcher), parameters
