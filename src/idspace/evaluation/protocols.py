"""Protocols: who is trained on, enrolled and probed. Each is a function from labels to trials.

The docstring of each such function is shown to the user, and its keywords are the protocol's parameters.
"""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from idspace.arrays import Array
from idspace.errors import IdspaceError
from idspace.evaluation.cross_view import cross_view
from idspace.evaluation.dataset import GALLERY
from idspace.evaluation.splits import Labels, Round, Trial
from idspace.recognition.method_names import parse_setting

NO_FOLD = -1
MMC_OUTER_FOLDS, MMC_INNER_FOLDS = 3, 10  # section III-B of the MMC paper
SMALLEST_VALUES = {"unlabeled": 0, "train": 0, "folds": 2}  # of parameters; for the others it is 1


def recordings(labels: Labels, folds: int = 5) -> Iterator[Trial]:
    """Each recording is a probe once, against the person's other recordings."""
    return _cross_validated(_folds(labels, folds, by_session=False))


def sessions(labels: Labels, folds: int = 5) -> Iterator[Trial]:
    """Each recording is a probe once, against the person's other sessions."""
    return _cross_validated(_folds(labels, folds, by_session=True))


def probes(labels: Labels) -> Iterator[Trial]:
    """One gallery against named probe sets, as in the MAKSDA paper."""
    gallery = np.flatnonzero(labels.sets == GALLERY)
    yield Trial(
        gallery, [Round(name, gallery, np.flatnonzero(labels.sets == name)) for name in labels.probe_sets]
    )


def mmc(labels: Labels, least: int = 10) -> Iterator[Trial]:
    """The MMC paper's nested folds over samples, so one walk can be in both gallery and probe.

    A third trains the model, and each tenth of the rest is probed against the other nine.
    """
    people = [own for own in labels.shuffled_by_person() if len(own) >= least]
    if not people:
        return
    for outer in range(MMC_OUTER_FOLDS):
        third = slice(outer, None, MMC_OUTER_FOLDS)
        rest = np.concatenate([np.delete(own, third) for own in people])
        tenths = [slice(inner, None, MMC_INNER_FOLDS) for inner in range(MMC_INNER_FOLDS)]
        rounds = [Round(f"fold {outer + 1}", np.delete(rest, tenth), rest[tenth]) for tenth in tenths]
        yield Trial(np.concatenate([own[third] for own in people]), rounds)


def mkfd(labels: Labels, n: int = 3, runs: int = 10) -> Iterator[Trial]:
    """The MKFD paper's runs: n random recordings a person are enrolled, and the rest probed."""
    return few_labels(labels, n, 0, runs)


def few_labels(labels: Labels, n: int = 1, unlabeled: int = 3, runs: int = 5) -> Iterator[Trial]:
    """n recordings a person are enrolled, some more lose their labels, and the rest are probed."""
    for run in range(1, runs + 1):
        people = [own for own in labels.shuffled_by_person() if len(own) > n + unlabeled]
        if people:
            gallery = np.concatenate([own[:n] for own in people])
            hidden = np.concatenate([own[n : n + unlabeled] for own in people])
            rest = np.concatenate([own[n + unlabeled :] for own in people])
            yield Trial(gallery, [Round(f"run {run}", gallery, rest)], hidden)


def unseen(labels: Labels, runs: int = 4) -> Iterator[Trial]:
    """Half the people train the model, and the other half are enrolled and probed with it."""
    for run in range(1, runs + 1):
        trains = _of_some_people(labels, share=1 / 2)
        is_probe = _probe_half(labels)
        round_ = Round(f"run {run}", np.flatnonzero(~trains & ~is_probe), np.flatnonzero(~trains & is_probe))
        yield Trial(np.flatnonzero(trains), [round_])


def open_set(labels: Labels, people: int = 0, runs: int = 4) -> Iterator[Trial]:
    """Some people are enrolled (two thirds, unless `people` says how many), and all are probed."""
    for run in range(1, runs + 1):
        is_member = _of_some_people(labels, share=people / len(set(labels.people)) or 2 / 3)
        is_probe = _probe_half(labels)
        gallery = np.flatnonzero(is_member & ~is_probe)
        yield Trial(gallery, [Round(f"run {run}", gallery, np.flatnonzero(is_probe))])


