"""A simulated site adds the same change to everyone's features."""

import numpy as np
import pytest

from idspace import IdspaceError
from idspace.arrays import unit
from idspace.recognition.references import MeanReferences
from idspace.recognition.sites import fit_site

PEOPLE = 30


def outcome(recorded, change):
    """Rank-1 and the strangers let in, before and after learning the site from `recorded` people."""
    results = []
    for seed in range(20):
        random = np.random.default_rng(seed)
        everyone, site = random.normal(size=(400, 40)), change * random.normal(size=40)
        references = MeanReferences({str(person): unit(everyone[person])[None] for person in range(PEOPLE)})

        def probes(people, everyone=everyone, site=site, random=random):
            return list(unit(everyone[people] + site + 1.2 * random.normal(size=(len(people), 40)))[:, None])

        truth, (scale, shift) = np.arange(300) % PEOPLE, fit_site(references, probes(recorded))
        members, strangers = references.scores(probes(truth)), references.scores(probes(np.arange(100, 400)))
        threshold = np.quantile(strangers.max(axis=1), 0.95)
        results.append(
            [
                [
                    np.mean((members * a + b).argmax(axis=1) == truth),
                    np.mean((strangers * a + b).max(axis=1) > threshold),
                ]
                for a, b in ((1, 0), (scale, shift))
            ]
        )
    return np.mean(results, axis=0)


def test_many_people_at_a_site_remove_a_third_of_its_errors():
    (before, _), (after, _) = outcome(np.arange(60) % PEOPLE, change=1.5)
    assert 1 - after < 2 / 3 * (1 - before)


@pytest.mark.parametrize("change", [0, 1.5])
@pytest.mark.parametrize(
    "recorded",
    [[0], [0, 1, 50], list(range(8)), [0] * 40, [50] * 40, [0, 1] * 20, [50, 51] * 20, [0, *range(50, 90)]],
    ids=[
        "one",
        "three",
        "eight",
        "one member",
        "one stranger",
        "two members",
        "two strangers",
        "mostly strangers",
    ],
)
def test_a_poor_site_does_no_harm(recorded, change):
    before, after = outcome(recorded, change)
    assert after[0] >= before[0] - 0.005
    assert after[1] <= before[1] + 0.005


def test_a_site_is_stored_applied_to_single_probes_and_survives_retraining(gallery, walks, monkeypatch):
    monkeypatch.setattr(
        "idspace.recognition.sites._trust", lambda scores: 1
    )  # these walks have no site to find
    probe = walks.new / "ana"
    plain = gallery.identify(probe)
    assert len(gallery.adapt("hall", walks.new, walks.strangers).added) == 18
    assert gallery.identify(probe) == plain
    (adapted,) = gallery.identify(probe, site="hall")
    assert adapted.person == "ana"
    assert adapted.candidates != plain[0].candidates
    assert gallery.verify("ana", probe, site="hall")[0].score == pytest.approx(adapted.candidates[0].score)
    gallery.train("mmc-paper")
    assert gallery.identify(probe, site="hall")[0].candidates[0].person == "ana"
    assert len(gallery.remove(site="hall").removed) == 18
    with pytest.raises(IdspaceError, match="no site 'hall'"):
        gallery.identify(probe, site="hall")
