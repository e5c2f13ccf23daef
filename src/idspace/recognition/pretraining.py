"""`pretrain`: labelled recordings to a model file."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Unpack

from idspace.errors import Failure, IdspaceError
from idspace.io.outputs import MODEL
from idspace.io.recordings import NO_PERSON, AnyPath, Recording, Source, UnreadableRecording
from idspace.kinds.kind import Kind
from idspace.kinds.observation import Observation
from idspace.kinds.observing import observe_all, prepared
from idspace.kinds.options import ReadKeywords, ReadOptions, takes_read_options
from idspace.kinds.sources import find_recordings, settle_kind
from idspace.names import one_spelling_each
from idspace.notes import collecting_notes
from idspace.recognition.method_names import parse_method
from idspace.recognition.pretrained import Pretrained
from idspace.recognition.streaming import can_stream, fit_streaming

if TYPE_CHECKING:
    from idspace.recognition.method_names import MethodLike


@dataclass
class Pretraining:
    """What `pretrain` learned from.

    Attributes
    ----------
    people : dict
        The number of usable recordings of each person.
    failures : list of Failure
        The recordings that could not be used.
    notes : list of str
        What the user should check or know, such as the files that were passed over.
    """

    people: dict[str, int] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@takes_read_options
def pretrain(
    path: AnyPath,
    *sources: Source,
    kind: str | None = None,
    method: "MethodLike" = "default",
    **options: Unpack[ReadKeywords],
) -> Pretraining:
    """Learn from people who will not be enrolled, and write the model for `enroll` and `evaluate` to use.

    The recordings are read a batch at a time, so memory does not grow with their number.

    Parameters
    ----------
    path : path
        The file to write. It holds no names, paths or samples. Only an earlier model is replaced.
    *sources : Source
        Labelled recordings, as `Gallery.enroll` takes them. They should show each person under the
        changes that are to make no difference, such as views and clothes.
    kind : str, optional
        Their kind, where they do not settle it.
    method : str or estimator, default="default"
        "mmc", which is the default, or "pcalda", with any parameters.

    Returns
    -------
    Pretraining

    Examples
    --------
    >>> from idspace import Gallery
    >>> from idspace.demo.walkers import simulate
    >>> others = {f"p{n}": [simulate(n, take).motion() for take in range(2)] for n in range(10, 20)}
    >>> len(pretrain("walkers.model", others).people)
    10
    >>> Gallery("staff.db").enroll(simulate(0, 0).motion(), person="ana", pretrained="walkers.model").people
    {'ana': 1}
    """
    MODEL.check(path)
    settled = settle_kind(kind, sources)
    parsed = parse_method(method, settled, pretraining=True)
    if not can_stream(parsed):
        raise IdspaceError(
            f"{parsed.name} cannot be pretrained, as it needs the samples themselves and a model holds none: "
            "use mmc or pcalda, with a given ridge and scaling"
        )
    with collecting_notes() as notes:
        recordings = find_recordings(sources, settled)
        settled = prepared(settled, recordings)
        reader = _Reader(settled, ReadOptions(**options))
        people = reader.by_person(recordings)
        try:
            model = fit_streaming(parsed, settled, people, reader.observe, refuse=reader.refuse)
        except IdspaceError as error:
            if len(reader.used) < 2 and reader.failures:
                first = reader.failures[0]
                error.cause += f"; the first that failed is {first.recording}: {first.error}"
            raise
    MODEL.write(path, Pretrained(settled.for_a_model(), model).to_bytes())
    return Pretraining(dict(reader.used), reader.failures, notes)


class _Reader:
    """Observes batches of recordings, and keeps count of what could and could not be used."""

    def __init__(self, kind: Kind[Any], options: ReadOptions) -> None:
        self._kind = kind
        self._options = options
        self.used: Counter[str] = Counter()  # recordings, by person
        self.failures: list[Failure] = []

    def by_person(self, recordings: list[Recording]) -> list[list[Recording]]:
        """Each person's recordings, in the order of the people's names."""
        spelling = one_spelling_each(each.person for each in recordings if each.person)
        people: dict[str, list[Recording]] = {}
        for recording in recordings:
            if recording.person:
                person = spelling[recording.person]
                people.setdefault(person, []).append(replace(recording, person=person))
            else:
                cause = recording.cause if isinstance(recording, UnreadableRecording) else NO_PERSON
                self.failures.append(Failure(recording.name, cause))
        return [people[person] for person in sorted(people)]

    def observe(self, recordings: list[Recording]) -> list[Observation]:
        outcomes = observe_all(recordings, self._kind, self._options)
        self.failures += [each for each in outcomes if isinstance(each, Failure)]
        observations = [each for each in outcomes if isinstance(each, Observation)]
        self.used.update(str(each.person) for each in observations)
        return observations

    def refuse(self, observation: Observation, cause: str) -> None:
        self.failures.append(Failure(observation.name, cause))
        self.used -= Counter([str(observation.person)])
