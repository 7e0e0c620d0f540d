"""The secret that lets a visitor into a workspace's server, in a file that only its owner can read."""

import os
import secrets
from pathlib import Path

from sigsift.errors import SigSiftError
from sigsift.store.files import replacing

_FILE = ".access-token"
_RANDOM_BYTES = 32


def read_token(root: Path) -> str | None:
    """None if there is none, or if other accounts could have read or chosen it."""
    try:
        with (root / _FILE).open(encoding="ascii") as file:
            status, token = os.fstat(file.fileno()), file.read().strip()
    except (OSError, ValueError):
        return None
    exposed = hasattr(os, "geteuid") and (status.st_mode & 0o077 or status.st_uid != os.geteuid())
    return None if exposed or len(token) < _RANDOM_BYTES else token


def replace_token(root: Path) -> str:
    """A new token, which signs out everybody who came in with the old one."""
    token = secrets.token_urlsafe(_RANDOM_BYTES)
    with replacing(root / _FILE) as partial:
        partial.touch(0o600, exist_ok=False)
        partial.write_text(token, encoding="ascii")
    if read_token(root) != token:
        (root / _FILE).unlink()
        raise SigSiftError(f"The disk of {root} cannot keep a file private. Move the workspace to another.")
    return token
