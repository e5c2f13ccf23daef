"""Galleries of every released format must open. Never rewrite these files; add new ones beside them.

Each holds simulated people, and has a probe of `ben` beside it. The project made them all: `ben.bvh` is
`simulate(1, 1, 1.8, 30)` and `ben.mp4` is `filmed(walker_masks(1, 1, (160, 120), 1))`, from `idspace.demo`.
`ben-gei.png` is an average of such masks, and the faces are drawn ellipses.
"""

import shutil
from pathlib import Path

import pytest

from idspace import Gallery

DATA = Path(__file__).parents[1] / "data"


@pytest.mark.parametrize(
    ("name", "probe", "site"),
    [
        ("format-1-motion.db", "ben.bvh", "hall"),
        ("format-1-klda.db", "ben.bvh", None),
        ("format-1-gei.db", "ben-gei.png", None),
        ("format-1-face.db", "ben-face.png", None),
        ("format-1-video.db", "ben.mp4", None),
    ],
)
def test_a_stored_gallery_recognises_and_retrains(tmp_path, name, probe, site):
    gallery = Gallery(shutil.copy(DATA / name, tmp_path))
    assert gallery.people() == {"ana": 1, "ben": 1, "cyd": 1}
    (stored,) = gallery.identify(DATA / probe, site=site)
    gallery.train()
    (retrained,) = gallery.identify(DATA / probe, site=site)
    assert stored.candidates[0].person == retrained.candidates[0].person == "ben"
