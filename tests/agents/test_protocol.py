import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookline.agents import AGENTS
from hookline.agents.base import BadPayload
from hookline.model.answer import Answer, merge
from hookline.model.event import HookEvent
from hookline.model.patch import read_patch
from hookline.model.tools import FileEdit
from hookline.simulate import outcome
from tests.support.world import PAYLOADS, captured

SIMULATED = ("claude", "codex")
"""Each other agent has a test file of its own."""
EVERY_EVENT = [(agent, event) for agent in SIMULATED for event in AGENTS[agent].events]


def read(agent, name, **fields):
    return AGENTS[agent].parse("", json.dumps(captured(agent, name, **fields)).encode(), {})


def render(agent, event, answer):
    return AGENTS[agent].render(HookEvent(agent=agent, spec=AGENTS[agent].events[event], cwd="/"), answer)


def test_the_tables_have_every_event():
    assert {name: len(AGENTS[name].events) for name in SIMULATED} == {"claude": 35, "codex": 14}
    for path in (path for name in SIMULATED for path in PAYLOADS.glob(f"{name}/payloads/*.json")):
        event = AGENTS[path.parents[1].name].parse("", path.read_bytes(), {})
        assert event.name in AGENTS[event.agent].events and event.session


def test_both_agents_give_one_form():
    assert read("claude", "PreToolUse.Bash").command == read("codex", "PreToolUse").command == "echo hi"
    assert read("claude", "PreToolUse.NotebookEdit").edits == ("/home/user/project/n.ipynb",)
    paths = ("new.txt", "a.txt", "sub/moved.txt", "sub/b.txt")
    assert read("codex", "PreToolUse.apply_patch").edits == tuple(f"/project/{path}" for path in paths)
    assert read("claude", "UserPromptSubmit.task-notification").prompt is None


def test_a_patch_is_read_with_crlf_and_without_its_own_content():
    patch = "*** Update File: 設計 書.md\r\n@@\r\n *** Add File: quoted\r\n"
    patch += "+*** Delete File: added\r\n*** Delete File: b\r\n"
    assert read_patch(patch) == [FileEdit("設計 書.md"), FileEdit("b", "delete")]


def test_unknown_events_and_fields_pass():
    event = read("claude", "Stop", hook_event_name="Tomorrow", novelty={"a": [1]})
    assert event.raw["novelty"] == {"a": [1]}
    assert AGENTS["claude"].render(event, Answer("block", "no", "context", "message")).text == ""


@pytest.mark.parametrize("payload", [b"", b'{"cwd": "/a', b"[]", b"[" * 100_000, b'{"hook_event_name":"PreToolUse"}'])
def test_a_bad_payload_is_named_as_such(payload):
    with pytest.raises(BadPayload):
        AGENTS["claude"].parse("", payload, {})


def test_answers_merge_into_the_strictest_with_every_reason():
    merged = merge([Answer("ask", "one"), Answer(context="a"), Answer("block", "two"), Answer("ask", "one", "b")])
    assert merged == Answer("block", "one\n\ntwo", "a\n\nb")


@pytest.mark.parametrize(("agent", "event"), EVERY_EVENT)
def test_the_agent_accepts_every_answer(agent, event):
    spec = AGENTS[agent].events[event]
    for decision in ("pass", "ask", "block"):
        text, status = render(agent, event, Answer(decision, "理由\n\x1b[2J", "文脈", "伝言", ("/a",)))
        assert status == 2 or (text.isascii() and "null" not in text and "allow" not in text)
        assert "\n" not in text and "\\u001b" not in text
        result = outcome(agent, event, (status, "", text) if status else (0, text, ""))
        if event != "WorktreeCreate":
            assert not result.failed, result.problems
        if decision == "block" and spec.refusal and not event.startswith("PostTool"):
            assert result.decision == "block"


@given(st.text(st.sampled_from("aあ😀\n"), max_size=40), st.sampled_from(SIMULATED))
def test_context_is_cut_to_the_cap_with_a_notice(text, agent):
    long = f"start{text}" * 3000
    context = json.loads(render(agent, "SessionStart", Answer(context=long)).text)
    context = context["hookSpecificOutput"]["additionalContext"]
    size = len(context.encode("utf-16-le")) // 2 if agent == "claude" else len(context.encode())
    assert 9_900 < size <= 10_000 and context.startswith("start") and "cut" in context[-60:]


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_stop_has_the_reply_but_not_among_the_facts_for_the_journal(agent):
    event = read(agent, "Stop", last_assistant_message="結論: done")
    assert event.reply == "結論: done" and "結論" not in str(event.details)
    assert read(agent, "Stop", last_assistant_message=None).reply == ""
