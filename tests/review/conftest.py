import pytest

from tests.support.reviewing import cast, open_study


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def study():
    return open_study()


@pytest.fixture
def first(study):
    return cast(study)[0]


@pytest.fixture
def second(study):
    return cast(study)[1]
