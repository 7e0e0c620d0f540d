"""How much each person has labelled, how well they agree, and what they did."""

from typing import Any

import streamlit as st

from pages.widgets import session
from sigsift.api import Dataset
from sigsift.pipeline.disputes import WHAT_AGREEMENT_COUNTS
from sigsift.pipeline.history import NOBODY

_SHOWN = 500


def _when(title: str) -> Any:
    return st.column_config.DatetimeColumn(title, format="YYYY-MM-DD HH:mm:ss", timezone=st.context.timezone)


def _count(title: str, help: str | None = None) -> Any:
    return st.column_config.NumberColumn(title, help=help, format="localized")


def refresh_button() -> None:
    st.button("Refresh", icon=":material/refresh:", help="Show what others have done meanwhile")


def invitation() -> None:
    if not session.read_only():
        st.info(
            "Others can label this dataset with you, each under their own name. Start SigSift with "
            "`sigsift serve --host 0.0.0.0 --allow FOLDER` and send them its address and what "
            "`sigsift token` prints. The manual's `docs/sharing.md` has the details.",
            icon=":material/group_add:",
        )


def people_panel(dataset: Dataset) -> None:
    people = dataset.contributions()
    if people.empty:
        invitation()
        session.empty_state("Nobody has labelled anything here yet.", "explore", "Name a cluster on Explore")
    with st.container(horizontal=True, vertical_alignment="center"):
        st.subheader("Who labelled how much", anchor=False)
        refresh_button()
    columns = {
        "author": "Person",
        "labels": _count("Labels", "Items whose present label is this person's"),
        "expert": _count("One by one"),
        "imported": _count("Imported"),
        "cluster": _count("By group", "Named with their cluster, or accepted predictions"),
        "actions": _count("Actions"),
        "last": _when("Last action"),
    }
    st.dataframe(people, hide_index=True, column_config=columns)
    if (people["author"] != NOBODY).sum() > 1:
        _agreement(dataset)
    else:
        invitation()


def _agreement(dataset: Dataset) -> None:
    st.subheader("Agreement", anchor=False)
    if (pairs := dataset.agreement()).empty:
        st.info(
            "No two people have labelled the same item one by one. Have them label the same few on Explore."
        )
    else:
        columns = {
            "first": "Person",
            "second": "With",
            "items": _count("Items in common"),
            "share": st.column_config.ProgressColumn(
                "Same label", format="percent", min_value=0, max_value=1, step=0.01
            ),
            "kappa": st.column_config.NumberColumn(
                "Cohen's kappa",
                help="1 is full agreement, and 0 what chance would give. It needs two labels in use.",
                format="%.2f",
            ),
        }
        st.dataframe(pairs, hide_index=True, column_config=columns, placeholder="")
    st.caption(WHAT_AGREEMENT_COUNTS)


def history_panel(dataset: Dataset) -> None:
    people = sorted(filter(None, dataset.stored.ledger.log.activity()))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = st.selectbox("Person", people, index=None, placeholder="Everybody", width=260)
        item = st.text_input("Item", placeholder="Any; or type an item's id or file name").strip()
        refresh_button()
    with st.spinner("Reading the history"):
        actions = dataset.history(by, item or None, _SHOWN)
    if actions.empty:
        st.info("Nothing like that has been done yet. Every label given on Explore is listed here.")
        return
    columns = {
        "action": None,
        "time": _when("When"),
        "author": "Who",
        "what": st.column_config.TextColumn("What", width="large"),
        "undone": "Undone",
    }
    st.dataframe(
        actions, hide_index=True, column_config=columns, height=560 if len(actions) > 16 else "content"
    )
    if len(actions) == _SHOWN:
        st.caption(f"The latest {_SHOWN}. `sigsift history --limit 0` prints them all.")
