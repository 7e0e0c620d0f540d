import numpy as np
import pytest

from sigsift.readers import opened
from sigsift.signals import Fold, Span
from sigsift.views import fold_arrays
from sigsift.views.fold import FoldViewer
from tests.readers.fold_files import CENTRE_MHZ, DM, FREQ_MHZ, PEAK, PERIOD_S, pulse_cube, write_archive

pytestmark = pytest.mark.filterwarnings("error")


def fold_of(cube, weights=None):
    weights = np.ones(cube.shape[:2], np.float32) if weights is None else weights
    return Fold(cube, weights, FREQ_MHZ[: cube.shape[1]], PERIOD_S, DM, CENTRE_MHZ, duration_s=40)


def test_planes_are_dedispersed_without_baseline_and_zapped_rows_are_nan():
    weights = np.ones((4, 32), np.float32)
    weights[1], weights[:, 7] = 0, 0
    views = FoldViewer().views(fold_of(pulse_cube() + FREQ_MHZ[:, None].astype("f4"), weights))
    for picture, zapped in zip(views.pictures, (1, 7), strict=False):
        kept = np.delete(picture.values, zapped, axis=0)
        assert np.isnan(picture.values[zapped]).all()
        assert (kept.argmax(axis=1) == PEAK).all()
        assert np.abs(kept[:, 40:]).max() < 0.15
    assert views.pictures[0].y.values.tolist() == [5, 15, 25, 35]
    assert views.quantities["zapped_share"] == np.mean(weights == 0)


def test_the_profile_is_the_weighted_mean():
    cube, weights = pulse_cube(subints=2, noise=0), np.repeat(np.float32([[1], [3]]), 32, axis=1)
    cube[1] *= 5
    assert fold_arrays.collapse(fold_of(cube, weights)).profile.max() == pytest.approx(4, abs=0.01)


def test_the_dynamic_spectrum_is_each_profiles_snr():
    # A Gaussian of width 1.5 bins, less its mean, has a norm of 1.56.
    dynamic = FoldViewer().views(fold_of(pulse_cube(noise=0.1))).pictures[2].values
    assert dynamic.shape == (32, 4)
    assert dynamic.mean() == pytest.approx(15.6, rel=0.05)


def test_working_in_blocks_changes_nothing(monkeypatch):
    whole = fold_arrays.collapse(fold_of(pulse_cube()))
    monkeypatch.setattr(fold_arrays, "_BLOCK_VALUES", 1)
    for name, values in vars(fold_arrays.collapse(fold_of(pulse_cube()))).items():
        np.testing.assert_allclose(values, getattr(whole, name), atol=1e-5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("noise", [0.05, 3])
def test_a_clean_fold_shows_no_disturbance(noise, seed):
    found = FoldViewer().views(fold_of(pulse_cube(16, noise=noise, seed=seed))).quantities
    assert found["disturbed_channel_share"] == found["disturbed_subint_share"] == 0
    assert not found.keys() & {"rfi_freq_mhz", "periodic_rfi_harmonic"}
    assert found["snr"] == pytest.approx(1.5 * np.sqrt(16 * 32) / noise, rel=0.4)


def test_planted_interference_is_located():
    cube = pulse_cube(16, noise=1)
    cube[:, 9] += np.random.default_rng(1).normal(0, 2, (16, 64))
    cube[3, :, 50] += 10
    cube += 0.3 * np.sin(2 * np.pi * 11 * np.arange(64) / 64)
    found = FoldViewer().views(fold_of(cube)).quantities
    assert (found["rfi_freq_mhz"], found["periodic_rfi_harmonic"]) == (FREQ_MHZ[9], 11)
    assert (found["disturbed_channel_share"], found["disturbed_subint_share"]) == (1 / 32, 1 / 16)


def test_the_plane_shows_interference_and_not_the_pulse():
    cube = pulse_cube(16)
    assert np.abs(FoldViewer().plane(fold_of(cube))).max() < 1.5
    cube[:, 9, 50] += 1
    assert FoldViewer().plane(fold_of(cube)).max() > 3


@pytest.mark.parametrize("shape", [(1, 1, 1), (1, 1, 8), (2, 3, 2), (5, 4, 7)])
@pytest.mark.parametrize(("spread", "weight"), [(0, 1), (1, 0), (1, 1)])
def test_tiny_constant_and_wholly_flagged_folds_work(tmp_path, shape, spread, weight):
    cube = np.random.default_rng(0).normal(3, spread, shape).astype(np.float32)
    with opened(write_archive(tmp_path / "a", cube, DAT_WTS=np.full(shape[:2], weight, "f4"))) as recording:
        views = FoldViewer().detail(recording, Span())
        assert FoldViewer().plane(recording.read(Span())).shape == (128, 128)
    assert np.isfinite([*views.curves[0].values, *views.quantities.values()]).all()
    assert all(p.values.shape == (len(p.y.values), len(p.x.values)) for p in views.pictures)


def test_detail_adds_the_sweep_each_polarisation_and_fourier_power(tmp_path):
    cube = pulse_cube()
    ripple = np.sin(2 * np.pi * 11 * np.arange(64) / 64, dtype=np.float32)
    data = np.stack([cube, np.broadcast_to(0.2 * ripple, cube.shape)], axis=1)
    with opened(write_archive(tmp_path / "a", data, cards={"POL_TYPE": "XXYY"})) as recording:
        shown = {picture.name: picture for picture in FoldViewer().detail(recording, Span()).pictures}
    sweep = shown["Phase-frequency, not dedispersed"].values.argmax(axis=1)
    assert np.abs((sweep - cube.mean(axis=0).argmax(axis=1) + 32) % 64 - 32).max() <= 1
    assert shown["Phase-time, XX"].values.max() > 0.9 > 0.2 > shown["Phase-time, YY"].values.max()
    fourier = shown["Fourier power against time"]
    assert (fourier.x.values[fourier.values.argmax(axis=1)] == 11).all()


def test_the_interference_picture_shows_a_noisy_channel_and_not_the_pulse():
    cube = pulse_cube(noise=0.02)
    cube[:, 5] += np.random.default_rng(1).normal(0, 0.05, cube[:, 5].shape)
    picture = FoldViewer().views(fold_of(cube)).pictures[FoldViewer.telling]
    by_channel = picture.values.mean(axis=1)
    assert by_channel[5] > 6
    assert np.abs(np.delete(by_channel, 5)).max() < 2
