"""One append-only SQLite table whose row id is the resourceVersion."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import sqlalchemy
from sqlalchemy import Column, Integer, LargeBinary, Table, Text, bindparam, func, select

from fakecp.api.errors import InternalError, UsageError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"fkcp", "big")

TABLES = sqlalchemy.MetaData()
REVISIONS = Table(
    "revisions",
    TABLES,
    Column("id", Integer, primary_key=True),
    Column("collection", Text, nullable=False),
    Column("namespace", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("deleted", Integer, nullable=False),
    Column("previous", Integer),  # The row that this one supersedes.
    Column("value", LargeBinary, nullable=False),  # JSON. For a deletion, the last state.
    sqlite_autoincrement=True,  # Without it, compaction would let ids repeat.
)
SETTINGS = Table("settings", TABLES, Column("name", Text, primary_key=True), Column("value", Text, nullable=False))

_SEQUENCES = sqlalchemy.table("sqlite_sequence", sqlalchemy.column("name"), sqlalchemy.column("seq"))
_NEW, _OLD = REVISIONS.c, REVISIONS.alias("old").c
_SUPERSEDED = _OLD.id == _NEW.previous
_ROWS_AFTER = (
    select(REVISIONS, _OLD.value)
    .outerjoin(_OLD.id.table, _SUPERSEDED)
    .where(_NEW.id > bindparam("revision"), _NEW.collection == bindparam("collection"))
    .order_by(_NEW.id)
)
_SETTING = select(SETTINGS.c.value).where(SETTINGS.c.name == bindparam("name"))
_SET_SETTING = SETTINGS.insert().prefix_with("OR REPLACE")
_UNREADABLE = select(func.count()).where(func.json_valid(sqlalchemy.cast(_NEW.value, Text)) == 0)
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
        self._insert = str(REVISIONS.insert().compile(self._engine))

    def _prepare(self) -> None:
        # The lock is kept until the process ends, and keeps a second server out.
        self._pragma("locking_mode = EXCLUSIVE")
        if not self._pragma("page_count") and not (self._path and self._path.stat().st_size):
            with self._transaction():
                TABLES.create_all(self._connection, checkfirst=False)
                self._pragma(f"application_id = {APPLICATION_ID}")
                self._pragma(f"user_version = {FORMAT_VERSION}")
        elif self._pragma("application_id") != APPLICATION_ID:
            raise UsageError(f"{self._path} is not a fakecp data file")
        elif (found := self._pragma("user_version")) > FORMAT_VERSION:
            raise UsageError(f"{self._path} has format {found}; this fakecp reads up to format {FORMAT_VERSION}")
        elif self._pragma("quick_check(1)") != "ok" or self._connection.scalar(_UNREADABLE):
            raise UsageError(f"{self._path} is damaged")
        self._pragma("journal_mode = WAL")
        # With WAL this survives the death of the process, though not that of the machine.
        self._pragma("synchronous = NORMAL")

    def close(self) -> None:
        self._cursor.close()
        self._connection.close()
        self._engine.dispose()

    def last_revision(self) -> int:
        return int(self._connection.scalar(select(_SEQUENCES.c.seq).where(_SEQUENCES.c.name == REVISIONS.name)) or 0)

    def append(self, rows: Sequence[Row]) -> None:
        """All of the rows or none."""
        try:
            if len(rows) == 1:
                self._cursor.execute(self._insert, rows[0])
            elif rows:
                with self._transaction():
                    self._cursor.executemany(self._insert, rows)
        except _FAILURES as error:
            raise _not_stored(error) from None

    def live_rows(self) -> Iterator[Row]:
        superseded = select(_OLD.previous).where(_OLD.previous.is_not(None))
        query = select(REVISIONS).where(_NEW.deleted == 0, _NEW.id.not_in(superseded))
        return (Row._make(row) for row in self._connection.execute(query))

    def rows_after(self, revision: int, collection: str) -> Iterator[tuple[Row, bytes | None]]:
        """Each row with the value that it superseded."""
        rows = self._connection.execute(_ROWS_AFTER, {"revision": revision, "collection": collection})
        return ((Row._make(row), old) for *row, old in rows)

    def superseded_sizes(self) -> Iterator[tuple[int, int]]:
        """Each revision that keeps an older value alive, with the bytes that are history for it."""
        size = func.length(_OLD.value) + _NEW.deleted * func.length(_NEW.value)
        query = select(_NEW.id, size.label("size")).where(_SUPERSEDED).order_by(_NEW.id)
        return ((row.id, row.size) for row in self._connection.execute(query))

    def compact(self, since: int, up_to: int) -> None:
        """Drop what no reader at `up_to` or later can need. `since` is where the last compaction ended."""
        superseded = select(_OLD.previous).where(_OLD.id > since, _OLD.id <= up_to)
        try:
            with self._transaction():
                self._connection.execute(REVISIONS.delete().where(_NEW.id.in_(superseded)))
                self._connection.execute(REVISIONS.delete().where(_NEW.deleted != 0, _NEW.id > since, _NEW.id <= up_to))
                self.set_setting("compacted", str(up_to))
        except _FAILURES as error:
            raise _not_stored(error) from None

    def setting(self, name: str) -> str | None:
        value: str | None = self._connection.scalar(_SETTING, {"name": name})
        return value

    def set_setting(self, name: str, value: str) -> None:
        try:
            self._connection.execute(_SET_SETTING, {"name": name, "value": value})
        except _FAILURES as error:
            raise _not_stored(error) from None

    def _pragma(self, text: str) -> Any:
        result = self._connection.exec_driver_sql(f"PRAGMA {text}")
        return result.scalar() if result.returns_rows else None

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self._connection.exec_driver_sql("BEGIN")
        try:
            yield
            self._connection.exec_driver_sql("COMMIT")
        except BaseException:
            # After some errors, such as a full disk, SQLite has rolled back by itself.
            with contextlib.suppress(sqlalchemy.exc.OperationalError):
                self._connection.exec_driver_sql("ROLLBACK")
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
