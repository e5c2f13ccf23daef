"""The cross-view protocol, on walks whose "views" are only labels."""

import numpy as np
import pytest

from idspace import IdspaceError
from idspace.demo.walkers import simulate
from idspace.evaluation import evaluate
from idspace.evaluation.cross_view import cross_view
from idspace.evaluation.splits import Labels

VIEWS = "000", "018", "108"
WALKS = "cl-01", "nm-01", "nm-02"


@pytest.fixture(scope="module")
def tree(tmp_path_factory):
    """Ten people. In the coat at view 108, the last two have changed places."""
    root = tmp_path_factory.mktemp("tree")
    for person in range(10):
        for take, (walk, view) in enumerate((walk, view) for walk in WALKS for view in VIEWS):
            shown = 17 - person if person > 7 and (walk, view) == ("cl-01", "108") else person
            simulate(shown, take, 2.6, 30).write_bvh(root / f"{person + 1}" / walk / f"{view}.bvh")
    return root


def test_the_layout_of_casia_b_gives_its_standard_split():
    walks = [f"{name}-0{n}" for name, count in (("bg", 2), ("cl", 2), ("nm", 6)) for n in range(1, count + 1)]
    rows = [
        (f"{person:03}", walk, str(view)) for person in range(1, 125) for walk in walks for view in (0, 18)
    ]
    people, walks, views = np.transpose(rows)
    blank = np.full(len(rows), "")
    (trial,) = cross_view(Labels(people, blank, blank, views, walks, np.random.default_rng(0)))

    assert trial.pretrains and set(people[trial.training].astype(int)) == set(range(1, 75))
    probed = {"bg": {"bg-01", "bg-02"}, "cl": {"cl-01", "cl-02"}, "nm": {"nm-05", "nm-06"}}
    assert len(trial.rounds) == 3 * 2 * 2
    for name, gallery, probes, (gallery_view, probe_view) in trial.rounds:
        assert set(people[gallery].astype(int)) == set(people[probes].astype(int)) == set(range(75, 125))
        assert (set(walks[gallery]), set(walks[probes])) == ({f"nm-0{n}" for n in (1, 2, 3, 4)}, probed[name])
        assert (set(views[gallery]), set(views[probes])) == ({gallery_view}, {probe_view})


def test_a_tree_gives_the_tables_and_the_heat_map(tree, tmp_path, run):
    words = "evaluate", tree, "--protocol", "cross-view", "--save", tmp_path, "--report", tmp_path / "r.html"
    done = run(*words)
    assert done.status == 0 and "Rank-1 by probe view" in done.out
    assert (tmp_path / "views.csv").read_text().splitlines() == [
        "Method,Probes,0,18,108,Mean",
        "default,nm,100.0,100.0,100.0,100.0",
        "default,cl,100.0,100.0,50.0,83.3",
    ]
    assert "18 & 100.0 & 100.0 & 50.0" in (tmp_path / "views-cl.tex").read_text()
    assert "Across views: cl" in (tmp_path / "r.html").read_text()
    assert run(*words).status == 0  # it knows its own files again


def test_manifests_give_the_mean_over_pairs_of_different_views(tree, tmp_path, run):
    for name, walk in (("gallery", "nm-01"), ("coat", "cl-01")):
        paths = sorted(tree.glob(f"*/{walk}/*.bvh"))
        # A spreadsheet has dropped the zeros of the probes' views.
        lines = [
            f"{path};{path.parts[-3]};{int(path.stem) if name == 'coat' else path.stem}" for path in paths
        ]
        (tmp_path / f"{name}.csv").write_text("\n".join(["Path;Person;View", *lines]))
    words = tmp_path / "gallery.csv", "--probe", tmp_path / "coat.csv", "--protocol", "cross-view", "--json"
    figures = run("evaluate", *words).records[0]["sets"]["coat"]
    assert figures["views"]["108"] == {"0": 1, "18": 1, "108": 0.8}
    assert figures["rank1"] == pytest.approx((4 * 1 + 2 * 0.8) / 6)


def test_kernel_methods_train_on_the_same_people(tree):
    (result,) = evaluate(tree, methods=["klda"], protocol="cross-view:train=7").results
    assert {tuple(matrix.people) for matrix in result.matrices} == {("10", "8", "9")}
    assert result.figures["sets"]["nm"]["rank1"] == 1


def test_recordings_without_views_are_refused(walks):
    with pytest.raises(IdspaceError, match="view column"):
        evaluate(walks.enrolled, protocol="cross-view")
