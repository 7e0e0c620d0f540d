"""Labels, annotations, masks, training sets and the report."""

import streamlit as st

from pages.widgets import session
from pages.widgets.label_files import label_import, table_downloads

dataset = session.require_dataset()
st.subheader("Export")
table_downloads(dataset.selection())
st.subheader("Import labels")
label_import(dataset)
