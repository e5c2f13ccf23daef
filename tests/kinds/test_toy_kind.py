"""A kind that is added through the public interface alone. A recording is a text file of pitches."""

from dataclasses import dataclass

import numpy as np
import pytest

import idspace
from idspace.evaluation import evaluate
from idspace.kinds import Features, Kind, Observation, Samples, register


@dataclass(frozen=True, eq=False)
class Chimes(Samples):
    pitches: np.ndarray  # (chimes, bells)


@dataclass(frozen=True, eq=False)
class Intervals(Features):
    power: float = 1.0

    def blocks(self, samples):
        return [np.diff(samples.pitches**self.power)]


class ChimeKind(Kind):
    name = "chime"
    samples_type = Chimes
    endings = frozenset({".chime"})

    def observe(self, recording, options):
        return [Observation(Chimes(np.loadtxt(recording.path, ndmin=2)))]

    def default_features(self):
        return Intervals()


@pytest.fixture
def chimes(tmp_path, monkeypatch):
    """`known` holds three recordings of each of twelve ringers, and `new` one of each and of a stranger."""
    monkeypatch.setattr("idspace.kinds._kinds", {})
    register(ChimeKind())
    random = np.random.default_rng(0)
    for person, habit in enumerate(random.uniform(1, 2, (13, 30))):
        for take, folder in enumerate(["new", *["known"] * 3 * (person < 12)]):
            (own := tmp_path / folder / f"p{person}").mkdir(parents=True, exist_ok=True)
            np.savetxt(own / f"{take}.chime", habit + random.normal(0, 0.05, (4, 30)))
    return tmp_path


@pytest.mark.parametrize("method", ["default", "klda:power=2", "mmc-paper"])
def test_it_enrolls_and_identifies(chimes, method):
    change = idspace.Gallery(chimes / "g.db").enroll(chimes / "known", method=method)
    assert (len(change.added), change.unchanged, change.failures) == (36, [], [])
    reopened = idspace.Gallery(chimes / "g.db")
    assert reopened.settings()["kind"] == "chime"
    assert [result.person for result in reopened.identify(chimes / "new")] == [
        *(f"p{n}" for n in range(12)),
        None,
    ]


def test_it_is_evaluated(chimes):
    results = evaluate(chimes / "known", methods=["default", "maksda"], sweeps={"power": [1, 2]}).results
    assert [result.figures["rank1"] for result in results] == [1] * 4


def test_with_one_person_and_no_stranger_distance_it_names_nobody(chimes):
    gallery = idspace.Gallery(chimes / "g.db")
    gallery.enroll(chimes / "known" / "p0", person="p0")
    assert {result.person for result in gallery.identify(chimes / "new")} == {None}


def test_a_built_in_kind_cannot_be_replaced():
    with pytest.raises(idspace.IdspaceError, match="built-in"):
        register(type("Other", (ChimeKind,), {"name": "face"})())
