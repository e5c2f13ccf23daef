"""A bounded random subset of a stream of samples."""

import numpy as np

from idspace.arrays import Array


class Reservoir:
    """Up to `capacity` samples with their labels and groups, drawn evenly from all that were added.

    Each sample gets a random key, and those with the lowest keys stay, in the order in which they came.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.n_seen = 0
        self.samples: Array = np.empty((0, 0))
        self.labels: Array = np.empty(0, int)
        self.groups: Array = np.empty(0, int)
        self._keys: Array = np.empty(0)

    @property
    def share(self) -> float:
        """The share of all samples that it holds."""
        return len(self.labels) / self.n_seen

    def add(self, samples: Array, labels: Array, groups: Array | None) -> None:
        """Offer a batch. Its groups count as different from those of earlier batches."""
        groups = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
        new_keys = np.random.default_rng(self.n_seen).random(len(labels))
        keys = np.concatenate([self._keys, new_keys])
        kept = np.arange(len(keys))
        if len(keys) > self.capacity:
            kept = np.sort(np.argpartition(keys, self.capacity)[: self.capacity])

        n_old = len(self._keys)
        new_samples = samples[kept[kept >= n_old] - n_old]
        self.samples = np.vstack([self.samples[kept[kept < n_old]], new_samples]) if n_old else new_samples
        self.labels = np.concatenate([self.labels, labels])[kept]
        self.groups = np.concatenate([self.groups, groups + self.n_seen])[kept]
        self._keys = keys[kept]
        self.n_seen += len(labels)
