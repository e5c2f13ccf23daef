"""Self-training: giving unlabelled samples the labels that the labelled ones predict for them."""

import numpy as np

from idspace.arrays import Array, unit
from idspace.subspace.eigen import plus_ridge, positive_part
from idspace.subspace.kernels import centred_gram

# Both were chosen by comparing variants on the sets of docs/results.md.
ROUNDS = 8
RIDGE = 0.5  # relative to a sample's squared length

MIN_NORM = 1e-12  # avoids a division by zero


def adopt(gram: Array, labels: Array, share: float) -> Array:
    """`labels`, with a predicted class in place of -1 for `share` of the unlabelled samples.

    Each round labels more of them, taking the most confident of each class. It also judges those of earlier
    rounds again, so that an early error can be undone.
    """
    unlabelled = np.flatnonzero(labels < 0)
    n_classes = labels.max() + 1
    similarities = _whitened_cosines(gram)
    current = labels
    for round_number in range(1, ROUNDS + 1):
        scores = _class_scores(similarities, current, n_classes)[unlabelled]
        guesses = scores.argmax(axis=1)
        ranked = np.sort(scores, axis=1)
        margins = ranked[:, -1] - ranked[:, -2]

        current = labels.copy()
        for label in range(n_classes):
            candidates = np.flatnonzero(guesses == label)
            most_confident_first = candidates[np.argsort(-margins[candidates], kind="stable")]
            count = round(share * len(candidates) * round_number / ROUNDS)
            current[unlabelled[most_confident_first[:count]]] = label
    return current


def _whitened_cosines(gram: Array) -> Array:
    """The cosines between samples, after whitening with a ridge of the mean eigenvalue."""
    values, vectors = positive_part(centred_gram(gram))
    points = unit(vectors * np.sqrt(values / (values + values.mean())))
    return np.asarray(points @ points.T)


def _class_scores(similarities: Array, labels: Array, n_classes: int) -> Array:
    """Each sample's score for each class, by kernel ridge regression on the other labelled samples."""
    labelled = np.flatnonzero(labels >= 0)
    inverse = np.linalg.inv(plus_ridge(similarities[np.ix_(labelled, labelled)], RIDGE))
    targets = np.eye(n_classes)[labels[labelled]]
    coefficients = inverse @ targets
    scores = similarities[:, labelled] @ coefficients
    scores[labelled] = targets - coefficients / inverse.diagonal()[:, None]  # closed-form leave-one-out
    # Give each class's scores the same norm, or large classes would draw ever more samples.
    return np.asarray(scores / (np.linalg.norm(scores, axis=0) + MIN_NORM))
