"""Two people, each with a connection of their own, work on one dataset in any order."""

import csv
import itertools
import shutil

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule, run_state_machine_as_test

from sigsift import SigSiftError, Workspace
from sigsift.pipeline import grouping
from sigsift.store import ledger
from tests.store.label_model import Model, Step
from tests.tables import ROWS, pulses, written

AUTHORS = st.sampled_from(["ada", "bo"])
NAMES = st.sampled_from(["radar", "NA", 'a, "b"', "007"])
ITEM = st.integers(0, ROWS - 1)
ITEMS = st.lists(ITEM, min_size=1, max_size=8, unique=True).map(sorted)


class Labelling(RuleBasedStateMachine):
    def __init__(self, original, folder):
        super().__init__()
        self.folder, self.root = folder, shutil.copytree(original, folder / "workspace")
        self.model, self.people = Model(ROWS), {}
        for author in ("ada", "bo"):
            self.people[author] = Workspace(self.root, author)["pulses"]
        self.run = self.people["ada"].stored.run()

    def teardown(self):
        for dataset in self.people.values():
            dataset.stored.db.close()

    @property
    def clusters(self):
        return self.model.clusters(self.run.id, self.run.stages["clusters"]["labels"].tolist())

    def group_of(self, *items):
        clusters = np.array(self.clusters)
        return np.flatnonzero(np.isin(clusters, clusters[list(items)])).tolist()

    @rule(author=AUTHORS, items=ITEMS, name=NAMES | st.none())
    def label(self, author, items, name):
        self.people[author].editor.label(np.array(items), name)
        self.model.do(Step(author, dict.fromkeys(items, name), "expert"))

    @rule(author=AUTHORS, item=ITEM, name=NAMES)
    def name_cluster(self, author, item, name):
        self.people[author].name_cluster(self.clusters[item], name)
        said = self.model.replay()[0]
        if free := [each for each in self.group_of(item) if not said[each] or said[each][1] == "cluster"]:
            self.model.do(Step(author, dict.fromkeys(free, name), "cluster"))

    @rule(author=AUTHORS, which=st.integers(0, 3), new=NAMES)
    def rename_or_merge_labels(self, author, which, new):
        names = sorted(self.model.replay()[1])
        if not names:
            with pytest.raises(SigSiftError, match="There is no label"):
                self.people[author].editor.rename("radar", new)
            return
        self.people[author].editor.rename(old := names[which % len(names)], new)
        if old != new:
            self.model.rename(author, old, new)

    @rule(author=AUTHORS, item=ITEM)
    def split(self, author, item):
        dataset, members, new = self.people[author], self.group_of(item), max(self.clusters) + 1
        if len(members) > 1:
            grouping.split(dataset.editor, self.run, np.array(members))
            moved = grouping.grouping(dataset.stored, self.run).numbers(new).tolist()
            assert set(moved) < set(members) and len(moved) <= len(members) / 2
            self.model.do(Step(author, run=self.run.id, moves=dict.fromkeys(moved, new)))

    @rule(author=AUTHORS, one=ITEM, other=ITEM)
    def merge(self, author, one, other):
        members, clusters = self.group_of(one, other), self.clusters
        if clusters[one] != clusters[other]:
            grouping.merge(self.people[author].editor, self.run, np.array(members))
            largest = max(sorted([clusters[one], clusters[other]]), key=clusters.count)
            self.model.do(Step(author, run=self.run.id, moves=dict.fromkeys(members, largest)))

    @rule(author=AUTHORS, op=st.sampled_from(["undo", "redo"]), times=st.integers(1, 3))
    def undo_or_redo(self, author, op, times):
        for _ in range(times):
            getattr(self.people[author], op)()
            getattr(self.model, op)(author)

    @rule(author=AUTHORS)
    def undo(self, author):
        self.undo_or_redo(author, "undo", 1)

    @rule(author=AUTHORS, k=st.integers(2, 4))
    def recluster(self, author, k):
        self.run = Workspace(self.root, author).run("pulses", settings={"clusters.k": k}).stored.run()

    @rule(author=AUTHORS, labels=st.dictionaries(ITEM, NAMES, min_size=1, max_size=5))
    def import_labels(self, author, labels):
        with written(self.folder, "").open("w", newline="") as file:
            rows = [("pulses.csv", item, name) for item, name in labels.items()]
            csv.writer(file).writerows([("file", "index", "label"), *rows])
        self.people[author].import_labels(self.folder / "user.csv")
        said = self.model.replay()[0]
        if new := {item: name for item, name in labels.items() if not said[item] or said[item][0] != name}:
            self.model.do(Step(author, new, "imported"))

    @rule(author=AUTHORS)
    def export_and_import_that(self, author):
        self.people[author].export(out := self.folder / "out.csv", overwrite=True)
        with out.open(newline="", encoding="utf-8-sig") as file:
            rows = list(csv.DictReader(file))
        said = [(row["label"], row["origin"], row["author"]) if row["label"] else None for row in rows]
        assert (said, [int(row["cluster"]) for row in rows]) == (self.model.replay()[0], self.clusters)
        assert self.people[author].import_labels(out).changed == 0

    @rule(author=AUTHORS)
    def reopen(self, author):
        self.people[author].stored.db.close()
        self.people[author] = Workspace(self.root, author)["pulses"]

    @invariant()
    def everybody_sees_what_the_model_says(self):
        said, names = self.model.replay()
        for dataset in self.people.values():
            labels = dataset.stored.ledger.labels
            assert [labels.texts()[code] for code in labels.label] == [each and each[0] for each in said]
            assert labels.names.keys() == names.keys()
            assert grouping.grouping(dataset.stored, dataset.stored.run()).clusters.tolist() == self.clusters


def test_labels_and_clusters_follow_a_simple_model(workspace, tmp_path, monkeypatch):
    monkeypatch.setattr(ledger, "SNAPSHOT_WORK", 20_000)  # so that reopening often starts from a snapshot
    pulses(workspace, tmp_path)
    workspace.run("pulses", clusters="kmeans", settings={"clusters.k": 2})
    workspace.store.db.close()
    folders = (tmp_path / str(count) for count in itertools.count())
    run_state_machine_as_test(
        lambda: Labelling(workspace.store.root, next(folders)),
        settings=settings(max_examples=12, stateful_step_count=40),
    )
