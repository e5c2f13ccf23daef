"""Recognise people by their walk or face, from a few recordings each, on a CPU."""

from typing import TYPE_CHECKING

from idspace.errors import GalleryError, IdspaceError, InputError
from idspace.lazy import exports

if TYPE_CHECKING:
    from idspace.gallery import Gallery
    from idspace.recognition.inspection import inspect

__all__ = ["Gallery", "GalleryError", "IdspaceError", "InputError", "inspect"]
__getattr__ = exports(__name__, {"Gallery": "gallery", "inspect": "recognition.inspection"})
