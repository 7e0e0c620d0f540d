"""From a few names to every item."""

import streamlit as st

from pages.widgets import session
from pages.widgets.jobs import jobs_panel
from sigsift.jobs.identify import submit_identify

dataset = session.require_dataset()
st.button("Spread labels", on_click=submit_identify, args=[session.store(), dataset.stored])
jobs_panel(dataset.stored, ["identify"])
