"""Recognise people by their walk or face, from a few recordings each, on a CPU."""

from typing import TYPE_CHECKING

from idspace.errors import GalleryError, IdspaceError, InputError
from idspace.lazy import exports

if TYPE_CHECKING:
    from idspace.gallery import Gallery

__all__ = ["Gallery", "GalleryError", "IdspaceError", "InputError"]
__getattr__ = exports(__name__, {"Gallery": "gallery"})
