import shutil

import numpy as np
import pytest
from helpers import write_walks

from idspace import Gallery, IdspaceError, Recording
from idspace.demo.video import walker_masks
from idspace.evaluation import evaluate, evaluate_scores
from idspace.io import write_scores
from idspace.kinds import get_kind
from idspace.kinds.silhouette.features import BodyBands
from idspace.recognition.method_names import method_names


@pytest.mark.parametrize("method", ["default", "maksda", "mmc-paper"])
def test_evaluate_gives_the_scores_that_a_gallery_gives(gallery, walks, method):
    gallery.train(method)
    delivered = np.array(
        [
            [c.score for c in sorted(r.candidates, key=lambda c: c.person)]
            for r in gallery.identify(walks.new, top=6)
        ]
    )
    (block,) = evaluate(walks.enrolled, [walks.new], methods=[method]).results[0].matrices
    np.testing.assert_allclose(block.scores / block.scores.min(), delivered / delivered.min(), atol=1e-3)


@pytest.mark.filterwarnings("ignore:Newton")
def test_with_shuffled_labels_every_method_is_at_chance(tmp_path):
    paths = sorted(
        write_walks(tmp_path, {f"p{n}": n for n in range(8)}, range(8), seconds=2.5).rglob("*.bvh")
    )
    labels = np.random.default_rng(0).permutation(len(paths)) % 8
    (tmp_path / "all.csv").write_text(
        "path,person\n" + "".join(f"{path},{label}\n" for path, label in zip(paths, labels, strict=True))
    )
    results = evaluate(
        tmp_path / "all.csv", methods=method_names(get_kind("motion")), protocol="recordings:folds=2"
    ).results
    assert {
        r.method: r.error or r.figures["rank1"] for r in results if r.error or r.figures["rank1"] > 0.27
    } == {}


def test_it_repeats_and_computes_features_once(monkeypatch):
    masks = {
        f"p{n}": [np.array(list(walker_masks(n, take, (120, 90), 1))) for take in range(2)] for n in range(3)
    }
    calls, blocks = [], BodyBands.blocks
    monkeypatch.setattr(BodyBands, "is_row_wise", False)  # so that each recording has a call of its own
    monkeypatch.setattr(BodyBands, "blocks", lambda *arguments: calls.append(1) or blocks(*arguments))
    first, second = (evaluate(masks, methods=["default", "pcalda", "klda"]).results for _ in range(2))
    assert len(calls) == 2 * 6 * 2  # in each run, of each recording and of its augmented copies
    assert all(np.array_equal(a.matrix[0], b.matrix[0]) for a, b in zip(first, second, strict=True))


def test_duplicates_are_reported_and_failures_count_as_wrong(walks, tmp_path):
    probes = shutil.copytree(walks.new, tmp_path / "probes")
    shutil.copy(walks.enrolled / "ana" / "0.bvh", probes / "ana")
    (probes / "ben" / "7.bvh").write_text("broken")
    evaluation = evaluate(walks.enrolled, [probes, walks.new])
    figures = evaluation.results[0].figures
    assert "0.bvh is a duplicate of" in evaluation.notes[0]
    assert "7.bvh: no MOTION" in evaluation.failures[0]
    assert [figures["sets"][name]["rank1"] for name in ("probes", "new")] == pytest.approx([5 / 6, 1])
    assert (figures["failed"], figures["rank1"]) == pytest.approx((1 / 12, 11 / 12))


def test_one_session_in_several_spellings_is_one_session(walks):
    paths = sorted(walks.enrolled.rglob("*.bvh"))
    for spellings in (["1", "1.0", "01"], ["Day 1", "day\u00a01", "DAY 1"]):
        recordings = [Recording(path, path.parent.name, spellings[int(path.stem)]) for path in paths]
        assert evaluate(recordings).protocol == "recordings"


def test_sweeps_vary_the_method_or_the_protocol(walks):
    results = evaluate(
        walks.enrolled,
        methods=["default", "maksda"],
        protocol="mkfd:n=1,runs=1",
        sweeps={"k1": [1, 3], "n": [1, 2]},
    ).results
    assert [r.label for r in results] == [
        "default [n=1]",
        "default [n=2]",
        "maksda [k1=1]",
        "maksda [k1=3]",
        "maksda [n=1]",
        "maksda [n=2]",
    ]
    assert [len(r.matrix[0]) for r in results[:2]] == [12, 6]
    with pytest.raises(IdspaceError, match="has the parameter 'k9'"):
        evaluate(walks.enrolled, sweeps={"k9": [1]})


def test_runs_that_see_the_probes_are_marked(walks):
    results = evaluate(walks.enrolled, [walks.new], methods=["klda", "ksda"], transductive=True).results
    assert [(r.label, r.figures["probes_as_unlabeled"]) for r in results] == [
        ("klda", False),
        ("ksda", False),
        ("ksda (sees probes)", True),
    ]


def test_the_open_set_protocol_sets_the_threshold_that_a_gallery_sets(walks, tmp_path):
    (matrix,) = evaluate(walks.enrolled, protocol="open:runs=1").results[0].matrices
    enrolled = [path for name in matrix.people for path in (walks.enrolled / name).iterdir()]
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll([Recording(path, path.parent.name) for path in enrolled if str(path) not in matrix.probes])
    assert gallery.identify(matrix.probes[0])[0].threshold == pytest.approx(matrix.thresholds[0])


def test_the_open_set_protocol_measures_the_stated_threshold(walks):
    figures = evaluate(walks.enrolled, protocol="open").results[0].figures
    assert figures["named"] > 0.8
    assert figures["fpir"] < 0.1


def test_written_scores_give_the_same_figures_in_every_format(walks, tmp_path):
    result = evaluate(walks.enrolled, methods=["ball:"], protocol="mkfd:n=1,runs=1").results[0]
    write_scores(tmp_path / "a.csv", scores := result.comparisons())
    lines = {"two": "{1} {0}", "four": "{3} {2} {4} {0}", "five": "{3} model {2} {4} {0}"}
    for name, line in lines.items():
        rows = zip(scores.score, 2 * scores.genuine - 1, *scores[2:], strict=True)
        (tmp_path / name).write_text("# comment\n" + "\n".join(line.format(*row) for row in rows))
    for read in evaluate_scores(*(tmp_path / name for name in ("a.csv", *lines))).results:
        assert [read.figures[key] for key in ("eer", "auc", "map")] == [
            result.figures[key] for key in ("eer", "auc", "map")
        ]
        assert read.figures.get("rank1") == (None if read.method == "two" else result.figures["rank1"])
