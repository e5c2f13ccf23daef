import os
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

from idspace.evaluation import evaluate
from idspace.report.page import Report

NAMES = ["<script>document.title='ran'<\\script>", "=1+1", "$x_1$ & 50%", "_Zoë", "<b>bold", "007"]


@pytest.fixture(scope="module")
def evaluation(walks, tmp_path_factory):
    """One walk of each person is filed under the next, so that there are confusions."""
    paths = sorted(walks.enrolled.rglob("*.bvh"))
    manifest = tmp_path_factory.mktemp("report") / "all.csv"
    manifest.write_text(
        "path,person\n" + "".join(f"{path},{NAMES[(i + 1) // 3 % 6]}\n" for i, path in enumerate(paths))
    )
    return evaluate(manifest, methods=["default", "klda"], sweeps={"width": [1, 4]})


def test_the_page_stands_alone_and_names_stay_text_in_a_browser(evaluation, tmp_path):
    Report(evaluation).write_page(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text()
    assert page.count("<svg") == 8
    assert not any(word in page for word in ("<script", "<link", "src=", "<b>bold"))
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Chromium is not installed")
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
    flags += " --disable-component-update --disable-sync"
    as_root = ["--no-sandbox"] * (os.geteuid() == 0)
    command = [
        chromium,
        *flags.split(),
        *as_root,
        f"--user-data-dir={tmp_path / 'profile'}",
        "--dump-dom",
        (tmp_path / "report.html").as_uri(),
    ]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=120).stdout
    assert "<title>all.csv: idspace report</title>" in dom
    assert ">&lt;b&gt;bold</text>" in dom
    assert ">&lt;b&gt;bold</td>" in dom


def test_saved_files_keep_names_as_text(evaluation, tmp_path):
    Report(evaluation).write_files(tmp_path)
    assert set(NAMES) <= set(ElementTree.parse(tmp_path / "templates.svg").getroot().itertext())
    assert "'=1+1" in (tmp_path / "confusions.csv").read_text()
    assert r"\$x\_1\$ \& 50\%" in (tmp_path / "confusions.tex").read_text()
    assert (tmp_path / "comparison.csv").read_text().startswith("Method,Rank-1")
