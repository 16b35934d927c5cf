import signal

import pytest
from hypothesis import settings

from tests.support.world import World

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_configure():
    """A shell starts a background job, such as `scripts/test &`, with these ignored, and children inherit that."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGQUIT, signal.SIG_DFL)


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    yield world
    world.close()


@pytest.fixture(params=["claude", "codex"])
def agent(request):
    return request.param


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """A test that cannot run has not passed: the markers choose which tests run, and none of those may skip."""
    report = yield
    if report.skipped:
        report.outcome = "failed"
    return report
