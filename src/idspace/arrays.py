"""The array type, and the few array helpers that every layer shares."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Arrays: TypeAlias = dict[str, Array]  # how samples and models are stored
Item = TypeVar("Item")


def unit(vectors: Array, axis: int | tuple[int, ...] = -1) -> Array:
    """Scale to length 1 along `axis`; a zero vector stays zero."""
    length = np.sqrt(np.square(vectors).sum(axis=axis, keepdims=True))
    return np.asarray(vectors / np.where(length > 0, length, 1))


def flat(stack: Array) -> Array:
    """One row for each item of the first axis."""
    return stack.reshape(len(stack), -1)


def group_members(groups: Array, order: Array | None = None) -> list[Array]:
    """The indices in each group, in the sorted order of the groups. Within one, they follow `order`."""
    order = np.arange(len(groups)) if order is None else order
    order = order[np.argsort(groups[order], kind="stable")]
    return np.split(order, np.unique(groups[order], return_index=True)[1][1:])


def group_means(rows: Array, groups: Array) -> Array:
    """The mean row of each group, in the sorted order of the groups."""
    return np.stack([rows[members].mean(axis=0) for members in group_members(groups)])


def owners(parts: Iterable[Array]) -> Array:
    """For each row of the concatenated `parts`, the index of the part that it came from."""
    sizes = [len(part) for part in parts]
    return np.repeat(np.arange(len(sizes)), sizes)


def split_like(rows: Array, parts: Sequence[Array]) -> list[Array]:
    """`rows`, cut into pieces that are as long as `parts`."""
    return np.split(rows, np.cumsum([len(part) for part in parts])[:-1])


def batches(items: Sequence[Item], size: int) -> Iterator[Sequence[Item]]:
    """`items`, `size` at a time."""
    return (items[start : start + size] for start in range(0, len(items), size))


def nested(prefix: str, arrays: Arrays) -> Arrays:
    """`arrays` under names that begin with `prefix`, to be stored among others."""
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def unnested(prefix: str, arrays: Arrays) -> Arrays:
    """The arrays that `nested` put under `prefix`."""
    start = f"{prefix}."
    return {name.removeprefix(start): array for name, array in arrays.items() if name.startswith(start)}


def runs(flags: ArrayLike) -> list[slice]:
    """The stretches in which `flags` is true."""
    edges = np.flatnonzero(np.diff(np.asarray(flags, np.int8), prepend=0, append=0))
    return [slice(int(start), int(stop)) for start, stop in edges.reshape(-1, 2)]


def sample_at(series: Array, times: Array) -> Array:
    """Linear interpolation of `series` along its first axis, at fractional indices of any shape."""
    before = np.clip(np.floor(times).astype(int), 0, len(series) - 2)
    share = (times - before).reshape(times.shape + (1,) * (series.ndim - 1))
    return np.asarray(series[before] * (1 - share) + series[before + 1] * share)


def spread_out(count: int, most: int) -> Array:
    """At most `most` evenly spaced indices out of `count`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def squared_distances(a: Array, b: Array) -> Array:
    """Squared Euclidean distances between the rows of `a` and of `b`, shape (len(a), len(b))."""
    b = b.astype(np.result_type(a, b), copy=False)
    distances: Array = a @ b.T
    distances *= -2
    distances += np.einsum("ij,ij->i", a, a)[:, None]
    distances += np.einsum("ij,ij->i", b, b)
    np.maximum(distances, 0, out=distances)
    return distances
