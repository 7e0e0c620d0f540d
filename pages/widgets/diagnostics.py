"""What lies behind a run: how many clusters its features suggest, and what its networks learnt."""

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from pages.widgets import charts
from pages.widgets.compare import cluster_map
from sigsift.api import Dataset
from sigsift.clusters.choose_k import CURVES, Curve
from sigsift.clusters.sampling import thinned
from sigsift.features.autoencoder_pictures import LAYER_NAMES
from sigsift.features.graph import neighbour_graph
from sigsift.maps import MAPS, MIN_ITEMS
from sigsift.pipeline.encoders import save_encoder
from sigsift.progress import Context
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import PALETTE
from sigsift.store.runs import Run

_TITLES = {
    "elbow": ("Elbow", "k-means cost"),
    "gap": ("Gap statistic", "Gap"),
    "eigengap": ("Eigengap", "Step to the next eigenvalue"),
    "silhouette": ("Silhouette", "Mean silhouette"),
}
_MAPPED = 1000


def diagnostics_panel(dataset: Dataset, run: Run) -> None:
    stored = dataset.stored
    if "originals" in run.stages["features"]:
        with st.expander("What the autoencoder learnt", True):
            _autoencoder(stored, run)
    if (section := st.expander("How many clusters?", key="choosing k", on_change="rerun")).open:
        with section:
            _choosing_k(stored, run)
    if "outputs" in run.stages["clusters"] and len(run.numbers) >= MIN_ITEMS:
        section = st.expander("SpectralNet's outputs", key="spectralnet outputs", on_change="rerun")
        if section.open:
            with section, st.spinner("Drawing the map"):
                _spectralnet(stored, run)


def _choosing_k(dataset: StoredDataset, run: Run) -> None:
    def curves() -> dict[str, Curve]:
        seed = run.record["parameters"]["run"]["seed"]
        return {name: method(run.vectors, seed=seed) for name, method in CURVES.items()}

    with st.spinner("Trying 1 to 15 clusters"):
        found = dataset.memo("choosing k", run.record["stages"]["features"], curves)
    for column, (name, curve) in zip(st.columns(len(found)), found.items(), strict=True):
        with column:
            charts.show(_curve_figure(curve, *_TITLES[name]), f"choosing {name}", 250)
    st.caption(
        f"This run has {run.record['clusters']}. To follow a suggestion, choose kmeans, gmm, spectral or "
        "spectralnet on the Recipe tab, and set K."
    )


def _curve_figure(curve: Curve, title: str, measure: str) -> go.Figure:
    titles = {
        "title": f"{title} suggests {curve.suggested}",
        "xaxis_title": "Clusters",
        "yaxis_title": measure,
    }
    figure = go.Figure(layout={**titles, "showlegend": False})
    errors = None if curve.errors is None else {"array": curve.errors, "thickness": 1}
    figure.add_scatter(x=curve.ks, y=curve.values, error_y=errors, mode="lines+markers", name="")
    return figure.add_vline(curve.suggested, line={"color": PALETTE[1], "dash": "dash"})


def _autoencoder(dataset: StoredDataset, run: Run) -> None:
    arrays = run.stages["features"]
    pictures, training = st.columns([3, 2])
    with pictures:
        files = dataset.items.of_source("name", run.numbers[arrays["shown_rows"]]).tolist()
        at = st.selectbox("Example", range(len(files)), format_func=lambda at: f"{at + 1}. {files[at]}")
        names = [name.capitalize() for name in arrays["view_names"].tolist()]
        charts.show(_pairs(arrays["originals"][at], arrays["reconstructions"][at], names), "reconstruction")
        if arrays["originals"].shape[2] > 1:
            st.caption(
                "The network sees what stands above the noise once the pulse is removed. Each picture shows "
                f"the brightest of its layers: {', '.join(LAYER_NAMES)}. Dark is clean."
            )
    with training:
        if len(arrays["losses"]):
            points = [
                {"epoch": epoch, "training": loss} | ({} if np.isnan(held) else {"validation": held})
                for epoch, (loss, held) in enumerate(arrays["losses"], 1)
            ]
            charts.show(charts.training_curve(points), "autoencoder losses", 290)
        if st.button("Save the encoder", icon=":material/save:", help="To reuse it on other datasets."):
            out = dataset.root / "encoders" / f"{dataset.uid}-run{run.id}.safetensors"
            save_encoder(dataset, run, out, overwrite=True)
            st.success(
                "Saved. On another dataset's Recipe tab, paste this into the features' setting Encoder."
            )
            st.code(str(out), None, wrap_lines=True)


def _pairs(originals: np.ndarray, reconstructions: np.ndarray, names: list[str]) -> go.Figure:
    """For (views, layers, side, side): the originals in a row, above their reconstructions."""
    figure = make_subplots(2, len(names), column_titles=names, vertical_spacing=0.03, horizontal_spacing=0.02)
    for row, (title, views) in enumerate(
        {"Original": originals, "Reconstruction": reconstructions}.items(), 1
    ):
        for column, layers in enumerate(views, 1):
            style = {"zmin": 0, "zmax": 1, "colorscale": "Viridis", "showscale": False, "name": title}
            figure.add_heatmap(z=layers.max(axis=0)[::-1], row=row, col=column, **style)
        figure.update_yaxes(title=title, row=row, col=1)
    return (
        figure.update_xaxes(visible=False)
        .update_yaxes(showticklabels=False, ticks="")
        .update_annotations(font_size=13)
    )


def _spectralnet(dataset: StoredDataset, run: Run) -> None:
    arrays, rows = run.stages["clusters"], thinned(np.arange(len(run.numbers)), _MAPPED)
    outputs = arrays["outputs"][rows]
    if outputs.shape[1] < 2:
        st.caption("There is one cluster, so there is nothing to draw.")
        return

    def mapped() -> np.ndarray:
        return MAPS["tsne"]().map(outputs, neighbour_graph(outputs), Context())

    xy = dataset.memo("spectralnet outputs", run.record["stages"]["clusters"], mapped)
    charts.show(cluster_map(xy, arrays["labels"][rows]), "spectralnet outputs map", 360)
    st.caption(
        f"t-SNE of the network's {outputs.shape[1]} outputs. They are trained to look tight, "
        "so this is no evidence that the clusters are real."
    )
