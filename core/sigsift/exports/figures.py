"""The map and the cluster sheet, as PDF, SVG or PNG."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from sigsift.clusters.levels import members_of
from sigsift.clusters.sampling import thinned
from sigsift.errors import SigSiftError
from sigsift.exports import drawing
from sigsift.exports.drawing import GREY, INK, caption
from sigsift.exports.selection import Selection, cluster_name
from sigsift.pipeline.cards import card
from sigsift.pipeline.grouping import NOISE
from sigsift.progress import Progress, counted
from sigsift.store.labels import PALETTE

WIDTH_IN = 7.1
"""Two columns of a journal."""
_DPI = 300
_MOST_POINTS, _MOST_VECTOR_POINTS, _MOST_KEYS, _MOST_NUMBERS = 200_000, 5000, 24, 80
_NUMBER_OFFSET = 0.045
"""As a share of the map's width."""
_ROW_IN, _ROWS_ON_A_PAGE, _MOST_ROWS = 1.55, 6, 60
_MARKERS = "o^sD"
"""Tell apart the labels that share a colour, when there are more than the palette has."""
_MAP_NAMES = {"tsne": "t-SNE", "umap": "UMAP", "pca": "Principal component"}


@dataclass(frozen=True)
class Cluster:
    """The selected items of one cluster."""

    number: int
    numbers: np.ndarray
    labels: pd.Series
    """How many have each label, commonest first."""
    name: str | None
    """The label of most of them."""
    colour: str

    @property
    def title(self) -> str:
        return cluster_name(self.number) + (f": {self.name}" if self.name else "")


def colour_of(selection: Selection, label: str | None) -> str:
    name = selection.state.names.get(label or "")
    return name.colour if name else GREY


def _analysed(selection: Selection) -> np.ndarray:
    """Positions in the selection."""
    rows = np.flatnonzero(np.isin(selection.numbers, selection.analysis.numbers))
    if not len(rows):
        raise SigSiftError("None of these items is on this run's map. Widen the limits, or analyse again.")
    return rows


def clusters_of(selection: Selection) -> list[Cluster]:
    """In order of number, and those in no cluster last. Until something is named, each has its own colour."""
    named, clusters = selection.named.iloc[_analysed(selection)], []
    unnamed = not named["label"].count()
    for number, rows in members_of(named["cluster"].to_numpy()).items():
        labels = named["label"].iloc[rows].value_counts()
        name = labels.index[0] if len(labels) and labels.iloc[0] > len(rows) / 2 else None
        colour = PALETTE[number % len(PALETTE)] if unnamed and number != NOISE else colour_of(selection, name)
        clusters.append(Cluster(number, selection.numbers[named.index[rows]], labels, name, colour))
    return sorted(clusters, key=lambda cluster: cluster.number == NOISE)


def _layers(selection: Selection) -> list[tuple[str, str, np.ndarray]]:
    """The name, colour and items of each entry in the key."""
    numbers = selection.numbers
    layers = [(g.name, colour_of(selection, g.label), numbers[g.rows]) for g in selection.groups if g.label]
    if not layers:
        return [(cluster.title, cluster.colour, cluster.numbers) for cluster in clusters_of(selection)]
    return [*layers, ("No label", GREY, numbers[selection.named["label"].isna().to_numpy()])]


def _number_clusters(axes: Axes, selection: Selection) -> None:
    """Each number stands a little way off, so that it hides neither a tight cluster nor another number."""
    run = selection.analysis
    extent = np.ptp([axes.get_xlim(), axes.get_ylim()], axis=1)
    offsets = (
        _NUMBER_OFFSET
        * np.array([[0.7, 0.7], [-0.7, 0.7], [0.7, -0.7], [-0.7, -0.7], [1, 0], [-1, 0]])
        * extent
    )
    clusters = [cluster for cluster in clusters_of(selection)[:_MOST_NUMBERS] if cluster.number != NOISE]
    points = (run.xy[run.rows(thinned(cluster.numbers))] for cluster in clusters)
    middles = [xy[np.abs(xy - np.median(xy, axis=0)).sum(axis=1).argmin()] for xy in points]
    taken = list(middles)
    for cluster, middle in zip(clusters, middles, strict=True):
        room = np.linalg.norm(((middle + offsets)[:, None] - np.array(taken)) / extent, axis=2).min(axis=1)
        taken.append(middle + offsets[room.round(3).argmax()])
        axes.annotate(
            str(cluster.number),
            middle,
            taken[-1],
            color=INK,
            weight="bold",
            ha="center",
            va="center",
            path_effects=[withStroke(linewidth=2.2, foreground="white")],
            arrowprops={"arrowstyle": "-", "lw": 0.4, "color": INK, "shrinkA": 0, "shrinkB": 1.5},
        )


