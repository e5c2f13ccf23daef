"""Arrays as bytes. Nothing is pickled."""

import io
from collections.abc import Sequence
from typing import overload

import numpy as np

from idspace.arrays import Array, Arrays
from idspace.gallery.store import Entry, Store

ROW = np.dtype("<f4")


def pack(arrays: Arrays, compress: bool = False) -> bytes:
    file = io.BytesIO()
    (np.savez_compressed if compress else np.savez)(file, allow_pickle=False, **arrays)
    return file.getvalue()


def unpack(data: bytes) -> Arrays:
    with np.load(io.BytesIO(data), allow_pickle=False) as arrays:
        return dict(arrays)


def pack_rows(rows: Array) -> bytes:
    """A matrix as its width and its values: far quicker to read than .npy, which counts with a million."""
    return len(rows[0]).to_bytes(4, "little") + rows.astype(ROW).tobytes()


def unpack_rows(data: bytes) -> Array:
    return np.frombuffer(data, ROW, offset=4).reshape(-1, int.from_bytes(data[:4], "little"))


class StoredSamples(Sequence[Arrays]):
    """The samples of `entries`, read when they are asked for, so that a large gallery is never in memory."""

    def __init__(self, store: Store, entries: Sequence[Entry]) -> None:
        self._store, self._entries = store, entries

    def __len__(self) -> int:
        return len(self._entries)

    @overload
    def __getitem__(self, index: int) -> Arrays: ...
    @overload
    def __getitem__(self, index: slice) -> "StoredSamples": ...
    def __getitem__(self, index: int | slice) -> "Arrays | StoredSamples":
        if isinstance(index, slice):
            return StoredSamples(self._store, self._entries[index])
        return unpack(self._store.get("samples", self._entries[index].id))
