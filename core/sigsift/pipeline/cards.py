"""A group of items summed up: its centre, the spread of its profiles, and what sets it apart."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from sigsift.clusters.sampling import thinned
from sigsift.errors import SigSiftError
from sigsift.pipeline import bands
from sigsift.pipeline.contrast import contrasts, number, period, span_of
from sigsift.pipeline.describing import reopened
from sigsift.pipeline.grouping import centres_of, distances_from_centre
from sigsift.pipeline.metadata import metadata
from sigsift.pipeline.timing import timing_facts
from sigsift.store.dataset import StoredDataset
from sigsift.store.items import as_span
from sigsift.store.runs import Run
from sigsift.views import VIEWERS
from sigsift.views.base import Axis, Curve, Picture, Views

if TYPE_CHECKING:
    import pandas as pd

_BINS = 32


@dataclass(frozen=True)
class Spread:
    """The centre item's curve, and the members' 10th, 50th and 90th percentiles, each scaled to its peak."""

    centre: Curve
    quantiles: np.ndarray


@dataclass(frozen=True)
class Histogram:
    """One column: the share of the members, and of all items, in each bin."""

    x: Axis
    members: np.ndarray
    everything: np.ndarray


@dataclass(frozen=True)
class Card:
    centre: int
    size: int
    pictures: tuple[Picture, ...]
    spreads: list[Spread]
    histograms: list[Histogram]
    apart: list[str]
    facts: dict[str, str]


def item_views(dataset: StoredDataset, number: int, detail: bool = False) -> tuple[Views, str]:
    """An item as its file has it; or else its thumbnails, and why."""
    items, kind = dataset.items, dataset.kind
    if kind in (None, "table"):
        return Views((), ()), ""
    span = as_span(items.spans[number])
    try:
        with reopened(items.source(number), kind) as (recording, viewer):
            return viewer.detail(recording, span) if detail else viewer.views(
                viewer.load(recording, span)
            ), ""
    except SigSiftError as error:
        pictures, curves = (items.gather(name, np.array([number]))[0] for name in ("pictures", "curves"))
        cells, points = Axis("", np.arange(pictures.shape[1])), Axis("", np.arange(curves.shape[1]))
        named = (
            zip(VIEWERS[kind].pictures, pictures, strict=True),
            zip(VIEWERS[kind].curves, curves, strict=True),
        )
        return Views(
            tuple(Picture(name, values[::-1], cells, cells, limits=(1, 255)) for name, values in named[0]),
            tuple(Curve(name, values, points) for name, values in named[1]),
        ), str(error)


def telling_views(dataset: StoredDataset) -> list[int]:
    """The stored pictures, the most telling first. Those that the items lack are left out."""
    viewer = VIEWERS[dataset.kind or ""]
    if len(viewer.pictures) < 2:
        return list(range(len(viewer.pictures)))
    present = dataset.items.gather("pictures", thinned(np.arange(dataset.count()), 16)).any(axis=(0, 2, 3))
    return sorted(np.flatnonzero(present).tolist() or [0], key=lambda view: view != viewer.telling)


def by_typicality(run: Run, numbers: np.ndarray) -> np.ndarray:
    """The items, most typical first. Any that the run left out come last."""
    rows = run.rows(numbers)
    if not len(rows):
        return np.sort(numbers)
    ranked = run.numbers[rows[np.argsort(distances_from_centre(run.windowed(), rows))]]
    if len(rows) == len(numbers):
        return ranked
    return np.concatenate([ranked, np.sort(numbers[~np.isin(numbers, ranked)])])


def most_similar(run: Run, number: int, count: int = 12) -> np.ndarray:
    rows = run.rows(np.array([number]))
    return run.numbers[run.windowed("graph", "indices")[rows][:, :count].ravel()]


def card(dataset: StoredDataset, run: Run, numbers: np.ndarray) -> Card:
    """`numbers` are ascending, and at least one. Large groups are judged by a sample."""
    rows = run.rows(numbers)
    centre = int(run.numbers[centres_of(run.windowed(), [rows])[0]] if len(rows) else numbers[0])
    outside = np.ones(len(run.numbers), bool)
    outside[rows] = False
    sample, rest = thinned(numbers), thinned(run.numbers[outside])
    ours, others = (metadata(dataset).iloc[chosen] for chosen in (sample, rest))
    views, problem = item_views(dataset, centre)
    facts = _summary(ours) | timing_facts(dataset, numbers)
    if users := bands.occupied(dataset, ours):
        facts["Bands"] = ", ".join(f"{user} ({share:.0%})" for user, share in users[:4])
    return Card(
        centre,
        len(numbers),
        views.pictures,
        _spreads(dataset, views, centre, sample),
        _histograms(run, rows) if dataset.kind == "table" and len(rows) else [],
        contrasts(ours.drop(columns="time_s", errors="ignore"), others),
        facts | ({"File": problem} if problem else {}),
    )


def _summary(facts: pd.DataFrame) -> dict[str, str]:
    known = {name: facts[name].dropna() for name in facts.columns[facts.notna().any()]}
    summary = {}
    if "source" in known:
        sources = known["source"].value_counts().index
        summary["Sources"] = ", ".join(map(str, sources[:3])) + (
            f" and {len(sources) - 3} more" * (len(sources) > 3)
        )
    if "date" in known and known["date"].dtype.kind == "M":
        summary["Dates"] = period(known["date"].min(), known["date"].max())
    numeric = {name: values for name, values in known.items() if values.dtype.kind in "iuf"}
    if {"freq_min_mhz", "freq_max_mhz"} <= numeric.keys():
        summary["Frequencies"] = (
            f"{span_of(numeric['freq_min_mhz'].min(), numeric['freq_max_mhz'].max())} MHz"
        )
    if "snr_db" in numeric:
        summary["S/N"] = f"{number(numeric['snr_db'].median())} dB"
    return summary


def _spreads(dataset: StoredDataset, views: Views, centre: int, sample: np.ndarray) -> list[Spread]:
    if not views.curves:
        return []
    curves = dataset.items.gather("curves", np.append(thinned(sample, 500), centre)).astype(np.float32)
    points = curves.shape[-1]
    axes = [curve.x.resampled(points) for curve in views.curves]
    if dataset.kind == "fold":  # pulses fall at any phase, so their peaks are lined up
        turned = (np.arange(points) - points // 2 + curves.argmax(axis=-1)[..., None]) % points
        curves = np.take_along_axis(curves, turned, axis=-1)
        axes = (
            [Axis("Phase from the peak (turns)", axes[0].values - axes[0].values[points // 2])]
            if axes[0].title
            else axes
        )
    return [
        Spread(
            Curve(curve.name, curves[-1, index], axis),
            np.quantile(curves[:-1, index], [0.1, 0.5, 0.9], axis=0),
        )
        for index, (curve, axis) in enumerate(zip(views.curves, axes, strict=True))
    ]


def _histograms(run: Run, rows: np.ndarray, most: int = 6) -> list[Histogram]:
    """The columns in which the members stand out most, in the table's order."""
    features = run.stages["features"]
    named = "columns" in features
    values = run.windowed("features", "columns" if named else "vectors")
    ours, everything = (values[thinned(each)].T[:64] for each in (rows, np.arange(len(run.numbers))))
    names = features["column_names"] if named else [f"Feature {i + 1}" for i in range(len(ours))]
    apart = np.array([_gap(*pair) for pair in zip(np.sort(ours), np.sort(everything), strict=True)])
    return [_histogram(str(names[i]), ours[i], everything[i]) for i in np.sort(np.argsort(-apart)[:most])]


def _gap(ours: np.ndarray, everything: np.ndarray) -> float:
    """The widest gap between the cumulative shares of two sorted samples."""
    probes = np.concatenate([part[:: 1 + len(part) // _BINS] for part in (ours, everything)])
    shares = [np.searchsorted(part, probes) / len(part) for part in (ours, everything)]
    return float(np.abs(shares[0] - shares[1]).max())


def _histogram(name: str, ours: np.ndarray, everything: np.ndarray) -> Histogram:
    limits = np.nanquantile(np.append(everything, ours), [0.002, 0.998])
    edges = np.histogram_bin_edges(limits.astype(float), _BINS)
    shares = [np.histogram(part.clip(*limits), edges)[0] / len(part) for part in (ours, everything)]
    return Histogram(Axis(name, (edges[1:] + edges[:-1]) / 2), *shares)
