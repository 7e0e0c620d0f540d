"""Labels, annotations, masks, training sets and the report."""

import streamlit as st

from pages.widgets import session
from pages.widgets.export_files import files_panel
from pages.widgets.export_limits import limits
from pages.widgets.label_files import label_import, table_downloads
from pages.widgets.occurrence import occurrence_panel
from pages.widgets.remedies import remedies_panel
from pages.widgets.tabs import lazy_tabs
from sigsift.exports.formats import FORMATS, formats_for

TABS = "export tab"

dataset = session.require_dataset("Export writes labels, masks, annotations, training sets and a report.")
selection, kind = limits(dataset), dataset.stored.kind
own = [name for name in formats_for(kind) if FORMATS[name].kinds == (kind,)]
others = sorted((name for name in formats_for(kind) if name not in own), key=("csv", "parquet").__contains__)

panels = {"Label table": lambda: table_downloads(selection)}
if kind == "fold":
    panels["Remedies"] = lambda: remedies_panel(dataset, lambda: st.session_state.update({TABS: "Masks"}))
    panels["Masks"] = lambda: files_panel(selection, own)
elif kind == "iq":
    panels["SigMF"] = lambda: files_panel(selection, own)
panels |= {
    "Report and other formats": lambda: files_panel(selection, others),
    "When and where": lambda: occurrence_panel(selection),
    "Import labels": lambda: label_import(dataset),
}
if session.read_only():
    panels = {title: panels[title] for title in ("Label table", "When and where")}
lazy_tabs(panels, TABS)
