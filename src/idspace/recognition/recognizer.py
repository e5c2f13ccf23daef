"""The Recognizer: vectors to templates, and templates to references and probes."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from idspace.arrays import Array, Arrays, owners, spread_out, unit
from idspace.errors import IdspaceError
from idspace.recognition.discriminant import MOST_COMPONENTS, fit_discriminant
from idspace.recognition.encoding import Encoded, Encoder
from idspace.recognition.methods import ESTIMATORS, GEOMETRIC, SEMI_SUPERVISED, Method
from idspace.recognition.references import References
from idspace.subspace.kernels import Scaling
from idspace.subspace.projection import Projection

MOST_PEOPLE, MOST_ROWS = 500, 4_000  # that a model is trained on
ROWS_WITH_VARIANTS, MOST_ALTERED = 2_500, 6  # rows in all, and recordings of a person


@dataclass(frozen=True)
class Recognizer:
    """The default has a projection for each block of the features; other methods have one for all."""

    encoder: Encoder
    projections: list[Projection]
    outside: list[float] = field(default_factory=list)  # see `fit_discriminant`
    choices: dict[str, Any] = field(default_factory=dict)  # what the estimator chose by itself

    @classmethod
    def fit(
        cls,
        recordings: Sequence[Encoded],
        people: Sequence[str],
        unlabelled: Sequence[Encoded] = (),
        choices: dict[str, Any] | None = None,
    ) -> "Recognizer":
        """Learn from recordings and whose they are. `choices` of an earlier fit save making them again."""
        encoder, labels = recordings[0].encoder, np.unique(people, return_inverse=True)[1]
        method = encoder.method
        recordings = _thinned(recordings, MOST_ROWS)
        if method.name == "default" or (
            method.name in ESTIMATORS and not labels.any() and not method.nearest
        ):
            return cls._fit_default(recordings, labels)
        if method.name in SEMI_SUPERVISED:
            recordings = [
                *recordings,
                *_thinned([unlabelled[i] for i in spread_out(len(unlabelled), 1_000)], 1_000),
            ]
        rows = [_joined(recording) for recording in recordings]
        groups = owners(rows)
        samples, classes = (
            np.vstack(rows),
            np.pad(labels, (0, len(rows) - len(labels)), constant_values=-1)[groups],
        )
        if method.name not in ESTIMATORS or not labels.any():
            # No subspace. Geometric features come in metres, degrees and seconds, so they are standardised.
            scaling = Scaling.fit(samples, "features" if method.name in GEOMETRIC else "none")
            return cls(encoder, [Projection(scaling)])
        return cls(encoder, *_fit_estimator(method, samples, classes, groups, choices or {}))

    @classmethod
    def _fit_default(cls, recordings: Sequence[Encoded], labels: Array) -> "Recognizer":
        encoder, parts, people = recordings[0].encoder, [r.blocks for r in recordings], labels.max() + 1
        room = (ROWS_WITH_VARIANTS - sum(map(len, recordings))) // max(
            1, people * len(recordings[0].variants[0])
        )
        chosen = [np.flatnonzero(labels == person) for person in range(people)]
        altered = np.concatenate(
            [own[spread_out(len(own), np.clip(room, 0, MOST_ALTERED))] for own in chosen]
        )
        if people > 1:
            parts, labels = (
                parts + [recordings[i].variants for i in altered],
                np.append(labels, labels[altered]),
            )
        classes = labels[owners(part[0] for part in parts)]
        fitted = [
            fit_discriminant(np.vstack(rows), classes, encoder.method.features, block)
            for block, rows in enumerate(zip(*parts, strict=True))
        ]
        return cls(encoder, [projection for projection, _ in fitted], [outside for _, outside in fitted])

    def templates(self, recordings: Sequence[Encoded]) -> list[Array]:
        """For each recording, a row for each sample; the default gives one row, for their mean."""
        results: list[Array] = []
        for start in range(0, len(recordings), 256):
            batch = recordings[start : start + 256]
            if self.outside:
                results += list(self._default_templates(batch)[:, None])
            else:
                rows = self.projections[0](np.vstack([_joined(recording) for recording in batch]))
                results += np.split(rows.astype(np.float32), np.cumsum([len(r) for r in batch])[:-1])
        return results

    def _default_templates(self, recordings: Sequence[Encoded]) -> Array:
        """Each block's projection, then each block's outside length."""
        inside, outside = [], []
        for index, (project, factor) in enumerate(zip(self.projections, self.outside, strict=True)):
            means = np.stack([recording.blocks[index].mean(axis=0) for recording in recordings])
            inside.append(project(means))
            outside.append(factor * np.linalg.norm(project.scaling(means), axis=1))
        return np.column_stack([*inside, *outside]).astype(np.float32)

    def probe(self, templates: Array) -> Array:
        """What a recording is matched as: its templates, or one row whose inner products are scores."""
        return templates if self.encoder.method.nearest else self._scaled(templates.mean(axis=0), probe=True)

    def reference(self, recordings: Sequence[Array]) -> Array:
        """What a person is matched as, from the templates of their recordings."""
        rows = np.vstack(recordings)
        return rows if self.encoder.method.nearest else self._scaled(rows.mean(axis=0), probe=False)

    def probes(self, recordings: Sequence[Encoded]) -> list[Array]:
        return [self.probe(templates) for templates in self.templates(recordings)]

    def enroll(self, recordings: Sequence[Encoded], people: Sequence[str]) -> References:
        own: dict[str, list[Array]] = {person: [] for person in sorted(people)}
        for person, templates in zip(people, self.templates(recordings), strict=True):
            own[person].append(templates)
        return References.of(
            {person: self.reference(own[person]) for person in own}, self.encoder.method.nearest
        )

    def _scaled(self, template: Array, probe: bool) -> Array:
        """Each block at the length that makes an inner product the weighted mean of the blocks' cosines."""
        if not self.outside:
            return unit(template)[None]
        *blocks, outside = np.split(template, np.cumsum([len(p.offset) for p in self.projections]))
        shares = self.encoder.weights / self.encoder.weights.sum()
        lengths = np.hypot([np.linalg.norm(block) for block in blocks], outside * probe) + 1e-12
        return np.concatenate(
            [b * f for b, f in zip(blocks, np.sqrt(shares) / lengths, strict=True)], dtype=np.float32
        )[None]

    def to_arrays(self) -> Arrays:
        parts = {"context": self.encoder.context} | {
            str(i): p.to_arrays() for i, p in enumerate(self.projections)
        }
        named = {f"{part}.{name}": array for part, arrays in parts.items() for name, array in arrays.items()}
        return named | {"outside": np.array(self.outside)}

    @classmethod
    def from_arrays(cls, method: Method, arrays: Arrays) -> "Recognizer":
        def part(prefix: object) -> Arrays:
            return {
                key.partition(".")[2]: value for key, value in arrays.items() if key.startswith(f"{prefix}.")
            }

        projections = [Projection.from_arrays(part(index)) for index in range(max(1, len(arrays["outside"])))]
        return cls(Encoder(method, part("context")), projections, arrays["outside"].tolist())


