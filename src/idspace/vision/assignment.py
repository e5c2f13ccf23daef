"""Pairing the tracks so far with what is seen in a new frame."""

from collections.abc import Sequence

import numpy as np

NO_MATCH = 1e6  # a cost above every real one


def best_pairs(costs: Sequence[Sequence[float]]) -> dict[int, int]:
    """Choose a column for as many rows as possible, at the least total cost. No pair costs `NO_MATCH`."""
    possible = [
        (row, column) for row, own in enumerate(costs) for column, cost in enumerate(own) if cost < NO_MATCH
    ]
    # Mostly there is little to choose, and loading SciPy would take longer than all the rest.
    rows, columns = {row for row, _ in possible}, {column for _, column in possible}
    if len(rows) == len(columns) == len(possible):
        return dict(possible)
    if len(rows) == 1 or len(columns) == 1:
        return dict([min(possible, key=lambda pair: costs[pair[0]][pair[1]])])

    from scipy.optimize import linear_sum_assignment

    chosen = np.transpose(linear_sum_assignment(np.array(costs))).tolist()
    return {row: column for row, column in chosen if costs[row][column] < NO_MATCH}
