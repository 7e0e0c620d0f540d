"""How grid clustering came to its result: the density terrain, the noise threshold and the regions."""

from collections.abc import Mapping

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from plotly.colors import qualitative

from pages.widgets.charts import show
from pages.widgets.text import literal, plotly_text
from sigsift.store.runs import Run

Arrays = Mapping[str, np.ndarray]
_HEIGHT = 330
_NAMED = 20
"""So many of the largest regions carry their cluster's number."""


def terrain_panel(run: Run) -> None:
    """Draws nothing for a run with another clusterer."""
    found = run.stages["clusters"]
    if "terrain" not in found:
        return
    st.subheader("How the grid found its clusters")
    figures = {"terrain": _terrain(found), "floor": _histogram(found), "regions": _regions(found)}
    for column, (name, figure) in zip(st.columns(3), figures.items(), strict=True):
        with column:
            show(figure, f"grid-{name}-{run.id}", _HEIGHT)
    st.caption(literal(_summary(found)))


def _summary(found: Arrays) -> str:
    names = found["axis_names"]
    sizes = ", ".join(f"{step:.3g} in {name}" for name, step in zip(names, found["resolution"], strict=True))
    text = f"A cell measures {sizes}. Density is 1 / the distance to the nearest points, in cells."
    if not found["floor"][1]:
        text += " No background noise was found, so there is no threshold."
    return text + (f" The pictures show the first two of {len(names)} axes." if len(names) > 2 else "")


def _over_axes(found: Arrays, title: str) -> go.Figure:
    figure = go.Figure(layout={"title": title, "showlegend": False})
    axes = zip("xy", found["axis_names"], found["ticks"], found["periods"], strict=False)
    for letter, name, ticks, turn in axes:
        axis = {"title": plotly_text(name), "showgrid": False, "zeroline": False}
        if turn == 360 and (ticks[0] < -180 or ticks[-1] > 360):
            marks = np.linspace(ticks[0], ticks[-1], 7)[1:-1].round()
            axis |= {"tickvals": marks, "ticktext": [f"{mark % 360:g}" for mark in marks]}
        figure.update_layout({f"{letter}axis": axis})
    return figure


def _terrain(found: Arrays) -> go.Figure:
    figure, ticks = _over_axes(found, "Density terrain"), found["ticks"]
    if len(ticks) == 1:
        figure.add_scatter(x=ticks[0], y=found["terrain"][0])
        return figure.update_yaxes(title="Density", type="log")
    bar = {"title": {"text": "log₁₀ density", "side": "right"}, "thickness": 10}
    heights = np.log10(found["terrain"])
    return figure.add_heatmap(x=ticks[0], y=ticks[1], z=heights, colorscale="Viridis", colorbar=bar)


def _histogram(found: Arrays) -> go.Figure:
    (densities, shares), threshold = found["histogram"], float(found["floor"][1])
    figure = go.Figure(layout={"title": "Noise threshold", "legend": {"x": 1, "xanchor": "right"}})
    figure.add_scatter(x=densities, y=shares, fill="tozeroy", name="Cells", showlegend=False)
    if threshold:
        line = {"dash": "dash", "color": "#D55E00"}
        figure.add_scatter(x=[threshold] * 2, y=[0, shares.max()], mode="lines", line=line, name="Threshold")
    figure.update_xaxes(title="Density", type="log", dtick="D2" if densities[-1] < 100 * densities[0] else 1)
    return figure.update_yaxes(title="Share of the cells", tickformat=".0%", rangemode="tozero")


def _regions(found: Arrays) -> go.Figure:
    figure, regions, ticks = _over_axes(found, "Regions"), found["regions"], found["ticks"]
    x, y = ticks[0], ticks[1] if len(ticks) > 1 else np.zeros(1)
    colours = qualitative.Safe[:-1]
    figure.add_heatmap(
        x=x,
        y=y,
        z=np.where(regions < 0, np.nan, regions % len(colours)).astype(np.float32),
        zmin=0,
        zmax=len(colours) - 1,
        colorscale=colours,
        showscale=False,
        customdata=regions,
        hovertemplate="Cluster %{customdata}<extra></extra>",
        hoverongaps=False,
    )
    for region in np.unique(regions[regions >= 0])[:_NAMED]:
        places = np.argwhere(regions == region)
        row, column = places[abs(places - places.mean(axis=0)).sum(axis=1).argmin()]
        figure.add_annotation(
            x=x[column], y=y[row], text=str(region), showarrow=False, bgcolor="white", font_color="black"
        )
    return figure.update_yaxes(visible=len(ticks) > 1)
