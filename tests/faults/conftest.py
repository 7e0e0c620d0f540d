import pytest

from tests.faults.scenes import Scene
from tests.faults.shortages import fillable


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    return Scene(tmp_path_factory.mktemp("scene"))


@pytest.fixture
def disk(tmp_path):
    with fillable(tmp_path / "disk") as disk:
        yield disk
