"""Manifests: tables that list recordings, and whose they are."""

from pathlib import Path

from idspace.errors import InputError, reading
from idspace.io.recordings import Recording
from idspace.io.text import column_key, find_header, parse_table, read_text
from idspace.names import clean_name

TABLE_ENDINGS = frozenset({".csv", ".tsv", ".txt"})
HEAD_LENGTH = 2**17  # characters: enough for the header of the widest table


def table_head(path: Path) -> str:
    """The beginning of a table, to see what kind of table it is. Bytes that are no UTF-8 do not matter."""
    with reading(path), path.open(encoding="utf-8-sig", errors="replace") as file:
        return file.read(HEAD_LENGTH)


def has_manifest_header(path: Path) -> bool:
    """Whether `path` is a table with a `path` column."""
    if path.suffix.lower() not in TABLE_ENDINGS or not path.is_file():
        return False
    head = table_head(path)
    return (
        "path" in head.lower() and find_header(head, _is_header) is not None
    )  # the first test is far quicker


def read_manifest(path: Path) -> list[Recording]:
    """The recordings that the manifest at `path` lists, in its order."""
    with reading(path):
        table = parse_table(read_text(path), _is_header, "a path column")
        paths, people, sessions = (table.column(name) for name in ("path", "person", "session"))
        headings = [column_key(title) for title in table.header]
        recordings = []
        for index, line in enumerate(table.lines):
            if not paths[index] or "\0" in paths[index]:
                raise InputError(f"line {line} has no path")
            recordings.append(
                Recording(
                    _located(paths[index], path.parent),
                    person=clean_name(people[index]) if people[index] else None,
                    session=sessions[index] or None,
                    columns=dict(zip(headings, table.rows[index], strict=True)),
                )
            )
        return recordings


def _is_header(cells: list[str]) -> bool:
    return "path" in cells


def _located(listed: str, folder: Path) -> Path:
    """A manifest from Windows has backslashes, which elsewhere can also be part of a name."""
    if "\\" in listed and not (folder / listed).exists():
        return folder / listed.replace("\\", "/")
    return folder / listed
