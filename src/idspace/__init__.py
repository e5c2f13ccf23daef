"""Recognise people by their walk or face, from a few recordings each, on a CPU."""

from typing import TYPE_CHECKING

from idspace.errors import GalleryError, IdspaceError, InputError
from idspace.lazy import exports, listing

if TYPE_CHECKING:
    from idspace.gallery import Gallery
    from idspace.io.recordings import Recording
    from idspace.kinds.inspection import inspect
    from idspace.recognition.pretraining import pretrain

__all__ = ["Gallery", "GalleryError", "IdspaceError", "InputError", "Recording", "inspect", "pretrain"]
__getattr__ = exports(
    __name__,
    {
        "Gallery": "gallery",
        "Recording": "io.recordings",
        "inspect": "kinds.inspection",
        "pretrain": "recognition.pretraining",
    },
)
__dir__ = listing(__name__)
