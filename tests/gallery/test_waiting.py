"""Another program holds the gallery."""

import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest
from helpers import IDSPACE


@pytest.fixture
def other(gallery):
    with closing(sqlite3.connect(gallery.path, isolation_level=None)) as connection:
        yield connection


def started(*words):
    return subprocess.Popen(
        [*IDSPACE, *words],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        # A shell's background job ignores Ctrl-C, and its children would inherit that.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


@pytest.mark.parametrize(
    ("holding", "words"),
    [
        (["BEGIN IMMEDIATE"], ["remove", "ana"]),
        (["BEGIN EXCLUSIVE"], ["list"]),
        (["BEGIN", "SELECT count(*) FROM recordings"], ["remove", "ana"]),
    ],
)
def test_a_waiting_command_says_so_and_stops_at_ctrl_c(gallery, other, holding, words):
    for statement in holding:
        other.execute(statement)
    with started(words[0], gallery.path, *words[1:]) as command:
        assert "waiting for another program" in command.stderr.readline()
        command.send_signal(signal.SIGINT)
        assert command.wait(20) == 130
    other.execute("ROLLBACK")
    assert "ana" in gallery.people()


def test_a_waiting_command_goes_on_when_its_turn_comes(gallery, other):
    other.execute("BEGIN IMMEDIATE")
    with started("remove", gallery.path, "ana") as command:
        assert "waiting" in command.stderr.readline()
        other.execute("ROLLBACK")
        assert command.wait(120) == 0
    assert "ana" not in gallery.people()
