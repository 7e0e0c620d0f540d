"""A backup becomes a workspace again, in a new folder, once all of it has been checked."""

import json
import os
import zipfile
import zlib
from contextlib import closing
from pathlib import Path

from sigsift.errors import SigSiftError
from sigsift.progress import Progress
from sigsift.store import opening
from sigsift.store.backups import MANIFEST
from sigsift.store.contents import is_partial
from sigsift.store.database import FILE
from sigsift.store.disks import make_private
from sigsift.store.files import flush, flush_names
from sigsift.store.scratch import scratch
from sigsift.store.workspace import Store

_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, KeyError, TypeError, RuntimeError)


def recover(backup: Path, root: Path, progress: Progress) -> None:
    """Jobs that were unfinished at the time of the backup are cancelled."""
    backup, root = backup.expanduser(), root.expanduser().resolve()
    if not backup.is_file():
        raise SigSiftError(f"There is no file {backup}. Give a .zip file that `sigsift backup` made.")
    _require_empty(root)
    root.parent.mkdir(parents=True, exist_ok=True)
    with scratch(root if root.exists() else root.parent, "workspace") as made:
        made.mkdir(0o700)
        try:
            _unpack(backup, made, progress)
        except _DAMAGE as error:
            raise SigSiftError(
                f"{backup} is damaged, cut short or not a SigSift backup ({error}). Use another copy."
            ) from error
        _ready(made)
        flush(made)
        _require_empty(root)
        _move(made, root)


def _move(made: Path, root: Path) -> None:
    """A folder that exists is kept, as it may be a mount point or have been set up for a group."""
    if root.exists():
        for path in sorted(made.iterdir(), key=lambda path: path.name == FILE):
            path.rename(root / path.name)
    else:
        made.rename(root)
    flush_names(root)
    flush_names(root.parent)


def _require_empty(root: Path) -> None:
    if root.is_file() or (root.exists() and not all(is_partial(path.name) for path in root.iterdir())):
        raise SigSiftError(f"{root} is not empty, and recovering replaces nothing. Name a new folder (-w).")
    if root.exists() and not any(root.iterdir()):
        make_private(root)


def _unpack(backup: Path, folder: Path, progress: Progress) -> None:
    with zipfile.ZipFile(backup) as packed:
        if MANIFEST not in packed.namelist():
            raise SigSiftError(f"{backup} is not a SigSift backup. Give a file that `sigsift backup` made.")
        manifest = json.loads(packed.read(MANIFEST))
        opening.refuse_newer(manifest["format"], f"The backup {backup}")
        times = manifest["files"]
        for done, name in enumerate({FILE, *times}):
            progress.step("Checking and unpacking", done, len(times))
            if packed.getinfo(name).header_offset < 0:
                raise zipfile.BadZipFile("a file starts before the archive does")
            os.utime(packed.extract(name, folder), ns=(times[name], times[name]))


def _ready(root: Path) -> None:
    store = Store(root)
    with closing(store.db):
        if (verdict := store.db.value("PRAGMA quick_check")) != "ok":
            raise SigSiftError(f"The database in this backup is damaged ({verdict}). Use an earlier backup.")
        for job in store.jobs.active():
            store.jobs.cancel(job.id)
            store.jobs.update(job.id, job.report, "cancelled")
    with closing(opening.connect(root / FILE)) as connection:
        opening.suit_journal(connection, root / FILE)
