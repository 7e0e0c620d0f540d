"""Where a workspace's disk space goes, and how to get it back without losing anybody's work."""

import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.exports.names import file_name
from sigsift.progress import Progress, counted
from sigsift.store import contents
from sigsift.store.contents import is_described, size_of
from sigsift.store.dataset import StoredDataset
from sigsift.store.disks import BACKUPS
from sigsift.store.labels import NONE
from sigsift.store.scratch import scratch, sweep
from sigsift.store.workspace import Store

_HOMES = ("uploads", "unpacked", "demos")
"""Each folder within these holds source files that the workspace keeps."""
_ABANDONED_S = 3600
"""Training a model takes no lock. A checkpoint left alone for this long is no longer wanted."""


def in_units(size: float) -> str:
    step = int(np.clip(np.log10(max(size, 1)) // 3, 1, 4))
    return f"{size / 1000**step:,.1f} {' kMGT'[step]}B"


def holdings(dataset: StoredDataset) -> str:
    labels = dataset.ledger.labels
    named = counted(int((labels.label[labels.current] != NONE).sum()), "label")
    return f"{counted(int(labels.current.sum()))}, {named}, {in_units(size_of(dataset.folder))}"


def usage(store: Store) -> dict[str, int]:
    """Bytes by purpose."""
    parts = {
        "Labels": [store.db.path, Path(f"{store.db.path}-wal")],
        "Datasets": [dataset.folder for dataset in store.datasets()],
        "Deleted datasets": [dataset.folder for dataset in store.deleted()],
        "Uploads and demos": [store.root / name for name in _HOMES],
        "Models": [store.root / name for name in ("models", "encoders", "restore")],
        "Backups": [store.root / BACKUPS],
    }
    return {name: sum(map(size_of, paths)) for name, paths in parts.items()}


def clear_cache(store: Store, progress: Progress) -> int:
    """Remove what can be computed again and no run points to. Returns the bytes freed."""
    store.db.require_writable()
    freed = 0
    with contents.caring(store, progress):
        for done, dataset in enumerate(datasets := store.everything()):
            progress.step("Clearing caches", done, len(datasets))
            if not dataset.folder.is_dir():
                continue
            if dataset.settings.get("erased"):
                freed += _remove(dataset.folder)
                continue
            with contents.idle(dataset) as idle:
                if idle and not _has_job(store, dataset):
                    freed += sum(map(_remove, list(_spare(dataset, progress))))
                else:
                    progress.note(f"'{dataset.name}' has a job under way, and was left alone.")
        sweep(store.root, deep=True)
    return freed


def _has_job(store: Store, dataset: StoredDataset) -> bool:
    return any(job.dataset == dataset.id for job in store.jobs.active())


def _abandoned(path: Path) -> bool:
    try:
        touched = max(each.lstat().st_mtime for each in [path, *contents.files_in(path)])
    except FileNotFoundError:
        return False
    return time.time() - touched > _ABANDONED_S


def _spare(dataset: StoredDataset, progress: Progress) -> Iterator[Path]:
    needed, encoders = contents.stage_keys(dataset), set(dataset.cache.glob(contents.ENCODER))
    for path in dataset.cache.glob("[!.]*"):
        if not encoders.isdisjoint(inside := set(path.glob("*"))):
            yield from inside - encoders
        elif path.name not in needed and (_abandoned(path) or not path.name.startswith("model-")):
            yield path
    yield from set((dataset.folder / "items").glob("*")) - {batch.folder for batch in dataset.items.batches}
    yield from dataset.folder.glob("downloads")
    yield from _repeatable(dataset, progress)


def _repeatable(dataset: StoredDataset, progress: Progress) -> Iterator[Path]:
    """Items' features, but only where their files are still there to be read again."""
    from sigsift.pipeline.survey import unchanged

    items, current, kept = dataset.items, dataset.ledger.labels.current, 0
    for batch in items.batches:
        # A listing of rows goes last: features that lack one would be taken for those of the whole batch.
        files = sorted(filter(is_described, batch.folder.glob("*")))
        ids = np.unique(items.spans["source"][batch.numbers[current[batch.numbers]]]).tolist()
        if files and not all(unchanged(items.sources[id]) for id in ids):
            kept += 1
        else:
            yield from files
    if kept:
        progress.note(f"Some files of '{dataset.name}' have moved or changed, so their features were kept.")


def _remove(path: Path) -> int:
    """A folder is renamed first, so that half of one is never taken for a finished stage."""
    size = size_of(path)
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
    else:
        with scratch(path.parent, path.name) as doomed:
            path.rename(doomed)
    return size


def erase(store: Store, dataset: StoredDataset, progress: Progress) -> str:
    """Free a deleted dataset's space for good, with that of uploads that no other dataset uses.

    Its table of items and labels is first written among the backups.
    """
    store.db.require_writable()
    with contents.caring(store, progress), ExitStack() as held:
        # A run of any dataset may be about to use the same upload.
        for other in store.everything():
            if not held.enter_context(contents.idle(other)) or _has_job(store, dataset):
                raise SigSiftError("A run is under way in this workspace. Erase when it has ended.")
        table = _keep_labels(dataset, progress)
        used = {
            home for other in store.everything() if other.id != dataset.id for home in _homes(store, other)
        }
        homes = _homes(store, dataset) - used
        store.forget(dataset)
        freed = sum(_remove(path) for path in homes if path.exists())
        held.close()
        freed += _remove(dataset.folder)
    return f"Erased '{dataset.name}', which freed {in_units(freed)}. Its labels are in {table}."


def _keep_labels(dataset: StoredDataset, progress: Progress) -> Path:
    from sigsift.exports import writing
    from sigsift.exports.selection import Selection

    table = dataset.root / BACKUPS / f"labels-{file_name(dataset.name)}-{dataset.uid}.parquet"
    writing.export(Selection(dataset, None), table, "parquet", True, progress)
    return table


def _homes(store: Store, dataset: StoredDataset) -> set[Path]:
    """The folders of kept files that its sources lie in, or that its jobs were given."""
    paths = [source.path for source in dataset.items.sources.values()]
    paths += [
        Path(path) for job in store.jobs.recent(dataset.id, -1) for path in job.arguments.get("paths", [])
    ]
    inside = (path.relative_to(store.root).parts for path in paths if path.is_relative_to(store.root))
    return {store.root.joinpath(*p[:2]) for p in inside if len(p) > 1 and p[0] in _HOMES and ".." not in p}
