"""Labels out of and into a dataset, as a table."""

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path

import streamlit as st

from pages.widgets.uploading import use_upload
from sigsift.api import Dataset
from sigsift.exports import writing
from sigsift.exports.formats import FORMATS
from sigsift.exports.names import file_name
from sigsift.exports.selection import Selection

_PREVIEW = 200


def _built(limits: Selection, format: str) -> bytes:
    """With the labels as they are now, which another tab may have changed since the page was drawn."""
    with tempfile.TemporaryDirectory() as folder:
        writing.export(replace(limits), Path(folder, format), format)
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
    if not selection.state.names:
        st.info("Nothing is named yet. Name the clusters on the Explore page, or import labels.")
    if len(selection.numbers):
        st.dataframe(selection.table(_PREVIEW), hide_index=True, placeholder="", height=480)


def label_import(dataset: Dataset) -> None:
    st.write(
        "Give a CSV, Excel or Parquet table with a column `label`, and a column `item` or `file`. "
        "An empty label changes nothing. Undo, on the Explore page, takes an import back."
    )
    use_upload("Label file", "Import labels", f"label file {dataset.stored.uid}", dataset.import_labels)
