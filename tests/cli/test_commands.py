import shutil
import subprocess
import sys

import numpy as np
import pytest
from helpers import IDSPACE, PEOPLE
from PIL import Image
from skimage.data import astronaut

from idspace.demo.video import filmed, walker_masks, write_video


def test_a_bad_file_gets_one_line_and_the_others_go_on(run, walks, tmp_path):
    folder = shutil.copytree(walks.enrolled, tmp_path / "walks")
    (folder / "ana" / "bad.bvh").write_text("HIERARCHY")
    done = run("enroll", tmp_path / "g.db", folder)
    assert done.status == 1
    assert done.err == f"{folder / 'ana' / 'bad.bvh'}: no MOTION section with Frames and Frame Time\n"
    assert "Enrolled 18 recordings of 6 people" in done.out
    assert run("list", tmp_path / "g.db", "--json").records == [
        {"person": name, "recordings": 3} for name in PEOPLE
    ]


def test_identify_prints_a_line_for_each_recording_in_order(run, gallery, walks):
    done = run(
        "identify",
        gallery.path,
        walks.new / "ben",
        "missing.bvh",
        walks.strangers / "s100",
        "--json",
        "--top",
        2,
    )
    assert done.status == 1
    assert [(r["person"], len(r["candidates"]), r["error"]) for r in done.records] == [
        ("ben", 2, None),
        (None, 0, "No such file or directory"),
        (None, 2, None),
    ]
    assert "is an estimate" in done.err
    assert "unknown" in run("identify", gallery.path, walks.strangers).out


def test_verify_says_yes_only_if_all_match(run, gallery, walks):
    assert run("verify", gallery.path, "ana", walks.new / "ana").status == 0
    done = run("verify", gallery.path, "ana", walks.new / "ana", walks.new / "ben", "--json")
    assert done.status == 3
    assert [list(record) for record in done.records] == [
        ["recording", "match", "score", "threshold", "error", "reason"]
    ] * 2
    assert run("verify", gallery.path, "ana", "missing.bvh").status == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("list none.db", "no such gallery"),
        ("identify none.db {new}", "no such gallery"),
        ("enroll none.db missing", "missing: No such file"),
        ("enroll none.db {new}/ana", "no person is given"),
        ("enroll no/folder.db {new}", "cannot create"),
        ("enroll {gallery} {new} --kind face", "holds motion recordings"),
        ("enroll {gallery} {new} --unit furlong", "unknown unit"),
        ("verify {gallery} zed {new}", "'zed' is not enrolled"),
        ("remove {gallery} zed", "holds no 'zed'"),
        ("evaluate {new}", "nobody with enough recordings"),
        ("evaluate {new} --protocol probes", "needs --probe"),
        ("evaluate {new} --report no/report.html", "folder does not exist"),
        ("scores {new}/ana/7.bvh", "2, 4 or 5 columns"),
        ("inspect {new}/ana --picture a.xyz", "must end in one of"),
        ("demo {new}", "holds other files"),
    ],
)
def test_nothing_done_is_status_2_with_the_cause(run, gallery, walks, tmp_path, monkeypatch, words, cause):
    monkeypatch.chdir(tmp_path)
    done = run(*words.format(gallery=gallery.path, new=walks.new).split())
    assert (done.status, cause in done.err) == (2, True), done.err
    assert not (tmp_path / "none.db").exists()


@pytest.mark.parametrize("name", ["007", "NA", "-1", "Zoë", "[bold]x", "a'; DROP TABLE recordings"])
def test_a_name_stays_exactly_as_given(run, walks, tmp_path, name):
    run("enroll", tmp_path / "g.db", walks.enrolled / "ana", "--person", name)
    assert run("identify", tmp_path / "g.db", walks.new / "ana", "--json").records[0]["person"] == name
    assert name in run("list", tmp_path / "g.db").out
    assert run("remove", tmp_path / "g.db", name).status == 0


def test_evaluate_writes_scores_that_the_scores_command_reads(run, walks, tmp_path):
    words = ["--method", "default", "--method", "ball", "--json", "--scores"]
    evaluated = run(
        "evaluate", walks.enrolled, *words, tmp_path / "s.csv", "--save", tmp_path / "saved"
    ).records
    done = run(
        "scores",
        tmp_path / "s-default.csv",
        tmp_path / "s-ball.csv",
        "--json",
        "--report",
        tmp_path / "r.html",
    )
    assert [(r["rank1"], r["eer"]) for r in done.records] == [(r["rank1"], r["eer"]) for r in evaluated]
    assert (tmp_path / "saved" / "det.svg").exists()
    assert "s-ball.csv" in (tmp_path / "r.html").read_text()


def test_inspect_shows_an_inferred_unit(run, walks):
    assert "unit cm (inferred), up y" in run("inspect", walks.new / "ana").out


@pytest.mark.parametrize("kind", ["motion", "silhouette", "gei", "face"])
def test_inspect_draws_good_and_bad_recordings(run, walks, tmp_path, kind):
    good = {"motion": walks.new / "ana" / "7.bvh", "silhouette": tmp_path / "a.mp4"}.get(
        kind, tmp_path / "a.png"
    )
    masks = list(walker_masks(0, 0, passes=1))
    write_video(tmp_path / "a.mp4", filmed(masks))
    Image.fromarray(astronaut() if kind == "face" else masks[50]).save(tmp_path / "a.png")
    (bad := tmp_path / f"bad{good.suffix}").write_text("broken")
    assert run("inspect", good, bad, "--kind", kind, "--picture", tmp_path / "out.png").status == 1
    top, bottom = np.array_split(np.asarray(Image.open(tmp_path / "out.png").convert("L")) < 200, 2)
    assert top.sum() > 2 * bottom.sum() > 0


@pytest.mark.slow
def test_the_demo_names_its_walkers_and_can_run_again(run, tmp_path):
    run("demo", tmp_path / "demo")
    done = run("demo", tmp_path / "demo")
    answers = [line.split()[:2] for line in done.out.splitlines() if line.startswith("new")]
    assert done.status == 0
    assert [answer for _, answer in answers[:5]] == ["unknown", "walker-a", "walker-b", "yes", "walker-a"]
    assert "simulated" in done.out.splitlines()[0]
    assert (tmp_path / "demo" / "report.html").exists()


@pytest.mark.parametrize(
    ("words", "method", "heavy"),
    [
        ("list {gallery}", "default", "numpy"),
        ("identify {gallery} {new}", "maksda", "sklearn"),
        ("enroll {gallery} {new}", "default", "scipy"),
    ],
)
def test_quick_commands_do_not_load_heavy_libraries(gallery, walks, words, method, heavy):
    gallery.train(method)
    words = words.format(gallery=gallery.path, new=walks.new).split()
    done = subprocess.run(
        [sys.executable, "-X", "importtime", *IDSPACE[1:], *words], capture_output=True, text=True, check=True
    )
    assert f" {heavy}\n" not in done.stderr
