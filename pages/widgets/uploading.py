"""An upload that is read once and not kept."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from pages.widgets import session
from pages.widgets.text import literal, show_error
from sigsift.errors import SigSiftError
from sigsift.pipeline.uploads import upload_name


def use_upload(label: str, action: str, key: str, use: Callable[[Path], object]) -> None:
    """An uploader and a button. Shows what `use` returns, or why it refused the file."""
    upload = st.file_uploader(label, key=key)
    if st.button(action, f"{key} button", disabled=upload is None, icon=":material/upload:") and upload:
        (uploads := session.store().root / "uploads").mkdir(exist_ok=True)  # which even a shared server reads
        with tempfile.TemporaryDirectory(dir=uploads) as folder:
            path = Path(folder, upload_name(upload.name))
            path.write_bytes(upload.getvalue())
            try:
                st.session_state[f"{key} said"] = str(use(path))
            except SigSiftError as error:
                show_error(error)
            else:
                st.rerun()  # so that the rest of the page takes in the change
    if said := st.session_state.pop(f"{key} said", None):
        st.success(literal(said), icon=":material/check:")
