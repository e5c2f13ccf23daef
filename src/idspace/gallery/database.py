"""An SQLite connection that waits its turn, erases for good, and fails with a GalleryError."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from idspace.errors import GalleryError
from idspace.notes import log

# SQLite cannot be interrupted while it waits for a lock, so it gets short turns, with Python in between.
WAIT_AT_A_TIME = 0.25  # seconds
SAY_WAITING_AFTER = 1  # seconds
LONGEST_WAIT = 3_600  # seconds


class Database:
    """The open file at `path`."""

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self.path = path

    @property
    def changed(self) -> bool:
        """Whether any row was written."""
        return self._connection.total_changes > 0

    def run(self, statement: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        """Execute `statement`, waiting for as long as another program holds the file."""
        turns = self._turns()
        while True:
            next(turns)
            try:
                return self._connection.execute(statement, values)
            except sqlite3.OperationalError as error:
                if not error.sqlite_errorname.startswith("SQLITE_BUSY"):
                    raise

    def rewrite(self) -> None:
        """Leave no stale bytes. Deleting zeroes a row, but pages keep copies of rows that once moved."""
        self.run("VACUUM")
        # If another program put the file in WAL mode, old pages stay in the file and its log until this.
        for _ in self._turns():
            is_blocked, _, _ = self.run("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
            if not is_blocked:
                return

    def _turns(self) -> Iterator[None]:
        """Allow one attempt after another, and say so once that takes a while."""
        start = time.monotonic()
        yield
        has_said = False
        while (waited := time.monotonic() - start) < LONGEST_WAIT:
            if waited > SAY_WAITING_AFTER and not has_said:
                log.warning(f"{self.path}: waiting for another program to finish with this gallery")
                has_said = True
            time.sleep(0.01)  # SQLite does not wait at all for some locks
            yield
        raise GalleryError("the gallery is unchanged: another program has held it for an hour", self.path)


class ReadOnlyError(GalleryError):
    """A gallery that can be read, but not written."""


@contextmanager
def connect(path: Path, in_memory: bool = False) -> Iterator[Database]:
    """Open the file at `path`, or a copy of it `in_memory`. A transaction left open is rolled back."""
    if not path.exists():
        raise GalleryError("no such gallery", path)
    address = f"{path.absolute().as_uri()}?mode=rw"
    try:
        with ExitStack() as opened:
            connection = sqlite3.connect(address, timeout=WAIT_AT_A_TIME, isolation_level=None, uri=True)
            opened.callback(connection.close)
            if in_memory:
                original, connection = connection, sqlite3.connect(":memory:", isolation_level=None)
                opened.callback(connection.close)
                original.backup(connection)
            database = Database(connection, path)
            database.run("PRAGMA secure_delete = ON")
            database.run("PRAGMA temp_store = MEMORY")  # or VACUUM copies the gallery to a temporary folder
            database.run("PRAGMA trusted_schema = OFF")
            yield database
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise _explained(error, path) from error


def _explained(error: Exception, path: Path) -> GalleryError:
    code = getattr(error, "sqlite_errorname", "SQLITE_CORRUPT")
    if code == "SQLITE_NOTADB":
        return GalleryError("not an idspace gallery", path)
    if code.startswith(("SQLITE_CORRUPT", "SQLITE_ERROR")):
        return GalleryError(f"the gallery is damaged: {error}", path)
    error_type = ReadOnlyError if code.startswith("SQLITE_READONLY") else GalleryError
    return error_type(f"the gallery is unchanged: {error}", path)
