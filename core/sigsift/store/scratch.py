"""Names for unfinished files, by which those that a killed process left are known and removed."""

import contextlib
import os
import re
import secrets
import shutil
import socket
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import xxhash

_HOST = xxhash.xxh32_hexdigest(socket.gethostname().encode())
_NAME = re.compile(r"\.([0-9a-f]{8})-(\d{1,9})-[0-9a-f]{8}\.partial\.")
_FORGOTTEN_S = 7 * 86400
"""Whether a process on another machine lives cannot be asked, so its files get this long."""


@contextlib.contextmanager
def scratch(folder: Path, name: str) -> Iterator[Path]:
    """A free, hidden path in the folder, ending in `name`. Whatever is there afterwards is removed."""
    sweep(folder)
    path = folder / f".{_HOST}-{os.getpid()}-{secrets.token_hex(4)}.partial.{name[-50:]}"
    try:
        yield path
    finally:
        discard(path)


def discard(path: Path) -> None:
    """Remove a file or folder, as far as that can be done."""
    with contextlib.suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path, ignore_errors=True)
        else:
            path.unlink()


def sweep(folder: Path, deep: bool = False) -> None:
    """Remove what dead processes left unfinished in the folder, and if `deep` below it."""
    for parent, folders, files in os.walk(folder):
        for name in (*folders, *files):
            if (owner := _NAME.match(name)) and _abandoned(Path(parent, name), owner[1], int(owner[2])):
                discard(Path(parent, name))
        if not deep:
            return


def _abandoned(path: Path, host: str, pid: int) -> bool:
    try:
        if host == _HOST and psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
            return True
        return time.time() - path.lstat().st_mtime > _FORGOTTEN_S
    except psutil.NoSuchProcess:
        return True
    except (psutil.AccessDenied, OSError):
        return False
