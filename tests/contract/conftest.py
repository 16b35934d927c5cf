import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import hookline
from tests.contract.every_player import PLAYERS


@pytest.fixture(scope="session")
def python(tmp_path_factory):
    """A Python with a copy of hookline, to which the made-up agent's folder was added."""
    venv = tmp_path_factory.mktemp("contract") / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    packages = next(venv.glob("lib/*/site-packages"))
    shutil.copytree(Path(hookline.__file__).parent, packages / "hookline")
    shutil.copytree(Path(__file__).parent / "madeup", packages / "hookline/agents/madeup")
    (packages / "libraries.pth").write_text("\n".join(path for path in sys.path if path.endswith("-packages")))
    return venv / "bin/python"


class Project:
    def __init__(self, world, python, agent):
        self.world, self.python, self.agent = world, python, agent

    def hookline(self, *args, **options):
        return self.world.run(self.python, "-P", "-m", "hookline", *args, **options)

    def rows(self, *args):
        return [json.loads(line) for line in self.hookline(*args, "--json").stdout.splitlines()]

    def player(self, cwd=None):
        return PLAYERS[self.agent](self.world, cwd)

    def init(self, config=""):
        """Set hookline up for the agent alone, and begin a session."""
        self.world.commit({"hookline.toml": config})
        self.hookline("init", "--agent", self.agent)
        return self.player().begin()


@pytest.fixture(params=list(PLAYERS))
def project(request, world, python):
    return Project(world, python, request.param)
