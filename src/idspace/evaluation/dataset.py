"""A data set, read once, with its features computed once for all methods and folds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from idspace.errors import IdspaceError
from idspace.features.options import ReadOptions
from idspace.io.sources import Source, find_recordings
from idspace.recognition.encoding import Encoded, Encoder, screened
from idspace.recognition.kinds import Reading, read_all
from idspace.recognition.methods import Method


@dataclass
class Dataset:
    readings: list[Reading]
    sets: list[str]  # each recording's probe set, or ""
    notes: list[str]
    _features: dict[str, list[Encoded | None]] = field(default_factory=dict)

    @classmethod
    def read(cls, source: Source, probes: Sequence[Source], kind: str, options: ReadOptions) -> "Dataset":
        """Of recordings that are the same, the first is kept; if they are filed as different people, none."""
        stems = [Path(probe).stem for probe in probes]
        names = ["", *(stems if len(set(stems)) == len(stems) and all(stems) else map(str, probes))]
        found = [
            (name, r)
            for name, each in zip(names, (source, *probes), strict=True)
            for r in find_recordings([each], kind)
        ]
        if nameless := next((recording for _, recording in found if recording.person is None), None):
            raise IdspaceError(
                "no person is given: use a folder for each person, or a manifest", nameless.path
            )
        readings = read_all([recording for _, recording in found], kind, options)
        copies: dict[str, list[int]] = {}
        for index, reading in enumerate(readings):
            copies.setdefault(reading.digest or str(index), []).append(index)
        dropped, notes = set(), []
        for first, *others in copies.values():
            people = {readings[index].recording.person for index in (first, *others)}
            # Two probe sets may share a recording.
            again = [index for index in others if found[first][0] in ("", found[index][0]) or len(people) > 1]
            dropped |= {*again, *([first] if len(people) > 1 else [])}
            fate = (
                "both are left out, as they are filed as different people"
                if len(people) > 1
                else "it is left out"
            )
            notes += [
                f"{readings[i].recording.path} is a duplicate of {readings[first].recording.path}: {fate}"
                for i in again
            ]
        kept = [index for index in range(len(readings)) if index not in dropped]
        return cls([readings[index] for index in kept], [found[index][0] for index in kept], notes)

    def encoded(self, method: Method) -> list[Encoded | None]:
        """Each recording's vectors, or None where it has none."""
        key = f"{method.features.blocks} {sorted(method.feature_parameters.items())}"
        if key not in self._features:
            readings = screened(self.readings, method, {})
            usable = [reading.samples for reading in readings if not reading.error]
            if not usable:
                raise IdspaceError(
                    f"no recording can be used: {readings[0].recording.path}: {readings[0].error}"
                )
            self.notes += [
                f"{new.recording.path}: {new.error}"
                for old, new in zip(self.readings, readings, strict=True)
                if new.error != old.error
            ]
            vectors = iter(Encoder.fit(method, usable).encode(usable))
            self._features[key] = [None if reading.error else next(vectors) for reading in readings]
        encoder = next(replace(each.encoder, method=method) for each in self._features[key] if each)
        return [each and replace(each, encoder=encoder) for each in self._features[key]]
