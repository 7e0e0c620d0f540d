"""Matplotlib in one style, and the panels that figures and the report share."""

import math
import re
import textwrap
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib as mpl
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import FigureBase

from sigsift.pipeline.cards import Card, Histogram, Spread
from sigsift.progress import Progress
from sigsift.views.base import Axis, Picture
from sigsift.views.resample import bulk, resize

GREY, INK, BLANK = "#9aa3af", "#1c2430", "#e7e9ee"
_OTHER_SCRIPTS = (
    "Noto Sans CJK JP", "Noto Sans", "Arial Unicode MS", "Hiragino Sans", "Microsoft YaHei", "Nirmala UI",
)  # fmt: skip
_STYLE = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.labelsize": 7.5,
    "xtick.labelsize": 7,
    "ytick.labelsize": 7,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "figure.constrained_layout.use": True,
    "text.parse_math": False,  # a label may hold $ signs
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "svg.fonttype": "none",
    "svg.hashsalt": "sigsift",
}
MOST_IN_A_ROW = 5
_MOST_CELLS = 384


@contextmanager
def styled(progress: Progress | None) -> Iterator[None]:
    """For drawing and saving. `progress` hears of characters that no font here can draw."""
    installed = set(font_manager.get_font_names())
    fonts = ["DejaVu Sans", *(name for name in _OTHER_SCRIPTS if name in installed), "sans-serif"]
    with mpl.rc_context(), warnings.catch_warnings(record=True) as caught:
        mpl.rcdefaults()
        mpl.rcParams.update({**_STYLE, "font.family": fonts})  # type: ignore[dict-item]
        yield
    if progress and any("missing from font" in str(warning.message) for warning in caught):
        progress.note("No font here has every character of the names. An SVG figure keeps them as text.")


def caption(text: str, width: int = 40, lines: int = 1) -> str:
    """Short enough for a figure, and without control characters."""
    wrapped = textwrap.wrap(re.sub(r"[\x00-\x1f\ufffe\uffff]", " ", text), width)
    return "\n".join(wrapped[:lines]) + "…" * (len(wrapped) > lines)


def _edges(axis: Axis, cells: int) -> np.ndarray:
    centres = axis.resampled(cells).values
    if cells == 1:
        return centres + np.array([-0.5, 0.5])
    padded = np.pad(centres, 1, "reflect", reflect_type="odd")
    return (padded[:-1] + padded[1:]) / 2


def _titles(axes: Axes, title: str, x: str, y: str = "") -> None:
    axes.set(title=caption(title[:1].upper() + title[1:]), xlabel=caption(x, 20, 2), ylabel=caption(y, 20, 2))
    axes.locator_params(nbins=4)
    if max(len(label.get_text().lstrip("−")) for label in axes.get_xticklabels()) > 4:
        axes.locator_params("x", nbins=2, min_n_ticks=1)


def draw_picture(axes: Axes, picture: Picture) -> None:
    rows, columns = (min(size, _MOST_CELLS) for size in picture.values.shape)
    low, high = picture.limits or bulk(picture.values)
    x, y = _edges(picture.x, columns), _edges(picture.y, rows)
    # A rasterised mesh would look the same, but each takes a canvas as large as the page.
    axes.pcolorfast(x, y, resize(picture.values, (rows, columns)), vmin=low, vmax=high)
    axes.set_facecolor(BLANK)
    _titles(axes, picture.name, picture.x.title, picture.y.title)


def draw_spread(axes: Axes, spread: Spread, colour: str) -> None:
    curve = spread.centre
    axes.fill_between(
        curve.x.values, spread.quantiles[0], spread.quantiles[2], color=colour, alpha=0.35, lw=0
    )
    axes.plot(curve.x.values, curve.values, color=INK, lw=0.7)
    axes.margins(x=0)
    _titles(axes, curve.name, curve.x.title, "Relative to peak")


def draw_histogram(axes: Axes, histogram: Histogram, colour: str) -> None:
    axes.fill_between(histogram.x.values, histogram.members, step="mid", color=colour, alpha=0.7, lw=0)
    axes.step(histogram.x.values, histogram.everything, where="mid", color=INK, lw=0.7)
    axes.margins(0, 0.02)
    _titles(axes, "", histogram.x.title, "Share")


def grid_of(card: Card) -> tuple[int, int]:
    """The rows and columns of its panels."""
    count = max(len(card.pictures) + len(card.spreads) + len(card.histograms), 1)
    rows = math.ceil(count / MOST_IN_A_ROW)
    return rows, math.ceil(count / rows)


def draw_card(figure: FigureBase, card: Card, colour: str) -> None:
    """The centre item's views, then its curves over the members' spread."""
    panels = figure.subplots(*grid_of(card), squeeze=False).flat
    for picture in card.pictures:
        draw_picture(next(panels), picture)
    for spread in card.spreads:
        draw_spread(next(panels), spread, colour)
    for histogram in card.histograms:
        draw_histogram(next(panels), histogram, colour)
    for unused in panels:
        unused.set_axis_off()
