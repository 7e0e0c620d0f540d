"""The predictions by class and confidence, and turning the sure ones into labels."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.widgets import charts, session
from pages.widgets.jobs import jobs_panel
from pages.widgets.text import literal
from sigsift.api import Dataset
from sigsift.jobs.identify import submit_identify
from sigsift.pipeline import identifying
from sigsift.progress import counted
from sigsift.store.predictions import Predictions

_EDGES = np.linspace(0, 1, 51)


def accepting_panel(dataset: Dataset) -> None:
    stored = dataset.stored
    busy = jobs_panel(stored, ["identify"], success=False)
    if (predictions := identifying.refreshed(stored)) is None:
        st.info("Nothing is predicted yet. Name a few items under Review, or apply a model under Models.")
        return
    st.markdown(literal(identifying.summary(stored, predictions)))
    if "spread" not in predictions.made_by and identifying.snapshot(stored).classes:
        st.button(
            "Predict from the labels instead",
            disabled=busy,
            on_click=submit_identify,
            args=[session.store(), stored],
        )
    left, right = st.columns([3, 2], gap="large")
    with left:
        least = st.slider("Accept from a confidence of", 0.0, 1.0, identifying.SURE, 0.01)
        judged, chosen = (
            identifying.unlabelled(stored, predictions),
            identifying.acceptable(stored, predictions, least),
        )
        charts.show(_histogram(predictions.confidence[judged], least), "confidences")
    with right:
        _by_class(predictions, judged[~predictions.unknown[judged]], chosen)
        _buttons(dataset, predictions.confidence[chosen], least)


def _histogram(confidence: np.ndarray, least: float) -> go.Figure:
    middles = (_EDGES[1:] + _EDGES[:-1]) / 2
    colours = np.where(middles >= least, "#2f86d1", "#8a93a1").tolist()
    bars = go.Bar(x=middles, y=np.histogram(confidence, _EDGES)[0], marker_color=colours)
    return go.Figure(bars, {"xaxis_title": "Confidence", "yaxis_title": "Unlabelled items", "bargap": 0.08})


def _by_class(predictions: Predictions, named: np.ndarray, chosen: np.ndarray) -> None:
    predicted, accepted = (
        np.bincount(predictions.predicted[numbers], minlength=len(predictions.classes))
        for numbers in (named, chosen)
    )
    st.dataframe(
        {"Class": predictions.classes, "Predicted": predicted, "To accept": accepted}, hide_index=True
    )


def _buttons(dataset: Dataset, confidence: np.ndarray, least: float) -> None:
    def say(text: str) -> None:
        st.toast(literal(text))

    with st.container(horizontal=True):
        st.button(
            f"Accept {counted(len(confidence), 'prediction')}",
            type="primary",
            disabled=not len(confidence),
            on_click=lambda: say(dataset.accept(least)),
        )
        step = dataset.stored.ledger.next_step("undo", dataset.author)
        if step and step[1].startswith(identifying.ACCEPTED):
            st.button("Undo", help=literal(step[1]), on_click=lambda: say(dataset.undo()))
    if len(confidence):
        st.caption(
            f"By their confidences, about {np.sum(1 - confidence):,.0f} of these are wrong. They get the "
            "origin “cluster”, as nobody looked at them. No label is overwritten."
        )
    else:
        st.caption("No unlabelled item is that sure. Name more under Review, or lower the confidence.")
