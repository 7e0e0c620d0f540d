"""A job's state in words."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from sigsift.store.jobs import Job

_FULL_BYTES = 1 << 20


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def obstacle(workspace: Path) -> str:
    """Why jobs are held up, if they are. A worker that cannot write has no way to say so itself."""
    if shutil.disk_usage(workspace).free < _FULL_BYTES:
        return f"The disk that holds {workspace} is full. Make room, and this job carries on."
    if not os.access(workspace, os.W_OK):
        return f"{workspace} cannot be written. Check its permissions, and this job carries on."
    return ""


def progress_text(job: Job, active: Sequence[Job] = ()) -> str:
    """`active` are the unfinished jobs, oldest first, by which a waiting one can say what it waits for."""
    report = job.report
    ahead = [each.title for each in active if each.lane == job.lane and each.id < job.id]
    if job.state == "running":
        left = f", about {duration(report['seconds_left'])} left" if report.get("seconds_left") else ""
        share = f": {job.share:.0%}{left}" if report.get("total") else ""
        return "Cancelling" if job.cancel_asked else f"{report.get('stage') or 'Starting'}{share}"
    result = report.get("result")
    return {
        "queued": f"Waiting for “{ahead[0]}” to end" if ahead else "Starting",
        "done": result if isinstance(result, str) else "Done.",
        "failed": report.get("error", ""),
        "cancelled": "Cancelled. Finished stages are kept.",
    }[job.state]
