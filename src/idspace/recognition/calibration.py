"""Thresholds for a stated error rate, from the scores of people whom the model has not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.errors import IdspaceError
from idspace.recognition.discriminant import FEW_PEOPLE_SPREAD
from idspace.recognition.encoding import Encoded
from idspace.recognition.recognizer import Recognizer
from idspace.recognition.references import References
from idspace.work import tracked

FOLDS = 5
MOST_PROBES = 10  # of one person
ENOUGH_OUTSIDERS = 200
SPREAD = 0.28  # of strangers' scores under the default, in galleries of up to ten, on every kind of real data
PRIOR_PEOPLE = 5  # how many people's scores that figure is worth
CAUTION = 1.0  # over the number of people: the standard deviations by which a threshold errs toward "unknown"


@dataclass(frozen=True)
class Tail:
    """The upper tail of strangers' scores against one person, as a normal curve on an unbounded scale."""

    location: float
    scale: float
    people: int  # whose scores it was fitted to
    cosine: bool

    def threshold(self, rate: float, against: int = 1) -> float:
        """The score that `rate` of strangers reach against at least one of `against` people."""
        if not 0 < rate < 1:
            raise IdspaceError(f"an error rate lies between 0 and 1, such as 0.01 for 1%; not {rate}")
        if self.scale == np.inf:
            return np.inf
        each = -np.expm1(np.log1p(-rate) / against)
        value = self.location - self.scale * NormalDist().inv_cdf(each)
        return float(np.tanh(value) if self.cosine else -np.exp(-value))

    def doubt(self, rate: float) -> str | None:
        """A sentence on how sure `rate` is, where the people it rests on are too few to count it."""
        if self.people * rate >= 3:
            return None
        if self.scale == np.inf:
            return 'this method needs at least 3 people to set a threshold, so every answer is "unknown"'
        basis = (
            f"the scores of {self.people} people"
            if self.people
            else "built-in figures, as there are under 3 people"
        )
        return f"the rate of {rate:.4g} is an estimate, extrapolated from {basis}"


def calibrate(
    recognizer: Recognizer,
    recordings: Sequence[Encoded],
    people: Sequence[str],
    unlabelled: Sequence[Encoded] = (),
) -> Tail:
    """Leave people out of training in turn, and score them against the others."""
    names, labels = np.unique(people, return_inverse=True)
    folds, scores = min(FOLDS, len(names)), []
    for fold in tracked(range(folds if len(names) > 2 else 0), "Calibrating"):
        inside = np.flatnonzero(labels % folds != fold).tolist()
        members, whose = [recordings[i] for i in inside], [people[i] for i in inside]
        try:
            model = Recognizer.fit(members, whose, unlabelled, recognizer.choices)
        except IdspaceError:
            continue  # a printed method may find no direction among fewer people
        own = [np.flatnonzero(labels == label) for label in range(fold, len(names), folds)]
        strangers = [recordings[i] for each in own for i in each[spread_out(len(each), MOST_PROBES)]]
        scores.append(model.enroll(members, whose).scores(model.probes(strangers)).ravel())
    return _fit_tail(
        recognizer, np.concatenate([np.empty(0), *scores]), len(names) if scores else 0, len(names)
    )


def calibrate_on_outsiders(
    recognizer: Recognizer, references: References, outsiders: dict[str, Array]
) -> Tail | None:
    """From the templates of enrolled people who were not trained on, if a gallery has enough of them."""
    if len(outsiders) < ENOUGH_OUTSIDERS:
        return None
    names = list(outsiders)
    chosen = [
        names[i]
        for i in spread_out(len(names), np.clip(2**25 // len(references.rows), ENOUGH_OUTSIDERS, 2_000))
    ]
    scores = references.scores([recognizer.probe(outsiders[person]) for person in chosen])
    others = np.searchsorted(references.people, chosen)[:, None] != np.arange(len(references.people))
    return _fit_tail(recognizer, scores[others], len(chosen), len(references.people))


def _fit_tail(recognizer: Recognizer, scores: Array, people: int, size: int) -> Tail:
    """From the `scores` of `people` strangers, for a gallery of `size`."""
    cosine = not recognizer.encoder.method.nearest
    prior = PRIOR_PEOPLE if recognizer.outside else 0
    spread = SPREAD * min(1, 10 / size) ** 0.35
    if len(scores) < 2:
        return Tail(0, FEW_PEOPLE_SPREAD if prior else np.inf, 0, cosine)
    # A line through the normal quantiles of the part of the tail that is nearest to where thresholds lie.
    widest = min(0.5, max(3 / size, 20 / len(scores)))
    shares = np.geomspace(widest, min(widest / 4, 2 / (len(scores) + 1)), 20)
    quantiles = np.quantile(scores, 1 - shares).astype(float)
    values = np.arctanh(quantiles.clip(-1 + 1e-9, 1 - 1e-9)) if cosine else -np.log(1e-30 - quantiles)
    scale, location = np.polyfit([-NormalDist().inv_cdf(share) for share in shares], values, 1)
    weight = people / (people + prior)
    scale = weight * scale + (1 - weight) * spread
    return Tail(
        float(weight * location + (CAUTION if prior else 6 * CAUTION) * scale / people),
        float(scale),
        people,
        cosine,
    )
