import numpy as np
import pytest

from sigsift import SigSiftError
from sigsift.pipeline.agreement import against_truth
from sigsift.pipeline.loading import describer_of
from sigsift.pipeline.previewing import before_and_after
from sigsift.pipeline.recipe import RECIPES, Recipe, Request
from sigsift.progress import Context
from sigsift.signals import KINDS
from sigsift.simulate.survey import write_survey
from tests.pictures import QUICK, labels_by_file, write_pictures


def test_a_new_clusterer_reuses_features_and_map_and_keeps_labels(workspace, pictures):
    pictures.name_cluster(0, "named")
    before = labels_by_file(pictures)
    workspace.run("pictures", clusters="hdbscan")
    assert set(pictures.stored.run().record["seconds"]) == {"loading", "clusters"}
    assert labels_by_file(pictures) == before
    workspace.run("pictures")
    assert len(pictures.stored.runs()) == 2


def test_a_run_repeats_exactly_and_truth_changes_nothing(workspace, tmp_path):
    folder = write_pictures(tmp_path / "p")
    plain = workspace.run("plain", folder, features="texture")
    told = workspace.run("told", folder, features="texture", settings={"classes": "truth"})
    assert plain.frame().equals(told.frame())
    assert against_truth(plain.stored, plain.stored.run()) is None
    assert against_truth(told.stored, told.stored.run())[1] == 1


def test_without_the_network_descriptors_serve_and_the_run_says_so(workspace, tmp_path, monkeypatch):
    from sigsift.features.base import Unavailable
    from sigsift.features.pretrained import Pretrained

    def offline(*_):
        raise Unavailable("There is no connection.")

    monkeypatch.setattr(Pretrained, "embed", offline)
    record = workspace.run("d", write_pictures(tmp_path / "p", 2)).stored.run().record
    assert record["recipe"]["features"] == "texture"
    assert any("texture descriptors were used instead" in note for note in record["notes"])


def test_archives_are_clustered_by_their_interference(workspace, tmp_path):
    (folder := tmp_path / "survey").mkdir()
    planted = write_survey(folder, Context(seed=41), 200)
    (tmp_path / "truth.csv").write_text("file,label\n" + "".join(f"{t.file},{t.label}\n" for t in planted))
    dataset = workspace.run("survey", folder, map="pca")
    dataset.import_truth(tmp_path / "truth.csv")
    ari, named = against_truth(dataset.stored, dataset.stored.run())
    assert ari > 0.75
    assert named > 0.88


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"clusters": "kmean"}, "no clusterer 'kmean'. Choose from: auto"),
        ({"recipe": "nope"}, "no recipe 'nope'"),
        ({"features": "rfi"}, "not for image data"),
        ({"settings": {"sead": 1}}, "no setting 'sead'"),
        ({"settings": {"seed": -1}}, "'seed' must be a whole number, at least 0"),
    ],
)
def test_a_wrong_choice_is_refused_with_what_is_allowed(workspace, pictures, choices, message):
    with pytest.raises(SigSiftError, match=message):
        workspace.run("pictures", **choices)
    assert len(pictures.stored.runs()) == 1


@pytest.mark.parametrize("name", RECIPES)
def test_every_recipe_holds_valid_settings(name):
    kind = next(kind for kind in KINDS if kind in RECIPES[name].method("features", kind).kinds)
    assert Request(name).resolve(kind, RECIPES["table"]) == RECIPES[name]


def test_the_preview_shows_what_the_steps_do(pictures):
    recipe = Recipe("images", QUICK["features"], settings={"prepare.steps": "subtract"})
    before, after = before_and_after(pictures.stored, "image", 12, describer_of(recipe, "image"))
    assert np.ptp(before.values.mean(axis=1)) > 10 * np.ptp(after.values.mean(axis=1))
