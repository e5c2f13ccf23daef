"""Score files: their forms, their labels, and which way their scores run."""

import csv

import numpy as np
import pytest

from idspace import InputError
from idspace.evaluation import evaluate_scores
from idspace.io import read_scores, write_scores
from idspace.notes import collecting_notes

BOB = "probe_subject_id,bio_ref_subject_id,score\n"


def saved(tmp_path, text):
    (tmp_path / "scores").write_text(text, encoding="utf-8")
    return tmp_path / "scores"


@pytest.mark.parametrize(
    "labels",
    ["1 -1", "+1 0", "1.0 0.0", "True False", "genuine Imposter", "target non-target", "same different"],
)
@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("", "{label} {score}"),
        ("", "{score}\t{label}"),
        ("", "{label},{score}"),
        ("", "{label}, {score}"),
        ("label score\n", "{label} {score}"),
        ("Score;Label;Camera\n", "{score};{label};left"),
    ],
)
def test_labels_and_layouts(tmp_path, labels, header, line):
    genuine, impostor = labels.split()
    rows = [line.format(label=genuine, score=0.9), line.format(label=impostor, score=-0.25)]
    scores = read_scores(saved(tmp_path, header + "\n".join(rows)))
    assert (scores.score.tolist(), scores.genuine.tolist()) == ([0.9, -0.25], [True, False])


@pytest.mark.parametrize(
    "text",
    [
        BOB + 'a,a,"1,500"\na,b,900.5\n',
        BOB.replace(",", ";") + "a;a;1.500\na;b;900,5\n",
        "1 1,500\n-1 900.5\n",
        "a a p 1500\nb a p 900,5\n",
    ],
)
def test_other_numbers_show_what_a_separator_is(tmp_path, text):
    assert read_scores(saved(tmp_path, text)).score.tolist() == [1500, 900.5]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (BOB + 'a,a,"1,500"\na,b,900\n', "line 2 is '1,500', where the comma could be"),
        (BOB.replace(",", ";") + "a;a;1.500\na;b;900\n", "where the point could be"),
        ("1 0.9\n2 0.1\n", "label on line 2 is '2'"),
        ("1 0.9\n0 0.1\n-1 0.2\n", "both 0 and -1"),
    ],
)
def test_what_could_be_either_is_refused(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read_scores(saved(tmp_path, text))


def two_normals(tmp_path, genuine_mean):
    random = np.random.default_rng(0)
    lines = [f"1 {score}" for score in random.normal(genuine_mean, size=2000)]
    lines += [f"-1 {score}" for score in random.normal(0, size=2000)]
    return saved(tmp_path, "\n".join(lines))


@pytest.mark.parametrize(("gap", "eer"), [(4, 0.023), (0.5, 0.401)])
def test_distances_need_their_option(tmp_path, gap, eer):
    path = two_normals(tmp_path, -gap)
    assert "give --distances" in evaluate_scores(path).results[0].error
    assert evaluate_scores(path, distances=True).results[0].figures["eer"] == pytest.approx(eer, abs=0.015)
    assert "drop --distances" in evaluate_scores(two_normals(tmp_path, gap), distances=True).results[0].error


@pytest.mark.parametrize("distances", [False, True])
def test_a_system_that_guesses_is_not_refused(tmp_path, distances):
    (result,) = evaluate_scores(two_normals(tmp_path, 0), distances=distances).results
    assert result.figures["eer"] == pytest.approx(0.5, abs=0.02)


def test_a_failure_stays_the_worst_score_among_distances(tmp_path):
    scores = read_scores(saved(tmp_path, "1 0.1\n1 nan\n-1 inf\n-1 0.7\n"), distances=True)
    assert scores.score.tolist() == [-0.1, -np.inf, -np.inf, -0.7]


def test_attacks_are_not_impostors(tmp_path):
    path = saved(
        tmp_path, "probe_attack_type," + BOB + ",a,a,0.9\nNone,a,b,0.1\nprint,a,b,0.95\nmask,a,a,0\n"
    )
    with collecting_notes() as notes:
        (result,) = evaluate_scores(path).results
    assert [part.tolist() for part in result.pairs] == [[0.9], [0.1]]
    assert notes == ["scores: left out the rows that have a probe_attack_type: 2"]


def test_names_that_look_the_same_are_one_and_near_twins_are_noted(tmp_path):
    path = saved(tmp_path, BOB + "Ann Lee,Ann\xa0Lee,0.9\nZo\xeb,Zoe\u0308,0.8\n007,7,0.1\n")
    with collecting_notes() as notes:
        assert read_scores(path).genuine.tolist() == [True, True, False]
    assert notes == ["'007' and '7' are counted as two people"]


def test_what_we_write_has_the_probe_key_that_bob_needs(tmp_path):
    write_scores(tmp_path / "a.csv", read_scores(saved(tmp_path, "a a p1 0.9\nb a p1 0.1\n")))
    with (tmp_path / "a.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["probe_template_id", "probe_subject_id", "bio_ref_subject_id", "score", "probe_key"],
            ["p1", "a", "a", "0.9", "p1"],
            ["p1", "a", "b", "0.1", "p1"],
        ]
