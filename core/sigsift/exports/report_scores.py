"""How good a run's clusters are, by what there is to judge them with."""

from collections.abc import Iterator

import numpy as np

from sigsift.clusters.sampling import thinned
from sigsift.pipeline.agreement import against_truth
from sigsift.pipeline.grouping import NOISE, grouping
from sigsift.pipeline.suggesting import suggestions
from sigsift.progress import counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.runs import Run

_SAMPLE = 3000


def scores(dataset: StoredDataset, run: Run) -> Iterator[tuple[str, str, str]]:
    """Each measure's name, value and meaning, over the whole run."""
    from sklearn.metrics import silhouette_score

    groups = grouping(dataset, run)
    clustered = groups.clusters != NOISE
    yield (
        "In a cluster",
        f"{clustered.mean():.1%}",
        f"Of the {counted(len(clustered))} that the run analysed.",
    )
    rows = thinned(np.flatnonzero(clustered), _SAMPLE)
    if 1 < len(np.unique(groups.clusters[rows])) < len(rows):
        meaning = (
            f"1 for clusters far apart in the features, 0 for ones that overlap; from {counted(len(rows))}."
        )
        yield "Silhouette", f"{silhouette_score(run.vectors[rows], groups.clusters[rows]):.2f}", meaning
    if hints := suggestions(dataset, groups).values():
        labelled = sum(hint.labelled for hint in hints)
        agreeing = sum(hint.labelled * max(hint.shares.values()) for hint in hints)
        meaning = (
            f"Of {counted(labelled, 'expert or imported label')}, those that are commonest in their cluster."
        )
        yield "Purity", f"{agreeing / labelled:.1%}", meaning
    if found := against_truth(dataset, run):
        meaning = "The run's own clusters against the hidden truth: 1 is perfect, 0 is chance."
        yield "Adjusted Rand index", f"{found[0]:.2f}", meaning
        meaning = (
            "Items that match the hidden truth if each of the 15 largest clusters takes its commonest class."
        )
        yield "Rightly named", f"{found[1]:.1%}", meaning
