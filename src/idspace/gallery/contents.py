"""What a gallery holds, as observations, a model and references, over the store's rows and bytes."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, replace
from functools import cached_property
from typing import Any

import numpy as np

from idspace.arrays import Array
from idspace.gallery.store import Row, Store
from idspace.io.packing import pack, pack_rows, unpack, unpack_rows
from idspace.kinds import get_kind
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation, Samples
from idspace.recognition.method import Method
from idspace.recognition.method_names import parse_method
from idspace.recognition.model import Model
from idspace.recognition.pretrained import Pretrained
from idspace.recognition.references import References
from idspace.recognition.roster import Roster
from idspace.recognition.sites import SiteCorrection
from idspace.recognition.thresholds import ImpostorTail


class StoredObservation:
    """An observation in a gallery. Its samples and templates are read when they are asked for."""

    def __init__(self, row: Row, contents: Contents) -> None:
        self.row = row
        self.name = row.name
        self.person = row.person
        self.site = row.site
        self.size = row.size
        self.layout = row.layout
        self.digest = row.digest
        self._contents = contents

    @property
    def samples(self) -> Samples:
        arrays = unpack(self._contents.store.get("samples", self.row.id))
        samples: Samples = self._contents.kind.samples_type(**arrays)
        return samples

    @property
    def templates(self) -> Array:
        """Under the stored model, whose layout it must cover."""
        return unpack_rows(self._contents.store.get("templates", self.row.id))


def stored_kind(store: Store) -> Kind[Any]:
    """The gallery's kind, with its settings. Format 1 has none, and used no networks."""
    settings = store.settings()
    kind = get_kind(settings["kind"])
    without_networks = {"networks": False} if kind.optional_networks else {}
    return kind.with_settings(json.loads(settings["reading"]) if "reading" in settings else without_networks)


class Contents:
    """The contents of the gallery that `store` has open."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.kind = stored_kind(store)

    def remember(self, kind: Kind[Any]) -> None:
        """Keep the settings with which recordings were read, so that later ones are read alike."""
        self.kind = self.kind.with_settings(kind.settings)
        self.store.set("reading", json.dumps(self.kind.settings, sort_keys=True))

    def method(self) -> Method | Pretrained:
        """The gallery's method. Parsing one loads scikit-learn, which the stored model does not need."""
        return self.pretrained or parse_method(self.store.settings()["method"], self.kind)

    def set_method(self, method: str | Pretrained) -> None:
        """Replace the method by the one of this name, or by a pretrained model."""
        self.store.drop("pretrained")
        if isinstance(method, Pretrained):
            self.store.put("pretrained", "model", method.to_bytes())
        self.store.set("method", method if isinstance(method, str) else method.name)
        vars(self).pop("pretrained", None)

    def has_method(self, method: str | Pretrained) -> bool:
        if isinstance(method, str):
            return method == self.store.settings()["method"]
        return self.pretrained is not None and self.pretrained.digest() == method.digest()

    @cached_property
    def pretrained(self) -> Pretrained | None:
        """The gallery's own copy of its pretrained model, if it has one."""
        if self.store.settings()["method"] != Pretrained.name:
            return None
        return Pretrained.from_bytes(self.store.get("pretrained", "model"))

    def roster(self) -> Roster:
        only = self.pretrained.model.layout if self.pretrained else None
        return Roster(self.kind, self.store.layouts(), only)

    def observations(self) -> list[StoredObservation]:
        return [StoredObservation(row, self) for row in self.store.rows()]

    def observations_of(self, person: str | None) -> list[StoredObservation]:
        """Those of `person`; with None, all the unlabelled ones."""
        return [StoredObservation(row, self) for row in self.store.rows_of(person)]

    def covering(
        self, observations: Iterable[StoredObservation], layout: tuple[str, ...]
    ) -> list[StoredObservation]:
        """Those of `observations` that a model of `layout` can take."""
        return [each for each in observations if self.kind.covers(each.layout, layout)]

    def add(
        self, observation: Observation, name: str, person: str | None, site: str | None
    ) -> StoredObservation:
        digests = observation.digest, observation.file_digest
        row = self.store.write(
            Row(0, name, person, site, observation.size, *digests, False, observation.layout)
        )
        samples = observation.samples
        self.store.put("samples", row.id, pack(samples.to_arrays(), compress=samples.COMPRESSIBLE))
        return StoredObservation(row, self)

    @property
    def trained_at(self) -> int:
        """The number of enrolled recordings when the stored model was trained, or 0 if there is none."""
        return int(self.store.settings()["trained_at"])

    def model(self) -> Model:
        if self.pretrained:
            tail = ImpostorTail(*json.loads(self.store.get("model", "tail")))
            return replace(self.pretrained.model, tail=tail)
        return Model.from_arrays(unpack(self.store.get("model", "model")), self.kind)

    def references(self, model: Model) -> References:
        stored = self.store.all("reference")
        return model.matcher.references_type({person: unpack_rows(data) for person, data in stored.items()})

    def forget_model(self) -> None:
        """Delete the model, and all that it made."""
        for role in ("model", "reference", "templates"):
            self.store.drop(role)
        self.store.set("trained_at", 0)

    def put_model(self, model: Model) -> None:
        """Store `model`. Of a pretrained one, which is stored already, only the tail is new."""
        if self.pretrained:
            self.store.put("model", "tail", json.dumps(astuple(model.tail)).encode())
        else:
            self.store.put("model", "model", pack(model.to_arrays()))
        self.store.mark_trained(model.trained_on)
        self.store.set("trained_at", self.store.count())

    def put_templates(self, observations: Sequence[StoredObservation], templates: Sequence[Array]) -> None:
        for observation, rows in zip(observations, templates, strict=True):
            self.store.put("templates", observation.row.id, pack_rows(rows))

    def put_references(self, references: Mapping[str, Array]) -> None:
        for person, rows in references.items():
            self.store.put("reference", person, pack_rows(rows))

    def kept_correction(self, site: str, people: Sequence[str]) -> SiteCorrection:
        """The correction of a site whose recordings are gone. People who came later have none."""
        kept = json.loads(self.store.get("site", site))
        return SiteCorrection(*np.transpose([kept.get(person, (1, 0)) for person in people]))

    def keep_correction(self, site: str, people: Sequence[str], correction: SiteCorrection) -> None:
        pairs = zip(people, np.transpose(correction).tolist(), strict=True)
        self.store.put("site", site, json.dumps(dict(pairs)).encode())
