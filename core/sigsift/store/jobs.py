"""The queue of background jobs, which outlives the tab, the worker and the app."""

import json
import os
import time
from dataclasses import dataclass
from typing import Any, Literal

from sigsift.store.database import Database

Lane = Literal["long", "quick"]
State = Literal["queued", "running", "done", "failed", "cancelled"]
_ACTIVE = "state IN ('queued', 'running')"


@dataclass(frozen=True)
class Job:
    id: int
    dataset: int | None
    lane: Lane
    task: str
    title: str
    arguments: dict[str, Any]
    state: State
    report: dict[str, Any]
    """`stage`, `done`, `total`, `seconds_left`, `notes`, `curve`; at the end `result` or `error`.
    `died_in` lists the stages at which a worker was lost."""
    created: float
    cancel_asked: float | None
    pid: int | None
    crashes: int

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    @property
    def share(self) -> float:
        """How much of the current stage is done, from 0 to 1."""
        return min(1.0, self.report["done"] / self.report["total"]) if self.report.get("total") else 0.0


class JobQueue:
    def __init__(self, db: Database) -> None:
        self._db = db

    def _jobs(self, sql: str, *values: Any) -> list[Job]:
        return [
            Job(**dict(row, arguments=json.loads(row["arguments"]), report=json.loads(row["report"])))
            for row in self._db.rows(sql, values)
        ]

    def submit(
        self, dataset: int | None, lane: Lane, task: str, title: str, arguments: dict[str, Any]
    ) -> int:
        fields = {"dataset": dataset, "lane": lane, "task": task, "title": title}
        return self._db.insert("jobs", **fields, arguments=json.dumps(arguments), created=time.time())

    def get(self, id: int) -> Job:
        return self._jobs("SELECT * FROM jobs WHERE id = ?", id)[0]

    def recent(self, dataset: int | None, limit: int = 20) -> list[Job]:
        """Newest first."""
        return self._jobs("SELECT * FROM jobs WHERE dataset IS ? ORDER BY id DESC LIMIT ?", dataset, limit)

    def active(self) -> list[Job]:
        return self._jobs(f"SELECT * FROM jobs WHERE {_ACTIVE} ORDER BY id")

    def claim(self, lane: Lane) -> Job | None:
        """The lane's oldest unfinished job, now running in this process, which must hold the lane's lock.

        One that is already marked as running was interrupted, and starts again from its cached stages.
        """
        job = next((job for job in self.active() if job.lane == lane), None)
        if job is None:
            return None
        sql = f"UPDATE jobs SET state = 'running', pid = ? WHERE id = ? AND {_ACTIVE} RETURNING *"
        return next(iter(self._jobs(sql, os.getpid(), job.id)), None)

    def update(self, id: int, report: dict[str, Any], state: State = "running") -> bool:
        """Save a running job's progress or its end. Returns whether the user wants it stopped."""
        sql = (
            "UPDATE jobs SET report = ?, state = ? WHERE id = ? AND state = 'running' RETURNING cancel_asked"
        )
        return self._db.value(sql, (json.dumps(report), state, id)) is not None

    def cancel(self, id: int) -> None:
        with self._db.transaction():
            self._db.rows("UPDATE jobs SET state = 'cancelled' WHERE id = ? AND state = 'queued'", (id,))
            self._db.rows(
                "UPDATE jobs SET cancel_asked = ? WHERE id = ? AND cancel_asked IS NULL", (time.time(), id)
            )

    def again(self, job: Job) -> int:
        """Queue the same work anew."""
        return self.submit(job.dataset, job.lane, job.task, job.title, job.arguments)

    def worker_died(self, job: Job) -> None:
        """A job gets a second try at each stage, and then fails rather than end one worker after another."""
        stage, died_in = job.report.get("stage") or "Starting", job.report.get("died_in", [])
        if job.cancel_asked:
            self.update(job.id, job.report, "cancelled")
        elif stage in died_in:
            error = (
                f"The worker stopped twice at “{stage}”, most likely for lack of memory. Close other "
                "programs or load fewer files, and try again. Labels and finished stages are kept."
            )
            self.update(job.id, job.report | {"error": error}, "failed")
        else:
            report = json.dumps(job.report | {"died_in": [*died_in, stage]})
            sql = "UPDATE jobs SET crashes = crashes + 1, pid = NULL, report = ? WHERE id = ?"
            self._db.rows(sql, (report, job.id))
