"""Picking items out: by a lasso on the map, or by what is known of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.pipeline.metadata import metadata
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import ORIGINS
from sigsift.store.predictions import load_predictions

if TYPE_CHECKING:
    import pandas as pd

_LASSO_CELLS = 2048
"""The outline is filled on a grid this fine, which is finer than any screen that it was drawn on."""
NONE = "(none)"


def in_lasso(xy: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Which of the points (n, 2) lie within the outline (corners, 2)."""
    from PIL import Image, ImageDraw

    inside = np.zeros(len(xy), bool)
    if len(outline) < 3 or not np.ptp(outline, axis=0).all():
        return inside
    low, high = outline.min(axis=0), outline.max(axis=0)
    scale = (_LASSO_CELLS - 1) / (high - low)
    canvas = Image.new("L", (_LASSO_CELLS, _LASSO_CELLS))
    ImageDraw.Draw(canvas).polygon(((outline - low) * scale + 0.5).ravel().tolist(), fill=1)
    x, y = xy.T
    near = np.flatnonzero((x >= low[0]) & (x <= high[0]) & (y >= low[1]) & (y <= high[1]))
    column, row = (
        ((values[near] - low[axis]) * scale[axis] + 0.5).astype(int) for axis, values in enumerate((x, y))
    )
    inside[near] = np.asarray(canvas)[row, column]
    return inside


def columns(dataset: StoredDataset) -> list[str]:
    """What items can be coloured or filtered by, besides their cluster and tags."""
    predicted = ["predicted", "confidence"] if load_predictions(dataset) else []
    return ["label", "origin", *predicted, "file", *metadata(dataset).columns[:500]]


def column(dataset: StoredDataset, name: str) -> pd.Series:
    """A value for each item number."""
    import pandas as pd

    labels, everything = dataset.ledger.labels, np.arange(dataset.count())
    if name not in columns(dataset):
        raise SigSiftError(f"The items have no '{name}'.")
    if name in ("label", "origin"):
        texts, codes = (
            (labels.texts(), labels.label) if name == "label" else ([*ORIGINS, None], labels.origin)
        )
        return pd.Series(pd.array(texts, dtype="str").take(codes))
    if name == "file":
        return dataset.items.of_source("name", everything)
    if name in ("predicted", "confidence") and (predictions := load_predictions(dataset)):
        return pd.Series(predictions.columns(everything)[name])
    return metadata(dataset)[name]


def as_numbers(values: pd.Series) -> np.ndarray | None:
    """Floats, with dates as milliseconds since 1970; None for a column of categories."""
    if values.dtype.kind == "M":
        return np.where(values.isna(), np.nan, values.to_numpy("datetime64[ms]").astype(np.int64))
    return values.to_numpy(float, na_value=np.nan) if values.dtype.kind in "iuf" else None


def passing(dataset: StoredDataset, filters: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """Which items pass every filter: a `tag`, or a `column` with `among`, `contains`, or `low` and `high`."""
    passed = np.ones(dataset.count(), bool)
    for rule in filters:
        if "tag" in rule:
            passed &= dataset.ledger.labels.tags.get(rule["tag"], False)
            continue
        values = column(dataset, rule["column"])
        if (numbers := as_numbers(values)) is not None:
            low, high = rule.get("low"), rule.get("high")
            passed &= (numbers >= (-np.inf if low is None else low)) & (
                numbers <= (np.inf if high is None else high)
            )
        elif "among" in rule:
            passed &= values.astype("str").fillna(NONE).isin(rule["among"]).to_numpy()
        else:
            passed &= (
                values.astype("str")
                .str.contains(rule["contains"], case=False, regex=False, na=False)
                .to_numpy()
            )
    return passed
