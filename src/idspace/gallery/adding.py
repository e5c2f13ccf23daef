"""Adding observations to a gallery, and the duplicates that are caught on the way."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from idspace.errors import Failure
from idspace.gallery.contents import Contents, StoredObservation
from idspace.gallery.results import Change
from idspace.gallery.upkeep import why_unusable
from idspace.io.recordings import Recording
from idspace.kinds.observation import Observation
from idspace.names import one_spelling_each


def add(
    contents: Contents,
    recordings: Sequence[Recording],
    outcomes: Sequence[Observation | Failure],
    site: str | None = None,
) -> tuple[Change, list[StoredObservation]]:
    """Store what was observed in `recordings`. What has no person is unlabelled, and of `site` if given."""
    outcomes = _with_known_spellings(outcomes, contents)
    observations = [each for each in outcomes if isinstance(each, Observation)]
    filed_as: dict[str, set[str | None]] = {}
    for observation in observations:
        filed_as.setdefault(observation.digest, set()).add(observation.person)

    usable = [each for each in observations if each.person and not why_unusable(contents, each.layout)]
    change = Change(people=dict(Counter(str(each.person) for each in usable)))
    added = []
    for recording, outcome in zip(recordings, outcomes, strict=True):
        if isinstance(outcome, Failure):
            change.failures.append(outcome)
            continue
        copies = contents.store.copies(outcome.digest, outcome.file_digest)
        people = filed_as[outcome.digest] | {copy.person for copy in copies}
        others = sorted(person for person in people if person and person != outcome.person)
        if outcome.person and others:
            change.failures.append(
                Failure(outcome.name, f"the same recording is also filed as {', '.join(others)}")
            )
        elif cause := why_unusable(contents, outcome.layout):
            change.failures.append(Failure(outcome.name, cause))
        elif any((copy.person, copy.site) == (outcome.person, site) for copy in copies):
            change.unchanged.append(outcome.name)
        else:
            name = stored_name(recording.path or outcome.name)
            added.append(contents.add(outcome, name, outcome.person, site))
            change.added.append(outcome.name)
    return change, added


def stored_name(name: Path | str) -> str:
    """A path in full, or the name of a recording in memory, without the bytes that are no text."""
    text = str(name.absolute()) if isinstance(name, Path) else name
    return text.encode(errors="replace").decode()


def _with_known_spellings(
    outcomes: Sequence[Observation | Failure], contents: Contents
) -> list[Observation | Failure]:
    people = {each.person for each in outcomes if isinstance(each, Observation) and each.person}
    spelling = one_spelling_each(people, contents.store.people())
    return [
        replace(each, person=spelling[each.person]) if isinstance(each, Observation) and each.person else each
        for each in outcomes
    ]
