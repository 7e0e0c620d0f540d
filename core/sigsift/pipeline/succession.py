"""When a file is cut anew or changes, its labels pass to the items that take the old ones' place."""

import numpy as np

from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE, Action


def by_overlap(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """For each new span, the old one that it overlaps most, or -1.

    The overlap, in time and frequency, must cover at least half of the smaller of the two.
    """

    def area(spans: np.ndarray) -> np.ndarray:
        return (spans["stop"] - spans["start"]) * (spans["high"] - spans["low"])

    order = np.argsort(new["start"], kind="stable")
    starts, longest = new["start"][order], (new["stop"] - new["start"]).max()
    firsts, lasts = np.searchsorted(starts, [old["start"] - longest + 1, old["stop"]])
    olds = np.repeat(np.arange(len(old)), lasts - firsts)
    news = order[np.arange(len(olds)) - np.searchsorted(olds, olds) + firsts[olds]]
    a, b = old[olds], new[news]
    shared = (a["part"] == b["part"]).astype(float)
    for low, high in (("start", "stop"), ("low", "high")):
        shared *= np.maximum(0, np.minimum(a[high], b[high]) - np.maximum(a[low], b[low]))
    enough = np.flatnonzero((shared > 0) & (shared >= 0.5 * np.minimum(area(a), area(b))))
    ranked = enough[np.argsort((shared / (area(a) + area(b)))[enough], kind="stable")]
    parents = np.full(len(new), -1)
    parents[news[ranked]] = olds[ranked]  # the last assignment, the best, is the one that stays
    return parents


def by_content(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """For each new item, an old one with the same content, or -1. Equal items are paired in order."""
    import pandas as pd

    def keys(spans: np.ndarray) -> pd.MultiIndex:
        prints = pd.Series(spans["fingerprint"])
        return pd.MultiIndex.from_arrays([prints, prints.groupby(prints).cumcount()])

    return keys(old).get_indexer(keys(new))


def succeed(dataset: StoredDataset, old: np.ndarray, new: np.ndarray, same_bytes: bool) -> int:
    """Retire the `old` items in favour of the `new`. Returns how many stay, as their labels found no heir."""
    spans = dataset.items.spans
    with dataset.ledger.writing() as labels:
        old = old[labels.current[old]]
        marked = (labels.label[old] != NONE) | labels.aside[old] | np.isin(old, list(labels.notes))
        for members in labels.tags.values():
            marked |= members[old]
        givers = old[marked] if same_bytes else old
        parents = (by_overlap if same_bytes else by_content)(spans[givers], spans[new])
        heirs, parents = new[parents >= 0], givers[parents[parents >= 0]]
        # Several old items may fall in one new one. Those that agree with it are accounted for as well.
        orphans = np.setdiff1d(old[labels.label[old] != NONE], parents)
        if same_bytes and len(orphans) and len(heirs):
            homes = by_overlap(spans[heirs], spans[orphans])
            orphans = orphans[(homes < 0) | (labels.label[parents[homes]] != labels.label[orphans])]
        dataset.ledger.append(Action("inherit", {"fixed": True}, heirs, parents))
        dataset.ledger.append(Action("retire", {"fixed": True}, np.setdiff1d(old, orphans)))
    return len(orphans)
