import numpy as np

from sigsift.identify.scoring import BY_ITEM, BY_RECORDING, PARTLY_BY_ITEM, confusion, held_out_folds


def test_a_recording_is_never_on_both_sides():
    rng = np.random.default_rng(0)
    codes, groups = rng.integers(3, size=200), rng.integers(12, size=200)
    folds = held_out_folds(codes, groups)
    assert folds.says == BY_RECORDING
    assert len(list(folds)) == 5
    for training, held in folds:
        assert not set(groups[training]) & set(groups[held])
        assert set(codes[training]) == {0, 1, 2}


def test_a_single_recording_is_split_by_item_and_says_so():
    folds = held_out_folds(np.arange(20) % 2, np.zeros(20))
    assert folds.says == BY_ITEM
    assert [len(held) for _, held in folds] == [4] * 5


def test_a_class_in_one_recording_is_split_by_item_and_a_lone_item_always_trains():
    folds = held_out_folds(np.array([0, 0, 0, 0, 1, 1, 2]), np.array([0, 0, 1, 1, 2, 2, 3]))
    assert folds.says == PARTLY_BY_ITEM
    assert folds.fold[0] == folds.fold[1] != folds.fold[2]
    assert folds.fold[4] != folds.fold[5]
    assert folds.fold[6] == -1


def test_no_labels_give_no_folds():
    assert not list(held_out_folds(np.zeros(0, int), np.zeros(0)))


def test_rates_count_an_unknown_as_missed_but_not_as_a_false_alarm():
    scores = confusion(np.array([0, 0, 0, 0, 1, 1]), np.array([0, 0, 1, -1, 1, 1]), 3)
    assert scores.counts.tolist() == [[2, 1, 0, 1], [0, 2, 0, 0], [0, 0, 0, 0]]
    np.testing.assert_allclose(scores.true_positive_rate, [0.5, 1, np.nan])
    np.testing.assert_allclose(scores.false_positive_rate, [0, 0.25, 0])
    assert (scores.accuracy, scores.balanced_accuracy) == (4 / 6, 0.75)
