"""The SQLite file: connections, transactions, and what its failures mean."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sigsift.errors import SigSiftError, StorageError
from sigsift.store import opening

FILE = "sigsift.sqlite"
_DAMAGED = "It is damaged. Keep it as it is, and recover a backup into a new folder (sigsift recover)."
_ADVICE = {
    sqlite3.SQLITE_CORRUPT: _DAMAGED,
    sqlite3.SQLITE_NOTADB: _DAMAGED,
    sqlite3.SQLITE_BUSY: "Another program holds it, perhaps on another machine. Try again when that ends.",
    sqlite3.SQLITE_IOERR: "Check that its disk has room, is connected and supports file locks.",
}


class Database:
    """One connection for each thread. A committed transaction is on the disk.

    It is `read_only` if that is asked for, or if its folder cannot be written.
    """

    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.path, self._writable = path, opening.can_write(path)
        self.read_only = read_only or not self._writable
        self._local = threading.local()
        self._writing = threading.RLock()
        with self._explaining():
            opening.prepare(path, read_only)

    def require_writable(self) -> None:
        if not self._writable:
            raise SigSiftError(
                f"The workspace {self.path.parent} is in a read-only folder, so nothing can be changed. "
                "Copy it to a folder of your own, or ask for permission to write there."
            )
        if self.read_only:
            raise SigSiftError("This SigSift is read-only, so nothing can be changed.")

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0) & 0xFF
            if code == sqlite3.SQLITE_READONLY:
                self.require_writable()
            advice = _ADVICE.get(code, "Check that its disk has room and that you may write there.")
            kept = "" if advice == _DAMAGED else " What was saved before is unchanged."
            raise StorageError(
                f"The workspace {self.path.parent} cannot be used: {error}. {advice}{kept}"
            ) from error

    @property
    def _connection(self) -> sqlite3.Connection:
        # Without leave to write there may be no locks either, so the owner's changes are watched for.
        state = self._writable or (self.path.stat().st_mtime_ns, opening.unfinished(self.path))
        if getattr(self._local, "state", None) != state:
            connection = opening.connect(self.path) if self._writable else opening.looking(self.path)
            connection.row_factory = sqlite3.Row
            for pragma in ("synchronous = EXTRA", "fullfsync = ON", "mmap_size = 0"):
                connection.execute(f"PRAGMA {pragma}")
            connection.execute(f"PRAGMA query_only = {self.read_only}")
            self._local.connection, self._local.state = connection, state
        return self._local.connection

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        with self._explaining():
            return self._connection.execute(sql, values).fetchall()

    def value(self, sql: str, values: Sequence[Any] = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, values)
        return rows[0][0] if rows else None

    def insert(self, table: str, **columns: Any) -> int:
        marks = ", ".join("?" * len(columns))
        sql = f"INSERT INTO {table} ({', '.join(columns)}) VALUES ({marks}) RETURNING id"
        return self.value(sql, list(columns.values()))

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All or nothing, with no other writer in between. Nested uses join the outer one."""
        self.require_writable()
        # Threads queue on the lock, which is fairer and quicker than SQLite's sleep-and-retry.
        with self._writing:
            if self._connection.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            try:
                # A newer SigSift may have migrated the workspace since it was opened here.
                opening.refuse_newer(self.value("PRAGMA user_version"), f"The workspace {self.path.parent}")
                yield
                self.rows("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self._connection.rollback()

    def close(self) -> None:
        """This thread's connection. The next use opens another."""
        if connection := vars(self._local).pop("connection", None):
            self._local.state = None
            connection.close()

    def copy_to(self, target: Path) -> None:
        with self._explaining():
            opening.snapshot(self.path, target)
