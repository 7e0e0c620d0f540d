"""Simulated items of each kind with their classes, both as files and as signals in memory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from sklearn.neighbors import NearestNeighbors

from sigsift import Workspace
from sigsift.pipeline.loading import load
from sigsift.pipeline.recipe import Request
from sigsift.progress import Context, Progress
from sigsift.readers import opened
from sigsift.signals import Span
from sigsift.simulate.emitters import EMITTERS, pulses
from sigsift.simulate.solar import write_solar
from sigsift.simulate.survey import write_survey
from sigsift.views import VIEWERS
from tests.benchmarks.bench_spreading import warped_digits
from tests.benchmarks.suite.harness import Order
from tests.iq_files import write_sigmf

PULSES_IN_A_FILE = 100


@dataclass(frozen=True)
class Items:
    order: Order
    kind: str
    classes: np.ndarray
    """Codes from 0, in the order of loading."""
    vectors: np.ndarray | None = None

    @cached_property
    def signals(self):
        found = []
        for path in sorted(self.order.folder.iterdir()):
            if path.suffix != ".sigmf-data":
                with opened(path) as recording:
                    if self.kind == "table":
                        return recording.read(Span())
                    found += [signal for _, signal in VIEWERS[self.kind]().cut(recording)]
        return found

    @property
    def names(self):
        return np.array([f"class {code}" for code in range(self.classes.max() + 1)], object)[self.classes]

    def run(self, *options):
        """The arguments of a first run."""
        return ["run", "set", self.order.folder, "-w", self.order.fresh(), *options]

    def loaded(self):
        """A new dataset of these items, with each class named as a group."""
        workspace = Workspace(self.order.fresh())
        load(workspace.store.create("set"), [self.order.folder], None, Request(), Progress())
        dataset = workspace["set"]
        for code in np.unique(self.classes):
            dataset.editor.label(np.flatnonzero(self.classes == code), f"class {code}", group=True)
        return dataset

    def analysed(self):
        """As `loaded`, with the quickest run."""
        features = "texture" if self.kind == "spectrogram" else None
        settings = {"clusters.k": len(np.unique(self.classes))}
        workspace = Workspace(self.loaded().stored.root)
        return workspace.run("set", features=features, map="pca", clusters="kmeans", settings=settings)


def _simulated(order, kind, write):
    planted = write(order.folder, Context(int(order.rng.integers(1000, 2**31))), order.count)
    return Items(order, kind, np.unique([each.label for each in sorted(planted)], return_inverse=True)[1])


def folds(order):
    return _simulated(order, "fold", write_survey)


def spectrograms(order):
    return _simulated(order, "spectrogram", write_solar)


def bursts(order):
    stack, classes = (part[: order.count] for part in pulses(-(-order.count // len(EMITTERS)), 3, order.rng))
    for at in range(0, len(stack), PULSES_IN_A_FILE):
        rows = stack[at : at + PULSES_IN_A_FILE]
        marks = [
            {"sample_start": row * rows.shape[1], "sample_count": rows.shape[1]} for row in range(len(rows))
        ]
        captures = [{"sample_start": 0, "frequency": 1.3e9}]
        write_sigmf(order.folder, rows.tobytes(), "cf32_le", captures, marks, f"{at:08}", sample_rate=2e6)
    return Items(order, "iq", classes)


def tabled(order, vectors, classes):
    pd.DataFrame(vectors).add_prefix("x").to_parquet(order.folder / "rows.parquet")
    return Items(order, "table", classes, np.asarray(vectors, np.float32))


def digits(order):
    return tabled(order, *warped_digits(order.count, order.rng))


def clouds(order, dimensions=2):
    """Twenty clouds of unequal widths on a lattice. The last class is a tenth of uniform noise."""
    rng, classes = order.rng, order.rng.choice(21, order.count, p=[0.045] * 20 + [0.1])
    centres = 10 + 20 * rng.permutation(np.indices([5] * dimensions).reshape(dimensions, -1).T)[:21]
    points = rng.normal(centres[classes], rng.uniform(0.5, 2.5, (21, 1))[classes])
    points[classes == 20] = rng.uniform(0, 100, (np.sum(classes == 20), dimensions))
    return tabled(order, points, classes)


def neighbour_agreement(given, vectors):
    """The share of each item's five nearest others that are of its class, over up to 2,000 items."""
    nearest = NearestNeighbors(n_neighbors=6).fit(vectors).kneighbors(vectors[:2000])[1][:, 1:]
    return f"neighbours alike {np.mean(given.classes[nearest] == given.classes[:2000, None]):.2f}"
