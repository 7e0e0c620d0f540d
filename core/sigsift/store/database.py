"""The SQLite file: its schema, its format version, and transactions."""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import psutil

from sigsift.errors import SigSiftError, StorageError

FORMAT_VERSION = 1
_LOCAL_DISKS = {"ext2", "ext3", "ext4", "xfs", "btrfs", "zfs", "f2fs", "tmpfs", "overlay", "apfs", "hfs"}
_SCHEMA = """
CREATE TABLE datasets (
    id INTEGER PRIMARY KEY, uid TEXT NOT NULL UNIQUE, name TEXT NOT NULL, created REAL NOT NULL,
    deleted REAL, revision INTEGER NOT NULL DEFAULT 0, settings TEXT NOT NULL DEFAULT '{}');
CREATE UNIQUE INDEX dataset_names ON datasets (name) WHERE deleted IS NULL;
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT, dataset INTEGER NOT NULL REFERENCES datasets,
    path TEXT NOT NULL, name TEXT NOT NULL, state TEXT NOT NULL, digest TEXT NOT NULL, stamp TEXT NOT NULL,
    format TEXT NOT NULL, problem TEXT NOT NULL, missing TEXT NOT NULL, details TEXT NOT NULL);
CREATE INDEX source_paths ON sources (dataset, path);
CREATE TABLE batches (
    id INTEGER PRIMARY KEY, dataset INTEGER NOT NULL REFERENCES datasets, folder TEXT NOT NULL,
    first INTEGER NOT NULL, count INTEGER NOT NULL, spans BLOB NOT NULL);
CREATE TABLE actions (
    id INTEGER PRIMARY KEY, dataset INTEGER NOT NULL REFERENCES datasets, key TEXT UNIQUE,
    author TEXT NOT NULL, time REAL NOT NULL, op TEXT NOT NULL, detail TEXT NOT NULL,
    numbers BLOB NOT NULL, codes BLOB NOT NULL);
CREATE INDEX dataset_actions ON actions (dataset, id);
CREATE TABLE runs (
    id INTEGER NOT NULL, dataset INTEGER NOT NULL REFERENCES datasets, created REAL NOT NULL,
    record TEXT NOT NULL, PRIMARY KEY (dataset, id));
CREATE TABLE attachments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, dataset INTEGER NOT NULL REFERENCES datasets, role TEXT NOT NULL,
    name TEXT NOT NULL, parquet BLOB NOT NULL, UNIQUE (dataset, role, name));
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY, dataset INTEGER REFERENCES datasets, lane TEXT NOT NULL, task TEXT NOT NULL,
    title TEXT NOT NULL, arguments TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'queued',
    report TEXT NOT NULL DEFAULT '{}', created REAL NOT NULL, cancel_asked REAL, pid INTEGER,
    crashes INTEGER NOT NULL DEFAULT 0);
"""


def on_local_disk(path: Path) -> bool:
    """Whether the folder is known to be on a file system where SQLite's WAL mode is safe."""
    mounts = [mount for mount in psutil.disk_partitions(all=True) if path.is_relative_to(mount.mountpoint)]
    nearest = max(reversed(mounts), key=lambda mount: len(mount.mountpoint), default=None)
    return nearest is not None and (nearest.fstype in _LOCAL_DISKS or "fixed" in nearest.opts.split(","))


class Database:
    """One connection for each thread. A committed transaction is on the disk."""

    def __init__(self, path: Path, read_only: bool = False) -> None:
        self.path, self.read_only = path, read_only
        self._local = threading.local()
        self._writing = threading.RLock()
        version = self.value("PRAGMA user_version")
        if version > FORMAT_VERSION:
            raise SigSiftError(
                f"The workspace {path.parent} has format {version}, from a newer SigSift; this one reads up "
                f"to {FORMAT_VERSION}. Upgrade SigSift to open it. Nothing was changed."
            )
        if not read_only:
            self.value(f"PRAGMA journal_mode = {'WAL' if on_local_disk(path) else 'DELETE'}")
        if version == 0:
            self._create()

    def _create(self) -> None:
        with self.transaction():
            if self.value("PRAGMA user_version") == 0:
                for statement in _SCHEMA.split(";"):
                    self.rows(statement)
                self.rows(f"PRAGMA user_version = {FORMAT_VERSION}")

    @property
    def _connection(self) -> sqlite3.Connection:
        if not hasattr(self._local, "connection"):
            connection = sqlite3.connect(self.path, timeout=60, isolation_level=None)
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA synchronous = FULL")
            connection.execute(f"PRAGMA query_only = {self.read_only}")
            self._local.connection = connection
        return self._local.connection

    def rows(self, sql: str, values: Sequence[Any] = ()) -> list[sqlite3.Row]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
            raise
        except sqlite3.DatabaseError as error:
            if self.read_only and error.sqlite_errorcode == sqlite3.SQLITE_READONLY:
                raise SigSiftError("This SigSift is read-only, so nothing can be changed.") from error
            raise StorageError(
                f"The workspace {self.path.parent} cannot be used: {error}. Check that its disk has room and "
                "that you may write there. What was saved before is unchanged."
            ) from error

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
        # Threads queue on the lock, which is fairer and quicker than SQLite's sleep-and-retry.
        with self._writing:
            if self._connection.in_transaction:
                yield
                return
            self.rows("BEGIN IMMEDIATE")
            try:
                yield
                self.rows("COMMIT")
            finally:
                if self._connection.in_transaction:
                    self._connection.rollback()
