"""A small labelled dataset for things to go wrong with, and checks that nothing came of it."""

import os
import shutil
import time

import psutil

from sigsift import Workspace
from tests.faults.children import PATIENCE_S, identity
from tests.pictures import QUICK, labels_by_file, write_pictures

NAME = "pictures"


def until(condition):
    deadline = time.monotonic() + PATIENCE_S
    while not (met := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return met


def gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


class Scene:
    """`old` holds 8 pictures, all loaded and named. `new` holds 12 that are not loaded yet."""

    def __init__(self, folder):
        self.old, self.new = write_pictures(folder / "old", 4), write_pictures(folder / "new", 6, seed=1)
        self.root = folder / "workspace"
        dataset = Workspace(self.root).run(NAME, self.old, clusters="kmeans", settings={"k": 2}, **QUICK)
        dataset.name_cluster(0, "first")
        dataset.name_cluster(1, "second")
        self.labels = labels_by_file(dataset)
        self._open = dataset  # or closing it could change the database while that is being copied

    def copy(self, folder):
        return shutil.copytree(self.root, folder / "workspace", ignore=shutil.ignore_patterns("*-shm"))

    def check_intact(self, root):
        """The workspace opens, its database is sound, and it has every label."""
        workspace = Workspace(root)
        assert workspace.store.db.value("PRAGMA integrity_check") == "ok"
        assert labels_by_file(workspace[NAME]).items() >= self.labels.items()
        return workspace[NAME]


def files_in(folder):
    return [path for path in folder.rglob("*") if path.is_file()]


def content(out):
    """Of an export; None if there is none."""
    if out.is_dir():
        shown = (path for path in files_in(out) if ".partial." not in str(path.relative_to(out)))
        return {path.relative_to(out): path.read_bytes() for path in shown}
    return out.read_bytes() if out.exists() else None


def leftovers(folder, dataset):
    unused = set(dataset.stored.folder.glob("items/*")) - {b.folder for b in dataset.stored.items.batches}
    return [*folder.rglob("*.partial*"), *unused]


def on_disk(folder):
    return {identity(path.stat()) for path in files_in(folder)}


def cut_power(folder, safe):
    """Halve every file whose identity is not among the `safe`. SQLite does its own flushing."""
    for path in files_in(folder):
        if identity(path.stat()) not in safe and not path.name.startswith("sigsift.sqlite"):
            os.truncate(path, path.stat().st_size // 2)
