"""Names that differ only in letter case, kinds of space or invisible characters are one person."""

import sqlite3
import unicodedata
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from idspace import Gallery, IdspaceError
from idspace.evaluation import evaluate
from idspace.names import name_key, printable

NAME = "Ann O'Neil-Lée"
TWINS = [
    NAME.lower(),
    NAME.upper(),
    NAME.replace(" ", "\u00a0"),
    NAME.replace(" ", "  "),
    NAME.replace("'", "\u2019").replace("-", "\u2011"),
    unicodedata.normalize("NFD", NAME),
    f"\ufeff{NAME}\u200b",
]


@pytest.mark.parametrize("twin", TWINS, ids=ascii)
def test_another_spelling_is_the_same_person(walks, tmp_path, twin):
    gallery = Gallery(tmp_path / "g.db")
    gallery.enroll({NAME: walks.enrolled / "ana", "ben": walks.enrolled / "ben"})
    gallery.enroll(walks.new / "ana", person=twin)
    assert gallery.people() == {NAME: 4, "ben": 3}
    assert gallery.verify(twin, walks.new / "ana")[0].match
    gallery.remove(twin)
    assert gallery.people() == {"ben": 3}


def test_spellings_in_one_command_are_joined_with_a_note(walks, tmp_path):
    sources = {"alice": walks.new / "ana", "Alice": walks.enrolled / "ana", "ben": walks.enrolled / "ben"}
    change = Gallery(tmp_path / "g.db").enroll(sources)
    assert change.people == {"Alice": 4, "ben": 3}
    assert change.notes == ["'alice' is taken to be 'Alice'"]
    assert evaluate(sources).results[0].matrices[0].people == ["Alice", "ben"]


def test_sites_are_spelled_as_freely(gallery, walks):
    gallery.adapt("Front hall", walks.new / "ana")
    gallery.adapt("front\u00a0hall", walks.new / "ben")
    assert gallery.sites() == {"Front hall": 2}
    assert gallery.identify(walks.new / "ana", site="FRONT HALL")[0].person == "ana"


def test_a_gallery_that_has_both_spellings_keeps_both(gallery, walks):
    with closing(sqlite3.connect(gallery.path, isolation_level=None)) as connection:
        connection.execute("UPDATE recordings SET person = 'Ana' WHERE person = 'ben'")
    gallery.train()
    gallery.enroll(walks.new / "ben", person="Ana")
    assert (gallery.people()["ana"], gallery.people()["Ana"]) == (3, 4)
    for call in (gallery.remove, lambda name: gallery.enroll(walks.new / "ana", person=name)):
        with pytest.raises(IdspaceError, match="could be 'Ana' or 'ana'"):
            call("ANA")
    assert "'Ana' is enrolled apart from 'ana', and stays" in gallery.remove("ana").notes[0]
    assert gallery.people()["Ana"] == 4


def test_names_that_really_differ_stay_apart():
    assert len({name_key(name) for name in ("Zoe", "Zoë", "Zo e", "007", "7")}) == 5


@given(st.text())
def test_printable_text_holds_no_control_characters(text):
    assert not {unicodedata.category(letter) for letter in printable(text)} & {"Cc", "Cs"}
