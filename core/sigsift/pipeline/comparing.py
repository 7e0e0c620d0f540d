"""Every clusterer on one run's features, scored in that one space."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from sigsift.clusters import CLUSTERERS
from sigsift.clusters.judging import Resample, resamples, separation, stability
from sigsift.errors import Cancelled, explain
from sigsift.methods import settings_of
from sigsift.pipeline.agreement import against_truth
from sigsift.pipeline.analysis import analyse, space_of
from sigsift.pipeline.grouping import grouping
from sigsift.pipeline.recipe import Recipe
from sigsift.pipeline.running import alone
from sigsift.pipeline.stages import Noting
from sigsift.progress import Context, Progress
from sigsift.store.dataset import StoredDataset
from sigsift.store.labels import NONE, ORIGINS
from sigsift.store.runs import Run

if TYPE_CHECKING:
    import pandas as pd

COLUMNS = {
    "method": "str",
    "run": "Int64",
    "clusters": "Int64",
    "noise": float,
    "silhouette": float,
    "calinski_harabasz": float,
    "stability": float,
    "seconds": float,
    "ari_truth": float,
    "ari_labels": float,
    "problem": "str",
}


@dataclass
class _Turn(Progress):
    """Reports all of one clusterer's work as one step, at which it can still be cancelled."""

    inner: Progress
    name: str

    def step(self, stage: str, done: float = 0, total: float = 0) -> None:
        names = CLUSTERERS.names
        self.inner.step("Comparing clusterers", names.index(self.name), len(names))


def compare(dataset: StoredDataset, progress: Progress, run: int | None = None) -> pd.DataFrame:
    """Make a run with each clusterer, starting from `run` (default: the current one), and give their table.

    The current run stays. A number of clusters that the starting run was given goes to all that take one.
    """
    with alone(dataset, progress):
        recipe = Recipe.from_json(dataset.run(run).record["recipe"], dataset.root)
        base = _made(dataset, recipe, progress)
        space = space_of(base.stages["features"], base.stages["graph"], base.xy)
        parts = list(resamples(space, base.record["parameters"]["run"]["seed"]))
        rows = [_row(dataset, _with(recipe, name), parts, _Turn(progress, name)) for name in CLUSTERERS.names]
        dataset.remember(comparison={"run": base.id, "rows": rows})
    return comparison_table(dataset)


def _with(recipe: Recipe, name: str) -> Recipe:
    if name == recipe.clusters:
        return recipe
    k, other = recipe.values("clusters").get("k"), recipe.using("clusters", name)
    given = {"clusters.k": k} if k and "k" in settings_of(CLUSTERERS[name]) else {}
    return replace(other, settings={**other.settings, **given})


def _made(dataset: StoredDataset, recipe: Recipe, progress: Progress) -> Run:
    assert dataset.kind
    current = dataset.run().id
    try:
        return analyse(dataset, dataset.kind, recipe, Noting(progress), {})
    finally:
        dataset.remember(run=current)


def _row(dataset: StoredDataset, recipe: Recipe, parts: list[Resample], progress: Progress) -> dict[str, Any]:
    assert dataset.kind
    progress.step("")
    try:
        # Resamples go first, so that loading a library is not timed as clustering.
        context = Context(recipe.built("run", dataset.kind).seed, progress)
        steadiness = stability(recipe.built("clusters", dataset.kind), parts, context)
        run = _made(dataset, recipe, progress)
    except Cancelled:
        raise
    except Exception as error:  # One clusterer's failure is its row, and costs the others nothing.
        return {"method": recipe.clusters, "problem": explain(error)}
    record = run.record
    silhouette, calinski_harabasz = separation(run.vectors, run.stages["clusters"]["labels"])
    alike = (
        each.record
        for each in dataset.runs()
        if each.record["stages"]["clusters"] == record["stages"]["clusters"]
    )
    return {
        "method": recipe.clusters,
        "run": run.id,
        "clusters": record["clusters"],
        "noise": record["noise"] / record["items"],
        "silhouette": silhouette,
        "calinski_harabasz": calinski_harabasz,
        "stability": steadiness,
        "seconds": next(alike)["seconds"].get("clusters"),
    }


def comparison_table(dataset: StoredDataset) -> pd.DataFrame:
    """The last comparison, scored against today's labels and truth. Empty columns are left out."""
    import pandas as pd

    rows = [dict(row) for row in dataset.settings.get("comparison", {}).get("rows", [])]
    runs = {run.id: run for run in dataset.runs()}
    for row in rows:
        if run := runs.get(row.get("run", 0)):
            row["ari_truth"] = (against_truth(dataset, run) or [None])[0]
            row["ari_labels"] = _against_labels(dataset, run)
    return pd.DataFrame(rows, columns=list(COLUMNS)).astype(COLUMNS).dropna(axis=1, how="all")


def comparison_caption(dataset: StoredDataset) -> str:
    base = dataset.run(dataset.settings["comparison"]["run"])
    return (
        f"Silhouette and Calinski-Harabasz leave out noise, and are measured for every method in the "
        f"{base.vectors.shape[1]:,} '{base.record['recipe']['features']}' features of run {base.id}."
    )


def _against_labels(dataset: StoredDataset, run: Run) -> float | None:
    """Labels that came from naming a cluster are left out, as they would favour the run that was named."""
    labels = dataset.ledger.labels
    names = labels.label[run.numbers]
    own = (names != NONE) & (labels.origin[run.numbers] != ORIGINS.index("cluster"))
    if len(np.unique(names[own])) < 2:
        return None
    from sklearn.metrics import adjusted_rand_score

    return adjusted_rand_score(names[own], run.stages["clusters"]["labels"][own])


def moves(dataset: StoredDataset, first: Run, second: Run) -> pd.DataFrame:
    """How many `items` of each cluster in the `first` run lie in each of the `second`, most first."""
    import pandas as pd

    _, here, there = np.intersect1d(first.numbers, second.numbers, assume_unique=True, return_indices=True)
    pairs = {
        "first": grouping(dataset, first).clusters[here],
        "second": grouping(dataset, second).clusters[there],
    }
    return pd.DataFrame(pairs).value_counts().reset_index(name="items")


def pick(dataset: StoredDataset, run: int) -> str:
    """Make a run the current one, and its recipe the one for later files. Labels stay with the items."""
    picked = dataset.run(run)
    dataset.remember(run=picked.id, recipe=picked.record["recipe"])
    return f"{picked.title} is now the current run. Labels are unchanged."
