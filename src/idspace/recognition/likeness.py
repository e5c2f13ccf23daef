"""Cosines that do not rise with the number of samples, for vectors that all point much the same way.

Averaging such vectors removes their noise and leaves what everyone shares. Brought to length 1, a mean of
many is thus nearer to every stranger than a single vector is. So a probe's mean keeps its length, and a
person's is divided by an estimate of the length that it would have with endless samples.
"""

import numpy as np

from idspace.arrays import Array, group_members

LEAST_LIKENESS = 0.05  # keeps a length above zero where a person's vectors have nothing in common


def likeness(templates: Array) -> float:
    """The mean inner product of two different rows, which estimates the squared length of their true mean."""
    total, count = templates.sum(axis=0, dtype=float), len(templates)
    return float((total @ total - np.square(templates, dtype=float).sum()) / (count * (count - 1)))


def usual_likeness(templates: Array, labels: Array) -> float:
    """The mean `likeness` of the people who have several `templates`, or 1 if nobody has."""
    known = [likeness(templates[own]) for own in group_members(labels) if len(own) > 1]
    return max(LEAST_LIKENESS, float(np.mean(known))) if known else 1.0


def steady_length(templates: Array, usual: float) -> float:
    """The length of one person's true mean, over a typical person's. `usual` counts as one more row."""
    count = len(templates)
    own = likeness(templates) if count > 1 else usual
    return float(np.sqrt(max(LEAST_LIKENESS, ((count - 1) * own + usual) / count) / usual))
