import os
from pathlib import Path

import pytest
from hypothesis import settings

from sigsift import Workspace
from tests.pictures import QUICK, write_pictures

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

REAL_DATA = Path(os.environ.get("SIGSIFT_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public files, which is not part of the project."""
    if not REAL_DATA.is_dir():
        pytest.skip("the public test files are absent; SIGSIFT_TEST_DATA names their folder")
    return REAL_DATA


@pytest.fixture
def workspace(tmp_path):
    return Workspace(tmp_path / "workspace", author="ada")


@pytest.fixture
def pictures(workspace, tmp_path):
    """An analysed dataset: items 0 to 11 are blobs and 12 to 23 stripes, in two clusters."""
    folder = write_pictures(tmp_path / "pictures")
    return workspace.run("pictures", folder, clusters="kmeans", settings={"clusters.k": 2}, **QUICK)
