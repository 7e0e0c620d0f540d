"""Loading and analysing as background tasks."""

from typing import Any

from sigsift.pipeline import running
from sigsift.pipeline.recipe import Request
from sigsift.progress import Progress
from sigsift.signals import Kind
from sigsift.store.dataset import StoredDataset
from sigsift.store.workspace import Store


def run(
    store: Store,
    dataset: StoredDataset,
    progress: Progress,
    paths: tuple[str, ...] = (),
    kind: Kind | None = None,
    **request: Any,
) -> str:
    return str(running.run(dataset, paths, kind, Request(**request), progress))


def demo(store: Store, dataset: StoredDataset, progress: Progress, which: str) -> str:
    return str(running.run_demo(dataset, which, progress))
