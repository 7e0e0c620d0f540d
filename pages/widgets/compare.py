"""Every clusterer's scores in one table, and two runs side by side."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import streamlit as st

from pages.widgets import charts, session
from pages.widgets.jobs import jobs_panel
from pages.widgets.text import literal
from sigsift.api import Dataset
from sigsift.clusters.sampling import thinned
from sigsift.exports.selection import cluster_name
from sigsift.pipeline import comparing
from sigsift.pipeline.grouping import NOISE, grouping
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import PALETTE
from sigsift.store.runs import Run

_POINTS, _FLOWS, _NAMED = 5000, 60, 30
_GREY = "#8a93a0"
_HEADINGS = {
    "run": ("Run", "%d", None),
    "clusters": ("Clusters", "%d", None),
    "noise": ("In no cluster", "percent", "The share of items that it left out as noise."),
    "silhouette": ("Silhouette", "%.3f", "From -1 to 1. Higher is better."),
    "calinski_harabasz": ("Calinski-Harabasz", "%.0f", "Spread between clusters over spread within them."),
    "stability": ("Stability", "%.3f", "Agreement (ARI) between random subsets. 1 is the same every time."),
    "seconds": ("Seconds", "%.2f", "For the clustering alone."),
    "ari_truth": ("ARI, truth", "%.3f", "Against the hidden truth. 0 is chance, and 1 is perfect."),
    "ari_labels": ("ARI, labels", "%.3f", "Against labels that were imported or given one by one."),
}


def compare_panel(dataset: Dataset) -> None:
    stored = dataset.stored
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Compare every clusterer", type="primary", icon=":material/compare_arrows:"):
            session.store().jobs.submit(stored.id, "long", "compare", "Compare", {"run": stored.run().id})
        st.caption(literal(f"Each makes a run from the features of the current one ({stored.run().title})."))
    jobs_panel(stored, ("compare",), success=False)
    if "comparison" in stored.settings:
        _table(stored)
    if len(stored.runs()) > 1:
        _side_by_side(stored)
    else:
        st.info(
            "There is one run so far. Compare the clusterers, or run another recipe, to see two side by side."
        )


def _table(dataset: StoredDataset) -> None:
    columns = {
        name: st.column_config.NumberColumn(title, format=format, help=about)
        for name, (title, format, about) in _HEADINGS.items()
    }
    table = comparing.comparison_table(dataset)
    config: dict[str, Any] = {"method": "Clusterer", "problem": "Why it did not run", **columns}
    st.dataframe(table, hide_index=True, column_config=config, row_height=28, placeholder="")
    st.caption(literal(comparing.comparison_caption(dataset)))


def _side_by_side(dataset: StoredDataset) -> None:
    runs, current = {run.title: run for run in dataset.runs()}, dataset.run()
    other = next(title for title in reversed(runs) if title != current.title)
    left, middle, right = st.columns(3)
    chosen = []
    for side, column, start in (("First run", left, current.title), ("Second run", right, other)):
        with column:
            key = f"{side} {dataset.uid}"
            choice, action = st.columns([5, 3], vertical_alignment="bottom")
            st.session_state.setdefault(key, start)
            run = runs[choice.selectbox(side, runs, key=key)]
            if action.button(
                "Current run" if run.id == current.id else "Use this run",
                f"use {side}",
                "Explore, Identify and Export use the current run. Labels stay with their items.",
                disabled=run.id == current.id,
                width="stretch",
            ):
                comparing.pick(dataset, run.id)
                st.rerun()
            rows = thinned(np.arange(len(run.numbers)), _POINTS)
            charts.show(cluster_map(run.xy[rows], grouping(dataset, run).clusters[rows]), f"map {side}", 290)
            chosen.append(run)
    with middle:
        _moves(dataset, *chosen)


def cluster_map(xy: np.ndarray, clusters: np.ndarray) -> go.Figure:
    """Points in their clusters' colours, with the largest clusters numbered."""
    marker = {"size": 4, "color": [_colour(cluster) for cluster in clusters]}
    figure = go.Figure(layout={"showlegend": False, "xaxis_visible": False, "yaxis_visible": False})
    names = [cluster_name(cluster) for cluster in clusters]
    figure.add_scatter(
        x=xy[:, 0], y=xy[:, 1], mode="markers", marker=marker, hovertext=names, hoverinfo="text"
    )
    largest = pd.Series(clusters[clusters != NOISE]).value_counts().index[:_NAMED]
    x, y = np.reshape([np.median(xy[clusters == cluster], axis=0) for cluster in largest], (-1, 2)).T
    return figure.add_scatter(
        x=x,
        y=y,
        mode="text",
        textposition="top right",
        textfont_size=15,
        text=[f"<b>\u2002{n}</b>" for n in largest],
        hoverinfo="skip",
    )


def _moves(dataset: StoredDataset, first: Run, second: Run) -> None:
    moves = comparing.moves(dataset, first, second)
    if moves.empty:
        st.info("These runs have no item in common. Choose two that were cut alike.")
        return
    shown = moves[:_FLOWS]
    (sources, before), (targets, after) = (shown[side].factorize(sort=True) for side in ("first", "second"))
    nodes = [*before, *after]
    flows = go.Sankey(
        node={
            "label": [*map(cluster_name, nodes)],
            "color": [*map(_colour, nodes)],
            "pad": 6,
            "line_width": 0,
        },
        link={
            "source": sources,
            "target": len(before) + targets,
            "value": shown["items"],
            "color": [_faint(_colour(cluster)) for cluster in shown["first"]],
        },
        valueformat=",d",
        valuesuffix=" items",
        textfont={"shadow": "none"},
    )
    title = f"How items move from run {first.id} to run {second.id}"
    charts.show(go.Figure(flows, {"title": title}), "moves", 360)
    if hidden := moves["items"][_FLOWS:].sum():
        st.caption(f"The smallest flows, {hidden:,} items in all, are not drawn.")


def _colour(cluster: int) -> str:
    return _GREY if cluster == NOISE else PALETTE[cluster % len(PALETTE)]


def _faint(colour: str) -> str:
    return "rgba({}, {}, {}, 0.35)".format(*bytes.fromhex(colour[1:]))
