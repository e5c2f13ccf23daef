"""Whether a probe would match a person who was alone in a gallery."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from idspace.arrays import Array
from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation, Layout
from idspace.recognition.matchers import CosineMatcher
from idspace.recognition.method import Method

# Takes a probe and an error rate. None says that the person's recordings do not settle it.
LoneTest: TypeAlias = Callable[[AnyObservation, float], bool | None]

OWN_SPREADS = 1.3  # the farthest that a probe may lie, where nothing is known of strangers


def lone_test(features: Features[Any], own: Sequence[AnyObservation], layout: Layout) -> LoneTest:
    """The test for the person whose observations are `own`, on a kind's default `features`."""
    if not features.has_known_scores:
        return _within_own_spread(features, own)

    from idspace.recognition.training import fit

    model = fit(Method("alone", features, None, CosineMatcher()), own, layout)
    references = model.enroll(own)
    return lambda probe, rate: references.scores(model.probes([probe])).item() > model.threshold(rate)


def _within_own_spread(features: Features[Any], own: Sequence[AnyObservation]) -> LoneTest:
    def mean_of(observation: AnyObservation) -> Array:
        return np.asarray(np.hstack(features.blocks(observation.samples)).mean(axis=0))

    if len(own) < 2:
        return lambda probe, rate: None
    means = np.array([mean_of(each) for each in own])
    # How far a further observation is expected to lie from their mean.
    spread = np.sqrt(means.var(axis=0, ddof=1).sum() * (1 + 1 / len(own)))
    return lambda probe, rate: bool(
        np.linalg.norm(mean_of(probe) - means.mean(axis=0)) <= OWN_SPREADS * spread
    )
