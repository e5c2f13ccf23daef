"""Vectors: people's own embeddings, from any network or of anything."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from idspace.arrays import Array, spread_out
from idspace.errors import IdspaceError, InputError
from idspace.io.files import OTHER_ARRAYS
from idspace.io.limits import check_limit
from idspace.io.npy import open_npy
from idspace.io.recordings import Recording
from idspace.kinds.features import Features
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.options import ReadOptions
from idspace.kinds.vector.features import Directions, DirectionsTwice, Vectors

MOST_VECTORS = 64  # kept of one recording, spread over it
LARGEST_VALUE = 1e30  # leaves room in float32, in which they are kept


class VectorKind(Kind[Vectors]):
    """One vector, or one in each row, in a .npy file or an array. The setting "length" is theirs."""

    name = "vector"
    samples_type = Vectors
    endings = frozenset({".npy"})
    near_endings = OTHER_ARRAYS | {".pkl"}

    def claims(self, content: Any) -> bool:
        return isinstance(content, np.ndarray) and content.ndim == 1  # a file or a matrix may hold pixels

    def settings_for(self, recordings: Sequence[Recording]) -> Mapping[str, Any]:
        """The commonest length, so that those of any other fail, whatever their order."""
        lengths: Counter[int] = Counter()
        for recording in () if "length" in self.settings else recordings:
            with suppress(InputError, OSError):  # observing it will name the fault
                length = _rows_of(recording).shape[1]
                lengths[length] += 1
                if lengths[length] > len(recordings) / 2:  # the rest need not be opened
                    break
        commonest = [length for length, count in lengths.items() if count == max(lengths.values())]
        if len(commonest) > 1:
            first, second, *_ = sorted(commonest)
            raise IdspaceError(
                f"the vectors must be of one length, but as many have {first} numbers as {second}"
            )
        return {"length": commonest[0]} if commonest else {}

    def observe(self, recording: Recording, options: ReadOptions) -> list[Observation]:
        rows = _rows_of(recording)
        length = rows.shape[1]
        if length != self.settings.get("length", length):
            raise InputError(
                f"its vectors have {length} numbers, where the others have {self.settings['length']}"
            )
        # A row's extremes show every fault, and take no copy of a large file.
        largest = np.maximum(np.abs(rows.max(axis=1).astype(float)), np.abs(rows.min(axis=1).astype(float)))
        _refuse_rows(~(largest <= LARGEST_VALUE), "holds NaN, infinity or a number above 1e30")
        _refuse_rows(largest.astype(np.float32) == 0, "is all zeros, so it has no direction")
        kept = np.asarray(rows[spread_out(len(rows), MOST_VECTORS)], np.float32)
        return [Observation(Vectors(kept), details={"length": length})]

    def summary(self, details: Mapping[str, Any]) -> str:
        return f"vectors of {details['length']} numbers" if "length" in details else self.name

    def default_features(self) -> Features[Vectors]:
        return DirectionsTwice()

    def paper_features(self) -> Features[Vectors]:
        return Directions()


def _rows_of(recording: Recording) -> Array:
    stored = open_npy(recording.path) if recording.path else np.asarray(recording.content)
    rows = np.atleast_2d(stored.squeeze())
    if rows.ndim != 2 or rows.dtype.kind not in "buif" or rows.shape[1] < 2 or not len(rows):
        found = f"{stored.dtype} {stored.shape}"
        raise InputError(f"expected two or more numbers, or a row of them for each sample, not {found}")
    check_limit("numbers in a vector", rows.shape[1])
    return rows


def _refuse_rows(is_faulty: Array, fault: str) -> None:
    if is_faulty.any():
        raise InputError(
            f"row {is_faulty.argmax() + 1} {fault}" if len(is_faulty) > 1 else f"the vector {fault}"
        )
