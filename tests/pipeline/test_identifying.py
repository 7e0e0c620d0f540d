import numpy as np
import pytest
from click.testing import CliRunner

from sigsift.cli import main
from sigsift.errors import SigSiftError
from sigsift.identify.scoring import BY_ITEM, BY_RECORDING
from sigsift.jobs.identify import submit_identify
from sigsift.jobs.worker import perform
from sigsift.pipeline import reviewing
from sigsift.pipeline.accuracy import FROM_GROUPS
from sigsift.store.predictions import Predictions, save_predictions
from sigsift.store.workspace import Store
from tests.identify.blobs import NAMES, TRUTH, blob_dataset, teach


@pytest.fixture
def dataset(tmp_path):
    return blob_dataset(tmp_path)


def command(dataset, *options):
    return CliRunner().invoke(main, ["identify", "blobs", *options, "-w", str(dataset.stored.root)])


def numbers_of(rows):
    return (rows["file"].str[0].astype(int) * 30 + rows["index"]).tolist()


def test_the_command_predicts_every_item_and_changes_no_label(dataset):
    teach(dataset, range(9))
    before = dataset.frame()[["label", "origin"]]
    result = command(dataset, "--score")
    assert "Predicted 81 unlabelled items" in result.stderr
    assert "100.0% of 9 held-out labels right" in result.stdout
    assert dataset.frame()["predicted"].tolist() == TRUTH.tolist()
    assert dataset.frame()[["label", "origin"]].equals(before)


def test_with_no_labels_the_command_says_how_to_get_some_and_the_queue_still_offers_items(dataset):
    result = command(dataset)
    assert result.exit_code == 1
    assert "sigsift label" in result.stderr
    assert sorted(TRUTH[numbers_of(dataset.review(count=3))]) == ["a", "b", "c"]
    assert dataset.review("wrong").empty
    assert dataset.review("unknown").empty


def test_one_label_names_its_like_and_leaves_the_rest_unknown(dataset):
    teach(dataset, [0])
    assert "Label another class" in dataset.identify()
    assert dataset.frame()["unknown"].tolist() == (TRUTH != "a").tolist()
    assert sorted(TRUTH[numbers_of(dataset.review("unknown", 2))]) == ["b", "c"]
    with pytest.raises(SigSiftError, match="two classes"):
        dataset.accuracy()


def test_accepting_labels_only_sure_unlabelled_items_and_is_undone_at_once(dataset):
    teach(dataset, [n for n in range(30) if n % 3 < 2])
    dataset.editor.label(np.array([33]), "b", group=True)
    dataset.editor.set_aside(np.array([36]))
    dataset.identify()
    before = dataset.frame()
    dataset.accept(0.8)
    after = dataset.frame()
    gained = after["label"].notna() & before["label"].isna()
    assert gained.sum() == 38
    assert after["label"][gained].tolist() == TRUTH[gained].tolist()
    assert set(after["origin"][gained]) == {"cluster"}
    assert after["label"][33] == "b"
    dataset.undo()
    assert dataset.frame()["label"].equals(before["label"])


def test_the_queue_refreshes_predictions_and_leaves_out_what_was_looked_at(dataset):
    teach(dataset, [0, 1, 3, 4])
    assert dataset.review(count=1)["unknown"][0]
    teach(dataset, [2, 5])
    assert sorted(numbers_of(dataset.review(count=1000))) == list(range(6, 90))
    assert not dataset.frame()["unknown"].any()
    assert numbers_of(dataset.review("unusual", 1)) == [89]


def test_a_wrong_label_is_listed_until_somebody_confirms_it(dataset):
    teach(dataset, range(1, 24))
    dataset.editor.label(np.array([0]), "b")
    assert dataset.review("wrong")[["index", "label", "predicted"]].values.tolist() == [[0, "b", "a"]]
    dataset.editor.label(np.array([0]), "b")
    assert dataset.review("wrong").empty
    dataset.undo()
    assert len(dataset.review("wrong")) == 1


def test_a_models_predictions_are_reviewed_and_not_replaced(dataset):
    chances = np.tile([0.99, 0.01], (90, 1))
    chances[40] = 0.5
    made = Predictions(
        ["x", "y"], np.zeros(90), chances[:, 0], np.arange(90) == 7, chances, {"says": "a model"}
    )
    save_predictions(dataset.stored, made)
    teach(dataset, [0, 1])
    assert numbers_of(dataset.review(count=1)) == [40]
    assert numbers_of(dataset.review("unknown")) == [7]
    assert reviewing.entries(dataset.stored, "uncertain", np.array([40]))[0].predicted == "x"


def test_the_job_puts_the_labels_spread_in_place_of_a_models_predictions(dataset):
    made = Predictions(["x"], np.zeros(90), np.ones(90), np.zeros(90), None, {"says": "a model"})
    save_predictions(dataset.stored, made)
    teach(dataset, range(6))
    assert set(dataset.review()["predicted"]) == {"x"}
    store = Store(dataset.stored.root)
    submit_identify(store, dataset.stored)
    perform(store, store.jobs.claim("quick"))
    assert dataset.frame()["predicted"].tolist() == TRUTH.tolist()


def test_accuracy_holds_out_whole_files_where_it_can_and_says_so(dataset):
    teach(dataset, range(9))
    assert BY_ITEM in dataset.accuracy().says
    teach(dataset, range(30, 39))
    dataset.editor.label(np.array([60]), "b")
    found = dataset.accuracy()
    assert BY_RECORDING in found.says
    assert found.matrix.values.tolist() == [[6, 0, 0, 0], [1, 6, 0, 0], [0, 0, 6, 0]]
    assert found.rates.loc["a", "false-positive rate"] == pytest.approx(1 / 13)
    with pytest.raises(SigSiftError, match="cannot be split by 'night'"):
        dataset.accuracy("night")


def test_labels_from_clusters_are_scored_only_for_want_of_others_and_with_a_warning(dataset):
    teach(dataset, range(90), group=True)
    assert FROM_GROUPS in str(dataset.accuracy())
    teach(dataset, range(6))
    found = dataset.accuracy()
    assert (found.warnings, found.confusion.support.sum()) == ([], 6)


def test_an_audit_scores_what_was_said_when_it_was_drawn(dataset):
    teach(dataset, range(6))
    dataset.editor.label(np.flatnonzero(TRUTH == "c"), "a", group=True)
    sample = dataset.start_audit(30, seed=0)
    drawn = numbers_of(sample)
    assert min(drawn) >= 6
    assert "predicted" not in sample
    entry = reviewing.entries(dataset.stored, "audit", np.array(drawn))[0]
    assert (entry.label, entry.predicted, entry.candidates[0].chance) == (None, None, None)
    teach(dataset, drawn[:10])
    dataset.identify()
    early = dataset.audit()
    assert (early.answered, "under way" in str(early)) == (10, True)
    teach(dataset, drawn[10:])
    dataset.editor.rename("b", "z")
    done = dataset.audit()
    assert (done.right, done.population) == (np.isin(TRUTH[drawn], NAMES[:2]).sum(), 84)
    assert early.interval[0] < done.interval[0] < 2 / 3 < done.interval[1] < early.interval[1]
