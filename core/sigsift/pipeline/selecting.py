"""Picking items out: by a lasso on the map, or by what is known of them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from PIL import Image, ImageDraw

from sigsift.errors import SigSiftError
from sigsift.pipeline.metadata import metadata
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import ORIGINS
from sigsift.store.predictions import load_predictions

if TYPE_CHECKING:
    import pandas as pd

_LASSO_CELLS = 2048
"""The outline is filled on a grid this fine, which is finer than any screen that it was drawn on."""
_BLOCK = 2**16
"""Points handled at a time, so that the steps in between stay in the processor's cache."""
NONE = "(none)"


def in_lasso(xy: np.ndarray, outline: np.ndarray) -> np.ndarray:
    """Which of the points (n, 2) lie within the outline (corners, 2)."""
    inside = np.zeros(len(xy), bool)
    if len(outline) < 3 or not np.ptp(outline, axis=0).all():
        return inside
    low, high = outline.min(axis=0), outline.max(axis=0)
    # The outline keeps off the grid's rim, where every point beyond it lands.
    scale = (_LASSO_CELLS - 3) / (high - low)
    canvas = Image.new("L", (_LASSO_CELLS, _LASSO_CELLS))
    ImageDraw.Draw(canvas).polygon(((outline - low) * scale + 1.5).ravel().tolist(), fill=1)
    filled = np.asarray(canvas)
    for first in range(0, len(xy), _BLOCK):
        places = ((xy[first : first + _BLOCK, axis] - low[axis]) * scale[axis] + 1.5 for axis in (0, 1))
        column, row = (np.fmin(np.fmax(place, 0), _LASSO_CELLS - 1).astype(np.int32) for place in places)
        inside[first : first + _BLOCK] = filled.take(row * _LASSO_CELLS + column)
    return inside


def columns(dataset: StoredDataset) -> list[str]:
    """What items can be coloured or filtered by, besides their cluster and tags."""
    predicted = ["predicted", "confidence"] if load_predictions(dataset) else []
    return ["label", "origin", *predicted, "file", *metadata(dataset).columns[:500]]


def column(dataset: StoredDataset, name: str) -> pd.Series:
    """A value for each item number."""
    import pandas as pd

    labels = dataset.ledger.labels
    if name not in columns(dataset):
        raise SigSiftError(f"The items have no '{name}'.")
    if name == "label":
        return _categories(labels.label, labels.texts())
    if name == "origin":
        return _categories(labels.origin, [*ORIGINS, None])
    if name == "file":
        items = dataset.items
        places = np.searchsorted(np.fromiter(items.sources, np.int32), items.spans["source"])
        return _categories(places, [source.name for source in items.sources.values()])
    if name in ("predicted", "confidence") and (predictions := load_predictions(dataset)):
        return pd.Series(predictions.columns(np.arange(dataset.count()))[name])
    return metadata(dataset)[name]


def _categories(codes: np.ndarray, texts: Sequence[str | None]) -> pd.Series:
    """`texts[codes]`, without a string for each item."""
    import pandas as pd

    return pd.Series(pd.Categorical(pd.array(texts, dtype="str")).take(codes))


def as_numbers(values: pd.Series) -> np.ndarray | None:
    """Floats, with dates as milliseconds since 1970; None for a column of categories."""
    if values.dtype.kind == "M":
        return np.where(values.isna(), np.nan, values.to_numpy("datetime64[ms]").astype(np.int64))
    return values.to_numpy(float, na_value=np.nan) if values.dtype.kind in "iuf" else None


def as_codes(values: pd.Series) -> tuple[np.ndarray, pd.Index]:
    """Each item's place among the distinct texts, or -1 where it has no value, and those texts."""
    codes, distinct = values.factorize()
    return codes, distinct.astype("str")


def passing(dataset: StoredDataset, filters: Sequence[Mapping[str, Any]]) -> np.ndarray:
    """Which items pass every filter: a `tag`, or a `column` with `among`, `contains`, or `low` and `high`."""
    passed = np.ones(dataset.count(), bool)
    for rule in filters:
        tags = dataset.ledger.labels.tags
        passed &= (
            tags.get(rule["tag"], False) if "tag" in rule else _meets(column(dataset, rule["column"]), rule)
        )
    return passed


def _meets(values: pd.Series, rule: Mapping[str, Any]) -> np.ndarray:
    if (numbers := as_numbers(values)) is not None:
        low, high = rule.get("low"), rule.get("high")
        return (numbers >= (-np.inf if low is None else low)) & (
            numbers <= (np.inf if high is None else high)
        )
    codes, texts = as_codes(values)
    if "among" in rule:
        return np.append(texts.isin(rule["among"]), NONE in rule["among"])[codes]
    return np.append(texts.str.contains(rule["contains"], case=False, regex=False), False)[codes]
