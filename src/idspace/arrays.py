"""The array type, and the few array helpers that every layer shares."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from itertools import accumulate, pairwise
from typing import Any, cast

import numpy as np
from numpy.typing import ArrayLike, NDArray

type Array = NDArray[Any]
type Arrays = dict[str, Array]  # Samples and models are stored as arrays under names.


def unit(vectors: Array) -> Array:
    """Scale vectors to a Euclidean length of 1. A zero vector stays zero.

    Parameters
    ----------
    vectors : ndarray of shape (..., values)

    Returns
    -------
    ndarray of the shape of `vectors`
    """
    lengths = np.sqrt(np.vecdot(vectors, vectors))[..., None]
    return np.asarray(vectors / np.where(lengths > 0, lengths, 1))


def powers(values: Array, exponent: float) -> Array:
    """Raise values to a positive power. Without AVX-512, `**` takes twice as long as this detour.

    Parameters
    ----------
    values : ndarray of float
        None is negative.
    exponent : float

    Returns
    -------
    ndarray of the shape and type of `values`
    """
    if exponent == 0.5:
        return np.asarray(np.sqrt(values))
    with np.errstate(divide="ignore"):  # the logarithm of 0 is -inf, which leads back to 0
        logarithms: Array = np.log(values)
    logarithms *= exponent
    return np.asarray(np.exp(logarithms, out=logarithms))


def flat(stack: Array) -> Array:
    """Flatten each item of a stack into a row.

    Parameters
    ----------
    stack : ndarray of shape (items, ...)

    Returns
    -------
    ndarray of shape (items, values)
    """
    return stack.reshape(len(stack), -1)


def row_medians(rows: Array) -> Array:
    """Take the median of each row. For short rows, sorting is several times as fast as `np.median`.

    Parameters
    ----------
    rows : ndarray of shape (items, values)
        Without NaN.

    Returns
    -------
    ndarray of shape (items,)

    Examples
    --------
    >>> row_medians(np.array([[4, 1, 9, 2]]))
    array([3.])
    """
    in_order, length = np.sort(rows), rows.shape[1]
    return np.asarray((in_order[:, (length - 1) // 2] + in_order[:, length // 2]) / 2)


def group_members(groups: Array, order: Array | None = None) -> list[Array]:
    """Find the indices of the items in each group.

    Parameters
    ----------
    groups : ndarray of shape (items,)
        The label of each item's group.
    order : ndarray of int, optional
        The indices of the items, in the order that they should have within a group. By default they rise.

    Returns
    -------
    list of ndarray of int
        One for each group, in the sorted order of the labels.

    Examples
    --------
    >>> group_members(np.array(["b", "a", "b"]))
    [array([1]), array([0, 2])]
    """
    if order is None:
        order = np.arange(len(groups))
    by_group = order[np.argsort(groups[order], kind="stable")]
    _, group_starts = np.unique(groups[by_group], return_index=True)
    return [by_group[start:stop] for start, stop in pairwise([*group_starts.tolist(), len(by_group)])]


def group_means(rows: Array, groups: Array) -> Array:
    """Average the rows of each group.

    Parameters
    ----------
    rows : ndarray of shape (items, values)
    groups : ndarray of shape (items,)
        The label of each row's group.

    Returns
    -------
    ndarray of shape (groups, values)
        In the sorted order of the labels.
    """
    return np.stack([rows[members].mean(axis=0) for members in group_members(groups)])


def owners(parts: Iterable[Array]) -> Array:
    """Say which part each row would come from, if the parts were concatenated.

    Parameters
    ----------
    parts : iterable of ndarray

    Returns
    -------
    ndarray of int, of shape (rows,)

    Examples
    --------
    >>> owners([np.zeros(2), np.zeros(3)])
    array([0, 0, 1, 1, 1])
    """
    sizes = [len(part) for part in parts]
    return np.repeat(np.arange(len(sizes)), sizes)


def split_like(rows: Array, parts: Sequence[Sized]) -> list[Array]:
    """Undo a concatenation, by cutting rows into pieces that are as long as the parts.

    Parameters
    ----------
    rows : ndarray
        One row for each row of the concatenated `parts`.
    parts : sequence of ndarray

    Returns
    -------
    list of ndarray
        A view of `rows` for each part.
    """
    bounds = accumulate(map(len, parts), initial=0)
    return [rows[start:stop] for start, stop in pairwise(bounds)]


def batches[Items: Sequence[Any] | Array](items: Items, size: int) -> Iterator[Items]:
    """Go through items a batch at a time.

    Parameters
    ----------
    items : sequence or ndarray
    size : int
        The number of items in a batch. The last may have fewer.

    Returns
    -------
    iterator of sequence or of ndarray
        Consecutive slices of `items`.
    """
    return (cast(Items, items[start : start + size]) for start in range(0, len(items), size))


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """Put a prefix before the names of arrays, so that they can be stored among others.

    Parameters
    ----------
    prefix : str
    arrays : dict of str to ndarray

    Returns
    -------
    dict of str to ndarray
        The same arrays, each under "prefix.name".
    """
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unnested(prefix: str, arrays: Arrays) -> Arrays:
    """Take back the arrays that `nested` put under a prefix.

    Parameters
    ----------
    prefix : str
    arrays : dict of str to ndarray

    Returns
    -------
    dict of str to ndarray
        Only the arrays that have the prefix, under their names without it.
    """
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


def runs(flags: ArrayLike) -> list[slice]:
    """Find the stretches of consecutive true values.

    Parameters
    ----------
    flags : array_like of bool, of shape (items,)

    Returns
    -------
    list of slice

    Examples
    --------
    >>> runs([True, True, False, True])
    [slice(0, 2, None), slice(3, 4, None)]
    """
    # With a false value added at either end, the changes alternate between the start of a run and its stop.
    changes = np.flatnonzero(np.diff(np.asarray(flags, np.int8), prepend=0, append=0))
    starts, stops = changes[0::2].tolist(), changes[1::2].tolist()
    return [slice(start, stop) for start, stop in zip(starts, stops, strict=True)]


def sample_at(series: Array, times: Array) -> Array:
    """Interpolate a series linearly along its first axis.

    Parameters
    ----------
    series : ndarray of shape (frames, ...)
    times : ndarray of any shape
        Fractional indices of frames. Beyond either end, the series is extrapolated.

    Returns
    -------
    ndarray of shape `times.shape + series.shape[1:]`

    Examples
    --------
    >>> sample_at(np.array([0, 10, 30]), np.array([0.5, 1.5]))
    array([ 5., 20.])
    """
    before = np.clip(np.floor(times).astype(int), 0, len(series) - 2)
    after = before + 1
    # The weights get an axis of length 1 for each axis of a frame, so that they broadcast over it.
    weight_after = (times - before).reshape(times.shape + (1,) * (series.ndim - 1))
    return np.asarray(series[before] * (1 - weight_after) + series[after] * weight_after)


def spread_out(count: int, most: int) -> Array:
    """Choose indices that are spread evenly from the first item to the last.

    Parameters
    ----------
    count : int
        The number of items.
    most : int
        How many to choose. If there are fewer, all are chosen.

    Returns
    -------
    ndarray of int

    Examples
    --------
    >>> spread_out(count=9, most=3)
    array([0, 4, 8])
    """
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def squared_distances(a: Array, b: Array) -> Array:
    """Compute the squared Euclidean distance from each row of `a` to each row of `b`.

    Parameters
    ----------
    a : ndarray of shape (m, values)
    b : ndarray of shape (n, values)

    Returns
    -------
    ndarray of shape (m, n)
    """
    b = b.astype(np.result_type(a, b), copy=False)
    # Expanding |a - b|^2 into |a|^2 - 2 a.b + |b|^2 leaves most of the work to one matrix product. The terms
    # are added in place, since the result may be large.
    distances: Array = a @ b.T
    distances *= -2
    distances += np.einsum("ij,ij->i", a, a)[:, None]
    distances += np.einsum("ij,ij->i", b, b)
    # Rounding can leave the distance between equal rows just below zero.
    np.maximum(distances, 0, out=distances)
    return distances
