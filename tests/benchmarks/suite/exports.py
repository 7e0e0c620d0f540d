"""Every export of a labelled dataset. SigSift starts from the workspace; a rival is handed the table."""

import json
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import pandas as pd
from astropy.table import Table

from sigsift import Workspace
from sigsift.exports.formats import FORMATS
from tests.benchmarks.suite import items
from tests.benchmarks.suite.harness import Case, main

READ_BACK = {
    "csv": partial(pd.read_csv, usecols=["label"], engine="pyarrow"),
    "parquet": partial(pd.read_parquet, columns=["label"]),
    "features": partial(pd.read_parquet, columns=["label"]),
    "fits": Table.read,
    "votable": Table.read,
}


class Labelled:
    def __init__(self, make, order):
        self.items = make(order)
        self.root = self.items.analysed().stored.root

    @property
    def dataset(self):
        """Opened anew, so that nothing is remembered."""
        return Workspace(self.root)["set"]

    @cached_property
    def frame(self):
        return self.dataset.frame()

    def out(self, format):
        return self.items.order.fresh("out" + "".join(FORMATS[format].suffixes[:1]))


def astropy_table(format, given, out):
    frame = given.frame
    texts = {name: frame[name].fillna("").to_numpy(str) for name in frame.select_dtypes("str")}
    Table({name: texts.get(name, frame[name].to_numpy()) for name in frame}).write(out, format=format)


def features(given, out):
    vectors = pd.DataFrame(given.dataset.stored.run().vectors).add_prefix("feature_")
    given.frame.loc[:, :"unknown"].join(vectors).to_parquet(out)


def scatter(given, out):
    from matplotlib.figure import Figure

    axes = Figure().subplots()
    for label, rows in given.frame.groupby("label"):
        axes.plot(rows["x"], rows["y"], ",", label=label, rasterized=True)
    axes.legend(loc="upper right")
    axes.figure.savefig(out, dpi=300)


def arrays(given, out):
    texts = {f"{name}s": given.frame[name].to_numpy(str) for name in ("item", "file", "origin")}
    np.savez_compressed(
        out, x=given.items.vectors, y=given.items.classes, index=given.frame["index"], **texts
    )


def annotations(given, out):
    from sigmf import SigMFFile

    out.mkdir()
    for path, rows in given.frame.groupby("path"):
        meta = SigMFFile(json.loads(Path(path).read_bytes()) | {"annotations": []})
        for start, label in zip(rows["index"], rows["label"], strict=True):
            meta.add_annotation(start, 1024, {"core:label": label})
        meta.tofile(out / rows["file"].iloc[0])


def score(format, given, out):
    files = [path for path in out.parent.rglob("*") if path.is_file()]
    said = (
        f"{len(files):,} files, " * (len(files) != 1)
        + f"{sum(f.stat().st_size for f in files) / 1e3:,.0f} kB"
    )
    if format in READ_BACK:
        labels = np.array(READ_BACK[format](out)["label"], str)
        said += f", labels {np.mean(labels == given.items.names):.0%} right"
    return said


def case(format, count, source, **rivals):
    def written(write, given):
        write(given, out := given.out(format))
        return out

    return Case(
        count,
        *source,
        partial(written, lambda given, out: given.dataset.export(out, format)),
        partial(score, format),
        {name: partial(written, write) for name, write in rivals.items()},
        lambda given: ["export", "set", given.out(format), "--format", format, "-w", given.root],
    )


ROWS = "rows", partial(Labelled, items.clouds)
BURSTS = "bursts", partial(Labelled, items.bursts)
FOLDS = "folds", partial(Labelled, items.folds)
TABLE = {
    "csv": (300_000, ROWS, {"pandas": lambda given, out: given.frame.to_csv(out, index=False)}),
    "parquet": (300_000, ROWS, {"pandas": lambda given, out: given.frame.to_parquet(out)}),
    "features": (300_000, ROWS, {"pandas": features}),
    "fits": (300_000, ROWS, {"astropy": partial(astropy_table, "fits")}),
    "votable": (10_000, ROWS, {"astropy": partial(astropy_table, "votable")}),
    "npz": (300_000, ROWS, {"NumPy": arrays}),
    "map": (300_000, ROWS, {"Matplotlib": scatter}),
    "sigmf": (1000, BURSTS, {"sigmf": annotations}),
    **dict.fromkeys(("sigmf-bursts", "signals", "occurrence"), (1000, BURSTS, {})),
    **dict.fromkeys(("report", "sheet", "imagefolder"), (70, FOLDS, {})),
    **dict.fromkeys(("psrsh", "clfd", "presto", "aoflagger", "cleaned"), (70, FOLDS, {})),
}
CASES = {format: case(format, count, source, **rivals) for format, (count, source, rivals) in TABLE.items()}

if __name__ == "__main__":
    main("Exports", CASES)
