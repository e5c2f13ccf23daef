"""Fitting a linear estimator, at once or a batch at a time."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from idspace.arrays import Array
from idspace.subspace.base import Subspace
from idspace.subspace.criteria import Solution
from idspace.subspace.kernels import Scaling, feature_spread
from idspace.subspace.landmarks import EXACT_UP_TO
from idspace.subspace.moments import Moments, check_memory
from idspace.subspace.projection import Projection
from idspace.subspace.spaces import GramSpace, MomentSpace, Space
from idspace.subspace.tuning import Validation, scalings_to_try, search


class LinearSubspace(Subspace, ABC):
    ridge: float | str
    scaling: str

    @abstractmethod
    def _solve(self, space: Space) -> Solution: ...

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from `X` (n_samples, n_features). Samples of one of `groups` are validated together."""
        samples, labels, recordings = self._read(X, y, groups)
        self._require_contrast(samples)
        check_memory(min(samples.shape), 6, "use fewer samples or fewer features")
        self._moments: Moments | None = None
        make_space = self._wide_space if samples.shape[1] > len(samples) else self._streamed_space
        self._keep(*self._solve(make_space(samples, labels, recordings)))
        return self

    def partial_fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from one more batch, which may bring new classes. It keeps an n_features square matrix."""
        first = not hasattr(self, "classes_")
        if not first and self._moments is None:
            raise ValueError(
                "fit had more features than samples and kept no scatter: use partial_fit from the start"
            )
        samples, labels, recordings = self._read(X, y, groups, first)
        if first:
            self._moments = None
            check_memory(samples.shape[1], 6, "use fit, which works on the Gram matrix")
        space = self._streamed_space(samples, labels, recordings)
        if len(self.classes_) > 1:
            self._keep(*self._solve(space))
        return self

    def _wide_space(self, samples: Array, labels: Array, groups: Array | None) -> Space:
        made: dict[str, tuple[Array, Projection]] = {}

        def gram_of(mode: str) -> tuple[Array, Projection]:
            if mode not in made:
                scaling = Scaling.fit(samples, mode)
                scaled = scaling(samples)
                made[mode] = scaled @ scaled.T, Projection(scaling, basis=scaled)
            return made[mode]

        self._tune(samples, labels, groups, lambda mode, rows: gram_of(mode)[0][np.ix_(rows, rows)])
        gram, shell = gram_of(self.scaling_)
        return GramSpace(gram, labels, shell)

    def _streamed_space(self, samples: Array, labels: Array, groups: Array | None) -> Space:
        """Moments of all samples so far. Graphs and automatic choices use a bounded, even share of them."""
        if self._moments is None:
            self._moments = Moments(samples.mean(axis=0, dtype=float))
            self._seen, self._kept = 0, (samples[:0], labels[:0], labels[:0], labels[:0])
        ids = np.arange(len(labels)) if groups is None else np.unique(groups, return_inverse=True)[1]
        lots = np.random.default_rng(self._seen).random(len(labels))
        rows = np.sort(np.argsort(lots)[:EXACT_UP_TO])
        kept = [
            np.concatenate([old, new[rows]])
            for old, new in zip(self._kept, (samples, labels, ids + self._seen, lots), strict=True)
        ]
        nodes, node_labels, ids, lots = (part[np.sort(np.argsort(kept[3])[:EXACT_UP_TO])] for part in kept)
        self._seen, self._kept = self._seen + len(labels), (nodes, node_labels, ids, lots)

        def gram_of(mode: str, rows: Array) -> Array:
            scaled = Scaling.fit(nodes, mode)(nodes[rows])
            return np.asarray(scaled @ scaled.T)

        self._tune(nodes, node_labels, ids, gram_of, len(nodes) / self._seen)
        self._moments.add(samples, labels)
        mean, _, total = self._moments.statistics()
        spread = feature_spread(np.sqrt(total.diagonal().clip(0)), mean)
        to_space = np.diag(1 / spread if self.scaling_ == "features" else np.isfinite(spread) * 1.0)
        shell = Projection(Scaling(np.zeros(1)))
        return MomentSpace(self._moments, to_space[:, np.isfinite(spread)], shell, nodes, node_labels)

    def _tune(
        self,
        samples: Array,
        labels: Array,
        groups: Array | None,
        gram_of: Callable[[str, Array], Array],
        share: float = 1,
    ) -> None:
        if self.scaling == "samples":
            raise ValueError('scaling="samples" is not linear: use KLDA(kernel="linear", scaling="samples")')
        modes = scalings_to_try(samples, per_sample=False) if self.scaling == "auto" else [self.scaling]
        ridge = None if isinstance(self.ridge, str) else self.ridge
        if ridge is None or len(modes) > 1:
            validate = Validation(labels, groups)
            self.scaling_, _, chosen = search(
                lambda mode, _: validate(gram_of(mode, validate.rows), ridge), modes, [1]
            )
            self.ridge_ = chosen * share if ridge is None else ridge
        else:
            self.scaling_, self.ridge_ = modes[0], ridge
