"""Errors that a user can act on."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike


class IdspaceError(ValueError):
    """A request that cannot be done. `cause` says why, and `path` names the file where there is one."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None) -> None:
        super().__init__(cause)
        self.cause = cause
        self.path = path

    def __str__(self) -> str:
        return self.cause if self.path is None else f"{self.path}: {self.cause}"


class InputError(IdspaceError):
    """A recording, manifest or score file that cannot be used."""


class GalleryError(IdspaceError):
    """A gallery file that cannot be read or written."""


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
