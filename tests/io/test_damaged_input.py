"""Truncated and mutated input gives a result that is sound, or a clear error. Nothing else."""

import resource
import subprocess
from contextlib import suppress

import numpy as np
import pytest
from helpers import AMC, ASF, IDSPACE, markers, write_c3d, write_table, write_trc
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import idspace
from idspace.demo.video import walker_masks
from idspace.demo.walkers import simulate
from idspace.io import read_image, read_motion, read_scores
from idspace.io.manifests import read_manifest

pytestmark = pytest.mark.filterwarnings("ignore:No analog data")
JUNK = [
    b"",
    b"\n",
    b" ",
    b",",
    b"\t",
    b'"',
    b"{",
    b"}",
    b"-",
    b"0",
    b"nan",
    b"inf",
    b"1e999",
    b"1e300",
    b"9" * 30,
    b"\0",
    b"\xff",
    b"x",
]
EDITS = st.lists(
    st.tuples(st.floats(0, 1), st.sampled_from([0, 1, 3, 20, 10**6]), st.sampled_from(JUNK)),
    min_size=1,
    max_size=3,
)


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    few = dict(list(markers(seconds=0.12).items())[:4])
    write_table(folder / "a.csv", few), write_trc(folder / "a.trc", few), write_c3d(folder / "a.c3d", few)
    simulate(0, 0, seconds=0.05).write_bvh(folder / "a.bvh")
    texts = {
        "a.amc": AMC,
        "a.asf": ASF,
        "list.csv": "path,person,session\na.bvh,ana,1\nb.bvh,ben,2\n",
        "scores.csv": "probe_subject_id,bio_ref_subject_id,score\na,a,0.9\na,b,0.1\n",
        "scores.txt": "a a p1 0.9\nb a p1 0.1\n",
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    np.save(folder / "a.npy", np.array(list(walker_masks(0, 0, (48, 36), 1))[40:44]))
    for name in ("a.png", "a.jpg", "a.tiff", "a.pgm"):
        Image.radial_gradient("L").resize((24, 24)).save(folder / name)
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def damaged(files, folder, name, edits):
    for each in ("a.amc", "a.asf"):
        (folder / each).write_bytes(files[each])
    data = files[name]
    for place, length, junk in edits:
        start = int(place * len(data))
        data = data[:start] + junk + data[start + length :]
    (folder / name).write_bytes(data)
    return folder / name.replace(".asf", ".amc")


@pytest.mark.parametrize("name", ["a.bvh", "a.amc", "a.asf", "a.trc", "a.csv", "a.c3d"])
@settings(max_examples=300)
@given(edits=EDITS)
def test_motion(files, tmp_path, name, edits):
    with suppress(idspace.InputError):
        motion = read_motion(damaged(files, tmp_path, name, edits))
        assert motion.positions.shape[1:] == (len(motion.joints), 3)
        assert not np.isinf(motion.positions).any()
        assert motion.skeleton is None or np.isfinite(motion.positions).all()


@pytest.mark.parametrize("name", ["a.bvh", "a.amc", "a.trc", "a.csv", "a.c3d"])
@settings(max_examples=150)
@given(place=st.floats(0, 1))
def test_a_truncated_file_is_refused_or_gives_its_first_frames(files, tmp_path, name, place):
    whole = read_motion(damaged(files, tmp_path, name, []), unit="cm").positions
    with suppress(idspace.InputError):
        part = read_motion(damaged(files, tmp_path, name, [(place, 10**6, b"")]), unit="cm").positions[:-1]
        np.testing.assert_allclose(part, whole[: len(part)])  # a cut within the last number cannot be seen


@pytest.mark.parametrize(
    ("name", "read"),
    [
        ("list.csv", read_manifest),
        ("scores.csv", read_scores),
        ("scores.txt", read_scores),
        ("a.npy", idspace.inspect),
    ]
    + [(name, read_image) for name in ("a.png", "a.jpg", "a.tiff", "a.pgm")],
)
@settings(max_examples=200)
@given(edits=EDITS)
def test_other_files(files, tmp_path, name, read, edits):
    try:
        assert len(read(damaged(files, tmp_path, name, edits)))
    except idspace.InputError as error:
        assert name in str(error)


def test_a_huge_image_is_refused_under_a_memory_cap(tmp_path):
    (tmp_path / "huge.pgm").write_bytes(b"P5 12000 12000 255\n")
    done = subprocess.run(
        [*IDSPACE, "inspect", tmp_path / "huge.pgm", "--kind", "face"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31)),
    )
    assert done.returncode == 2
    assert "144,000,000 pixels; the limit is" in done.stderr
