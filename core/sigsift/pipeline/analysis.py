"""From a dataset's items to a run: features, neighbour graph, map and clusters."""

from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np

from sigsift.clusters.base import Space
from sigsift.clusters.levels import by_size, levels_of
from sigsift.errors import SigSiftError
from sigsift.features.base import Unavailable
from sigsift.features.graph import Graph, neighbour_graph
from sigsift.maps import MIN_ITEMS
from sigsift.maps.pca import flatten
from sigsift.methods import values_of
from sigsift.pipeline.describing import describe_missing, embedded_rows
from sigsift.pipeline.loading import describer_of
from sigsift.pipeline.recipe import CHOICES, Recipe
from sigsift.pipeline.stages import Arrays, Noting, Stages
from sigsift.progress import Context
from sigsift.signals import Kind, Table
from sigsift.store.dataset import StoredDataset
from sigsift.store.files import load_array
from sigsift.store.runs import Run

_LIBRARIES = ("sigsift", "numpy", "scipy", "scikit-learn", "openTSNE", "umap-learn", "torch")
_WITHOUT_NETWORK = "texture"


def table_of(dataset: StoredDataset, numbers: np.ndarray) -> Table:
    """The items of a table dataset, without anything that gives their class away."""
    items = dataset.items
    frame = items.facts.drop(columns="truth")
    if items.has("vectors") and len(items.batches) == 1 and len(numbers) == len(items):
        return Table(frame, load_array(items.batches[0].folder / "vectors.npy"))
    frame = frame if len(numbers) == len(frame) else frame.iloc[numbers].reset_index(drop=True)
    try:
        return Table(frame, items.gather("vectors", numbers) if items.has("vectors") else None)
    except (ValueError, FileNotFoundError) as error:
        raise SigSiftError(
            "Not all of this dataset's files hold feature vectors of one length. Load each sort on its own."
        ) from error


def _features(dataset: StoredDataset, kind: Kind, recipe: Recipe, stages: Stages) -> Arrays:
    items, labels = dataset.items, dataset.ledger.labels
    describer, wanted = describer_of(recipe, kind), labels.in_play
    if not wanted.any():
        raise SigSiftError("Every item is set aside. Bring some back, and analyse again.")
    if kind == "table":
        numbers = np.flatnonzero(wanted)
    else:
        numbers = describe_missing(items, wanted, kind, describer, stages.progress)

    def compute(context: Context) -> Arrays:
        rows = (
            table_of(dataset, numbers)
            if kind == "table"
            else embedded_rows(items, numbers, describer, context)
        )
        found = describer.features.combine(rows, context)
        return {
            **found.extras,
            "numbers": numbers.astype(np.int32),
            "vectors": np.asarray(found.vectors, np.float32),
        }

    return stages.get(
        "features", "Computing features", [describer.key, values_of(describer.features), numbers], compute
    )


def space_of(features: Arrays, graph: Arrays, xy: np.ndarray | None) -> Space:
    extras = {name: array for name, array in features.items() if name not in ("numbers", "vectors", "notes")}
    return Space(features["vectors"], Graph(graph["indices"], graph["distances"]), xy, extras)


def _map(space: Space, recipe: Recipe, kind: Kind, stages: Stages) -> tuple[str, np.ndarray]:
    """The name of the map that was drawn, and its coordinates."""
    name, columns = recipe.map, space.extras.get("columns")
    if name == "auto":
        name = "columns" if columns is not None and columns.shape[1] == 2 else "tsne"
    if name != "columns" and (len(space.vectors) < MIN_ITEMS or not space.graph.distances.any()):
        name = "pca"
    mapper = recipe.built("map", kind)

    def compute(context: Context) -> Arrays:
        if name in ("columns", "pca"):
            return {"xy": space.extras["columns"] if name == "columns" else flatten(space.vectors)}
        return {"xy": mapper.map(space.vectors, space.graph, context).astype(np.float32)}

    return name, stages.get(
        "map", "Drawing the map", [stages.keys["graph"], name, values_of(mapper)], compute
    )["xy"]


def _clusters(space: Space, recipe: Recipe, kind: Kind, stages: Stages) -> Arrays:
    clusterer = recipe.built("clusters", kind)

    def compute(context: Context) -> Arrays:
        found = clusterer.cluster(space if clusterer.uses_map else replace(space, xy=None), context)
        labels = by_size(np.asarray(found.labels))
        levels = levels_of(space.vectors, labels)
        return {**found.extras, "labels": labels, "finest": levels.finest, "merges": levels.merges}

    upstream = stages.keys["map" if clusterer.uses_map else "graph"]
    return stages.get(
        "clusters", "Finding clusters", [upstream, recipe.clusters, values_of(clusterer)], compute
    )


def analyse(
    dataset: StoredDataset, kind: Kind, recipe: Recipe, progress: Noting, seconds: dict[str, float]
) -> Run:
    """Run every stage that is not cached. A run that would repeat an earlier one is that one."""
    stages = Stages(dataset.cache, recipe.built("run", kind).seed, progress, seconds=seconds)
    try:
        features = _features(dataset, kind, recipe, stages)
    except Unavailable as why:
        progress.note(
            f"The pretrained network could not be had, so texture descriptors were used instead. {why}"
        )
        recipe = replace(recipe.without("features"), features=_WITHOUT_NETWORK)
        features = _features(dataset, kind, recipe, stages)

    def neighbours(context: Context) -> Arrays:
        return vars(neighbour_graph(features["vectors"], seed=context.seed))

    space = space_of(
        features, stages.get("graph", "Finding neighbours", stages.keys["features"], neighbours), None
    )
    drawn, xy = _map(space, recipe, kind, stages)
    labels = _clusters(replace(space, xy=xy), recipe, kind, stages)["labels"]
    for run in dataset.runs():
        if run.record["stages"] == stages.keys:
            dataset.remember(run=run.id)
            return run
    record: dict[str, Any] = {
        "recipe": recipe.as_json(dataset.root),
        "map": drawn,
        "parameters": {
            stage: values_of(recipe.built(stage, kind)) for stage in ("cut", "prepare", *CHOICES, "run")
        },
        "stages": stages.keys,
        "seconds": stages.seconds,
        "versions": {name: version(name) for name in _LIBRARIES},
        "notes": progress.notes,
        "items": len(labels),
        "clusters": int(labels.max()) + 1,
        "noise": int((labels < 0).sum()),
    }
    return dataset.add_run(record)
