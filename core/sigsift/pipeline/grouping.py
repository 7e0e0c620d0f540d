"""A run's clusters as a person has reshaped them: coarser, finer, split and merged."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sigsift.clusters.levels import Levels, bisect, members_of
from sigsift.clusters.sampling import thinned
from sigsift.errors import SigSiftError
from sigsift.pipeline.naming import Editor, Said
from sigsift.progress import counted
from sigsift.store.dataset import StoredDataset
from sigsift.store.runs import Run, Windowed

NOISE = -1
_MAX_CLUSTERS = 32_000
"""The browser holds cluster numbers in 16 bits."""
_GROUPS_AT_ONCE = 20


def levels(run: Run) -> Levels:
    return Levels(run.stages["clusters"]["finest"], run.stages["clusters"]["merges"])


def _squared_distances(vectors: np.ndarray, centre: np.ndarray) -> np.ndarray:
    """It overwrites `vectors`."""
    vectors -= centre
    return np.einsum("ij,ij->i", vectors, vectors)


def distances_from_centre(vectors: Windowed, rows: np.ndarray) -> np.ndarray:
    """How far each row lies from the rows' mean, squared. The least is the most typical."""
    centre, distances = vectors[thinned(rows)].mean(axis=0), np.empty(len(rows), np.float32)
    for places, part in vectors.parts(rows):
        distances[places] = _squared_distances(part, centre)
    return distances


def centres_of(vectors: Windowed, groups: list[np.ndarray]) -> list[int]:
    """The row that stands for each group of rows. Several groups share one pass over the file."""
    centres = []
    for first in range(0, len(groups), _GROUPS_AT_ONCE):
        samples = [thinned(rows) for rows in groups[first : first + _GROUPS_AT_ONCE]]
        parts = np.split(vectors[np.concatenate(samples)], np.cumsum([len(rows) for rows in samples[:-1]]))
        for rows, part in zip(samples, parts, strict=True):
            centres.append(int(rows[_squared_distances(part, part.mean(axis=0)).argmin()]))
    return centres


@dataclass(frozen=True, eq=False)
class Grouping:
    run: Run
    clusters: np.ndarray
    """For each of the run's rows."""
    level: int

    @cached_property
    def members(self) -> dict[int, np.ndarray]:
        narrow = self.clusters.max() < 2**15  # NumPy sorts 16 bits several times faster
        return members_of(self.clusters.astype(np.int16) if narrow else self.clusters)

    def centres(self, most: int) -> dict[int, int]:
        """The item that stands for each of the `most` largest clusters."""
        largest = sorted(self.members, key=lambda cluster: -len(self.members[cluster]))[:most]
        rows = centres_of(self.run.windowed(), [self.members[cluster] for cluster in largest])
        return dict(zip(largest, self.run.numbers[rows].tolist(), strict=True))

    def numbers(self, cluster: int) -> np.ndarray:
        if cluster not in self.members:
            raise SigSiftError(
                f"There is no cluster {cluster}. The clusters are {min(self.members)} to {max(self.members)}."
            )
        return self.run.numbers[self.members[cluster]]


def grouping(dataset: StoredDataset, run: Run) -> Grouping:
    edits = dataset.ledger.labels.edits.get(run.id, [])

    def build() -> Grouping:
        level = edits[0].detail.get("level") if edits else None
        clusters = np.array(run.stages["clusters"]["labels"]) if level is None else levels(run).cut(level)
        for edit in edits:
            clusters[run.rows(edit.numbers)] = edit.codes
        return Grouping(run, clusters, run.record["clusters"] if level is None else level)

    return dataset.memo("grouping", (run.id, *(edit.id for edit in edits)), build)


def set_level(editor: Editor, run: Run, level: int) -> Said:
    """Show the run at this many clusters, in place of any splits and merges so far."""
    level = int(np.clip(level, levels(run).fewest, levels(run).most))
    return editor.save("regroup", f"Regrouped into {counted(level, 'cluster')}", run=run.id, level=level)


def _move(editor: Editor, run: Run, rows: np.ndarray, targets: np.ndarray | int, says: str) -> Said:
    if np.max(targets) > _MAX_CLUSTERS:
        raise SigSiftError(f"A run holds at most {_MAX_CLUSTERS:,} clusters. Make it coarser first.")
    return editor.save("regroup", says, run.numbers[rows], np.broadcast_to(targets, rows.shape), run=run.id)


def regroup(editor: Editor, run: Run, numbers: np.ndarray, parts: np.ndarray, says: str) -> Said:
    """Move the items with a part from 0 to new clusters. Those with -1 stay where they are."""
    with editor.dataset.ledger.writing():
        first = max(int(grouping(editor.dataset, run).clusters.max()) + 1, 0)
        return _move(editor, run, run.rows(numbers[parts >= 0]), first + parts[parts >= 0], says)


def split(editor: Editor, run: Run, numbers: np.ndarray) -> Said:
    """Part the items in two by their features. The smaller part becomes a new cluster."""
    rows = run.rows(numbers)
    gain, side = bisect(run.windowed(), rows) if len(rows) > 1 else (0, rows)  # type: ignore[arg-type]
    if not gain:
        raise SigSiftError("These items are all alike, so there is nothing to split.")
    return regroup(
        editor, run, run.numbers[rows], side.astype(int) - 1, f"Split off {counted(int(side.sum()))}"
    )


def separate(editor: Editor, run: Run, numbers: np.ndarray) -> Said:
    """Make a cluster of exactly these items."""
    numbers = run.numbers[run.rows(numbers)]
    return regroup(
        editor, run, numbers, np.zeros(len(numbers), int), f"Made a cluster of {counted(len(numbers))}"
    )


def merge(editor: Editor, run: Run, numbers: np.ndarray) -> Said:
    """Put the items together in the cluster that holds most of them."""
    rows = run.rows(numbers)
    with editor.dataset.ledger.writing():
        present = grouping(editor.dataset, run).clusters[rows]
        if not len(present) or present.min() == present.max():
            raise SigSiftError("Select at least two clusters to merge.")
        target = int(np.bincount(present[present != NOISE]).argmax())
        return _move(editor, run, rows, target, f"Merged {counted(len(rows))} into cluster {target}")
