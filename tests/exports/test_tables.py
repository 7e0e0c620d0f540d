import csv

import numpy as np
import pandas as pd
import pytest
from astropy.io import fits, votable
from astropy.table import Table
from click.testing import CliRunner

from sigsift.cli import main
from sigsift.errors import SigSiftError
from sigsift.exports import writing
from sigsift.exports.formats import FORMATS, WRITERS
from sigsift.pipeline.metadata import EXPORT_COLUMNS
from tests.exports.datasets import AWKWARD, analysed, predict, table

LABELS = [*AWKWARD, "-5", "@x", "'=kept", "NA", "007", 'a,"b"', "two\nlines", "a & b", "bell\x07"]


def name_each(dataset):
    for number, label in enumerate(LABELS):
        dataset.editor.label(np.array([number]), label)


def test_every_format_has_a_writer():
    assert all(callable(WRITERS[name]) for name in FORMATS)


def test_csv_and_parquet_have_the_public_columns_and_then_the_metadata(rows, tmp_path):
    rows.name_cluster(0, "first")
    for name, read in (("out.csv", pd.read_csv), ("out.parquet", pd.read_parquet)):
        assert rows.export(tmp_path / name) == 40
        frame = read(tmp_path / name)
        assert list(frame)[:15] == [*EXPORT_COLUMNS, "a", "b"]
        assert frame["index"].tolist() == list(range(40))
        assert (frame["label"] == "first").tolist() == (frame["cluster"] == 0).tolist()
        assert frame[["origin", "author"]].dropna().drop_duplicates().to_numpy().tolist() == [
            ["cluster", "tester"]
        ]


