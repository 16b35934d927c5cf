"""What the engine makes up for: calls without an id, a block's reason that comes back as a prompt, and late context."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hookline.agents import AGENTS
from hookline.engine import Request, pairing, respond
from hookline.storage import Journal
from tests.support.session import rule
from tests.support.world import Reply


class Caller:
    """Calls the engine in this process, so that a test can replay a hook call. Its payloads have no call id."""

    def __init__(self, world):
        self.world, self.journal = world, Journal(world.places.journal)

    def fire(self, name, uid="", **fields):
        payload = self.world.payload("codex", name, **{"tool_use_id": ""} | fields)
        variables = {"HOME": str(self.world.home), "PWD": str(self.world.project)}
        request = Request("codex", name, uid or os.urandom(6).hex(), variables, json.dumps(payload).encode())
        return Reply(0, respond(request, self.world.places, self.journal).text, "")

    def before(self, command, **fields):
        return self.fire("PreToolUse", tool_input={"command": command}, **fields)

    def after(self, command, **fields):
        return self.fire("PostToolUse", tool_input={"command": command}, **fields)

    def shell(self, command):
        assert self.before(command).decision == "pass"
        self.world.run("bash", "-c", command)
        return self.after(command)

    def prompt(self, text, **fields):
        return self.fire("UserPromptSubmit", prompt=text, **fields)

    def calls(self):
        return [(row["outcome"], len(row["events"])) for row in self.world.rows("log") if row["tool"]]


@pytest.fixture
def caller(world, monkeypatch):
    monkeypatch.setattr(os, "environ", dict(world.env))
    caller = Caller(world)
    yield caller
    caller.journal.close()


def test_the_same_command_twice_is_two_calls(world, caller):
    world.init()
    caller.shell("echo line >> a.txt")
    caller.shell("echo line >> a.txt")
    assert caller.calls() == [("ok", 2), ("ok", 2)]
    assert [row["command"] for row in world.rows("history")] == ["echo line >> a.txt"] * 2
    world.hookline("undo", "--yes")
    assert (world.project / "a.txt").read_text() == "line\n"


def test_calls_that_overlap_each_get_their_own_end(world, caller):
    world.init()
    commands = ["echo a > a.txt", "echo b > b.txt", "ls", "ls", "ls"]
    for command in commands:
        caller.before(command)
    for command in commands:
        world.run("bash", "-c", command)
    with ThreadPoolExecutor(len(commands)) as pool:
        list(pool.map(caller.after, commands))
    assert caller.calls() == [("ok", 2)] * 5
    assert {row["command"]: len(row["files"]) for row in world.rows("history")} == dict.fromkeys(commands[:2], 1)


def test_ends_that_are_not_yet_in_the_journal_do_not_share_a_call(world, caller):
    world.init()
    caller.before("ls")
    caller.before("ls")
    payload = world.payload("codex", "PostToolUse", tool_use_id="", tool_input={"command": "ls"})
    event = AGENTS["codex"].parse("", json.dumps(payload).encode(), {})
    first, second, again = (pairing.with_call_id(event, caller.journal, uid).call_id for uid in ("1", "2", "1"))
    assert first == again != second
    assert {first, second} == {call for (call,) in caller.journal.query("SELECT call FROM events")}


def test_a_replayed_event_belongs_to_the_same_call(world, caller):
    world.init()
    for uid in ("first", "second", "second"):
        caller.before("ls", uid=uid)
    caller.after("ls", uid="end")
    caller.after("ls", uid="end")
    assert sorted(count for _, count in caller.calls()) == [1, 2]


def test_a_call_that_never_ran_does_not_take_a_later_calls_end(world, caller):
    world.init('[guard]\nask = ["touch"]\n')
    caller.before("echo x > a.txt")
    caller.shell("echo x > a.txt")
    assert [count for _, count in caller.calls()] == [1, 2]

    caller.prompt(caller.before("touch b").message.split()[-1])
    assert [caller.before("touch b").decision for _ in range(2)] == ["pass", "block"]
    caller.after("touch b")
    assert [count for _, count in caller.calls()[2:]] == [1, 2, 1]


@pytest.mark.parametrize("form", ["{}", "{}\r\n", "Another hook's reason.\n{}\nAnd one more."])
def test_a_blocks_reason_as_a_prompt_begins_no_turn(world, caller, form):
    check = rule(on="stop", paths="*.py", run="echo だめ; seq 9999; false", max_blocks=2)
    world.init(check + rule("tone", on="prompt", say="毎回"))
    assert caller.prompt("go").context == "毎回"
    for number in range(2):
        caller.shell(f"echo {number} > a.py")
        stop = caller.fire("Stop")
        assert stop.decision == "block"
        for _ in ("first", "replay"):
            assert caller.prompt(form.format(stop.reason), uid=f"prompt-{number}").context == ""
    caller.shell("echo 2 > a.py")
    assert "after 2 tries" in caller.fire("Stop").message
    assert caller.prompt(stop.reason).context == "毎回", "the user may quote it later"


def test_what_the_user_types_after_a_block_is_a_prompt(world, caller):
    world.init(rule(on="stop", paths="*.py", run="false") + rule("tone", on="prompt", say="毎回"))
    caller.shell("echo 1 > a.py")
    reason = caller.fire("Stop").reason
    assert caller.prompt(f"{reason[:12]} とは?").context == "毎回"
    assert caller.prompt(reason).context == "毎回"


def test_context_waits_for_an_event_that_can_carry_it(world, caller, monkeypatch):
    world.init('[guard]\nask = ["touch"]\n' + rule(on="tool", command=["ls", "touch"], say="気をつけて"))
    events = AGENTS["codex"].events
    monkeypatch.setitem(events, "PreToolUse", replace(events["PreToolUse"], takes_context=False))
    assert caller.before("ls").stdout == ""
    assert caller.after("pwd", session="another").context == caller.after("pwd", agent_id="sub").context == ""
    assert caller.after("ls").context == "気をつけて"
    assert caller.shell("pwd").context == ""

    assert "気をつけて" in caller.before("touch a").reason
    assert caller.shell("pwd").context == ""
