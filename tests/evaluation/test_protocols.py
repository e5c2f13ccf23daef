import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from idspace.evaluation.protocols import PROTOCOLS
from idspace.evaluation.splits import Labels

SIZES = st.lists(st.integers(1, 14), min_size=4, max_size=8)


def trials(name, sizes, sessions=1, **parameters):
    people = np.repeat([f"p{n}" for n in range(len(sizes))], sizes)
    labels = Labels(
        people,
        (np.arange(len(people)) % sessions).astype(str),
        *np.full((3, len(people)), ""),
        np.random.default_rng(0),
    )
    return labels, list(PROTOCOLS[name](labels, **parameters))


@pytest.mark.parametrize("name", sorted(set(PROTOCOLS) - {"probes", "cross-view"}))
@given(sizes=SIZES, sessions=st.integers(1, 3))
def test_a_probe_is_never_trained_on_or_enrolled(name, sizes, sessions):
    for trial in trials(name, sizes, sessions)[1]:
        for _, gallery, probes, _ in trial.rounds:
            assert not set(probes) & {*gallery, *trial.training, *trial.unlabelled}


@pytest.mark.parametrize("name", ["sessions", "open", "unseen"])
@given(sizes=st.lists(st.integers(3, 9), min_size=4, max_size=8))
def test_a_persons_session_stays_on_one_side(name, sizes):
    labels, found = trials(name, sizes, sessions=3)
    for ((_, gallery, probes, _),) in (trial.rounds for trial in found):
        sides = [
            set(zip(labels.people[side], labels.sessions[side], strict=True)) for side in (gallery, probes)
        ]
        assert not sides[0] & sides[1]


@given(sizes=SIZES)
def test_everyone_with_two_recordings_has_each_probed_once(sizes):
    labels, found = trials("recordings", sizes)
    probed = [index for trial in found for index in trial.rounds[0].probes]
    assert sorted(probed) == np.flatnonzero(np.repeat(sizes, sizes) > 1).tolist()
    assert all(set(labels.people[trial.training]) == set(labels.people) for trial in found)


def test_the_mmc_protocol_is_three_by_ten_folds_of_people_with_ten_samples():
    labels, found = trials("mmc", [30, 15, 9])
    assert [(len(trial.training), len(trial.rounds)) for trial in found] == [(15, 10)] * 3
    assert {(len(each.gallery), len(each.probes)) for trial in found for each in trial.rounds} == {(27, 3)}
    assert "p2" not in labels.people[found[0].training]


def test_the_mkfd_protocol_draws_n_a_person_ten_times():
    labels, found = trials("mkfd", [6, 6, 6], n=2)
    assert len({tuple(trial.training) for trial in found}) == 10
    assert all(
        np.unique(labels.people[trial.training], return_counts=True)[1].tolist() == [2] * 3 for trial in found
    )


def test_unseen_people_are_not_trained_on_and_an_open_set_has_strangers():
    labels, found = trials("unseen", [4] * 6)
    assert all(not set(labels.people[t.training]) & set(labels.people[t.rounds[0].probes]) for t in found)
    labels, found = trials("open", [4] * 6)
    assert all(
        len(set(labels.people[t.rounds[0].probes]) - set(labels.people[t.training])) == 2 for t in found
    )