PROTOCOLS: dict[str, Callable[..., Iterator[Trial]]] = {
    "recordings": recordings,
    "sessions": sessions,
    "probes": probes,
    "mmc": mmc,
    "mkfd": mkfd,
    "few-labels": few_labels,
    "unseen": unseen,
    "open": open_set,
    "cross-view": cross_view,
}


@dataclass(frozen=True)
class Protocol:
    """One of `PROTOCOLS`, with a value for each of its parameters."""

    name: str
    parameters: dict[str, int | None]

    @classmethod
    def parse(cls, text: str) -> Self:
        """The protocol that `text`, such as `mkfd:n=14`, stands for."""
        name, _, settings = text.lower().partition(":")
        if name not in PROTOCOLS:
            raise IdspaceError(f"unknown protocol {name!r}: use {', '.join(PROTOCOLS)}")
        _, *keywords = inspect.signature(PROTOCOLS[name]).parameters.values()
        given = dict(parse_setting(setting) for setting in settings.split(",") if setting)
        return cls(name, {keyword.name: keyword.default for keyword in keywords}).with_parameters(**given)

    def with_parameters(self, **values: Any) -> Self:
        """A copy with other values for some parameters."""
        for name, value in values.items():
            if name not in self.parameters:
                known = ", ".join(self.parameters) or "none"
                raise IdspaceError(f"the {self.name} protocol has no parameter {name!r}: it has {known}")
            smallest = SMALLEST_VALUES.get(name, 1)
            if not isinstance(value, int | np.integer) or value < smallest:
                raise IdspaceError(f"{name} must be a whole number from {smallest}, not {value!r}")
        return replace(self, parameters=self.parameters | values)

    @property
    def description(self) -> str:
        return " ".join((inspect.getdoc(PROTOCOLS[self.name]) or "").split()).replace("`", "")

    def check_probes(self, are_given: bool) -> None:
        """Refuse probe sets if it makes its own, and their lack if it does not."""
        if self.name != "cross-view" and are_given != (self.name == "probes"):
            raise IdspaceError("the probes protocol needs --probe, and besides it only cross-view takes that")

    @property
    def pretrains(self) -> bool:
        """Whether, if it is given no probe sets, it pretrains on some of the people."""
        return self.parameters.get("train", 0) != 0

    @property
    def splits_samples(self) -> bool:
        """Whether it splits samples, and not recordings."""
        return self.name == "mmc"

    def trials(self, labels: Labels) -> Iterator[Trial]:
        return PROTOCOLS[self.name](labels, **self.parameters)


def _folds(labels: Labels, folds: int, by_session: bool) -> Array:
    """A fold for each recording, or for each of a person's sessions. A person with only one has NO_FOLD."""
    assigned = np.full(len(labels.people), NO_FOLD)
    for own in labels.shuffled_by_person():
        parts = np.unique(labels.sessions[own], return_inverse=True)[1] if by_session else np.arange(len(own))
        if parts.max() > 0:
            assigned[own] = parts % folds
    return assigned


def _cross_validated(folds: Array) -> Iterator[Trial]:
    for fold in range(folds.max() + 1):
        gallery = np.flatnonzero(folds != fold)
        yield Trial(gallery, [Round(f"fold {fold + 1}", gallery, np.flatnonzero(folds == fold))])


def _probe_half(labels: Labels) -> Array:
    """True for half of each person's sessions, or recordings if there are no sessions."""
    folds = _folds(labels, 2, labels.has_sessions)
    return np.asarray(folds == labels.random.integers(2))


def _of_some_people(labels: Labels, share: float) -> Array:
    """True for the recordings of a random `share` of the people."""
    names = np.unique(labels.people)
    return np.isin(labels.people, labels.random.permutation(names)[: round(share * len(names))])
