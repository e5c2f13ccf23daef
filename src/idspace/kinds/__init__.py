"""The kinds of recording. A kind owns all that is particular to it; `register` adds one."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from idspace.errors import IdspaceError
from idspace.lazy import exports, listing

if TYPE_CHECKING:
    from idspace.kinds.features import Features
    from idspace.kinds.kind import Kind
    from idspace.kinds.observation import Observation, Samples
    from idspace.kinds.options import ReadOptions

__all__ = ["Features", "Kind", "Observation", "ReadOptions", "Samples", "get_kind", "kind_names", "register"]
__dir__ = listing(__name__)
__getattr__ = exports(
    __name__,
    {
        "Features": "features",
        "Kind": "kind",
        "Observation": "observation",
        "ReadOptions": "options",
        "Samples": "observation",
    },
)

# The package and class of each built-in kind. They are imported on first use, to keep commands quick.
BUILT_IN = {
    "motion": ("motion", "MotionKind"),
    "silhouette": ("silhouette", "SilhouetteKind"),
    "gei": ("silhouette", "GeiKind"),
    "face": ("face", "FaceKind"),
    "vector": ("vector", "VectorKind"),
}
_kinds: "dict[str, Kind[Any]]" = {}


def register(kind: "Kind[Any]") -> None:
    """Make a kind known by its name, for as long as this program runs.

    Parameters
    ----------
    kind : Kind
        A gallery remembers its `name`, so a program must register it before it opens such a gallery.
    """
    if kind.name in BUILT_IN:
        raise IdspaceError(f"{kind.name!r} is the name of a built-in kind")
    _kinds[kind.name] = kind


def kind_names() -> list[str]:
    """The names of the built-in and the registered kinds.

    Returns
    -------
    list of str
    """
    return list(dict.fromkeys([*BUILT_IN, *_kinds]))


def get_kind(name: str) -> "Kind[Any]":
    """The kind called `name`.

    Parameters
    ----------
    name : str
        One of `kind_names()`.

    Returns
    -------
    Kind
    """
    if name not in kind_names():
        raise IdspaceError(f"unknown kind {name!r}: use {', '.join(kind_names())}")
    if name not in _kinds:
        package, class_name = BUILT_IN[name]
        _kinds[name] = getattr(import_module(f"{__name__}.{package}"), class_name)()
    return _kinds[name]
