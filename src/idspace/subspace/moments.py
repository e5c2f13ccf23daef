"""Class means and scatter, gathered a batch at a time. A label of -1 marks an unlabelled sample."""

from typing import NamedTuple

import numpy as np

from idspace.arrays import Array, group_members

BATCH_ROWS = 8_192  # bounds the memory of the centred copy of the samples


def class_priors(counts: Array, balanced: bool) -> Array:
    """The weight of each class in the scatters. The weights sum to 1."""
    if balanced:
        return np.full(len(counts), 1 / len(counts))
    return np.asarray(counts / counts.sum())


def class_sums(rows: Array, labels: Array, n_classes: int) -> Array:
    """The sum of each class's rows, shape (n_classes, n_columns). Unlabelled rows are left out."""
    sums = np.zeros((n_classes, rows.shape[1]), rows.dtype)
    for members in group_members(labels):
        if (label := labels[members[0]]) >= 0:
            sums[label] = rows[members].sum(axis=0)
    return sums


class Statistics(NamedTuple):
    """The first and second moments of labelled samples."""

    mean: Array  # less the origin of the Moments
    class_means: Array  # less the mean
    total: Array  # the total scatter S_t


class Moments:
    """Running class means and within-class scatter of the labelled samples.

    `origin` is any point near the samples. It is subtracted from them to keep their precision.

    With `balanced`, each class's scatter is divided by the size of the class, so that all weigh alike.
    """

    def __init__(self, origin: Array, balanced: bool) -> None:
        self.origin = origin
        self.balanced = balanced
        self.counts = np.zeros(0)
        self._means = np.zeros((0, len(origin)))
        self._within = np.zeros((len(origin), len(origin)))

    def expect(self, labels: Array) -> None:
        """Prepare for samples with these labels, which `add` may then bring in any number of parts."""
        sizes = np.bincount(labels[labels >= 0], minlength=len(self.counts)).astype(float)
        n_known = len(self.counts)
        sizes[:n_known] += self.counts
        if self.balanced and n_known:
            # A class that grows should have its earlier scatter divided by its new size. Only the sum over
            # classes is kept, so the sum shrinks by the mean of the factors that the classes call for.
            self._within *= np.mean(self.counts / sizes[:n_known])
        self._class_weights = 1 / sizes if self.balanced else np.ones(len(sizes))
        n_new = len(sizes) - n_known
        if n_new:
            self.counts = np.concatenate([self.counts, np.zeros(n_new)])
            self._means = np.vstack([self._means, np.zeros((n_new, len(self.origin)))])

    def add(self, samples: Array, labels: Array, dtype: type[np.floating] = np.float64) -> None:
        """Take in samples that `expect` has announced. Their products are taken in `dtype`."""
        labelled = labels >= 0
        if not labelled.all():
            samples = samples[labelled]
            labels = labels[labelled]
        for start in range(0, len(samples), BATCH_ROWS):
            batch = slice(start, start + BATCH_ROWS)
            self._merge(np.subtract(samples[batch], self.origin, dtype=dtype), labels[batch])

    def _merge(self, samples: Array, labels: Array) -> None:
        """Pool a batch's means and scatter with the earlier ones. This overwrites `samples`."""
        classes, members, new_counts = np.unique(labels, return_inverse=True, return_counts=True)
        new_means = class_sums(samples, members, len(classes)) / new_counts[:, None]
        weights = self._class_weights[classes]

        samples -= new_means.astype(samples.dtype, copy=False)[members]
        if self.balanced:
            samples *= np.sqrt(weights).astype(samples.dtype)[members, None]
        self._within += samples.T @ samples

        # Where a class had samples before, the gap between its two means is within-class scatter too.
        old_counts = self.counts[classes]
        new_shares = new_counts / (old_counts + new_counts)
        gaps = new_means - self._means[classes]
        if old_counts.any():
            weighted_gaps = gaps * np.sqrt(weights * old_counts * new_shares)[:, None]
            self._within += weighted_gaps.T @ weighted_gaps
        self._means[classes] += gaps * new_shares[:, None]
        self.counts[classes] += new_counts

    def statistics(self, dtype: type[np.floating] = np.float64) -> Statistics:
        """The moments of all samples so far. The product of the class means is taken in `dtype`."""
        priors = class_priors(self.counts, self.balanced)
        mean = priors @ self._means
        class_means = self._means - mean
        between_rows = (class_means * np.sqrt(priors)[:, None]).astype(dtype, copy=False)
        total = self._within / (len(self.counts) if self.balanced else self.counts.sum())
        total += between_rows.T @ between_rows
        return Statistics(mean, class_means, total)
