"""Gathering a recording's tracks by person, so that one who comes back is one walker, and two stay two."""

from collections import Counter
from collections.abc import Callable, Hashable

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.errors import InputError
from idspace.kinds.silhouette.features import BodyBands
from idspace.kinds.silhouette.samples import SilhouetteSteps
from idspace.kinds.silhouette.steps import Step
from idspace.kinds.silhouette.walkers import Walker
from idspace.kinds.silhouette.walks import JudgedTrack
from idspace.vision.clothes import clothes_distance

MOST_WALKERS = 200
STEPS_COMPARED = 8  # of each walker

# Two passes are of one person if their distances in clothes and in outline lie within the ellipse that has
# these half-axes. `benchmarks/accuracy.py DATA passes` measures how often that is wrong.
CLOTHES_APART, OUTLINES_APART = 0.17, 1.5
OTHER_SIDE_APART = 2  # for a walker who goes the other way, whom light and shadow outline differently
MASK_OUTLINES_APART = 0.85  # masks show no clothes, so their outlines must agree more closely
# If one walker only ever goes left and another only right, each more than once, neither can have got back
# unseen. They are then one person up to this distance.
TURN_TAKERS_APART = 2
# Besides chance, this share of the variance between one pass's steps is expected between two passes.
PASS_VARIANCE = 0.5


def gather(track: JudgedTrack, walkers: list[Walker]) -> None:
    """Add a track to the walker whose it is, or to `walkers` as a new one.

    Parameters
    ----------
    track : JudgedTrack
        It must have walks.
    walkers : list of Walker
        Those so far.

    Raises
    ------
    InputError
        If there would be more than `MOST_WALKERS`.
    """
    newcomer = Walker(track)
    distances = [0 if track.number in each.tracks else distance(each, newcomer) for each in walkers]
    if min(distances, default=1) < 1:
        nearest = walkers[int(np.argmin(distances))]
        nearest.take_in(newcomer)
        if other := next((each for each in walkers if _take_turns(each, nearest)), None):
            nearest.take_in(other)
            walkers.remove(other)
    elif len(walkers) < MOST_WALKERS:
        walkers.append(newcomer)
    else:
        raise InputError(f"over {MOST_WALKERS} walkers come and go in it: cut the video into shorter ones")


def _take_turns(first: Walker, second: Walker) -> bool:
    sides = [{step.is_mirrored for step in each.cycles.steps} for each in (first, second)]
    go_opposite_ways = sides in ([{True}, {False}], [{False}, {True}])
    both_return = len(first.tracks) > 1 and len(second.tracks) > 1
    return go_opposite_ways and both_return and distance(first, second) < TURN_TAKERS_APART


def distance(first: Walker, second: Walker) -> float:
    """Measure how unlike two walkers are.

    Parameters
    ----------
    first, second : Walker
        Of one recording.

    Returns
    -------
    float
        Under 1 if they are taken for one person. It is infinite if they are seen at once.
    """
    if any(own.shared_with(other) >= 0 for own in first.stays for other in second.stays):
        return np.inf
    in_clothes = clothes_distance(first.clothes, second.clothes) / CLOTHES_APART
    if in_clothes >= 1:  # the outlines take longer to compare
        return in_clothes
    return float(np.hypot(in_clothes, _in_outline(first, second)))


def _in_outline(first: Walker, second: Walker) -> float:
    """The distance in outline, as a share of the most that is allowed. It is 0 with no view in common."""
    own, other = first.cycles.steps, second.cycles.steps
    has_clothes = first.clothes is not None
    if alike := _alike_in(own, other, lambda step: (step.view, step.is_mirrored)):
        return _outline_distance(*alike) / (OUTLINES_APART if has_clothes else MASK_OUTLINES_APART)
    if alike := _alike_in(own, other, lambda step: step.view):
        return _outline_distance(*alike) / (OTHER_SIDE_APART if has_clothes else MASK_OUTLINES_APART)
    return 0


def _alike_in(
    first: list[Step], second: list[Step], aspect: Callable[[Step], Hashable]
) -> tuple[list[Step], list[Step]] | None:
    """The steps of each list that have the `aspect` that is most common in both, if the two share any."""
    shared = Counter(map(aspect, first)) & Counter(map(aspect, second))
    if not shared:
        return None
    ((commonest, _),) = shared.most_common(1)
    own, other = ([step for step in steps if aspect(step) == commonest] for steps in (first, second))
    return own, other


def _outline_distance(first: list[Step], second: list[Step]) -> float:
    """The squared distance between two walkers' mean features, over what their steps' variance explains."""
    both = _features(first), _features(second)
    degrees_of_freedom = sum(len(rows) - 1 for rows in both)
    if not degrees_of_freedom:  # single steps give no evidence
        return 0
    variance = sum(np.square(rows - rows.mean(axis=0)).sum() for rows in both) / degrees_of_freedom
    expected = variance * (PASS_VARIANCE + sum(1 / len(rows) for rows in both))
    between = np.square(both[0].mean(axis=0) - both[1].mean(axis=0)).sum()
    return float(between / max(expected, np.finfo(float).eps))


def _features(steps: list[Step]) -> Array:
    """The features of the whole body, for some of the steps."""
    images = np.array([step.images for step in steps])
    chosen = spread_out(len(images), STEPS_COMPARED)
    whole_body, *_ = BodyBands().blocks(SilhouetteSteps(images[chosen], cycle=chosen))
    return whole_body
