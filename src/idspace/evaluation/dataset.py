"""A data set, read once for all methods and folds."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from idspace.errors import Failure, IdspaceError
from idspace.io.recordings import NO_PERSON, Recording, Source, UnreadableRecording
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.observing import observe_all, prepared
from idspace.kinds.options import ReadOptions
from idspace.kinds.sources import find_recordings
from idspace.names import counted, name_key, one_spelling_each
from idspace.notes import note

GALLERY = ""  # in place of the name of a probe set


@dataclass(frozen=True)
class Dataset:
    """Labelled recordings, each with what was observed in it and the name of its probe set."""

    kind: Kind[Any]
    recordings: list[Recording]
    outcomes: list[Observation | Failure]
    sets: list[str]

    @classmethod
    def read(cls, source: Source, probes: Sequence[Source], kind: Kind[Any], options: ReadOptions) -> Self:
        """Read `source` and each of the probe sets. Duplicates are left out, with a note."""
        recordings, sets = [], []
        for name, each in zip([GALLERY, *_set_names(probes)], [source, *probes], strict=True):
            found = _labelled(find_recordings(each, kind))
            recordings += found
            sets += [name] * len(found)
        spelling = one_spelling_each(str(each.person) for each in recordings)
        recordings = [replace(each, person=spelling[str(each.person)]) for each in recordings]
        outcomes = observe_all(recordings, prepared(kind, recordings), options, sure=False)
        data = cls(kind, recordings, outcomes, sets)
        if doubted := sum(isinstance(each, Observation) and bool(each.doubt) for each in data.outcomes):
            note(f"probed, but never enrolled: {counted(doubted, 'recording')} with no clear subject")
        return data._subset(sorted(set(range(len(recordings))) - data._duplicates()))

    @property
    def people(self) -> np.ndarray:
        return np.array([recording.person for recording in self.recordings])

    @property
    def sessions(self) -> np.ndarray:
        """Each recording's session in one spelling, or "" where it is not known."""
        return np.array([_session_key(recording.session or "") for recording in self.recordings])

    @property
    def views(self) -> np.ndarray:
        """Each recording's view in one spelling, or "" where it is not known."""
        return np.array([_session_key(recording.columns.get("view", "")) for recording in self.recordings])

    @property
    def walks(self) -> np.ndarray:
        """Each recording's condition and session, such as "nm-01", which all views of one walk share."""
        parts = ((each.columns.get("condition"), each.session) for each in self.recordings)
        return np.array(["-".join(_session_key(part) for part in own if part) for own in parts])

    def observations(self, indices: Sequence[int] | np.ndarray) -> dict[int, Observation]:
        """The observations among `indices`, by their index. Recordings that failed are left out."""
        outcomes = {int(index): self.outcomes[index] for index in indices}
        return {index: each for index, each in outcomes.items() if isinstance(each, Observation)}

    def enrollable(self, indices: Sequence[int] | np.ndarray) -> list[Observation]:
        """Those among `indices` that a gallery would store, since there is no doubt whom they are of."""
        return [each for each in self.observations(indices).values() if not each.doubt]

    def by_sample(self) -> Self:
        """The same data, with each sample as a recording of its own."""
        origins, singles = [], []
        for index, observation in self.observations(range(len(self.outcomes))).items():
            for samples in observation.samples.split():
                origins.append(index)
                singles.append(replace(observation, samples=samples))
        return replace(self._subset(origins), outcomes=list(singles))

    def _subset(self, indices: Sequence[int]) -> Self:
        return replace(
            self,
            recordings=[self.recordings[index] for index in indices],
            outcomes=[self.outcomes[index] for index in indices],
            sets=[self.sets[index] for index in indices],
        )

    def _duplicates(self) -> set[int]:
        """Of recordings that are the same, all but the first; if they are filed as different people, all."""
        by_digest: dict[str, list[int]] = {}
        for index, observation in self.observations(range(len(self.outcomes))).items():
            by_digest.setdefault(observation.digest, []).append(index)

        duplicates = set()
        for first, *others in by_digest.values():
            if len({self.recordings[index].person for index in (first, *others)}) > 1:
                duplicates.add(first)
                fate = "both are left out, as they are filed as different people"
            else:  # two probe sets may share a recording
                others = [index for index in others if self.sets[first] in (GALLERY, self.sets[index])]
                fate = "it is left out"
            duplicates.update(others)
            for index in others:
                note(f"{self.recordings[index].name} is a duplicate of {self.recordings[first].name}: {fate}")
        return duplicates


def source_name(source: Source, otherwise: str) -> str:
    """The path of `source`, or `otherwise` if it is in memory."""
    return str(source) if isinstance(source, str | PathLike) else otherwise


def _session_key(session: str) -> str:
    """A spreadsheet may write one session or view as 1, 01 and 1.0."""
    whole_number = re.fullmatch(r"(\d+)([.,]0+)?", str(session))
    return str(int(whole_number[1])) if whole_number else name_key(str(session))


def _set_names(probes: Sequence[Source]) -> list[str]:
    """The stems of the probe sets' paths, or the whole paths if the stems are not all different."""
    names = [source_name(probe, f"probes {number}") for number, probe in enumerate(probes, 1)]
    stems = [Path(name).stem for name in names]
    return stems if all(stems) and len(set(stems)) == len(stems) else names


def _labelled(recordings: Sequence[Recording]) -> list[Recording]:
    for recording in recordings:
        if recording.person is None:
            if not isinstance(recording, UnreadableRecording):
                raise IdspaceError(NO_PERSON, recording.name)
            note(f"{recording.name} is left out: {recording.cause}")
    return [recording for recording in recordings if recording.person is not None]
