import os
import tomllib
from pathlib import Path

import pytest

from hookline.agents.codex import shell_env
from hookline.env.layout import loader_path
from hookline.errors import HooklineError
from hookline.install import plan
from tests.env.project import carry_out

TRUST = '[hooks.state."/x/hooks.json:stop:0:0"]\ntrusted_hash = "sha256:1"\n'
CONFIGS = {
    "plain": f'# 設定\nmodel = "m"  # why\n\n{TRUST}',
    "no last newline": 'model = "m"',
    "windows": f'\ufeffmodel = "m"\n{TRUST}'.replace("\n", "\r\n"),
    "policy": f'[shell_environment_policy]\ninherit = "core"\n\n{TRUST}',
    "own": f'[shell_environment_policy.set]\nBASH_ENV = "$HOME/mine.sh" # mine\nSHLVL = "3"\n\n{TRUST}',
    "inline": f'[shell_environment_policy]\nset = {{ A = "1" }}\n{TRUST}',
    "all inline": f'shell_environment_policy = {{ inherit = "all" }}\n{TRUST}',
    "dotted": f'shell_environment_policy.inherit = "all"\nmodel = "m"\nshell_environment_policy.set.A = "1"\n{TRUST}',
    "dotted without set": f'shell_environment_policy.inherit = "all"\nmodel = "m"\n{TRUST}',
    "spread": f'[shell_environment_policy]\ninherit = "all"\n{TRUST}[shell_environment_policy.set]\nA = "1"\n',
}


@pytest.fixture
def config(world, monkeypatch):
    for name in ("BASH_ENV", "ZDOTDIR", "SHELL"):
        monkeypatch.delenv(name, raising=False)
    return world.home / ".codex/config.toml"


def installation(world, config):
    return plan.effective(shell_env.install(str(config.parent), loader_path(world.places), os.environ))


def removal(world, config):
    return plan.effective(shell_env.uninstall(str(config.parent), loader_path(world.places)))


def wire(world, config):
    """Returns what Codex would add to a shell's environment."""
    carry_out(installation(world, config))
    return tomllib.loads(config.read_text("utf-8-sig"))["shell_environment_policy"]["set"]


@pytest.mark.parametrize("text", CONFIGS.values(), ids=CONFIGS)
def test_wiring_adds_only_its_settings_and_is_undone(world, config, text):
    world.write(config, text)
    assert os.path.isfile(wire(world, config)["BASH_ENV"])
    before, after = (tomllib.loads(each.removeprefix("\ufeff")) for each in (text, config.read_text()))
    assert after | {"shell_environment_policy": 0} == before | {"shell_environment_policy": 0}
    assert installation(world, config) == []
    carry_out(removal(world, config))
    assert config.read_bytes().decode() == text
    assert removal(world, config) == []


def test_what_codex_adds_afterwards_stays(world, config):
    wire(world, config)
    world.write(config, f"{config.read_text()}\n{TRUST}")
    carry_out(removal(world, config))
    assert config.read_text().strip() == TRUST.strip()


def test_removal_leaves_no_file_and_no_saved_value(world, config, project):
    wire(world, config)
    project.files({".env": "A=1\n"})
    assert project.out("echo $A") == "1"
    carry_out(removal(world, config) + plan.own_files_removed(world.places))
    folders = (config.parent, Path(project.loader).parent, Path(world.places.state, "env"))
    assert [path for folder in folders for path in folder.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("text", ["model = ", "shell_environment_policy = 1", b"a = '\xff'"])
def test_a_config_that_cannot_be_read_is_refused(world, config, text):
    world.write(config, text)
    with pytest.raises(HooklineError, match=r"config\.toml"):
        installation(world, config)


def test_a_filter_that_would_keep_the_loader_out_is_noted(world, config):
    assert shell_env.notes(str(config.parent), {}) == []
    world.write(config, '[shell_environment_policy]\ninclude_only = ["PATH", "bash_*", "SHLVL"]\n')
    assert "Add ZDOTDIR, HOOKLINE_* to it" in shell_env.notes(str(config.parent), {})[0]


@pytest.mark.parametrize("where", ["config", "environment"])
def test_the_users_bash_env_is_still_read_and_scripts_see_only_that(world, config, project, monkeypatch, where):
    world.write(world.home / "mine.sh", "mine() { echo mine; }\n")
    world.write(config, text := CONFIGS["own"] if where == "config" else CONFIGS["plain"])
    monkeypatch.setenv("BASH_ENV", "$HOME/mine.sh")
    project.files({"a/.env": "A=1\n", "script.sh": 'mine; cd a; echo "${A-none} $BASH_ENV ${ZDOTDIR-none}"\n'})
    command = 'mine; bash script.sh; cd a; echo "$A"'
    done = world.run("bash", "-euc", command, env=wire(world, config))
    assert (done.stdout, done.stderr) == ("mine\nmine\nnone $HOME/mine.sh none\n1\n", "")
    carry_out(removal(world, config))
    assert config.read_text() == text


@pytest.mark.tools
@pytest.mark.parametrize("flags", ["-c", "-lc"])
def test_zsh_reads_the_users_files_and_then_the_loader(world, config, project, flags):
    world.write(world.home / ".zshenv", "B=env\n")
    world.write(world.home / ".zprofile", "export A=profile\n")
    project.files({".env": "A=0\n", "a/.env": "A=1\n"})
    done = world.run("zsh", flags, 'echo $A; cd a; echo "$A $B ${ZDOTDIR-none}"; trap', env=wire(world, config))
    assert (done.stdout, done.stderr) == ("0\n1 env none\n", "")
