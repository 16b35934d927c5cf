import pytest

from tests.guard.project import Judge, add_git_work, furnish
from tests.support.world import World


@pytest.fixture(scope="session")
def judge(tmp_path_factory):
    """Judges commands in one shared project, which no test may change."""
    world = add_git_work(furnish(World(tmp_path_factory.mktemp("guard"))))
    (world.project / "link-to-documents").symlink_to(world.home / "Documents")
    (world.project / "link-to-env").symlink_to(".env")
    return Judge(world)


@pytest.fixture
def project(world):
    return furnish(world)
