"""The package as users get it: built, installed outside the checkout, and started by its own name."""

import shutil
import sys
from pathlib import Path

import pytest

from hookline.cli.group import COMMANDS
from tests.project.installing import ROOT, copy_of_source, pip_environment


def test_the_demo_shows_every_feature_and_leaves_nothing(world):
    shown = world.hookline("demo").stdout
    for words in (
        "結論から",
        "hookline guard (git)",
        "frozen until Monday",
        'rule "no-tabs" failed',
        'rule "changelog"',
        "to the model: hookline history: this call deleted",
        "to the user: hookline history: this call deleted",
        "$ cat notes.md\nThe only copy of an idea.",
        "API_URL",
        "matcher",
    ):
        assert words in shown.split("$ hookline init")[1]
    assert list(world.tmp.iterdir()) == [] and [path.name for path in world.home.iterdir()] == [".gitconfig"]
    assert str(world.tmp) not in world.run("ps", "-eww", "-o", "args=").stdout


@pytest.mark.index
@pytest.mark.timeout(900)
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_the_cloud_recipe_installs_it_from_a_wheel_or_a_git_url(world, source):
    env = pip_environment(world)
    copy = copy_of_source(world)
    if source == "wheel":
        world.run(sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "-w", world.base, copy, env=env, timeout=300)
        address = str(next(world.base.glob("hookline-*.whl")))
    else:
        for arguments in (("init", "-q"), ("add", "-A"), ("commit", "-qm", "source")):
            world.git(*arguments, cwd=copy)
        address = f"git+{copy.as_uri()}"
    world.run(
        ROOT / "examples/cloud-session/scripts/set-up-hookline.sh", env=env | {"HOOKLINE_SOURCE": address}, timeout=600
    )
    shutil.rmtree(copy)

    assert world.before_shell("git reset --hard").decision == "block"
    installed = world.home / ".hookline-venv/bin/hookline"
    assert "hookline guard (git)" in world.run(installed, "demo").stdout
    world.run(installed, "report", "--output", world.tmp / "report.html")
    assert list(installed.parents[1].glob("lib/*/site-packages/hookline/py.typed"))


def test_help_and_completion_know_every_command(world):
    listed = world.hookline("--help").stdout
    assert all(f"  {name} " in listed for name in COMMANDS)
    assert 'Did you mean "status"?' in world.hookline("stauts", check=False).stderr
    script = world.hookline("completion", "bash").stdout
    ask = 'COMP_WORDS=(hookline un); COMP_CWORD=1; _hookline_completion hookline; echo "${COMPREPLY[@]}"'
    path = f"{Path(sys.executable).parent}:{world.env['PATH']}"
    assert world.run("bash", "-c", script + ask, env={"PATH": path}).stdout.strip() == "uninstall undo"
