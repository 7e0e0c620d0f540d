import pandas as pd
import pytest
from click.testing import CliRunner

from sigsift.cli import main
from tests.model_files import write_rows


@pytest.mark.parametrize("model", ["blobs", "./saved/blobs"])
def test_a_model_goes_by_name_or_by_path(tmp_path, monkeypatch, model):
    def sigsift(line):
        return CliRunner().invoke(main, f"{line} -w workspace", catch_exceptions=False)

    monkeypatch.chdir(tmp_path)
    (tmp_path / "inbox").mkdir()
    write_rows(tmp_path / "old.csv", {"a": (0, 0), "b": (5, 0)})
    write_rows(tmp_path / "inbox" / "new.csv", {"a": (0, 0), "c": (0, 9)}, 5, labelled=False)
    sigsift("run old old.csv --map pca")
    assert "There is no model" in sigsift(f"apply {model} old").stderr
    assert "40 of 40 held-out items right" in sigsift(f"train old {model}").stdout
    assert sigsift(f"watch inbox --model {model} --once --settle 0").stdout == "new.csv\ta (5), unknown (5)\n"
    assert "5 items identified, 5 unknown" in sigsift(f"apply {model} inbox").stdout
    sigsift("export inbox out.csv")
    assert pd.read_csv("out.csv")["unknown"].tolist() == [False] * 5 + [True] * 5
