"""Reading takes little more memory than its result, and a file over the limits takes almost none."""

import tracemalloc
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np
import pytest
import scipy.interpolate  # noqa: F401 - loaded here, so that its import is not measured
from helpers import ASF, markers, write_c3d, write_table, write_trc

from idspace import InputError
from idspace.demo.walkers import simulate
from idspace.io import read_motion

FRAMES = 20_000


@contextmanager
def measuring():
    memory = SimpleNamespace(peak=None)
    tracemalloc.start()
    try:
        yield memory
        memory.peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore:No analog data")
@pytest.mark.parametrize(
    ("write", "name"), [(write_table, "a.csv"), (write_trc, "a.trc"), (write_c3d, "a.c3d")]
)
def test_marker_files_with_gaps_and_skipped_rows(tmp_path, write, name):
    points = {key: np.tile(path, (FRAMES // 200, 1)) for key, path in list(markers().items())[:6]}
    points["Head"][5::7] = np.nan
    path = write(tmp_path / name, points)
    if name != "a.c3d":
        lines = path.read_text().splitlines(keepends=True)
        path.write_text("".join(lines[:100] + lines[101:]))
    with measuring() as memory:
        motion = read_motion(path)
    assert motion.positions.shape == (FRAMES, 6, 3)
    assert memory.peak < 5 * motion.positions.nbytes


def test_bvh(tmp_path):
    simulate(0, 0, seconds=FRAMES / 60).write_bvh(tmp_path / "a.bvh")
    with measuring() as memory:
        motion = read_motion(tmp_path / "a.bvh")
    assert len(motion.positions) == FRAMES
    assert memory.peak < 5 * motion.positions.nbytes  # of which the result, with its rotations, takes 4


def test_amc(tmp_path):
    (tmp_path / "a.asf").write_text(ASF)
    frames = (f"{n}\nroot 1 17.5 {n / 100} 5 10 15\nthigh 20 -2 8\nshin 3\n" for n in range(3 * FRAMES))
    (tmp_path / "a.amc").write_text("".join(frames))
    with measuring() as memory:
        motion = read_motion(tmp_path / "a.amc")
    np.testing.assert_allclose(motion.positions[:, 0, 2] / motion.unit, np.arange(3 * FRAMES) / 100)
    assert memory.peak < 1.5 * (motion.positions.nbytes + motion.rotations.nbytes)


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("a.csv", "time,a_x,a_y,a_z\n"),
        ("a.trc", "DataRate\n50\nFrame#\tTime\ta\n"),
        ("a.bvh", "ROOT a { OFFSET 0 0 0 }\nMOTION\nFrames: 1\nFrame Time: 0.1\n"),
    ],
)
def test_too_many_rows_are_refused_before_any_is_parsed(tmp_path, name, header):
    (tmp_path / name).write_text(header + "1\n" * 1_000_001)
    with measuring() as memory, pytest.raises(InputError, match="1,000,001 frames; the limit"):
        read_motion(tmp_path / name)
    assert memory.peak < 2**20
