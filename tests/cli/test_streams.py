"""A closed or full output never changes a verdict, or hides whether a gallery changed."""

import os
import pty
import shlex
import subprocess
import termios
from pathlib import Path

import pytest
from helpers import IDSPACE, PEOPLE

from idspace import Gallery
from idspace.cli import progress
from idspace.work import tracked

needs_full_device = pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
FULL = pytest.param(">/dev/full", marks=needs_full_device)
FAULTS = ["pipe", ">&-", "2>&-", ">&- 2>&-", FULL, pytest.param("2>/dev/full", marks=needs_full_device)]


def run_with(fault, *words):
    """Run the command with a shell's redirection, or with both streams on a pipe that nobody reads."""
    command = [*IDSPACE, *map(str, words)]
    if fault != "pipe":
        return subprocess.run(f"{shlex.join(command)} {fault}", shell=True, capture_output=True, text=True)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        return subprocess.run(command, stdout=pipe, stderr=pipe)


@pytest.mark.parametrize("fault", FAULTS)
def test_verify_keeps_its_verdict(gallery, walks, fault):
    no, yes = (run_with(fault, "verify", gallery.path, "ana", walks.new / name) for name in ("ben", "ana"))
    assert (no.returncode, yes.returncode) == (3, 0)
    assert "Traceback" not in (no.stderr or "")


@pytest.mark.parametrize("fault", ["pipe", ">&- 2>&-"])
def test_enroll_makes_its_gallery_though_its_messages_are_lost(walks, tmp_path, fault):
    assert (
        run_with(fault, "enroll", tmp_path / "g.db", walks.new, "missing.bvh", "--kind", "motion").returncode
        == 1
    )
    assert set(Gallery(tmp_path / "g.db").people()) == set(PEOPLE)


@pytest.mark.parametrize("fault", [">&-", FULL])
def test_remove_says_what_it_erased_though_its_output_is_lost(gallery, fault):
    done = run_with(fault, "remove", gallery.path, "ana")
    assert done.returncode == 0
    assert "Erased 3 recordings" in done.stderr
    assert "ana" not in gallery.people()


@pytest.mark.parametrize("fault", [">&-", FULL])
def test_answers_that_could_not_be_written_are_a_failure(gallery, walks, fault):
    done = run_with(fault, "identify", gallery.path, walks.new, "--json")
    assert done.returncode == 2
    assert "the output could not be written" in done.stderr


def test_a_reader_that_stops_early_does_not_hide_failed_recordings(gallery, walks):
    assert run_with("pipe", "identify", gallery.path, walks.new, "missing.bvh").returncode == 1


def test_a_terminal_gets_a_progress_bar(monkeypatch):
    screen, terminal = pty.openpty()
    monkeypatch.setattr(progress, "BAR_AFTER", 0)
    with os.fdopen(terminal, "w") as stream, os.fdopen(screen, "rb", buffering=0) as shown:
        termios.tcsetwinsize(terminal, (24, 80))
        monkeypatch.setattr("sys.stderr", stream)
        with progress.showing_progress():
            list(tracked(range(7), "Reading\x1b"))
        text = shown.read(1000).decode()
    assert "Reading\\x1b" in text
    assert "0/7" in text
