"""Tabs of which only the open one runs."""

from collections.abc import Callable, Mapping

import streamlit as st


def lazy_tabs(panels: Mapping[str, Callable[[], object]], key: str) -> None:
    for tab, panel in zip(st.tabs(list(panels), key=key, on_change="rerun"), panels.values(), strict=True):
        if tab.open:
            with tab:
                panel()
