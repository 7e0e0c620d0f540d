from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import adjusted_rand_score

from sigsift import SigSiftError
from sigsift.clusters.base import Space
from sigsift.clusters.grid import AdaptiveGrid
from sigsift.clusters.judging import resamples, stability
from sigsift.pipeline.metadata import truth
from sigsift.pipeline.timing import repetition
from sigsift.progress import Context
from sigsift.simulate.angles import SOURCES


def intervals(dataset):
    groups = dataset.frame().query("cluster >= 0").groupby("cluster").groups
    return [repetition(dataset.stored, rows.to_numpy()) for rows in groups.values()]


def test_the_demo_gives_four_emitters_with_their_intervals(workspace):
    dataset = workspace.demo("angles")
    assert adjusted_rand_score(truth(dataset.stored), dataset.frame()["cluster"]) > 0.8
    assert sorted(intervals(dataset)) == pytest.approx(sorted(s.interval_s for s in SOURCES), rel=0.01)


def test_a_resample_keeps_each_pulses_own_time():
    times = np.arange(300.0)
    points = np.random.default_rng(0).normal(size=(len(times), 2)) + 30 * (times % 2)[:, None]
    parts = list(resamples(replace(Space.of(points), extras={"times": times}), 0))
    assert all(np.array_equal(part.extras["times"], times[rows]) for rows, part in parts)
    assert stability(AdaptiveGrid(timing=True), parts, Context()) > 0.5


def test_five_columns_are_refused_with_a_way_out_and_timing_needs_times(workspace, tmp_path):
    path = tmp_path / "wide.csv"
    pd.DataFrame(np.random.default_rng(0).random((30, 5)), columns=[*"abcde"]).to_csv(path, index=False)
    with pytest.raises(SigSiftError, match=r"5 columns.*columns=A,B,C.*clusters\.on=map"):
        workspace.run("wide", path, clusters="grid", map="pca")
    settings = {"clusters.on": "map"}
    assert len(workspace.run("wide", path, clusters="grid", map="pca", settings=settings).frame()) == 30
    with pytest.raises(SigSiftError, match="times of arrival"):
        workspace.run("wide", settings={"timing": True})


def test_public_pulse_descriptors_become_their_radars(workspace, real_data):
    path = real_data / "tables" / "pdw_20250122_115636_a3408a14.csv"
    dataset = workspace.run("pdw", path, recipe="pulse-descriptors", map="pca")
    assert adjusted_rand_score(dataset.frame()["RadarID"], dataset.frame()["cluster"]) > 0.97
    assert intervals(dataset)[:2] == pytest.approx([0.02, 0.02], rel=1e-3)


def test_public_emitters_that_differ_only_in_timing_are_split(workspace, real_data):
    path = real_data / "tables" / "pdw_overlapping.csv"
    dataset = workspace.run("pdw", path, recipe="pulse-descriptors", map="pca", settings={"timing": True})
    assert adjusted_rand_score(dataset.frame()["column_6"], dataset.frame()["cluster"]) > 0.78
    assert intervals(dataset) == pytest.approx([1, 2, 3, 100], rel=0.01)
