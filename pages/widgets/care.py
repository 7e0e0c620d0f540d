"""Deleting, backups and disk space. The worker does the heavy part, and no path can be typed here."""

from pathlib import Path

import streamlit as st

from pages.widgets import session
from pages.widgets.downloading import offer
from pages.widgets.jobs import jobs_panel, latest_jobs
from pages.widgets.tabs import lazy_tabs
from pages.widgets.text import literal
from sigsift.confinement import confined
from sigsift.jobs.care import submit_care
from sigsift.pipeline.housekeeping import holdings, in_units, usage
from sigsift.store.backups import backups_in
from sigsift.store.dataset import StoredDataset
from sigsift.store.scratch import discard


def deletion(dataset: StoredDataset) -> None:
    with st.popover("Delete", icon=":material/delete:", key=f"delete-{dataset.uid}"):
        st.write("It can be brought back from this page, with its labels. Your files are not touched.")
        if st.button("Delete this dataset", type="primary"):
            session.store().delete(dataset)
            st.session_state.update({"care": True, "care tab": "Deleted datasets"})
            st.rerun()


def care_panel() -> None:
    store = session.store()
    if not (store.datasets() or store.deleted() or backups_in(store) or latest_jobs(None, ["care"])):
        return
    title = "Backups, deleted datasets and disk space"
    panel = st.expander(title, key="care", on_change="rerun", icon=":material/hard_drive:")
    if panel.open:
        with panel:
            lazy_tabs({"Backups": _backups, "Deleted datasets": _deleted, "Disk space": _space}, "care tab")


def _chore(label: str, chore: str, which: str = "", primary: bool = True) -> None:
    def start() -> None:
        st.session_state[f"ask-{which}"] = False  # closes the question that this button answers
        submit_care(session.store(), chore, which)

    busy = any(job.active for job in latest_jobs(None, ["care"]))
    st.button(
        label, f"{chore}-{which}", on_click=start, type="primary" if primary else "secondary", disabled=busy
    )


def _outcome(*chores: str) -> None:
    """The chore under way; or how the last one ended, if it was one of these."""
    if any(job.active or job.arguments["chore"] in chores for job in latest_jobs(None, ["care"])[:1]):
        jobs_panel(None, ["care"])


def _backups() -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "One file with every dataset, label, run, model and upload. Everybody can go on working. "
            "Files opened where they lie are not copied.",
            width="stretch",
        )
        _chore("Back up now", "backup")
    for backup in backups_in(session.store()):
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(
                f"{literal(backup.name)}  \n:gray[{in_units(backup.stat().st_size)}]", width="stretch"
            )
            if not confined():
                _uses_of(backup)
    if confined():
        st.caption("On a shared server, only its owner can fetch, recover or remove a backup, from a shell.")
    _outcome("backup", "recover")


def _uses_of(backup: Path) -> None:
    offer(backup, "Download")
    with st.popover("Recover", key=f"ask-{backup.name}", on_change="rerun"):
        st.write("It becomes a second workspace. This one stays as it is.")
        _chore("Recover this backup", "recover", backup.name)
    with st.popover("Remove", key=f"remove-{backup.name}"):
        st.write("This frees its space, and **cannot be undone**. The workspace stays as it is.")
        st.button(
            "Remove this backup", f"discard-{backup.name}", on_click=discard, args=[backup], type="primary"
        )


def _deleted() -> None:
    store = session.store()
    if not (deleted := store.deleted()):
        st.write("None. A dataset that you delete waits here until it is brought back or erased.")
    for each in deleted:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f"{literal(each.name)}  \n:gray[{holdings(each)}]", width="stretch")
            if st.button("Bring back", f"undelete-{each.uid}"):
                store.undelete(each)
                session.go("data", each)
            if not confined():
                _erasure(each)
    if deleted and confined():
        st.caption("On a shared server, only its owner can erase a dataset, from a shell.")
    _outcome("erase")


def _erasure(dataset: StoredDataset) -> None:
    with st.popover("Erase", icon=":material/delete_forever:", key=f"ask-{dataset.uid}", on_change="rerun"):
        st.write(
            "This frees its space, and that of its uploads, and **cannot be undone**. A table of its labels "
            "is kept among the backups."
        )
        _chore("Erase for good", "erase", dataset.uid)


def _space() -> None:
    with st.spinner("Measuring"):
        sizes = usage(session.store())
    for column, (name, size) in zip(st.columns(len(sizes)), sizes.items(), strict=True):
        column.metric(name, in_units(size))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(
            "Clearing removes only what can be computed again. Labels, runs, predictions and models stay. "
            "The next analysis reads the files once more.",
            width="stretch",
        )
        _chore("Clear caches", "clear", primary=False)
    _outcome("clear")
