"""Source files that are no longer as they were loaded, and finding them again by their content."""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.pipeline.finding import find_files
from sigsift.pipeline.survey import digest_of, stamp_of
from sigsift.progress import Progress, counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.sources import SourceFile, sizes_in

Trouble = Literal["missing", "changed", "touched"]
"""A touched file has its old size and a new date. Only reading it tells whether it has changed."""
_GLANCE_BYTES = 256 << 20
"""How much `troubled` reads at most, so that a page can ask."""
_LISTED = 5


@dataclass(frozen=True)
class Relinked:
    found: list[SourceFile]
    """In their new places."""
    lost: list[SourceFile]
    """Still missing or changed."""

    def __str__(self) -> str:
        if not self.found and not self.lost:
            return "Every file is in its place, and unchanged."
        said = f"Relinked {counted(len(self.found), 'file')}."
        if not self.lost:
            return said
        names = ", ".join(
            [source.name for source in self.lost[:_LISTED]] + ["..."] * (len(self.lost) > _LISTED)
        )
        return (
            f"{said} No identical copy was found of {counted(len(self.lost), 'file')}: {names}. Try another "
            "folder, or load changed files again. All labels are kept."
        )


def _stamp(path: Path) -> str:
    """Empty for a file that cannot be reached."""
    with contextlib.suppress(OSError):
        return stamp_of(path)
    return ""


@functools.lru_cache(maxsize=1 << 16)
def _digest(path: Path, stamp: str) -> str:
    return digest_of(path)


def _holds(path: Path, stamp: str) -> str:
    """The file's digest, or nothing if it cannot be read."""
    with contextlib.suppress(OSError):
        return _digest(path, stamp) if path.is_file() else ""
    return ""


def _suspects(dataset: StoredDataset) -> Iterator[tuple[SourceFile, str]]:
    """Each loaded file whose size or date is not what it was, with its present stamp."""
    for source in dataset.items.sources.values():
        if source.state == "read" and (stamp := _stamp(source.path)) != source.stamp:
            yield source, stamp


def _superseded(dataset: StoredDataset) -> Iterator[SourceFile]:
    """Earlier versions of changed files, whose labelled items have stayed in the dataset."""
    items = dataset.items
    loaded = {source.digest for source in items.sources.values() if source.state == "read"}
    for id in np.unique(items.spans["source"][dataset.ledger.labels.current[: len(items)]]).tolist():
        if (source := items.sources[id]).digest not in loaded and _stamp(source.path) != source.stamp:
            yield source


def troubled(dataset: StoredDataset) -> list[tuple[SourceFile, Trouble]]:
    troubles: list[tuple[SourceFile, Trouble]] = []
    allowance = _GLANCE_BYTES
    for source, stamp in _suspects(dataset):
        if len(sizes_in(stamp)) < len(sizes_in(source.stamp)):
            troubles.append((source, "missing"))
        elif sizes_in(stamp) != sizes_in(source.stamp):
            troubles.append((source, "changed"))
        elif (allowance := allowance - sum(sizes_in(stamp))) < 0:
            troubles.append((source, "touched"))
        elif _holds(source.path, stamp) != source.digest:
            troubles.append((source, "changed"))
    return troubles


def relink(dataset: StoredDataset, folders: Sequence[str | Path], progress: Progress) -> Relinked:
    """Look for missing and changed files where they were, then in `folders`, under any name.

    Items keep their ids and labels, nothing is loaded, and only files of a wanted size are read.
    """
    suspects = [*_superseded(dataset), *(source for source, _ in _suspects(dataset))]
    candidates = [*suspects, *_files_in(folders, dataset.root, progress)]
    wanted, sizes = {s.digest: s for s in suspects}, {sizes_in(s.stamp) for s in suspects}
    moved = []
    for done, file in enumerate(candidates):
        if not wanted:
            break
        progress.step("Comparing files", done, len(candidates))
        stamp = _stamp(file.path)
        if sizes_in(stamp) in sizes and (source := wanted.pop(_holds(file.path, stamp), None)):
            name = source.name if file.path.as_posix().endswith(f"/{source.name}") else file.name
            moved.append(replace(source, path=file.path, name=name, stamp=stamp))
    _save(dataset, moved)
    return Relinked(moved, [source for source in wanted.values() if source.state == "read"])


def _files_in(folders: Sequence[str | Path], workspace: Path, progress: Progress) -> Iterator[SourceFile]:
    progress.step("Finding files")
    files = [found.source for found in find_files(folders, workspace)]
    usable = [file for file in files if file.state != "skipped"]
    for file in files:
        if file.state == "skipped":
            if not usable:
                raise SigSiftError(f"{file.name}: {file.problem}")
            progress.skipped(f"{file.name}: {file.problem}")
    yield from usable


def _save(dataset: StoredDataset, moved: list[SourceFile]) -> None:
    """Earlier cuts of a file go with it: some of their items may still be in the dataset."""
    places = {source.digest: source for source in moved}
    with dataset.db.transaction():
        dataset.save_sources(
            [
                replace(source, path=new.path, name=new.name, stamp=new.stamp)
                for source in dataset.items.sources.values()
                if source.state in ("read", "replaced") and (new := places.get(source.digest))
            ]
        )
