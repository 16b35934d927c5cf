import os

import pytest

from hookline.env.model import overrides
from hookline.env.resolve import resolve
from tests.env.project import Project


@pytest.fixture
def project(world):
    return Project(world)


@pytest.fixture(params=["bash", pytest.param("zsh", marks=pytest.mark.tools)])
def each_shell(world, request):
    return Project(world, request.param)


@pytest.fixture
def resolved(project, monkeypatch):
    """Work a folder's environment out in this process. Gives the new values, and the problems."""
    world = project.world

    def call(folder="", **variables):
        with monkeypatch.context() as patch:
            patch.setattr(os, "environ", world.env | variables)
            environment = resolve(world.places, os.path.normpath(world.project / folder))
            return overrides(environment.changes, os.environ), environment.problems

    return call
