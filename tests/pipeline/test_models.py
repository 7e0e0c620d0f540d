import json
import shutil
from dataclasses import replace
from datetime import datetime

import numpy as np
import pytest

from sigsift.api import Workspace
from sigsift.errors import SigSiftError
from sigsift.progress import Context
from sigsift.simulate.solar import solar_spectrogram, write_callisto, write_solar
from sigsift.simulate.survey import write_survey
from tests.model_files import KNOWN, NEW, write_pulses, write_rows

CENTRES = {"a": (0, 0), "b": (5, 0), "c": (0, 5)}


@pytest.fixture(scope="module")
def pulse_model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pulses")
    workspace = Workspace(folder / "workspace")
    workspace.run("taught", write_pulses(folder, "taught", KNOWN, labelled=True)[0], map="pca")
    workspace.train("taught", folder / "model")
    return folder / "model"


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace")


@pytest.fixture
def tables(workspace, tmp_path):
    write_rows(tmp_path / "rows.csv", CENTRES)
    workspace.run("rows", tmp_path / "rows.csv", map="pca")
    workspace.train("rows", "blobs")
    return workspace


def test_unknowns_are_clustered_named_and_learned_without_forgetting(workspace, tmp_path, pulse_model):
    model = shutil.copytree(pulse_model, tmp_path / "copied")
    path, truth = write_pulses(tmp_path, "new", [*KNOWN[:2], *NEW], 12, 0)
    dataset = workspace.run("new", path, map="pca")
    applied = workspace.apply(model, "new")
    frame = dataset.frame().assign(truth=truth)
    assert frame["unknown"].tolist() == frame["truth"].isin([one.name for one in NEW]).tolist()
    assert frame["label"].isna().all() and len(applied.clusters) == 2
    for cluster in applied.clusters:
        (name,) = frame.loc[frame["cluster"] == cluster, "truth"].unique()
        dataset.name_cluster(cluster, name)
    card = workspace.train("new", model)
    assert "naming clusters" in card.scored and list(card.datasets.values()) == ["taught", "new"]
    path, truth = write_pulses(tmp_path, "later", [*KNOWN, *NEW], 3, -6)
    later = workspace.run("later", path, map="pca")
    workspace.apply(model, "later")
    assert later.frame()["predicted"].tolist() == truth
    assert len(workspace.train("new", model, fresh=True).classes) == 2


@pytest.mark.parametrize(("tuning", "says"), [({"centre": 433e6}, "MHz"), ({"rate": 5e5}, "sample rate")])
def test_another_band_or_a_much_lower_rate_is_refused(workspace, tmp_path, pulse_model, tuning, says):
    dataset = workspace.run("new", write_pulses(tmp_path, "new", KNOWN, 2, **tuning)[0])
    with pytest.raises(SigSiftError, match=says):
        workspace.apply(pulse_model, "new")
    assert dataset.frame()["predicted"].isna().all()


def test_items_of_another_band_among_others_are_unknown_unless_allowed(workspace, tmp_path, pulse_model):
    near, far = write_pulses(tmp_path, "a", KNOWN, 1), write_pulses(tmp_path, "b", KNOWN, 1, centre=433e6)
    dataset = workspace.run("both", [near[0], far[0]])
    workspace.apply(pulse_model, "both")
    assert dataset.frame()["unknown"].tolist() == [False] * 3 + [True] * 3
    workspace.apply(pulse_model, "both", any_band=True)
    assert dataset.frame()["predicted"].tolist() == near[1] + far[1]


def test_a_model_of_another_kind_is_refused(tables, pulse_model):
    with pytest.raises(SigSiftError, match="is for iq data"):
        tables.apply(pulse_model, "rows")
    with pytest.raises(SigSiftError, match="is for iq data"):
        tables.run("rows", features="learned", settings={"model": pulse_model})
    with pytest.raises(SigSiftError, match="not for table data"):
        tables.train("rows", "other", "solar-cnn")


def test_columns_are_matched_by_name_and_a_missing_one_is_refused(tables, tmp_path):
    swapped = {name: centre[::-1] for name, centre in CENTRES.items()}
    truth = write_rows(tmp_path / "swapped.csv", swapped, 4, False, ("power", "width"))
    dataset = tables.run("swapped", tmp_path / "swapped.csv", map="pca")
    tables.apply("blobs", "swapped")
    assert dataset.frame()["predicted"].tolist() == truth
    write_rows(tmp_path / "other.csv", CENTRES, 4, False, ("width", "height"))
    tables.run("other", tmp_path / "other.csv", map="pca")
    with pytest.raises(SigSiftError, match="lacks: power"):
        tables.apply("blobs", "other")


