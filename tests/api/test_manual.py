import re
import runpy
from pathlib import Path

import pandas as pd

from sigsift.progress import Context
from sigsift.simulate.survey import write_survey

ROOT = Path(__file__).parents[2]


def test_the_python_example_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "observations").mkdir()
    write_survey(tmp_path / "observations", Context(), 8, (8, 16, 32))
    example = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "commands.md").read_text("utf-8"), re.S)[0]
    (tmp_path / "example.py").write_text(example)
    names = runpy.run_path("example.py")
    assert names["zapped"].shape == (8, 16)
    assert pd.read_csv("labels.csv")["label"].count() == len(names["table"]) > 0


def test_every_link_in_the_manual_leads_to_a_file_and_every_page_is_listed():
    pages = sorted((ROOT / "docs").glob("*.md"))
    links = {
        page: {
            (page.parent / link).resolve()
            for link in re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text("utf-8"))
        }
        for page in [ROOT / "README.md", *pages]
    }
    assert [target for targets in links.values() for target in targets if not target.exists()] == []
    assert set(pages) <= links[ROOT / "README.md"]
