"""Start a demo, open files, and see what became of each."""

import streamlit as st

from pages.widgets import adding, attachments, care, session, sources
from pages.widgets.jobs import jobs_panel
from pages.widgets.text import literal
from sigsift.api import Dataset
from sigsift.jobs.submitting import submit_demo
from sigsift.simulate import DEMOS


def demos() -> None:
    for index, (which, demo) in enumerate(DEMOS.items()):
        about, start = st.columns([5, 1.3], vertical_alignment="center")
        about.markdown(f"**{demo.title}**  \n:gray[{demo.summary}]")
        if start.button("Start", f"demo-{which}", type="secondary" if index else "primary", width="stretch"):
            session.go("explore", submit_demo(session.store(), which))


def current_dataset(dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(literal(dataset.name), anchor=False)
        if dataset.stored.runs() and st.button("Explore", type="primary", icon=":material/scatter_plot:"):
            session.go("explore", dataset.stored)
        if not session.read_only():
            care.deletion(dataset.stored)
    if not jobs_panel(dataset.stored, ("run", "demo"), success=False):
        sources.sources_panel(dataset.stored)
    if dataset.stored.kind and not session.read_only():
        with st.expander("Add metadata, a band plan or hidden truth"):
            attachments.attachments_panel(dataset)


def starting(dataset: Dataset | None) -> None:
    own, simulated = st.columns([6, 5], border=True)
    with own:
        st.subheader("Open your files", anchor=False)
        adding.adding_panel(dataset)
    with simulated:
        st.subheader("Or try simulated data", anchor=False)
        demos()


dataset = session.current()
if dataset:
    with st.container(border=True):
        current_dataset(dataset)
else:
    st.title("Sort unknown radio signals into named groups", anchor=False)
if not session.read_only():
    starting(dataset)
    care.care_panel()
elif not dataset:
    st.info("This workspace holds no dataset. Its owner can add one with `sigsift run`.")
