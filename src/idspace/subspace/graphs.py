"""Neighbour graphs, from squared distances. A label of -1 marks an unlabelled sample."""

import numpy as np
from scipy import sparse

from idspace.arrays import Array


def gram_distances(gram: Array) -> Array:
    """Squared distances in a kernel's space."""
    return np.asarray((gram.diagonal()[:, None] + gram.diagonal() - 2 * gram).clip(0))


def nearest_graph(distances: Array, k: int, mutual: bool = False) -> sparse.csr_array:
    """Join two samples if either, or with `mutual` each, is among the other's `k` nearest.

    An infinite distance forbids an edge. Ties are all taken, so that row order does not matter.
    """
    distances = distances.copy()
    np.fill_diagonal(distances, np.inf)
    last = min(k, len(distances)) - 1
    reach = np.partition(distances, last, axis=1)[:, last : last + 1]
    return _undirected((distances <= reach * (1 + 1e-9)) & np.isfinite(distances), mutual)


def intrinsic_graph(distances: Array, labels: Array, k1: int) -> sparse.csr_array:
    """MAKSDA paper, equation 30: each sample's `k1` nearest of its own class."""
    return nearest_graph(np.where((labels[:, None] == labels) & (labels >= 0), distances, np.inf), k1)


def penalty_graph(distances: Array, labels: Array, k2: int) -> sparse.csr_array:
    """MAKSDA paper, equation 31: each class's `k2` nearest pairs with other classes."""
    edges = np.zeros(distances.shape, bool)
    for label in np.unique(labels[labels >= 0]):
        pairs = np.ix_(labels == label, (labels != label) & (labels >= 0))
        last = min(k2, distances[pairs].size) - 1
        edges[pairs] = distances[pairs] <= np.partition(distances[pairs], last, axis=None)[last] * (1 + 1e-9)
    return _undirected(edges)


def manifold_graph(distances: Array, labels: Array, k: int, kind: str) -> sparse.csr_array:
    """Equation 10 ("knn"), or only its mutual neighbours that no labels tell apart ("consistent")."""
    graph = nearest_graph(distances, k, mutual=kind == "consistent")
    if kind == "consistent":
        first, second = (labels[ends] for ends in graph.nonzero())
        graph.data[(first != second) & (first >= 0) & (second >= 0)] = 0
    return graph


def laplacian(graph: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(graph.sum(axis=1)) - graph


def _undirected(edges: Array, mutual: bool = False) -> sparse.csr_array:
    return sparse.csr_array(edges & edges.T if mutual else edges | edges.T, dtype=float)
