import json
import subprocess
import sys

import pandas as pd
import pytest
from click.testing import CliRunner

from sigsift.cli import COMMANDS, main
from sigsift.pipeline.metadata import EXPORT_COLUMNS
from sigsift.progress import Context
from sigsift.simulate.survey import write_survey


@pytest.fixture
def sigsift(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SIGSIFT_WORKSPACE", str(tmp_path / "workspace"))
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)


def test_archives_go_from_files_to_exported_labels(sigsift, tmp_path):
    (tmp_path / "survey").mkdir()
    first = write_survey(tmp_path / "survey", Context(), 8, (8, 16, 32))[0].file
    facts = json.loads(sigsift(f"inspect survey/{first} --json").stdout)
    assert (facts["kind"], facts["shape"], len(facts["profile"])) == ("fold", [8, 16, 32], 32)
    assert "8 items" in sigsift("run night survey").stderr
    (tmp_path / "labels.csv").write_text(f"file,label\n{first},=1+1\n")
    assert "Imported 1 label" in sigsift("label night labels.csv").stderr
    assert sigsift("export night out.parquet").exit_code == 0
    frame = pd.read_parquet("out.parquet")
    assert tuple(frame.columns[: len(EXPORT_COLUMNS)]) == EXPORT_COLUMNS
    assert frame.loc[0, ["file", "label", "origin"]].tolist() == [first, "=1+1", "imported"]
    assert sigsift("list").stdout == "night\tfold\t8 items\t1 labelled\n"
    assert "--overwrite" in sigsift("export night out.parquet").stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run d nowhere", "nowhere: There is no such file"),
        ("run d", "There is no dataset 'd'"),
        ("export d out.csv", "There is no dataset 'd'"),
        ("inspect nowhere.fits", "nowhere.fits: It cannot be opened"),
        ("run d . --set seed", "KEY=VALUE"),
    ],
)
def test_a_failure_is_a_plain_message(sigsift, line, message):
    result = sigsift(line)
    assert result.exit_code != 0
    assert message in result.stderr


def test_help_lists_every_command_without_loading_heavy_libraries():
    result = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "sigsift", "--help"], capture_output=True, text=True
    )
    assert all(f"\n  {name} " in result.stdout for name in COMMANDS.names)
    loaded = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert not loaded & {"torch", "umap", "pandas", "sklearn", "scipy", "astropy", "streamlit"}