def test_no_cell_of_a_csv_starts_like_a_formula(rows, tmp_path):
    name_each(rows)
    rows.export(tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        labels = [row["label"] for row in csv.DictReader(file)]
    assert labels[1] == "'=1+1"
    assert not any(label.startswith(tuple("=+-@")) for label in labels)


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_export_then_import_gives_the_same_labels(rows, tmp_path, name):
    name_each(rows)
    rows.export(tmp_path / name)
    assert rows.import_labels(tmp_path / name).changed == 0
    rows.editor.label(np.arange(40), None)
    rows.import_labels(tmp_path / name)
    assert rows.frame()["label"].dropna().tolist() == LABELS


def test_a_votable_is_valid_and_keeps_text_numbers_and_gaps(tmp_path):
    dataset = table(tmp_path, date="2025-01-02 03:04:05", freq_mhz=[np.nan, np.inf, *range(38)])
    name_each(dataset)
    dataset.export(tmp_path / "out.vot")
    read = votable.parse(tmp_path / "out.vot", verify="exception").get_first_table().to_table()
    assert list(read["label"][: len(LABELS) + 1]) == [*LABELS[:-1], "bell\\x07", ""]
    assert np.array_equal(read["a"], dataset.frame()["a"])
    assert read["freq_mhz"].unit == "MHz"
    assert read["freq_mhz"].mask[0]
    assert read["date"][0].startswith("2025-01-02T03:04:05")
    assert read["unknown"].dtype == bool


def test_a_fits_table_is_valid_and_says_that_it_escapes_other_scripts(rows, tmp_path, notes):
    name_each(rows)
    writing.export(rows.selection(), tmp_path / "out.fits", progress=notes)
    with fits.open(tmp_path / "out.fits") as file:
        file.verify("exception")
    read = Table.read(tmp_path / "out.fits")
    assert list(read["label"][:3]) == AWKWARD[:3]
    assert read["label"][3].startswith("\\u7a84\\u5e26")
    assert list(read["item"]) == rows.frame()["item"].tolist()
    assert np.array_equal(read["a"], rows.frame()["a"])
    assert not read["unknown"].any()
    assert "ASCII" in notes.text


@pytest.mark.parametrize("name", ["out.fits", "out.vot"])
def test_catalogues_hold_every_type_of_column(tmp_path, name):
    frame = pd.DataFrame({"a": np.arange(40, dtype="f4") ** 2, "small": np.int8(-3), "big": np.uint32(4e9)})
    frame["flag"], frame["gappy"] = frame.index % 2 == 0, pd.array([None, *range(39)], dtype="Int64")
    frame.to_parquet(tmp_path / "in.parquet")
    analysed(tmp_path, tmp_path / "in.parquet").export(tmp_path / name)
    read = Table.read(tmp_path / name).to_pandas()
    assert np.array_equal(read[list(frame)].astype(float), frame.astype(float), equal_nan=True)


def test_features_line_up_with_their_items(rows, tmp_path):
    rows.export(tmp_path / "out.parquet", "features", clusters=[1])
    frame, run = pd.read_parquet(tmp_path / "out.parquet"), rows.stored.run()
    assert len(frame) == 20
    assert np.array_equal(frame.filter(like="feature_"), run.vectors[frame["index"]])
    assert np.array_equal(frame[["x", "y"]], run.xy[frame["index"]])


def test_limits_by_label_and_origin_combine(rows):
    rows.editor.label(np.arange(10), "one", group=True)
    rows.editor.label(np.arange(8, 12), "one")
    rows.editor.label(np.arange(12, 15), "two")
    assert rows.frame(labels="one")["index"].tolist() == list(range(12))
    assert rows.frame(origins="expert")["index"].tolist() == list(range(8, 15))
    assert rows.frame(labels=["one"], origins=["expert"])["index"].tolist() == list(range(8, 12))


def test_predictions_count_only_when_asked_for_and_never_outrank_a_label(rows):
    rows.editor.label(np.array([0, 39]), "known")
    predict(rows, np.repeat([0.5, 0.9], 20), unknown=[38])
    everything = rows.frame()
    assert everything["predicted"].isna().tolist() == everything["unknown"].tolist()
    assert rows.selection().named["label"].count() == 2
    sure = rows.selection(min_confidence=0.9)
    assert sure.numbers.tolist() == [0, *range(20, 38), 39]
    assert sure.named["label"].tolist() == ["known", *["guess"] * 18, "known"]
    assert sure.frame["label"].count() == 2
    assert len(rows.frame(origins="predicted")) == 37
    assert len(rows.frame(labels="guess", min_confidence=0.6)) == 18


@pytest.mark.parametrize(
    ("name", "options", "says"),
    [
        ("out.csv", {"labels": "typo"}, "no label 'typo'"),
        ("out.csv", {"origins": "expert"}, "No item is within"),
        ("out.csv", {"min_confidence": 0.5}, "no predictions"),
        ("out.csv", {"min_confidence": 50}, "from 0 to 1"),
        ("out.csv", {"clusters": [7]}, "no cluster 7"),
        ("out.txt", {}, "does not give a format"),
        ("out", {"format": "psrsh"}, "for table data"),
        ("out.csv", {"format": "parquet"}, "End the name with .parquet"),
        ("out.npz", {}, "needs labels"),
    ],
)
def test_a_bad_request_is_explained_and_writes_nothing(rows, tmp_path, name, options, says):
    with pytest.raises(SigSiftError, match=says):
        rows.export(tmp_path / "exports" / name, **options)
    assert not list(tmp_path.glob("exports/*"))


def test_the_command_takes_limits_and_overwrites_only_when_told(rows, tmp_path):
    rows.name_cluster(0, "first")
    command = ["export", "set", str(tmp_path / "out.csv"), "-w", str(tmp_path / "workspace")]
    assert CliRunner().invoke(main, [*command, "--label", "first"]).exit_code == 0
    refused = CliRunner().invoke(main, command)
    assert (refused.exit_code, len(pd.read_csv(tmp_path / "out.csv"))) == (1, 20)
    assert "--overwrite" in refused.output
    assert CliRunner().invoke(main, [*command, "--overwrite"]).exit_code == 0
    assert len(pd.read_csv(tmp_path / "out.csv")) == 40
