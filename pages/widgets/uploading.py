"""An upload that is read once and not kept."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import streamlit as st

from pages.widgets.text import literal, show_error
from sigsift.errors import SigSiftError


def use_upload(label: str, action: str, key: str, use: Callable[[Path], object]) -> None:
    """An uploader and a button. Shows what `use` returns, or why it refused the file."""
    upload = st.file_uploader(label, key=key)
    if st.button(action, f"{key} button", disabled=upload is None, icon=":material/upload:") and upload:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / Path(upload.name).name
            path.write_bytes(upload.getvalue())
            try:
                st.success(literal(use(path)), icon=":material/check:")
            except SigSiftError as error:
                show_error(error)
