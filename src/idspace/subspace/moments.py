"""Class means and scatter, gathered a batch at a time."""

import numpy as np
import psutil
from scipy import sparse

from idspace.arrays import Array


class TooLargeError(MemoryError, ValueError):
    """A fit that would not fit in memory."""


def check_memory(size: int, copies: int, advice: str) -> None:
    """Refuse to hold `copies` square matrices of `size` rows if there is no room for them."""
    needed, free = 8 * copies * size**2, psutil.virtual_memory().available
    if needed > free:
        raise TooLargeError(
            f"this fit needs {needed / 2**30:,.1f} GiB of memory, and {free / 2**30:.1f} are free: {advice}"
        )


def membership(labels: Array, classes: int) -> sparse.csr_array:
    """(classes, samples): 1 where the sample is of the class. Unlabelled samples are of none."""
    known = np.flatnonzero(labels >= 0)
    return sparse.csr_array((np.ones(len(known)), (labels[known], known)), shape=(classes, len(labels)))


class Moments:
    """Sums over the labelled samples, taken about the first batch's mean to keep their precision."""

    def __init__(self, origin: Array) -> None:
        self.origin = origin
        self.counts = np.zeros(0)
        self.sums = np.zeros((0, len(origin)))
        self.products = np.zeros((len(origin), len(origin)))

    def add(self, samples: Array, labels: Array) -> None:
        if (labels < 0).any():
            samples, labels = samples[labels >= 0], labels[labels >= 0]
        new = max(0, labels.max(initial=-1) + 1 - len(self.counts))
        self.counts, self.sums = np.pad(self.counts, (0, new)), np.pad(self.sums, ((0, new), (0, 0)))
        self.counts += np.bincount(labels, minlength=len(self.counts))
        for start in range(0, len(samples), 8_192):
            batch = samples[start : start + 8_192] - self.origin
            self.sums += membership(labels[start : start + 8_192], len(self.counts)) @ batch
            self.products += batch.T @ batch

    def statistics(self) -> tuple[Array, Array, Array]:
        """The mean, each class's mean less it, and the total scatter."""
        mean = self.sums.sum(axis=0) / self.counts.sum()
        total = self.products / self.counts.sum() - np.outer(mean, mean)
        return self.origin + mean, self.sums / self.counts[:, None] - mean, total
