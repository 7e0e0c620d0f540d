"""Held-out accuracy, and the latest audit."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.widgets import charts
from pages.widgets.text import literal, plotly_text
from sigsift.api import Dataset
from sigsift.errors import SigSiftError
from sigsift.pipeline.accuracy import Accuracy, split_columns

_MOST_NUMBERED = 20
_SPLIT_HELP = "Items that share this value are held out together, so that none is scored by its near twins."


def accuracy_panel(dataset: Dataset) -> None:
    if audit := dataset.audit():
        st.markdown(f"##### Random audit\n{literal(audit)}")
    else:
        st.caption("The fairest figure comes from a random audit: under Review, choose Audit.")
    heading, choice = st.columns([3, 1], vertical_alignment="bottom")
    heading.markdown("##### Spreading, on held-out labels")
    split_by = choice.selectbox("Hold out by", split_columns(dataset.stored), help=_SPLIT_HELP)
    try:
        with st.spinner("Scoring"):
            found = dataset.accuracy(split_by)
    except SigSiftError as error:
        st.info(literal(error))
        return
    for warning in found.warnings:
        st.warning(warning)
    left, right = st.columns([3, 2], gap="large")
    with left:
        charts.show(_matrix(found), "confusion", 400)
    with right:
        _rates(found)


def _rates(found: Accuracy) -> None:
    plain, balanced = st.columns(2)
    plain.metric("Agreement" if found.warnings else "Accuracy", f"{found.confusion.accuracy:.1%}")
    balanced.metric("With classes weighted equally", f"{found.confusion.balanced_accuracy:.1%}")
    rates = found.rates.reset_index().rename(columns=str.capitalize)
    percent = dict.fromkeys(rates.columns[2:], st.column_config.NumberColumn(format="percent"))
    st.dataframe(rates, hide_index=True, column_config=percent)
    st.caption(f"{found.says} Review picks hard items, so its labels score lower than the rest would.")


def _matrix(found: Accuracy) -> go.Figure:
    """Coloured by the share of each label's items."""
    counts = found.confusion.counts
    cells = go.Heatmap(
        z=counts / np.maximum(found.confusion.support, 1)[:, None],
        text=np.where(counts > 0, counts.astype(str), "").tolist(),
        texttemplate="%{text}" if len(counts) <= _MOST_NUMBERED else None,
        hovertemplate="%{text} items<extra></extra>",
        colorscale=[[0, "rgba(128,138,155,0.1)"], [0.001, "#dcebf8"], [1, "#0b69b7"]],
        zmin=0,
        zmax=1,
        showscale=False,
        xgap=2,
        ygap=2,
    )
    names = [plotly_text(name if len(name) <= 24 else f"{name[:23]}…") for name in found.matrix.columns]
    axis = {"tickvals": list(range(len(names))), "ticktext": names, "showgrid": False, "zeroline": False}
    rows = axis | {"title": "Label", "range": [len(counts) - 0.5, -0.5]}
    return go.Figure(cells, {"xaxis": axis | {"title": "Prediction"}, "yaxis": rows})
