import os
import re
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster
from distributed.utils import open_port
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

    before = two_workers.scheduler.n_tasks
    assert run("pretrain", tmp_path / "m", folder, "--scheduler", two_workers.scheduler_address).status == 0
    assert two_workers.scheduler.n_tasks > before


def test_long_work_spreads_over_processes_and_keeps_its_order(monkeypatch):
    from time import sleep

    from joblib import cpu_count

    from idspace import work

    monkeypatch.setattr(work, "WORTH_WORKERS", 0)
    monkeypatch.setattr(work, "WORTH_RUNNING_WORKERS", 0)
    results = work.parallel_map(lambda item: sleep(0.06) or (item, os.getpid()), range(12), "Sleeping")
    assert [item for item, _ in results] == list(range(12))
    assert len({process for _, process in results}) > 1 or cpu_count() == 1


def test_the_manuals_cluster_listens_on_this_machine_alone(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "commands.md").read_text()
    port = open_port("127.0.0.1")
    lines = re.findall(r"^(dask .*) &$", manual.replace("8786", str(port)), re.MULTILINE)
    started = [
        psutil.Popen([sys.executable, "-m", *shlex.split(line)], cwd=tmp_path, stderr=subprocess.DEVNULL)
        for line in lines
    ]
    try:
        with Client(f"tcp://127.0.0.1:{port}", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        family = [process for parent in started for process in (parent, *parent.children(recursive=True))]
        sockets = [socket for process in family for socket in process.net_connections()]
        assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
    finally:
        for parent in started:
            for process in (*parent.children(recursive=True), parent):
                process.kill()
            parent.wait()
