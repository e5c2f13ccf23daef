"""Accuracy on real data, through `Gallery`. Each floor is a little under the figure in docs/results.md."""

import csv
from dataclasses import replace

import numpy as np
import pytest

from idspace import Gallery, Recording
from idspace.evaluation import evaluate
from idspace.io import read_motion


def rows_of(manifest):
    with manifest.open(newline="") as lines:
        return list(csv.DictReader(lines))


def enrolled(tmp_path, manifest, kind):
    gallery = Gallery(tmp_path / "gallery.db")
    assert not gallery.enroll(manifest, kind=kind).failures
    return gallery


def percentages(gallery, manifest, site=None):
    """Of members, those ranked first and those named; of strangers, those given a name."""
    members, first, named, let_in = gallery.people(), [], [], []
    for row, answer in zip(rows_of(manifest), gallery.identify(manifest, site=site), strict=True):
        if row["person"] in members:
            first.append([candidate.person for candidate in answer.candidates[:1]] == [row["person"]])
            named.append(answer.person == row["person"])
        else:
            let_in.append(answer.person is not None)
    return {
        "rank1": 100 * np.mean(first),
        "named": 100 * np.mean(named),
        "strangers": 100 * np.mean(let_in) if let_in else None,
    }


@pytest.mark.parametrize(
    ("data", "kind", "trial", "floor"),
    [
        ("cmu", "motion", "two-rest", 97),
        ("santos", "motion", "day1-day2", 97),
        pytest.param("kinect", "motion", "three-rest", 92, marks=pytest.mark.slow),
        pytest.param("casia-a", "silhouette", "oneway-back", 97, marks=pytest.mark.slow),
        pytest.param("kth", "silhouette", "outdoors-indoors", 68, marks=pytest.mark.slow),
        pytest.param("orl", "face", "three0-rest", 97, marks=pytest.mark.slow),
        pytest.param("yale", "face", "five-rest", 93, marks=pytest.mark.slow),
    ],
)
def test_rank_1(shared, tmp_path, data, kind, trial, floor):
    gallery = enrolled(tmp_path, shared(data) / f"enroll-{trial.split('-')[0]}.csv", kind)
    assert percentages(gallery, shared(data) / f"probe-{trial}.csv")["rank1"] >= floor


@pytest.mark.parametrize(
    ("data", "kind", "trial", "floor"),
    [
        ("santos", "motion", "open-day2", 58),
        pytest.param("orl", "face", "open0-rest", 94, marks=pytest.mark.slow),
        ("lfw-vectors", "vector", "three-rest", 93),
    ],
)
def test_members_are_named_and_strangers_are_not(shared, tmp_path, data, kind, trial, floor):
    gallery = enrolled(tmp_path, shared(data) / f"enroll-{trial.split('-')[0]}.csv", kind)
    measured = percentages(gallery, shared(data) / f"probe-{trial}.csv")
    assert measured["named"] >= floor
    assert measured["strangers"] <= 2


@pytest.mark.slow
def test_wild_and_noisy_markers(shared, tmp_path):
    gallery = enrolled(tmp_path, shared("santos") / "enroll-day1.csv", "motion")
    rows = rows_of(shared("santos") / "probe-day1-day2.csv")[::2]
    walks, random = [read_motion(shared("santos") / row["path"]) for row in rows], np.random.default_rng(0)

    def answers(change):
        found = gallery.identify([replace(walk, positions=change(walk.positions.copy())) for walk in walks])
        return np.array([(answer.candidates[0].person, answer.person or "") for answer in found])

    def with_a_wild_point(positions):
        positions[random.integers(len(positions)), random.integers(6), random.integers(3)] += 0.3
        return positions

    truth, clean = np.array([[row["person"]] for row in rows]), answers(lambda positions: positions)
    np.testing.assert_array_equal(answers(with_a_wild_point), clean)
    for change in (lambda each: each + random.normal(0, 0.002, each.shape), lambda each: each.round(2)):
        rank1, named = (answers(change) == truth).mean(axis=0)
        assert rank1 > 0.92 and named >= (clean == truth)[:, 1].mean() / 2


@pytest.mark.slow
def test_silhouettes_across_views_shoes_and_surfaces(shared, tmp_path):
    gallery = enrolled(tmp_path, shared("usf") / "enroll-gallery.csv", "silhouette")
    probe_sets = sorted(shared("usf").glob("probe-gallery-?.csv"))
    rank1 = {probes.stem[-1]: percentages(gallery, probes)["rank1"] for probes in probe_sets}
    assert np.mean(list(rank1.values())) >= 69

    on_concrete = shared("usf") / "probe-gallery-F.csv"
    gallery.adapt("concrete", on_concrete)
    assert percentages(gallery, on_concrete, site="concrete")["rank1"] >= rank1["F"] + 8


@pytest.mark.slow
def test_a_coat_at_the_side_view(shared, tmp_path):
    folder = shared("casia-b", only="-090.")
    gallery = enrolled(tmp_path, folder / "enroll-side.csv", "silhouette")
    assert percentages(gallery, folder / "probe-side-coat.csv")["rank1"] >= 60


@pytest.mark.slow
def test_pretraining_across_views(shared):
    """Twelve people of `casia-a` train, and the other eight are probed from the other two views."""
    recordings = []
    for row in rows_of(shared("casia-a") / "all.csv"):
        view, walk = row["session"].split("_")
        recordings.append(
            Recording(shared("casia-a") / row["path"], row["person"], walk, columns={"view": view})
        )
    (result,) = evaluate(recordings, kind="silhouette", protocol="cross-view:gallery=2").results
    assert 100 * result.figures["rank1"] >= 65


@pytest.mark.slow
def test_with_the_networks_on_ordinary_photos(with_networks, shared, tmp_path):
    gallery = Gallery(tmp_path / "gallery.db")
    assert len(gallery.enroll(shared("lfw") / "enroll-three.csv", kind="face").people) == 100
    measured = percentages(gallery, shared("lfw") / "probe-three-rest.csv")
    assert (measured["rank1"] >= 98, measured["named"] >= 95, measured["strangers"] <= 2) == (
        True,
        True,
        True,
    )


def test_with_the_networks_in_hard_light(with_networks, shared, tmp_path):
    gallery = enrolled(tmp_path, shared("yale") / "enroll-five.csv", "face")
    assert percentages(gallery, shared("yale") / "probe-five-rest.csv")["rank1"] >= 98
