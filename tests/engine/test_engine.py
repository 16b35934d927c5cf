import json
import os
import re
import stat
from pathlib import Path

from hookline.simulate import events
from tests.support.session import Session, rule
from tests.support.world import PAYLOADS

ASKING = '[guard]\nask = ["make deploy"]\n'


def code_in(reply):
    assert reply.decision == "block"
    return re.search(r"hl-\w+", reply.reason)[0]


def test_every_captured_payload_gets_the_same_answer_warm_and_cold(world):
    config = rule("a", on=["start", "prompt", "tool", "edit", "SubagentStart"], say="文脈")
    world.init('[guard]\nask = ["echo hi"]\nprotect = ["sub/*"]\n' + config)
    world.write("sub/a.py", "")
    pid, answered = world.warm(), 0
    for path in sorted(path for name in ("claude", "codex") for path in PAYLOADS.glob(f"{name}/payloads/*.json")):
        agent = path.parents[1].name
        payload = events.event(agent, path.stem, cwd=str(world.project))
        event, text = payload["hook_event_name"], json.dumps(payload)
        warm, cold = (world.send(agent, event, text, env=env) for env in ({}, {"HOOKLINE_RESIDENT": "0"}))
        assert warm == cold and warm.status == 0 and warm.stderr == "" and "internal error" not in warm.stdout, (
            path.name
        )
        answered += bool(warm.stdout)
    assert answered > 40 and world.resident_pid() == pid


def test_reminders_reach_typed_prompts_and_come_again_after_compaction(world):
    world.init(rule("a", on="start", say="at start") + rule("b", on="prompt", say="each prompt"))
    assert world.fire("claude", "SessionStart.startup").context == "at start"
    assert world.fire("claude", "UserPromptSubmit").context == "each prompt"
    assert world.fire("claude", "UserPromptSubmit.task-notification").stdout == ""
    for agent in ("claude", "codex"):
        assert world.fire(agent, "SessionStart.compact").context == "at start\n\neach prompt"


def test_on_codex_the_code_lifts_that_one_call_once(world):
    world.init(ASKING)
    session = Session(world, "codex")
    code = code_in(session.ask("make deploy"))
    session.prompt(f"no, do not do {code}")
    assert code_in(session.ask("make deploy")) == code

    assert "approved" in session.prompt(f" {code}\n").context
    assert code_in(session.ask("make deploy now")) != code
    assert code_in(Session(world, "codex").ask("make deploy")) != code
    assert session.ask("make deploy").decision == "pass"
    assert code_in(session.ask("make deploy")) == code

    session.prompt("".join(chr(ord(letter) + 0xFEE0) for letter in code))
    assert session.ask("make deploy").decision == "pass", "typed in full-width letters"
    assert "no call is waiting" in session.prompt(code).message and session.prompt(code[3:]).stdout == ""
    session.ask("make deploy")
    session.prompt(code[3:])
    assert session.ask("make deploy").decision == "pass", "typed without its prefix"


def test_a_block_has_no_code_and_claude_asks_for_itself(world):
    world.init(ASKING)
    assert "hl-" not in world.before_shell("make deploy; git reset --hard", "codex").reason
    assert (reply := world.before_shell("make deploy")).decision == "ask" and "hl-" not in reply.reason


def test_the_off_switch_turns_everything_off(world):
    world.init()
    assert world.before_shell("git reset --hard", env={"HOOKLINE_OFF": "1"}).stdout == ""
    assert world.rows("log") == []


def test_try_leaves_no_mark(world):
    world.init()
    assert world.before_shell("git reset --hard", env={"HOOKLINE_TRY": "1"}).decision == "block"
    assert world.rows("log") == [] and world.own_processes() == []


def test_what_an_event_cannot_show_waits_for_one_that_can(world):
    world.init(rule(on="waiting", run="echo no speaker; exit 1"))
    assert world.fire("claude", "Notification.permission_prompt").stdout == ""
    assert "no speaker" in world.fire("claude", "UserPromptSubmit").message
    assert world.fire("claude", "UserPromptSubmit").stdout == ""


