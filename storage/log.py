"""One append-only SQLite table whose row id is the resourceVersion. `tables.py` defines it and the statements."""

import contextlib
import os
import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import orjson

from fakecp.api.errors import InternalError, UsageError

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"fkcp", "big")

_SQL: dict[str, str] = orjson.loads(Path(__file__).with_name("statements.json").read_bytes())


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
        try:
            with contextlib.ExitStack() as on_failure:
                self._database = sqlite3.connect(_created(path) if path else ":memory:", 0, isolation_level=None)
                on_failure.callback(self._database.close)
                self._prepare()
                on_failure.pop_all()
        except sqlite3.DatabaseError as error:
            if "locked" in str(error):
                raise UsageError(f"{path} is in use by another fakecp") from None
            raise UsageError(f"{path} cannot be used as a data file: {error}") from None

    def _prepare(self) -> None:
        # The lock is kept until the process ends, and keeps a second server out.
        self._pragma("locking_mode = EXCLUSIVE")
        if not self._path:
            # Compaction leaves gaps between the rows that stay. Small pages waste a fifth less.
            self._pragma("page_size = 1024")
        if not self._pragma("page_count") and not (self._path and self._path.stat().st_size):
            with self._transaction():
                self._run("create_revisions")
                self._run("create_settings")
                self._pragma(f"application_id = {APPLICATION_ID}")
                self._pragma(f"user_version = {FORMAT_VERSION}")
        elif self._pragma("application_id") != APPLICATION_ID:
            raise UsageError(f"{self._path} is not a fakecp data file")
        elif (found := self._pragma("user_version")) > FORMAT_VERSION:
            raise UsageError(f"{self._path} has format {found}; this fakecp reads up to format {FORMAT_VERSION}")
        # SQLite keeps no checksums, so its own check misses damage within a value.
        elif self._pragma("quick_check(1)") != "ok" or _scalar(self._run("count_unreadable")):
            raise UsageError(f"{self._path} is damaged")
        self._pragma("journal_mode = WAL")
        # With WAL this survives the death of the process, though not that of the machine.
        self._pragma("synchronous = NORMAL")

    def close(self) -> None:
        self._database.close()

    def last_revision(self) -> int:
        return int(_scalar(self._run("last_id", "revisions")) or 0)

    def append(self, rows: Sequence[Row]) -> None:
        """All of the rows or none."""
        try:
            if len(rows) == 1:
                self._database.execute(_SQL["append"], rows[0])
            elif rows:
                with self._transaction():
                    self._database.executemany(_SQL["append"], rows)
        except sqlite3.DatabaseError as error:
            raise _not_stored(error) from None

    def value(self, revision: int) -> bytes:
        value: bytes = self._run("value", revision).fetchall()[0][0]
        return value

    def live_rows(self) -> Iterator[Row]:
        return map(Row._make, self._run("live_rows"))

    def rows_after(self, revision: int, collection: str) -> Iterator[tuple[Row, bytes | None]]:
        """Each row with the value that it superseded."""
        return ((Row._make(row), old) for *row, old in self._run("rows_after", revision, collection))

    def all_rows_after(self, revision: int) -> Iterator[tuple[Row, bytes | None]]:
        return ((Row._make(row), old) for *row, old in self._run("all_rows_after", revision))

    def rows_of(self, collection: str, namespace: str, name: str) -> Iterator[tuple[Row, bytes | None]]:
        """This reads the whole table: an index would cost every write."""
        return ((Row._make(row), old) for *row, old in self._run("rows_of", collection, namespace, name))

    def superseded_sizes(self) -> Iterator[tuple[int, int]]:
        """Each revision that keeps an older value alive, with the bytes that are history for it."""
        return self._run("superseded_sizes")

    def compact(self, since: int, up_to: int) -> None:
        """Drop what no reader at `up_to` or later can need. `since` is where the last compaction ended."""
        try:
            with self._transaction():
                self._run("drop_superseded", since, up_to)
                self._run("drop_deletions", since, up_to)
                self.set_setting("compacted", str(up_to))
        except sqlite3.DatabaseError as error:
            raise _not_stored(error) from None

    def setting(self, name: str) -> str | None:
        value: str | None = _scalar(self._run("setting", name))
        return value

    def set_setting(self, name: str, value: str) -> None:
        try:
            self._run("set_setting", name, value)
        except sqlite3.DatabaseError as error:
            raise _not_stored(error) from None

    def _run(self, statement: str, *parameters: object) -> sqlite3.Cursor:
        return self._database.execute(_SQL[statement], parameters)

    def _pragma(self, text: str) -> Any:
        return _scalar(self._database.execute(f"PRAGMA {text}"))

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self._database.execute("BEGIN")
        with self._database:
            yield


def _scalar(cursor: sqlite3.Cursor) -> Any:
    rows = cursor.fetchall()
    return rows[0][0] if rows else None


def _not_stored(error: Exception) -> InternalError:
    return InternalError.of(f"the write could not be stored: {error}")


def _created(path: Path) -> str:
    """A new or empty file is for its owner alone."""
    try:
        with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb") as file:
            if path.is_file() and not file.read(1):
                path.chmod(0o600)
    except OSError as error:
        raise UsageError(f"{path} cannot be used as a data file: {error.strerror}") from None
    return str(path.absolute())
