"""Keeping the mean features of a gallery's recordings in its file, for the next time that it is trained."""

from collections.abc import Sequence
from typing import Any, override

import numpy as np

from idspace.arrays import Array, split_like
from idspace.gallery.contents import StoredObservation
from idspace.gallery.store import Store
from idspace.io.packing import VALUE
from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation
from idspace.recognition.blocks import BlockCache, Blocks


class StoredMeans(BlockCache):
    """The cache for one training on `observations`, of the gallery that `store` has open for writing."""

    def __init__(self, store: Store, observations: Sequence[StoredObservation]) -> None:
        super().__init__()
        self._store = store
        self._owners = {each.digest: str(each.row.id) for each in observations if each.person is not None}
        self._unused = set(store.owners("means"))

    @override
    def means(self, features: Features[Any], observations: Sequence[AnyObservation]) -> list[Blocks]:
        keys = {layout: features.storage_key(layout) for layout in {each.layout for each in observations}}
        stored = {each.digest: self._read(each, keys[each.layout]) for each in observations}
        rows = {digest: row for digest, row in stored.items() if row is not None}
        missing = [each for each in observations if each.digest not in rows]
        for observation, blocks in zip(missing, super().means(features, missing), strict=True):
            rows[observation.digest] = row = np.concatenate(blocks, axis=None, dtype=VALUE)
            if key := keys[observation.layout]:
                self._write(observation, key, row)

        (first_blocks,) = self.blocks(features, observations[:1])
        one_sample = [block[0] for block in first_blocks]  # shows where the blocks end
        return [[mean[None] for mean in split_like(rows[each.digest], one_sample)] for each in observations]

    def drop_unused(self) -> None:
        """Delete the means that this training had no use for."""
        for owner in self._unused:
            self._store.drop("means", owner)

    def _read(self, observation: AnyObservation, key: str | None) -> Array | None:
        """Its mean blocks side by side in one row, if they were stored under this `key`."""
        owner = self._owners[observation.digest]
        if key is None or owner not in self._unused:
            return None
        data, ending = self._store.get("means", owner), key.encode()
        if not data.endswith(ending):
            return None
        self._unused.remove(owner)
        return np.frombuffer(memoryview(data)[: -len(ending)], VALUE)

    def _write(self, observation: AnyObservation, key: str, row: Array) -> None:
        owner = self._owners[observation.digest]
        self._store.put("means", owner, row.tobytes() + key.encode())
        self._unused.discard(owner)
