"""OpenCode's adapter on captured hook arguments, and its installation."""

import json

import pytest

from hookline.agents import AGENTS
from hookline.agents.base import BadPayload
from hookline.model.answer import Answer
from hookline.model.event import EventKind
from hookline.model.tools import FileEdit, OtherCall, SearchCall
from tests.support.world import captured

OPENCODE = AGENTS["opencode"]
ROOT = "/home/user/project"
PLUGIN = ".config/opencode/plugins/hookline.js"


def parse(event, fields=None, **more):
    payload = {"directory": ROOT, "session": "own", "lineage": ["own"]} | (fields or {}) | more
    return OPENCODE.parse(event, json.dumps(payload).encode(), {})


def call(when, name, **more):
    return parse(f"tool.execute.{when}", captured("opencode", f"tool.execute.{when}.{name}"), **more)


def render(event, answer):
    return json.loads(OPENCODE.render(event, answer).text or "{}")


def test_each_tool_has_its_neutral_form():
    assert call("before", "bash").command == "echo hi"
    assert call("before", "edit").edits == call("before", "write").edits == (f"{ROOT}/a.txt",)
    assert call("before", "apply_patch").call.edits == (FileEdit(f"{ROOT}/b.txt", replaces=True),)
    assert call("before", "read").reads == (f"{ROOT}/sub/keep",)
    assert isinstance(call("before", "grep").call, SearchCall) and isinstance(call("before", "task").call, OtherCall)


def test_a_command_runs_in_its_own_directory():
    event = call("before", "bash.directory")
    assert (event.cwd, event.project_dir) == (f"{ROOT}/sub", ROOT)


def test_only_a_known_servers_tool_is_an_mcp_tool():
    assert call("before", "demo_ping", servers=["other", "demo"]).call.mcp_tool == "ping"
    assert call("before", "demo_ping", servers=["other"]).call.mcp_tool == ""


def test_a_calls_end_has_its_id_its_failure_and_its_output():
    before, after = call("before", "bash"), call("after", "bash")
    assert (after.call, after.failed, after.output) == (before.call, False, ("hi\n",))
    assert call("after", "bash.failed").failed and not call("after", "write").failed
    error = parse("tool.error", captured("opencode", "event.message.part.updated.tool-error")["properties"])
    assert error.failed and error.reads == (f"{ROOT}/missing",) and error.output[0].startswith("File not found")


def test_an_mcp_result_keeps_its_shape_when_it_is_replaced():
    event = call("after", "demo_ping")
    hidden = tuple(text.replace("pong", "[hidden]") for text in event.output)
    assert render(event, Answer(output=hidden)) == {"result": {"content": [{"type": "text", "text": "[hidden]"}]}}


def test_a_subagents_events_belong_to_the_session_at_the_top():
    below = {"lineage": ["own", "middle", "top"]}
    event = call("before", "bash.in-subagent", **below)
    assert (event.session, event.subagent) == ("top", "own")
    kinds = [parse(name, below).kind for name in ("session.start", "chat.message", "session.idle", "session.end")]
    assert kinds == [EventKind.SUBAGENT_START, EventKind.OTHER, EventKind.SUBAGENT_STOP, EventKind.OTHER]


def test_only_the_users_own_words_are_a_prompt():
    fields = captured("opencode", "chat.message")
    fields["output"]["parts"].append({"type": "text", "text": "added", "synthetic": True})
    assert parse("chat.message", fields).prompt == "go"
    assert parse("chat.message", fields, lineage=["own", "top"]).prompt is None
    assert parse("chat.message", fields, lineage=[]).prompt is None
    del fields["output"]["parts"][0]
    assert parse("chat.message", fields).prompt is None


@pytest.mark.parametrize(
    ("turn", "kind"),
    [
        ({"finish": "stop"}, EventKind.STOP),
        ({"finish": "length"}, EventKind.STOP),
        ({"finish": "stop", "error": "ContextOverflowError"}, EventKind.STOP),
        ({"finish": "stop", "error": "MessageAbortedError"}, EventKind.INTERRUPT),
        ({"finish": "tool-calls"}, EventKind.INTERRUPT),
        ({}, EventKind.INTERRUPT),
        ({"error": "APIError"}, EventKind.STOP_ON_ERROR),
    ],
)
def test_only_a_finished_turn_is_a_stop(turn, kind):
    assert parse("session.idle", turn=turn).kind is kind


def test_a_failed_stop_rule_starts_a_turn_only_where_one_can_follow():
    failed, turn = Answer("block", "lint failed"), {"finish": "stop"}
    assert render(parse("session.idle", turn=turn), failed) == {"prompt": "lint failed", "message": "lint failed"}
    unattended = render(parse("session.idle", turn=turn, unattended=True), failed)
    assert list(unattended) == ["message"] and unattended["message"].endswith("lint failed")


def test_an_ask_is_a_block():
    assert render(call("before", "bash"), Answer("ask", "why")) == {"block": "why"}


def test_a_long_text_is_cut():
    context = render(call("after", "bash"), Answer(context="あ" * 20_000))["context"]
    assert len(context.encode()) <= 10_000 and context.endswith("cut to fit]")


@pytest.mark.parametrize("fields", [{}, {"input": []}, {"input": {"tool": "bash"}, "output": {"args": {"command": 1}}}])
def test_a_call_that_cannot_be_read_is_refused(fields):
    with pytest.raises(BadPayload):
        parse("tool.execute.before", fields)


def set_up_agents(world):
    return [row["name"] for row in world.rows("status") if row.get("wired")]


def test_a_plain_init_sets_it_up_only_for_a_user_who_has_it(world):
    world.hookline("init")
    assert set_up_agents(world) == ["claude", "codex"] and list(world.home.rglob("*opencode*")) == []
    world.hookline("uninstall")
    world.write(world.home / ".config/opencode/opencode.json", "{}")
    world.hookline("init")
    assert "opencode" in set_up_agents(world)


def test_status_reports_a_changed_plugin_and_init_repairs_it(world):
    world.hookline("init", "--agent", "opencode")
    plugin = world.home / PLUGIN
    plugin.write_text(plugin.read_text()[:500])
    assert set_up_agents(world) == [] and "broken plugin" in world.hookline("status").stdout
    world.hookline("init")
    assert set_up_agents(world) == ["opencode"]


def test_a_users_own_plugin_of_the_same_name_is_left_alone(world):
    plugin = world.write(world.home / PLUGIN, "// mine\n")
    assert "not written by hookline" in world.hookline("init", "--agent", "opencode", check=False).stderr
    world.hookline("uninstall")
    assert plugin.read_text() == "// mine\n"
