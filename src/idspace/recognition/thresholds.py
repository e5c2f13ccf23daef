"""Thresholds for a stated error rate, from the impostor scores of people whom a model has not seen.

`benchmarks/thresholds.py` derives the measured constants of this file again, and those of each kind.
"""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from idspace.arrays import Array
from idspace.errors import IdspaceError

# Measured: the standard deviation of the upper tail of cosine impostor scores, after Fisher's z. Each
# figure is at the high end of what the data sets give.
SMALL_GALLERY_SPREAD = 0.28  # in galleries of up to SMALL_GALLERY people
SMALL_GALLERY = 10
SPREAD_DECAY = 0.2  # above that, it falls as this power of the number of people
FEW_PEOPLE_SPREAD = 0.25  # against one or two people, who give no way to measure it
STRANGER_DISTANCE_RATE = 0.01  # the share of strangers within `Features.stranger_distance`

# The curve is fitted to the part of the tail that is nearest to where thresholds lie. That part is the
# top half at most, and wide enough for the best few impostors of each probe and for a stable fit.
IMPOSTORS_OF_A_PROBE = 3
FEWEST_TAIL_SCORES = 20
RAREST_SHARE = 1e-6  # of many millions of scores, the top few would decide the slope by chance
TAIL_QUANTILES = 20
RULE_OF_THREE = 3  # no error in n trials bounds a rate by 3 / n, with 95% confidence

# To a pretrained model, all who were filmed with another camera look somewhat alike. That shifts their
# impostor scores by an offset, which a gallery can only measure once it has two people. These were measured.
OFFSET_MEAN, OFFSET_DEVIATION = 0.3, 0.25
SPREAD_ABOUT_OFFSET = 0.8  # as a share of the spread of the model's own tail; the most that was measured
PRETRAINED_PRIOR_PEOPLE = 5  # how many enrolled people's scores all that is worth
PRETRAINED_CAUTION = 1  # as `ImpostorPrior.caution`


@dataclass(frozen=True)
class ImpostorPrior:
    """What is known of a matcher's impostor scores before any is measured."""

    people: float  # how many people's scores the built-in spread is worth; 0 if there is none
    caution: float  # over the number of people: standard deviations by which to err toward "unknown"
    widening: float = 0  # over the square of that number: the share by which to widen the measured spread


# Chosen so that the measured FPIR of small galleries keeps to the stated one on the sets of docs/results.md.
COSINE_PRIOR = ImpostorPrior(people=15, caution=0.25)
# A network's embeddings have a far smaller spread than the built-in one, so their own scores count sooner.
EMBEDDING_PRIOR = ImpostorPrior(people=5, caution=0.25)
DISTANCE_PRIOR = ImpostorPrior(people=0, caution=6)
# For vectors of unknown origin. Few people make few pairs, which may lie close together by chance.
NO_PRIOR = ImpostorPrior(people=0, caution=3, widening=20)


@dataclass(frozen=True)
class ImpostorTail:
    """The upper tail of strangers' scores against one person, as a normal curve on an unbounded scale."""

    location: float = 0.0
    spread: float = np.inf  # infinite if nothing is known, so that no score passes
    people: int = 0  # whose scores it was fitted to

    def quantile(self, rate: float, against: int) -> float:
        """The value that `rate` of strangers reach against at least one of `against` people."""
        check_rate(rate)
        if self.spread == np.inf:
            return np.inf
        rate_for_each = -np.expm1(np.log1p(-rate) / against)
        return self.location - self.spread * NormalDist().inv_cdf(rate_for_each)

    def doubt(self, rate: float, name: str) -> str | None:
        """A sentence on how sure a `rate`, such as an FPIR, is, if it rests on too few people to count."""
        if self.people * rate >= RULE_OF_THREE:
            return None
        if self.spread == np.inf:
            return 'this method needs at least 3 people to set a threshold, so every answer is "unknown"'
        basis = (
            f"the scores of {self.people} people"
            if self.people
            else "built-in figures, as there are under 3 people"
        )
        return f"the {name} of {rate:.4g} is an estimate, extrapolated from {basis}"


def check_rate(rate: float) -> None:
    """Refuse what is no error rate."""
    if not 0 < rate < 1:
        raise IdspaceError(f"an error rate lies between 0 and 1, such as 0.01 for 1%; not {rate}")


def fit_tail(
    scores: Array, unbounded: Callable[[Array], Array], prior: ImpostorPrior, people: int, gallery_size: int
) -> ImpostorTail:
    """The tail for a gallery of `gallery_size`, from the impostor `scores` of `people` and from `prior`."""
    if len(scores) < 2:
        return ImpostorTail(spread=FEW_PEOPLE_SPREAD) if prior.people else ImpostorTail()
    location, spread = measure_tail(scores, unbounded, gallery_size)
    trust = people / (people + prior.people)
    spread = trust * spread + (1 - trust) * built_in_spread(gallery_size)
    spread *= 1 + prior.widening / people**2
    return ImpostorTail(trust * location + prior.caution * spread / people, spread, people)


def fit_pretrained_tail(
    scores: Array, unbounded: Callable[[Array], Array], own: ImpostorTail, people: int
) -> ImpostorTail:
    """The tail for a gallery of `people` with these impostor `scores`, from the pretrained model's `own`."""
    spread = SPREAD_ABOUT_OFFSET * own.spread
    if spread == np.inf:
        return own
    if people < 2:
        return ImpostorTail(own.location + OFFSET_MEAN, float(np.hypot(spread, OFFSET_DEVIATION)))

    # The model's curve is moved to the gallery's mean score, and widened by the error of that mean.
    offset = float(unbounded(scores).mean())
    spread *= np.sqrt(1 + 1 / (people - 1))
    if people > 2:
        trust = (people - 2) / (people - 2 + PRETRAINED_PRIOR_PEOPLE)
        measured_location, measured_spread = measure_tail(scores, unbounded, people)
        offset += trust * (measured_location - offset)
        spread += trust * (measured_spread - spread)
    return ImpostorTail(offset + PRETRAINED_CAUTION * spread / people, float(spread), people)


def measure_tail(
    scores: Array, unbounded: Callable[[Array], Array], gallery_size: int
) -> tuple[float, float]:
    """The location and spread of the normal curve whose quantiles best fit the highest `scores`."""
    widest = min(0.5, max(IMPOSTORS_OF_A_PROBE / gallery_size, FEWEST_TAIL_SCORES / len(scores)))
    second_highest = 2 / (len(scores) + 1)  # as the highest is erratic
    narrowest = min(widest / 4, max(second_highest, RAREST_SHARE))
    shares = np.geomspace(widest, narrowest, TAIL_QUANTILES)
    normal_quantiles = [-NormalDist().inv_cdf(share) for share in shares]
    spread, location = np.polyfit(
        normal_quantiles, unbounded(np.quantile(scores, 1 - shares).astype(float)), 1
    )
    return float(location), float(spread)


def built_in_spread(gallery_size: int) -> float:
    """The spread that cosine impostor scores usually have in a gallery of this many people."""
    return float(SMALL_GALLERY_SPREAD * min(1, SMALL_GALLERY / gallery_size) ** SPREAD_DECAY)
