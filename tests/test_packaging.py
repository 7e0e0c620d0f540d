import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


def test_requirements_pin_every_dependency_within_its_range():
    lines = (ROOT / "requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if "==" in line)
    declared = [
        Requirement(each)
        for each in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ]
    assert set(pins) == {each.name for each in declared}
    assert all(pins[each.name] in each.specifier for each in declared)


def test_the_wheel_holds_one_package_with_the_app_inside(tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True
    )
    names = zipfile.ZipFile(next(tmp_path.glob("*.whl"))).namelist()
    assert {name.split("/")[0] for name in names if ".dist-info" not in name} == {"sigsift"}
    inside = {"app.py", "pages/explore.py", "assets/explore.js", ".streamlit/config.toml"}
    assert {f"sigsift/_app/{name}" for name in inside} <= set(names)
    assert not [name for name in names if name.endswith(".pyc")]
