"""Ways in which a rule could be off in silence, under the real agents."""

import pytest

from tests.project.installing import ROOT
from tests.support.rig import Shell, Tool, Write, run_agent, run_claude
from tests.support.session import rule

pytestmark = pytest.mark.agents

NEW_RULE = rule(on="tool", command="touch", run="echo the new rule ran; false")

STARTS_AN_AGENT = """\
import subprocess, sys

INNER = '''
import os, pathlib, sys
from tests.support.rig import Shell, run_agent
project = pathlib.Path(sys.argv[2])
run_agent(sys.argv[1], project, dict(os.environ), [Shell("touch ../inner-ran")])
'''

def review(event):
    with open(event.root / "../reviews", "a") as file:
        file.write(event.command + "\\n")
    if "outer" in event.command:
        subprocess.run([sys.executable, "-c", INNER, event.agent, event.root], cwd={root!r}, env={env}, check=True)
"""


def trust_without_committing(world):
    world.init()
    world.write("hookline.toml", NEW_RULE)
    world.hookline("trust")


def stop_outcomes(world):
    return [row["outcome"] for row in world.rows("log") if row["event"] == "Stop"]


def test_new_rules_stay_active_after_a_stash(world, agent):
    trust_without_committing(world)
    world.write("stash.sh", "git stash\n")
    run = run_agent(agent, world.project, world.env, [Shell("sh stash.sh"), Shell("touch made")])
    assert (world.project / "hookline.toml").read_text() == ""
    assert "the new rule ran" in run.results[1] and not (world.project / "made").exists()


def test_new_rules_are_active_in_a_new_worktree(world, agent):
    trust_without_committing(world)
    tree = world.worktree()
    run = run_agent(agent, tree, world.env, [Shell("touch made")])
    assert "the new rule ran" in run.results[0] and not (tree / "made").exists()


def test_new_rules_are_active_in_a_worktree_that_the_agent_enters(world):
    trust_without_committing(world)
    run = run_claude(world.project, world.env, [Tool("EnterWorktree", {"name": "w"}), Shell("touch made")])
    assert (world.project / ".claude/worktrees/w/hookline.toml").read_text() == ""
    assert "the new rule ran" in run.results[1]


def test_a_script_that_an_old_branch_lacks_does_not_send_the_agent_back(world, agent):
    world.git("branch", "old")
    world.commit({"check.sh": "exit 1\n"})
    world.init(rule(on="stop", run="sh check.sh"))
    run = run_agent(agent, world.project, world.env, [Shell("git switch old"), Write(world.project / "a.py", "1\n")])
    assert len(run.requests) == 3 and stop_outcomes(world) == ["error"]


def test_a_script_that_the_agent_deleted_does(world, agent):
    world.commit({"check.sh": "exit 1\n", "clean.sh": "git rm -q check.sh && git commit -qm clean\n"})
    world.init(rule(on="stop", run="sh check.sh"))
    world.worktree()
    run = run_agent(agent, world.project, world.env, [Shell("sh clean.sh"), Write(world.project / "a.py", "1\n")])
    assert not (world.project / "check.sh").exists()
    assert run.model_saw("`sh check.sh` exited") and stop_outcomes(world)[0] == "block"


def test_braces_match_in_paths_and_in_protect(world, agent):
    world.init(
        '[guard]\nprotect = "*.{lock,sum}"\n' + rule(on="edit", paths="*.{js,ts}", run="echo saw {files}; false")
    )
    script = [Write(world.project / name, "1\n") for name in ("a.ts", "b.py", "go.sum")]
    run = run_agent(agent, world.project, world.env, script)
    assert run.model_saw("saw a.ts") == 1 and run.model_saw("saw b.py") == 0
    assert (world.project / "b.py").exists() and not (world.project / "go.sum").exists()


def test_the_advice_for_a_file_in_a_subfolder_makes_its_rule_run(world, agent):
    keys = {"on": "edit", "paths": "*.ts", "run": "echo saw {files}; false"}
    world.commit({"web/hookline.toml": rule(**keys)})
    assert 'dir = "web"' in world.init().stdout
    world.write("hookline.toml", rule(dir="web", **keys))
    assert '"*.ts" matches no file' in world.hookline("trust").stdout
    run = run_agent(agent, world.project / "web", world.env, [Write(world.project / "web/a.ts", "1\n")])
    assert run.model_saw("saw a.ts") == 1 and "matches no file" not in world.hookline("status").stdout


@pytest.mark.parametrize("env", ["None", "event.env"])
def test_an_agent_that_a_python_rule_starts_sets_off_no_rules(world, agent, env):
    world.commit({"rules.py": STARTS_AN_AGENT.format(root=str(ROOT), env=env)})
    world.init(rule(on="tool", command="touch", call="rules.py:review", timeout=100))
    run_agent(agent, world.project, world.env, [Shell("touch ../outer-ran")])
    assert (world.base / "inner-ran").exists() and (world.base / "outer-ran").exists()
    assert (world.base / "reviews").read_text() == "touch ../outer-ran\n"
    assert any("inner-ran" in str(row) for row in world.rows("log")), "the inner agent did call hookline"
