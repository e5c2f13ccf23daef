"""Galleries and models of every released format must open. Never rewrite these files; add new ones.

Each holds simulated people, and has a probe of `ben` beside it. The project made them all: `ben.bvh` is
`simulate(1, 1, 1.8, 30)` and `ben.mp4` is `filmed(walker_masks(1, 1, (160, 120), 1))`, from `idspace.demo`.
`ben-gei.png` is an average of such masks, the faces are drawn ellipses, and the vectors are random.
"""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from idspace import Gallery
from idspace.gallery.store import FORMAT_VERSION

DATA = Path(__file__).parents[1] / "data"
STORED = [
    ("format-1-motion.db", "ben.bvh", "hall"),
    ("format-1-klda.db", "ben.bvh", None),
    ("format-1-gei.db", "ben-gei.png", None),
    ("format-1-face.db", "ben-face.png", None),
    ("format-1-video.db", "ben.mp4", None),
    ("format-2-video.db", "ben.mp4", None),
    ("format-2-pretrained.db", "ben.npy", None),
]


def version_of(gallery):
    with closing(sqlite3.connect(gallery.path)) as connection:
        return connection.execute("PRAGMA user_version").fetchone()[0]


@pytest.mark.parametrize(("name", "probe", "site"), STORED)
def test_a_stored_gallery_opens_whole_and_recognises(tmp_path, name, probe, site):
    gallery = Gallery(shutil.copy(DATA / name, tmp_path))
    before = gallery.recordings(), gallery.sites(), gallery.settings()
    assert gallery.people() == {"ana": 1, "ben": 1, "cyd": 1}
    assert gallery.identify(DATA / probe, site=site)[0].candidates[0].person == "ben"
    assert version_of(gallery) == FORMAT_VERSION
    assert (gallery.recordings(), gallery.sites(), gallery.settings()) == before


@pytest.mark.parametrize("first", ["enroll", "remove", "adapt", "train"])
@pytest.mark.parametrize(("name", "probe", "site"), STORED)
def test_a_stored_gallery_can_be_changed(tmp_path, name, probe, site, first):
    gallery = Gallery(shutil.copy(DATA / name, tmp_path))
    changes = {
        "enroll": lambda: gallery.enroll(DATA / probe, person="ben"),
        "remove": lambda: gallery.remove("cyd"),
        "adapt": lambda: gallery.adapt("yard", DATA / probe),
        "train": gallery.train,
    }
    assert not changes.pop(first)().failures
    assert gallery.identify(DATA / probe, site=site)[0].candidates[0].person == "ben"
    assert not any(change().failures for change in changes.values())
    assert gallery.people() == {"ana": 1, "ben": 2}


def test_a_stored_gallery_that_cannot_be_written_still_answers(tmp_path, monkeypatch):
    """Permissions do not bind root, so SQLite is told to open the file as it then would."""
    connect = sqlite3.connect
    monkeypatch.setattr(
        sqlite3, "connect", lambda at, *args, **kw: connect(at.replace("=rw", "=ro"), *args, **kw)
    )
    gallery = Gallery(shutil.copy(DATA / "format-1-motion.db", tmp_path))
    assert gallery.identify(DATA / "ben.bvh", site="hall")[0].candidates[0].person == "ben"
    assert gallery.path.read_bytes() == (DATA / "format-1-motion.db").read_bytes()


def test_a_stored_model_opens_and_recognises(tmp_path):
    ben, gallery = np.load(DATA / "ben.npy"), Gallery(tmp_path / "g.db")
    people = {"ana": np.roll(ben, 3), "ben": ben + 0.1, "cyd": ben[::-1]}
    assert not gallery.enroll(people, pretrained=DATA / "format-1-vector.model").failures
    assert gallery.identify(ben)[0].candidates[0].person == "ben"
