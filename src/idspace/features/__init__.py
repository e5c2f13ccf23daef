"""Recordings to samples, and samples to vectors."""

from typing import TYPE_CHECKING

from idspace.lazy import exports

if TYPE_CHECKING:
    from idspace.features.transformers import GaborFeatures, WaveletFeatures

__all__ = ["GaborFeatures", "WaveletFeatures"]
__getattr__ = exports(__name__, dict.fromkeys(__all__, "transformers"))
