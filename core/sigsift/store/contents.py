"""Which of a workspace's files its database refers to, and when they hold still."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from sigsift.progress import Progress
from sigsift.store.dataset import StoredDataset
from sigsift.store.opening import can_write
from sigsift.store.workspace import Store

ENCODER = "features-*.work/encoder.safetensors"
"""Among a dataset's stages: hours of training, which its owner may yet want to save."""


def files_in(folder: Path) -> list[Path]:
    """At any depth, and through links to folders. What vanishes meanwhile is left out."""
    found, seen = [], set()
    for parent, folders, names in os.walk(folder, onerror=_unless_gone, followlinks=True):
        seen.add(os.path.realpath(parent))
        folders[:] = [name for name in folders if os.path.realpath(Path(parent, name)) not in seen]
        found += [Path(parent, name) for name in names]
    return sorted(found)


def _unless_gone(error: OSError) -> None:
    if not isinstance(error, FileNotFoundError | NotADirectoryError):
        raise error


def size_of(path: Path) -> int:
    """The bytes in a file or folder."""
    total = 0
    for file in files_in(path) if path.is_dir() else [path]:
        try:
            total += file.lstat().st_size
        except FileNotFoundError:
            continue
    return total


def is_partial(name: str) -> bool:
    return name.startswith(".") and ".partial" in name


def is_described(path: Path) -> bool:
    """Whether a file of a batch holds features, which reading the sources again would give."""
    return path.name.startswith(("described-", "features-", "rows-"))


def stage_keys(dataset: StoredDataset) -> set[str]:
    """The stages that runs point to, and with them the edits to clusters and the predictions."""
    return {key for run in dataset.runs() for key in run.record["stages"].values()}


def prediction_folders(dataset: StoredDataset) -> list[Path]:
    slots = {name: value for name, value in dataset.settings.items() if isinstance(value, dict)}
    return [dataset.folder / name / value["key"] for name, value in slots.items() if "made_by" in value]


@contextmanager
def idle(dataset: StoredDataset) -> Iterator[bool]:
    """Whether no run of the dataset is under way. If none is, none starts until the block ends."""
    path = dataset.folder / "run.lock"
    with ExitStack() as held:
        try:
            if can_write(path):
                held.enter_context(FileLock(path, timeout=0))
        except Timeout:
            yield False
            return
        yield True


@contextmanager
def caring(store: Store, progress: Progress) -> Iterator[None]:
    """Backing up, clearing and erasing take turns, so that none removes what another is copying."""
    with ExitStack() as held:
        while can_write(path := store.root / "care.lock"):
            try:
                held.enter_context(FileLock(path, timeout=0.3))
                break
            except Timeout:
                progress.step("Waiting for a backup or a clearing to end")
        yield
