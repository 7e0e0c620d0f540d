"""Workspaces and models as earlier versions saved them. See make_stored.py."""

import zipfile

import numpy as np
import pytest

from sigsift import SigSiftError, Workspace
from sigsift.features.texture import TextureDescriptors
from sigsift.identify.card import read_card
from sigsift.store.schema import present_format
from tests.model_files import write_rows
from tests.pictures import QUICK, write_pictures
from tests.store.make_stored import CENTRES, STORED


@pytest.fixture(params=range(1, present_format() + 1))
def backup(request):
    return STORED / f"format-{request.param}.zip"


@pytest.fixture
def old(backup, tmp_path):
    with zipfile.ZipFile(backup) as packed:
        packed.extractall(tmp_path / "old")
    return Workspace(tmp_path / "old", "bo")


def test_every_label_edit_and_prediction_is_as_it_was_saved(old):
    dataset = old["rows"]
    frame, names = dataset.frame(), dataset.stored.ledger.labels.names
    assert {entry.op for entry in dataset.stored.ledger.log.entries()} == {
        *("label", "rename", "restyle", "tag", "note", "aside"),
        *("regroup", "inherit", "retire", "undo", "redo"),
    }
    assert frame["label"].fillna("").tolist() == ["slow"] * 8 + ["fast"] * 7 + [""] * 3
    assert "".join(frame["origin"][:15].str[0]) == "ccceccccii" + "e" * 5
    assert frame["author"][:15].tolist() == ["ada"] * 3 + ["bo"] + ["ada"] * 11
    assert frame["predicted"].tolist() == ["slow"] * 8 + ["fast"] * 10
    assert frame["cluster"].tolist() == [2] * 3 + [1] * 5 + [0] * 10
    assert (frame["tags"][1], frame["note"][2], frame["site"][0]) == ("faint", "Look again", "roof")
    assert np.flatnonzero(frame["set_aside"]).tolist() == [17] and frame["x"].notna().all()
    assert (list(names), names["fast"].colour, names["slow"].note) == (
        ["slow", "fast"],
        "#123456",
        "Wide pulses",
    )
    assert len(dataset.disagreements()) == 0
    dataset.redo()
    assert dataset.frame()["label"][4] == "mistake"


def test_its_files_are_known_again_under_the_same_item_ids(old, tmp_path):
    fresh = Workspace(tmp_path / "fresh").run("rows", old.store.root / "uploads" / "simulated.csv")
    assert old.run("rows").frame()["item"].tolist() == fresh.frame()["item"].tolist()
    pictures = old.undelete("pictures")
    assert pictures.stored.items.gather("pictures", np.arange(6)).std() > 0
    assert old.run("pictures").frame()["label"].tolist() == ["blob"] * 3 + ["stripes"] * 3


def test_it_is_recovered_as_a_backup(backup, old, tmp_path):
    labels = Workspace.recover(backup, tmp_path / "recovered")["rows"].frame()["label"]
    assert labels.equals(old["rows"].frame()["label"])


def test_the_model_of_a_table_still_applies(old, tmp_path):
    truth = write_rows(tmp_path / "new.csv", CENTRES | {"strange": (-30, 40)}, 10, labelled=False)
    old.run("new", tmp_path / "new.csv")
    old.apply("rows model", "new")
    predicted = old["new"].frame()["predicted"].fillna("strange")
    assert (predicted == truth).mean() >= 0.9


@pytest.mark.parametrize("rise", [0, 1])
def test_a_model_applies_until_its_features_change_and_is_then_refused(old, tmp_path, monkeypatch, rise):
    monkeypatch.setattr(TextureDescriptors, "version", TextureDescriptors.version + rise)
    dataset = old.run("new", write_pictures(tmp_path / "new", 3, seed=1), **QUICK)
    if (
        TextureDescriptors.version
        == read_card(old.store.root / "models" / "pictures model").intake["version"]
    ):
        old.apply("pictures model", "new")
        likeliest = dataset.stored.run().stages["features"]["probabilities"].argmax(axis=1)
        assert likeliest.tolist() == [0] * 3 + [1] * 3
        return
    dataset.editor.label(np.arange(3), "blob")
    dataset.editor.label(np.arange(3, 6), "stripes")
    for use in (lambda: old.apply("pictures model", "new"), lambda: old.train("new", "pictures model")):
        with pytest.raises(SigSiftError, match=r"trained on other 'texture' features.*Train it afresh"):
            use()
    old.train("new", "pictures model", fresh=True)
    assert old.apply("pictures model", "new").named
