"""Clears up after runs that were cut short. The caller holds the dataset's lock."""

from sigsift.store.dataset import StoredDataset
from sigsift.store.files import whole
from sigsift.store.scratch import discard, sweep

_RECOMPUTABLE = ("described-*.npy", "features-*.npy")


def drop_abandoned_batches(dataset: StoredDataset) -> None:
    used = {batch.folder for batch in dataset.items.batches}
    for abandoned in set((dataset.folder / "items").glob("*")) - used:
        discard(abandoned)


def tidy(dataset: StoredDataset) -> None:
    """Remove unfinished files, and damaged ones that a run can compute again."""
    sweep(dataset.folder, deep=True)
    for batch in dataset.items.batches:
        for path in (path for pattern in _RECOMPUTABLE for path in batch.folder.glob(pattern)):
            if not whole(path):
                path.unlink()
