"""The cross-view protocol, under which gait papers report CASIA-B."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from idspace.arrays import Array
from idspace.errors import IdspaceError
from idspace.evaluation.dataset import GALLERY
from idspace.evaluation.splits import Labels, Round, Trial
from idspace.io.files import natural_key

TRAINING_SHARE = 0.6  # of the people: 74 of the 124 in CASIA-B
WALK_NUMBER = re.compile(r"[-_ #]*\d+$")  # what "nm-01" has besides its condition


def cross_view(labels: Labels, train: int | None = None, gallery: int = 4) -> Iterator[Trial]:
    """Each view in turn is the gallery. Figures cover all pairs of views but the identical ones."""
    if "" in labels.views:
        raise IdspaceError(
            "the cross-view protocol needs every recording's view: give a manifest with a view column, "
            "or folders of person/condition/view"
        )
    if len(set(labels.views)) < 2:
        raise IdspaceError("the cross-view protocol needs at least two views")

    trains = np.zeros(len(labels.people), bool)
    if not labels.probe_sets:
        trains = _of_first_people(labels.people, train)
        labels = replace(labels, sets=_sets_by_condition(labels.walks, ~trains, gallery))

    by_gallery_view = [_rounds(labels, ~trains, view) for view in _in_order(labels.views)]
    if trains.any():
        yield Trial(np.flatnonzero(trains), [each for own in by_gallery_view for each in own], pretrains=True)
    else:  # each gallery trains a model of its own
        yield from (Trial(own[0].gallery, own) for own in by_gallery_view if own)


def _of_first_people(people: Array, count: int | None) -> Array:
    names = _in_order(people)
    return np.isin(people, names[: round(TRAINING_SHARE * len(names)) if count is None else count])


def _sets_by_condition(walks: Array, is_tested: Array, enrolled: int) -> Array:
    """The first walks of the commonest condition are the gallery, and each condition's others a probe set."""
    conditions = np.array([WALK_NUMBER.sub("", walk) or "probes" for walk in walks])
    if len(set(walks[is_tested])) < 2:
        raise IdspaceError(
            "the cross-view protocol needs people who are not trained on, in two conditions or sessions, "
            "or else --probe"
        )
    ((commonest, _),) = Counter(conditions[is_tested]).most_common(1)
    usual = _in_order(walks[is_tested & (conditions == commonest)])
    gallery_walks = usual[: max(1, min(enrolled, len(usual) - 1))]
    return np.where(np.isin(walks, gallery_walks), GALLERY, conditions)


def _rounds(labels: Labels, is_tested: Array, gallery_view: str) -> list[Round]:
    """One for each probe set and view, against the gallery of `gallery_view`."""
    gallery = np.flatnonzero(is_tested & (labels.sets == GALLERY) & (labels.views == gallery_view))
    rounds = []
    # The gallery's own condition comes first, as papers list it.
    enrolled = {WALK_NUMBER.sub("", walk) for walk in labels.walks[gallery]}
    for name in sorted(labels.probe_sets, key=lambda name: name not in enrolled):
        in_set = is_tested & (labels.sets == name)
        for view in _in_order(labels.views[in_set]):
            probes = np.flatnonzero(in_set & (labels.views == view))
            rounds.append(Round(name, gallery, probes, (gallery_view, view)))
    return rounds if len(gallery) else []


def _in_order(names: Array) -> list[str]:
    return sorted(set(names.tolist()), key=natural_key)
