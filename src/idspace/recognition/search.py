"""Exact search for the highest inner products, in memory that does not grow with the gallery.

Each thread goes through its share of the rows a tile at a time, and keeps each probe's best rows so far. Few
tiles hold a better one, which their maxima show, so nearly all of the time goes into the matrix products.
"""

import os
from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from idspace.arrays import Array
from idspace.work import threaded_map

# These were chosen by timing `benchmarks/speed.py search`.
MOST_PROBES = 256  # searched at once
TILE_SCORES = 2**20  # computed at once by one thread
FEWEST_SCORES = 2**19  # for which starting threads pays
FIRST_ROWS = 100  # for each result that is wanted; they are sorted outright
FEWEST_ROWS = 1_000  # for each thread and each result that is wanted, or most tiles would hold a better row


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
    starts = range(0, len(probes), MOST_PROBES)
    return joined(_search(probes[start : start + MOST_PROBES], rows, count) for start in starts)


def joined(batches: Iterable[tuple[Array, Array]]) -> tuple[Array, Array]:
    """Join what was found for several batches of probes.

    Parameters
    ----------
    batches : iterable of (ndarray, ndarray)
        The columns and the scores of each batch.

    Returns
    -------
    columns, scores : ndarray of shape (probes, count)
    """
    columns, scores = zip(*batches, strict=True)
    return np.concatenate(columns), np.concatenate(scores)


def _search(probes: Array, rows: Array, count: int) -> tuple[Array, Array]:
    most_shares = len(rows) // (FEWEST_ROWS * count)
    if most_shares < 2 or len(probes) * len(rows) < FEWEST_SCORES:
        return best_of(probes @ rows.T, count)
    if len(probes) == 1:  # this is bound by memory, and BLAS already reads it on every core
        return _search_in_tiles(probes, rows, count)

    edges = np.linspace(0, len(rows), min(os.process_cpu_count() or 1, most_shares) + 1, dtype=int)

    def search_share(share: tuple[int, int]) -> tuple[Array, Array]:
        start, stop = share
        columns, scores = _search_in_tiles(probes, rows[start:stop], count)
        return start + columns, scores

    columns, scores = map(np.hstack, zip(*threaded_map(search_share, list(pairwise(edges))), strict=True))
    places, best = best_of(scores, count)
    return np.take_along_axis(columns, places, axis=1), best


def _search_in_tiles(probes: Array, rows: Array, count: int) -> tuple[Array, Array]:
    # The first rows set the scores to beat. A tile is no longer than all rows before it, so that it is
    # unlikely to beat them more than `count` times.
    start = FIRST_ROWS * count
    columns, best = best_of(probes @ rows[:start].T, count)
    while start < len(rows):
        tile = rows[start : start + min(start, TILE_SCORES // len(probes))]
        scores = probes @ tile.T
        beaten = np.flatnonzero(scores.max(axis=1) > best[:, -1])
        columns[beaten], best[beaten] = _merged(columns[beaten], best[beaten], scores[beaten], start)
        start += len(tile)
    return columns, best


def _merged(columns: Array, best: Array, scores: Array, first_column: int) -> tuple[Array, Array]:
    """Each probe's best columns and scores, once a tile's `scores` are counted too."""
    probe_count, count = best.shape
    new_probes, new_columns = np.divmod(np.flatnonzero(scores > best[:, -1:]), scores.shape[1])

    # The probes have unequal numbers of candidates, so all are sorted in one list: by probe, then by score.
    all_probes = np.append(np.arange(probe_count).repeat(count), new_probes)
    all_columns = np.append(columns, first_column + new_columns)
    all_scores = np.append(best, scores[new_probes, new_columns])
    order = np.lexsort((-all_scores, all_probes))
    firsts = np.searchsorted(all_probes[order], np.arange(probe_count))
    kept = order[firsts[:, None] + np.arange(count)]
    return all_columns[kept], all_scores[kept]
