import numpy as np
import pandas as pd
import pytest
from PIL import Image

from sigsift import Workspace
from sigsift.errors import SigSiftError
from sigsift.exports import writing
from sigsift.exports.splits import SHARES, split
from tests.exports.datasets import AWKWARD, predict, table


@pytest.mark.parametrize("seed", range(3))
def test_splits_keep_recordings_whole_and_near_their_shares(seed):
    rng = np.random.default_rng(seed)
    recordings, classes = rng.integers(200, size=3000), rng.choice(4, 3000, p=[0.7, 0.2, 0.09, 0.01])
    chosen = split(classes, recordings)
    assert (pd.Series(chosen).groupby(recordings).nunique() == 1).all()
    assert np.bincount(chosen) / 3000 == pytest.approx(SHARES, abs=0.03)
    assert (pd.crosstab(classes, chosen) > 0).all(axis=None)


def test_a_scarce_class_is_trained_on_first():
    classes = np.array([0, 1, 1, 2, 2, 2])
    chosen = split(classes, np.arange(6))
    assert [sorted(chosen[classes == code]) for code in range(3)] == [[0], [0, 1], [0, 1, 2]]


def test_imagefolder_holds_only_labelled_items_and_every_class_in_every_split(folds, tmp_path):
    folds.export(tmp_path / "set", "imagefolder")
    assert [path.name for path in tmp_path.iterdir()] == ["set"]
    listed = pd.read_csv(tmp_path / "set" / "items.csv")
    pictures = {path.relative_to(tmp_path / "set").as_posix() for path in tmp_path.rglob("*.png")}
    assert pictures == set(listed["picture"]) and len(pictures) == 16
    folders = listed["picture"].str.split("/").str[1]
    assert (pd.crosstab(folders, listed["split"]) > 0).sum().to_dict() == {"train": 4, "val": 4, "test": 4}
    assert (folders.groupby(listed["label"]).nunique() == 1).all()
    with Image.open(tmp_path / "set" / listed["picture"][0]) as picture:
        assert (picture.size, picture.mode) == ((224, 224), "RGB")


def test_npz_loads_without_pickles_and_its_rows_line_up(folds, tmp_path):
    folds.export(tmp_path / "set.npz")
    with np.load(tmp_path / "set.npz", allow_pickle=False) as arrays:
        assert arrays["classes"][arrays["y"]].tolist() == np.repeat(AWKWARD, 4).tolist()
        assert arrays["item"].tolist() == folds.frame()["item"][:16].tolist()
        assert arrays["x"].shape == (16, len(arrays["views"]), 128, 128)
        halved = arrays["x"][:, 0, ::2, ::2].reshape(16, -1)
    kept = folds.stored.items.gather("pictures", np.arange(16))[:, 0].reshape(16, -1)
    assert np.corrcoef(halved, kept)[:16, 16:].argmax(axis=1).tolist() == list(range(16))


def test_an_image_keeps_its_size_and_way_up_and_a_missing_file_stops_the_export(tmp_path):
    (tmp_path / "data").mkdir()
    for number in range(3):
        pixels = np.random.default_rng(number).integers(0, 20, (30, 50), np.uint8)
        pixels[:5] += 200
        Image.fromarray(pixels).save(tmp_path / "data" / f"{number}.png")
    dataset = Workspace(tmp_path / "workspace").run("set", tmp_path / "data", features="texture")
    dataset.editor.label(np.arange(3), "bright top")
    dataset.export(tmp_path / "set", "imagefolder")
    pixels = np.asarray(Image.open(next(tmp_path.glob("set/train/bright top/*.png"))))
    assert pixels.shape == (30, 50) and pixels[:5].min() > pixels[5:].max()
    (tmp_path / "data" / "2.png").unlink()
    with pytest.raises(SigSiftError, match=r"2\.png"):
        dataset.export(tmp_path / "again", "imagefolder")
    assert not (tmp_path / "again").exists()


def test_predictions_are_only_trained_on_and_never_from_a_held_out_file(tmp_path):
    dataset = table(tmp_path, files=4)
    dataset.editor.label(np.array([0, 40, 80]), "known")
    predict(dataset, 0.95)
    dataset.export(tmp_path / "set.npz", min_confidence=0.9)
    with np.load(tmp_path / "set.npz") as arrays:
        frame = pd.DataFrame({name: arrays[name] for name in ("split", "file", "origin")})
        assert arrays["columns"].tolist() == ["a", "b"] and arrays["x"].shape == (82, 2)
    assert (frame.groupby("file")["split"].nunique() == 1).all()
    assert frame[frame["split"] != "train"]["origin"].tolist() == ["expert", "expert"]


def test_one_recording_is_not_split_and_the_user_is_told(bursts, tmp_path, notes):
    writing.export(bursts.selection(), tmp_path / "set.npz", progress=notes)
    with np.load(tmp_path / "set.npz") as arrays:
        assert set(arrays["split"]) == {"train"}
    assert "0 val, 0 test" in notes.text
