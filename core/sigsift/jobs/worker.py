"""A long-lived process that runs one lane's jobs: `python -m sigsift.jobs.worker WORKSPACE LANE APP_PID`."""

import contextlib
import importlib
import logging
import os
import sys
import time
from collections.abc import Callable
from typing import Any, TypeVar

from filelock import FileLock

from sigsift.errors import Cancelled, SigSiftError, StorageError, explain
from sigsift.jobs import TASKS
from sigsift.pipeline.pool import end_with
from sigsift.progress import Progress
from sigsift.store.jobs import Job, JobQueue, Lane, State
from sigsift.store.workspace import Store

T = TypeVar("T")
_REPORT_EVERY_S = 0.25
_POLL_S = 0.1
_RETRY_S = 1.0
_SETTLE_S = 2.0
"""How long the app gets the processor to itself before modules are loaded ahead."""
_LOADED_AHEAD = (
    "sigsift.jobs.runs",
    "pandas",
    "astropy.io.fits",
    "sklearn.cluster",
    "openTSNE",
    "pyarrow.parquet",
)


class JobProgress(Progress):
    """Saves reports to the queue, a few times a second, and learns there of a cancellation."""

    def __init__(self, queue: JobQueue, job: Job) -> None:
        self._queue, self._id = queue, job.id
        self._saved = self._since = self._base = 0.0
        died_in = job.report.get("died_in", [])
        self.report: dict[str, Any] = {"stage": "", "notes": [], "curve": [], "died_in": died_in}

    def step(self, stage: str, done: float = 0, total: float = 0) -> None:
        now = time.monotonic()
        if stage != self.report["stage"] or done < self._base:
            self._since, self._base, self._saved = now, done, 0.0
        if now - self._saved < _REPORT_EVERY_S:
            return
        left = (
            (now - self._since) * (total - done) / (done - self._base)
            if total and done > self._base
            else None
        )
        self.report.update(
            stage=stage, done=float(done), total=float(total), seconds_left=left and float(left)
        )
        self._saved = now
        if self._queue.update(self._id, self.report):
            raise Cancelled("Cancelled.")

    def note(self, text: str) -> None:
        self.report["notes"].append(text)

    def curve(self, **values: float) -> None:
        self.report["curve"].append({name: float(value) for name, value in values.items()})


def _patiently(write: Callable[[], T]) -> T:
    """Waits for as long as the workspace cannot be written. The pages say so meanwhile."""
    while True:
        with contextlib.suppress(StorageError):
            return write()
        time.sleep(_RETRY_S)


def perform(store: Store, job: Job) -> None:
    progress = JobProgress(store.jobs, job)
    state: State = "done"
    try:
        progress.step("Starting")
        dataset = store.by_id(job.dataset) if job.dataset else None
        progress.report["result"] = TASKS[job.task](store, dataset, progress, **job.arguments)
    except Cancelled:
        state = "cancelled"
    except Exception as error:
        if not isinstance(error, SigSiftError | MemoryError):
            logging.exception("Job %d failed", job.id)
        state, progress.report["error"] = "failed", explain(error)
    _patiently(lambda: store.jobs.update(job.id, progress.report, state))


def work(store: Store, lane: Lane) -> None:
    ahead, started = list(_LOADED_AHEAD), time.monotonic()
    with FileLock(store.root / f"worker-{lane}.lock"):
        while True:
            if job := _patiently(lambda: store.jobs.claim(lane)):
                perform(store, job)
            elif ahead and time.monotonic() - started > _SETTLE_S:
                importlib.import_module(ahead.pop(0))
            else:
                time.sleep(_POLL_S)


if __name__ == "__main__":
    end_with(int(sys.argv[3]))
    if hasattr(os, "nice"):
        os.nice(10)  # so that the app stays responsive while every core computes
    work(Store(sys.argv[1]), sys.argv[2])  # type: ignore[arg-type]
