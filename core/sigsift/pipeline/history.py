"""Who did what to a dataset's labels, and when."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE, ORIGINS
from sigsift.store.log import Entry

if TYPE_CHECKING:
    import pandas as pd

NOBODY = "(loaded files)"
"""Stands for the author of what came with the files."""
_UNSAID = {
    "inherit": "Labels passed to the items of a new cut or version",
    "retire": "Old items were replaced",
}


def history(
    dataset: StoredDataset, by: str | None = None, number: int | None = None, limit: int | None = None
) -> pd.DataFrame:
    """Actions, newest first: everybody's or one person's, on any item or on one."""
    import pandas as pd

    log = dataset.ledger.log
    if by is not None and by not in (people := log.activity()):
        raise SigSiftError(
            f"'{by}' has done nothing here. Choose from: {', '.join(filter(None, people)) or 'none'}."
        )
    if number is None:
        entries = log.entries(authors=() if by is None else [by], newest_first=True)
        events: Iterable[tuple[Entry, str]] = ((entry, _says(entry)) for entry in entries)
    else:
        events = (event for event in _of_item(dataset, number) if by in (None, event[0].author))
    rows = [(e.id, e.time, e.author or NOBODY, says) for e, says in itertools.islice(events, limit)]
    frame = pd.DataFrame(rows, columns=["action", "time", "author", "what"])
    undone = log.undone(after=rows[-1][0] if rows else 0)
    return frame.assign(time=_moments(frame["time"]), undone=frame["action"].isin(undone))


def _says(entry: Entry) -> str:
    return entry.detail.get("says") or _UNSAID[entry.op]


def _of_item(dataset: StoredDataset, number: int) -> Iterator[tuple[Entry, str]]:
    """The entries that name an item or, before it took another's place, that other."""
    for entry in dataset.ledger.log.entries(
        ops=("label", "tag", "note", "aside", "inherit"), newest_first=True
    ):
        for at in np.flatnonzero(entry.numbers == number)[-1:]:
            names = entry.detail.get("names", ())
            given = f": this one “{names[entry.codes[at]]}”" if len(names) > 1 else ""
            yield entry, _says(entry) + given
            if entry.op == "inherit":
                number = entry.codes[at]


def contributions(dataset: StoredDataset) -> pd.DataFrame:
    """For each person: the items that now carry their label, by origin, and their actions. Most first."""
    import pandas as pd

    labels, activity = dataset.ledger.labels, dataset.ledger.log.activity()
    held = labels.current & (labels.label != NONE)
    cells = labels.author[held].astype(int) * len(ORIGINS) + labels.origin[held]
    counts = np.bincount(cells, minlength=len(labels.authors) * len(ORIGINS)).reshape(-1, len(ORIGINS))
    frame = pd.DataFrame(counts[:, ::-1], labels.authors, ORIGINS[::-1]).reindex(list(activity), fill_value=0)
    frame.insert(0, "labels", frame.sum(axis=1))
    frame["actions"] = [count for count, _ in activity.values()]
    frame["last"] = _moments(pd.Series([last for _, last in activity.values()], frame.index))
    frame = frame[(frame.index != "") | (frame["labels"] > 0)].rename({"": NOBODY})
    return frame.sort_values("labels", ascending=False, kind="stable").reset_index(names="author")


def _moments(seconds: pd.Series) -> pd.Series:
    import pandas as pd

    return pd.to_datetime(seconds.astype("int64"), unit="s", utc=True)
