"""Training and applying a model as background tasks."""

from typing import Any

from sigsift.pipeline import applying, training
from sigsift.progress import Progress
from sigsift.store.dataset import StoredDataset
from sigsift.store.workspace import Store


def train(store: Store, dataset: StoredDataset, progress: Progress, model: str, **options: Any) -> str:
    return f"Trained “{model}”. {training.train(dataset, model, progress, **options).headline}"


def apply(
    store: Store, dataset: StoredDataset, progress: Progress, model: str, any_band: bool = False
) -> str:
    return str(applying.apply(model, dataset, progress, any_band))
