from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters.auto import Auto
from sigsift.clusters.base import Space
from sigsift.clusters.scores import naming_accuracy
from sigsift.features.residual import residual
from sigsift.features.rfi import KINDS, RfiDescriptors
from sigsift.progress import Context
from sigsift.readers import opened
from sigsift.readers.folding import phasors
from sigsift.signals import Fold, Span
from sigsift.simulate.survey import SHARES, observe, survey_labels
from sigsift.views.fold import FoldViewer
from sigsift.views.fold_arrays import shared

pytestmark = pytest.mark.filterwarnings("error")
PHASE = np.arange(64) / 64


def vectors(*folds):
    features = RfiDescriptors()
    return features.combine(np.array([features.describe(fold) for fold in folds]), Context()).vectors


def kind(fold):
    return KINDS[vectors(fold)[0, : len(KINDS)].argmax()]


def pulsar(height=1.0, phase=0.3, dm=50.0, shape=(24, 48, 64)):
    """Unit noise on a baseline of 10, with a scintillating pulse."""
    rng = np.random.default_rng(0)
    fold = Fold(None, np.ones(shape[:2], np.float32), np.linspace(1200, 1500, shape[1]), 0.1, dm, 1350.0)
    offset = (np.arange(shape[2]) / shape[2] - phase - fold.delay_turns()[:, None] + 0.5) % 1 - 0.5
    pulse = height * rng.exponential(1, (*shape[:2], 1)) * np.exp(-0.5 * (offset / 0.025) ** 2)
    return replace(fold, cube=(10 + rng.normal(size=shape) + pulse).astype(np.float32))


@pytest.mark.parametrize(
    ("height", "phase", "dm"), [(0, 0, 0), (0.3, 0.99, 20), (5, 0.5, 300), (200, 0.1, 50)]
)
def test_any_pulsar_alone_is_clean(height, phase, dm):
    assert kind(pulsar(height, phase, dm)) == "clean"


def test_the_residual_is_unit_noise_and_keeps_interference():
    fold = pulsar(height=2)
    fold.cube[3, 7, 50] += 20
    gain = np.linspace(1, 3, 48, dtype=np.float32)
    left = residual(replace(fold, cube=fold.cube * gain[:, None]))
    np.testing.assert_allclose(left.noise, gain, rtol=0.15)
    assert left.values.std() == pytest.approx(1, abs=0.05)
    assert left.values[3, 7, 50] == pytest.approx(20, abs=4)
    assert np.sum(np.abs(left.values) > 5.5) == 1


PLANTED = {
    "noisy channel": ("narrowband", np.s_[:, 9], lambda part, noise: part + 2 * noise),
    "many noisy channels": ("narrowband", np.s_[:, 3::5], lambda part, noise: part + 2 * noise),
    "raised channel": ("narrowband", np.s_[:, 9], lambda part, noise: part + 4),
    "raised channels": ("narrowband", np.s_[:, 9:14], lambda part, noise: part + 4),
    "rippled channel": ("narrowband", np.s_[:, 9], lambda part, noise: part + noise[0]),
    "spike": ("impulsive", np.s_[5, :, 50], lambda part, noise: part + 3),
    "noisy subint": ("impulsive", np.s_[5], lambda part, noise: part + 2 * noise),
    "raised subint": ("impulsive", np.s_[5], lambda part, noise: part + 4),
    "blob": ("spots", np.s_[5:7, 9:12, 5:8], lambda part, noise: part + 10),
    "one sample": ("spots", np.s_[5, 9, 5], lambda part, noise: part + 12),
    "locked tone": ("periodic", np.s_[:], lambda part, noise: part + 0.3 * np.sin(50 * PHASE)),
    "loose tone": ("periodic", np.s_[:], lambda part, noise: part + np.sin(70 * PHASE + 9 * noise[..., :1])),
    "loud patch": ("strong", np.s_[4:14, 5:30], lambda part, noise: part + 15 * noise),
    "mostly loud": ("strong", np.s_[:, 5:35], lambda part, noise: part + 15 * (1 + noise)),
    "rippled band": ("strong", np.s_[:, 5:35], lambda part, noise: part + 9 * noise[:, :1].cumsum(axis=2)),
    "standing hump": ("strong", np.s_[:], lambda part, noise: part + 9 * np.sin(np.pi * PHASE)),
    "loud square wave": (
        "periodic",
        np.s_[:],
        lambda part, noise: part + 2 * np.sign(np.sin(47 * PHASE + noise[:, :1, :1])),
    ),
    "blank phases": ("fault", np.s_[..., 40:55], lambda part, noise: 10),
    "silent comb": ("fault", np.s_[:, ::4], lambda part, noise: 0.05 * part),
    "dropout": ("fault", np.s_[4:9], lambda part, noise: 0),
    "dead band": ("fault", np.s_[:, 4:20], lambda part, noise: 0),
    "gain jump": ("fault", np.s_[15:], lambda part, noise: 2 * part),
    "saturation": ("fault", np.s_[15:], lambda part, noise: np.minimum(part, 10)),
    "repeats": ("fault", np.s_[15:], lambda part, noise: part[0]),
}


@pytest.mark.parametrize("name", PLANTED)
def test_interference_is_known_by_its_shape_whatever_the_units(name):
    expected, where, change = PLANTED[name]
    fold = pulsar()
    part = fold.cube[where]
    fold.cube[where] = change(part, np.random.default_rng(1).normal(size=part.shape))
    assert [kind(replace(fold, cube=fold.cube * unit)) for unit in (1, 1e-20, 1e20)] == [expected] * 3


