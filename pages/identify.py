"""From a few names to every item: review, accept, measure, and train models."""

import streamlit as st

from pages.widgets import component, session
from pages.widgets.accepting import accepting_panel
from pages.widgets.accuracy import accuracy_panel
from pages.widgets.models import models_panel

PANELS = {
    "Review": lambda dataset: component.mount("review", dataset.stored),
    "Accept": accepting_panel,
    "Accuracy": accuracy_panel,
    "Models": models_panel,
}

dataset = session.require_dataset()
# Only the open tab runs, so it shows the labels as they now are, and only it hears the keyboard.
for tab, panel in zip(
    st.tabs(list(PANELS), key="identify tab", on_change="rerun"), PANELS.values(), strict=True
):
    if tab.open:
        with tab:
            panel(dataset)
