import json
import re
from pathlib import Path

import pytest


@pytest.mark.parametrize("resident", [True, False])
def test_an_unknown_agent_is_told_that_no_rule_ran(world, resident):
    world.init()
    if resident:
        world.warm()
    env = {"HOOKLINE_RESIDENT": "1" if resident else "0"}
    done = world.run(world.places.launcher, "future", "BeforeTool", stdin="{}", env=env, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert "does not know the agent 'future'" in done.stderr


@pytest.mark.parametrize(
    ("agent", "payload", "decision", "warned"),
    [
        ("claude", "PreToolUse.Bash", "ask", True),
        ("claude", "PreToolUse.Write", "ask", True),
        ("claude", "PreSkillShellCommand", "ask", True),
        ("claude", "PreToolUse.Read", "pass", True),
        ("claude", "UserPromptSubmit", "pass", True),
        ("claude", "PostToolUse.Bash", "pass", True),
        ("codex", "PreToolUse", "pass", True),
        ("codex", "SessionStart", "pass", True),
    ],
)
def test_without_python_each_agent_is_answered_in_its_own_format(world, agent, payload, decision, warned):
    world.init()
    point_at_a_missing_python(world)
    reply = world.fire(agent, payload)
    assert (reply.status, reply.decision, reply.stderr) == (0, decision, "")
    assert (world.places.crash_log in json.loads(reply.stdout or "{}").get("systemMessage", "")) == warned


def point_at_a_missing_python(world):
    launcher = Path(world.places.launcher)
    launcher.write_text(re.sub(r"(?m)^hl_python=\S+", "hl_python=/nonexistent/python", launcher.read_text()))
