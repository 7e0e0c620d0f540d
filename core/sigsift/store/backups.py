"""A workspace as one zip file, made while people go on working.

The database is copied first, at one moment, and that copy says which files belong with it.
"""

import json
import os
import shutil
import time
import zipfile
from collections.abc import Iterable, Sequence
from contextlib import closing, suppress
from pathlib import Path

from sigsift.errors import SigSiftError
from sigsift.progress import Progress
from sigsift.store import contents, schema
from sigsift.store.contents import files_in, is_described, is_partial
from sigsift.store.database import FILE, Database
from sigsift.store.dataset import StoredDataset
from sigsift.store.disks import BACKUPS, private_file
from sigsift.store.files import replacing
from sigsift.store.scratch import scratch
from sigsift.store.workspace import Store

MANIFEST = "sigsift-backup.json"
_ATTEMPTS = 20
_MODELS = ("models", "restore/networks")


def backups_in(store: Store) -> list[Path]:
    """Those kept in the workspace itself, newest first."""
    return sorted((store.root / BACKUPS).glob("sigsift-*.zip"), reverse=True)


def back_up(store: Store, out: Path | None, progress: Progress) -> Path:
    """`out` is a new .zip file, or a folder to make one in: by default the workspace's `backups`."""
    if out is None:
        store.db.require_writable()
    out = (out or store.root / BACKUPS).expanduser().resolve()
    with contents.caring(store, progress):
        if out.suffix.lower() != ".zip" or out.is_dir():
            out = _new_name(out)
        if out.exists():
            raise SigSiftError(f"{out} exists already, and a backup replaces nothing. Choose another name.")
        with replacing(out) as partial:
            private_file(partial)
            if not any(_written(store, partial, progress) for _ in range(_ATTEMPTS)):
                raise SigSiftError("Models or predictions kept changing during the backup. Try again.")
    return out


def _new_name(folder: Path) -> Path:
    while (path := folder / time.strftime("sigsift-%Y-%m-%d-%H%M%S.zip")).exists():
        time.sleep(0.2)
    return path


class _Archive:
    def __init__(self, packed: zipfile.ZipFile, root: Path, progress: Progress) -> None:
        self.packed, self.root, self.progress = packed, root, progress
        self.times: dict[str, int] = {}
        """In nanoseconds, finer than a zip keeps them: an unchanged source is known by its time."""

    def add(self, path: Path, name: str, compression: int = zipfile.ZIP_STORED) -> None:
        with path.open("rb") as file:
            member = zipfile.ZipInfo(name, time.localtime()[:6])
            member.compress_type = compression
            with self.packed.open(member, "w", force_zip64=True) as copy:
                shutil.copyfileobj(file, copy, 1 << 20)
            self.times[name] = os.fstat(file.fileno()).st_mtime_ns

    def add_all(self, stage: str, paths: Sequence[Path]) -> None:
        """Those that still exist."""
        for done, path in enumerate(paths):
            self.progress.step(stage, done, len(paths))
            if (name := path.relative_to(self.root).as_posix()) not in self.times:
                with suppress(FileNotFoundError):
                    self.add(path, name)


def _written(store: Store, target: Path, progress: Progress) -> bool:
    """False if something that the copy of the database refers to was replaced before it could be copied."""
    progress.step("Copying the labels")
    with (
        scratch(target.parent, "labels") as folder,
        zipfile.ZipFile(target, "w") as packed,
    ):
        folder.mkdir(0o700)
        store.db.copy_to(copy := folder / FILE)
        with closing(Database(copy, read_only=True)) as then:
            rows = then.rows("SELECT id, uid, name FROM datasets")
            datasets = [StoredDataset(then, store.root, *row) for row in rows]
            archive = _Archive(packed, store.root, progress)
            if not _add_changeable(archive, store, datasets):
                return False
            for dataset in datasets:
                _add_dataset(archive, dataset)
        archive.add_all("Copying uploads and other files", _others(store.root))
        archive.add(copy, FILE, zipfile.ZIP_DEFLATED)
        packed.writestr(MANIFEST, json.dumps({"format": schema.present_format(), "files": archive.times}))
    return True


def _whole(folders: Iterable[Path], root: Path) -> list[Path]:
    files = (file for folder in folders for file in files_in(folder))
    return [file for file in files if not any(map(is_partial, file.relative_to(root).parts))]


def _add_changeable(archive: _Archive, store: Store, datasets: list[StoredDataset]) -> bool:
    """Models and predictions come first, as their successors remove them."""
    predictions = {folder for dataset in datasets for folder in contents.prediction_folders(dataset)}
    folders = [*predictions, *(store.root / name for name in _MODELS)]
    archive.add_all("Copying models and predictions", files := _whole(folders, store.root))
    present = {folder for dataset in store.everything() for folder in contents.prediction_folders(dataset)}
    return files == _whole(folders, store.root) and all(map(files_in, predictions - present))


def _add_dataset(archive: _Archive, dataset: StoredDataset) -> None:
    stage = f"Copying {dataset.name}"
    stages = [dataset.cache / key for key in sorted(contents.stage_keys(dataset))]
    files = _whole([*(batch.folder for batch in dataset.items.batches), *stages], dataset.root)
    loose = [*dataset.cache.glob(contents.ENCODER), *dataset.folder.glob("[!.]*.npy")]
    archive.add_all(stage, [file for file in files if not is_described(file)] + loose)
    with contents.idle(dataset) as idle:
        if idle:
            files = _whole((batch.folder for batch in dataset.items.batches), dataset.root)
            archive.add_all(stage, files)
        else:
            archive.progress.note(
                f"'{dataset.name}' is being analysed, so its cache of features was left out of the backup."
            )


def _others(root: Path) -> list[Path]:
    """Uploads, demos and whatever else lies in the workspace, but for its locks and secrets."""
    tops = [
        path
        for path in sorted(root.iterdir())
        if path.name not in ("datasets", "models", BACKUPS, MANIFEST)
        and not path.name.startswith((".", FILE))
        and path.suffix != ".lock"
    ]
    files = [*filter(Path.is_file, tops), *_whole(tops, root)]
    return [file for file in files if file.is_file() and not file.is_relative_to(root / _MODELS[1])]
