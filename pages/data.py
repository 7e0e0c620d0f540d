"""Start a demo, open files, and see what became of each."""

import streamlit as st

from pages.widgets import adding, attachments, session, sources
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


def deletion(dataset: Dataset) -> None:
    with st.popover("Delete", icon=":material/delete:"):
        st.write(
            "Its labels are kept, and it can be brought back from this page. Your files are not touched."
        )
        if st.button("Delete this dataset", type="primary"):
            session.store().delete(dataset.stored)
            st.rerun()


def current_dataset(dataset: Dataset) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader(literal(dataset.name), anchor=False)
        if dataset.stored.runs() and st.button("Explore", type="primary", icon=":material/scatter_plot:"):
            session.go("explore", dataset.stored)
        deletion(dataset)
    if not jobs_panel(dataset.stored, ("run", "demo"), success=False):
        sources.sources_panel(dataset.stored)
    if dataset.stored.kind:
        with st.expander("Add metadata, a band plan or hidden truth"):
            attachments.attachments_panel(dataset)


dataset = session.current()
if dataset:
    with st.container(border=True):
        current_dataset(dataset)
else:
    st.title("Sort unknown radio signals into named groups", anchor=False)
own, simulated = st.columns([6, 5], border=True)
with own:
    st.subheader("Open your files", anchor=False)
    adding.adding_panel(dataset)
with simulated:
    st.subheader("Or try simulated data", anchor=False)
    demos()
if deleted := [each for each in session.store().deleted() if each.count()]:
    with st.expander("Deleted datasets"):
        for each in deleted:
            if st.button(literal(f"Bring back {each.name}"), f"undelete-{each.uid}"):
                session.store().undelete(each)
                session.go("data", each)
