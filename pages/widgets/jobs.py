"""Background jobs: their progress, a way to cancel, and how the last one ended."""

from collections.abc import Collection

import streamlit as st

from pages.widgets import charts, session
from pages.widgets.text import literal, show_error
from sigsift.errors import SigSiftError
from sigsift.jobs.reports import obstacle, progress_text
from sigsift.store.dataset import StoredDataset
from sigsift.store.jobs import Job


def latest_jobs(dataset: StoredDataset | None, tasks: Collection[str] = ()) -> list[Job]:
    """Newest first; of any task unless `tasks` names some."""
    jobs = session.store().jobs.recent(dataset.id if dataset else None, 50)
    return [job for job in jobs if not tasks or job.task in tasks]


def jobs_panel(dataset: StoredDataset | None, tasks: Collection[str] = (), success: bool = True) -> bool:
    """Follows active jobs, and reruns the page when one ends. Returns whether any is active."""
    jobs = latest_jobs(dataset, tasks)
    if active := [job.id for job in reversed(jobs) if job.active]:
        _follow(active)
    elif jobs and jobs[0].state == "failed":
        show_error(progress_text(jobs[0]))
        if not session.read_only() and st.button("Try again", f"again {jobs[0].id}"):
            session.store().jobs.again(jobs[0])
            st.rerun()
    elif jobs and jobs[0].state == "cancelled":
        st.caption(literal(f"{jobs[0].title}: {progress_text(jobs[0])}"))
    elif jobs and success:
        st.success(literal(progress_text(jobs[0])), icon=":material/check:")
        for note in jobs[0].report.get("notes", []):
            st.caption(literal(note))
    return bool(active)


def _cancel(id: int) -> None:
    try:
        session.store().jobs.cancel(id)
    except SigSiftError as error:
        st.toast(literal(error))


@st.fragment(run_every=0.5)
def _follow(ids: list[int]) -> None:
    queue = session.store().jobs
    if not session.read_only() and (held_up := obstacle(session.store().root)):
        show_error(held_up)
    for job in map(queue.get, ids):
        if not job.active:
            st.rerun()
        with st.container(border=True):
            row = st.container(horizontal=True, vertical_alignment="bottom")
            row.progress(
                job.share, literal(f"{job.title}. {progress_text(job, session.store().jobs.active())}")
            )
            if not session.read_only():
                row.button("Cancel", f"cancel {job.id}", on_click=_cancel, args=[job.id])
            for note in job.report.get("notes", []):
                st.caption(literal(note))
            if curve := job.report.get("curve"):
                charts.show(charts.training_curve(curve), f"curve {job.id}", 220)
