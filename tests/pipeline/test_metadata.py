import pytest

from sigsift import SigSiftError
from sigsift.pipeline.metadata import truth
from tests.tables import ROWS, pulses, written


@pytest.fixture
def dataset(workspace, tmp_path):
    return pulses(workspace, tmp_path)


def test_a_table_joins_by_file_and_index_and_cannot_pose_as_labels(dataset, tmp_path):
    text = "Log\n\nFile;Index;gain;label\npulses.csv;3;1.200,5;x\npulses.csv;1;-3,25;y\n"
    assert dataset.join(written(tmp_path, text)) == 2
    frame = dataset.frame()
    assert frame["gain"].dropna().to_dict() == {1: -3.25, 3: 1200.5}
    assert frame["label"].isna().all()
    assert frame.loc[3, "label_data"] == "x"


def test_a_table_joins_by_the_one_column_that_it_shares(dataset, tmp_path):
    assert dataset.join(written(tmp_path, "Site,height\nS1,40\nS0,12\nS9,0\n")) == ROWS
    assert dataset.frame()["height"].tolist() == [12, 40] * (ROWS // 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("site,height\nS1,40\nS1,41\n", "several different rows"),
        ("place,height\nS1,40\n", "0 in common"),
        ("site,height\nT1,40\n", "None of its values of 'site'"),
    ],
)
def test_a_join_that_is_unclear_is_refused(dataset, tmp_path, text, cause):
    with pytest.raises(SigSiftError, match=cause):
        dataset.join(written(tmp_path, text))


def test_truth_is_read_like_labels_and_stays_hidden(dataset, tmp_path):
    assert dataset.import_truth(written(tmp_path, "file,index,Label\npulses.csv,2,'-3 dB\n")) == 1
    assert truth(dataset.stored).dropna().to_dict() == {2: "-3 dB"}
    assert "-3 dB" not in dataset.frame().to_csv()
    with pytest.raises(SigSiftError, match="needs a column 'label'"):
        dataset.import_truth(written(tmp_path, "file,class\npulses.csv,a\n"))
