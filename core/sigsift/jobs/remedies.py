"""Trying the remedies as a background task."""

from sigsift.pipeline import remedy_review
from sigsift.progress import Progress, counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.workspace import Store


def measure(store: Store, dataset: StoredDataset, progress: Progress) -> str:
    return f"Tried every remedy on {counted(remedy_review.measure(dataset, progress), 'observation')}."
