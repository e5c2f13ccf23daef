"""Giving unlabelled samples the labels that the labelled ones predict for them."""

import numpy as np

from idspace.arrays import Array, unit
from idspace.subspace.eigen import plus_ridge, positive_part

ROUNDS = 8
RIDGE = 0.5  # relative to a sample's mean squared length


def adopt(gram: Array, labels: Array, share: float) -> Array:
    """`labels` with `share` of the unlabelled samples labelled: the surest first, evenly over the classes.

    Each round judges every adopted sample again as if it were left out, so that early errors can heal.
    """
    unknown, classes = np.flatnonzero(labels < 0), labels.max() + 1
    centred = gram - gram.mean(axis=0)
    values, vectors = positive_part(centred - centred.mean(axis=1, keepdims=True))
    nodes = unit(vectors * np.sqrt(values / (values + values.mean())))
    gram, current = nodes @ nodes.T, labels
    for round_ in range(1, ROUNDS + 1):
        known = np.flatnonzero(current >= 0)
        inverse = np.linalg.inv(plus_ridge(gram[np.ix_(known, known)], RIDGE))
        targets = np.eye(classes)[current[known]]
        coefficients = inverse @ targets
        outputs = gram[:, known] @ coefficients
        outputs[known] = targets - coefficients / inverse.diagonal()[:, None]
        outputs = outputs[unknown] / (np.linalg.norm(outputs, axis=0) + 1e-12)  # large classes must not swell
        guesses, ranked = outputs.argmax(axis=1), np.sort(outputs, axis=1)
        current = labels.copy()
        for label in range(classes):
            members = np.flatnonzero(guesses == label)
            surest = members[np.argsort(ranked[members, -2] - ranked[members, -1])]
            current[unknown[surest[: round(share * len(members) * round_ / ROUNDS)]]] = label
    return current
