import numpy as np
import pytest

from sigsift.store.files import RowWriter, replacing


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
