"""Which items the rows of a user's table refer to: by `item`, or by `file` and perhaps `index`."""

from __future__ import annotations

from collections import defaultdict
from pathlib import PureWindowsPath
from typing import TYPE_CHECKING

import numpy as np

from sigsift.errors import SigSiftError
from sigsift.store.dataset import StoredDataset

if TYPE_CHECKING:
    import pandas as pd

KEYS = ("item", "file", "index")


def lower_keys(frame: pd.DataFrame, *others: str) -> pd.DataFrame:
    """With the columns that have a meaning here spelled in lower case."""
    known = {*KEYS, *others} - set(frame.columns)
    return frame.rename(columns=lambda name: name.strip().lower() if name.strip().lower() in known else name)


def match(dataset: StoredDataset, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Pairs of (row, item number). A row without an index stands for every item of its file.

    An id that is not known, as after a new cut, falls back on the row's file and index.
    """
    import pandas as pd

    if not {"item", "file"} & set(frame.columns):
        raise SigSiftError(f"It needs a column 'item' or 'file', and has: {', '.join(frame.columns)}.")
    items, current = dataset.items, np.flatnonzero(dataset.ledger.labels.current)
    keys = frame.reindex(columns=list(KEYS)).reset_index(drop=True).astype("str").fillna("")
    keys = keys.apply(lambda column: column.str.strip())
    pairs = [(np.zeros(0, int), np.zeros(0, int))]
    if (keys["item"] != "").any():
        known = pd.DataFrame({"item": items.ids(current), "number": current})
        found = (
            keys["item"].str.lower().reset_index(name="item").rename(columns={"index": "row"}).merge(known)
        )
        pairs.append((found["row"].to_numpy(), found["number"].to_numpy()))
        keys = keys.drop(found["row"])
        # An id from other content must not land on whatever now has the same file name and place.
        digests = {"i" + source.digest[:16] for source in items.sources.values()}
        ids = keys["item"].str.lower()
        recut = ids.str[:17].isin(digests) & (keys["index"] != "")
        keys = keys[recut | ~ids.str.fullmatch(r"i[0-9a-f]{16}-\d\w*")]
    keys["file"] = keys["file"].where(keys["file"] != "", keys["item"])
    files = _Files(dataset, current)
    for name, rows in keys[keys["file"] != ""].groupby("file", sort=False)["index"]:
        pairs += _within_file(str(name), rows, files.items_of(str(name)), items.spans)
    rows, numbers = map(np.concatenate, zip(*pairs, strict=True))
    return rows, numbers


class _Files:
    """Finds a file by as much of the end of its path as is given. Letter case counts only to break a tie."""

    def __init__(self, dataset: StoredDataset, current: np.ndarray) -> None:
        items = dataset.items
        self._numbers: dict[tuple[str, ...], list[int]] = defaultdict(list)
        parts = {id: source.path.parts for id, source in items.sources.items()}
        for number, id in zip(current.tolist(), items.spans["source"][current].tolist(), strict=True):
            self._numbers[parts[id]].append(number)
        self._by_name: dict[str, list[tuple[str, ...]]] = defaultdict(list)
        for path in self._numbers:
            self._by_name[path[-1].casefold()].append(path)
        self._shown = {(source.name, parts[id]) for id, source in items.sources.items()}
        self._depth = {path: min(2, len(PureWindowsPath(name).parts)) for name, path in self._shown}

    def items_of(self, name: str) -> np.ndarray:
        asked = PureWindowsPath(name).parts
        named = self._by_name.get(asked[-1].casefold(), []) if asked else []
        # 'b/1.png' is not the dataset's 'a/1.png', though '/old/home/1.png' may be its '1.png'.
        candidates = [
            path for path in named if _shared_end(asked, path) >= min(len(asked), self._depth[path])
        ]

        def closeness(path: tuple[str, ...]) -> tuple[bool, int, int]:
            length = _shared_end(asked, path)
            return "/" in name and (name, path) in self._shown, length, path[-length:] == asked[-length:]

        best = max(map(closeness, candidates), default=None)
        paths = [path for path in candidates if closeness(path) == best]
        paths = [path for path in paths if (name, path) in self._shown] or paths
        if len(paths) > 1:
            examples = " and ".join("/".join(path[-3:]) for path in paths[:2])
            raise SigSiftError(
                f"'{name}' could mean {len(paths)} files, such as {examples}. Give more of its path."
            )
        return np.array(self._numbers[paths[0]] if paths else [], int)


def _shared_end(first: tuple[str, ...], second: tuple[str, ...]) -> int:
    same = [a.casefold() == b.casefold() for a, b in zip(first[::-1], second[::-1], strict=False)]
    return [*same, False].index(False)


def _within_file(
    name: str, indices: pd.Series, numbers: np.ndarray, spans: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    import pandas as pd

    if not len(numbers):
        return []
    whole = indices.index[indices == ""].to_numpy()
    pairs = [(np.repeat(whole, len(numbers)), np.tile(numbers, len(whole)))]
    given = indices[indices != ""]
    # Spreadsheets write 12000 as 12,000, 12.000, 12 000 or 12000.0.
    grouped = given.str.fullmatch(r"\d{1,3}([.,'\s\u00a0\u202f]\d{3})+")
    plain = given.where(~grouped, given.str.replace(r"\D", "", regex=True)).str.replace(
        r"[.,]0*$", "", regex=True
    )
    if not (valid := plain.str.fullmatch(r"\d{1,18}")).all():
        raise SigSiftError(
            f"The index '{given[~valid].iloc[0]}' for {name} is not a whole number from 0. Correct it."
        )
    places = pd.to_numeric(plain).to_numpy(np.int64)
    numbers = numbers[np.argsort(spans["start"][numbers], kind="stable")]
    starts = spans["start"][numbers]
    at = np.searchsorted(starts, places, side="right") - 1
    inside = (at >= 0) & (places < spans["stop"][numbers[at]])
    if (shared := inside & (at > 0) & (starts[at] == starts[at - 1])).any():
        raise SigSiftError(
            f"Several items of {name} start at {starts[at][shared][0]}. Name them by the column 'item'."
        )
    return [*pairs, (given.index.to_numpy()[inside], numbers[at[inside]])]
