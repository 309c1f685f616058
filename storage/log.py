"""One append-only SQLite table whose row id is the resourceVersion."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy

from fakecp.api.errors import InternalError, UsageError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"fkcp", "big")

_SCHEMA = (
    """CREATE TABLE revisions (
        id INTEGER PRIMARY KEY AUTOINCREMENT,  -- without AUTOINCREMENT, compaction would let ids repeat
        collection TEXT NOT NULL,
        namespace TEXT NOT NULL,
        name TEXT NOT NULL,
        deleted INTEGER NOT NULL,
        previous INTEGER,                      -- the row that this one supersedes
        value BLOB NOT NULL                    -- JSON; for a deletion, the last state
    )""",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
)
_UNREADABLE = "SELECT count(*) FROM revisions WHERE NOT json_valid(CAST(value AS TEXT))"
"""SQLite keeps no checksums, so its own check misses damage within a value."""
_FAILURES = (sqlite3.DatabaseError, sqlalchemy.exc.DatabaseError)


class Row(NamedTuple):
    id: int
    collection: str
    namespace: str
    name: str
    deleted: bool
    previous: int | None
    value: bytes


class RevisionLog:
    """In memory without a path. Every method commits before it returns."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        url = sqlalchemy.URL.create("sqlite", database=_created(path) if path else None)
        self._engine = sqlalchemy.create_engine(
            url, poolclass=sqlalchemy.StaticPool, isolation_level="AUTOCOMMIT", connect_args={"timeout": 0}
        )
        try:
            self._connection = self._engine.connect()
            self._prepare()
        except sqlalchemy.exc.DatabaseError as error:
            self._engine.dispose()
            if "locked" in str(error.orig):
                raise UsageError(f"{path} is in use by another fakecp") from None
            raise UsageError(f"{path} cannot be used as a data file: {error.orig}") from None
        # Each write takes this cursor: SQLAlchemy's own handling of a statement costs more than the insert.
        self._cursor = self._connection.connection.cursor()

    def _prepare(self) -> None:
        # The lock is kept until the process ends, and keeps a second server out.
        self._run("PRAGMA locking_mode = EXCLUSIVE")
        if not self._scalar("PRAGMA page_count") and not (self._path and self._path.stat().st_size):
            with self._transaction():
                for statement in _SCHEMA:
                    self._run(statement)
        elif self._scalar("PRAGMA application_id") != APPLICATION_ID:
            raise UsageError(f"{self._path} is not a fakecp data file")
        elif (found := self._scalar("PRAGMA user_version")) > FORMAT_VERSION:
            raise UsageError(f"{self._path} has format {found}; this fakecp reads up to format {FORMAT_VERSION}")
        elif self._scalar("PRAGMA quick_check(1)") != "ok" or self._scalar(_UNREADABLE):
            raise UsageError(f"{self._path} is damaged")
        self._run("PRAGMA journal_mode = WAL")
        # With WAL this survives the death of the process, though not that of the machine.
        self._run("PRAGMA synchronous = NORMAL")

    def close(self) -> None:
        self._cursor.close()
        self._connection.close()
        self._engine.dispose()

    def last_revision(self) -> int:
        return int(self._scalar("SELECT seq FROM sqlite_sequence WHERE name = 'revisions'") or 0)

    def append(self, rows: Sequence[Row]) -> None:
        """All of the rows or none."""
        insert = "INSERT INTO revisions VALUES (?, ?, ?, ?, ?, ?, ?)"
        try:
            if len(rows) == 1:
                self._cursor.execute(insert, rows[0])
            elif rows:
                with self._transaction():
                    self._cursor.executemany(insert, rows)
        except _FAILURES as error:
            raise _not_stored(error) from None

    def live_rows(self) -> Iterator[Row]:
        query = """SELECT * FROM revisions
                   WHERE NOT deleted AND id NOT IN (SELECT previous FROM revisions WHERE previous IS NOT NULL)"""
        return (Row._make(row) for row in self._run(query))

    def rows_after(self, revision: int, collection: str) -> Iterator[tuple[Row, bytes | None]]:
        """Each row with the value that it superseded."""
        query = """SELECT new.*, old.value FROM revisions AS new LEFT JOIN revisions AS old ON old.id = new.previous
                   WHERE new.id > ? AND new.collection = ? ORDER BY new.id"""
        return ((Row._make(row[:-1]), row[-1]) for row in self._run(query, (revision, collection)))

    def superseded_sizes(self) -> Iterator[tuple[int, int]]:
        """Each revision that keeps an older value alive, with the bytes that are history for it."""
        query = """SELECT new.id, length(old.value) + new.deleted * length(new.value)
                   FROM revisions AS new JOIN revisions AS old ON old.id = new.previous ORDER BY new.id"""
        return ((row[0], row[1]) for row in self._run(query))

    def compact(self, since: int, up_to: int) -> None:
        """Drop what no reader at `up_to` or later can need. `since` is where the last compaction ended."""
        superseded = "SELECT previous FROM revisions WHERE id > ? AND id <= ?"
        try:
            with self._transaction():
                self._run(f"DELETE FROM revisions WHERE id IN ({superseded})", (since, up_to))
                self._run("DELETE FROM revisions WHERE deleted AND id > ? AND id <= ?", (since, up_to))
                self.set_setting("compacted", str(up_to))
        except _FAILURES as error:
            raise _not_stored(error) from None

    def setting(self, name: str) -> str | None:
        value: str | None = self._run("SELECT value FROM settings WHERE name = ?", (name,)).scalar()
        return value

    def set_setting(self, name: str, value: str) -> None:
        try:
            self._run("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, value))
        except _FAILURES as error:
            raise _not_stored(error) from None

    def _run(self, statement: str, parameters: Any = None) -> sqlalchemy.CursorResult[Any]:
        return self._connection.exec_driver_sql(statement, parameters)

    def _scalar(self, query: str) -> Any:
        return self._run(query).scalar()

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self._run("BEGIN")
        try:
            yield
            self._run("COMMIT")
        except BaseException:
            # After some errors, such as a full disk, SQLite has rolled back by itself.
            with contextlib.suppress(sqlalchemy.exc.OperationalError):
                self._run("ROLLBACK")
            raise


def _not_stored(error: Exception) -> InternalError:
    return InternalError.of(f"the write could not be stored: {getattr(error, 'orig', error)}")


def _created(path: Path) -> str:
    """A new or empty file is for its owner alone."""
    try:
        with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb") as file:
            if path.is_file() and not file.read(1):
                path.chmod(0o600)
    except OSError as error:
        raise UsageError(f"{path} cannot be used as a data file: {error.strerror}") from None
    return str(path.absolute())
