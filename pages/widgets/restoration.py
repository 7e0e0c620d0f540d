"""A finished trial: its images with linked zoom, its table, and the array that took it."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import streamlit as st
from plotly.subplots import make_subplots

from pages.widgets import charts
from pages.widgets.text import literal
from sigsift.pipeline.restoring_trials import Trial
from sigsift.restore import RESTORERS
from sigsift.views.resample import resize

_MOST_PIXELS = 512
_UNITS = {"Dirty": "per beam", "Restored": "per pixel", "Residual": "per beam", "True": "per pixel"}
_NUMBERS = {
    "psnr": ("PSNR (dB)", "%.1f", "Against the true sky's peak"),
    "ssim": ("SSIM", "%.3f", None),
    "ms_ssim": ("MS-SSIM", "%.3f", None),
    "recovered": ("Recovered", "%d", "True sources found to within a factor of two in brightness"),
    "invented": ("Invented", "%d", "Sources where the true sky is under a quarter as bright"),
    "flux_error": ("Flux error", "percent", "Of the total flux"),
    "residual": ("Residual", "percent", "Its spread, as a share of the dirty image's peak"),
    "seconds": ("Time (s)", "%.2f", None),
}


def _heatmap(image: np.ndarray, signed: bool, top: float, **style: Any) -> go.Heatmap:
    """Skies are shaded by the root of their flux, so that faint sources show."""
    small = resize(image, tuple(min(length, _MOST_PIXELS) for length in image.shape))
    down, across = np.divide(image.shape, small.shape)
    colours = go.Heatmap(colorscale="RdBu_r" if signed else "Viridis").colorscale
    return go.Heatmap(
        z=small,
        dx=across,
        dy=down,
        zmin=-top if signed else 0,
        zmax=top,
        colorscale=[(at if signed else at**2, colour) for at, colour in colours],
        hovertemplate="column %{x}, row %{y}: %{z:.3g}<extra></extra>",
        **style,
    )


def _panels(images: dict[str, np.ndarray]) -> go.Figure:
    titles = [f"{name} (flux {_UNITS[name]})" for name in images]
    figure = make_subplots(1, len(images), shared_yaxes=True, horizontal_spacing=0.015, subplot_titles=titles)
    for at, (name, image) in enumerate(images.items()):
        signed = _UNITS[name] == "per beam"
        top = float(np.nanmax(np.abs(image if signed else images.get("True", image)))) or 1
        bar = {"orientation": "h", "x": (at + 0.5) / len(images), "y": -0.12, "yanchor": "top"}
        bar |= {"len": 0.85 / len(images), "thickness": 8, "nticks": 4, "tickangle": 0}
        figure.add_trace(_heatmap(image, signed, top, colorbar=bar), 1, at + 1)
    figure.update_xaxes(matches="x", constrain="domain", showgrid=False, zeroline=False)
    figure.update_yaxes(constrain="domain", showgrid=False, zeroline=False)
    figure.update_layout(yaxis={"scaleanchor": "x", "title": "Pixels"})
    return figure.update_annotations(font_size=13)


def _table(rows: list[dict[str, Any]]) -> None:
    numbers = {
        name: st.column_config.NumberColumn(title, format=format, help=help)
        for name, (title, format, help) in _NUMBERS.items()
    }
    if "sources" in rows[0]:
        numbers["recovered"]["label"] = f"Recovered of {rows[0]['sources']}"
    verdicts = {True: "yes", False: "no", None: None}
    shown = [row | {"is_noise": verdicts[row.get("is_noise")]} for row in rows]
    order = [name for name in ("method", *_NUMBERS, "is_noise") if name in shown[-1]]
    config: dict[str, Any] = {"method": "Method", "is_noise": "Only noise left", **numbers}
    st.dataframe(shown, column_order=order, column_config=config, hide_index=True, placeholder="")


def _plane(title: str, x: str, y: str, *traces: go.Scatter | go.Heatmap) -> None:
    layout = {
        "title": title,
        "xaxis_title": x,
        "yaxis": {"title": y, "scaleanchor": "x"},
        "showlegend": False,
    }
    charts.show(go.Figure(traces, layout), f"restore {title}", 300)


def _dots(metres: np.ndarray, **marker: Any) -> go.Scatter:
    east, north = metres[:: 1 + len(metres) // 6000].T / 1000
    return go.Scatter(x=east, y=north, mode="markers", marker=marker)


def _instrument(trial: Trial, plane: str | None) -> None:
    columns, beam = st.columns(3), trial.beam(plane)
    with columns[0]:
        _plane("Dirty beam", "Pixels", "Pixels", _heatmap(beam / np.nanmax(beam), True, 1, showscale=False))
    if array := trial.array:
        with columns[1]:
            used = _dots(array["antennas"], size=9, color="#0072b2")
            _plane(
                "Antennas in use",
                "East (km)",
                "North (km)",
                _dots(array["table"], size=4, color="gray"),
                used,
            )
        with columns[2]:
            _plane("Coverage", "u (km)", "v (km)", _dots(np.r_[array["uv_m"], -array["uv_m"]], size=2))


def trial_panel(trial: Trial, report: dict[str, Any]) -> None:
    methods = list(report["notes"])
    with st.container(horizontal=True, vertical_alignment="center"):
        method = st.segmented_control(
            "Show",
            methods,
            default=methods[0],
            required=True,
            format_func=lambda name: RESTORERS[name].title,
            label_visibility="collapsed",
        )
        st.caption("Simulated data." if trial.array else literal(trial.dirty.name))
        name = f"{trial.dirty.stem}-{method}.fits"
        st.download_button("Download FITS", trial.output(method).read_bytes, name, icon=":material/download:")
    panels = _panels(trial.images(method, report["plane"]))
    charts.show(panels.update_layout(uirevision=trial.folder.name), "restore panels", 360)
    for note in report["notes"][method]:
        st.warning(literal(note), icon=":material/warning:")
    _table(report["rows"])
    _instrument(trial, report["plane"])
