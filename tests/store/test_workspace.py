import numpy as np
import pytest

from sigsift import SigSiftError, Workspace
from sigsift.store.files import RowWriter, replacing


def test_a_workspace_from_a_newer_version_is_refused(workspace):
    workspace.store.db.rows("PRAGMA user_version = 999")
    with pytest.raises(SigSiftError, match="newer SigSift"):
        Workspace(workspace.store.root)


def test_a_deleted_dataset_comes_back_with_its_labels(workspace, pictures):
    pictures.name_cluster(0, "kept")
    workspace.store.delete(pictures.stored)
    assert (workspace.names, workspace.store.free_name("pictures")) == ([], "pictures")
    workspace.store.undelete(pictures.stored)
    assert workspace["pictures"].frame()["label"].count() == 12
    assert workspace.store.free_name("pictures") == "pictures 2"


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    (target := tmp_path / "out").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(target) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_rows_that_are_taken_back_are_not_in_the_file(tmp_path):
    writer = RowWriter(tmp_path / "rows.npy")
    for value in range(4):
        writer.append(np.full(2, value))
    writer.keep(1)
    writer.append(np.full(2, 9))
    writer.close()
    assert np.load(tmp_path / "rows.npy").tolist() == [[0, 0], [9, 9]]
