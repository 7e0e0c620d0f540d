import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("seeded")

REAL_DATA = Path(os.environ.get("SIGSIFT_TEST_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def real_data():
    """The folder of public files, which is not part of the project."""
    if not REAL_DATA.is_dir():
        pytest.skip("the public test files are absent; SIGSIFT_TEST_DATA names their folder")
    return REAL_DATA
