"""The Recognizer: vectors to templates, and templates to references and probes."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from idspace.arrays import Array, Arrays, unit
from idspace.recognition.encoding import Encoded, Encoder
from idspace.recognition.methods import ESTIMATORS, Method
from idspace.recognition.references import References
from idspace.recognition.training import MOST_ROWS, fit_default, fit_estimator, fit_scaling, thinned
from idspace.subspace.projection import Projection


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
        method, recordings = encoder.method, thinned(recordings, MOST_ROWS)
        if method.name in ESTIMATORS and labels.any():
            projection, choices = fit_estimator(recordings, labels, unlabelled, choices or {})
            return cls(encoder, [projection], choices=choices)
        # An estimator needs two people. Until then, a method has what suits its matcher.
        if method.nearest:
            return cls(encoder, [fit_scaling(recordings)])
        return cls(encoder, *fit_default(recordings, labels))

    def templates(self, recordings: Sequence[Encoded]) -> list[Array]:
        """For each recording, a row for each sample; the default gives one row, for their mean."""
        results: list[Array] = []
        for start in range(0, len(recordings), 256):
            batch = recordings[start : start + 256]
            if self.outside:
                results += list(self._default_templates(batch)[:, None])
            else:
                rows = self.projections[0](np.vstack([recording.joined() for recording in batch]))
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
