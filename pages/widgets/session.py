"""The workspace and dataset that this browser tab is looking at. The URL holds the dataset's name."""

import html

import streamlit as st

from sigsift.api import Dataset
from sigsift.progress import Progress
from sigsift.store.dataset import StoredDataset
from sigsift.store.workspace import Store
from sigsift.web import signing_in
from sigsift.web.calls import app_store
from sigsift.web.visitors import visitor


def store() -> Store:
    return app_store()


def author() -> str:
    """The visitor's name."""
    return visitor(st.context.headers)


def read_only() -> bool:
    """Whether this is a demo, in which nothing can be changed."""
    return store().db.read_only


def choose(name: str) -> None:
    """Make a dataset the current one from the next rerun on."""
    st.session_state["chosen"] = name
    st.query_params.from_dict({"dataset": name})


def current() -> Dataset | None:
    names = [dataset.name for dataset in store().datasets()]
    asked = (st.query_params.get("dataset"), st.session_state.get("chosen"), *names[-1:])
    name = next((name for name in asked if name in names), None)
    return Dataset(store().dataset(name), author(), Progress()) if name else None


def top_bar() -> None:
    """The dataset and the visitor's name, on every page."""
    if read_only():
        badge = '<span title="You can look, and download labels. Nothing can be changed.">Read-only</span>'
    else:
        name = html.escape(author())
        about = f"Your labels are saved under {name}. Click to change that."
        badge = f'<a href="{signing_in.PATH}" title="{about}">{name}</a>'
    st.container(key="visitor").html(badge)
    _dataset_picker()


def _dataset_picker() -> None:
    if (dataset := current()) is None:
        return
    st.session_state["chosen"] = dataset.name
    # On a busy machine Streamlit can drop the address that `switch_page` sets, so it is sent once more.
    if st.session_state.pop("switched", False) or st.query_params.get("dataset") != dataset.name:
        st.query_params["dataset"] = dataset.name
    names = [each.name for each in store().datasets()]
    # A widget for each dataset: a slow browser sends a shared one's old value back, which reads as a choice.
    key = f"pick {dataset.stored.uid}"
    st.container(key="picker").selectbox(
        "Dataset",
        names,
        names.index(dataset.name),
        key=key,
        label_visibility="collapsed",
        on_change=lambda: choose(st.session_state[key]),
    )


def go(page: str, dataset: StoredDataset) -> None:
    """Open a page, such as "explore", on a dataset."""
    st.session_state.update(chosen=dataset.name, switched=True)
    st.switch_page(f"pages/{page}.py", query_params={"dataset": dataset.name})


def empty_state(message: str, page: str, action: str) -> None:
    """Say what to do next, and end the script."""
    st.info(message)
    st.page_link(f"pages/{page}.py", label=action, icon=":material/arrow_forward:")
    st.stop()


def require_dataset(purpose: str, analysed: bool = True) -> Dataset:
    """The current dataset; or else the script ends, saying what the page is for and how to get one."""
    dataset = current()
    if dataset is None or (analysed and not dataset.stored.settings.get("run")):
        busy = dataset and any(job.active for job in store().jobs.recent(dataset.stored.id))
        if busy:
            empty_state("This dataset is still being analysed.", "explore", "Watch its progress")
        lack = "This dataset has no map yet." if dataset else "Open your own files first, or start a demo."
        empty_state(f"{purpose} {lack}", "data", "Go to Data")
    assert dataset is not None
    return dataset
