"""Uploaded files have no other home, so the workspace keeps them."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath

from pathvalidate import sanitize_filename

from sigsift.errors import SigSiftError
from sigsift.store.files import content_key, replacing


def upload_name(given: str) -> str:
    """Never a path, nor hidden. Otherwise unchanged if this system permits, since label files go by it."""
    return sanitize_filename(PureWindowsPath(given).name, "_", platform="auto").lstrip(".") or "upload"


def keep_uploads(root: Path, files: list[tuple[str, bytes]]) -> Path:
    """One folder for them all, so that a SigMF pair stays together. The same files get the same one."""
    named = _distinct(files)
    folder = root / "uploads" / content_key(sorted((name, memoryview(data)) for name, data in named.items()))
    with replacing(folder) as partial:
        partial.mkdir()
        for name, data in named.items():
            (partial / name).write_bytes(data)
    return folder


def _distinct(files: list[tuple[str, bytes]]) -> Mapping[str, bytes]:
    named: dict[str, bytes] = {}
    for given, data in files:
        name = upload_name(given)
        if named.setdefault(name, data) != data:
            raise SigSiftError(f"Two different uploads are called {name}. Add them one after the other.")
    return named
