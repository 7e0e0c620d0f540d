import numpy as np
import pytest

from sigsift import SigSiftError
from tests.tables import pulses, written

AWKWARD = [
    "=SUM(A1)", "'=1", "-3", "@home", "+", "NA", "007", "1,5", "# 4", "Total", 'say "hi"; twice',
    "two\nlines", "電波 الراديو 📡", "no\u00a0break", "label",
]  # fmt: skip
PLAIN = "file,index,label\npulses.csv,0,Radar A\npulses.csv,12,Météo\n"
SAVED = {
    "plain": PLAIN,
    "from Excel": "\ufeff" + PLAIN.replace(",", ";").replace("\n", "\r\n"),
    "titled": "Checked by Ada, Monday\n\n" + PLAIN + ",,\n",
    "other case": PLAIN.replace("file,index,label", "File,INDEX, Label ").replace("pulses", "Pulses"),
    "Windows paths": PLAIN.replace("pulses", "C:\\data\\pulses"),
    "decimal indices": PLAIN.replace(",12,", ",12.0,"),
    "pasted": PLAIN.replace("r A", "r\u00a0A").replace("é", "e\u0301"),
}


@pytest.fixture
def dataset(workspace, tmp_path):
    return pulses(workspace, tmp_path)


def labels(dataset):
    return dataset.frame()["label"].dropna().to_dict()


@pytest.mark.parametrize("way", SAVED)
def test_a_label_file_means_the_same_however_it_was_saved(dataset, tmp_path, way):
    assert dataset.import_labels(written(tmp_path, SAVED[way])).changed == 2
    assert labels(dataset) == {0: "Radar A", 12: "Météo"}


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_export_then_import_changes_no_label(dataset, tmp_path, name):
    for number, text in enumerate(AWKWARD):
        dataset.editor.label(np.array([number]), text)
    dataset.editor.tag(np.array([1]), "=tag")
    before = dataset.frame()
    dataset.export(tmp_path / name)
    said = dataset.import_labels(tmp_path / name)
    assert (said.changed, said.unchanged, said.unmatched) == (0, len(AWKWARD), [])
    assert dataset.frame().equals(before)
    dataset.editor.label(np.arange(len(AWKWARD)), None)
    dataset.import_labels(tmp_path / name)
    assert list(labels(dataset).values()) == AWKWARD


def test_rows_that_match_nothing_are_named_and_one_undo_takes_all_back(dataset, tmp_path):
    said = dataset.import_labels(written(tmp_path, PLAIN + "other.csv,1,x\n"))
    assert (said.changed, said.unmatched) == (2, ["other.csv"])
    dataset.undo()
    assert labels(dataset) == {}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (PLAIN + "pulses.csv,0,Radar B\n", "both “Radar A” and “Radar B”"),
        (PLAIN + "pulses.csv,1.5,x\n", "'1.5' for pulses.csv is not a whole number"),
        (PLAIN.replace("label", "class"), "needs a column 'label'"),
        (PLAIN.replace("file", "what"), "needs a column 'item' or 'file'"),
        (PLAIN.replace("pulses", "other"), "None of its rows matches"),
    ],
)
def test_a_faulty_label_file_is_named_and_changes_nothing(dataset, tmp_path, text, cause):
    with pytest.raises(SigSiftError, match=f"^user.csv: .*{cause}"):
        dataset.import_labels(written(tmp_path, text))
    assert labels(dataset) == {}
