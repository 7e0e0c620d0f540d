import numpy as np
import pytest

from sigsift.store import runs
from sigsift.store.files import save_arrays


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("rows", [[], [5], [99, 0, 41, 0, 40], range(100)])
def test_rows_read_through_windows_are_the_arrays_own(tmp_path, monkeypatch, order, rows):
    monkeypatch.setattr(runs, "_WINDOW_BYTES", 100)
    values, rows = np.asarray(np.arange(300.0).reshape(100, 3), order=order), np.array(rows, int)
    np.save(tmp_path / "values.npy", values)
    np.testing.assert_array_equal(runs.Windowed(tmp_path / "values.npy")[rows], values[rows])


def test_items_left_out_of_a_run_or_added_since_have_no_row(tmp_path):
    save_arrays(tmp_path / "key", {"numbers": np.array([1, 2, 5])})
    run = runs.Run(1, 0, {"stages": {"features": "key"}}, tmp_path)
    assert run.rows(np.array([5, 0, 1, 3, 6, 900])).tolist() == [2, 0]
