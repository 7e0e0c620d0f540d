"""Zip and tar archives, unpacked into the workspace and never outside it."""

import functools
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import IO, NamedTuple

from sigsift.progress import Progress
from sigsift.readers.limits import MAX_MEMBERS, check_count, check_expansion
from sigsift.store.files import replacing


class _Member(NamedTuple):
    name: str
    size: int
    open: Callable[[], IO[bytes] | None]


@contextmanager
def _members(path: Path) -> Iterator[Iterator[_Member]]:
    """Regular files only: links and devices are never made."""
    if tarfile.is_tarfile(path):
        with tarfile.open(path) as tar:
            yield (_Member(m.name, m.size, functools.partial(tar.extractfile, m)) for m in tar if m.isfile())
    else:
        with zipfile.ZipFile(path) as packed:
            files = (m for m in packed.infolist() if not m.is_dir())
            yield (_Member(m.filename, m.file_size, functools.partial(packed.open, m)) for m in files)


def unpack(path: Path, folder: Path, progress: Progress) -> dict[str, str]:
    """Unpack an archive, unless that is done already. Returns why each member that failed did so."""
    problems = {}
    with _members(path) as listing, replacing(folder) as partial:
        members, total = [], 0
        for member in listing:
            members.append(member)
            total += member.size
            check_count(len(members), MAX_MEMBERS, "files")
            check_expansion(total, path.stat().st_size)
        partial.mkdir()
        for done, member in enumerate(members):
            progress.step(f"Unpacking {path.name}", done, len(members))
            name = PureWindowsPath(member.name)  # which takes both kinds of slash, and knows drives
            if name.anchor or ".." in name.parts:
                problems[member.name] = "Its name leads outside the archive's folder, so it was not unpacked."
            elif not folder.joinpath(*name.parts).exists() and (
                problem := _extract(member, partial.joinpath(*name.parts))
            ):
                problems[member.name] = problem
    return problems


def _extract(member: _Member, target: Path) -> str:
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as out:
            shutil.copyfileobj(member.open(), out)  # type: ignore[arg-type]
    except (FileExistsError, NotADirectoryError):
        return "Another member of the archive has the same name. Unpack the archive yourself, and rename it."
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, RuntimeError) as error:
        target.unlink()
        return f"It cannot be unpacked ({error}). Make the archive again, without a password."
    return ""
