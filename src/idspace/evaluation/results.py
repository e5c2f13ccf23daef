"""The scores of an evaluation, and the figures that they give."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from idspace import metrics
from idspace.arrays import Array
from idspace.io.scores import Scores
from idspace.metrics.identification import within_rank

RATE = 0.01  # the FMR and FPIR at which misses are reported
MOST_RESAMPLED = 50_000  # impostor scores behind the interval of an EER


@dataclass(frozen=True)
class Block:
    """Probes against one gallery."""

    name: str
    scores: Array  # (probes, people); -inf where a recording failed
    people: list[str]
    probes: list[str]
    whose: list[str]
    threshold: float | None = None  # a gallery's own, at the stated FPIR

    @cached_property
    def truth(self) -> Array:
        columns = {person: column for column, person in enumerate(self.people)}
        return np.array([columns.get(person, -1) for person in self.whose], dtype=int)

    def comparisons(self) -> Scores:
        """Names are shared objects, so that millions of comparisons stay small."""
        whose, probes = (
            np.repeat(np.array(names, object), len(self.people)) for names in (self.whose, self.probes)
        )
        genuine = self.truth[:, None] == np.arange(len(self.people))
        return Scores(
            self.scores.ravel(),
            genuine.ravel(),
            whose,
            np.tile(np.array(self.people, object), len(self.probes)),
            probes,
        )


@dataclass
class Result:
    """One method under one setting. Scores are pooled over folds and runs."""

    method: str
    blocks: list[Block] = field(default_factory=list)
    sweep: tuple[str, Any] | None = None
    transductive: bool = False
    error: str | None = None
    seconds: float | None = None
    separability: metrics.Separability | None = None
    templates: tuple[Array, Array] | None = None  # of some probes, and whose they are
    given: Scores | None = None  # a score file's own comparisons

    @property
    def label(self) -> str:
        return (
            self.method
            + (f" [{self.sweep[0]}={self.sweep[1]}]" if self.sweep else "")
            + " (sees probes)" * self.transductive
        )

    def comparisons(self) -> Scores:
        return self.given or Scores(
            *map(np.concatenate, zip(*(block.comparisons() for block in self.blocks), strict=True))
        )

    @cached_property
    def pairs(self) -> tuple[Array, Array]:
        """Genuine and impostor scores, failures aside."""
        score, genuine, *_ = self.comparisons()
        return score[genuine & np.isfinite(score)], score[~genuine & np.isfinite(score)]

    @cached_property
    def matrix(self) -> tuple[Array, Array]:
        """All blocks' scores and truth, the narrower ones padded."""
        width = max(len(block.people) for block in self.blocks)
        rows = [
            np.pad(b.scores, ((0, 0), (0, width - len(b.people))), constant_values=-np.inf)
            for b in self.blocks
        ]
        return np.concatenate(rows), np.concatenate([block.truth for block in self.blocks])

    def confusions(self, most: int = 8) -> list[tuple[str, str, int]]:
        """Who was most often taken for whom, and how often."""
        counts = Counter(
            (person, block.people[best])
            for block in self.blocks
            for person, truth, row in zip(block.whose, block.truth, block.scores, strict=True)
            if truth >= 0 and row[best := row.argmax()] > row[truth]
        )
        return [(*pair, count) for pair, count in counts.most_common(most)]

    @cached_property
    def figures(self) -> dict[str, Any]:
        """What `--json` prints. Rates are fractions, and a figure that does not apply is absent."""
        figures: dict[str, Any] = {
            "method": self.method,
            "sweep": self.sweep and dict([self.sweep]),
            "probes_as_unlabeled": self.transductive,
            "error": self.error,
        }
        if self.error:
            return figures
        if self.blocks and (self.matrix[1] >= 0).any():
            figures |= self._identification()
        if all(map(len, self.pairs)):
            figures |= self._verification()
        figures["failed"] = (
            float(np.isneginf(self.given.score).mean())
            if self.given
            else metrics.failure_rate(self.matrix[0])
        )
        figures |= {
            name: value
            for name, value in (self.separability._asdict() if self.separability else {}).items()
            if np.isfinite(value)
        }
        return figures | ({"seconds": self.seconds} if self.seconds else {})

    def _identification(self) -> dict[str, Any]:
        scores, truth = self.matrix
        known = truth >= 0
        whose, names = (
            np.concatenate([b.whose for b in self.blocks]),
            np.array([b.name for b in self.blocks for _ in b.whose]),
        )
        ranks = metrics.ranks(scores, truth)
        hits, in_five = (within_rank(*ranks, min(k, scores.shape[1])) for k in (1, 5))
        sets = {
            name: {
                "probes": int(own.sum()),
                "rank1": float(hits[own].mean()),
                "rank5": float(in_five[own].mean()),
            }
            for name in dict.fromkeys(names[known].tolist())
            for own in [names[known] == name]
        }
        each = [figures["rank1"] for figures in sets.values()]
        figures = {
            "rank1": float(hits.mean()),
            "rank1_interval": metrics.interval(lambda rows: hits[rows].mean(), whose[known], resamples=1_000),
            "rank5": float(in_five.mean()),
            "rank1_plain_mean": float(np.mean(each)),
            "rank1_sd": float(np.std(each)),
            "sets": sets,
        }
        best = scores.max(axis=1)
        if (strangers := ~known & np.isfinite(best)).any():
            figures["fnir_at_fpir"] = metrics.fnir_at_fpir(scores, truth, RATE)
            if self.blocks[0].threshold is not None:
                named = best > np.array([block.threshold for block in self.blocks for _ in block.whose])
                figures |= {
                    "named": float(np.mean(hits * named[known])),
                    "fpir": float(named[strangers].mean()),
                }
        return figures

    def _verification(self) -> dict[str, Any]:
        figures: dict[str, Any] = {
            "eer": metrics.eer(*self.pairs),
            "auc": metrics.auc(*self.pairs),
            "map": metrics.mean_average_precision(*self.pairs),
            "fnmr_at_fmr": metrics.fnmr_at_fmr(*self.pairs, RATE),
        }
        score, genuine, person, *_ = self.comparisons()
        impostors = np.random.default_rng(0).permutation(np.flatnonzero(~genuine & np.isfinite(score)))
        kept = np.append(np.flatnonzero(genuine & np.isfinite(score)), impostors[:MOST_RESAMPLED])
        score, genuine, person = score[kept], genuine[kept], person[kept].astype(str)
        if len(set(person)) > 1:
            figures["eer_interval"] = metrics.interval(
                lambda rows: metrics.eer(score[rows[genuine[rows]]], score[rows[~genuine[rows]]]), person
            )
        return figures


@dataclass
class Evaluation:
    source: str
    protocol: str
    description: str  # of the data and the protocol
    results: list[Result]
    notes: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
