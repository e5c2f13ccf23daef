"""Biometric figures from scores and templates.

A higher score means more alike, and every rate is a fraction from 0 to 1.
"""

from idspace.metrics.identification import cmc, failure_rate, fnir_at_fpir, rank_k, ranks
from idspace.metrics.intervals import interval
from idspace.metrics.separability import Separability, separability
from idspace.metrics.verification import (
    auc,
    det,
    eer,
    far_frr,
    fnmr_at_fmr,
    mean_average_precision,
    recall_precision,
    roc,
)

__all__ = [
    "Separability",
    "auc",
    "cmc",
    "det",
    "eer",
    "failure_rate",
    "far_frr",
    "fnir_at_fpir",
    "fnmr_at_fmr",
    "interval",
    "mean_average_precision",
    "rank_k",
    "ranks",
    "recall_precision",
    "roc",
    "separability",
]
