"""Registering frames to an image of the empty scene, despite camera shake and changes of exposure.

A frame is first shifted back by whole pixels. It is then modelled, wherever the walker is not, as::

    gain * scene + offset + down * d(scene)/d(row) + across * d(scene)/d(column)

The last two terms stand for what is left of the shift, to first order. The four coefficients are called the
frame's terms. For speed, they and the shift are measured on only a few pixels, called the probes.
"""

import cv2
import numpy as np

from idspace.arrays import Array, flat, row_medians, squared_distances

PROBES = 800  # pixels; half lie on the scene's strongest edges, where a shift shows, and half at random
GRADIENT_BLUR = 3, 3  # pixels

# The largest shift that is followed is the least of these three.
FARTHEST_SHAKE = 12  # pixels
SHAKE_OF_LONGER_SIDE = 0.04
SHAKE_OF_SHORTER_SIDE = 1 / 8
SHIFT_PENALTY = 0.01  # the share by which each pixel of shift raises the cost, so that near ties favour none
# A difference across an edge is clipped at this multiple of the largest that the scene could give there, so
# that the walker's own edges cannot outweigh the scene's.
EDGE_CLIP = 2

REWEIGHTINGS = 3  # rounds of the robust fit
RIDGE = np.diag([1, 1, 100, 100])  # damps each round's change to the terms, and most that to the shift
LOWEST_GAIN = 0.1  # so that a black frame can still be divided by its gain


class Scene:
    """An image of the empty scene, to which frames are registered.

    Parameters
    ----------
    image : ndarray of shape (height, width)
        The scene in grey levels, as float32.

    Attributes
    ----------
    image : ndarray of shape (height, width)
        The scene.
    slope : ndarray of shape (height, width)
        The magnitude of its gradient, in grey levels a pixel.
    """

    def __init__(self, image: Array) -> None:
        self.image = image
        slope_down, slope_across = np.gradient(cv2.blur(image, GRADIENT_BLUR))
        self.slope = np.hypot(slope_down, slope_across)
        self._basis = flat(np.stack([image, np.ones_like(image), slope_down, slope_across]))

        # From here on, a pixel is an index into the flattened image, and a shift is an offset of that index.
        height, width = image.shape
        reach = _farthest_shift(height, width)
        distances = np.arange(-reach, reach + 1)
        self._shifts = np.stack(np.meshgrid(distances, distances, indexing="ij"), axis=-1).reshape(-1, 2)
        self._offsets = self._shifts @ (width, 1)

        self._edges, self._probes = _choose_probes(self.slope, margin=reach + 1)
        is_horizontal = np.abs(slope_down.ravel()[self._edges]) > np.abs(slope_across.ravel()[self._edges])
        self._across_edge = np.where(is_horizontal, width, 1)

    def register(self, frames: Array) -> tuple[Array, Array]:
        """Measure how each frame differs from the scene in position and exposure.

        Parameters
        ----------
        frames : ndarray of shape (frames, height, width)
            Grey levels.

        Returns
        -------
        shifts : ndarray of shape (frames, 2)
            The whole pixels by which each frame's content has moved down and to the right.
        terms : ndarray of shape (frames, 4)
            The gain, the offset, and the two terms for the rest of the shift.
        """
        pixels = flat(frames)
        gains = self._rough_gains(pixels)
        best = self._best_shifts(pixels, gains)
        probe_values = np.take_along_axis(pixels, self._probes + self._offsets[best, None], axis=1)
        return self._shifts[best], self._fit_terms(probe_values, gains)

    def expected(self, terms: Array) -> Array:
        """Render the empty scene as each frame would show it, once that frame is shifted back.

        Parameters
        ----------
        terms : ndarray of shape (frames, 4)
            As `register` gives them.

        Returns
        -------
        ndarray of shape (frames, height, width)
            Grey levels, as float32.
        """
        return np.asarray(terms @ self._basis).reshape(-1, *self.image.shape)

    def _rough_gains(self, pixels: Array) -> Array:
        """The median ratio of each frame to the scene. Adding one grey level keeps black pixels defined."""
        ratios = (pixels[:, self._probes] + 1.0) / (self.image.ravel()[self._probes] + 1)
        return row_medians(ratios)[:, None]

    def _best_shifts(self, pixels: Array, gains: Array) -> Array:
        """For each frame, the index of the shift at which the scene best matches it on the edges.

        Differences across each edge are compared, since an offset in brightness leaves those unchanged.
        """
        scene, edges, across = self.image.ravel(), self._edges, self._across_edge
        in_frames = pixels[:, edges + across] / gains - pixels[:, edges - across] / gains
        sources = edges - self._offsets[:, None]
        in_shifted_scenes = scene[sources + across] - scene[sources - across]

        bound = EDGE_CLIP * np.abs(in_shifted_scenes).max(axis=0)
        errors = squared_distances(in_frames.clip(-bound, bound).astype(np.float32), in_shifted_scenes)
        # Adding one lets the penalty act in a blank scene too, where every error is zero.
        costs = (errors + 1) * (1 + SHIFT_PENALTY * np.abs(self._shifts).sum(axis=1))
        return np.asarray(costs.argmin(axis=1))

    def _fit_terms(self, probe_values: Array, gains: Array) -> Array:
        """Fit the terms by iteratively reweighted least squares. The walker's pixels are the outliers."""
        basis = self._basis[:, self._probes].astype(float)
        term_count = len(basis)
        basis_products = (basis[:, None] * basis).reshape(term_count**2, -1)
        slopes = self.slope.ravel()[self._probes]

        terms = np.zeros((len(probe_values), term_count))
        terms[:, :1] = gains
        for _ in range(REWEIGHTINGS):
            residuals = probe_values - terms @ basis
            weights = _robust_weights(residuals, slopes)
            normal_matrices = (weights @ basis_products.T).reshape(-1, term_count, term_count) + RIDGE
            right_sides = (weights * residuals) @ basis.T
            terms += np.linalg.solve(normal_matrices, right_sides[..., None])[..., 0]

        terms[:, 0] = terms[:, 0].clip(LOWEST_GAIN)
        terms[:, 2:] = terms[:, 2:].clip(-1, 1)  # The first-order model holds only within a pixel.
        return terms.astype(np.float32)


