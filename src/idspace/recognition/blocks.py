"""Observations as blocks of features, each computed once."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, compress
from typing import Any

import numpy as np

from idspace.arrays import Array, batches, split_like
from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation, Samples
from idspace.work import is_on_cluster, parallel_map, threaded_map

type Blocks = list[Array]  # for each block of the features, float32 of shape (samples, size)
BATCH = 1_000  # observations whose blocks are computed at once
SAMPLES_AT_ONCE = 32  # enough to spread the cost of each NumPy call, and few enough to stay in cache
MOST_CACHED_BYTES = 2 * 2**30  # a third of the memory that a laptop has to spare


class BlockCache:
    """Keeps the blocks that it computes, up to a bound, for the folds and methods that need them again."""

    def __init__(self, most_bytes: int = MOST_CACHED_BYTES) -> None:
        self._kept: dict[tuple[Callable[..., list[Blocks]], str, str], Blocks] = {}
        self._room = most_bytes

    def blocks(self, features: Features[Any], observations: Sequence[AnyObservation]) -> list[Blocks]:
        """The blocks of each observation's samples."""
        return self._get(_blocks, features, observations)

    def means(self, features: Features[Any], observations: Sequence[AnyObservation]) -> list[Blocks]:
        """The blocks of each observation, averaged over its samples into one row."""
        is_kept = [(_blocks, features.fingerprint, each.digest) in self._kept for each in observations]
        at_hand = map(_averaged, self.blocks(features, list(compress(observations, is_kept))))
        others = [each for each, kept in zip(observations, is_kept, strict=True) if not kept]
        computed = iter(self._get(_mean_blocks, features, others))
        return [next(at_hand if kept else computed) for kept in is_kept]

    def augmented(self, features: Features[Any], observations: Sequence[AnyObservation]) -> list[Blocks]:
        """The blocks of each observation's augmented copies, or no blocks if the features make none."""
        return self._get(_augmented_blocks, features, observations)

    def fill(self, features: Features[Any], observations: Sequence[AnyObservation]) -> None:
        """Compute the blocks of as many of `observations` as there is room for."""
        for batch in batches(observations, BATCH):
            if self._room > 0:
                self.blocks(features, batch)

    def _get(
        self,
        compute: Callable[..., list[Blocks]],
        features: Features[Any],
        observations: Sequence[AnyObservation],
    ) -> list[Blocks]:
        keys = [(compute, features.fingerprint, observation.digest) for observation in observations]
        missing = {key: each for key, each in zip(keys, observations, strict=True) if key not in self._kept}
        runs = _small_batches(observation.samples for observation in missing.values())
        # Row-wise features work on large arrays, which threads share and processes would have to copy.
        if features.is_row_wise and not is_on_cluster():
            computed = threaded_map(partial(compute, features), runs, "Features")
        else:
            computed = parallel_map(partial(compute, features), list(runs), "Features")
        fresh = dict(zip(missing, chain.from_iterable(computed), strict=True))
        for key, blocks in fresh.items():
            self._room -= sum(block.nbytes for block in blocks)
            if self._room >= 0:
                self._kept[key] = blocks
        return [fresh[key] if key in fresh else self._kept[key] for key in keys]


def _small_batches(observed: Iterable[Samples]) -> Iterator[list[Samples]]:
    """Runs of observations that have about `SAMPLES_AT_ONCE` samples between them."""
    run: list[Samples] = []
    size = 0
    for samples in observed:
        run.append(samples)
        size += len(samples)
        if size >= SAMPLES_AT_ONCE:
            yield run
            run, size = [], 0
    if run:
        yield run


def _blocks(features: Features[Any], batch: list[Samples]) -> list[Blocks]:
    def blocks_of(samples: Samples) -> Blocks:
        return [np.asarray(block, np.float32) for block in features.blocks(samples)]

    if not features.is_row_wise or len({samples.sample_shapes for samples in batch}) > 1:
        return [blocks_of(samples) for samples in batch]
    by_block = [split_like(block, batch) for block in blocks_of(Samples.joined(batch))]
    return [list(blocks) for blocks in zip(*by_block, strict=True)]


def _mean_blocks(features: Features[Any], batch: list[Samples]) -> list[Blocks]:
    return list(map(_averaged, _blocks(features, batch)))


def _averaged(blocks: Blocks) -> Blocks:
    return [block.mean(axis=0, keepdims=True) for block in blocks]


def _augmented_blocks(features: Features[Any], batch: list[Samples]) -> list[Blocks]:
    all_copies = map(features.augmented, batch)
    return [[] if copies is None else _blocks(features, [copies])[0] for copies in all_copies]
