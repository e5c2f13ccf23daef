"""The gallery file. This module knows SQLite and nothing about recognition; docs/format.md describes it."""

import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

from idspace.errors import GalleryError, IdspaceError
from idspace.gallery.database import Database, connect

APPLICATION_ID = int.from_bytes(b"idsp")
FORMAT_VERSION = 2
CHECKED_UP_TO = 2**25  # bytes; a larger file is checked only in the parts that are read
REQUIRED_SETTINGS = {"kind", "method", "trained_at", "revision"}
ID_LENGTH = 10  # hexadecimal digits of a digest: enough to tell apart the recordings of any gallery
SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, person TEXT, site TEXT, size INTEGER NOT NULL,
    digest TEXT NOT NULL, file_digest TEXT NOT NULL, trained INTEGER NOT NULL DEFAULT 0,
    layout TEXT NOT NULL DEFAULT '[]'
);
CREATE INDEX by_person ON recordings (person);
CREATE INDEX by_digest ON recordings (digest);
CREATE INDEX by_file_digest ON recordings (file_digest);
CREATE TABLE blobs (
    role TEXT NOT NULL, owner TEXT NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (role, owner)
)
"""


class Row(NamedTuple):
    """A row of `recordings`. One with no person is unlabelled."""

    id: int
    name: str
    person: str | None
    site: str | None
    size: int
    digest: str
    file_digest: str
    trained: bool
    layout: tuple[str, ...] = ()  # format 1 has none

    @property
    def short_id(self) -> str:
        """What a user can name it by, where its path is not enough."""
        return self.file_digest[:ID_LENGTH]


class Store:
    """One open transaction on a gallery of format `version`."""

    def __init__(self, database: Database, version: int) -> None:
        self._database = database
        self._run = database.run
        self.path = database.path
        self.version = version

    def settings(self) -> dict[str, str]:
        return dict(self._run("SELECT name, value FROM settings"))

    def set(self, name: str, value: object) -> None:
        if self.settings().get(name) != str(value):
            self._run("REPLACE INTO settings VALUES (?, ?)", (name, str(value)))

    def people(self) -> dict[str, int]:
        """Each person's number of recordings."""
        return dict(
            self._run("SELECT person, count(*) FROM recordings WHERE person NOT NULL GROUP BY person")
        )

    def sites(self) -> dict[str, int]:
        """Each site's number of recordings. A site of which only the correction is left has 0."""
        recorded = dict(self._run("SELECT site, count(*) FROM recordings WHERE site NOT NULL GROUP BY site"))
        return dict(sorted((dict.fromkeys(self.all("site"), 0) | recorded).items()))

    def count(self) -> int:
        """The number of recordings that have a person."""
        return int(self._run("SELECT count(person) FROM recordings").fetchone()[0])

    def layouts(self) -> list[tuple[tuple[str, ...], str]]:
        """Each person with each layout in which they are enrolled."""
        pairs = self._run("SELECT layout, person FROM recordings WHERE person NOT NULL")
        return [(_layout(text), person) for text, person in pairs]

    def rows(self) -> list[Row]:
        return self._select("TRUE")

    def rows_of(self, person: str | None) -> list[Row]:
        return self._select("person IS ?", person)

    def copies(self, digest: str, file_digest: str) -> list[Row]:
        return self._select("digest = ? OR file_digest = ?", digest, file_digest)

    def _select(self, condition: str, *values: object) -> list[Row]:
        found = self._run(f"SELECT * FROM recordings WHERE {condition} ORDER BY id", values)
        return [Row(*cells[:8], *map(_layout, cells[8:])) for cells in found]

    def write(self, row: Row) -> Row:
        """Store `row` under its id, or under a new one if that is 0."""
        values = row.id or None, *row[1:-1], json.dumps(row.layout)
        cursor = self._run("REPLACE INTO recordings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", values)
        return row._replace(id=cursor.lastrowid or 0)

    def delete(self, row_id: int) -> None:
        self._run("DELETE FROM recordings WHERE id = ?", (row_id,))
        for role in ("samples", "means", "templates"):
            self.drop(role, str(row_id))

    def mark_trained(self, digests: Iterable[str]) -> None:
        self._run("UPDATE recordings SET trained = 0 WHERE trained")
        for digest in digests:
            self._run("UPDATE recordings SET trained = 1 WHERE digest = ?", (digest,))

    def put(self, role: str, owner: object, data: bytes) -> None:
        self._run(
            "REPLACE INTO blobs VALUES (?, ?, ?, ?)", (role, str(owner), _checksum(str(owner), data), data)
        )

    def get(self, role: str, owner: object) -> bytes:
        query = "SELECT checksum, data FROM blobs WHERE role = ? AND owner = ?"
        checksum, data = self._run(query, (role, str(owner))).fetchone() or (None, None)
        return self._checked(str(owner), checksum, data)

    def owners(self, role: str) -> frozenset[str]:
        return frozenset(owner for (owner,) in self._run("SELECT owner FROM blobs WHERE role = ?", (role,)))

    def all(self, role: str) -> dict[str, bytes]:
        blobs = self._run("SELECT owner, checksum, data FROM blobs WHERE role = ? ORDER BY owner", (role,))
        return {owner: self._checked(owner, checksum, data) for owner, checksum, data in blobs}

    def drop(self, role: str, owner: str | None = None) -> None:
        """Delete the blobs of `role`: those of `owner`, or all."""
        if owner is None:
            self._run("DELETE FROM blobs WHERE role = ?", (role,))
        else:
            self._run("DELETE FROM blobs WHERE role = ? AND owner = ?", (role, owner))

    def upgrade_tables(self) -> None:
        """Give a gallery of format 1 the tables of the present format."""
        self._run("ALTER TABLE recordings ADD COLUMN layout TEXT NOT NULL DEFAULT '[]'")
        self._run(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.version = FORMAT_VERSION

    def check_whole(self) -> None:
        """Check every checksum, and the file's structure."""
        for owner, checksum, data in self._run("SELECT owner, checksum, data FROM blobs"):
            self._checked(owner, checksum, data)
        if self._run("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise GalleryError("the gallery is damaged: it fails an integrity check", self.path)

    def _checked(self, owner: str, checksum: int | None, data: bytes | None) -> bytes:
        if not isinstance(data, bytes) or checksum != _checksum(str(owner), data):
            raise GalleryError("the gallery is damaged: a part is missing or fails its checksum", self.path)
        return data


def _checksum(owner: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(owner.encode()))


@lru_cache(maxsize=64)  # most rows share one
def _layout(text: str) -> tuple[str, ...]:
    return tuple(json.loads(text))


def check_same_kind(stored: str, asked: str | None) -> None:
    """Refuse recordings of the kind `asked` for a gallery of another."""
    if asked not in (None, stored):
        raise IdspaceError(f"the gallery holds {stored} recordings, not {asked}")


def exists(path: Path) -> bool:
    """Whether there is a gallery. A first enrollment that did not finish leaves an empty file."""
    if not path.exists():
        return False
    with connect(path) as database:
        return _format_of(database) is not None


@contextmanager
def reading_from(path: Path) -> Iterator[Store]:
    """The gallery in one whole state, however others change it."""
    with connect(path) as database:
        database.run("BEGIN")
        yield _existing(database)


@contextmanager
def copy_of(path: Path) -> Iterator[Store]:
    """A copy of the gallery in memory, which may be changed and is then thrown away."""
    with connect(path, in_memory=True) as database:
        yield _existing(database)


@contextmanager
def writing_to(path: Path, create: bool = False) -> Iterator[Store]:
    """All of the block's changes, or none. Writers take turns."""
    if create:
        _create_file(path)
    with connect(path) as database:
        database.run("BEGIN IMMEDIATE")
        if create and _format_of(database) is None:
            store = _with_new_tables(database)
        else:
            store = _existing(database)
            if path.stat().st_size <= CHECKED_UP_TO:
                store.check_whole()
        yield store
        if database.changed:
            store.set("revision", os.urandom(8).hex())
        database.run("COMMIT")


def compact(path: Path) -> bool:
    """Rewrite the file, so that it holds no trace of what was deleted. False if that could not be done."""
    with suppress(GalleryError, KeyboardInterrupt), connect(path) as database:
        database.rewrite()
        return True
    return False


def _create_file(path: Path) -> None:
    """An empty file that its owner alone can read, unless there is a file already."""
    try:
        os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
    except FileExistsError:
        pass
    except OSError as error:
        raise GalleryError(f"cannot create the gallery: {error.strerror}", path) from error


def _with_new_tables(database: Database) -> Store:
    for statement in SCHEMA.split(";"):
        database.run(statement)
    database.run(f"PRAGMA application_id = {APPLICATION_ID}")
    database.run(f"PRAGMA user_version = {FORMAT_VERSION}")
    return Store(database, FORMAT_VERSION)


def _existing(database: Database) -> Store:
    version = _format_of(database)
    if version is None:
        raise GalleryError("no such gallery: the file is empty", database.path)
    store = Store(database, version)
    if not set(store.settings()) >= REQUIRED_SETTINGS:
        raise GalleryError("the gallery is damaged: its settings are missing", database.path)
    return store


def _format_of(database: Database) -> int | None:
    """The format version, or None if the file is empty."""
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    application, version, tables = database.run(query).fetchone()
    if (application, version, tables) == (0, 0, 0) and database.path.stat().st_size == 0:
        return None
    if application != APPLICATION_ID:
        raise GalleryError("not an idspace gallery", database.path)
    if not 1 <= version <= FORMAT_VERSION:
        cause = f"the gallery has format {version}, and this idspace reads up to {FORMAT_VERSION}: upgrade it"
        raise GalleryError(cause, database.path)
    return int(version)
