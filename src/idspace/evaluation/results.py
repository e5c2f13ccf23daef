"""The scores of an evaluation, and the figures that they give."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from idspace import metrics
from idspace.arrays import Array
from idspace.io.files import natural_key
from idspace.io.scores import Scores
from idspace.metrics.identification import within_rank

RATE = 0.01  # the FMR and FPIR at which misses are reported
MOST_RESAMPLED = 50_000  # impostor scores behind the interval of an EER, to keep the bootstrap quick
RANK_RESAMPLES = 1_000
STRANGER = -1  # in place of a column


@dataclass(frozen=True)
class ScoreMatrix:
    """The scores of one round: probes against one gallery."""

    name: str
    scores: Array  # (probes, people); -inf where a recording failed
    people: list[str]
    probes: list[str]
    whose: list[str]
    thresholds: Array | None = None  # for each probe, a gallery's own at an FPIR of RATE; inf if it objects
    views: tuple[str, str] | None = None  # of the gallery and of the probes, under the cross-view protocol

    @cached_property
    def truth(self) -> Array:
        """The column of each probe's person, or STRANGER."""
        columns = {person: column for column, person in enumerate(self.people)}
        return np.array([columns.get(person, STRANGER) for person in self.whose], dtype=int)

    @property
    def is_genuine(self) -> Array:
        """Of each score, whether the probe is of that person."""
        return np.asarray(self.truth[:, None] == np.arange(len(self.people)))

    @property
    def is_same_view(self) -> bool:
        return self.views is not None and self.views[0] == self.views[1]

    def rank1(self) -> float:
        """The share of the members' probes that are right at rank 1."""
        return metrics.rank_k(self.scores, self.truth, 1)

    def comparisons(self) -> Scores:
        """One entry for each score. Names are shared objects, so that millions of them stay small."""
        return Scores(
            score=self.scores.ravel(),
            genuine=self.is_genuine.ravel(),
            person=np.repeat(np.array(self.whose, object), len(self.people)),
            reference=np.tile(np.array(self.people, object), len(self.probes)),
            probe=np.repeat(np.array(self.probes, object), len(self.people)),
        )


