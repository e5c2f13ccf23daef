"""Errors that a user can act on."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from types import MappingProxyType
from typing import Any


class IdspaceError(ValueError):
    """A request that cannot be done.

    Parameters
    ----------
    cause : str
        Why not.
    path : path, optional
        The file that is at fault, where there is one.
    """

    def __init__(self, cause: str, path: str | PathLike[str] | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.path = path

    def __str__(self) -> str:
        return self.cause if self.path is None else f"{self.path}: {self.cause}"


class InputError(IdspaceError):
    """A recording, manifest or score file that cannot be used.

    Attributes
    ----------
    details : mapping
        What was learned about the recording before it was refused.
    """

    details: Mapping[str, Any] = MappingProxyType({})


class GalleryError(IdspaceError):
    """A gallery file that cannot be read or written."""


@dataclass(frozen=True)
class Failure:
    """A recording that could not be used, while the others went on.

    Attributes
    ----------
    recording : str
        Its name.
    error : str
        The cause.
    details : mapping
        What was learned about it before it was refused.
    """

    recording: str
    error: str
    details: Mapping[str, Any] = field(default_factory=dict, compare=False, repr=False)


@contextmanager
def reading(path: str | PathLike[str]) -> Iterator[None]:
    """Put `path` on whatever goes wrong with the input inside the block."""
    try:
        yield
    except InputError as error:
        error.path = error.path or path
        raise
    except UnicodeDecodeError as error:
        raise InputError('not UTF-8 text: save it as "CSV UTF-8"', path) from error
    except OSError as error:
        raise InputError(error.strerror or str(error), path) from error