def map_figure(selection: Selection) -> Figure:
    """Coloured by label, with each cluster's number on it. Items outside the limits are faint."""
    run, figure = selection.analysis, Figure((WIDTH_IN, 4.9))
    axes = figure.subplots()
    drawn = np.zeros(len(run.numbers), bool)
    drawn[thinned(np.arange(len(drawn)), _MOST_POINTS)] = True
    dots = {
        "s": float(np.clip(9000 / drawn.sum(), 0.4, 12)),
        "lw": 0,
        "rasterized": drawn.sum() > _MOST_VECTOR_POINTS,
    }
    axes.scatter(*run.xy[drawn & ~np.isin(run.numbers, selection.numbers)].T, color=drawing.BLANK, **dots)
    keys: list[Line2D] = []
    for name, colour, numbers in _layers(selection):
        if len(rows := run.rows(numbers)):
            marker = _MARKERS[sum(key.get_color() == colour for key in keys) % len(_MARKERS)]
            axes.scatter(
                *run.xy[rows[drawn[rows]]].T, color=colour, marker=marker, zorder=1 + (colour != GREY), **dots
            )
            keys.append(
                Line2D(
                    [],
                    [],
                    color=colour,
                    marker=marker,
                    ls="",
                    label=f"{caption(name, 28, 2)} ({len(rows):,})",
                )
            )
    axes.margins(0.07)
    _number_clusters(axes, selection)
    if run.record["map"] == "columns":
        x, y = map(caption, run.stages["features"]["column_names"].tolist())
    else:
        x, y = (f"{_MAP_NAMES[run.record['map']]} {axis}" for axis in (1, 2))
        axes.set(xticks=[], yticks=[])
    axes.set(xlabel=x, ylabel=y)
    if len(keys) > _MOST_KEYS:
        keys[_MOST_KEYS:] = [Line2D([], [], ls="", label=f"and {len(keys) - _MOST_KEYS:,} more")]
    # The space keeps a name that starts with an underscore from being taken as hidden.
    figure.legend(
        keys,
        [f" {key.get_label()}" for key in keys],
        loc="outside right upper",
        frameon=False,
        handletextpad=0,
    )
    return figure


def _sheet(selection: Selection, clusters: list[Cluster]) -> Figure:
    figure = Figure((WIDTH_IN, _ROW_IN * len(clusters)))
    for row, cluster in zip(figure.subfigures(len(clusters), squeeze=False)[:, 0], clusters, strict=True):
        title = f"{caption(cluster.title, 80)} ({counted(len(cluster.numbers))})"
        row.suptitle(title, x=0.005, ha="left", size=8.5, weight="bold")
        whole = card(selection.dataset, selection.analysis, cluster.numbers)
        brief = replace(
            whole, pictures=whole.pictures[:3], histograms=whole.histograms[: drawing.MOST_IN_A_ROW]
        )
        drawing.draw_card(row, brief, cluster.colour)
    return figure


def _format(out: Path) -> str:
    return out.suffix.lower()[1:] if out.suffix.lower() in (".svg", ".png") else "pdf"


def write_map(selection: Selection, out: Path, progress: Progress) -> None:
    with drawing.styled(None if _format(out) == "svg" else progress):
        map_figure(selection).savefig(out, format=_format(out), dpi=_DPI)


def write_sheet(selection: Selection, out: Path, progress: Progress) -> None:
    """A PDF has as many pages as it needs."""
    clusters = clusters_of(selection)
    if _format(out) != "pdf" and len(clusters) > _MOST_ROWS:
        raise SigSiftError(
            f"One picture holds at most {_MOST_ROWS} clusters, and there are {len(clusters):,}. "
            "Export a PDF, or limit the clusters."
        )
    with drawing.styled(None if _format(out) == "svg" else progress):
        if _format(out) != "pdf":
            progress.step("Drawing clusters")
            _sheet(selection, clusters).savefig(out, format=_format(out), dpi=_DPI)
            return
        with PdfPages(out) as pages:
            for first in range(0, len(clusters), _ROWS_ON_A_PAGE):
                progress.step("Drawing clusters", first, len(clusters))
                pages.savefig(_sheet(selection, clusters[first : first + _ROWS_ON_A_PAGE]), dpi=_DPI)
