"""The scene behind the walker, matched to each frame's exposure and shake."""

import cv2
import numpy as np

from idspace.arrays import Array, flat, squared_distances

PROBES = 400  # pixels on which exposure and shake are measured
FARTHEST_SHAKE = 12  # pixels
SHAKE = 0.04  # the largest shift that is followed, as a share of the longer side


def temporal_median(frames: Array) -> Array:
    """The median along the first axis. Sorting short contiguous rows is many times faster than np.median."""
    rows = np.ascontiguousarray(flat(frames).T, dtype=np.float32)
    rows.sort(axis=1)
    return rows[:, len(frames) // 2].reshape(frames.shape[1:]).copy()


class Background:
    """A temporal median of `samples`, (frames, height, width), and how much each pixel varies about it."""

    def __init__(self, samples: Array) -> None:
        self._learn(temporal_median(samples))
        shifts, terms = self.match(samples)
        steady = np.stack([shifted(frame, -shift) for frame, shift in zip(samples, shifts, strict=True)])
        exposure = terms[:, :2, None, None]
        self._learn(temporal_median((steady - exposure[:, 1]) / exposure[:, 0]))
        self.noise = cv2.blur(temporal_median(np.abs(steady - self.expected(self.match(samples)[1]))), (5, 5))
        self.noise += self.slope / 4

    def _learn(self, image: Array) -> None:
        self.image = image
        # A frame is gain * image + offset + two terms for a shift of under a pixel.
        self._basis = np.stack([image, np.ones_like(image), *np.gradient(cv2.blur(image, (3, 3)))])
        self.slope = np.hypot(*self._basis[2:])
        height, width = image.shape
        reach = min(round(SHAKE * max(height, width)), FARTHEST_SHAKE, min(height, width) // 8)
        steps = np.arange(-reach, reach + 1)
        self._shifts = np.stack(np.meshgrid(steps, steps, indexing="ij"), axis=-1).reshape(-1, 2)
        self._offsets = self._shifts @ (width, 1)
        margin = reach + 1
        inner = np.arange(image.size).reshape(height, width)[margin:-margin, margin:-margin].ravel()
        self._probes = inner[np.random.default_rng(0).integers(len(inner), size=PROBES)]
        # Half the probes sit on edges, where a shift shows; each is compared with its neighbour across it.
        edges = np.argpartition(self.slope.ravel()[inner], -PROBES)[-PROBES::2]
        self._edges = self._probes[: len(edges)] = inner[edges]
        down, across = np.abs(flat(self._basis[2:])[:, self._edges])
        self._across = np.where(down > across, width, 1)

    def match(self, frames: Array) -> tuple[Array, Array]:
        """Each frame's whole shift (rows, columns), and the four terms of its exposure and finer shift."""
        pixels, image = flat(frames), self.image.ravel()
        gains = np.median((pixels[:, self._probes] + 1.0) / (image[self._probes] + 1), axis=1, keepdims=True)
        moved = self._edges - self._offsets[:, None]
        steps = pixels[:, self._edges + self._across] / gains - pixels[:, self._edges - self._across] / gains
        known = image[moved + self._across] - image[moved - self._across]
        bound = 2 * np.abs(known).max(axis=0)  # the walker's own edges must not outvote the scene's
        costs = squared_distances(steps.clip(-bound, bound).astype(np.float32), known)
        best = ((costs + 1) * (1 + 0.01 * np.abs(self._shifts).sum(axis=1))).argmin(axis=1)  # in doubt, stay

        seen = np.take_along_axis(pixels, self._probes + self._offsets[best, None], axis=1)
        basis = flat(self._basis)[:, self._probes].astype(float)
        terms = np.hstack([gains, np.zeros((len(frames), 3))])
        products, ridge = (basis[:, None] * basis).reshape(16, -1), np.diag([1, 1, 100, 100])
        for _ in range(3):  # reweighted, so that the walker's pixels count for nothing
            errors = seen - terms @ basis
            usual = 1 + 2 * np.median(np.abs(errors[:, ::4]), axis=1, keepdims=True)
            weights = 1 / (1 + np.square(np.square(errors / (usual + self.slope.ravel()[self._probes] / 2))))
            normal = (weights @ products.T).reshape(-1, 4, 4) + ridge
            terms += np.linalg.solve(normal, ((weights * errors) @ basis.T)[..., None])[..., 0]
        terms[:, 0], terms[:, 2:] = terms[:, 0].clip(0.1), terms[:, 2:].clip(-1, 1)
        return self._shifts[best], terms.astype(np.float32)

    def expected(self, terms: Array) -> Array:
        """The empty scene as each frame would show it, once that frame is shifted back."""
        return np.asarray(terms @ flat(self._basis)).reshape(-1, *self.image.shape)


def shifted(image: Array, shift: Array) -> Array:
    if not shift.any():
        return image
    move = np.array([[1, 0, shift[1]], [0, 1, shift[0]]], dtype=float)
    return cv2.warpAffine(
        image, move, image.shape[::-1], flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )
