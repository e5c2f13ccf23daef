"""Exact search for the highest inner products, without holding all of them.

The rows are scored a tile at a time, and only the highest score of each small group of rows is kept. A
probe's best rows lie in its best groups, and those few are scored again. So nearly all of the time goes
into the matrix products.
"""

from collections.abc import Iterable
from functools import partial

import numpy as np

from idspace.arrays import Array, batches, flat
from idspace.work import threaded_map

# These were chosen by timing `benchmarks/speed.py search`.
MOST_PROBES = 256  # searched at once
TILE_SCORES = 2**18  # computed at once by one thread
FEWEST_SCORES = 2**19  # for which starting threads pays
GROUP = 128  # rows
SHARE = 128 * GROUP  # rows that a thread takes at a time, so that a busy core holds up little
RESCORED = 64  # probes that a thread takes at a time, to score their best groups again
SMALL_PRODUCT = 100**3  # multiplications, up to which OpenBLAS can do without copying its operands
FEWEST_GROUPS = 8  # for each wanted result, or scoring the best again would take too long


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
    if len(rows) < GROUP * FEWEST_GROUPS * count or len(probes) * len(rows) < FEWEST_SCORES:
        return best_of(probes @ rows.T, count)
    grouped = rows[: len(rows) // GROUP * GROUP]
    if len(probes) == 1:  # this is bound by memory, and BLAS already reads it on every core
        maxima = (grouped @ probes[0]).reshape(1, -1, GROUP).max(axis=2)
    else:
        maxima = np.hstack(threaded_map(partial(_group_maxima, probes), batches(grouped, SHARE)))

    def best_rows(chosen: slice) -> tuple[Array, Array]:
        return _best_in_best_groups(probes[chosen], maxima[chosen], rows, count)

    some_probes = (slice(start, start + RESCORED) for start in range(0, len(probes), RESCORED))
    return joined(threaded_map(best_rows, some_probes))


def _group_maxima(probes: Array, rows: Array) -> Array:
    """The highest score in each run of `GROUP` rows, of shape (probes, groups)."""
    columns = np.ascontiguousarray(probes.T)
    tiles = batches(rows.reshape(-1, GROUP, rows.shape[1]), TILE_SCORES // (GROUP * len(probes)))
    has_few_probes = GROUP * columns.size <= SMALL_PRODUCT
    tile_maxima = _maxima_by_small_products if has_few_probes else _maxima_by_one_product
    return np.hstack([tile_maxima(tile, columns).T for tile in tiles])


def _maxima_by_one_product(groups: Array, columns: Array) -> Array:
    scores = groups.reshape(-1, len(columns)) @ columns
    return np.asarray(scores.reshape(len(groups), GROUP, -1).max(axis=1))


def _maxima_by_small_products(groups: Array, columns: Array) -> Array:
    """A product for each group. NumPy is slow along short axes, so the scores are laid out by member."""
    scores = np.empty((GROUP, len(groups), columns.shape[1]), np.result_type(groups, columns))
    np.matmul(groups, columns, out=scores.swapaxes(0, 1))
    return np.asarray(scores.max(axis=0))


def _best_in_best_groups(probes: Array, maxima: Array, rows: Array, count: int) -> tuple[Array, Array]:
    best_groups, _ = best_of(maxima, count)
    members = flat(GROUP * np.sort(best_groups)[..., None] + np.arange(GROUP))
    ungrouped = np.arange(GROUP * maxima.shape[1], len(rows))  # these few are candidates of every probe
    candidates = np.hstack([members, np.tile(ungrouped, (len(probes), 1))])

    scores = np.array([rows.take(own, axis=0) @ probe for own, probe in zip(candidates, probes, strict=True)])
    places, best = best_of(scores, count)
    return np.take_along_axis(candidates, places, axis=1), best
