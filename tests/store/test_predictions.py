import numpy as np
import pytest

from sigsift.pipeline.naming import Editor
from sigsift.store.items import SPAN
from sigsift.store.predictions import Predictions, load_predictions, save_predictions
from sigsift.store.workspace import Store

SHARES = np.array([[0.6, 0.3, 0.1], [0.1, 0.8, 0.1], [0.2, 0.3, 0.5]])


@pytest.fixture
def dataset(tmp_path):
    dataset = Store(tmp_path).create("set")
    dataset.add_batch(tmp_path / "batch", np.zeros(4, SPAN))
    for number, name in enumerate("abc"):
        Editor(dataset, "me").label(np.array([number]), name)
    rows = Predictions(
        list("abc"), SHARES.argmax(1), SHARES.max(1), np.array([0, 0, 1]), SHARES, {"says": "x"}
    )
    save_predictions(dataset, rows.by_number(np.array([0, 1, 3]), 4))
    return dataset


def names(dataset):
    return load_predictions(dataset).columns(np.arange(dataset.count()))["predicted"].fillna("").tolist()


def test_unknown_and_unjudged_items_have_no_predicted_name(dataset):
    columns = load_predictions(dataset).columns(np.arange(4))
    assert names(dataset) == ["a", "b", "", ""]
    assert columns["unknown"].tolist() == [False, False, False, True]
    np.testing.assert_array_equal(columns["confidence"], [0.6, 0.8, np.nan, 0.5])


def test_items_added_later_are_unjudged(dataset, tmp_path):
    dataset.add_batch(tmp_path / "later", np.zeros(2, SPAN))
    assert names(dataset) == ["a", "b", "", "", "", ""]


def test_names_follow_renames_merges_and_their_undoing(dataset):
    editor = Editor(dataset, "me")
    editor.rename("a", "z")
    assert names(dataset)[:2] == ["z", "b"]
    save_predictions(dataset, load_predictions(dataset))
    editor.rename("b", "z")
    assert names(dataset)[:2] == ["z", "z"]
    assert load_predictions(dataset).confidence[0] == pytest.approx(0.9)
    editor.undo()
    editor.undo()
    assert names(dataset)[:2] == ["a", "b"]


def test_names_agree_with_labels_when_a_rename_is_undone_under_somebody_elses(dataset):
    Editor(dataset, "me").rename("a", "y")
    Editor(dataset, "you").rename("y", "z")
    Editor(dataset, "me").undo()
    assert names(dataset)[0] == "z" and "z" in dataset.ledger.labels.names


def test_saving_leaves_the_revision_alone_and_does_not_pile_up(dataset):
    revision = dataset.revision
    for _ in range(4):
        save_predictions(dataset, load_predictions(dataset))
    assert dataset.revision == revision
    assert len(list((dataset.folder / "predictions").iterdir())) == 2
