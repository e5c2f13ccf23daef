"""Exact search for the highest inner products, in memory that does not grow with the gallery."""

import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from idspace.arrays import Array

BLOCK_SCORES = 2**19  # so that a block of scores stays in cache
GROUP = 256  # rows whose best score is compared as one


def best_of(scores: Array, count: int) -> tuple[Array, Array]:
    """Each row's `count` highest scores, best first, with their columns before them."""
    count = min(count, scores.shape[1])
    columns = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
    order = np.argsort(-np.take_along_axis(scores, columns, axis=1), axis=1, kind="stable")
    columns = np.take_along_axis(columns, order, axis=1)
    return columns, np.take_along_axis(scores, columns, axis=1)


def top_inner_products(probes: Array, rows: Array, count: int) -> tuple[Array, Array]:
    """`best_of(probes @ rows.T, count)`. The best rows lie in the groups with the best maxima."""
    if len(probes) > 256:
        parts = [top_inner_products(probes[i : i + 256], rows, count) for i in range(0, len(probes), 256)]
        return np.concatenate([part[0] for part in parts]), np.concatenate([part[1] for part in parts])
    if len(rows) < max(20_000, 8 * GROUP * count):
        return best_of(probes @ rows.T, count)
    whole = len(rows) // GROUP * GROUP
    groups = best_of(_group_maxima(probes, rows[:whole]), count)[0]
    rest = np.tile(np.arange(whole, len(rows)), (len(probes), 1))
    candidates = np.hstack(
        [(np.sort(groups)[..., None] * GROUP + np.arange(GROUP)).reshape(len(probes), -1), rest]
    )
    places, scores = best_of(
        np.array([rows[each] @ probe for each, probe in zip(candidates, probes, strict=True)]), count
    )
    return np.take_along_axis(candidates, places, axis=1), scores


def _group_maxima(probes: Array, rows: Array) -> Array:
    from threadpoolctl import threadpool_limits

    if len(probes) == 1:  # bound by memory, and BLAS already reads it on every core
        return np.asarray((rows @ probes[0]).reshape(1, -1, GROUP).max(axis=2))
    maxima = np.empty((len(rows) // GROUP, len(probes)), rows.dtype)
    step, columns = BLOCK_SCORES // len(probes) // GROUP, np.ascontiguousarray(probes.T)

    def fill(first: int) -> None:
        scores = rows[first * GROUP : (first + step) * GROUP] @ columns
        scores.reshape(-1, GROUP, len(probes)).max(axis=1, out=maxima[first : first + step])

    # One block to a thread keeps every core busy during the maxima too.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fill, range(0, len(maxima), step)))
    return np.ascontiguousarray(maxima.T)
