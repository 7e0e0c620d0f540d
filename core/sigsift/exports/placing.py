"""Puts a finished export in its place, and destroys nothing that it should not.

The workspace keeps a list of the files that it wrote into each folder. Only those, and only while they
are unchanged, are ever replaced or removed there.
"""

import json
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sigsift.errors import SigSiftError
from sigsift.store.dataset import StoredDataset
from sigsift.store.files import content_key, replacing

_AGAIN = "Choose another name, or overwrite it (--overwrite)."
Stamps = dict[str, list[int]]
"""Size and modification time, by path within a folder."""


@contextmanager
def placing_file(dataset: StoredDataset, out: Path, overwrite: bool) -> Iterator[Path]:
    """A path at which to write the file, which becomes `out` only if the block succeeds."""

    def check() -> None:
        if out.exists() and not out.is_file():
            raise SigSiftError(f"{out} is not a file, and this format writes one. Give a file's name.")
        if out.exists() and out.resolve() in _sources(dataset):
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
    if out.exists() and any(out.iterdir()) and not overwrite:
        raise SigSiftError(f"{out} exists already, and is not empty. {_AGAIN}")
    out.parent.mkdir(parents=True, exist_ok=True)
    record = dataset.root / "exported" / f"{content_key(str(out))}.json"
    with tempfile.TemporaryDirectory(".partial", ".", out if out.exists() else out.parent) as staging:
        made = Path(staging) / "export"
        yield made
        new = _stamps(made, (path.relative_to(made).as_posix() for path in made.rglob("*")))
        if out.exists():
            _merge(dataset, made, new, out, record if overwrite else None)
        else:
            made.rename(out)
    _remember(record, new)


def _merge(dataset: StoredDataset, made: Path, new: Stamps, out: Path, record: Path | None) -> None:
    written = json.loads(record.read_text()) if record and record.exists() else {}
    ours = {name: stamp for name, stamp in _stamps(out, written).items() if stamp == written[name]}
    sources = _sources(dataset)
    for name in new:
        if (out / name).resolve() in sources:
            raise _source_error(out / name)
        if name not in ours and (out / name).exists():
            raise SigSiftError(
                f"{out / name} was not written by an export from this workspace, or has been changed since, "
                "so it is not replaced. Move it away, or choose another folder."
            )
    for name in new:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
    try:
        for name in new:
            (made / name).replace(out / name)
            ours[name] = new[name]
        for name in ours.keys() - new.keys():
            if (out / name).resolve() not in sources:
                _remove(out, Path(name))
    finally:
        if record:  # so that an export that was stopped part way can be run again
            _remember(record, ours)


def _remove(out: Path, name: Path) -> None:
    """The file, and the folders that this leaves empty."""
    (out / name).unlink()
    with suppress(OSError):
        for folder in name.parents[:-1]:
            (out / folder).rmdir()


def _stamps(folder: Path, names: Iterable[str]) -> Stamps:
    found = {name: (folder / name).stat() for name in names if (folder / name).is_file()}
    return {name: [status.st_size, status.st_mtime_ns] for name, status in found.items()}


def _remember(record: Path, stamps: Stamps) -> None:
    with replacing(record) as partial:
        partial.write_text(json.dumps(stamps))


def _sources(dataset: StoredDataset) -> set[Path]:
    """Every file that was loaded, with both halves of a SigMF recording."""
    paths = {source.path for source in dataset.items.sources.values() if source.state != "skipped"}
    halves = (".sigmf-meta", ".sigmf-data")
    paths |= {path.with_suffix(half) for path in paths if path.suffix in halves for half in halves}
    return {path.resolve() for path in paths}


def _source_error(path: Path) -> SigSiftError:
    return SigSiftError(f"{path} is one of the source files, which are never changed. Choose another place.")
