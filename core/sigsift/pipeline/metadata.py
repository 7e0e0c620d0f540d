"""What is known of each item: its own facts, tables joined to it, and hidden truth."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.exports.spreadsheet import unguard
from sigsift.pipeline.matching import KEYS, lower_keys, match
from sigsift.readers.options import ReadOptions
from sigsift.readers.tables import plain_text, read_table
from sigsift.store.dataset import StoredDataset

if TYPE_CHECKING:
    import pandas as pd

EXPORT_COLUMNS = (
    "item", "file", "index", "cluster", "x", "y", "label", "origin", "author", "tags",
    "predicted", "confidence", "unknown",
)  # fmt: skip
_RESERVED = {*EXPORT_COLUMNS, "path", "folder", "note", "set_aside"}
_BUILDING = threading.Lock()
"""A page asks in several requests at once, each of which would read a copy of its own."""


@contextmanager
def about(path: Path) -> Iterator[None]:
    """Put the file's name in front of any error."""
    try:
        yield
    except SigSiftError as error:
        raise SigSiftError(f"{path.name}: {error}") from error


def label_table(path: Path) -> pd.DataFrame:
    """The columns of a label file that have a meaning, as the text that was written."""
    frame = lower_keys(read_table(path, as_text=True, expect=("label",)), "label", "tags")
    if "label" not in frame:
        raise SigSiftError(f"It needs a column 'label', and has: {', '.join(frame.columns)}.")
    frame = frame[[name for name in (*KEYS, "label", "tags") if name in frame]]
    frame = frame if path.suffix.lower() == ".parquet" else frame.apply(unguard)
    return frame.assign(label=frame["label"].str.strip())


def metadata(dataset: StoredDataset) -> pd.DataFrame:
    """A row for each item number. A column named like one of an export's own gets `_data` added."""

    def build() -> pd.DataFrame:
        import pandas as pd

        items = dataset.items
        frame = items.facts.drop(columns="truth", errors="ignore")
        for name, joined in dataset.attached("metadata").items():
            frame = frame.join(joined.rename(columns={own: f"{own} ({name})" for own in frame.columns}))
        frame = frame.rename(columns=lambda name: f"{name}_data" if name.lower() in _RESERVED else name)
        folders = {
            id: source.name.rpartition("/")[0]
            for id, source in items.sources.items()
            if source.state == "read"
        }
        if len(set(folders.values())) > 1:
            frame["folder"] = pd.Series(items.spans["source"]).map(folders).astype("str")
        return frame

    with _BUILDING:
        return dataset.memo("metadata", dataset.revision, build)


def truth(dataset: StoredDataset) -> pd.Series:
    """Each item's hidden class, where it has one. It only ever scores runs."""
    known = dataset.items.facts["truth"]
    for table in dataset.attached("truth").values():
        known = table["truth"].reindex(known.index).fillna(known)
    return known


def _by_item(dataset: StoredDataset, frame: pd.DataFrame) -> pd.DataFrame:
    """The table's other columns, indexed by item number."""
    rows, numbers = match(dataset, frame)
    if not len(rows):
        raise SigSiftError(
            f"None of its rows matches an item of '{dataset.name}'. Check its 'item' or 'file' column."
        )
    return frame.drop(columns=list(KEYS), errors="ignore").iloc[rows].set_axis(numbers)


def attach_truth(dataset: StoredDataset, path: Path) -> int:
    """Keep a label file as hidden truth. Returns how many items it covers."""
    with about(path):
        classes = plain_text(_by_item(dataset, label_table(path))["label"])
    classes = classes[classes != ""]
    classes = classes[~classes.index.duplicated()]
    dataset.attach("truth", path.name, classes.to_frame("truth"))
    return len(classes)


def join(dataset: StoredDataset, path: Path, options: ReadOptions | None = None) -> int:
    """Add a table's columns to the items' metadata. Returns how many items it covers.

    Rows are matched by `item` or `file`, or else by the one column that the table shares with the metadata.
    """
    with about(path):
        frame = lower_keys(read_table(path, options))
        if {"item", "file"} & set(frame.columns):
            joined = _by_item(dataset, frame)
        else:
            joined = _by_shared_column(dataset.items.facts.drop(columns="truth"), frame)
        joined = joined[~joined.reset_index().duplicated().to_numpy()]
        if joined.index.has_duplicates:
            twice = dataset.items.source(joined.index[joined.index.duplicated()][0]).name
            raise SigSiftError(
                f"It has several different rows for an item of {twice}. Keep one, or add a column 'index'."
            )
    dataset.attach("metadata", path.name, joined)
    return len(joined)


def _by_shared_column(facts: pd.DataFrame, frame: pd.DataFrame) -> pd.DataFrame:
    ours = {name.lower(): name for name in facts.columns}
    shared = [name for name in frame.columns if name.lower() in ours]
    if len(shared) != 1:
        raise SigSiftError(
            "It needs a column 'item' or 'file', or exactly one column in common with the metadata; "
            f"it has {len(shared)} in common{': ' if shared else ''}{', '.join(shared)}."
        )
    keys = facts[ours[shared[0].lower()]].dropna()
    if keys.dtype.kind in "iuf" and frame[shared[0]].dtype.kind in "iuf":
        keys, theirs = keys.astype(np.float64), frame[shared[0]].astype(np.float64)
    else:
        keys, theirs = keys.astype("str"), frame[shared[0]].astype("str")
    key = shared[0]
    joined = keys.to_frame(key).join(frame.drop(columns=key).set_axis(theirs), on=key, how="inner")
    if not len(joined):
        raise SigSiftError(
            f"None of its values of '{shared[0]}' occurs in the dataset. Check their spelling."
        )
    return joined.iloc[:, 1:]
