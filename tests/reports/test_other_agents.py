"""The commands that look back, for an agent with no inspector and for one that hookline does not know at all."""

import json
import sys

import pytest

from hookline.reports.log import follow
from hookline.storage import queries

# It has other names than the built-in agents for its events and its shell.
WITH_PLAIN_AGENT = """
from hookline.agents import AGENTS
from hookline.agents.codex.protocol import Codex
from hookline.agents.hookjson.events import JsonEventSpec, by_name
from hookline.model.event import EventKind

class Plain(Codex):
    name, title, shell_tools = "plain", "Plain", ("run",)
    events = by_name(
        JsonEventSpec("hello", EventKind.SESSION_START),
        JsonEventSpec("typed", EventKind.PROMPT),
        JsonEventSpec("will_run", EventKind.BEFORE_TOOL),
        JsonEventSpec("has_run", EventKind.AFTER_TOOL),
    )

    def inspector(self):
        return None

AGENTS["plain"] = Plain()
from hookline.cli.group import hookline
hookline()
"""
EVENTS = {"SessionStart": "hello", "UserPromptSubmit": "typed", "PreToolUse": "will_run", "PostToolUse": "has_run"}


def run(world, *args, **options):
    return world.run(sys.executable, "-c", WITH_PLAIN_AGENT, *args, **options)


def rows(world, *args):
    return [json.loads(line) for line in run(world, *args, "--json").stdout.splitlines()]


def record_session(world, stored, agent):
    world.write("NOTES.md", "x")
    stored.event("SessionStart.startup")
    stored.load("NOTES.md")
    stored.event("SessionStart.compact")
    stored.event("UserPromptSubmit")
    for command in ("echo private-one", "echo private-two"):
        stored.call(command, tool_use_id="used-twice")
    for old, new in EVENTS.items():
        stored.journal.query("UPDATE events SET event = ? WHERE event = ?", new, old)
    stored.journal.query("UPDATE events SET agent = ?, tool = replace(tool, 'Bash', 'run')", agent)


@pytest.fixture(params=["plain", "unheard-of"])
def other(request, world, stored):
    record_session(world, stored, request.param)
    return request.param


def test_log_keeps_calls_apart(world, other):
    calls = [(row["agent"], row["command"], row["events"]) for row in rows(world, "log") if row["tool"]]
    assert calls == [(other, f"echo private-{number}", ["will_run", "has_run"]) for number in ("one", "two")]


def test_export_sends_no_command(world, other):
    exported = run(world, "export").stdout
    assert exported.count(f'"agent": "{other}"') == 8 and "private" not in exported


def test_the_page_and_the_other_views_work(world, other):
    page = run(world, "report", "-o", "-").stdout
    assert f'<option value="{other}">' in page and "echo private-two" in page
    assert [(row["agent"], row["path"]) for row in rows(world, "instructions")] == [
        (other, f"{world.project}/NOTES.md")
    ]
    assert "NOTES.md" in [row["path"] for row in rows(world, "changes")]
    assert "No transcript was found" in run(world, "loops").stdout


def test_following_an_unknown_agent(world, stored):
    record_session(world, stored, "unheard-of")
    assert len(next(follow(stored.journal, queries.Filter(), 0))) == 6


def test_views_go_by_the_kind_of_an_event(world, stored):
    record_session(world, stored, "plain")
    assert [row["reloaded"] for row in rows(world, "instructions")] == [False]
    assert run(world, "report", "-o", "-").stdout.count('"kind":"prompt"') == 1


def test_try_and_doctor_say_what_they_cannot_do(world):
    tried = run(world, "try", "bash", "ls", "--agent", "plain", check=False)
    assert tried.returncode == 1 and "cannot simulate Plain" in tried.stderr
    checked = run(world, "doctor", "--agent", "plain", check=False)
    assert checked.returncode == 1 and "cannot check hooks written for Plain" in checked.stderr
    assert "No hook matches" in run(world, "try", "bash", "ls").stdout
    assert "No faults found" in run(world, "doctor").stdout
