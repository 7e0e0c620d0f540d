"""The form that opens files."""

import glob
from pathlib import Path

import streamlit as st

from pages.widgets import session
from pages.widgets.forms import settings_form
from pages.widgets.text import literal, show_error
from sigsift.api import Dataset
from sigsift.confinement import allowed_folders, confined, typed_path
from sigsift.errors import SigSiftError
from sigsift.jobs.submitting import submit_run
from sigsift.pipeline.uploads import keep_uploads
from sigsift.readers.options import ReadOptions
from sigsift.signals import KINDS

_KINDS = {
    None: "As the files say",
    "fold": "Folded pulsar observations",
    "spectrogram": "Dynamic spectra",
    "iq": "IQ recordings",
    "image": "Images",
    "table": "Tables",
}


def _name_for(path: str) -> str:
    """The last part of a path that is no pattern."""
    parts = [part for part in Path(path).parts if glob.escape(part) == part]
    return parts[-1][:100] if parts else "Dataset"


def _path_input() -> str:
    folders = allowed_folders() or [Path("~/observations")]
    example = f"{folders[0]}  or  {folders[0] / '**' / '*.ar'}"
    path = st.text_input("Folder, file, pattern or zip", placeholder=example)
    if confined():
        st.caption(literal(f"On the server, within {', '.join(map(str, folders))}"))
    return path.strip().strip("\"'")


def adding_panel(current: Dataset | None) -> None:
    uploads_only = confined() and not allowed_folders()
    with st.form("adding", clear_on_submit=True, border=False):
        path = "" if uploads_only else _path_input()
        label = "Upload files, or a zip" if uploads_only else "Or upload files"
        uploads = st.file_uploader(label, accept_multiple_files=True)
        names = [None, *(dataset.name for dataset in session.store().datasets())]
        left, right = st.columns(2)
        name = left.text_input("Name of a new dataset", placeholder="The folder's name")
        into = right.selectbox(
            "Or add to", names, format_func=lambda each: each or "(none)", disabled=not current
        )
        with st.expander("Reading options"):
            kind = st.selectbox("Kind of data", [None, *KINDS], format_func=_KINDS.__getitem__)
            settings = {f"read.{key}": value for key, value in settings_form(ReadOptions, {}, "read").items()}
        if not st.form_submit_button("Load and analyse", type="primary"):
            return
    store = session.store()
    try:
        if not path and not uploads:
            raise SigSiftError(
                "Upload some files."
                if uploads_only
                else "Give a folder, file, pattern or zip, or upload some files."
            )
        if into and name.strip():
            raise SigSiftError("Either name a new dataset or choose one to add to, not both.")
        paths = [typed_path(path)] if path else []
        if uploads:
            paths.append(keep_uploads(store.root, [(upload.name, upload.getvalue()) for upload in uploads]))
        chosen = into or name.strip() or store.free_name(_name_for(path or uploads[0].name))
        dataset = store.create(chosen)
    except SigSiftError as error:
        show_error(error)
        return
    submit_run(store, dataset, "Load and analyse", paths, kind, settings=settings, author=session.author())
    session.go("data", dataset)
