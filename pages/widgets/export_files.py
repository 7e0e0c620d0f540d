"""Any format, made in the background, as a download or at a place on the server's disk."""

from pathlib import Path

import streamlit as st

from pages.widgets import session
from pages.widgets.downloading import offer
from pages.widgets.jobs import jobs_panel, latest_jobs
from pages.widgets.text import literal, show_error
from sigsift.confinement import allowed_folders, confined
from sigsift.errors import SigSiftError
from sigsift.exports.formats import FORMATS
from sigsift.exports.names import file_name
from sigsift.exports.selection import Selection
from sigsift.jobs.export import download_of, submit_export
from sigsift.pipeline.housekeeping import in_units


def files_panel(selection: Selection, offered: list[str]) -> None:
    dataset = selection.dataset
    menu, panel = st.columns([1, 3], gap="large")
    used = (job.arguments["format"] for job in latest_jobs(dataset, ["export"]))
    last = next((name for name in used if name in offered), offered[0])
    format = menu.radio(
        "Format",
        offered,
        offered.index(last),
        lambda name: FORMATS[name].title,
        f"export format {dataset.uid} {offered[0]}",
        label_visibility="collapsed",
    )
    with panel:
        st.subheader(FORMATS[format].title, anchor=False)
        st.write(FORMATS[format].summary)
        _destination(selection, format)
        _outcome(selection, format)


def _destination(selection: Selection, format: str) -> None:
    suffixes, empty = FORMATS[format].suffixes, not len(selection.numbers)
    suffix = suffixes[0] if suffixes else ""
    if ".pdf" in suffixes:
        suffix = st.radio("File type", suffixes, format_func=lambda each: each[1:].upper(), horizontal=True)
    name = f"{file_name(selection.dataset.name)} {format}{suffix}".replace(" ", "_")
    browser, disk = st.columns([2, 3], border=True)
    browser.markdown("**Through the browser**")
    browser.caption(literal(name if suffixes else f"{name}.zip"))
    if browser.button("Prepare download", type="primary", disabled=empty):
        submit_export(session.store(), selection, format, Path(name), download=True)
    with disk:
        _to_disk(selection, format, name)


def _to_disk(selection: Selection, format: str, name: str) -> None:
    st.markdown("**To the server's disk**" if confined() else "**To this computer's disk**")
    if not (folders := allowed_folders() if confined() else [Path.home()]):
        st.caption("This server's owner has allowed no folder, so it gives only downloads.")
        return
    single = bool(FORMATS[format].suffixes)
    with st.form(f"write {name}", border=False):
        path = st.text_input("File" if single else "Folder", str(folders[0] / name)).strip()
        with st.container(horizontal=True, vertical_alignment="center"):
            write = st.form_submit_button("Write", disabled=not len(selection.numbers))
            overwrite = not confined() and st.checkbox(
                "Replace the file if it exists" if single else "Replace an earlier export there"
            )
    if write and not path:
        st.error("Say where to write it.")
    elif write:
        try:
            submit_export(session.store(), selection, format, Path(path), overwrite)
        except SigSiftError as error:
            show_error(error)


def _outcome(selection: Selection, format: str) -> None:
    """The exports under way; or how the last one ended, if it was of this format."""
    dataset = selection.dataset
    jobs = latest_jobs(dataset, ["export"])
    if not jobs or not (jobs[0].arguments["format"] == format or any(job.active for job in jobs)):
        return
    if jobs_panel(dataset, ["export"]) or not (
        path := download_of(dataset, latest_jobs(dataset, ["export"])[0])
    ):
        return
    offer(path, f"Download {path.name} ({in_units(path.stat().st_size)})", primary=True)
