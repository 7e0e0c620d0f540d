"""Folders and patterns to files, within what a shared server may use."""

import glob
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePath

from sigsift.confinement import confined, is_permitted, refusal, typed_path
from sigsift.errors import ReadError
from sigsift.readers import sigmf
from sigsift.store.files import content_key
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

    def __post_init__(self) -> None:
        """Whichever way a file was come by, it is looked at only as one of these."""
        path = self.source.path
        if confined() and not (is_permitted(path) and all(map(is_permitted, sigmf.companions(path)))):
            object.__setattr__(self, "source", self.source.skipped(refusal()))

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
    if not is_permitted(path):
        return Found(SourceFile(path, name.as_posix()))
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
        # A folder that may not be entered is refused just as a file is, or a link that leads nowhere.
        barred = [name for name in folders if not is_permitted(Path(parent, name))]
        files += [name for name in barred if Path(parent, name) != avoid]
        folders[:] = sorted(name for name in folders if not hidden(name) and name not in barred)
        below = PurePath(prefix, Path(parent).relative_to(base))
        yield from (_found(Path(parent, name), below / name) for name in sorted(files) if not hidden(name))
    for error in errors:
        problem = f"The folder cannot be listed: {error.strerror}. Check its permissions."
        yield Found(SourceFile(Path(error.filename), Path(error.filename).name).skipped(problem))


def _matches(pattern: Path) -> list[Path]:
    """Those that lie behind a link to elsewhere are dropped in silence: their names are not to be known."""
    paths = map(Path, glob.glob(str(pattern), recursive=True))  # noqa: PTH207 (it is absolute)
    return sorted(filter(is_permitted, paths))


def _expand(given: str, workspace: Path) -> Iterator[Found]:
    try:
        path = typed_path(given)
    except ReadError as error:
        yield Found(SourceFile(workspace / "refused" / content_key(given), given).skipped(error))
        return
    if path.is_dir():
        yield from walk(path, path, avoid=workspace)
    elif path.exists():
        yield _found(path, PurePath(path.name), named=True)
    elif matches := _matches(path):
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
    usable = (path for path, found in by_path.items() if found.source.state != "skipped")
    companions = {companion for path in usable for companion in sigmf.companions(path)}
    return [found for path, found in by_path.items() if path not in companions]
