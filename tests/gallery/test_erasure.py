import os
import shutil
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


def test_no_unlabelled_recording_outlasts_a_person(gallery, walks):
    """The stranger stands for a recording of ana's that does not look like her."""
    gallery.adapt("hall", walks.new)
    gallery.train("ksda", unlabeled=walks.strangers / "s100")
    change = gallery.remove("ana")
    assert len(change.removed) == 3 + 6 + 1
    assert "also erased 7 unlabelled recordings" in change.notes[0]
    assert {record["person"] for record in gallery.recordings()} == set(PEOPLE) - {"ana"}
    assert not any(trace in gallery.path.read_bytes() for trace in (b"/new/", b"s100", b'"ana"', b"/ana/"))


def test_a_site_keeps_its_correction_without_its_recordings(gallery, walks, tmp_path, monkeypatch):
    monkeypatch.setattr("idspace.recognition.sites._trust", lambda scores: 1)  # these walks show no site
    others = [name for name in PEOPLE if name != "ana"]
    never = Gallery(tmp_path / "never.db")
    never.enroll({name: walks.enrolled / name for name in others})
    never.adapt("hall", [walks.new / name for name in others])
    gallery.adapt("hall", walks.new)
    gallery.remove("ana")
    assert gallery.sites() == {"hall": 0}
    kept, expected, plain = (
        [candidate.score for candidate in each.identify(walks.new / "ben", site=site)[0].candidates]
        for each, site in ((gallery, "hall"), (never, "hall"), (gallery, None))
    )
    assert kept == pytest.approx(expected, abs=1e-4)
    assert kept != pytest.approx(plain, abs=1e-2)

    gallery.remove("cyd")
    assert b'"cyd"' not in gallery.path.read_bytes()
    gallery.enroll(walks.strangers / "s100", person="newcomer")
    assert gallery.identify(walks.new / "ben", site="hall")[0].person == "ben"
    assert "adapt again" in gallery.train("klda").notes[0]
    assert gallery.sites() == {}


def test_a_reused_path_erases_only_the_recording_that_is_meant(walks, tmp_path):
    gallery, reused = Gallery(tmp_path / "g.db"), tmp_path / "take.bvh"
    for name in ("ana", "ben", "cyd"):
        gallery.enroll(shutil.copy(walks.new / name / "7.bvh", reused), person=name)
    (bens,) = (record["id"] for record in gallery.recordings() if record["person"] == "ben")
    with pytest.raises(IdspaceError, match=f"could be .* or {bens} .*ben.*: give its id"):
        gallery.remove(recording=reused)
    assert len(gallery.people()) == 3
    gallery.remove(recording=bens)
    assert gallery.people() == {"ana": 1, "cyd": 1}


def test_a_recording_goes_from_the_sites_too(gallery, walks):
    gallery.adapt("hall", walks.enrolled / "ben")
    assert len(gallery.remove(recording="ben/0.bvh").removed) == 2
    assert gallery.sites() == {"hall": 2}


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
