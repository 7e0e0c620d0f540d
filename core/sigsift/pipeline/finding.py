"""Folders and patterns to files."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from sigsift.readers import sigmf
from sigsift.store.sources import SourceFile

_STRAY_SUFFIXES = {
    ".md", ".rst", ".txt", ".log", ".json", ".yaml", ".yml", ".toml", ".ini", ".cfg", ".db", ".pdf", ".ps",
    ".html", ".doc", ".docx", ".py", ".sh", ".ipynb", ".bestprof", ".par", ".inf", ".md5", ".sha256",
}  # fmt: skip
_STRAY_STEMS = {"readme", "license", "licence", "copying", "makefile", "changelog", "notes"}


@dataclass(frozen=True)
class Found:
    source: SourceFile
    named: bool = False
    """Whether the user named this very file, so that it is never passed over in silence."""

    @property
    def stray(self) -> bool:
        """Whether it is, if no reader knows it, the sort of file that lies about in data folders."""
        path = self.source.path
        return not self.named and (
            path.suffix.lower() in _STRAY_SUFFIXES or path.stem.lower() in _STRAY_STEMS
        )


def hidden(name: str) -> bool:
    return name.startswith((".", "~$")) or name == "__MACOSX"


def _found(path: Path, name: PurePath, named: bool = False) -> Found:
    shown = name.with_name(sigmf.primary(path).name).as_posix()
    source = SourceFile(sigmf.primary(path), shown)
    if (printable := os.fsencode(source.path).decode(errors="replace")) != str(source.path):
        source = SourceFile(Path(printable), Path(printable).name).skipped(
            "Its name is not valid text. Rename it."
        )
    return Found(source, named)


def walk(folder: Path, base: Path, prefix: str = "", avoid: Path | None = None) -> Iterator[Found]:
    """The files below a folder, in order, named relative to `base`. Linked folders are entered once."""
    seen, errors = {avoid}, list[OSError]()
    for parent, folders, files in os.walk(folder, onerror=errors.append, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not hidden(name))
        below = PurePath(prefix, Path(parent).relative_to(base))
        yield from (_found(Path(parent, name), below / name) for name in sorted(files) if not hidden(name))
    for error in errors:
        problem = f"The folder cannot be listed: {error.strerror}. Check its permissions."
        yield Found(SourceFile(Path(error.filename), Path(error.filename).name).skipped(problem))


def _expand(given: str, workspace: Path) -> Iterator[Found]:
    path = Path(os.path.abspath(Path(given).expanduser()))  # noqa: PTH100 (links keep the user's names)
    if path.is_dir():
        yield from walk(path, path, avoid=workspace)
    elif path.exists():
        yield _found(path, PurePath(path.name), named=True)
    elif matches := sorted(map(Path, glob.glob(str(path), recursive=True))):  # noqa: PTH207 (it is absolute)
        base = next(parent for parent in path.parents if glob.escape(str(parent)) == str(parent))
        for match in matches:
            yield from (
                walk(match, base, avoid=workspace)
                if match.is_dir()
                else [_found(match, match.relative_to(base))]
            )
    else:
        yield Found(
            SourceFile(path, given).skipped(
                "There is no such file or folder, and no file matches it. Check the path."
            )
        )


def find_files(paths: Iterable[str | Path], workspace: Path) -> list[Found]:
    return distinct(found for given in paths for found in _expand(str(given), workspace))


def distinct(files: Iterable[Found]) -> list[Found]:
    """Each file once, leaving out data files that belong to another's metadata."""
    by_path: dict[Path, Found] = {}
    for found in files:
        by_path.setdefault(found.source.path, found)
    companions = {companion for path in by_path for companion in sigmf.companions(path)}
    return [found for path, found in by_path.items() if path not in companions]
