"""What a model is trained on, and fitting its projections."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from idspace.arrays import Array, group_means, group_members, owners, spread_out
from idspace.errors import IdspaceError
from idspace.recognition.discriminant import MOST_COMPONENTS, fit_discriminant
from idspace.recognition.encoding import Encoded
from idspace.recognition.methods import GEOMETRIC, SEMI_SUPERVISED
from idspace.subspace.kernels import Scaling
from idspace.subspace.projection import Projection

MOST_PEOPLE, MOST_ROWS, MOST_UNLABELLED = 500, 4_000, 1_000
ROWS_WITH_VARIANTS, FEW_RECORDINGS = 2_500, 8


def training_subset(people: Sequence[str], sizes: Sequence[int], digests: Sequence[str]) -> list[int]:
    """Which recordings a model is trained on: all, or a bounded share of a large gallery.

    Digests order them, so that the model does not depend on the order of enrollment.
    """
    own: dict[str, list[int]] = {}
    for index in sorted(range(len(people)), key=digests.__getitem__):
        own.setdefault(people[index], []).append(index)
    members = list(own.values())[:MOST_PEOPLE]
    rows = [np.cumsum([sizes[index] for index in each]) for each in members]
    allowance = MOST_ROWS if sum(each[-1] for each in rows) <= MOST_ROWS else MOST_ROWS / len(members)
    counts = [max(2, int(np.sum(each <= allowance))) for each in rows]
    return [index for each, count in zip(members, counts, strict=True) for index in each[:count]]


def thinned(recordings: Sequence[Encoded], most: int) -> Sequence[Encoded]:
    """With fewer samples of each, if they have over `most` in all."""
    if sum(map(len, recordings)) <= most:
        return recordings
    each = max(1, most // len(recordings))
    return [recording.rows(spread_out(len(recording), each)) for recording in recordings]


def fit_default(recordings: Sequence[Encoded], labels: Array) -> tuple[list[Projection], list[float]]:
    """A discriminant for each block, and its factor on what lies outside it."""
    altered, projections, outside = _to_alter(recordings, labels), [], []
    for block in range(len(recordings[0].blocks)):
        parts = [recording.blocks[block] for recording in recordings]
        means = group_means(np.stack([part.mean(axis=0) for part in parts]), labels)
        # Copies show how a recording may change. About the person's mean, they do not pull it toward it.
        parts += [recordings[i].variants[block] - parts[i].mean(axis=0) + means[labels[i]] for i in altered]
        classes = np.append(labels, labels[altered])[owners(parts)]
        projection, factor = fit_discriminant(
            np.vstack(parts), classes, recordings[0].encoder.method.features, block
        )
        projections.append(projection)
        outside.append(factor)
    return projections, outside


def _to_alter(recordings: Sequence[Encoded], labels: Array) -> list[int]:
    """The recordings to make copies of, as room allows. Many real ones do better than copies."""
    people, copies = labels.max() + 1, len(recordings[0].variants[0])
    if people == 1 or not copies:
        return []
    room = np.clip((ROWS_WITH_VARIANTS - sum(map(len, recordings))) // (people * copies), 0, FEW_RECORDINGS)
    return [
        int(index)
        for each in group_members(labels)
        if len(each) <= FEW_RECORDINGS
        for index in each[spread_out(len(each), room)]
    ]


def fit_scaling(recordings: Sequence[Encoded]) -> Projection:
    """No subspace. Geometric features come in metres, degrees and seconds, so they are standardised."""
    mode = "features" if recordings[0].encoder.method.name in GEOMETRIC else "none"
    return Projection(Scaling.fit(np.vstack([recording.joined() for recording in recordings]), mode))


def fit_estimator(
    recordings: Sequence[Encoded], labels: Array, unlabelled: Sequence[Encoded], choices: dict[str, Any]
) -> tuple[Projection, dict[str, Any]]:
    """The method's estimator as a projection, and the choices that it made by itself."""
    method = recordings[0].encoder.method
    some = spread_out(len(unlabelled), MOST_UNLABELLED if method.name in SEMI_SUPERVISED else 0)
    rows = [each.joined() for each in (*recordings, *thinned([unlabelled[i] for i in some], MOST_UNLABELLED))]
    groups, estimator = owners(rows), method.estimator().set_params(**choices)
    if estimator.n_components is None and estimator.supervised:
        estimator.set_params(n_components=int(min(labels.max(), 2 * MOST_COMPONENTS)))
    try:
        estimator.fit(np.vstack(rows), np.pad(labels, (0, len(some)), constant_values=-1)[groups], groups)
    except ValueError as error:
        raise IdspaceError(f"cannot train {method.spec}: {error}") from error
    automatic = [
        name for name, value in estimator.get_params().items() if str(value) in ("auto", "validated")
    ]
    chosen = {name: getattr(estimator, f"{name}_") for name in automatic if hasattr(estimator, f"{name}_")}
    return replace(estimator.projection_, basis=estimator.projection_.basis.astype(np.float32)), chosen