def test_a_run_in_a_models_features_follows_its_retraining(tables):
    dataset = tables.run("rows", features="learned", settings={"model": "blobs"})
    before = dataset.stored.run().vectors.shape[1]
    dataset.editor.rename("c", "b")
    assert tables.train("rows", "blobs").classes == ["a", "b"]
    assert tables.run("rows").stored.run().vectors.shape[1] == before - 1


def test_a_name_that_cannot_be_a_folder_on_this_system_is_refused(tables, monkeypatch):
    monkeypatch.setattr("platform.system", lambda: "Windows")
    with pytest.raises(SigSiftError, match="cannot be called 'd:blobs'"):
        tables.train("rows", "d:blobs")


def test_a_recipe_finds_its_model_in_a_copy_of_the_workspace(tables, tmp_path):
    tables.run("rows", features="learned", settings={"model": "blobs"})
    copy = Workspace(shutil.copytree(tmp_path / "workspace", tmp_path / "copy"))
    shutil.rmtree(tmp_path / "workspace" / "models")
    recipe = copy.run("rows", clusters="kmeans").stored.run().record["recipe"]
    assert (recipe["features"], recipe["settings"]["features.model"]) == ("learned", "blobs")


def test_too_few_labels_get_a_clear_message(workspace, tmp_path):
    write_rows(tmp_path / "rows.csv", CENTRES, labelled=False)
    dataset = workspace.run("rows", tmp_path / "rows.csv", map="pca")
    with pytest.raises(SigSiftError, match="no labels"):
        workspace.train("rows", "model")
    dataset.editor.label(np.array([0]), "a")
    with pytest.raises(SigSiftError, match="needs two classes"):
        workspace.train("rows", "model")
    dataset.editor.label(np.array([59]), "c")
    assert "no held-out score" in workspace.train("rows", "model").report()


def test_a_damaged_or_newer_model_is_refused_and_other_files_are_never_replaced(tables, tmp_path):
    folder = tables.store.root / "models" / "blobs"
    (weights,) = folder.glob("*.safetensors")
    weights.write_bytes(weights.read_bytes()[:-1])
    with pytest.raises(SigSiftError, match="missing or damaged"):
        tables.apply("blobs", "rows")
    (folder / "model.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(SigSiftError, match="newer SigSift"):
        tables.apply("blobs", "rows")
    with pytest.raises(SigSiftError, match="something other than a model"):
        tables.train("rows", tmp_path)


def test_folds_are_identified_by_their_interference(workspace, tmp_path):
    (tmp_path / "survey").mkdir()
    truth = {one.file: one.label for one in write_survey(tmp_path / "survey", Context(), 28, (16, 32, 64))}
    dataset = workspace.run("survey", tmp_path / "survey", map="pca")
    for file in list(truth)[:21]:
        dataset.label(file, truth[file])
    workspace.train("survey", "rfi")
    workspace.apply("rfi", "survey")
    frame = dataset.frame()
    assert (frame["predicted"] == frame["file"].map(truth))[frame["label"].isna()].mean() > 0.7


@pytest.mark.parametrize(("method", "settings"), [(None, {}), ("solar-cnn", {"epochs": 1})])
def test_a_picture_model_carries_its_preparation_and_its_band(workspace, tmp_path, method, settings):
    (tmp_path / "sun").mkdir()
    planted = write_solar(tmp_path / "sun", Context(), 8)
    dataset = workspace.run("sun", tmp_path / "sun", features="texture", map="pca")
    for one in planted:
        dataset.label(one.file, one.label)
    assert workspace.train("sun", "bursts", method, settings).intake["preparation"]["steps"]
    assert workspace.apply("bursts", "sun").named == 8
    signal = solar_spectrogram(np.random.default_rng(0), "other")
    write_callisto(
        tmp_path / "high.fit", replace(signal, freq_mhz=signal.freq_mhz + 1000), datetime(2024, 1, 1)
    )
    workspace.run("high", tmp_path / "high.fit", features="texture")
    with pytest.raises(SigSiftError, match="MHz"):
        workspace.apply("bursts", "high")
