"""The manual's examples give the outputs that it shows, its reference is current, and its links work."""

import re
import shutil
from contextlib import chdir
from itertools import zip_longest

import pytest
from manual_examples import EXAMPLE, PAGES, ROOT, lines_agree, output_of_command, with_real_outputs
from manual_reference import reference

from idspace.demo.files import write_files

CODE_BLOCK = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
LOCAL_LINK = re.compile(r"\]\(([\w./-]*)(?:#([\w-]+))?\)")
PAGES_WITH_EXAMPLES = [page for page in PAGES if EXAMPLE.search(page.read_text("utf-8"))]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def prose_of(page):
    return CODE_BLOCK.sub("", page.read_text("utf-8"))


def anchors_of(page):
    """The anchors that GitHub gives the headings."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def demo_files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    with chdir(folder):
        write_files()
    return folder


@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=name_of)
def test_examples_give_the_outputs_shown(page, demo_files, tmp_path, monkeypatch):
    monkeypatch.setattr("idspace.kinds._kinds", {})  # an example registers one
    shown = page.read_text("utf-8")
    real = with_real_outputs(shown, shutil.copytree(demo_files, tmp_path / "demo"))
    pairs = zip_longest(shown.splitlines(), real.splitlines(), fillvalue="")
    differing = [pair for pair in pairs if not lines_agree(*pair)]
    assert not differing, f"if the new output is right, run: python tools/manual_examples.py {name_of(page)}"


@pytest.mark.parametrize(
    ("shown", "real", "agree"),
    [
        ("1.bvh  walker-a  walker-a 0.94", "1.bvh  walker-a  walker-a 0.90", True),
        ("mmc  100.0  100.0-100.0   0.02  13", "mmc   98.5   95.0-100.0  -0.01  13.1", True),
        ("183x182 at 511, 122", "183x183 at 510, 122", True),
        ("1.bvh  walker-a  walker-a 0.94", "1.bvh  unknown   walker-a 0.94", False),
        ("1.bvh  walker-a  walker-a 0.94", "1.bvh  walker-a  walker-a 0.70", False),
        ("Enrolled 24 recordings", "Enrolled 23 recordings", False),
        ("person-01", "person-02", False),
        ("mmc  100.0", "mmc", False),
    ],
)
def test_numbers_may_differ_a_little_but_not_words_or_counts(shown, real, agree):
    assert lines_agree(shown, real) == agree


def test_a_command_that_fails_is_not_taken_for_an_example(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RuntimeError, match="gave status 2"):
        output_of_command("idspace list missing.db")


def test_the_reference_is_that_of_the_docstrings():
    stale = [name_of(page) for page, text in reference().items() if page.read_text("utf-8") != text]
    assert not stale, "run: python tools/manual_reference.py"


def test_links_lead_to_files_and_headings():
    broken = []
    for page in PAGES:
        for file, anchor in LOCAL_LINK.findall(prose_of(page)):
            target = page.parent / file if file else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{name_of(page)}: {file}#{anchor}")
    assert not broken
