"""Coding the user's labels as class numbers, with -1 for an unlabelled sample."""

import numpy as np

from idspace.arrays import Array


def is_labelled(targets: Array, marker: object) -> Array:
    """Which of `targets` name a class, and are not the `marker` of unlabelled samples."""
    if targets.dtype.kind == "f" and (targets % 1).any():
        raise ValueError("Unknown label type: continuous. y must hold one class label for each sample.")

    if marker is None:
        labelled = np.ones(len(targets), bool)
    elif targets.dtype.kind in "OUS":
        # Among strings, NumPy turns a marker of -1 into "-1".
        labelled = targets.astype(str) != str(marker)
    else:
        labelled = targets != marker

    if targets.dtype.kind == "O" and not all(isinstance(label, str) for label in targets[labelled]):
        raise ValueError("Unknown label type: labels of dtype object must all be strings")
    return labelled


def class_numbers(targets: Array, labelled: Array, classes: Array) -> Array:
    """The place of each labelled target in `classes`, which need not be sorted."""
    order = np.argsort(classes)
    numbers = np.full(len(targets), -1)
    numbers[labelled] = order[np.searchsorted(classes, targets[labelled], sorter=order)]
    return numbers
