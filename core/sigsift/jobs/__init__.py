"""Work that runs in the app's worker processes."""

from typing import Any, Protocol

from sigsift.methods import Registry
from sigsift.progress import Progress
from sigsift.store.dataset import StoredDataset
from sigsift.store.workspace import Store


class Task(Protocol):
    def __call__(
        self, store: Store, dataset: StoredDataset | None, progress: Progress, **arguments: Any
    ) -> Any:
        """Arguments and the result are JSON. It may be run again after an interruption."""


TASKS: Registry[Task] = Registry(
    "task",
    __name__,
    {
        "run": "runs:run",
        "demo": "runs:demo",
        "compare": "compare:compare",
        "identify": "identify:identify",
        "train": "models:train",
        "apply": "models:apply",
        "remedies": "remedies:measure",
        "export": "export:export",
        "restore": "restore:restore",
        "restore-train": "restore:train",
        "care": "care:care",
    },
)
