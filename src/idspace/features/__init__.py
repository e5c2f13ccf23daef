"""Features of images, as functions and as scikit-learn transformers."""

from typing import TYPE_CHECKING

from idspace.lazy import exports, listing

if TYPE_CHECKING:
    from idspace.features.transformers import GaborFeatures, WaveletFeatures

__all__ = ["GaborFeatures", "WaveletFeatures"]
__dir__ = listing(__name__)
__getattr__ = exports(__name__, dict.fromkeys(__all__, "transformers"))
