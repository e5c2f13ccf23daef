"""Erasing a person, a recording or a site, with all that was learned from them."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from idspace.errors import GalleryError, IdspaceError
from idspace.gallery import upkeep
from idspace.gallery.adding import stored_name
from idspace.gallery.contents import Contents, StoredObservation
from idspace.gallery.recognisers import recogniser_on, site_probes
from idspace.names import counted, known_spelling, spellings_of
from idspace.notes import note
from idspace.recognition.sites import fit_site

MAY_BE_THEIRS = 0.01  # the FMR at which a site's recording is kept out of the correction that stays
MOST_LISTED = 6  # of the recordings that an ambiguous name could mean


def erase_person(contents: Contents, person: str) -> list[StoredObservation]:
    """Erase everything that is or may be of `person`, and return it."""
    people = contents.store.people()
    person = known_spelling(person, people)
    if person not in people:
        raise IdspaceError(f"the gallery holds no {person!r}", contents.store.path)
    for twin in set(spellings_of(person, people)) - {person}:
        note(f"{twin!r} is enrolled apart from {person!r}, and stays: remove that name too if it is theirs")
    return _erase(contents, contents.observations_of(person))


def erase_recording(contents: Contents, name: str) -> list[StoredObservation]:
    """Erase the one recording that has this path, a path that ends so, or this id. Returns what went."""
    observations = contents.observations()
    found = _named(observations, name)
    different = {each.digest: each for each in found}
    if not different:
        raise IdspaceError(f"the gallery holds no {name!r}", contents.store.path)
    if len(different) > 1:
        choices = [
            f"{each.row.short_id} ({each.name}, {each.person or 'unlabelled'})" for each in different.values()
        ]
        more = " or others" if len(choices) > MOST_LISTED else ""
        raise IdspaceError(
            f"{name!r} could be {' or '.join(choices[:MOST_LISTED])}{more}: give its id, or more of its path"
        )
    # The same recording may also be there unlabelled, or under another path.
    return _erase(contents, [each for each in observations if each.digest in different])


def erase_site(contents: Contents, site: str) -> list[StoredObservation]:
    """Erase `site`, and return its recordings."""
    sites = contents.store.sites()
    site = known_spelling(site, sites)
    if site not in sites:
        raise IdspaceError(f"the gallery holds no {site!r}", contents.store.path)
    contents.store.drop("site", site)
    return _erase(contents, [each for each in contents.observations_of(None) if each.site == site])


def _named(observations: Sequence[StoredObservation], name: str) -> list[StoredObservation]:
    whole_names, ending = {name, stored_name(Path(name))}, Path(name).parts
    return (
        [each for each in observations if each.name in whole_names]
        or [each for each in observations if ending and Path(each.name).parts[-len(ending) :] == ending]
        or [each for each in observations if each.row.short_id == name]
    )


def _erase(contents: Contents, erased: list[StoredObservation]) -> list[StoredObservation]:
    """Delete `erased`. If that is the last of a person, every unlabelled recording goes too."""
    store = contents.store
    left = store.people()
    for person in filter(None, (each.person for each in erased)):
        left[person] -= 1
    leaving = [person for person, count in left.items() if not count]
    if not leaving:
        _delete(contents, erased)
        return erased

    erased_ids = {each.row.id for each in erased}
    unlabelled = [each for each in contents.observations_of(None) if each.row.id not in erased_ids]
    at_sites = [each for each in unlabelled if each.site is not None]
    sites = store.sites()
    theirs = _matching(contents, at_sites, leaving)
    _delete(contents, erased + [each for each in unlabelled if each.site is None or each in theirs])
    _keep_site_corrections(contents, sites)
    _delete(contents, [each for each in at_sites if each not in theirs])

    if unlabelled:
        note(
            f"also erased {counted(len(unlabelled), 'unlabelled recording')}, "
            f"as none can be ruled out as being of {', '.join(leaving)}"
        )
    if at_sites and store.sites():
        note(f"the correction for {', '.join(store.sites())} stays as it is now, until you adapt again")
    return erased + unlabelled


def _delete(contents: Contents, observations: Sequence[StoredObservation]) -> None:
    for observation in observations:
        contents.store.delete(observation.row.id)
    try:
        upkeep.update(contents, removed=observations)
    except GalleryError:
        raise
    except IdspaceError as error:
        # Erasure must not depend on a method that fails on those who are left.
        upkeep.change_method(contents, "default")
        upkeep.update(contents)
        note(f"the method is now the default: {error}")


def _matching(
    contents: Contents, observations: Sequence[StoredObservation], people: Sequence[str]
) -> set[StoredObservation]:
    """Those of `observations` that match one of `people` best, or well enough to pass as them."""
    if observations:
        with suppress(IdspaceError):  # nothing may stand in the way of erasure
            recogniser = recogniser_on(contents, contents.roster().main_layout)
            observations = contents.covering(observations, recogniser.model.layout)
            is_theirs = np.isin(recogniser.people, people)
            threshold = recogniser.model.threshold(MAY_BE_THEIRS)
            all_scores = (recogniser.scores([probe])[0] for probe in recogniser.model.probes(observations))
            return {
                observation
                for observation, scores in zip(observations, all_scores, strict=True)
                if is_theirs[scores.argmax()] or (scores[is_theirs] > threshold).any()
            }
    return set(observations)


def _keep_site_corrections(contents: Contents, sites: Mapping[str, int]) -> None:
    """Store each site's scale and shift for the people who are left, so that it can do without recordings."""
    if not sites or not contents.store.count():
        contents.store.drop("site")
        return
    recogniser = recogniser_on(contents, contents.roster().main_layout)
    kept = contents.store.all("site")
    for site, recordings in sites.items():
        if not recordings and site in kept:
            correction = contents.kept_correction(site, recogniser.people)
        else:
            correction = fit_site(recogniser.references, site_probes(contents, site, recogniser.model))
        contents.keep_correction(site, recogniser.people, correction)