@dataclass
class Result:
    """One method under one setting. Scores are pooled over folds and runs.

    Attributes
    ----------
    method : str
        Its name, or that of a score file.
    matrices : list of ScoreMatrix
        The scores of each fold, run or probe set.
    sweep : tuple, optional
        The name and the value of the parameter that was swept.
    transductive : bool
        Whether the probes were also unlabelled training data.
    error : str, optional
        Why there are no scores.
    seconds : float, optional
        How long training and matching took.
    separability : Separability, optional
        Of the probes' templates.
    templates : tuple of arrays, optional
        The templates of some probes, and whose they are.
    given : Scores, optional
        A score file's own comparisons.
    same_view : list of ScoreMatrix
        Under the cross-view protocol, the scores of probes from the gallery's own view. No figure but
        `views` counts them.
    """

    method: str
    matrices: list[ScoreMatrix] = field(default_factory=list)
    sweep: tuple[str, Any] | None = None
    transductive: bool = False
    error: str | None = None
    seconds: float | None = None
    separability: metrics.Separability | None = None
    templates: tuple[Array, Array] | None = None
    given: Scores | None = None
    same_view: list[ScoreMatrix] = field(default_factory=list)

    @property
    def label(self) -> str:
        """The method with its setting, as tables show it."""
        sweep = f" [{self.sweep[0]}={self.sweep[1]}]" if self.sweep else ""
        return self.method + sweep + (" (sees probes)" if self.transductive else "")

    def comparisons(self) -> Scores:
        """Every comparison, as `idspace.io.write_scores` takes them."""
        if self.given:
            return self.given
        columns = zip(*(matrix.comparisons() for matrix in self.matrices), strict=True)
        return Scores(*map(np.concatenate, columns))

    @cached_property
    def pairs(self) -> tuple[Array, Array]:
        """The genuine and the impostor scores, failures aside."""
        scores = self.comparisons()
        scored = np.isfinite(scores.score)
        return scores.score[scored & scores.genuine], scores.score[scored & ~scores.genuine]

    @cached_property
    def matrix(self) -> tuple[Array, Array]:
        """All probes' scores and truth, as `idspace.metrics` takes them. Smaller galleries are padded."""
        width = max(len(each.people) for each in self.matrices)
        padded = [
            np.pad(each.scores, ((0, 0), (0, width - len(each.people))), constant_values=-np.inf)
            for each in self.matrices
        ]
        return np.concatenate(padded), np.concatenate([each.truth for each in self.matrices])

    def confusions(self, most: int = 8) -> list[tuple[str, str, int]]:
        """Who was most often taken for whom, and how often."""
        counts: Counter[tuple[str, str]] = Counter()
        for matrix in self.matrices:
            for person, truth, scores in zip(matrix.whose, matrix.truth, matrix.scores, strict=True):
                if truth != STRANGER and scores.max() > scores[truth]:
                    counts[person, matrix.people[scores.argmax()]] += 1
        return [(*pair, count) for pair, count in counts.most_common(most)]

    @cached_property
    def figures(self) -> dict[str, Any]:
        """What `--json` prints, such as "rank1", "eer", "auc" and "map", with each probe set's under "sets".

        Rates are fractions, and a figure that does not apply is absent.
        """
        figures: dict[str, Any] = {
            "method": self.method,
            "sweep": self.sweep and dict([self.sweep]),
            "probes_as_unlabeled": self.transductive,
            "error": self.error,
        }
        if self.error:
            return figures
        if self.matrices and (self.matrix[1] != STRANGER).any():
            figures |= self._identification()
        if all(map(len, self.pairs)):
            figures |= self._verification()
        if self.given:
            figures["failed"] = float(np.isneginf(self.given.score).mean())
        else:
            figures["failed"] = metrics.failure_rate(self.matrix[0])
        if self.separability:
            figures |= {
                name: value for name, value in self.separability._asdict().items() if np.isfinite(value)
            }
        if self.seconds:
            figures["seconds"] = self.seconds
        return figures

    def _identification(self) -> dict[str, Any]:
        scores, truth = self.matrix
        is_member = truth != STRANGER
        whose = np.concatenate([each.whose for each in self.matrices])[is_member]
        set_names = np.concatenate([[each.name] * len(each.whose) for each in self.matrices])[is_member]
        ranks = metrics.ranks(scores, truth)
        in_first, in_five = within_rank(*ranks, 1), within_rank(*ranks, min(5, scores.shape[1]))

        sets = {}
        for name in dict.fromkeys(set_names.tolist()):
            own = set_names == name
            sets[name] = {
                "probes": int(own.sum()),
                "rank1": float(in_first[own].mean()),
                "rank5": float(in_five[own].mean()),
            }
        for name, by_view in self._by_view().items():
            sets[name] |= by_view
        rank1_by_set = [figures["rank1"] for figures in sets.values()]
        return {
            "rank1": float(in_first.mean()),
            "rank1_interval": metrics.interval(
                lambda rows: in_first[rows].mean(), whose, resamples=RANK_RESAMPLES
            ),
            "rank5": float(in_five.mean()),
            "rank1_plain_mean": float(np.mean(rank1_by_set)),
            "rank1_sd": float(np.std(rank1_by_set)),
            "sets": sets,
        } | self._open_set(in_first)

    def _by_view(self) -> dict[str, dict[str, Any]]:
        """Rank-1 of each probe set for each pair of views, and its plain means over the different ones."""
        cells: dict[str, dict[tuple[str, str], float]] = {}
        for matrix in (*self.matrices, *self.same_view):
            if matrix.views and (matrix.truth != STRANGER).any():
                cells.setdefault(matrix.name, {})[matrix.views] = matrix.rank1()

        figures = {}
        for name, own in cells.items():
            table: dict[str, dict[str, float]] = {}
            across: dict[str, list[float]] = {}
            for gallery, probe in sorted(own, key=lambda pair: tuple(map(natural_key, pair[::-1]))):
                table.setdefault(gallery, {})[probe] = own[gallery, probe]
                if gallery != probe:
                    across.setdefault(probe, []).append(own[gallery, probe])
            if across:
                figures[name] = {
                    "rank1": float(np.concatenate(list(across.values())).mean()),
                    "probe_views": {view: float(np.mean(rates)) for view, rates in across.items()},
                    "views": table,
                }
        return figures

    def _open_set(self, in_first: Array) -> dict[str, Any]:
        scores, truth = self.matrix
        best = scores.max(axis=1)
        is_stranger = (truth == STRANGER) & np.isfinite(best)
        if not is_stranger.any():
            return {}
        figures = {"fnir_at_fpir": metrics.fnir_at_fpir(scores, truth, RATE)}
        if thresholds := [each.thresholds for each in self.matrices if each.thresholds is not None]:
            gets_name = best > np.concatenate(thresholds)
            figures["named"] = float(np.mean(in_first * gets_name[truth != STRANGER]))
            figures["fpir"] = float(gets_name[is_stranger].mean())
            is_wrong = gets_name & (scores.argmax(axis=1) != truth)
            figures["misnamed"] = float(is_wrong[truth != STRANGER].mean())
            if is_wrong.any():
                figures |= self._worst_person(is_wrong)
        return figures

    def _worst_person(self, is_wrong: Array) -> dict[str, Any]:
        """Whose name is most often given to someone else, and their share of all the false names."""
        given = np.concatenate([np.array(each.people)[each.scores.argmax(axis=1)] for each in self.matrices])
        ((person, count),) = Counter(given[is_wrong].tolist()).most_common(1)
        return {"worst_person": person, "worst_person_share": count / int(is_wrong.sum())}

    def _verification(self) -> dict[str, Any]:
        figures: dict[str, Any] = {
            "eer": metrics.eer(*self.pairs),
            "auc": metrics.auc(*self.pairs),
            "map": metrics.mean_average_precision(*self.pairs),
            "fnmr_at_fmr": metrics.fnmr_at_fmr(*self.pairs, RATE),
        }
        every = self.comparisons()
        scored = np.isfinite(every.score)
        impostors = np.random.default_rng(0).permutation(np.flatnonzero(scored & ~every.genuine))
        kept = np.append(np.flatnonzero(scored & every.genuine), impostors[:MOST_RESAMPLED])
        score, genuine, person = every.score[kept], every.genuine[kept], every.person[kept].astype(str)

        def eer_of(rows: Array) -> float:
            return metrics.eer(score[rows[genuine[rows]]], score[rows[~genuine[rows]]])

        if len(set(person)) > 1:
            figures["eer_interval"] = metrics.interval(eer_of, person)
        return figures


@dataclass
class Evaluation:
    """What `evaluate` and `evaluate_scores` return.

    Attributes
    ----------
    source : str
        The name of the data.
    protocol : str
        The protocol, as it was given or chosen.
    description : str
        The data and the protocol, in words.
    results : list of Result
        One for each method and setting.
    notes : list of str
        What was left out, and why.
    failures : list of str
        Each recording that could not be read, with the cause.
    """

    source: str
    protocol: str
    description: str
    results: list[Result]
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
