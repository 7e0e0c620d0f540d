"""Twenty simulated people labelling at once at the real server, and a million items with a long log."""

import argparse
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
import psutil

from sigsift import Workspace
from sigsift.pipeline.naming import Editor
from sigsift.store import snapshot
from sigsift.store.workspace import Store
from tests.benchmarks.big_map import add_big_map
from tests.benchmarks.rows import Result, Row, duration, print_table
from tests.browser.driving import App
from tests.teams import bare_dataset
from tests.web.crowd import NAMES, Labeller, at_once, saved_by, sent_by

CLIENTS, RATE = 20, 10
ITEMS, EARLIER, LARGE = 1_000_000, 100_000, 500


def load(folder, items, seconds):
    workspace = Workspace(folder / "load")
    add_big_map(workspace, "load", items, folder)
    dataset = workspace["load"].stored
    with App(dataset.root) as app:
        crowd = [Labeller(app.port, dataset, index, seconds * RATE) for index in range(CLIENTS)]
        at_once(labeller.open() for labeller in crowd)
        server = psutil.Process(app.process.pid)
        before = sum(server.cpu_times()[:2])
        at_once(labeller.work(RATE) for labeller in crowd)
        spent, megabytes = sum(server.cpu_times()[:2]) - before, server.memory_info().rss / 1e6
    # The server has been killed, so only what reached the database counts.
    sent, saved = (
        [Counter(sent_by(each)) for each in crowd],
        [Counter(saved_by(dataset, each)) for each in crowd],
    )
    lost, twice = (
        sum((a - b).total() for a, b in zip(*pair, strict=True)) for pair in ((sent, saved), (saved, sent))
    )
    waits = np.concatenate([labeller.waits for labeller in crowd])
    quality = (
        f"median {duration(np.median(waits))}, longest {duration(waits.max())}; of {len(waits):,} actions "
        f"{lost} lost and {twice} saved twice; {duration(spent / len(waits))} of the server's CPU for each"
    )
    given = f"{CLIENTS} people, {RATE} labels a second each for {seconds} s, {items:,} items"
    yield Row(
        "Acknowledge a label, 95th percentile", given, Result(np.quantile(waits, 0.95), megabytes, quality)
    )


def _years_of_labels(root):
    """Single items labelled by twenty people, with some undone, and groups of 100,000 scattered items."""
    dataset, random = bare_dataset(root, ITEMS), np.random.default_rng(0)
    people = [Editor(dataset, f"labeller-{index}") for index in range(CLIENTS)]
    groups = random.integers(10, size=ITEMS, dtype=np.int8)
    for turn in range(LARGE):
        with dataset.ledger.writing():
            people[turn % CLIENTS].label(np.flatnonzero(groups == turn % 10), NAMES[turn % 7], group=True)
            for at, number in enumerate(random.integers(ITEMS, size=(EARLIER // LARGE - 2, 1))):
                people[at % CLIENTS].label(number, NAMES[at % 8])
            people[turn % CLIENTS].undo()
    return dataset


def _timed(work):
    start, cpu = time.perf_counter(), time.process_time()
    work()
    return Result(time.perf_counter() - start, quality=f"{duration(time.process_time() - cpu)} of CPU")


def long_log(folder):
    dataset = _years_of_labels(folder / "long")
    given = (
        f"{ITEMS:,} items; {EARLIER:,} earlier actions by {CLIENTS} people, {LARGE} of them on 100,000 items"
    )
    half, editor = np.flatnonzero(np.arange(ITEMS) * 0.618 % 1 < 0.5), Editor(dataset, "labeller-0")
    before = dataset.ledger.labels

    def opened():
        return Store(dataset.root).dataset(dataset.name).ledger.labels

    yield Row("Open the labels", given, _timed(opened))
    yield Row(
        "Name 500,000 items", given, _timed(lambda: editor.label(half, "new", group=True, overwrite=True))
    )
    yield Row("Undo that", given, _timed(editor.undo))
    assert np.array_equal(dataset.ledger.labels.label, before.label)
    yield Row("Merge two labels", given, _timed(lambda: editor.rename(*NAMES[:2])))
    yield Row("Undo that", given, _timed(editor.undo))
    (dataset.folder / snapshot.FILE).unlink()
    yield Row("Open the labels with their cache deleted", given, _timed(opened))
    assert np.array_equal(opened().label, before.label)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--items", type=int, default=100_000, help="in the dataset that the people label")
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--only", choices=["load", "log"])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        if arguments.only != "log":
            print_table("Labelling together", load(Path(name), arguments.items, arguments.seconds))
        if arguments.only != "load":
            print_table("A long log of labels", long_log(Path(name)))
