"""Tables that add to a dataset: metadata, a band plan, and hidden truth."""

import streamlit as st

from pages.widgets.forms import settings_form
from pages.widgets.text import literal
from pages.widgets.uploading import use_upload
from sigsift.api import Dataset
from sigsift.methods import settings_of
from sigsift.readers.options import ReadOptions

_FOR_TABLES = {"decimal", "date_order", "header_row", "array"}


def attachments_panel(dataset: Dataset) -> None:
    columns = st.columns(3)
    with st.popover("How the table is written"):
        options = settings_form(ReadOptions, {}, "attached", 1, settings_of(ReadOptions).keys() - _FOR_TABLES)
    roles = {
        "metadata": (
            "Metadata",
            "Columns to colour, filter and describe by. Rows match by `file`, `item` or one shared column.",
            lambda path: f"Joined to {dataset.join(path, **options):,} items.",
        ),
        "bands": (
            "Band plan",
            "Columns such as `low_mhz`, `high_mhz` and `user`. It is laid over every frequency axis.",
            lambda path: f"The plan has {dataset.set_band_plan(path, **options):,} bands.",
        ),
        "truth": (
            "Hidden truth",
            "Columns `file` or `item`, and `label`. It only scores runs, on the Analyse page.",
            lambda path: f"Kept hidden truth for {dataset.import_truth(path):,} items.",
        ),
    }
    for column, (role, (title, about, use)) in zip(columns, roles.items(), strict=True):
        with column:
            use_upload(title, f"Add {title.lower()}", f"{role} {dataset.stored.uid}", use)
            st.caption(about)
            for name in dataset.stored.attached(role):
                remove = literal(f"Remove {name}")
                st.button(
                    remove, f"remove {role} {name}", on_click=dataset.stored.attach, args=[role, name, None]
                )
