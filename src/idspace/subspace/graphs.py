"""Neighbour graphs, from squared distances. A label of -1 marks an unlabelled sample.

Equation numbers are those of Wang et al. (2013). Ties are all taken, so that row order does not matter.
"""

import numpy as np
from scipy import sparse

from idspace.arrays import Array
from idspace.subspace.spaces import Space

TIE_TOLERANCE = 1e-9  # distances that differ by less than this share count as equal


def nearest_graph(distances: Array, k: int, mutual: bool = False) -> sparse.csr_array:
    """Join two samples if either, or with `mutual` each, is among the other's `k` nearest.

    An infinite distance forbids an edge.
    """
    distances = distances.copy()
    np.fill_diagonal(distances, np.inf)
    edges = _among_smallest(distances, k) & np.isfinite(distances)
    return _undirected(edges, mutual)


def intrinsic_graph(distances: Array, labels: Array, k1: int) -> sparse.csr_array:
    """Join each sample to its `k1` nearest of the same class (equation 30)."""
    same_class = (labels[:, None] == labels) & (labels >= 0)
    return nearest_graph(np.where(same_class, distances, np.inf), k1)


def penalty_graph(distances: Array, labels: Array, k2: int) -> sparse.csr_array:
    """Join each class's `k2` nearest pairs with other classes (equation 31)."""
    labelled = labels >= 0
    edges = np.zeros(distances.shape, bool)
    for label in np.unique(labels[labelled]):
        pairs = np.ix_(labels == label, labelled & (labels != label))
        block = distances[pairs]
        edges[pairs] = _among_smallest(block.ravel(), k2).reshape(block.shape)
    return _undirected(edges)


def manifold_graph(distances: Array, labels: Array, k: int, kind: str) -> sparse.csr_array:
    """The "knn" graph of equation 10, or the "consistent" one: mutual neighbours whose labels agree."""
    if kind == "knn":
        return nearest_graph(distances, k)
    graph = nearest_graph(distances, k, mutual=True)
    starts, ends = graph.nonzero()
    both_labelled = (labels[starts] >= 0) & (labels[ends] >= 0)
    graph.data[both_labelled & (labels[starts] != labels[ends])] = 0
    return graph


def degree_matrix(graph: sparse.csr_array) -> sparse.csr_array:
    """D, whose diagonal holds the sum of each node's edges."""
    return sparse.diags_array(graph.sum(axis=1))


def laplacian(graph: sparse.csr_array) -> sparse.csr_array:
    """L = D - S, for a graph with the weights S."""
    return degree_matrix(graph) - graph


def weighted(space: Space, graph: sparse.csr_array) -> sparse.csr_array:
    """With balanced classes, each edge is weighted by the geometric mean of its ends' weights."""
    if not space.balanced:
        return graph
    roots = sparse.diags_array(np.sqrt(space.balancing_weights))
    return roots @ graph @ roots


def roughness(space: Space, n_neighbors: int, kind: str) -> Array:
    """J = X L X', over the neighbour graph of all nodes (equation 9)."""
    edges = manifold_graph(space.distances, space.labels, n_neighbors, kind)
    return space.scatter(laplacian(weighted(space, edges)))


def _among_smallest(values: Array, k: int) -> Array:
    """Which values are among the `k` smallest along the last axis, or tie with those."""
    last = min(k, values.shape[-1]) - 1
    limit = np.partition(values, last, axis=-1)[..., last, None]
    return np.asarray(values <= limit * (1 + TIE_TOLERANCE))


def _undirected(edges: Array, mutual: bool = False) -> sparse.csr_array:
    symmetric = edges & edges.T if mutual else edges | edges.T
    return sparse.csr_array(symmetric, dtype=float)
