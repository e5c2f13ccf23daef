"""Exact search for the highest inner products, without holding all of them.

The rows are scored a tile at a time, and only the highest score of each small group of rows is kept. A
probe's best rows lie in its best groups, and those few are scored again. So nearly all of the time goes
into the matrix products.
"""

import os
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from idspace.arrays import Array, batches, flat
from idspace.work import threaded_map

# These were chosen by timing `benchmarks/speed.py search`.
MOST_PROBES = 256  # searched at once
TILE_SCORES = 2**18  # computed at once by one thread
FEWEST_SCORES = 2**19  # for which starting threads pays
GROUP = 128  # rows
FEWEST_GROUPS = 8  # for each thread and each wanted result, or scoring the best again would take too long


def best_of(scores: Array, count: int) -> tuple[Array, Array]:
    """Find the highest scores of each probe.

    Parameters
    ----------
    scores : ndarray of shape (probes, candidates)
    count : int
        How many to find. If there are fewer candidates, all are found.

    Returns
    -------
    columns, scores : ndarray of shape (probes, count)
        The best first. Ties keep their order.
    """
    count = min(count, scores.shape[1])
    columns = np.sort(np.argpartition(scores, -count, axis=1)[:, -count:], axis=1)
    order = np.argsort(-np.take_along_axis(scores, columns, axis=1), axis=1, kind="stable")
    columns = np.take_along_axis(columns, order, axis=1)
    return columns, np.take_along_axis(scores, columns, axis=1)


def top_inner_products(probes: Array, rows: Array, count: int) -> tuple[Array, Array]:
    """Find what `best_of(probes @ rows.T, count)` gives, without holding all of those scores.

    Parameters
    ----------
    probes : ndarray of shape (probes, values)
    rows : ndarray of shape (candidates, values)
    count : int
        How many rows to find for each probe.

    Returns
    -------
    columns, scores : ndarray of shape (probes, count)
        The indices of the rows and their inner products, the best first.
    """
    return joined(_search(batch, rows, count) for batch in batches(probes, MOST_PROBES))


def joined(found: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Join what was found for several batches of probes.

    Parameters
    ----------
    found : iterable of (ndarray, ndarray)
        The columns and the scores of each batch.

    Returns
    -------
    columns, scores : ndarray of shape (probes, count)
    """
    columns, scores = zip(*found, strict=True)
    return np.concatenate(columns), np.concatenate(scores)


def _search(probes: Array, rows: Array, count: int) -> tuple[Array, Array]:
    most_shares = len(rows) // (GROUP * FEWEST_GROUPS * count)
    if not most_shares or len(probes) * len(rows) < FEWEST_SCORES:
        return best_of(probes @ rows.T, count)
    if len(probes) == 1:  # this is bound by memory, and BLAS already reads it on every core
        return _search_by_groups(probes, rows, count)

    edges = np.linspace(0, len(rows), min(os.process_cpu_count() or 1, most_shares) + 1, dtype=int)

    def search_share(share: tuple[int, int]) -> tuple[Array, Array]:
        start, stop = share
        columns, scores = _search_by_groups(probes, rows[start:stop], count)
        return start + columns, scores

    columns, scores = map(np.hstack, zip(*threaded_map(search_share, pairwise(edges)), strict=True))
    places, best = best_of(scores, count)
    return np.take_along_axis(columns, places, axis=1), best


def _search_by_groups(probes: Array, rows: Array, count: int) -> tuple[Array, Array]:
    grouped = len(rows) // GROUP * GROUP  # the few rows after these are candidates of every probe
    best_groups, _ = best_of(_group_maxima(probes, rows[:grouped]), count)
    members = flat(GROUP * np.sort(best_groups)[..., None] + np.arange(GROUP))
    candidates = np.hstack([members, np.tile(np.arange(grouped, len(rows)), (len(probes), 1))])

    scores = np.array([rows.take(own, axis=0) @ probe for own, probe in zip(candidates, probes, strict=True)])
    places, best = best_of(scores, count)
    return np.take_along_axis(candidates, places, axis=1), best


def _group_maxima(probes: Array, rows: Array) -> Array:
    """The highest score in each run of `GROUP` rows, of shape (probes, groups)."""
    maxima = np.empty((len(probes), len(rows) // GROUP), np.result_type(probes, rows))
    groups_in_tile = TILE_SCORES // (GROUP * len(probes))
    for tile, place in zip(
        batches(rows, GROUP * groups_in_tile), batches(maxima.T, groups_in_tile), strict=True
    ):
        place[:] = (tile @ probes.T).reshape(-1, GROUP, len(probes)).max(axis=1)
    return maxima
