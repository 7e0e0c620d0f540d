"""Exports 1,000,000 labelled rows in each table format, beside the usual library call for the same table."""

import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from astropy.table import Table

from sigsift import Workspace
from sigsift.pipeline.loading import load
from sigsift.pipeline.recipe import Request
from sigsift.progress import Progress
from sigsift.store.files import save_arrays

ROWS, CLASSES = 1_000_000, 20
SLOW_ROWS = 20_000
"""Astropy's VOTable is timed on this many rows, and scaled up."""


def build(folder):
    """A table loaded as usual, with a made-up run: clustering it would take longer than all the rest."""
    rng = np.random.default_rng(0)
    codes, xy = rng.integers(CLASSES, size=ROWS), rng.normal(size=(ROWS, 2)).astype(np.float32)
    labels = pd.array(["=1+1", "窄带", *(f"emitter {n}" for n in range(2, CLASSES))], dtype="str").take(codes)
    pd.DataFrame({"a": xy[:, 0], "b": xy[:, 1], "label": labels}).to_parquet(folder / "rows.parquet")
    stored = Workspace(folder / "workspace").store.create("rows")
    load(stored, [folder / "rows.parquet"], None, Request(), Progress())
    stages = {
        "features": {"numbers": np.arange(ROWS), "vectors": xy},
        "map": {"xy": xy},
        "clusters": {"labels": codes},
    }
    for name, arrays in stages.items():
        save_arrays(stored.cache / name, arrays)
    stored.add_run({"stages": {name: name for name in stages}, "clusters": CLASSES})
    return labels


def timed(work, *arguments, **options):
    wall, processor = time.perf_counter(), time.process_time()
    work(*arguments, **options)
    return np.array([time.perf_counter() - wall, time.process_time() - processor])


def astropy_table(frame, path, format):
    texts = {name: frame[name].fillna("").to_numpy(str) for name in frame.select_dtypes("str")}
    Table({name: texts.get(name, frame[name].to_numpy()) for name in frame}).write(path, format=format)


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        labels = build(folder)
        frame = Workspace(folder / "workspace")["rows"].frame()
        ascii_only = frame.replace({"label": {"窄带": "narrow"}})
        rivals = {
            "csv": ("pandas", lambda path: timed(frame.to_csv, path, index=False)),
            "parquet": ("pandas", lambda path: timed(frame.to_parquet, path)),
            "fits": ("astropy", lambda path: timed(astropy_table, ascii_only, path, "fits")),
            "vot": (
                f"astropy, scaled from {SLOW_ROWS:,} rows",
                lambda path: timed(astropy_table, frame[:SLOW_ROWS], path, "votable") * ROWS / SLOW_ROWS,
            ),
        }
        print(f"{ROWS:,} labels, in wall (processor) seconds. Only SigSift has to build the table first.")
        for suffix, (name, rival) in rivals.items():
            ours = timed(Workspace(folder / "workspace")["rows"].export, folder / f"ours.{suffix}")
            theirs = rival(folder / f"theirs.{suffix}")
            print("{:8} SigSift {:5.1f} ({:.1f})   {:5.1f} ({:.1f}) {}".format(suffix, *ours, *theirs, name))
        right = (pd.read_parquet(folder / "ours.parquet")["label"] == labels).sum()
        imported = Workspace(folder / "workspace")["rows"].import_labels(folder / "ours.csv")
        print(f"Right in the Parquet: {right:,}. Importing the CSV: {imported}")


if __name__ == "__main__":
    main()
