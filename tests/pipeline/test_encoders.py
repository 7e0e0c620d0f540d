import numpy as np
import pytest
from click.testing import CliRunner

from sigsift.api import Workspace
from sigsift.cli.compare import encoder
from sigsift.errors import SigSiftError
from sigsift.pipeline.encoders import save_encoder, training_estimate
from sigsift.pipeline.recipe import RECIPES, Recipe
from sigsift.progress import Context
from sigsift.simulate.survey import write_survey


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "folds").mkdir()
    write_survey(tmp_path / "folds", Context(), 8, (8, 16, 32))
    workspace = Workspace(tmp_path / "w")
    workspace.run("first", tmp_path / "folds", recipe="cae-spectralnet", map="pca", settings={"epochs": 2})
    return workspace


def test_a_saved_encoder_serves_another_dataset_and_is_never_stale(workspace, tmp_path):
    out, first = tmp_path / "e.safetensors", workspace["first"].stored
    for seed in (0, 1):
        workspace.run("first", settings={"seed": seed})
        saved = CliRunner().invoke(encoder, ["first", str(out), "--overwrite", "-w", str(tmp_path / "w")])
        assert str(out) in saved.stderr
        second = workspace.run(
            "second", tmp_path / "folds", features="autoencoder", map="pca", settings={"encoder": out}
        )
        np.testing.assert_array_equal(second.stored.run().vectors, first.run().vectors)
    with pytest.raises(SigSiftError, match="exists already"):
        save_encoder(first, first.run(), out)


def test_other_features_have_no_encoder_to_save(workspace, tmp_path):
    stored = workspace.run("first", features="rfi", clusters="auto").stored
    with pytest.raises(SigSiftError, match="no trained encoder"):
        save_encoder(stored, stored.run(), tmp_path / "e")


def test_only_training_that_is_still_to_do_has_an_estimate(workspace):
    stored = workspace["first"].stored
    assert "600 epochs on 8 items takes about" in training_estimate(stored, RECIPES["cae-spectralnet-paper"])
    assert training_estimate(stored, RECIPES["pulsar"]) is None
    assert training_estimate(stored, Recipe(**stored.run().record["recipe"])) is None


def test_a_model_named_in_the_recipe_needs_no_estimate(pictures):
    recipe = Recipe("images", "learned", settings={"features.model": "a name in the workspace"})
    assert training_estimate(pictures.stored, recipe) is None
