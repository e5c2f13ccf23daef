"""Comparing methods on a data set, under a protocol."""

from idspace.evaluation.comparison import evaluate
from idspace.evaluation.results import Evaluation, Result
from idspace.evaluation.score_files import evaluate_scores

__all__ = ["Evaluation", "Result", "evaluate", "evaluate_scores"]
