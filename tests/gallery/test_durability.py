"""Real processes, killed, starved of disk, or racing."""

import multiprocessing
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from helpers import IDSPACE, PEOPLE

from idspace import Gallery, GalleryError

PROCESSES = multiprocessing.get_context("forkserver")
PROCESSES.set_forkserver_preload(
    [
        "idspace.gallery.erasure",
        "idspace.kinds.motion",
        "idspace.kinds.sources",
        "idspace.subspace.linear",
        "pytest",
    ]
)
COMMANDS = {
    "enroll": lambda gallery, root: gallery.enroll(root / "new"),
    "train": lambda gallery, root: gallery.train("pcalda"),
    "adapt": lambda gallery, root: gallery.adapt("hall", root / "new"),
    "remove": lambda gallery, root: gallery.remove("ben"),
}


def state(path, probe):
    gallery = Gallery(path)
    answer = gallery.identify(probe)[0].candidates
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchone() == ("ok",)
    return gallery.recordings(), gallery.settings(), [(each.person, round(each.score, 3)) for each in answer]


def carry_out(command, path, root, started):
    started.send(True)
    COMMANDS[command](Gallery(path), root)


def kill_after(seconds, command, path, root, from_first_write=False):
    """Returns how long the command ran, from its start or from its first write."""
    waiting, started = PROCESSES.Pipe()
    process = PROCESSES.Process(target=carry_out, args=(command, path, root, started))
    process.start()
    waiting.recv()
    while from_first_write and process.is_alive() and not is_being_written(path):
        time.sleep(1e-4)
    start = time.perf_counter()
    process.join(seconds)
    process.kill()
    process.join()
    return time.perf_counter() - start


def is_being_written(path):
    return Path(f"{path}-journal").exists()


@pytest.mark.parametrize("command", COMMANDS)
def test_killed_at_any_point_a_gallery_is_as_before_or_as_after(gallery, walks, tmp_path, command):
    probe, root = walks.new / "ana", walks.new.parent
    done = shutil.copy(gallery.path, tmp_path / "done.db")
    writing = kill_after(None, command, done, root, from_first_write=True)
    states = [state(gallery.path, probe), state(done, probe)]
    assert states[0] != states[1]

    interrupted, random = 0, np.random.default_rng(0)
    for attempt in range(400):  # until 25 kills have landed inside a write
        path = shutil.copy(gallery.path, tmp_path / f"{attempt}.db")
        delay = random.uniform(0, writing)
        kill_after(delay, command, path, root, from_first_write=True)
        if is_being_written(path):
            interrupted += 1
        else:
            writing = (writing + delay) / 2  # it was over sooner than it was when it was timed
        assert state(path, probe) in states
        if interrupted == 25:
            break
    assert interrupted == 25


def test_a_killed_first_enrollment_can_be_done_again(walks, tmp_path):
    whole = kill_after(None, "enroll", tmp_path / "done.db", walks.new.parent)
    for attempt, share in enumerate(np.linspace(0.3, 1, 8)):
        kill_after(share * whole, "enroll", path := tmp_path / f"{attempt}.db", walks.new.parent)
        assert len(Gallery(path).enroll(walks.new).added) in (0, len(PEOPLE))
        assert Gallery(path).people() == dict.fromkeys(PEOPLE, 1)


@pytest.mark.parametrize("share", [0.05, 1.0])
def test_a_full_disk_leaves_the_gallery_as_it_was(gallery, walks, share):
    before = state(gallery.path, walks.new / "ana")

    def little_room():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (int(share * gallery.path.stat().st_size),) * 2)

    done = subprocess.run(
        [*IDSPACE, "enroll", gallery.path, walks.strangers],
        capture_output=True,
        text=True,
        preexec_fn=little_room,
    )
    assert done.returncode == 2
    assert "the gallery is unchanged" in done.stderr
    assert state(gallery.path, walks.new / "ana") == before


def write(path, folders):
    for folder in folders:
        assert Gallery(path).enroll(folder, person=folder.name).added


def read(path, probe):
    for _ in range(15):
        assert Gallery(path).identify(probe)[0].person == "ana"


@pytest.mark.parametrize("new", [False, True])
def test_two_writers_and_several_readers_lose_nothing(gallery, walks, tmp_path, new):
    folders, path = sorted(walks.strangers.iterdir()), tmp_path / "new.db" if new else gallery.path
    jobs = [(write, folders[::2]), (write, folders[1::2]), *[(read, walks.new / "ana")] * (0 if new else 3)]
    processes = [PROCESSES.Process(target=job, args=(path, what)) for job, what in jobs]
    for process in processes:
        process.start()
    for process in processes:
        process.join()
    assert {process.exitcode for process in processes} == {0}
    assert set(Gallery(path).people()) == {folder.name for folder in folders} | set(() if new else PEOPLE)


def test_a_new_gallery_is_for_its_owner_alone(tmp_path, walks):
    Gallery(tmp_path / "g.db").enroll(walks.new)
    assert (tmp_path / "g.db").stat().st_mode & 0o777 == 0o600


def sql(statement):
    def apply(path):
        with closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(statement)

    return apply


def flip_bits(path):
    data = np.frombuffer(path.read_bytes(), np.uint8).copy()
    data[40_000::9_973] ^= 1
    path.write_bytes(data.tobytes())


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (sql("PRAGMA user_version = 3"), "has format 3"),
        (sql("PRAGMA application_id = 0"), "not an idspace gallery"),
        (sql("DROP TABLE blobs"), "damaged"),
        (sql("DELETE FROM settings"), "damaged"),
        (lambda path: path.write_text("notes " * 99), "not an idspace gallery"),
        (lambda path: path.write_bytes(path.read_bytes()[:50_000]), "damaged"),
        (flip_bits, "damaged"),
    ],
)
def test_a_newer_damaged_or_foreign_file_is_refused_and_left_untouched(gallery, walks, spoil, cause):
    spoil(gallery.path)
    before = gallery.path.read_bytes()
    for call in (gallery.identify, gallery.enroll):
        with pytest.raises(GalleryError, match=cause):
            call(walks.new)
    assert gallery.path.read_bytes() == before
