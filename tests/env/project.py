"""A trusted project with the loader installed, and the shells that an agent would start in it."""

import os
import shutil
import sys
import sysconfig
from pathlib import Path
from shlex import quote

import hookline
from hookline.config import store
from hookline.env import cache
from hookline.env.layout import loader_path
from hookline.install import plan
from hookline.system import files

DOTENV = "[env]\ndotenv = true\n"
# Such as the path of a bash 3.2, which is the one that macOS has.
BASH = os.environ.get("HOOKLINE_TEST_BASH", "bash")


def carry_out(changes):
    for path, content in changes:
        files.remove(path) if content is None else files.replace(path, content)


def program(world, path, output):
    path = world.write(path, f"#!/bin/sh\necho {quote(output)}\n")
    path.chmod(0o755)
    return path


def nvm_node(world, version):
    return program(world, world.home / f".nvm/versions/node/v{version}/bin/node", f"v{version}")


def virtualenv(world, path, version="3.12.4"):
    world.write(Path(path, "pyvenv.cfg"), f"home = /usr/bin\nversion = {version}\n")
    program(world, Path(path, "bin/python"), f"python of {path}")
    return world.project / path


def activated(world, virtualenv):
    """What `source bin/activate` leaves in the environment."""
    return {"VIRTUAL_ENV": str(virtualenv), "PATH": f"{virtualenv}/bin:{world.env['PATH']}"}


def without_interpreter(world, path):
    """A virtualenv after its Python was uninstalled. Its scripts are still there, and cannot start."""
    folder = virtualenv(world, path)
    (folder / "bin/python").unlink()
    (folder / "bin/python").symlink_to(world.base / "uninstalled/python3.12")
    world.write(folder / "bin/pytest", f"#!{folder}/bin/python\n").chmod(0o755)
    return folder


def init_from_a_copy(world):
    """Run `init` from an installation of its own. Returns a function that does to it what `pipx reinstall` does.

    The interpreter keeps its path, and the package moves to the folder of a newer Python.
    """
    venv = world.base / "pipx"
    world.run(sys.executable, "-m", "venv", "--without-pip", venv)
    [site] = venv.glob("lib/*/site-packages")
    shutil.copytree(Path(hookline.__file__).parent, venv / "older/hookline")
    world.write(site / "paths.pth", f"{venv}/older\n{venv}/newer\n{sysconfig.get_path('purelib')}\n")
    world.run(venv / "bin/python", "-m", "hookline", "init", "--agent", "claude", "--agent", "codex")
    return lambda: (venv / "older").rename(venv / "newer")


def with_tools(world):
    """Put direnv and mise on the world's PATH, and nothing else that stands beside them."""
    (world.base / "tools").mkdir()
    for name in ("direnv", "mise"):
        assert shutil.which(name), f"{name} is not on PATH"
        (world.base / "tools" / name).symlink_to(shutil.which(name))
    world.env |= {"PATH": f"{world.base}/tools:{world.env['PATH']}", "MISE_OFFLINE": "1"}


class Project:
    def __init__(self, world, shell="bash"):
        self.world, self.shell = world, BASH if shell == "bash" else shell
        self.loader = loader_path(world.places)
        carry_out(change for change in plan.own_files(world.places) if change.path == self.loader)
        self.trust(DOTENV)

    def trust(self, config, pauses=()):
        world, version = self.world, {"hookline.toml": store.digest(config.encode())}
        world.write("hookline.toml", config)
        world.write(f"{store.copy_of(world.places, version)}/hookline.toml", config)
        store.save(world.places, store.Clone(str(world.project), ("claude", "codex"), False, (version,), pauses))

    def files(self, texts):
        for path, text in texts.items():
            self.world.write(path, text)

    def run(self, command, before="", **options):
        """As Claude Code does it: the user's functions, the env file, and the command."""
        return self.world.run(self.shell, "-c", f"{before}\n. {quote(self.loader)}\neval {quote(command)}", **options)

    def out(self, command, **options):
        done = self.run(command, **options)
        assert done.stderr == ""
        return done.stdout.removesuffix("\n")

    def is_warm(self, command="true", **options):
        """Whether the loader does without Python."""
        mark = self.world.tmp / "started"
        spy = self.world.write(self.world.tmp / "spy", f"#!/bin/sh\n: > {quote(str(mark))}\n")
        spy.chmod(0o755)
        loader = Path(self.loader).read_text()
        spied = loader.replace("__hookline_home=", f"__hookline_python={quote(str(spy))}\n__hookline_home=")
        Path(self.loader).write_text(spied)
        self.run(command, **options)
        Path(self.loader).write_text(loader)
        started = mark.exists()
        files.remove(str(mark))
        return not started

    def problems(self, cwd="", **options):
        """Those of the environment that a shell gets there."""
        self.run("true", cwd=cwd, **options)
        return cache._read(cache.path_of(self.world.places, os.path.normpath(self.world.project / cwd))).problems
