"""Protocols: who is trained on, enrolled and probed. Each is a function from items to trials."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from idspace.arrays import Array, group_members
from idspace.errors import IdspaceError
from idspace.recognition.methods import parse_setting


@dataclass(frozen=True)
class Items:
    """Recordings, or for the `mmc` protocol samples."""

    people: Array
    sessions: Array  # "" where it is not known
    sets: Array  # the name of the probe set; "" for the rest
    random: np.random.Generator

    def own(self) -> list[Array]:
        """Each person's items, shuffled."""
        return group_members(self.people, self.random.permutation(len(self.people)))


class Round(NamedTuple):
    name: str
    gallery: Array
    probes: Array


@dataclass(frozen=True)
class Trial:
    """One model, and the rounds that use it."""

    training: Array
    rounds: list[Round]
    unlabelled: Array = field(default_factory=lambda: np.empty(0, int))


def recordings(items: Items, folds: int = 5) -> Iterator[Trial]:
    """Each recording is a probe once, against the person's other recordings."""
    return _cross_validated(_folds(items, folds, by_session=False))


def sessions(items: Items, folds: int = 5) -> Iterator[Trial]:
    """Each recording is a probe once, against the person's other sessions."""
    return _cross_validated(_folds(items, folds, by_session=True))


def probes(items: Items) -> Iterator[Trial]:
    """One gallery against named probe sets, as in the MAKSDA paper."""
    gallery, names = np.flatnonzero(items.sets == ""), dict.fromkeys(items.sets[items.sets != ""].tolist())
    yield Trial(gallery, [Round(name, gallery, np.flatnonzero(items.sets == name)) for name in names])


def mmc(items: Items, least: int = 10) -> Iterator[Trial]:
    """The MMC paper's nested folds over samples, so one walk can be in both gallery and probe.

    A third trains the model, and each tenth of the rest is probed against the other nine.
    """
    own = [each for each in items.own() if len(each) >= least]
    for outer in range(3 if own else 0):
        rest = np.concatenate([np.delete(each, np.s_[outer::3]) for each in own])
        rounds = [
            Round(f"fold {outer + 1}", np.delete(rest, np.s_[inner::10]), rest[inner::10])
            for inner in range(10)
        ]
        yield Trial(np.concatenate([each[outer::3] for each in own]), rounds)


def mkfd(items: Items, n: int = 3, runs: int = 10) -> Iterator[Trial]:
    """The MKFD paper's runs: n random recordings a person are enrolled, and the rest probed."""
    return few_labels(items, n, 0, runs)


def few_labels(items: Items, n: int = 1, unlabeled: int = 3, runs: int = 5) -> Iterator[Trial]:
    """n recordings a person are enrolled, some more lose their labels, and the rest are probed."""
    for run in range(runs):
        if own := [np.split(each, [n, n + unlabeled]) for each in items.own() if len(each) > n + unlabeled]:
            gallery, hidden, rest = map(np.concatenate, zip(*own, strict=True))
            yield Trial(gallery, [Round(f"run {run + 1}", gallery, rest)], hidden)


def unseen(items: Items, runs: int = 4) -> Iterator[Trial]:
    """Half the people train the model, and the other half are enrolled and probed with it."""
    for run in range(runs):
        taught, half = _some_people(items, 1 / 2), _halves(items) == 0
        yield Trial(
            np.flatnonzero(taught),
            [Round(f"run {run + 1}", *map(np.flatnonzero, (~taught & ~half, ~taught & half)))],
        )


def open_set(items: Items, people: int = 0, runs: int = 4) -> Iterator[Trial]:
    """Some people are enrolled (two thirds, unless `people` says how many), and all are probed."""
    for run in range(runs):
        members, half = _some_people(items, people / len(set(items.people)) or 2 / 3), _halves(items) == 0
        gallery = np.flatnonzero(members & ~half)
        yield Trial(gallery, [Round(f"run {run + 1}", gallery, np.flatnonzero(half))])


PROTOCOLS: dict[str, Callable[..., Iterator[Trial]]] = {
    "recordings": recordings,
    "sessions": sessions,
    "probes": probes,
    "mmc": mmc,
    "mkfd": mkfd,
    "few-labels": few_labels,
    "unseen": unseen,
    "open": open_set,
}


def parse_protocol(spec: str) -> tuple[str, dict[str, Any]]:
    """The name, and all parameters, of a protocol such as `mkfd:n=14`."""
    name, _, settings = spec.lower().partition(":")
    if name not in PROTOCOLS:
        raise IdspaceError(f"unknown protocol {name!r}: use {', '.join(PROTOCOLS)}")
    parameters = {p.name: p.default for p in list(inspect.signature(PROTOCOLS[name]).parameters.values())[1:]}
    for key, value in (parse_setting(text) for text in settings.split(",") if text):
        if key not in parameters:
            raise IdspaceError(
                f"the {name} protocol has no parameter {key!r}: it has {', '.join(parameters) or 'none'}"
            )
        if not isinstance(value, int) or value < {"unlabeled": 0, "folds": 2}.get(key, 1):
            raise IdspaceError(f"{key} must be a whole number, and not too small; not {value!r}")
        parameters[key] = value
    return name, parameters


def has_sessions(items: Items) -> bool:
    """Whether anyone was recorded in two sessions."""
    return len(set(zip(items.people, items.sessions, strict=True))) > len(set(items.people))


def _folds(items: Items, folds: int, by_session: bool) -> Array:
    """A fold for each item, or for each of a person's sessions; -1 for people who have only one."""
    assigned = np.full(len(items.people), -1)
    for own in items.own():
        parts = np.unique(items.sessions[own], return_inverse=True)[1] if by_session else np.arange(len(own))
        if parts.any():
            assigned[own] = parts % folds
    return assigned


def _cross_validated(folds: Array) -> Iterator[Trial]:
    for fold in range(folds.max() + 1):
        gallery = np.flatnonzero(folds != fold)
        yield Trial(gallery, [Round(f"fold {fold + 1}", gallery, np.flatnonzero(folds == fold))])


def _halves(items: Items) -> Array:
    folds = _folds(items, 2, has_sessions(items))
    return np.where(folds < 0, -1, (folds + items.random.integers(2)) % 2)


def _some_people(items: Items, share: float) -> Array:
    names = np.unique(items.people)
    return np.isin(items.people, items.random.permutation(names)[: round(share * len(names))])
