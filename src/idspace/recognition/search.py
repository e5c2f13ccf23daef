"""Exact search for the highest inner products, in memory that does not grow with the gallery.

The rows are taken in groups. The best rows lie in the groups with the highest maxima, so only a maximum
is kept of each group, and only the best few groups are scored again.
"""

import os
from collections.abc import Iterable

import numpy as np

from idspace.arrays import Array

# These were chosen by timing `benchmarks/speed.py search`.
GROUP = 256  # rows
MOST_PROBES = 256  # searched at once
SCORES_IN_CACHE = 2**19  # computed at once by one thread
FEWEST_ROWS = 20_000  # for which groups pay
FEWEST_GROUPS = 8  # for each result that is wanted, or most groups would be scored twice


def best_of(scores: Array, count: int) -> tuple[Array, Array]:
    """The columns and values of each row's `count` highest scores, best first. Ties keep their order."""
    count = min(count, scores.shape[1])
    columns = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
    order = np.argsort(-np.take_along_axis(scores, columns, axis=1), axis=1, kind="stable")
    columns = np.take_along_axis(columns, order, axis=1)
    return columns, np.take_along_axis(scores, columns, axis=1)


def top_inner_products(probes: Array, rows: Array, count: int) -> tuple[Array, Array]:
    """What `best_of(probes @ rows.T, count)` gives."""
    starts = range(0, len(probes), MOST_PROBES)
    return joined(_search(probes[start : start + MOST_PROBES], rows, count) for start in starts)


def joined(batches: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """The columns and scores that were found for several batches of probes, as one."""
    columns, scores = zip(*batches, strict=True)
    return np.concatenate(columns), np.concatenate(scores)


def _search(probes: Array, rows: Array, count: int) -> tuple[Array, Array]:
    if len(rows) < max(FEWEST_ROWS, FEWEST_GROUPS * GROUP * count):
        return best_of(probes @ rows.T, count)

    grouped = len(rows) // GROUP * GROUP
    best_groups, _ = best_of(_group_maxima(probes, rows[:grouped]), count)
    in_best_groups = (np.sort(best_groups)[..., None] * GROUP + np.arange(GROUP)).reshape(len(probes), -1)
    left_over = np.tile(np.arange(grouped, len(rows)), (len(probes), 1))
    candidates = np.hstack([in_best_groups, left_over])
    scores = np.array([rows[own] @ probe for own, probe in zip(candidates, probes, strict=True)])
    places, best = best_of(scores, count)
    return np.take_along_axis(candidates, places, axis=1), best


def _group_maxima(probes: Array, rows: Array) -> Array:
    """Each probe's highest inner product in each group, of shape (probes, groups)."""
    from concurrent.futures import ThreadPoolExecutor

    from threadpoolctl import threadpool_limits

    if len(probes) == 1:  # this is bound by memory, and BLAS already reads it on every core
        return np.asarray((rows @ probes[0]).reshape(1, -1, GROUP).max(axis=2))
    maxima = np.empty((len(rows) // GROUP, len(probes)), rows.dtype)
    groups_at_once = SCORES_IN_CACHE // len(probes) // GROUP
    columns = np.ascontiguousarray(probes.T)

    def fill(first: int) -> None:
        last = first + groups_at_once
        scores = rows[first * GROUP : last * GROUP] @ columns
        scores.reshape(-1, GROUP, len(probes)).max(axis=1, out=maxima[first:last])

    # Threads of our own keep every core busy during the maxima too, which BLAS's threads would not.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(fill, range(0, len(maxima), groups_at_once)))
    return np.ascontiguousarray(maxima.T)
