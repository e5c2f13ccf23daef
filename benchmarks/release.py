"""Time enrollment beside version 0.1.0, from this clone's history: `python benchmarks/release.py [MANIFEST]`.

The manifest lists stacks of masks. Without one, 200 are simulated.
"""

import compileall
import io
import os
import subprocess
import sys
import tarfile
import tempfile
from contextlib import chdir
from pathlib import Path
from unittest import mock

import numpy as np
from timing import IDSPACE, beside, command

from idspace.demo.video import cropped_masks

RELEASE = "e32d138"


def unpack_release(folder):
    archive = subprocess.run(
        ["git", "archive", RELEASE, "src"], cwd=Path(__file__).parents[1], capture_output=True, check=True
    )
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    compileall.compile_dir(folder, quiet=1)  # as installing it would
    return folder / "src"


def simulate_masks(folder):
    for person in range(50):
        (folder / f"p{person}").mkdir(parents=True)
        for take in range(4):
            np.save(folder / f"p{person}" / f"{take}.npy", cropped_masks(person, take, view=90))
    return folder


def enrolling(source):
    def start_afresh():
        Path("gallery.db").unlink(missing_ok=True)

    return command(IDSPACE, "enroll", "gallery.db", source, "--kind", "silhouette", before=start_afresh)


if __name__ == "__main__":
    manifest = Path(sys.argv[1]).absolute() if sys.argv[1:] else None
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        source = manifest or simulate_masks(Path("masks"))
        ours = enrolling(source)
        with mock.patch.dict(os.environ, PYTHONPATH=str(unpack_release(Path(scratch, "release")))):
            beside("`idspace enroll`, stacks of masks", ours, "idspace 0.1.0", enrolling(source))
