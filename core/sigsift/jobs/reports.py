"""A job's state in words."""

from sigsift.store.jobs import Job


def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def progress_text(job: Job) -> str:
    report = job.report
    if job.state == "running":
        left = f", about {duration(report['seconds_left'])} left" if report.get("seconds_left") else ""
        share = f": {job.share:.0%}{left}" if report.get("total") else ""
        return "Cancelling" if job.cancel_asked else f"{report.get('stage') or 'Starting'}{share}"
    result = report.get("result")
    return {
        "queued": "Waiting for the worker",
        "done": result if isinstance(result, str) else "Done.",
        "failed": report.get("error", ""),
        "cancelled": "Cancelled. Finished stages are kept.",
    }[job.state]
