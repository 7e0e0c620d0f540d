"""A large simulated table with a finished run, for timing the pages without waiting for an analysis.

The table is loaded like any other. Its map and clusters are the planted ones, and its neighbours arbitrary.
"""

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from sigsift.clusters.levels import by_size, levels_of
from sigsift.pipeline.loading import load
from sigsift.pipeline.recipe import Request
from sigsift.progress import Progress
from sigsift.store.files import save_arrays

CLASSES, WIDTH, NEIGHBOURS = 30, 50, 15


def _planted(count, rng):
    """Classes of unequal size, each a bent cloud on the map, with 1% of the items strewn between them."""
    classes = rng.choice(CLASSES, count, p=(weights := 1 / np.arange(2, CLASSES + 2)) / weights.sum())
    along, across = rng.standard_normal((2, count))
    shapes = rng.uniform(0.5, 1.6, CLASSES) * np.exp(2j * np.pi * rng.random(CLASSES))
    places = 4.2 * np.sqrt(np.arange(CLASSES)) * np.exp(2.4j * np.arange(CLASSES))
    points = rng.permutation(places)[classes] + shapes[classes] * (along + 0.5j * across + 0.2j * along**2)
    strewn = rng.random(count) < 0.01
    points[strewn] += 2 * rng.standard_normal((strewn.sum(), 2)) @ [1, 1j]
    return np.where(strewn, -1, classes), np.column_stack([points.real, points.imag]).astype(np.float32)


def _write_table(path, vectors, classes, rng):
    count = len(classes)
    columns = {
        "freq_mhz": 1200 + 10 * classes + rng.normal(0, 15, count),
        "snr_db": rng.gamma(4, 3, count) + classes % 5,
        "beam": rng.integers(13, size=count),
        "receiver": np.array(["L", "S", "UHF"])[(classes + (rng.random(count) < 0.1)) % 3],
        "vector": pa.FixedSizeListArray.from_arrays(vectors.ravel(), WIDTH),
    }
    parquet.write_table(pa.table(columns), path, compression="none", use_dictionary=False)


def add_big_map(workspace, name, count, folder):
    """Returns the table's file, which is written in `folder`."""
    rng = np.random.default_rng(0)
    classes, xy = _planted(count, rng)
    vectors = rng.standard_normal((count, WIDTH), np.float32)
    vectors += 3 * rng.standard_normal((CLASSES + 1, WIDTH), np.float32)[classes]
    vectors[:, :2] += 2 * xy
    _write_table(path := folder / f"simulated-{count}.parquet", vectors, classes, rng)
    dataset = workspace.store.create(name)
    recipe = load(dataset, [path], None, Request(), Progress()).recipe
    labels = by_size(classes)
    stages = {
        "features": {"numbers": np.arange(count, dtype=np.int32), "vectors": vectors},
        "graph": {"indices": rng.integers(count, size=(count, NEIGHBOURS), dtype=np.int32)},
        "map": {"xy": xy},
        "clusters": {"labels": labels, **vars(levels_of(vectors, labels))},
    }
    for stage, arrays in stages.items():
        save_arrays(dataset.cache / f"{stage}-planted", arrays)
    record = {
        "recipe": recipe.as_json(dataset.root),
        "map": "planted",
        "notes": ["Simulated."],
        "items": count,
    }
    dataset.add_run(record | {"stages": {stage: f"{stage}-planted" for stage in stages}, "clusters": CLASSES})
    return path