def test_an_impulse_is_broadband_in_a_file_stored_dedispersed():
    fold = pulsar()
    fold.cube[5, :, 50] += 4
    cube = np.fft.irfft(np.fft.rfft(fold.cube) * phasors(fold.delay_turns(), 64))
    assert kind(replace(fold, cube=cube, dedispersed=True)) == "impulsive"


def test_a_pulse_whose_height_varies_widely_leaves_no_trace():
    fold = pulsar(height=0, dm=0)
    heights = np.random.default_rng(2).gamma(1, 6, (24, 1, 1))
    fold.cube[:] += heights * np.exp(-0.5 * ((PHASE - 0.3) / 0.02) ** 2)
    assert kind(fold) == "clean"


def test_brief_and_long_broadband_bursts_lie_apart():
    folds = [pulsar() for _ in range(3)]
    folds[0].cube[5, :, 50] += 16
    folds[1].cube[9, :, 3:5] += 11
    folds[2].cube[5] += np.random.default_rng(1).normal(0, 2, 64)
    brief, also_brief, long = vectors(*folds)
    assert np.linalg.norm(brief - long) > 1.5 * np.linalg.norm(brief - also_brief)


def test_what_a_whole_survey_shares_is_discounted():
    labels = survey_labels(200, seed=3)
    folds = [
        observe(np.random.default_rng([3, i]), label, (16, 32, 64)).fold for i, label in enumerate(labels)
    ]
    for fold in folds:
        fold.cube[:, 20] += 0.7 * fold.cube[0, 20].std() * np.random.default_rng(0).normal(size=64)
        fold.cube[:, :4] = 0
    found = np.array(KINDS)[vectors(*folds)[:, : len(KINDS)].argmax(axis=1)]
    assert np.mean(found == labels) > 0.8


def test_faults_stay_faults_when_most_items_have_them():
    broken = pulsar()
    broken.cube[4:9] = 0
    features = RfiDescriptors()
    rows = np.repeat([features.describe(broken), features.describe(pulsar())], [80, 20], axis=0)
    found = features.combine(rows, Context()).vectors[:, : len(KINDS)].argmax(axis=1)
    assert [KINDS[found[0]], KINDS[found[-1]]] == ["fault", "clean"]


def test_flagged_interference_is_ignored():
    fold = pulsar()
    fold.cube[:, 9] *= np.float32(1 + 50 * PHASE)
    fold.weights[:, 9] = 0
    assert kind(fold) == "clean"


def test_a_fold_of_two_planes_shows_interference_in_either():
    cube = pulsar(dm=0).cube
    by_time, by_band = cube.mean(axis=1), cube.mean(axis=0)
    assert kind(Fold(None, planes=(by_time, by_band))) == "clean"
    by_band[9] += np.random.default_rng(1).normal(size=64)
    assert kind(Fold(None, planes=(by_time, by_band))) == "narrowband"


def test_a_large_cube_keeps_its_kind():
    fold = pulsar(shape=(131, 16, 514))
    assert kind(fold) == "clean"
    fold.cube[:, 9] += np.random.default_rng(1).normal(0, 2, (131, 514))
    assert kind(fold) == "narrowband"


@pytest.mark.parametrize("shape", [(1, 1, 8), (1, 32, 64), (32, 1, 64), (16, 16, 8), (2, 2, 4), (3, 5, 33)])
def test_small_and_degenerate_cubes_give_finite_vectors(shape):
    folds = [observe(np.random.default_rng(seed), label, shape).fold for label in SHARES for seed in range(3)]
    fold = folds[0]
    folds += [
        replace(fold, period_s=None, freq_mhz=None),
        replace(fold, weights=0 * fold.weights),
        replace(fold, cube=0 * fold.cube),
        replace(fold, cube=np.broadcast_to(fold.cube[0, 0], shape)),
        replace(fold, cube=fold.cube[..., :1]),
        Fold(None, planes=(fold.cube[:, 0], np.nan * fold.cube[0])),
    ]
    assert np.isfinite(vectors(*folds)).all()


def test_clusters_of_a_survey_follow_the_interference_and_not_the_pulsar():
    labels = survey_labels(300, seed=5)
    survey = [observe(np.random.default_rng([5, i]), label, (16, 32, 64)) for i, label in enumerate(labels)]
    found = Auto().cluster(Space.of(vectors(*(one.fold for one in survey))), Context()).labels
    assert adjusted_rand_score(labels, found) > 0.8
    assert naming_accuracy(labels, found) > 0.95
    assert abs(adjusted_rand_score([one.facts["source"] for one in survey], found)) < 0.03


def test_real_folds_give_finite_vectors(real_data):
    paths = [path for suffix in ("pfd", "phcx", "rf", "sm") for path in real_data.glob(f"pulsar/*.{suffix}")]
    assert paths
    for path in paths:
        with opened(path) as recording:
            assert np.isfinite(vectors(recording.read(Span()))).all()


def test_a_hole_in_the_band_is_a_fault_and_no_raised_baseline():
    fold = pulsar(height=0)
    fold.cube[:, 30:38] = 7 + 0.07 * (fold.cube[:, 30:38] - 10)
    assert kind(fold) == "fault"


def test_spectra_shared_with_the_views_give_the_same_description():
    fold = pulsar()
    fold.cube[5, :, 50] += 4
    transformed = shared(fold)
    FoldViewer().views(transformed)
    features = RfiDescriptors()
    assert np.array_equal(features.describe(transformed), features.describe(fold))
