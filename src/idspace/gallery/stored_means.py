"""Keeping the mean features of a gallery's recordings in its file, for the next time that it is trained."""

from collections.abc import Sequence
from typing import Any, cast, override

from idspace.gallery.contents import StoredObservation
from idspace.gallery.store import Store
from idspace.io.packing import pack, unpack
from idspace.kinds.features import Features
from idspace.kinds.observation import AnyObservation
from idspace.recognition.blocks import BlockCache, Blocks


class StoredMeans(BlockCache):
    """The cache for one training of the gallery that `store` has open for writing."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self._store = store
        self._used: set[str] = set()  # the ids of recordings

    @override
    def means(self, features: Features[Any], observations: Sequence[AnyObservation]) -> list[Blocks]:
        if not features.is_costly or features.learns:
            return super().means(features, observations)
        store = self._store
        if store.settings().get("means_of") != features.fingerprint:
            store.drop("means")
            store.set("means_of", features.fingerprint)

        by_id = {str(cast(StoredObservation, each).row.id): each for each in observations}
        self._used.update(by_id)
        missing = sorted(by_id.keys() - store.owners("means"))
        fresh = dict(zip(missing, super().means(features, [by_id[each] for each in missing]), strict=True))
        for owner, blocks in fresh.items():
            store.put("means", owner, pack({f"block{index}": block for index, block in enumerate(blocks)}))
        return [fresh.get(owner) or list(unpack(store.get("means", owner)).values()) for owner in by_id]

    def drop_unused(self) -> None:
        """Delete the means that this training had no use for."""
        for owner in self._store.owners("means") - self._used:
            self._store.drop("means", owner)
