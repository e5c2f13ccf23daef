"""Image features as scikit-learn transformers: (n, height, width) to (n, d)."""

from numbers import Integral
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import check_array, check_scalar

from idspace.arrays import Array, flat
from idspace.features.gabor import gabor_magnitudes, standardised
from idspace.features.wavelet import wavelet_approximation


class _ImageFeatures(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """There is nothing to learn."""
        return self

    def _images(self, X: ArrayLike, *counts: str) -> Array:
        for name in counts:
            check_scalar(getattr(self, name), name, Integral, min_val=1)
        if np.ndim(X) != 3:
            raise ValueError(f"expected images of shape (n, height, width), not {np.shape(X)}")
        return np.asarray(check_array(X, allow_nd=True))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit, tags.input_tags.two_d_array, tags.input_tags.three_d_array = False, False, True
        return tags


class GaborFeatures(_ImageFeatures):
    """Gabor magnitudes at every `downsample`-th pixel of each side (MAKSDA paper, equations 1-5).

    Columns run by scale, orientation, row and column. `standardize` sets each filter's response to zero
    mean and unit variance, as equation 5 does.
    """

    def __init__(
        self,
        scales: int = 5,
        orientations: int = 8,
        downsample: int = 4,
        *,
        sigma: float = 2 * np.pi,
        standardize: bool = True,
    ) -> None:
        self.scales = scales
        self.orientations = orientations
        self.downsample = downsample
        self.sigma = sigma
        self.standardize = standardize

    def transform(self, X: ArrayLike) -> Array:
        images = self._images(X, "scales", "orientations", "downsample")
        if not self.sigma > 0 or min(images.shape[1:]) < self.downsample:
            raise ValueError("sigma must be above 0, and the images at least `downsample` pixels a side")
        magnitudes = gabor_magnitudes(images, self.scales, self.orientations, self.downsample, self.sigma)
        return standardised(magnitudes) if self.standardize else flat(magnitudes)


class WaveletFeatures(_ImageFeatures):
    """The low-pass band after `level` levels of `wavelet`: 49x59 from 92x112 by default (MKFD paper)."""

    def __init__(self, wavelet: str = "db4", level: int = 1) -> None:
        self.wavelet = wavelet
        self.level = level

    def transform(self, X: ArrayLike) -> Array:
        return flat(wavelet_approximation(self._images(X, "level"), self.wavelet, self.level))
