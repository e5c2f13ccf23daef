import os
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from helpers import IDSPACE, PEOPLE

from idspace import Gallery, IdspaceError

NAME = "Zoë Erased"


def blobs(path):
    with closing(sqlite3.connect(path)) as connection:
        return [data for (data,) in connection.execute("SELECT data FROM blobs")]


def pieces(data):
    return {data[start : start + 32] for start in range(0, len(data) - 32, 256)}


@pytest.mark.parametrize("method", ["default", "klda", "mmc-paper"])
def test_nothing_of_a_removed_person_stays_in_the_files_bytes(gallery, walks, tmp_path, method):
    """The measure is a gallery that never held them."""
    never = Gallery(tmp_path / "never.db")
    never.enroll(walks.enrolled, method=method)
    gallery.enroll(walks.strangers / "s100", walks.strangers / "s101", person=NAME, method=method)
    clean = b"".join(blobs(never.path))
    traces = [
        piece for data in blobs(gallery.path) for piece in list(pieces(data))[:200] if piece not in clean
    ]
    traces += [NAME.encode(), b"s100", b"s101"]
    assert sum(trace in gallery.path.read_bytes() for trace in traces) > 100
    gallery.remove(NAME)
    assert {path.name for path in tmp_path.iterdir()} == {"gallery.db", "never.db"}
    after = gallery.path.read_bytes()
    assert not [trace for trace in traces if trace in after]
    assert gallery.identify(walks.new) == never.identify(walks.new)


def test_unlabelled_recordings_of_the_person_go_too(gallery, walks):
    gallery.adapt("hall", walks.new)
    change = gallery.remove("ana")
    assert len(change.removed) == 4
    assert "7.bvh, which may be of ana" in change.notes[0]
    assert gallery.sites() == {"hall": 5}
    assert b"/ana/" not in gallery.path.read_bytes()


def test_a_recording_is_removed_by_the_end_of_its_path(gallery):
    with pytest.raises(IdspaceError, match="could be"):
        gallery.remove(recording="0.bvh")
    gallery.remove(recording="ben/0.bvh")
    assert gallery.people()["ben"] == 2


def test_a_gallery_can_be_emptied_and_filled_again(gallery, walks):
    gallery.train("klda")
    for name in PEOPLE:
        gallery.remove(name)
    assert not blobs(gallery.path)
    with pytest.raises(IdspaceError, match="nobody is enrolled"):
        gallery.identify(walks.new)
    gallery.enroll(walks.enrolled)
    assert gallery.identify(walks.new)[0].candidates[0].person == "ana"


@pytest.mark.parametrize("stays_open", [False, True])
def test_erasure_holds_in_wal_mode(gallery, walks, tmp_path, stays_open):
    """The other program is a process of its own, since closing any file drops all of a process's locks."""
    script = "import sqlite3, sys; c = sqlite3.connect(sys.argv[1]); c.execute('PRAGMA journal_mode = WAL');"
    script += "c.execute('SELECT * FROM settings').fetchall(); print(flush=True); sys.stdin.read(); c.close()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, gallery.path], **pipes) as other:
        other.stdout.readline()
        if not stays_open:
            other.communicate()
        gallery.enroll(walks.strangers / "s100", person=NAME)
        assert any(NAME.encode() in path.read_bytes() for path in tmp_path.iterdir())
        assert not gallery.remove(NAME).notes
        assert not any(NAME.encode() in path.read_bytes() for path in tmp_path.iterdir())


def test_erasure_puts_no_copy_in_a_temporary_folder(gallery, tmp_path):
    with closing(sqlite3.connect(gallery.path, isolation_level=None)) as connection:
        connection.execute("CREATE TABLE ballast AS SELECT randomblob(8000000)")  # more than SQLite caches
    (temporary := tmp_path / "temporary").mkdir()
    os.utime(temporary, (0, 0))  # SQLite unlinks its files at once, which leaves only this time changed
    folders = {"SQLITE_TMPDIR": str(temporary)}
    subprocess.run([*IDSPACE, "remove", gallery.path, "ana"], env=os.environ | folders, check=True)
    assert temporary.stat().st_mtime == 0
