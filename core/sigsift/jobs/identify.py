"""Spreading labels as a background task."""

from sigsift.pipeline import identifying
from sigsift.progress import Progress
from sigsift.store.dataset import StoredDataset
from sigsift.store.workspace import Store


def identify(store: Store, dataset: StoredDataset, progress: Progress) -> str:
    progress.step("Spreading labels")
    return identifying.summary(dataset, identifying.identify(dataset))


def submit_identify(store: Store, dataset: StoredDataset) -> None:
    store.jobs.submit(dataset.id, "quick", "identify", "Spread labels", {})
