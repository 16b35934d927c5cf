import pytest

from tests.reports.stored import Stored


@pytest.fixture
def stored(world):
    stored = Stored(world)
    yield stored
    stored.journal.close()
