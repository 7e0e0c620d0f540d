"""The items that people have labelled differently, by the labels in dispute, and settling them."""

from functools import partial

import numpy as np
import streamlit as st

from pages.widgets import session
from pages.widgets.people import invitation, refresh_button
from pages.widgets.text import literal
from sigsift.api import Dataset
from sigsift.errors import SigSiftError
from sigsift.pipeline import disputes
from sigsift.pipeline.cards import telling_views
from sigsift.pipeline.metadata import metadata
from sigsift.progress import counted

_ACROSS, _PAGE, _GROUPS, _COLUMNS = 4, 8, 30, 4
_GAP = 3
"""Clear cells between an item's two pictures."""


def disagreements_panel(dataset: Dataset) -> None:
    now = disputes.debate(dataset.stored)
    with st.container(horizontal=True, vertical_alignment="center"):
        title = f"{counted(len(now.disputed))} in dispute" if now.disputes else "Nobody disagrees"
        st.subheader(title, anchor=False)
        _undo_button(dataset)
        refresh_button()
    if not now.disputes:
        st.caption("An item is listed here once two people have given it different labels.")
        if len(now.people) < 2:
            invitation()
        return
    left, right = st.columns([1, 4], gap="medium")
    groups = {dispute.labels: dispute.numbers for dispute in now.disputes[:_GROUPS]}
    with left:
        labels = _chosen(groups)
        if len(now.disputes) > _GROUPS:
            st.caption(f"And {counted(len(now.disputes) - _GROUPS, 'smaller group')}.")
    with right:
        _group(dataset, now, labels, groups[labels])


def _chosen(groups: dict[tuple[str, ...], np.ndarray]) -> tuple[str, ...]:
    """The choice outlives changes to the list, which make the widget anew."""
    options, before = list(groups), st.session_state.get("dispute")
    st.session_state["dispute"] = st.radio(
        "Labels in dispute",
        options,
        options.index(before) if before in options else 0,
        lambda labels: literal(f"{' / '.join(labels)} ({len(groups[labels]):,})"),
        key=f"disputes {[(labels, len(numbers)) for labels, numbers in groups.items()]}",
    )
    return st.session_state["dispute"]


def _undo_button(dataset: Dataset) -> None:
    step = dataset.stored.ledger.next_step("undo", dataset.author)
    if step and step[1].startswith(disputes.SETTLED) and not session.read_only():
        st.button("Undo", help=literal(step[1]), on_click=_undo, args=[dataset, step])


def _undo(dataset: Dataset, step: tuple[int, str]) -> None:
    """Only the settlement that the button showed, as its owner may have done more in another tab."""
    with dataset.stored.ledger.writing():
        latest = dataset.stored.ledger.next_step("undo", dataset.author) == step
        said = dataset.undo() if latest else "You have done something else since. Undo that on Explore first."
    st.toast(literal(said))


def _settle(dataset: Dataset, numbers: np.ndarray, label: str) -> None:
    try:
        st.toast(literal(disputes.settle(dataset.editor, numbers, label).text))
    except SigSiftError as error:
        st.toast(literal(error), icon=":material/error:")


def _group(dataset: Dataset, now: disputes.Debate, labels: tuple[str, ...], numbers: np.ndarray) -> None:
    pages, page = -(-len(numbers) // _PAGE), 1
    with st.container(horizontal=True, vertical_alignment="center"):
        for label in () if session.read_only() else labels:
            settle = partial(_settle, dataset, numbers, label)
            st.button(
                literal(f"Settle all {len(numbers):,} as “{label}”"), f"all {labels} {label}", on_click=settle
            )
        if pages > 1:
            st.space("stretch")
            page = st.pagination(pages, key=f"dispute page {labels}", max_visible_pages=5, width=300)
    if not session.read_only():
        st.caption("Or press the right label under an item. Each shows who gave it.")
    shown = numbers[(page - 1) * _PAGE : page * _PAGE]
    for at, (number, sides) in enumerate(zip(shown, now.sides(shown), strict=True)):
        if at % _ACROSS == 0:
            cells = st.columns(_ACROSS)
        with cells[at % _ACROSS].container(border=True, gap="xsmall"):
            _item(dataset, number)
            for label in labels:
                _side(dataset, number, label, sides[label])


def _side(dataset: Dataset, number: int, label: str, people: list[str]) -> None:
    text = f"**{literal(label)}** · {literal(', '.join(people))}"
    if session.read_only():
        st.markdown(text)
    else:
        settle = partial(_settle, dataset, np.array([number]), label)
        help = literal(f"Settle this item as “{label}”")
        st.button(text, f"settle {number} {label}", help, settle, width="stretch")


def _item(dataset: Dataset, number: int) -> None:
    from matplotlib import colormaps

    stored, items = dataset.stored, dataset.stored.items
    if stored.kind == "table":
        values = metadata(stored).iloc[number, :_COLUMNS]
        st.text(
            "\n".join(f"{name}: {f'{v:.6g}' if isinstance(v, float) else v}" for name, v in values.items())
        )
    else:
        views = items.gather("pictures", np.array([number]))[0, telling_views(stored)[:2]]
        spaced = np.pad(colormaps["viridis"](views, bytes=True), [(0, 0), (0, 0), (0, _GAP), (0, 0)])
        colours = np.hstack(list(spaced))[:, :-_GAP]
        st.image(
            colours.repeat(3, 0).repeat(3, 1), width="stretch" if len(views) > 1 else 128, output_format="PNG"
        )
    place = "" if items.whole_files else f" at {items.spans['start'][number]:,}"
    st.caption(literal(items.source(number).name + place), help=f"Id: `{items.ids(np.array([number]))[0]}`")
