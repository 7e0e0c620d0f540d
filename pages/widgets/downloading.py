"""A file of the server's, offered to the browser."""

from pathlib import Path

import streamlit as st

from pages.widgets.text import literal

_LARGEST = 1 << 30
"""Streamlit holds a download in memory."""


def offer(path: Path, label: str, primary: bool = False) -> None:
    if path.stat().st_size > _LARGEST:
        st.caption(literal(f"Too large for the browser. Copy it from {path}"))
        return
    st.download_button(
        literal(label),
        path.read_bytes,
        path.name,
        key=f"download-{path.name}",
        on_click="ignore",
        type="primary" if primary else "secondary",
        icon=":material/download:",
    )