def _farthest_shift(height: int, width: int) -> int:
    return min(
        FARTHEST_SHAKE,
        round(SHAKE_OF_LONGER_SIDE * max(height, width)),
        int(SHAKE_OF_SHORTER_SIDE * min(height, width)),
    )


def _choose_probes(slope: Array, margin: int) -> tuple[Array, Array]:
    """Return the probes that lie on edges, and all the probes. None is within `margin` of the border."""
    inner = np.arange(slope.size).reshape(slope.shape)[margin:-margin, margin:-margin].ravel()
    slopes = slope.ravel()[inner]
    is_steep = slopes >= np.sort(slopes)[-PROBES:][0]
    # Only a stable sort gives the same order on every processor, and so the same silhouettes.
    steepest = inner[is_steep][np.argsort(slopes[is_steep], kind="stable")[-PROBES:]]
    edges = steepest[::2]
    probes = inner[np.random.default_rng(0).integers(len(inner), size=PROBES)]
    probes[: len(edges)] = edges
    return edges, probes


def _robust_weights(residuals: Array, slopes: Array) -> Array:
    """Weights that are near 1 within a tolerance, and fall with the residual's fourth power beyond it."""
    # Every fourth probe is enough for the median, which is the slow part.
    median_residual = row_medians(np.abs(residuals[:, ::4]))[:, None]
    # The tolerance is one grey level, twice the median residual, and what half a pixel of shift would change.
    tolerance = 1 + 2 * median_residual + slopes / 2
    return np.asarray(1 / (1 + np.square(np.square(residuals / tolerance))))
