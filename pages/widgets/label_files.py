"""Labels out of and into a dataset, as a table."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from pages.widgets.text import literal, show_error
from sigsift import exports
from sigsift.api import Dataset
from sigsift.errors import SigSiftError
from sigsift.exports.formats import FORMATS
from sigsift.exports.names import file_name
from sigsift.exports.selection import Selection

_PREVIEW = 200


def _built(limits: Selection, format: str) -> bytes:
    """With the labels as they are now, which another tab may have changed since the page was drawn."""
    with tempfile.TemporaryDirectory() as folder:
        exports.export(replace(limits), Path(folder, format), format)
        return Path(folder, format).read_bytes()


def table_downloads(selection: Selection) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for format in ("csv", "parquet"):
            st.download_button(
                f"Download {FORMATS[format].title}",
                partial(_built, selection, format),
                f"{file_name(selection.dataset.name)} labels.{format}".replace(" ", "_"),
                on_click="ignore",
                type="primary" if format == "csv" else "secondary",
                icon=":material/download:",
                disabled=not len(selection.numbers),
            )
        st.caption(
            "A row for each item, with its cluster, label, prediction and metadata."
            + f" The first {_PREVIEW} are below." * (len(selection.numbers) > _PREVIEW)
        )
    if len(selection.numbers):
        st.dataframe(selection.table(_PREVIEW), hide_index=True, placeholder="", height=480)


def label_import(dataset: Dataset) -> None:
    st.write(
        "Give a CSV, Excel or Parquet table with a column `label`, and a column `item` or `file`. "
        "An empty label changes nothing. Undo, on the Explore page, takes an import back."
    )
    upload = st.file_uploader("Label file", key=f"label file {dataset.stored.uid}")
    if (
        st.button("Import labels", type="primary", disabled=upload is None, icon=":material/upload:")
        and upload
    ):
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, file_name(upload.name))
            path.write_bytes(upload.getvalue())
            try:
                st.session_state["imported"] = str(dataset.import_labels(path))
            except SigSiftError as error:
                show_error(error)
            else:
                st.rerun()  # so that the limits and counts above take in the new labels
    if "imported" in st.session_state:
        st.success(literal(st.session_state.pop("imported")), icon=":material/check:")
