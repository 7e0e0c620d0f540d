"""When and where each label occurs."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.widgets import charts
from pages.widgets.text import plotly_text
from sigsift.exports.occurrence import MOST_SHOWN, NOTHING_KNOWN, occurring
from sigsift.exports.selection import Selection
from sigsift.pipeline.occurrence import Occurrence

_SHARE, _COUNT = "Share of the items there", "Number of items"


def occurrence_panel(selection: Selection) -> None:
    names, found = occurring(selection, MOST_SHOWN)
    if not names or not found:
        st.info(NOTHING_KNOWN if names else "No item is within those limits. Widen them.")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        measure = st.radio("Colour", [_SHARE, _COUNT], horizontal=True, label_visibility="collapsed")
        more = f" These are the {MOST_SHOWN} largest; limit the labels to see others."
        st.caption(
            "A share allows for uneven observing. Where it is blank there are no items."
            + more * (len(selection.groups) > MOST_SHOWN)
        )
    columns = st.columns(2)
    for index, one in enumerate(found):
        with columns[index % 2]:
            charts.show(_heatmap(names, one, measure == _SHARE), one.title, 110 + 20 * len(names))


def _ticks(names: list[str], width: int) -> dict[str, object]:
    texts = [plotly_text(name[:width] + "…" * (len(name) > width)) for name in names]
    return {"tickvals": list(range(len(names))), "ticktext": texts}


def _heatmap(names: list[str], one: Occurrence, share: bool) -> go.Figure:
    trace = go.Heatmap(
        z=one.shares if share else np.where(one.totals > 0, one.counts, np.nan),
        x=None if one.named else one.bins,
        customdata=np.dstack(np.broadcast_arrays(one.counts, one.totals)),
        hovertemplate="%{y}<br>%{x}<br>%{customdata[0]:,} of %{customdata[1]:,} items<extra></extra>",
        hoverongaps=False,
        zmin=0,
        ygap=1,
        colorscale="Viridis",
        colorbar={"thickness": 10, "tickformat": ".0%" if share else ",d"},
    )
    figure = go.Figure(trace, {"title": plotly_text(one.title)})
    figure.update_yaxes(_ticks(names, 24), autorange="reversed", showgrid=False, zeroline=False)
    return figure.update_xaxes(
        _ticks(list(one.bins), 16) if one.named else {}, showgrid=False, zeroline=False
    )
