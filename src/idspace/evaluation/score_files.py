"""Figures for the score files of any system."""

from pathlib import Path

import numpy as np

from idspace.errors import InputError
from idspace.evaluation.results import Evaluation, Result, ScoreMatrix
from idspace.io.recordings import AnyPath
from idspace.io.scores import Scores, read_scores
from idspace.notes import collecting_notes, note


def evaluate_scores(*files: AnyPath, distances: bool = False) -> Evaluation:
    """Give the figures of score files.

    Parameters
    ----------
    *files : path-like
        Files that `idspace.io.read_scores` reads.
    distances : bool
        Whether they hold distances, which are lower for more alike.

    Returns
    -------
    Evaluation
        One result for each file. Ranks are given where every probe was compared with every person.
    """
    names_differ = len({Path(file).name for file in files}) == len(files)
    results = []
    for file in files:
        name = Path(file).name if names_differ else str(file)
        try:
            with collecting_notes() as notes:
                scores = read_scores(file, distances)
            for text in notes:
                note(f"{name}: {text}")
            result = Result(name, _matrices(scores), given=scores)
            if not all(map(len, result.pairs)):
                raise InputError("both genuine and impostor scores are needed")
            results.append(result)
        except InputError as error:
            results.append(Result(name, error=error.cause))
    return Evaluation(
        ", ".join(result.method for result in results), "scores", "Scores read from files.", results
    )


def _matrices(scores: Scores) -> list[ScoreMatrix]:
    people, columns = np.unique(scores.reference, return_inverse=True)
    probes, rows = np.unique(np.column_stack([scores.person, scores.probe]), axis=0, return_inverse=True)
    cells = rows.ravel() * len(people) + columns
    if not all(probes[:, 1]) or len(np.unique(cells)) < len(probes) * len(people):
        return []
    matrix = np.full((len(probes), len(people)), -np.inf)
    np.maximum.at(matrix.ravel(), cells, scores.score)  # a person may have several references
    return [ScoreMatrix("all", matrix, people.tolist(), probes[:, 1].tolist(), probes[:, 0].tolist())]
