"""A name for each cluster, from those of its members that were labelled one by one or imported."""

from dataclasses import dataclass

import numpy as np

from sigsift.pipeline.grouping import NOISE, Grouping
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import ORIGINS

PURE = 0.8
"""The emitter paper's rule: a cluster is of one class when at least this share of it is."""


@dataclass(frozen=True)
class Suggestion:
    labelled: int
    """How many members have a label of their own."""
    shares: dict[str, float]
    """Each label's share of those members, largest first."""

    @property
    def name(self) -> str | None:
        """None where the cluster is mixed."""
        name, share = next(iter(self.shares.items()))
        return name if share >= PURE else None

    @property
    def mixed(self) -> bool:
        return self.name is None


def suggestions(dataset: StoredDataset, grouping: Grouping) -> dict[int, Suggestion]:
    """By cluster. There is none for items in no cluster, or for members that were only named together."""
    labels, run = dataset.ledger.labels, grouping.run
    rows = run.rows(np.flatnonzero((labels.origin > ORIGINS.index("cluster")) & labels.current))
    rows = rows[grouping.clusters[rows] != NOISE]
    codes, texts = labels.label[run.numbers[rows]], labels.texts()
    pairs = grouping.clusters[rows].astype(np.int64) * len(texts) + codes
    pairs, counts = np.unique(pairs, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    tallies: dict[int, dict[str, int]] = {}
    for pair, count in zip(pairs[order].tolist(), counts[order].tolist(), strict=True):
        cluster, code = divmod(pair, len(texts))
        tallies.setdefault(cluster, {})[str(texts[code])] = count
    return {cluster: _suggestion(tally) for cluster, tally in tallies.items()}


def _suggestion(tally: dict[str, int]) -> Suggestion:
    total = sum(tally.values())
    return Suggestion(total, {name: count / total for name, count in tally.items()})
