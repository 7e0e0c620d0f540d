"""Which of a dataset's files have moved or changed, and the ways to put that right."""

import streamlit as st

from pages.widgets import session
from pages.widgets.text import literal, show_error
from sigsift.errors import SigSiftError
from sigsift.jobs.submitting import submit_run
from sigsift.pipeline.relinking import Trouble, relink, troubled
from sigsift.progress import Progress, counted
from sigsift.store.dataset import StoredDataset

_WORDS: dict[Trouble, str] = {"missing": "missing", "changed": "changed", "touched": "with a new date"}


def relinking_panel(dataset: StoredDataset) -> None:
    if outcome := st.session_state.pop("relinked", None):
        (st.info if outcome.lost else st.success)(literal(outcome))
    if not (troubles := troubled(dataset)):
        return
    paths = {kind: [source.path for source, trouble in troubles if trouble == kind] for kind in _WORDS}
    summary = ", ".join(
        f"{counted(len(paths[kind]), 'file')} {_WORDS[kind]}" for kind in _WORDS if paths[kind]
    )
    with st.expander(summary, True, icon=":material/link_off:"):
        st.write(
            "Labels and thumbnails are kept. Full-size views, new features and some exports need the files."
        )
        table = {
            "File": [source.name for source, _ in troubles],
            "Now": [_WORDS[trouble] for _, trouble in troubles],
            "Loaded from": [str(source.path.parent) for source, _ in troubles],
        }
        st.dataframe(table, height=min(178, 38 + 35 * len(troubles)))
        _form(dataset)
        if paths["changed"] and st.button(
            f"Load {counted(len(paths['changed']), 'changed file')} again",
            help="Labels pass to the items that are still the same. Other labelled items stay as they were.",
        ):
            submit_run(
                session.store(), dataset, "Load and analyse", paths["changed"], author=session.author()
            )
            st.rerun()


def _form(dataset: StoredDataset) -> None:
    with st.form("relink", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        typed = st.text_input(
            "Folder where they are now",
            placeholder="Files are known by their content. Leave this empty to check their old places.",
        )
        if not st.form_submit_button("Relink", type="primary"):
            return
    folder = typed.strip().strip("\"'")
    try:
        with st.spinner("Comparing files"):
            st.session_state["relinked"] = relink(dataset, [folder] if folder else [], Progress())
    except SigSiftError as error:
        show_error(error)
    else:
        st.rerun()
