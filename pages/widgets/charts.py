"""Ordinary Plotly charts, in one style."""

from collections.abc import Mapping, Sequence

import numpy as np
import plotly.graph_objects as go
import streamlit as st

from pages.widgets.text import plotly_text
from sigsift.views.base import Picture
from sigsift.views.resample import bulk


def show(figure: go.Figure, key: str, height: int = 300) -> None:
    top = 36 if figure.layout.title.text or figure.layout.annotations else 10
    figure.update_layout(margin={"l": 10, "r": 10, "t": top, "b": 10, "pad": 2}, title_font_size=14)
    figure.update_xaxes(title_standoff=6).update_yaxes(title_standoff=6)
    st.plotly_chart(figure, key=key, height=height, config={"displaylogo": False, "displayModeBar": "hover"})


def heatmap(picture: Picture) -> go.Figure:
    low, high = picture.limits or bulk(picture.values)
    trace = go.Heatmap(
        z=np.asarray(picture.values, np.float32),
        x=picture.x.values,
        y=picture.y.values,
        zmin=low,
        zmax=high,
        colorscale="Viridis",
        colorbar={"title": {"text": plotly_text(picture.unit), "side": "right"}, "thickness": 10},
    )
    titles = {"title": picture.name, "xaxis_title": picture.x.title, "yaxis_title": picture.y.title}
    return go.Figure(trace).update_layout({name: plotly_text(text) for name, text in titles.items()})


def training_curve(points: Sequence[Mapping[str, float]]) -> go.Figure:
    """Each value against the first, such as the epoch."""
    along, *names = dict.fromkeys(name for point in points for name in point)
    figure = go.Figure(layout={"xaxis_title": along.capitalize(), "yaxis_title": "Loss"})
    for name in names:
        figure.add_scatter(
            x=[point.get(along) for point in points], y=[point.get(name) for point in points], name=name
        )
    return figure
