import numpy as np
import pytest
from scipy import signal

from sigsift.errors import SigSiftError
from sigsift.restore import nonnegative
from sigsift.restore.atoms import Dictionary, Overlaps
from sigsift.restore.clean import Hogbom, MultiScale
from sigsift.restore.restoration import Imaging, observed
from sigsift.restore.scores import psnr, scores, sources
from sigsift.restore.sparse import SparseFit
from tests.benchmarks.other_skies import other_observation, other_sky

SKY = other_sky("gaussians", 64, np.random.default_rng(3))


def seen(imaging="circular", seed=1, sky=SKY, snr=500):
    return other_observation(sky, imaging, 6, snr, np.random.default_rng(seed))


@pytest.mark.parametrize(
    ("imaging", "edges"),
    [("circular", "wrap"), ("circular-white", "wrap"), ("double", "whole"), ("cut-white", "end")],
)
def test_the_default_finds_the_beams_edges_and_beats_both_cleans(imaging, edges):
    observation = observed(*seen(imaging))
    ours, hogbom, multiscale = (observation.restore(m()) for m in (SparseFit, Hogbom, MultiScale))
    assert ours.edges == edges
    assert psnr(ours.sky, SKY) > max(psnr(hogbom.sky, SKY) + 8, psnr(multiscale.sky, SKY) + 3)
    assert ours.is_noise and ours.sky.min() >= 0
    assert sources(ours.sky, SKY)["invented"] == 0


def test_a_cut_out_beam_is_continued_and_the_user_told():
    observation = observed(*seen("cropped"))
    assert observation.edges == "continue" and "extrapolated" in observation.notes[0]
    assert psnr(observation.restore(SparseFit()).sky, SKY) > psnr(0 * SKY, SKY) + 8


@pytest.mark.parametrize("method", [SparseFit, Hogbom, MultiScale])
def test_a_point_comes_back_in_place_with_its_flux_in_an_oblong_image(method):
    sky, (dirty, psf) = np.zeros((64, 64)), seen("double")
    sky[20, 37] = 3e-4
    dirty = signal.fftconvolve(sky, psf)[64:115, 64:128]
    result = observed(dirty, psf).restore(method())
    assert np.unravel_index(result.sky.argmax(), dirty.shape) == (20, 37)
    assert [result.sky.sum(), result.convolved.max()] == pytest.approx([3e-4] * 2, rel=0.25)


def test_the_beams_peak_changes_nothing_unless_it_is_to_count_as_given():
    dirty, psf = seen()
    scaled, given = (
        observed(dirty, psf / 128, Imaging(None, on)).restore(SparseFit()) for on in (True, False)
    )
    assert scaled.sky.sum() == pytest.approx(SKY.sum(), rel=0.05)
    np.testing.assert_allclose(given.sky, 128 * scaled.sky, rtol=1e-4)


@pytest.mark.parametrize("method", [SparseFit, MultiScale])
def test_blanks_are_left_out_of_the_fit(method):
    dirty, psf = seen()
    dirty[:9, :9] = dirty[30, 30] = np.nan
    result = observed(dirty, psf).restore(method())
    assert psnr(result.sky, SKY) > psnr(0 * SKY, SKY) + (15 if method is SparseFit else 3)
    np.testing.assert_array_equal(np.isnan(result.residual), np.isnan(dirty))


def test_an_empty_image_gives_an_empty_sky():
    assert not observed(np.zeros((64, 64)), seen()[1]).restore(SparseFit()).sky.any()


def test_stopping_early_leaves_a_residual_that_is_not_noise():
    result = observed(*seen()).restore(Hogbom(iterations=60))
    assert not result.is_noise and "not noise" in result.notes[0]


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda psf: 0 * psf, "no peak"),
        (lambda psf: np.roll(psf, 9, 0), "peaks at row 41"),
        (lambda psf: psf[16:48, 16:48], "32 x 32 pixels"),
        (lambda psf: np.exp(-((np.indices((64, 64)) - 32) ** 2).sum(0) / 128), "spacings"),
    ],
)
def test_a_beam_that_cannot_be_the_images_is_refused(spoil, message):
    dirty, psf = seen()
    with pytest.raises(SigSiftError, match=message):
        observed(dirty, spoil(psf))


@pytest.mark.parametrize("imaging", ["circular", "double"])
def test_looked_up_overlaps_equal_computed_ones(imaging):
    beam, dictionary = observed(*seen(imaging)).beam, Dictionary((64, 64))
    atoms = np.array([[0, 2, 60], [2, 55, 9], [4, 30, 41], [0, 61, 3]])
    overlaps = Overlaps(dictionary, beam.spectrum.real, beam.kernel.shape)
    images = np.einsum("ar,ac->arc", *dictionary.factors(atoms)) / overlaps.norms[atoms[:, 0], None, None]
    direct = [[np.vdot(a, beam.convolve(b)) for b in images] for a in images]
    np.testing.assert_allclose(overlaps.among(atoms), direct, atol=1e-4)


def test_non_negative_least_squares_agrees_with_scipys():
    from scipy.optimize import nnls

    rng = np.random.default_rng(0)
    matrix, target = rng.normal(size=(40, 15)), rng.normal(size=40)
    found = nonnegative.solve(matrix.T @ matrix, matrix.T @ target, np.ones(15, bool))
    np.testing.assert_allclose(found, nnls(matrix, target)[0], atol=1e-9)


def test_scores_count_lost_and_invented_sources():
    truth, estimate = np.zeros((2, 64, 64))
    truth[10, 10] = truth[40, 40] = estimate[10, 11] = estimate[50, 20] = estimate[20, 50] = 1
    found = scores(estimate, truth)
    assert [found[name] for name in ("sources", "recovered", "invented", "flux_error")] == [2, 1, 2, 0.5]
    assert found["psnr"] == pytest.approx(10 * np.log10(4096 / 5))
    assert 0 < found["ms_ssim"] < 1
