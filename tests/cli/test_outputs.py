"""An output replaces only an earlier output of its own type, and names in it stay harmless text."""

import shutil
from xml.etree import ElementTree

import pytest
from PIL import Image

HOSTILE = "a\x1b[2J\x07\u202eb"


@pytest.fixture
def folder(gallery, walks, tmp_path, monkeypatch):
    """The working folder, with a gallery, walks, a manifest and a score file."""
    monkeypatch.chdir(tmp_path)
    shutil.copytree(walks.enrolled, "walks")
    rows = [f"{path.relative_to(tmp_path)},{path.parent.name}\n" for path in tmp_path.glob("walks/*/*")]
    (tmp_path / "sets.csv").write_text("path,person\n" + "".join(rows))
    (tmp_path / "theirs.csv").write_text("probe_subject_id,bio_ref_subject_id,score\na,a,0.9\na,b,0.1\n")
    Image.radial_gradient("L").save("photo.png")
    shutil.copy(gallery.path, "gallery.png")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "victim"),
    [
        ("evaluate walks --report gallery.db", "gallery.db"),
        ("evaluate walks --scores gallery.db", "gallery.db"),
        ("evaluate sets.csv --scores sets.csv", "sets.csv"),
        ("evaluate sets.csv --save .", "sets.csv"),
        ("evaluate walks --scores theirs.csv", "theirs.csv"),
        ("evaluate walks --report walks/ana/0.bvh", "walks/ana/0.bvh"),
        ("scores theirs.csv --report theirs.csv", "theirs.csv"),
        ("inspect walks/ana --picture gallery.png", "gallery.png"),
        ("inspect walks/ana --picture photo.png", "photo.png"),
        ("inspect photo.png --kind face --picture photo.png", "photo.png"),
    ],
)
def test_other_files_are_never_replaced(run, folder, command, victim):
    before = (folder / victim).read_bytes()
    done = run(*command.split())
    assert done.status == 2
    assert victim in done.err.splitlines()[-1]
    assert (folder / victim).read_bytes() == before


def test_the_score_files_of_several_results_replace_nothing_else(run, folder):
    shutil.copy("gallery.db", "s-ball.csv")
    assert (
        run("evaluate", "walks", "--method", "default", "--method", "ball", "--scores", "s.csv").status == 2
    )
    assert (folder / "s-ball.csv").read_bytes() == (folder / "gallery.db").read_bytes()


@pytest.mark.parametrize(
    "command",
    [
        "evaluate walks --protocol open --report r.html --scores s.csv --save saved",
        *(f"inspect walks/ana/0.bvh --picture p.{ending}" for ending in ("png", "jpg", "svg", "pdf")),
    ],
)
def test_an_earlier_output_is_replaced(run, folder, command):
    assert [run(*command.split()).status for _ in range(2)] == [0, 0]


def test_an_earlier_picture_is_kept_while_it_is_an_input(run, folder):
    run("inspect", "walks/ana/0.bvh", "--picture", "p.png")
    done = run("inspect", "p.png", "--kind", "face", "--picture", "p.png")
    assert (done.status, "the command reads this file" in done.err) == (2, True)


def test_control_characters_reach_neither_the_terminal_nor_a_file(run, folder):
    shutil.copy("walks/ana/0.bvh", f"{HOSTILE}.bvh")
    shutil.copy("theirs.csv", f"{HOSTILE}.csv")
    (folder / "walks" / "ana" / f"{HOSTILE}.bvh").write_text("broken")
    (folder / "walks" / "ana" / f"{HOSTILE}.txt").write_text("notes")
    shown = [
        run("inspect", f"{HOSTILE}.bvh", "--picture", "p.svg"),
        run("identify", "gallery.db", f"{HOSTILE}.bvh", "walks/ana"),
        run("scores", f"{HOSTILE}.csv", "--save", "saved", "--report", "r.html"),
        run("remove", "gallery.db", "--recording", HOSTILE),
    ]
    written = [folder / "p.svg", folder / "r.html", *(folder / "saved").iterdir()]
    texts = [done.out + done.err for done in shown] + [path.read_text() for path in written]
    assert not set("\x1b\x07\u202e") & set("".join(texts))
    for path in ("p.svg", "saved/det.svg"):
        assert "a\\x1b[2J" in "".join(ElementTree.parse(path).getroot().itertext())
