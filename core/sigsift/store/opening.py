"""What happens before the database is used: it is checked, created or migrated, and suited to its disk."""

import os
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from filelock import FileLock

from sigsift.errors import SigSiftError, explain
from sigsift.store import schema
from sigsift.store.disks import BACKUPS, disk_of, keep_to_one_machine, make_private, private_file
from sigsift.store.files import replacing

PATIENCE_S = 60
"""How long to wait for another process's lock."""


def connect(path: Path, options: str = "mode=rw") -> sqlite3.Connection:
    # SQLite takes a Windows share only with an empty authority: file:////host/share.
    address = path.as_uri() if path.as_uri().startswith("file:///") else f"file://{path.as_uri()[5:]}"
    return sqlite3.connect(f"{address}?{options}", timeout=PATIENCE_S, isolation_level=None, uri=True)


def can_write(path: Path) -> bool:
    return os.access(path.parent, os.W_OK) and (os.access(path, os.W_OK) or not path.exists())


def unfinished(path: Path, endings: Sequence[str] = ("-wal", "-journal")) -> bool:
    """Whether the file alone is not the whole database, as a process has it open or was killed."""
    for ending in endings:
        with suppress(FileNotFoundError):
            if path.with_name(path.name + ending).stat().st_size:
                return True
    return False


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """0 for an empty database. One that is newer, or not ours, is refused."""
    sql = "SELECT user_version, name FROM pragma_user_version LEFT JOIN sqlite_master"
    try:
        rows = connection.execute(sql).fetchall()
        format, tables = rows[0][0], {row[1] for row in rows}
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_NOTADB:
            raise
        format, tables = 0, set()
    if (format, tables) != (0, {None}) and not (format > 0 and tables >= schema.LASTING_TABLES):
        raise SigSiftError(
            f"{path} is not a SigSift database, or is damaged. Choose another workspace (-w), or recover a "
            "backup. Nothing was changed."
        )
    refuse_newer(format, f"The workspace {path.parent}")
    return format


def refuse_newer(format: int, what: str) -> None:
    if format > schema.present_format():
        raise SigSiftError(
            f"{what} has format {format}, from a newer SigSift; this one reads up to "
            f"{schema.present_format()}. Upgrade SigSift to open it. Nothing was changed."
        )


def snapshot(path: Path, target: Path) -> None:
    """Copy the database as it is at one moment, whoever is writing to it."""
    with closing(looking(path)) as source, closing(connect(private_file(target))) as copy:
        copy.execute("PRAGMA locking_mode = EXCLUSIVE")  # so that a copy in WAL mode needs no shared memory
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")


def looking(path: Path) -> sqlite3.Connection:
    """A connection that changes nothing, and works in a folder that cannot be written."""
    connection = connect(path, "mode=ro")
    try:
        connection.execute("PRAGMA user_version")
    except sqlite3.OperationalError:
        connection.close()
        if can_write(path) or unfinished(path):
            raise
        return connect(path, "immutable=1")  # WAL mode wants files beside the database, even to read
    return connection


def prepare(path: Path, read_only: bool) -> None:
    """Afterwards the database is ours, of the present format, and in a mode that is safe where it lies."""
    if path.exists():
        _check_untouched(path)
    if can_write(path):
        disk = disk_of(path.resolve())
        keep_to_one_machine(path.parent, disk)
        if not path.exists():
            make_private(path.parent)
            with suppress(FileExistsError):
                private_file(path)
        if not disk.local:
            _leave_wal(path)
    elif not path.exists():
        raise SigSiftError(f"{path.parent} holds no workspace and cannot be written. Choose another (-w).")
    with closing(connect(path) if can_write(path) else looking(path)) as connection:
        format = format_of(connection, path)
        if format == schema.present_format():
            return
        if not can_write(path) or (read_only and format):
            raise SigSiftError(
                f"The workspace {path.parent} has the older format {format}, and is read-only. Open it or a "
                "copy once where it can be changed, which brings it up to date."
            )
        with FileLock(path.with_name("format.lock")):
            _bring_up(connection, path)


def _check_untouched(path: Path) -> None:
    """An ordinary connection would leave files behind, or finish what a killed writer began.

    Reading the header with `open` is no way out: closing that file drops this process's locks on it.
    """
    with ExitStack() as held:
        file, options = path, "mode=ro" if unfinished(path, ["-wal"]) else "immutable=1"
        if options == "mode=ro" and not disk_of(path.resolve()).local:  # no shared memory is safe there
            file = Path(held.enter_context(tempfile.TemporaryDirectory()), path.name)
            for ending in ("", "-wal"):
                shutil.copyfile(f"{path}{ending}", f"{file}{ending}")
        # It may be caught in the middle of a write. The connection that follows checks again.
        with suppress(sqlite3.DatabaseError), closing(connect(file, options)) as connection:
            format_of(connection, path)


def _leave_wal(path: Path) -> None:
    """For a workspace that was moved to a network disk. Exclusive locking keeps shared memory out of it."""
    with closing(connect(path)) as connection:
        connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        format_of(connection, path)
        connection.execute("PRAGMA journal_mode = DELETE")


def suit_journal(connection: sqlite3.Connection, path: Path) -> None:
    """Only for a new database. A file server sees as local what others have open over the network."""
    if disk_of(path.resolve()).local:
        connection.execute("PRAGMA journal_mode = WAL")


def _bring_up(connection: sqlite3.Connection, path: Path) -> None:
    if format_of(connection, path) == 0:
        suit_journal(connection, path)
    connection.execute("BEGIN IMMEDIATE")
    format = format_of(connection, path)
    if 0 < format < schema.present_format():
        _migrate(connection, path, format)
    elif format == 0:
        schema.bring_up(connection, format)
    connection.execute("COMMIT")


def _migrate(connection: sqlite3.Connection, path: Path, format: int) -> None:
    copy = path.parent / BACKUPS / f"format-{format}-{time.strftime('%Y-%m-%d-%H%M%S')}.sqlite"
    try:
        with replacing(copy) as partial:
            snapshot(path, partial)
        schema.bring_up(connection, format)
    except Exception as error:
        raise SigSiftError(
            f"The workspace {path.parent} could not be brought up from format {format}, and is as it was. "
            f"{explain(error)}"
        ) from error
