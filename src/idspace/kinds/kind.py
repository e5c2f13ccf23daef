"""What every kind of recording provides."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Self

from idspace import networks
from idspace.errors import IdspaceError, InputError
from idspace.io.files import ending
from idspace.io.recordings import Recording
from idspace.kinds.features import Features
from idspace.kinds.observation import Layout, Observation, Samples
from idspace.kinds.options import ReadOptions
from idspace.notes import log

if TYPE_CHECKING:
    from matplotlib.figure import SubFigure


class Kind[SamplesT: Samples](ABC):
    """A kind of recording: which files it takes, how it observes a person, and its features.

    A subclass sets `name`, `samples_type` and `endings`, and writes `observe` and `default_features`.
    The rest is optional. CONTRIBUTING.md has a whole example.

    Attributes
    ----------
    name : str
        What `--kind` and a gallery call it.
    samples_type : type
        Its subclass of `Samples`.
    endings : frozenset of str
        The endings of its files, in lower case and with their dots.
    near_endings : frozenset of str
        Endings of files that users may take for its recordings. In a folder, each such file is a failure,
        where other files are passed over.
    optional_networks : tuple of str
        The names, in `idspace.networks.NETWORKS`, of the networks with which it does better.
    settings : mapping
        What was settled about reading its recordings, which a gallery or a pretrained model remembers.
        The values are what JSON holds. "networks" says whether it uses its networks.
    networks_folder : Path or None
        Where its networks are, once `with_networks_checked` has found them.
    preview_height : float
        The height of what `preview` draws, in inches.
    """

    name: ClassVar[str]
    samples_type: type[SamplesT]
    endings: ClassVar[frozenset[str]]
    near_endings: ClassVar[frozenset[str]] = frozenset()
    optional_networks: ClassVar[tuple[str, ...]] = ()
    preview_height: ClassVar[float] = 3
    settings: Mapping[str, Any] = {}
    networks_folder: Path | None = None
    _unsaid: list[str] = []  # noqa: RUF012 (it is replaced, never added to)

    def with_settings(self, settings: Mapping[str, Any]) -> Self:
        """This kind with further settings. One that it has already cannot change."""
        for name, value in settings.items():
            if self.settings.get(name, value) != value:
                raise IdspaceError(
                    f"the gallery's recordings were read with {name}={json.dumps(self.settings[name])}, "
                    f"and cannot be compared with those read with {name}={json.dumps(value)}"
                )
        if not settings:
            return self
        settled = copy(self)
        settled.settings = {**self.settings, **settings}
        return settled

    def with_networks_in_place(self) -> Self:
        """This kind with its networks if they are in place, unless its settings already say."""
        if not self.optional_networks or "networks" in self.settings:
            return self
        lack = networks.what_is_lacking(self.optional_networks)
        settled = self.with_settings({"networks": not lack})
        settled._unsaid = (
            [f"{self.name} recordings are recognised far better with networks: {lack}"] if lack else []
        )
        return settled

    def with_networks_checked(self) -> Self:
        """This kind with the folder of any networks that it uses, since a worker's environment may differ."""
        while self._unsaid:  # copies of a kind share the list, so a command says this once
            log.info(self._unsaid.pop())
        if not self.uses_networks:
            return self
        networks.require(self.optional_networks)
        checked = copy(self)
        checked.networks_folder = networks.folder()
        return checked

    def has_use_for_networks(self, recording: Recording) -> bool:
        """Whether `recording` is read differently with the networks."""
        return True

    def for_a_model(self) -> Self:
        """This kind with only the settings on which its features depend, which a pretrained model keeps."""
        return self

    @property
    def uses_networks(self) -> bool:
        return bool(self.settings.get("networks"))

    def settings_for(self, recordings: Sequence[Recording]) -> Mapping[str, Any]:
        """The further settings that can only be told from `recordings` as a set."""
        return {}

    def takes(self, path: Path) -> bool:
        """Whether the file or folder at `path` is one recording of this kind."""
        return ending(path) in self.endings and not path.is_dir()

    def claims(self, content: Any) -> bool:
        """Whether a file, or an object in memory, can only be of this kind, so that none need be named."""
        return isinstance(content, Path) and self.takes(content)

    def parts_of(self, path: Path) -> list[Path]:
        """The files that hold the recording at `path`."""
        return [path]

    def is_companion(self, path: Path) -> bool:
        """Whether the file at `path` is no recording, but is read with one."""
        return False

    @abstractmethod
    def observe(self, recording: Recording, options: ReadOptions) -> Iterable[Observation]:
        """The people seen in `recording`, the main subject first. With nobody, raise `InputError`.

        Mostly only the first is asked for, so a generator saves the work on the others.
        """

    def summary(self, details: Mapping[str, Any]) -> str:
        """How a recording was read, in a few words, from the `details` of an observation or a failure."""
        return self.name

    def preview(self, panel: "SubFigure", recording: Recording, options: ReadOptions) -> None:
        """Draw what is seen in `recording`. If it is refused, draw what there is and raise `InputError`."""
        raise InputError(f"{self.name} recordings cannot be drawn")

    def has_picture(self, recording: Recording) -> bool:
        """Whether `recording` is a photo or a video, in which its observations' boxes lie."""
        return False

    @abstractmethod
    def default_features(self) -> Features[SamplesT]:
        """The features of the default method, and of every estimator that is named alone."""

    def pretraining_features(self) -> Features[SamplesT]:
        """What takes the place of `default_features` in pretraining, which has many more recordings."""
        return self.default_features()

    def paper_features(self) -> Features[SamplesT]:
        """The features of `plain` and of the `-paper` methods."""
        return self.default_features()

    def baselines(self) -> Mapping[str, Features[SamplesT]]:
        """Further features, each a method of its own with no subspace, by that method's name."""
        return {}

    def features_type(self, name: str) -> type[Features[SamplesT]]:
        """The class called `name` among this kind's features, which is how a stored model names its own."""
        usual = self.default_features(), self.pretraining_features(), self.paper_features()
        types = {type(each).__name__: type(each) for each in usual}
        if name not in types:  # baselines are seldom used, and may take time to import
            types = {type(each).__name__: type(each) for each in self.baselines().values()}
        if name not in types:
            raise IdspaceError(f"the model has features that this idspace lacks ({name}): train it again")
        return types[name]

    def covers(self, layout: Layout, wanted: Layout) -> bool:
        """Whether samples of `layout` can give the features of a model that was fitted on `wanted`."""
        return set(wanted) <= set(layout)

    def common_layout(self, enrolled: Layout, probe: Layout) -> Layout:
        """The parts on which two layouts can be compared. If there are too few, raise `InputError`."""
        common = tuple(part for part in enrolled if part in probe)
        if not common:
            raise InputError("it has no part in common with the gallery's recordings")
        return common
