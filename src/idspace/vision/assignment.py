"""Pairing the tracks so far with what is seen in a new frame."""

from collections.abc import Sequence

import numpy as np

NO_MATCH = 1e6  # a cost above every real one


def best_pairs(costs: Sequence[Sequence[float]]) -> dict[int, int]:
    """Choose a column for as many rows as possible, at the least total cost. No pair costs `NO_MATCH`."""
    possible = [
        (row, column) for row, own in enumerate(costs) for column, cost in enumerate(own) if cost < NO_MATCH
    ]
    pairs = dict(possible)
    if len(set(pairs.values())) == len(possible):  # nothing is contested, so SciPy need not be loaded
        return pairs

    from scipy.optimize import linear_sum_assignment

    rows, columns = linear_sum_assignment(np.array(costs))
    return {
        int(row): int(column) for row, column in zip(rows, columns, strict=True) if (row, column) in possible
    }
