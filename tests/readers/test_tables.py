import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sigsift.errors import MissingSetting, ReadError
from sigsift.readers import opened
from sigsift.readers.options import ReadOptions
from sigsift.readers.tables import read_table
from sigsift.signals import Span
from tests.damage import check_survives_damage


def write_columns(frame, path):
    with h5py.File(path, "w", track_order=True) as file:
        for name in frame:
            file[name] = frame[name].to_numpy()


def write_compound(frame, path):
    with h5py.File(path, "w") as file:
        file["run/pulses"] = frame.to_records(index=False)


WRITERS = {
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="openpyxl"),
    "parquet": lambda frame, path: frame.to_parquet(path),
    "columns": write_columns,
    "compound": write_compound,
}


@pytest.mark.parametrize("form", WRITERS)
@settings(max_examples=10)
@given(st.lists(st.tuples(st.integers(-(10**7), 10**7), st.integers(0, 5)), min_size=1, max_size=20))
def test_numbers_and_labels_survive_each_format(tmp_path_factory, form, rows):
    path = tmp_path_factory.mktemp(form) / "no_suffix"
    values, labels = np.array(rows).T
    with path.open("w+b") as file:
        WRITERS[form](pd.DataFrame({"x": values / 1000, "Label": labels * 1.0}), file)
    with opened(path) as recording:
        assert recording.shape == (len(rows), 2)
        frame = recording.read(Span()).frame
    assert frame.to_dict("list") == {"x": list(values / 1000), "label": [str(label) for label in labels]}


@pytest.mark.parametrize("form", WRITERS)
def test_a_damaged_file_is_read_or_refused(tmp_path, form):
    path = tmp_path / "table.xlsx" if form == "xlsx" else tmp_path / "table"
    WRITERS[form](pd.DataFrame(np.random.default_rng(0).normal(size=(50, 3)), columns=list("abc")), path)
    check_survives_damage(path)


def test_a_workbook_gives_its_fullest_sheet_unless_told(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["About this survey"])
    sheet = book.create_sheet("Pulses")
    for row in [
        ["Title"],
        [],
        [None, "a", "b"],
        [None, 1.234, "2,5"],
        [None, 2.345, "3,5"],
        ["Total", 3.579, 6],
    ]:
        sheet.append(row)
    book.save(tmp_path / "book.xlsx")
    assert read_table(tmp_path / "book.xlsx").to_dict("list") == {"a": [1.234, 2.345], "b": [2.5, 3.5]}
    with pytest.raises(ReadError, match="one of: Sheet, Pulses"):
        read_table(tmp_path / "book.xlsx", ReadOptions(array="other"))


def test_parquet_lists_are_vectors_and_times_lose_their_zone(tmp_path):
    when = pd.to_datetime(["2024-01-01 12:00+02:00"] * 2)
    frame = pd.DataFrame(
        {"when": when, "code": [[1.0, 2.0], [3.0, 4.0]], "id": pd.array([2**60 + 1, None], "Int64")}
    )
    frame.to_parquet(tmp_path / "t.parquet")
    with opened(tmp_path / "t.parquet") as recording:
        table = recording.read(Span())
    assert table.vectors.tolist() == [[1, 2], [3, 4]]
    assert table.frame["when"][0] == pd.Timestamp("2024-01-01 10:00")
    assert read_table(tmp_path / "t.parquet", as_text=True)["id"].tolist() == [str(2**60 + 1), ""]


def test_hdf5_with_two_tables_asks_which(tmp_path):
    with h5py.File(tmp_path / "t.h5", "w") as file:
        file["north/x"], file["south/x"] = np.arange(3.0), np.arange(3, dtype=">i4") + 5
        file["south/name"] = ["a", "b", "ç"]
    with pytest.raises(MissingSetting, match="north, south"):
        read_table(tmp_path / "t.h5")
    frame = read_table(tmp_path / "t.h5", ReadOptions(array="south"))
    assert frame.to_dict("list") == {"name": ["a", "b", "ç"], "x": [5, 6, 7]}
