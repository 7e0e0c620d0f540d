import os
import shutil

import numpy as np
import pytest
from click.testing import CliRunner

from sigsift import SigSiftError
from sigsift.cli import main
from sigsift.pipeline import relinking
from sigsift.pipeline.relinking import troubled
from tests.pictures import write_pictures


def troubles(dataset):
    return {source.name: trouble for source, trouble in troubled(dataset.stored)}


def flip_a_byte(path):
    data, then = bytearray(path.read_bytes()), path.stat().st_mtime
    data[-20] ^= 1
    path.write_bytes(data)
    os.utime(path, (then + 5, then + 5))


def test_moved_and_renamed_files_are_found_by_content_and_keep_their_ids_and_labels(pictures, tmp_path):
    pictures.name_cluster(0, "kept")
    before, moved = pictures.frame(), shutil.move(tmp_path / "pictures", tmp_path / "elsewhere")
    (moved / "blob" / "blob-0-003.png").rename(moved / "renamed.png")
    write_pictures(moved / "strangers", seed=5)
    assert set(troubles(pictures).values()) == {"missing"}
    with pytest.raises(SigSiftError, match="moved or changed"):
        pictures.export(tmp_path / "set", "imagefolder")
    assert str(pictures.relink(moved)) == "Relinked 24 files."
    after = pictures.frame()
    same = ["item", "label", "origin", "cluster", "x", "y"]
    assert after[same].equals(before[same])
    assert after["file"][after["file"] != before["file"]].tolist() == ["renamed.png"]
    assert troubles(pictures) == {}
    assert pictures.export(tmp_path / "set", "imagefolder")


def test_a_file_with_the_right_name_and_size_but_other_content_is_not_taken(pictures, tmp_path):
    moved = shutil.move(tmp_path / "pictures", tmp_path / "elsewhere")
    flip_a_byte(moved / "blob" / "blob-0-001.png")
    outcome = pictures.relink(moved)
    assert (len(outcome.found), [source.name for source in outcome.lost]) == (23, ["blob/blob-0-001.png"])


def test_changed_files_are_told_from_touched_ones_and_their_originals_are_found(
    pictures, tmp_path, monkeypatch
):
    copy, blob = shutil.copytree(tmp_path / "pictures", tmp_path / "copy"), tmp_path / "pictures" / "blob"
    flip_a_byte(blob / "blob-0-000.png")
    (blob / "blob-0-001.png").write_bytes(b"other")
    os.utime(blob / "blob-0-002.png", (0, 0))
    assert troubles(pictures) == {"blob/blob-0-000.png": "changed", "blob/blob-0-001.png": "changed"}
    monkeypatch.setattr(relinking, "_GLANCE_BYTES", 0)
    assert list(troubles(pictures).values()) == ["touched", "changed", "touched"]
    assert len(pictures.relink(copy).found) == 3
    paths = [copy / "blob" / "blob-0-000.png", copy / "blob" / "blob-0-001.png", blob / "blob-0-002.png"]
    assert pictures.frame()["path"][:3].tolist() == list(map(str, paths))


def test_the_old_version_of_a_file_that_was_loaded_again_can_still_be_found(workspace, pictures, tmp_path):
    copy, blob = shutil.copytree(tmp_path / "pictures", tmp_path / "copy"), tmp_path / "pictures" / "blob"
    pictures.label("blob-0-000.png", "kept")
    shutil.copy(write_pictures(tmp_path / "other", 1, 5) / "blob" / "blob-5-000.png", blob / "blob-0-000.png")
    workspace.run("pictures", blob / "blob-0-000.png")
    assert (troubles(pictures), pictures.relink().lost) == ({}, [])
    assert [source.path for source in pictures.relink(copy).found] == [copy / "blob" / "blob-0-000.png"]
    assert pictures.export(tmp_path / "set", "imagefolder")


def test_files_that_swapped_names_keep_their_own_labels(pictures, tmp_path):
    first, second = sorted((tmp_path / "pictures" / "blob").iterdir())[:2]
    pictures.label(first.name, "mine")
    for old, new in ((first, tmp_path / "aside"), (second, first), (tmp_path / "aside", second)):
        old.rename(new)
    pictures.relink(tmp_path / "pictures")
    assert pictures.frame().dropna(subset="label")["path"].tolist() == [str(second)]


def test_a_sigmf_pair_is_missing_without_its_data_and_is_relinked_as_one(workspace, tmp_path):
    (old := tmp_path / "old").mkdir()
    meta = (
        '{"global": {"core:datatype": "cf32_le", "core:version": "1.2.0"}, "captures": [], "annotations": []}'
    )
    (old / "a.sigmf-meta").write_text(meta)
    np.random.default_rng(0).normal(size=20_000).astype("<f4").tofile(old / "a.sigmf-data")
    dataset, new = workspace.run("iq", old, map="pca"), shutil.copytree(old, tmp_path / "new")
    (old / "a.sigmf-data").unlink()
    assert troubles(dataset) == {"a.sigmf-meta": "missing"}
    assert [source.path for source in dataset.relink(new).found] == [new / "a.sigmf-meta"]


def test_the_command_fails_while_any_file_is_lost_and_says_which(workspace, pictures, tmp_path):
    def relink(*folders):
        result = CliRunner().invoke(
            main, ["relink", "pictures", *map(str, folders), "-w", workspace.store.root]
        )
        return result.exit_code, result.output.splitlines()[-1]

    assert relink() == (0, "Every file is in its place, and unchanged.")
    moved = shutil.move(tmp_path / "pictures" / "blob", tmp_path / "elsewhere")
    code, said = relink()
    assert code == 1 and "12 files: blob/blob-0-000.png" in said
    assert "no such file or folder" in relink(tmp_path / "typo")[1]
    assert relink(moved) == (0, "Relinked 12 files.")