def test_failed_denied_and_invalid_calls_are_in_the_journal(world):
    world.init()
    session = Session(world)
    session.shell("true", tool_use_id="ok")
    session.shell("exit 3", tool_use_id="failed")
    session.ask("touch refused-by-the-agent", tool_use_id="denied")
    session.ask("git reset --hard", tool_use_id="block")
    calls = [
        {"tool_name": "Edit", "tool_input": {"file_path": "/a"}, "tool_use_id": name}
        for name in ("ok", "failed", "denied", "block", "invalid")
    ]
    session.fire("PostToolBatch", tool_calls=calls)
    assert [row["outcome"] for row in world.rows("log") if row["tool"]] == [
        "ok",
        "failed",
        "denied",
        "block",
        "invalid",
    ]


def test_the_journal_is_private_and_holds_no_content(world, agent):
    world.init(
        rule(on="edit", run="echo TOKEN=plant${UNSET}ed-in-output; exit 1")
        + rule("quote", on="prompt", run="cat; false")
    )
    session = Session(world, agent)
    session.prompt("planted in a prompt")
    session.shell("cat > notes <<'E'\nplanted in a heredoc\nE")
    session.shell("API_KEY=planted-secret-value true", tool_response="planted in a result")
    session.shell("cat <<< 'planted in a here-string' > notes")
    session.edit("a.txt", "planted in a file")
    session.stop(last_assistant_message="planted in a reply")
    kept = [path for path in Path(world.places.state).rglob("*") if path.is_file()]
    assert [path.name for path in kept if b"planted" in path.read_bytes()] == []
    assert {stat.S_IMODE(os.stat(path).st_mode) for path in kept} == {0o600}
    assert any("API_KEY=" in json.dumps(row) for row in world.rows("log"))


def test_a_code_counts_only_in_its_own_session(world):
    world.init(ASKING)
    session = Session(world, "codex")
    code = code_in(session.ask("make deploy"))
    assert "no call is waiting" in Session(world, "codex").prompt(code).message
    assert session.ask("make deploy").decision == "block"


def test_a_codex_session_keeps_its_guard_in_a_clone_that_is_wired_to_claude_alone(world):
    world.init()
    world.git("init", "-q", other := world.base / "other")
    world.hookline("init", "--agent", "claude", cwd=other)
    assert world.before_shell("git reset --hard", "codex", cwd=other).decision == "block"


def test_a_clone_that_was_moved_stays_guarded_and_says_what_to_do(world, agent):
    world.init()
    world.project = world.project.rename(world.base / "renamed")
    reply = world.before_shell("git reset --hard", agent)
    assert reply.decision == "block" and "hookline init" in reply.message


def test_the_persons_rules_come_first_and_may_share_a_name_with_the_projects(world):
    world.init(rule("same", on="prompt", say="third"))
    world.write(
        f"{world.places.config}/config.toml",
        rule("same", on="prompt", say="first") + rule("b", on="prompt", say="second"),
    )
    assert world.fire("claude", "UserPromptSubmit").context.split() == ["first", "second", "third"]


def test_a_failure_at_a_sessions_end_is_told_at_the_next_start_without_its_secrets(world):
    world.init(rule(on="SessionEnd", run="echo API_TOKEN=$SECRET; false"))
    world.fire("claude", "SessionEnd.other", env={"SECRET": "planted-secret-value"})
    message = world.fire("claude", "SessionStart.startup", session="next").message
    assert "API_TOKEN" in message and "planted" not in message


def test_stashing_the_wiring_away_asks(world):
    world.init()
    assert [world.before_shell(f"git stash {flag}").decision for flag in ("-a", "push --all", "-u")] == [
        "ask",
        "ask",
        "pass",
    ]


def test_a_dotenv_value_that_a_rule_prints_reaches_the_model_and_not_the_journal(world):
    world.init("[env]\ndotenv = true\n" + rule(on="tool", run="echo cannot reach $DB; false"))
    world.write(".env", "DB=planted-host\n")
    assert "planted-host" in world.before_shell("ls").reason
    assert "cannot reach $DB" in json.dumps(world.rows("log"))
