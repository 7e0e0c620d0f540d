"""Puts a finished export in its place, and destroys nothing that it should not.

The workspace keeps a list of the files that it wrote into each folder. Only those, and only while they
are unchanged, are ever replaced or removed there.
"""

import json
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from stat import S_ISDIR

from sigsift.errors import SigSiftError
from sigsift.store.dataset import StoredDataset
from sigsift.store.files import content_key, flush, replacing
from sigsift.store.scratch import scratch, sweep

_AGAIN = "Choose another name, or overwrite it (--overwrite)."
UNFINISHED = "EXPORT-UNFINISHED.txt"
"""Stands in a folder while files are moved into it one by one, which no system can do in one step."""
Stamps = dict[str, list[int]]
"""Each file's size and modification time, by path within a folder. A folder has none."""


@contextmanager
def placing_file(dataset: StoredDataset, out: Path, overwrite: bool) -> Iterator[Path]:
    """A path at which to write the file, which becomes `out` only if the block succeeds."""

    def check() -> None:
        if out.exists() and not out.is_file():
            raise SigSiftError(f"{out} is not a file, and this format writes one. Give a file's name.")
        if out.exists() and _location(out) in _sources(dataset):
            raise _source_error(out)
        if out.exists() and not overwrite:
            raise SigSiftError(f"{out} exists already. {_AGAIN}")

    check()
    with replacing(out) as partial:
        yield partial
        check()


@contextmanager
def placing_folder(dataset: StoredDataset, out: Path, overwrite: bool) -> Iterator[Path]:
    """A path at which to make the folder, whose files move to `out` only if the block succeeds."""
    out = out.resolve()
    if out.exists() and not out.is_dir():
        raise SigSiftError(f"{out} is a file, and this format writes a folder. Choose another name.")
    sweep(out)
    overwrite = overwrite or (out / UNFINISHED).exists()
    if out.exists() and any(out.iterdir()) and not overwrite:
        raise SigSiftError(f"{out} exists already, and is not empty. {_AGAIN}")
    out.parent.mkdir(parents=True, exist_ok=True)
    record = dataset.root / "exported" / f"{content_key(str(out))}.json"
    with scratch(out if out.exists() else out.parent, "export") as made:
        yield made
        flush(made)
        new = _stamps(made, (path.relative_to(made).as_posix() for path in made.rglob("*")))
        if out.exists():
            _merge(dataset, made, new, out, record, overwrite)
        else:
            _remember(dataset, record, [new])
            made.rename(out)


def _merge(dataset: StoredDataset, made: Path, new: Stamps, out: Path, record: Path, overwrite: bool) -> None:
    written: list[Stamps] = json.loads(record.read_text()) if overwrite and record.exists() else []
    ours = {name: now for each in written for name, now in _stamps(out, each).items() if now == each[name]}
    sources = _sources(dataset)
    # A link is needless in the very place that it leads to.
    new = {name: stamp for name, stamp in new.items() if (made / name).resolve() != _location(out / name)}
    for name in new:
        if _location(out / name) in sources:
            raise _source_error(out / name)
        if name not in ours and os.path.lexists(out / name) and (new[name] or not (out / name).is_dir()):
            raise SigSiftError(
                f"{out / name} was not written by an export from this workspace, or has been changed since, "
                "so it is not replaced. Move it away, or choose another folder."
            )
    _remember(dataset, record, [ours, new])  # both, so that a stopped export can be run again
    (out / UNFINISHED).write_text("This export was stopped part way. Run it again before using it.\n")
    for name in sorted(new):
        if new[name]:
            (made / name).replace(out / name)
        else:
            (out / name).mkdir(exist_ok=True)
    for name in sorted(ours.keys() - new.keys(), reverse=True):
        if _location(out / name) not in sources:
            _remove(out / name)
    (out / UNFINISHED).unlink()


def _remove(path: Path) -> None:
    """A file, or a folder that holds nothing."""
    if not path.is_dir():
        path.unlink()
    elif not any(path.iterdir()):
        path.rmdir()


def _location(path: Path) -> Path:
    """Where the file is, or the link itself."""
    return path.parent.resolve() / path.name


def _stamps(folder: Path, names: Iterable[str]) -> Stamps:
    found = {name: (folder / name).lstat() for name in names if os.path.lexists(folder / name)}
    return {name: [] if S_ISDIR(s.st_mode) else [s.st_size, s.st_mtime_ns] for name, s in found.items()}


def _remember(dataset: StoredDataset, record: Path, stamps: list[Stamps]) -> None:
    if not dataset.db.read_only:
        with replacing(record) as partial:
            partial.write_text(json.dumps(stamps))


def _sources(dataset: StoredDataset) -> set[Path]:
    """Every file that was loaded, with the data of SigMF recordings; and where any link among them leads."""
    from sigsift.readers.sigmf import companions

    paths = {source.path for source in dataset.items.sources.values() if source.state != "skipped"}
    paths |= {data for path in paths for data in companions(path)}
    return {place for path in paths for place in (path.resolve(), _location(path))}


def _source_error(path: Path) -> SigSiftError:
    return SigSiftError(f"{path} is one of the source files, which are never changed. Choose another place.")
