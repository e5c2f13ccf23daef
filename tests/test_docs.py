"""The manual's `sh` and `python` examples run, in the demo's folder."""

import re
import shlex
from contextlib import chdir
from pathlib import Path

import pytest

from idspace.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
EXAMPLE = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    assert main(["demo", str(folder)]) == 0
    return folder


@pytest.mark.parametrize(
    "page", [page for page in PAGES if EXAMPLE.search(page.read_text())], ids=lambda page: page.name
)
def test_examples_run(demo, page, monkeypatch):
    monkeypatch.setattr("idspace.kinds._kinds", {})  # an example registers one
    with chdir(demo):
        for language, code in EXAMPLE.findall(page.read_text()):
            if language == "python":
                exec(code, {"__name__": "__main__"})
            else:
                assert {main(shlex.split(line)[1:]) for line in code.splitlines()} == {0}, code


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for target, heading in re.findall(r"\]\(([\w./-]+)(?:#([\w-]+))?\)", page.read_text()):
        assert (page.parent / target).exists()
        assert not heading or f"# {heading}\n" in re.sub(
            r"(?<=\w) ", "-", (page.parent / target).read_text().lower()
        )
