"""Image features as scikit-learn transformers, from a stack of images to one row for each."""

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
    """A transformer of images that has nothing to learn."""

    def fit(self, X: ArrayLike, y: object = None) -> Self:
        """Do nothing, since there is nothing to learn. `transform` works without it.

        Parameters
        ----------
        X : array-like of shape (n_images, height, width)
            Grey images.
        y : object, default=None
            Ignored.

        Returns
        -------
        self : object
            The transformer.
        """
        return self

    def _check_counts(self, *names: str) -> None:
        """Require these parameters to be whole numbers from 1."""
        for name in names:
            check_scalar(getattr(self, name), name, Integral, min_val=1)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.requires_fit = False
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = True
        return tags


class GaborFeatures(_ImageFeatures):
    """The magnitudes of an image's responses to a bank of Gabor filters.

    These are equations 1 to 5 of Wang et al. (2013). The filter with the wave vector k is, at the offset z
    from its centre::

        |k|^2 / sigma^2 * exp(-|k|^2 |z|^2 / (2 sigma^2)) * (exp(i k.z) - exp(-sigma^2 / 2))

    Images are taken to be zero outside their bounds. There is nothing to fit, so there are no attributes.

    Parameters
    ----------
    scales : int, default=5
        The number of wave numbers. Scale v, from 0, has |k| = (pi / 2) / sqrt(2)^v radians per pixel.
    orientations : int, default=8
        The number of directions of k, spread evenly over 180 degrees.
    downsample : int, default=4
        The step in pixels between the responses that are kept, along both axes.
    sigma : float, default=2 pi
        The standard deviation of the envelope, in radians of the wave.
    standardize : bool, default=True
        Whether each filter's response to each image is set to zero mean and unit variance (equation 5).

    References
    ----------
    Z. Wang, X. Sun, L. Sun and Y. Huang, "Manifold Adaptive Kernel Semisupervised Discriminant Analysis
    for Gait Recognition", Advances in Mechanical Engineering, 2013. doi:10.1155/2013/206251.

    Examples
    --------
    Forty filters, each kept at 16 rows of 11 pixels:

    >>> import numpy as np
    >>> from idspace.features import GaborFeatures
    >>> images = np.random.default_rng(0).random((3, 64, 44))
    >>> GaborFeatures().fit_transform(images).shape
    (3, 7040)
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
        """Filter the images.

        Parameters
        ----------
        X : array-like of shape (n_images, height, width)
            Grey images.

        Returns
        -------
        features : ndarray of shape (n_images, n_features)
            The magnitudes in float32, ordered by scale, orientation, row and column.
        """
        self._check_counts("scales", "orientations", "downsample")
        images = _checked_images(X)
        if not self.sigma > 0 or min(images.shape[1:]) < self.downsample:
            raise ValueError("sigma must be above 0, and the images at least `downsample` pixels a side")
        magnitudes = gabor_magnitudes(images, self.scales, self.orientations, self.downsample, self.sigma)
        return standardised(magnitudes) if self.standardize else flat(magnitudes)


class WaveletFeatures(_ImageFeatures):
    """The low-pass band of an image's discrete wavelet transform.

    These are the wavelet feature faces of section 4.1 of Liu and Feng (2013). Each level convolves the
    rows and the columns with the wavelet's low-pass filter h, and keeps every second pixel::

        next[i, j] = sum_m sum_n h[m] h[n] image[2 i + 1 - m, 2 j + 1 - n]

    Images are mirrored at their bounds. There is nothing to fit, so there are no attributes.

    Parameters
    ----------
    wavelet : str, default="db4"
        The name of a discrete wavelet of PyWavelets.
    level : int, default=1
        The number of levels. Each about halves the height and the width.

    References
    ----------
    X.-Z. Liu and G.-C. Feng, "Multiple Kernel Learning in Fisher Discriminant Analysis for Face
    Recognition", International Journal of Advanced Robotic Systems, 2013. doi:10.5772/52350.

    Examples
    --------
    The paper's faces of 112 rows of 92 pixels become 59 rows of 49:

    >>> import numpy as np
    >>> from idspace.features import WaveletFeatures
    >>> WaveletFeatures().fit_transform(np.ones((3, 112, 92))).shape
    (3, 2891)
    """

    def __init__(self, wavelet: str = "db4", level: int = 1) -> None:
        self.wavelet = wavelet
        self.level = level

    def transform(self, X: ArrayLike) -> Array:
        """Reduce the images to their low-pass band.

        Parameters
        ----------
        X : array-like of shape (n_images, height, width)
            Grey images.

        Returns
        -------
        features : ndarray of shape (n_images, n_features)
            The band of each image, row by row.
        """
        self._check_counts("level")
        return flat(wavelet_approximation(_checked_images(X), self.wavelet, self.level))


def _checked_images(X: ArrayLike) -> Array:
    if np.ndim(X) != 3:
        raise ValueError(f"expected images of shape (n, height, width), not {np.shape(X)}")
    return np.asarray(check_array(X, allow_nd=True))
