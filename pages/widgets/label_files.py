"""Labels out of and into a dataset, as a table."""

import tempfile
from functools import partial
from pathlib import Path

import streamlit as st

from pages.widgets.text import literal, show_error
from sigsift import exports
from sigsift.api import Dataset
from sigsift.errors import SigSiftError
from sigsift.exports.formats import FORMATS
from sigsift.exports.selection import Selection


def _built(selection: Selection, name: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        exports.export(selection, Path(folder) / name)
        return (Path(folder) / name).read_bytes()


def table_downloads(selection: Selection) -> None:
    with st.container(horizontal=True):
        for format in ("csv", "parquet"):
            name = f"labels.{format}"
            st.download_button(
                f"Download {FORMATS[format].title}",
                partial(_built, selection, name),
                name,
                on_click="ignore",
                type="primary" if format == "csv" else "secondary",
                icon=":material/download:",
                disabled=not len(selection.numbers),
            )


def label_import(dataset: Dataset) -> None:
    st.caption(
        "A CSV, Excel or Parquet table with a column `label`, and a column `item` or `file`. "
        "An empty label changes nothing. Undo, on the Explore page, takes an import back."
    )
    upload = st.file_uploader("Label file", key=f"label file {dataset.stored.uid}")
    if st.button("Import labels", disabled=upload is None, icon=":material/upload:") and upload:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / Path(upload.name).name
            path.write_bytes(upload.getvalue())
            try:
                st.success(literal(dataset.import_labels(path)), icon=":material/check:")
            except SigSiftError as error:
                show_error(error)
