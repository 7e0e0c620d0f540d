import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch
from sklearn.metrics import adjusted_rand_score

from sigsift.clusters.base import Space
from sigsift.errors import Cancelled, SigSiftError
from sigsift.features import autoencoder_published
from sigsift.features.autoencoder import Autoencoder
from sigsift.features.autoencoder_estimator import AutoencoderTransformer
from sigsift.methods import values_of
from sigsift.pipeline.recipe import RECIPES
from sigsift.progress import Context, Progress
from sigsift.readers.folding import rotate
from sigsift.signals import Fold, Image
from sigsift.simulate.survey import observe
from sigsift.views.fold_arrays import collapse, dispersion_shifts

KINDS = ["clean", "narrowband", "impulsive", "periodic"] * 30
PICTURES = np.random.default_rng(0).random((6, 20, 30))


@pytest.fixture(scope="module")
def folds():
    return [observe(np.random.default_rng([7, n]), kind, (16, 32, 64)).fold for n, kind in enumerate(KINDS)]


@pytest.fixture(scope="module")
def rows(folds):
    return np.array([Autoencoder().describe(fold) for fold in folds])


def test_the_laptop_recipe_finds_kinds_of_interference(rows):
    recipe = RECIPES["cae-spectralnet"]
    found = replace(recipe.built("features", "fold"), epochs=35, batch=32).combine(rows, Context())
    labels = recipe.built("clusters", "fold").cluster(Space.of(found.vectors), Context()).labels
    assert adjusted_rand_score(KINDS, labels) > 0.8
    assert found.extras["originals"].shape == found.extras["reconstructions"].shape == (8, 3, 4, 24, 24)
    assert np.corrcoef(found.extras["originals"].ravel(), found.extras["reconstructions"].ravel())[0, 1] > 0.5


def test_a_pulse_alone_does_not_show(rows):
    peaks, clean = rows.max(axis=(1, 2, 3, 4)), np.array(KINDS) == "clean"
    assert np.quantile(peaks[clean], 0.9) < 5 < np.quantile(peaks[~clean], 0.05)


def test_a_spark_looks_the_same_in_a_dedispersed_file():
    cube = np.random.default_rng(0).standard_normal((16, 32, 64), np.float32)
    cube[3, :, 10] += 5
    fold = Fold(cube, np.ones((16, 32), np.float32), np.linspace(1200, 1500, 32), 0.1, 80, 1400)
    stored = replace(fold, cube=rotate(cube, dispersion_shifts(fold, 32)), dedispersed=True)
    levels = [Autoencoder().describe(each)[0, 0].max() for each in (fold, stored)]
    assert levels[1] == pytest.approx(levels[0], rel=0.1)


def test_the_views_can_be_taken_apart(folds, rows):
    for number, view in enumerate(["phase-time", "phase-frequency"]):
        np.testing.assert_array_equal(Autoencoder(views=view).describe(folds[1])[0], rows[1, number])
    with pytest.raises(SigSiftError, match="Only folds"):
        Autoencoder(views="phase-time").describe(Image(PICTURES[0]))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("network", ["contrastive", "dense"])
def test_odd_folds_are_described_like_any_other(folds, network):
    describe, collapsed, rng = Autoencoder(network).describe, collapse(folds[1]), np.random.default_rng(0)
    odd = [Fold(None, planes=(collapsed.phase_time, collapsed.phase_freq))]
    for shape in [(1, 1, 1), (1, 1, 64), (1, 8, 2), (5, 1, 7), (80, 3, 600)]:
        odd.append(Fold(rng.standard_normal(shape, np.float32), np.ones(shape[:2], np.float32)))
    odd += [replace(folds[0], cube=0 * folds[0].cube), replace(folds[0], weights=0 * folds[0].weights)]
    for fold in odd:
        assert describe(fold).shape == describe(folds[0]).shape
        assert np.isfinite(describe(fold)).all()


