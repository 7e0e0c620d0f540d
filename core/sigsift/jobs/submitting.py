"""Puts runs in the queue."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from sigsift.pipeline.recipe import RECIPES, Recipe, Request
from sigsift.signals import Kind
from sigsift.simulate import DEMOS
from sigsift.store.dataset import StoredDataset
from sigsift.store.models import with_model_found
from sigsift.store.workspace import Store


def submit_run(
    store: Store,
    dataset: StoredDataset,
    title: str,
    paths: Sequence[str | Path] = (),
    kind: Kind | None = None,
    **request: Any,
) -> int:
    """`request` holds the fields of a `Request`."""
    absolute = [str(Path(path).expanduser().absolute()) for path in paths]
    return store.jobs.submit(dataset.id, "long", "run", title, {"paths": absolute, "kind": kind, **request})


def submit_recipe(store: Store, dataset: StoredDataset, kind: Kind, recipe: Recipe) -> int:
    """Analyse with exactly this recipe. It is checked here, so that a mistake is told at once."""
    request = Request(
        recipe.name,
        recipe.features,
        recipe.map,
        recipe.clusters,
        with_model_found(store.root, recipe.settings),
    )
    request.resolve(kind, RECIPES[recipe.name])
    return submit_run(store, dataset, "Analyse", **asdict(request))


def submit_demo(store: Store, which: str) -> StoredDataset:
    """The demo's dataset, with a job to fill it unless it has one or is ready."""
    dataset = store.create(DEMOS[which].dataset)
    if not dataset.runs() and not any(job.active for job in store.jobs.recent(dataset.id)):
        store.jobs.submit(dataset.id, "long", "demo", "Simulate and analyse", {"which": which})
    return dataset
