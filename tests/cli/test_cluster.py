import os
import signal

import numpy as np
import pytest
from distributed import LocalCluster
from helpers import write_walks

from idspace import Gallery
from idspace.evaluation import evaluate
from idspace.work import cluster, listener


@pytest.fixture
def two_workers():
    with LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        yield local


def test_a_cluster_gives_the_local_results_though_a_worker_is_killed(two_workers, run, tmp_path):
    folder, killed = write_walks(tmp_path / "walks", {f"p{n}": n for n in range(20)}, range(4)), []

    def kill_midway(label, done, total):
        if done == 10 and not killed:
            killed.append(next(iter(two_workers.workers.values())).pid)
            os.kill(killed[0], signal.SIGKILL)

    token = listener.set(kill_midway)
    with cluster(two_workers.scheduler_address):
        remote = evaluate(folder, methods=["default", "mmc"])
    listener.reset(token)
    assert killed
    for far, near in zip(remote.results, evaluate(folder, methods=["default", "mmc"]).results, strict=True):
        np.testing.assert_allclose(far.matrix[0], near.matrix[0], atol=1e-4)

    before = two_workers.scheduler.n_tasks
    assert run("enroll", tmp_path / "g.db", folder, "--scheduler", two_workers.scheduler_address).status == 0
    assert two_workers.scheduler.n_tasks > before
    assert sum(Gallery(tmp_path / "g.db").people().values()) == 80


def test_long_work_spreads_over_processes_and_keeps_its_order(monkeypatch):
    from time import sleep

    from joblib import cpu_count

    from idspace import work

    monkeypatch.setattr(work, "WORTH_WORKERS", 0)
    results = work.parallel_map(lambda item: sleep(0.06) or (item, os.getpid()), range(12), "Sleeping")
    assert [item for item, _ in results] == list(range(12))
    assert len({process for _, process in results}) > 1 or cpu_count() == 1
