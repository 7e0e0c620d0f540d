import numpy as np
import pytest

from sigsift.identify.classifier import FeatureClassifier
from sigsift.identify.learners import Examples
from sigsift.identify.scoring import held_out_folds
from sigsift.progress import Context


def blobs(per_class, spread, seed, classes=3):
    codes = np.repeat(np.arange(classes), per_class)
    return np.eye(8)[codes] + np.random.default_rng(seed).normal(0, spread, (len(codes), 8)), codes


def fitted(rows, codes):
    return FeatureClassifier().fit(Examples(rows, codes, held_out_folds(codes, 0 * codes)), Context())


@pytest.mark.parametrize("per_class", [1, 3, 30])
def test_a_few_labels_name_the_rest(per_class):
    rows, codes = blobs(40, 0.05, 1)
    verdicts = FeatureClassifier().judge(fitted(*blobs(per_class, 0.05, 0)).weights, rows)
    assert verdicts.named.tolist() == codes.tolist()


def test_an_unseen_class_and_a_blank_row_are_unknown():
    rows = np.vstack([blobs(10, 0.05, 1, classes=4)[0][30:], np.full(8, np.nan)])
    assert FeatureClassifier().judge(fitted(*blobs(5, 0.05, 0)).weights, rows).unknown.all()


def test_sure_predictions_are_right_where_classes_overlap():
    rows, codes = blobs(500, 0.5, 1)
    verdicts = FeatureClassifier().judge(fitted(*blobs(60, 0.5, 0)).weights, rows)
    right, sure = verdicts.named == codes, verdicts.probabilities.max(axis=1) >= 0.9
    assert right.mean() < 0.9 <= right[sure].mean()


def test_random_labels_score_at_chance_when_held_out():
    rows, codes = blobs(60, 100, 0)
    found = fitted(rows, codes)
    assert np.mean(found.named == codes[found.held]) < 0.45
