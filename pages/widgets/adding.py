"""The form that opens files."""

import glob
import os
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


def _place(text: str) -> Path:
    """A mistyped path is refused before it becomes an empty dataset."""
    path = typed_path(text)
    if glob.escape(text) == text and not os.path.exists(path):  # noqa: PTH110 (Path.exists can raise)
        raise SigSiftError(f"There is no file or folder {path}. Check the path.")
    return path


def _show_progress() -> None:
    """Of a load just begun: it is at the top of the page, and the form's button is at the foot."""
    if st.session_state.pop("loaded", False):
        scroll = "document.querySelector('[data-testid=stMain]').scrollTo(0, 0)"
        st.html(f"<script>{scroll}</script>", unsafe_allow_javascript=True)


def adding_panel(current: Dataset | None) -> None:
    uploads_only = confined() and not allowed_folders()
    # A new form after each load, and the same one after a mistake, so that what was typed can be mended.
    loads = st.session_state.setdefault("loads", 0)
    with st.form(f"adding {loads}", border=False):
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
        problem = st.empty()
        if not st.form_submit_button("Load and analyse", type="primary"):
            _show_progress()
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
        paths = [_place(path)] if path else []
        if uploads:
            paths.append(keep_uploads(store.root, [(upload.name, upload.getvalue()) for upload in uploads]))
        chosen = into or name.strip() or store.free_name(_name_for(path or uploads[0].name))
        dataset = store.create(chosen)
    except SigSiftError as error:
        with problem:
            show_error(error)
        return
    submit_run(store, dataset, "Load and analyse", paths, kind, settings=settings, author=session.author())
    st.session_state.update(loads=loads + 1, loaded=True)
    session.go("data", dataset)
