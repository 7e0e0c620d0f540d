"""Labels, annotations, masks, training sets and the report."""

import streamlit as st

from pages.widgets import session
from pages.widgets.export_files import files_panel
from pages.widgets.export_limits import limits
from pages.widgets.label_files import label_import, table_downloads
from pages.widgets.occurrence import occurrence_panel
from pages.widgets.remedies import remedies_panel
from pages.widgets.tabs import lazy_tabs
from sigsift.pipeline.naming import counted

dataset = session.require_dataset()
selection = limits(dataset)
chosen, named = len(selection.numbers), int(selection.named["label"].count())
if not chosen:
    st.warning("No item is within these limits. Widen them.")
else:
    everything = int(selection.state.current.sum())
    covers = f"all {counted(chosen)}" if chosen == everything else f"{chosen:,} of {counted(everything)}"
    advice = "" if named else " Name clusters on the Explore page, or import labels."
    st.caption(f"Exports cover {covers}, of which {named:,} are named.{advice}")

panels = {
    "Label table": lambda: table_downloads(selection),
    **({"Remedies": lambda: remedies_panel(dataset)} if dataset.stored.kind == "fold" else {}),
    "Report and other formats": lambda: files_panel(selection),
    "When and where": lambda: occurrence_panel(selection),
    "Import labels": lambda: label_import(dataset),
}
if session.read_only():
    panels = {title: panels[title] for title in ("Label table", "When and where")}
lazy_tabs(panels, "export tab")
