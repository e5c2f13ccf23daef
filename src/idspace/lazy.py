"""Exports that load on first use, because scikit-learn alone takes over a second to import.

A package uses both functions::

    __getattr__ = exports(__name__, {"Gallery": "gallery"})
    __dir__ = listing(__name__)
"""

import sys
from collections.abc import Callable
from importlib import import_module
from typing import Any


def exports(package: str, modules: dict[str, str]) -> Callable[[str], Any]:
    """A module `__getattr__` that finds each name in the submodule that `modules` gives for it."""

    def find(name: str) -> Any:
        if name not in modules:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        return getattr(import_module(f"{package}.{modules[name]}"), name)

    return find


def listing(package: str) -> Callable[[], list[str]]:
    """A module `__dir__` that lists the names in the package's `__all__` without loading them.

    It also lists the module's own special names, such as `__doc__`.
    """

    def names() -> list[str]:
        module = sys.modules[package]
        special = [name for name in vars(module) if name.startswith("__")]
        return sorted({*module.__all__, *special})

    return names