def training_subset(people: Sequence[str], sizes: Sequence[int], digests: Sequence[str]) -> list[int]:
    """Which recordings a model is trained on: all, or a bounded share of a large gallery.

    Digests order them, so that the model does not depend on the order of enrollment.
    """
    own: dict[str, list[int]] = {}
    for index in sorted(range(len(people)), key=digests.__getitem__):
        own.setdefault(people[index], []).append(index)
    members = list(own.values())[:MOST_PEOPLE]
    allowance = (
        MOST_ROWS
        if sum(sizes[i] for each in members for i in each) <= MOST_ROWS
        else MOST_ROWS / len(members)
    )
    counts = [max(2, int(np.sum(np.cumsum([sizes[i] for i in each]) <= allowance))) for each in members]
    return [index for each, count in zip(members, counts, strict=True) for index in each[:count]]


def _thinned(recordings: Sequence[Encoded], most: int) -> Sequence[Encoded]:
    if sum(map(len, recordings)) <= most:
        return recordings
    return [
        recording.rows(spread_out(len(recording), max(1, most // len(recordings))))
        for recording in recordings
    ]


def _joined(recording: Encoded) -> Array:
    weights = recording.encoder.weights.tolist()
    return np.hstack([block * weight**0.5 for block, weight in zip(recording.blocks, weights, strict=True)])


def _fit_estimator(
    method: Method, samples: Array, classes: Array, groups: Array, choices: dict[str, Any]
) -> tuple[list[Projection], list[float], dict[str, Any]]:
    estimator = method.estimator().set_params(**choices)
    if estimator.n_components is None:
        estimator.set_params(
            n_components=int(min(classes.max() if estimator.supervised else 100, 2 * MOST_COMPONENTS))
        )
    try:
        estimator.fit(samples, classes, groups)
    except ValueError as error:
        raise IdspaceError(f"cannot train {method.spec}: {error}") from error
    automatic = [
        name for name, value in estimator.get_params().items() if str(value) in ("auto", "validated")
    ]
    choices = {name: getattr(estimator, f"{name}_") for name in automatic if hasattr(estimator, f"{name}_")}
    projection = estimator.projection_
    return [replace(projection, basis=projection.basis.astype(np.float32))], [], choices
