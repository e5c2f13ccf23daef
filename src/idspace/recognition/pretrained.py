"""A pretrained model, and its file. docs/format.md describes that."""

import json
import zipfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np

from idspace.arrays import Array, nested, unnested
from idspace.errors import IdspaceError, InputError, reading
from idspace.io.limits import check_limit
from idspace.io.outputs import MODEL, MODEL_MARK
from idspace.io.packing import pack, unpack
from idspace.io.recordings import AnyPath, Source
from idspace.kinds import get_kind
from idspace.kinds.kind import Kind
from idspace.kinds.observation import AnyObservation, digest_of
from idspace.kinds.sources import claiming_kinds, settle_kind
from idspace.recognition.calibration import impostor_scores
from idspace.recognition.model import Model
from idspace.recognition.references import References
from idspace.recognition.thresholds import ImpostorTail, fit_pretrained_tail

FORMAT_VERSION = 1
MOST_PROBED = 500  # enrolled observations, whose scores against the other people set a gallery's threshold


@dataclass(frozen=True, eq=False)
class Pretrained:
    """A model that was fitted on people who are not enrolled. It stands where a `Method` would.

    Attributes
    ----------
    kind : Kind
        That of the recordings that it takes.
    model : Model
        Its tail is that of people who were held out of its training.
    """

    name: ClassVar[str] = "pretrained"
    is_semi_supervised: ClassVar[bool] = False

    kind: Kind[Any]
    model: Model

    def parameters(self) -> dict[str, Any]:
        """None, since nothing is left to be fitted."""
        return {}

    def tail_for(
        self, references: References, probed: Sequence[AnyObservation], templates: Sequence[Array]
    ) -> ImpostorTail:
        """A gallery's tail. The model has seen none of its people, so each is a stranger to the others."""
        scores = impostor_scores(references, self.model.as_probes(templates), probed)
        unbounded = self.model.matcher.unbounded
        return fit_pretrained_tail(scores.ravel(), unbounded, self.model.tail, len(references.people))

    @property
    def lone_tail(self) -> ImpostorTail:
        """The tail of a gallery of one person, whose camera is not known to be like any other."""
        return fit_pretrained_tail(np.empty(0), self.model.matcher.unbounded, self.model.tail, people=1)

    def digest(self) -> str:
        """A hash of its arrays, which unlike its file hold no time of writing."""
        return digest_of(self.model.to_arrays().values())

    def to_bytes(self) -> bytes:
        """The content of its file."""
        head = {MODEL_MARK: np.array(FORMAT_VERSION), "kind": np.array(self.kind.name)}
        head["settings"] = np.array(json.dumps(self.kind.settings))
        return pack(head | nested("model", self.model.to_arrays()))

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        """The model that `to_bytes` gave."""
        arrays = unpack(data)
        version = int(arrays[MODEL_MARK])
        if version > FORMAT_VERSION:
            raise InputError(
                f"the model has format {version}, and this idspace reads up to {FORMAT_VERSION}: upgrade it"
            )
        kind = get_kind(arrays["kind"].item()).with_settings(json.loads(arrays["settings"].item()))
        return cls(kind, Model.from_arrays(unnested("model", arrays), kind))

    @classmethod
    def read(cls, path: AnyPath) -> Self:
        """Read a file that `idspace.pretrain` wrote.

        Parameters
        ----------
        path : path
            The file.

        Returns
        -------
        Pretrained
        """
        with reading(path):
            if not MODEL.is_type_of(Path(path)):
                raise InputError("this is no pretrained model: `idspace pretrain` makes one")
            try:
                with zipfile.ZipFile(path) as archive:
                    check_limit("bytes of model", sum(member.file_size for member in archive.infolist()))
                return cls.from_bytes(Path(path).read_bytes())
            except IdspaceError as error:
                raise InputError(error.cause) from error
            except Exception as error:  # zipfile and NumPy fail in many ways on altered bytes
                raise InputError("the model is damaged or cut short") from error


def settle_kind_and_model(
    kind: str | None, source: Source, path: AnyPath | None, has_method: bool
) -> tuple[Kind[Any], Pretrained | None]:
    """The kind of `source`, and the model at `path` if that is given. A model settles the kind."""
    if path is None:
        return settle_kind(kind, source), None
    model = read_model(kind, source, path, has_method)
    return model.kind.with_networks_in_place(), model


def read_model(kind: str | None, source: Source, path: AnyPath, has_method: bool) -> Pretrained:
    """The model at `path`, once it is known to suit the `kind` and the `source`."""
    if has_method:
        raise IdspaceError("give a method or a pretrained model, not both: a model has its method in it")
    model = Pretrained.read(path)
    # Images may be of any of several kinds, so they claim none, and are then taken as the model's.
    others = {kind} if kind else {each.name for each in claiming_kinds(source)}
    if others and model.kind.name not in others:
        raise IdspaceError(f"this model is for {model.kind.name} recordings, not {min(others)}", path)
    return model


def probed_among[ObservationT: AnyObservation](enrolled: Sequence[ObservationT]) -> list[ObservationT]:
    """A bounded share of `enrolled`, whatever their order."""
    return sorted(enrolled, key=lambda each: each.digest)[:MOST_PROBED]
