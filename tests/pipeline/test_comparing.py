import io

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn import datasets, metrics

from sigsift.api import Workspace
from sigsift.cli import main
from sigsift.clusters import CLUSTERERS
from sigsift.errors import Cancelled
from sigsift.pipeline import comparing
from sigsift.progress import Progress

POINTS, BLOB = datasets.make_blobs(150, centers=20 * np.tile(np.eye(3), 2), random_state=0)


def blobs(folder, **settings):
    pd.DataFrame(POINTS, columns=list("abcdef")).assign(truth=BLOB).to_csv(folder / "blobs.csv", index=False)
    return Workspace(folder / "w").run(
        "blobs", folder / "blobs.csv", map="pca", clusters="kmeans", settings=settings
    )


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    dataset = blobs(tmp_path_factory.mktemp("compared"))
    return dataset, comparing.compare(dataset.stored, Progress()).set_index("method")


def test_every_clusterer_is_scored_in_the_same_features(compared):
    dataset, table = compared
    assert list(table.index) == CLUSTERERS.names
    for row in table.dropna(subset="run").itertuples():
        run = dataset.stored.run(row.run)
        labels = run.stages["clusters"]["labels"]
        pair = dataset.stored.run(1).vectors[labels >= 0], labels[labels >= 0]
        assert row.silhouette == pytest.approx(metrics.silhouette_score(*pair), abs=1e-5)
        assert row.calinski_harabasz == pytest.approx(metrics.calinski_harabasz_score(*pair), rel=1e-4)
        assert row.ari_truth == pytest.approx(metrics.adjusted_rand_score(BLOB, labels))
        assert (row.clusters, row.noise) == (labels.max() + 1, np.mean(labels < 0))
    assert table.loc["spectralnet", "stability"] == 1


def test_a_clusterer_that_cannot_run_says_why(compared):
    assert "6 columns" in compared[1].loc["grid", "problem"]


def test_the_current_run_stays_and_a_repeat_adds_no_runs(compared):
    stored = compared[0].stored
    count = len(stored.runs())
    result = CliRunner().invoke(main, ["compare", "blobs", "--csv", "-w", str(stored.root)])
    assert list(pd.read_csv(io.StringIO(result.stdout))["method"]) == CLUSTERERS.names
    assert (stored.run().id, len(stored.runs())) == (1, count)


def test_a_given_number_goes_to_all_and_a_wrong_one_is_unstable(tmp_path):
    table = comparing.compare(blobs(tmp_path, k=7).stored, Progress()).set_index("method")
    assert set(table.loc[["kmeans", "gmm", "spectral", "spectralnet"], "clusters"]) == {7}
    assert table.loc["kmeans", "stability"] < 0.9 < table.loc["auto", "stability"]


def test_only_labels_given_to_items_score_runs(compared):
    dataset = compared[0]
    for cluster in range(3):
        dataset.name_cluster(cluster, f"group {cluster}")
    assert "ari_labels" not in comparing.comparison_table(dataset.stored)
    for blob in range(2):
        dataset.editor.label(np.flatnonzero(blob == BLOB)[:5], f"blob {blob}")
    assert comparing.comparison_table(dataset.stored).set_index("method").loc["kmeans", "ari_labels"] == 1


def test_labels_carry_over_to_the_picked_run_and_moves_count_each_item(tmp_path):
    dataset = blobs(tmp_path, k=3)
    Workspace(tmp_path / "w").run("blobs", settings={"k": 2})
    dataset.name_cluster(1, "small")
    named = dataset.frame()["label"]
    assert (
        CliRunner().invoke(main, ["compare", "blobs", "--pick", "1", "-w", str(tmp_path / "w")]).exit_code
        == 0
    )
    assert dataset.frame()["cluster"].nunique() == 3
    pd.testing.assert_series_equal(dataset.frame()["label"], named)
    moves = comparing.moves(dataset.stored, *dataset.stored.runs())
    assert (list(moves["items"]), sorted(moves["second"])) == ([50, 50, 50], [0, 0, 1])


def test_cancelling_keeps_the_current_run(tmp_path):
    class Stopping(Progress):
        def step(self, stage, done=0, total=0):
            if done >= 1:
                raise Cancelled

    stored = blobs(tmp_path).stored
    with pytest.raises(Cancelled):
        comparing.compare(stored, Stopping())
    assert (stored.run().id, len(stored.runs())) == (1, 2)
