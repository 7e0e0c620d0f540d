"""Each label's remedy: the choice, its sum over the label, and a preview on any member."""

from collections.abc import Callable
from dataclasses import replace

import plotly.graph_objects as go
import streamlit as st

from pages.widgets import charts, session
from pages.widgets.jobs import jobs_panel
from pages.widgets.text import literal, show_error
from sigsift.api import Dataset
from sigsift.errors import SigSiftError
from sigsift.masks.choices import AUTOMATIC, REMEDIES
from sigsift.masks.effects import Effect
from sigsift.pipeline import remedies, remedy_review
from sigsift.pipeline.remedy_review import Preview, Review
from sigsift.progress import counted

_UNLABELLED = "Without a label"
_ZAPPED, _FLAGGED, _KEPT = "#d55e00", "rgba(128,128,128,0.6)", "rgba(128,128,128,0.12)"
_HEIGHT = 225


def remedies_panel(dataset: Dataset, show_masks: Callable[[], None]) -> None:
    state = dataset.stored.ledger.labels
    counts = {label: len(remedies.members(state, label)) for label in [*state.names, None]}
    labels = [label for label, count in counts.items() if count]
    left, right = st.columns([5, 11], gap="medium")
    with left:
        _measuring(dataset)
        reviews = remedy_review.reviews(dataset.stored, labels)
        _adopting(dataset, [label for label in labels if label and reviews[label]])
        with st.container(gap="xsmall"):
            for label in labels:
                _choice(dataset, label, counts[label], reviews[label])
        if labels == [None]:
            st.caption("Name clusters in Explore to give each kind of interference a remedy of its own.")
        st.button("Export the masks", on_click=show_masks, icon=":material/arrow_forward:", width="stretch")
    with right:
        _preview(dataset, reviews)


def _measuring(dataset: Dataset) -> None:
    stored = dataset.stored
    if not jobs_panel(stored, ["remedies"], success=False) and (
        count := len(remedy_review.unmeasured(stored))
    ):
        title = f"Suggest remedies from {counted(count, 'observation')}"
        about = "Tries every remedy on each observation, to suggest one and to sum its effect by label."
        if st.button(title, type="primary", width="stretch", help=about):
            session.store().jobs.submit(stored.id, "long", "remedies", "Suggest remedies", {})
            st.rerun()


def _adopting(dataset: Dataset, labels: list[str]) -> None:
    open_ = any(remedies.remedy_of(dataset.stored.ledger.labels, label) == AUTOMATIC for label in labels)
    about = "For each label that has no remedy."
    if open_ and st.button("Use the suggestions", type="primary", width="stretch", help=about):
        remedy_review.adopt_suggestions(dataset.editor, labels)
        st.rerun()


def _choose(dataset: Dataset, label: str, key: str) -> None:
    remedies.set_remedy(dataset.editor, label, st.session_state[key])


def _choice(dataset: Dataset, label: str | None, count: int, review: Review | None) -> None:
    chosen = remedies.remedy_of(dataset.stored.ledger.labels, label)
    key, suggested = f"remedy {dataset.stored.uid} {label!r}", review.suggestion if review and label else None
    st.session_state[key] = chosen
    with st.container(gap=None):
        st.selectbox(
            f"**{literal(label or _UNLABELLED)}** · {count:,}",
            list(REMEDIES),
            format_func=REMEDIES.__getitem__,
            key=key,
            disabled=label is None,
            on_change=_choose,
            args=[dataset, label, key],
        )
        if review:
            advice = (
                f"Suggested: {REMEDIES[suggested].lower()}. " if suggested and suggested != chosen else ""
            )
            total = review.total(chosen)
            snr = f"{total.snr_before:,.0f} to {total.snr_after:,.0f}"
            st.caption(f"{advice}Summed S/N {snr}, {total.lost:.1%} lost.")
    if review and (warning := review.warning(chosen)):
        st.warning(warning, icon=":material/warning:")


def _preview(dataset: Dataset, reviews: dict[str | None, Review | None]) -> None:
    stored, state = dataset.stored, dataset.stored.ledger.labels
    first, second, third = st.columns([3, 4, 4])
    picked = first.selectbox(
        "Preview label", [name or "" for name in reviews], format_func=lambda name: name or _UNLABELLED
    )
    label = picked or None
    chosen = remedies.remedy_of(state, label)
    numbers = remedies.members(state, label).tolist()
    number = second.selectbox("Member", numbers, format_func=lambda number: stored.items.source(number).name)
    remedy = third.selectbox(
        "Try a remedy", list(REMEDIES), list(REMEDIES).index(chosen), REMEDIES.__getitem__
    )
    try:
        shown = stored.memo(
            "remedy preview", (number, remedy), lambda: remedy_review.preview(stored, number, remedy)
        )
    except SigSiftError as error:
        show_error(error)
        return
    review = reviews[label]
    _figures(shown.effect, review.total(remedy) if review else None)
    if shown.effect.removes_pulsar:
        st.warning(
            "This would remove most of the pulsar, which the automatic mask keeps.", icon=":material/warning:"
        )
    if shown.tones_hz:
        st.caption(f"Notched at {', '.join(f'{hz:.5g}' for hz in sorted(shown.tones_hz))} Hz.")
    _pictures(shown)


def _figures(own: Effect, total: Effect | None) -> None:
    for column, whose, effect in zip(
        st.columns(2), ("This member", "Whole label"), (own, total), strict=True
    ):
        if effect:
            snr = f"{effect.snr_before:,.1f} → **{effect.snr_after:,.1f}**"
            column.markdown(f":gray[{whose}:] S/N {snr} with **{effect.lost:.1%}** of the data lost")


def _pictures(shown: Preview) -> None:
    for when, views, last in (("before", shown.before, _mask), ("after", shown.after, _profiles)):
        *planes, side = st.columns(3)
        for column, picture in zip(planes, views.pictures, strict=False):
            with column:
                figure = charts.heatmap(replace(picture, name=f"{picture.name}, {when}"))
                charts.show(figure.update_traces(showscale=False), f"remedy {picture.name} {when}", _HEIGHT)
        with side:
            charts.show(last(shown), f"remedy side {when}", _HEIGHT)


def _mask(shown: Preview) -> go.Figure:
    axes = shown.before.pictures[2]
    figure = charts.heatmap(replace(axes, name="Mask: zapped in orange", values=shown.cells, limits=(0, 2)))
    return figure.update_traces(colorscale=[_KEPT, _FLAGGED, _ZAPPED], showscale=False, hoverinfo="x+y")


def _profiles(shown: Preview) -> go.Figure:
    before, after = shown.before.curves[0], shown.after.curves[0]
    figure = go.Figure(
        layout={"title": before.name, "xaxis_title": before.x.title, "yaxis_title": before.unit}
    )
    for name, curve, colour in (("before", before, _FLAGGED), ("after", after, "#0072b2")):
        figure.add_scatter(x=curve.x.values, y=curve.values, name=name, line={"color": colour, "width": 1.5})
    return figure.update_layout(
        legend={"orientation": "h", "x": 1, "xanchor": "right", "y": 1, "yanchor": "bottom"}
    )
