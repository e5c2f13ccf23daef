"""The gallery file. This module knows SQLite and nothing about recognition; docs/format.md describes it."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from idspace.errors import GalleryError
from idspace.gallery.database import Database, connect

APPLICATION_ID = int.from_bytes(b"idsp")
FORMAT_VERSION = 1
CHECKED_UP_TO = 2**25  # bytes; a larger file is checked only in the parts that are read
SETTINGS = {"kind", "method", "trained_at", "revision"}
SCHEMA = """
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE recordings (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL, person TEXT, site TEXT, size INTEGER NOT NULL,
    digest TEXT NOT NULL, file_digest TEXT NOT NULL, trained INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX by_person ON recordings (person);
CREATE INDEX by_digest ON recordings (digest);
CREATE INDEX by_file_digest ON recordings (file_digest);
CREATE TABLE blobs (
    role TEXT NOT NULL, owner TEXT NOT NULL, checksum INTEGER NOT NULL, data BLOB NOT NULL,
    PRIMARY KEY (role, owner)
)
"""


class Entry(NamedTuple):
    """A row of `recordings`. One with no person is unlabelled."""

    id: int
    name: str
    person: str | None
    site: str | None
    size: int
    digest: str
    file_digest: str
    trained: int


class Store:
    """One open transaction."""

    def __init__(self, database: Database, path: Path) -> None:
        self._database, self._run, self.path = database, database.run, path

    @property
    def changed(self) -> bool:
        return self._database.changed

    def settings(self) -> dict[str, str]:
        return dict(self._run("SELECT name, value FROM settings"))

    def set(self, name: str, value: object) -> None:
        if self.settings().get(name) != str(value):
            self._run("REPLACE INTO settings VALUES (?, ?)", (name, str(value)))

    def people(self) -> dict[str, int]:
        return dict(
            self._run("SELECT person, count(*) FROM recordings WHERE person NOT NULL GROUP BY person")
        )

    def count(self) -> int:
        return int(self._run("SELECT count(person) FROM recordings").fetchone()[0])

    def entries(self) -> list[Entry]:
        return list(map(Entry._make, self._run("SELECT * FROM recordings ORDER BY id")))

    def entries_of(self, person: str | None) -> list[Entry]:
        return list(map(Entry._make, self._run("SELECT * FROM recordings WHERE person IS ?", (person,))))

    def copies(self, digest: str, file_digest: str) -> list[Entry]:
        query = "SELECT * FROM recordings WHERE digest = ? OR file_digest = ?"
        return list(map(Entry._make, self._run(query, (digest, file_digest))))

    def add(
        self, name: str, person: str | None, site: str | None, size: int, digests: tuple[str, str]
    ) -> Entry:
        cursor = self._run(
            "INSERT INTO recordings VALUES (NULL, ?, ?, ?, ?, ?, ?, 0)", (name, person, site, size, *digests)
        )
        return Entry(cursor.lastrowid or 0, name, person, site, size, *digests, 0)

    def delete(self, entry: Entry) -> None:
        self._run("DELETE FROM recordings WHERE id = ?", (entry.id,))
        self._run("DELETE FROM blobs WHERE role IN ('samples', 'templates') AND owner = ?", (str(entry.id),))

    def mark_trained(self, entries: list[Entry]) -> None:
        self._run("UPDATE recordings SET trained = 0 WHERE trained")
        for entry in entries:
            self._run("UPDATE recordings SET trained = 1 WHERE id = ?", (entry.id,))

    def put(self, role: str, owner: object, data: bytes) -> None:
        self._run(
            "REPLACE INTO blobs VALUES (?, ?, ?, ?)", (role, str(owner), _checksum(str(owner), data), data)
        )

    def get(self, role: str, owner: object) -> bytes:
        query = "SELECT owner, checksum, data FROM blobs WHERE role = ? AND owner = ?"
        return self._checked(*self._run(query, (role, str(owner))).fetchone() or ("", None, None))

    def all(self, role: str) -> dict[str, bytes]:
        rows = self._run("SELECT owner, checksum, data FROM blobs WHERE role = ? ORDER BY owner", (role,))
        return {row[0]: self._checked(*row) for row in rows}

    def drop(self, role: str, owner: str | None = None) -> None:
        if owner is None:
            self._run("DELETE FROM blobs WHERE role = ?", (role,))
        else:
            self._run("DELETE FROM blobs WHERE role = ? AND owner = ?", (role, owner))

    def check_whole(self) -> None:
        """Every checksum, and the file's structure."""
        for row in self._run("SELECT owner, checksum, data FROM blobs"):
            self._checked(*row)
        if self._run("PRAGMA integrity_check(1)").fetchone() != ("ok",):
            raise GalleryError("the gallery is damaged: it fails an integrity check", self.path)

    def _checked(self, owner: str, checksum: int | None, data: bytes | None) -> bytes:
        if not isinstance(data, bytes) or checksum != _checksum(str(owner), data):
            raise GalleryError("the gallery is damaged: a part is missing or fails its checksum", self.path)
        return data


def _checksum(owner: str, data: bytes) -> int:
    return zlib.crc32(data, zlib.crc32(owner.encode()))


def exists(path: Path) -> bool:
    """Whether there is a gallery. A first enrollment that did not finish leaves an empty file."""
    if not path.exists():
        return False
    with connect(path) as database:
        return _has_gallery(database, path)


@contextmanager
def transaction(path: Path, write: bool = False, create: bool = False) -> Iterator[Store]:
    """All of the block's changes or none. Writers take turns, and readers see a whole state."""
    if create:
        try:
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        except FileExistsError:
            pass
        except OSError as error:
            raise GalleryError(f"cannot create the gallery: {error.strerror}", path) from error
    if not path.exists():
        raise GalleryError("no such gallery", path)
    with connect(path) as database:
        database.run("BEGIN IMMEDIATE" if write else "BEGIN")
        if not (existed := _has_gallery(database, path)):
            if not create:
                raise GalleryError("no such gallery: the file is empty", path)
            pragmas = f"PRAGMA application_id = {APPLICATION_ID}", f"PRAGMA user_version = {FORMAT_VERSION}"
            for statement in (*SCHEMA.split(";"), *pragmas):
                database.run(statement)
        store = Store(database, path)
        if existed and not set(store.settings()) >= SETTINGS:
            raise GalleryError("the gallery is damaged: its settings are missing", path)
        if existed and write and path.stat().st_size <= CHECKED_UP_TO:
            store.check_whole()
        yield store
        database.run("COMMIT")


def compact(path: Path) -> bool:
    """Rewrite the file, so that it holds no trace of what was deleted. False if that could not be done."""
    with suppress(GalleryError, KeyboardInterrupt), connect(path) as database:
        database.rewrite()
        return True
    return False


def _has_gallery(database: Database, path: Path) -> bool:
    query = "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
    application, version, tables = database.run(query).fetchone()
    if (application, version, tables) == (0, 0, 0) and path.stat().st_size == 0:
        return False
    if application != APPLICATION_ID:
        raise GalleryError("not an idspace gallery", path)
    if version != FORMAT_VERSION:
        raise GalleryError(
            f"the gallery has format {version}, and this idspace reads {FORMAT_VERSION}: upgrade it", path
        )
    return True
