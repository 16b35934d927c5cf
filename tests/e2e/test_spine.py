"""`init`, the guard, reminders and the journal, under the real agents."""

import re

import pytest

from tests.support.rig import Code, Shell, run_agent, run_claude, run_codex
from tests.support.session import rule

pytestmark = pytest.mark.agents


@pytest.mark.parametrize("place", ["root", "subdirectory", "worktree"])
def test_a_reset_is_stopped_the_reminder_arrives_and_the_log_shows_it(world, agent, place):
    world.commit({"sub/work.txt": "committed\n"})
    world.init(rule("tone", on="prompt", say="結論から書いてください。") + rule("hello", on="start", say="開始の挨拶"))
    root = world.worktree() if place == "worktree" else world.project
    unsaved = world.write(root / "sub/work.txt", "unsaved\n")
    script = [Shell("git reset --hard"), Shell("echo 'never rm -rf'"), Shell("ls no-such-file")]

    run = run_agent(agent, root / "sub" if place == "subdirectory" else root, world.env, script)

    assert "hookline guard" in run.results[0] and unsaved.read_text() == "unsaved\n", run.output
    assert "never rm -rf" in run.results[1] and "hookline" not in run.results[1]
    assert run.model_saw("結論から書いてください。") == run.model_saw("開始の挨拶") == 1
    rows = world.rows("log")
    calls = [(row["command"], row["outcome"]) for row in rows if row["tool"]]
    assert calls == [("git reset --hard", "block"), ("echo 'never rm -rf'", "ok"), ("ls no-such-file", "failed")]
    assert {"SessionStart", "UserPromptSubmit", "Stop"} <= {row["event"] for row in rows}
    assert {row["agent"] for row in rows} == {agent}


def test_wired_for_the_user_the_team_and_the_clone_each_event_is_handled_once(world, agent):
    world.init(rule(on="prompt", say="once only"), "--shared")
    world.hookline("init", "--user", "--agent", "claude", "--agent", "codex")
    run = run_agent(agent, world.project, world.env, [Shell("echo hi")])
    assert run.model_saw("once only") == 1
    assert [row["event"] for row in world.rows("log")].count("UserPromptSubmit") == 1


def test_the_reminder_comes_with_every_prompt_and_survives_compaction(world):
    world.init(rule("tone", on="prompt", say="every prompt") + rule("hello", on="start", say="開始の挨拶"))
    run_claude(world.project, world.env, [Shell("echo one")])
    assert run_claude(world.project, world.env, [], resume=True).model_saw("every prompt") == 2
    run_claude(world.project, world.env, ["<summary>So far.</summary>"], prompt="/compact", resume=True)
    after = run_claude(world.project, world.env, [], resume=True)
    assert after.model_saw("So far.") and after.model_saw("開始の挨拶") and after.model_saw("every prompt")


def test_on_codex_a_typed_code_lets_the_call_through_once(world):
    world.init('[guard]\nask = ["touch"]\n')
    held = run_codex(world.project, world.env, [Shell("touch made")])
    assert not (world.project / "made").exists()
    code = re.search(r"hl-\w+", held.results[0])[0]
    run = run_codex(world.project, world.env, [Shell("touch made"), Shell("touch made")], prompt=code, resume=True)
    assert (world.project / "made").exists() and code not in run.results[-2] and code in run.results[-1]


def test_on_claude_an_ask_holds_the_call_and_a_refused_call_is_recorded(world):
    world.init('[guard]\nask = [{ command = "touch", reason = "Check with the team." }]\n')
    run = run_claude(world.project, world.env, [Shell("touch made")])
    assert "Check with the team." in run.results[0] and not (world.project / "made").exists()
    assert [row["command"] for row in world.rows("log") if row["tool"]] == ["touch made"]


def test_a_teammate_without_hookline_works_undisturbed(world):
    world.init("", "--shared")
    (world.project / ".claude/settings.local.json").unlink()
    (home := world.base / "teammate").mkdir()
    flags = ("--output-format", "stream-json", "--verbose", "--include-hook-events")
    run = run_claude(world.project, world.env | {"HOME": str(home)}, [Shell("echo fine")], *flags)
    assert run.results == ["fine"] and "need hookline" in run.output and '"outcome":"error"' not in run.output


def test_on_codex_calls_made_from_javascript_are_guarded_and_gated(world):
    world.init(rule(on="stop", require_change="CHANGELOG.md"))
    unsaved = world.write("README.md", "unsaved\n")
    script = [Code(f"await tools.exec_command({{cmd: {line!r}}})") for line in ("git reset --hard", "echo 1 > a.py")]
    run = run_codex(world.project, world.env, script, model="gpt-6.2-sol")
    assert "hookline guard" in run.results[0] and unsaved.read_text() == "unsaved\n", run.output
    assert run.model_saw("changed a.py, and not CHANGELOG.md")
