"""Comparing clusterers as a background task."""

from sigsift.pipeline import comparing
from sigsift.progress import Progress
from sigsift.store.dataset import StoredDataset
from sigsift.store.workspace import Store


def compare(store: Store, dataset: StoredDataset, progress: Progress, run: int | None = None) -> str:
    return f"Compared {comparing.compare(dataset, progress, run)['run'].count()} clusterers."