def test_the_papers_recipe_has_its_pictures_and_settings(folds):
    features = RECIPES["cae-spectralnet-paper"].built("features", "fold")
    picture, schedule = features.describe(folds[0]), features.schedule(2000)
    assert (picture.shape, picture.min(), picture.max()) == ((1, 1, 224, 224), 0, 255)
    assert (schedule.epochs, schedule.batch, schedule.rate, features.patience) == (600, 8, 1e-5, 0)


def test_the_papers_network_is_resnet50_with_a_code_of_2048():
    with torch.device("meta"):
        model, pictures = autoencoder_published.resnet50(), torch.zeros(2, 1, 1, 224, 224)
    weights = sum(part.numel() for part in model.encoder.parameters())
    # ResNet-50 without its classifier, less two input channels, and with the last layer.
    assert weights == 23_508_032 - 2 * 64 * 7 * 7 + (2048 * 7 * 7 + 1) * 2048
    assert model.encode(pictures).shape == (2, 2048)
    assert model.reconstruct(pictures).shape == pictures.shape


def test_the_dense_autoencoder_learns_to_reconstruct(folds):
    model = AutoencoderTransformer("dense", views="phase-time", epochs=3, rate=1e-3).fit(folds[:4])
    assert model.transform(folds[:2]).shape == (2, 10)
    assert model.losses_[-1, 0] < model.losses_[0, 0]


def test_a_saved_encoder_gives_the_same_codes_without_training(folds, tmp_path):
    path, trained = tmp_path / "e.safetensors", AutoencoderTransformer(views="phase-time", epochs=1)
    trained.fit(folds[:9]).save(path)
    reused = AutoencoderTransformer(encoder=path, random_state=5).fit(folds[9:12])
    np.testing.assert_array_equal(reused.transform(folds[:5]), trained.transform(folds[:5]))
    assert not len(reused.losses_)


def test_a_wrong_encoder_is_refused_by_name(folds, tmp_path):
    AutoencoderTransformer(epochs=1).fit(PICTURES).save(tmp_path / "pictures")
    (tmp_path / "text").write_text("no weights")
    for name, cause in {
        "pictures": "another kind of data",
        "text": "not an encoder",
        "gone": "missing",
    }.items():
        with pytest.raises(SigSiftError, match=f"{name} .*{cause}"):
            AutoencoderTransformer(encoder=tmp_path / name).fit(folds[:2])


def test_an_interrupted_training_ends_as_it_would_have(rows, tmp_path):
    class Stopping(Progress):
        def step(self, stage, done=0, total=0):
            if done >= 2:
                raise Cancelled

    features, few = Autoencoder(epochs=4), rows[:20]
    with pytest.raises(Cancelled):
        features.combine(few, Context(0, Stopping(), tmp_path))
    assert (tmp_path / "checkpoint.safetensors").exists()
    resumed = features.combine(few, Context(folder=tmp_path))
    np.testing.assert_allclose(resumed.vectors, features.combine(few, Context()).vectors, atol=1e-5)


def test_training_stops_when_held_out_items_gain_nothing():
    noise = np.random.default_rng(0).integers(0, 256, (200, 1, 1, 8, 8), np.uint8)
    held_out = Autoencoder(epochs=50, patience=2, rate=0.1).combine(noise, Context()).extras["losses"][:, 1]
    assert held_out.argmin() + 3 == len(held_out) < 50


@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_handful_of_pictures_get_a_code_each(count):
    codes = AutoencoderTransformer(epochs=1, batch=2).fit_transform(PICTURES[:count])
    assert codes.shape == (count, 16)
    assert np.isfinite(codes).all()


def test_the_estimator_has_the_features_parameters_and_wants_pictures():
    assert AutoencoderTransformer().get_params() == values_of(Autoencoder()) | {"random_state": 0}
    with pytest.raises(SigSiftError, match="must be a picture"):
        AutoencoderTransformer().fit(PICTURES[0])


def test_forms_and_estimates_need_no_torch():
    imports = "import sys, sigsift.pipeline.encoders, sigsift.clusters.spectralnet"
    code = f"{imports}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
