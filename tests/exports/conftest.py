import pytest

from tests.exports.datasets import Notes, emitters, survey, table


@pytest.fixture
def rows(tmp_path):
    """A table of 40 rows in two clusters, with no labels."""
    return table(tmp_path)


@pytest.fixture(scope="session")
def folds(tmp_path_factory):
    """Named with awkward labels. Tests must not change it."""
    return survey(tmp_path_factory.mktemp("survey"))


@pytest.fixture(scope="session")
def bursts(tmp_path_factory):
    """Named as planted. Tests must not change it."""
    return emitters(tmp_path_factory.mktemp("emitters"))


@pytest.fixture
def notes():
    return Notes()
