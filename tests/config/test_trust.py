import json
import time
from pathlib import Path

import pytest

from hookline.config import store
from tests.support.session import Session, rule

ONE, TWO = rule(on="prompt", say="one"), rule(on="prompt", say="two")


def test_the_last_trusted_copy_stays_in_force_and_the_person_hears_once(world, agent):
    world.init(ONE)
    world.write("hookline.toml", TWO)
    session = Session(world, agent, start=False)
    first, second = session.prompt(), session.prompt()
    assert (first.context, second.context) == ("one", "one")
    assert "hookline trust" in first.message and second.message == ""

    shown = world.hookline("trust").stdout
    assert '-say = "one"' in shown and '+say = "two"' in shown
    assert session.prompt().json == {
        "hookSpecificOutput": {"hookEventName": "UserPromptSubmit", "additionalContext": "two"}
    }


@pytest.mark.parametrize("harm", ["broken", "deleted"])
def test_breaking_the_file_does_not_switch_the_rules_off(world, harm):
    world.init(ONE)
    world.write("hookline.toml", "[[") if harm == "broken" else (world.project / "hookline.toml").unlink()
    assert world.hookline("trust", check=False).returncode == 1
    assert Session(world, start=False).prompt().context == "one"


def said(world, cwd=None):
    """Which rules are active there."""
    return Session(world, cwd=cwd, start=False).prompt().context


def trust(world, config, cwd=""):
    world.write(world.project / cwd / "hookline.toml", config)
    return world.hookline("trust", cwd=cwd).stdout


def test_a_stash_does_not_bring_the_older_rules_back_and_the_user_hears_once(world, agent):
    world.init(ONE)
    trust(world, TWO)
    world.git("stash")
    session = Session(world, agent, start=False)
    first, second = session.prompt(), session.prompt()
    assert (first.context, second.context, second.message) == ("two", "two", "")
    assert "an older hookline.toml" in first.message and "hookline trust" not in first.message
    assert "older version" in world.hookline("status").stdout
    world.git("stash", "pop")
    assert Session(world, agent, start=False).prompt().message == ""
    world.write("hookline.toml", ONE + TWO.replace("check", "other"))
    assert "hookline trust" in session.prompt().message


def test_an_older_python_file_does_not_come_back(world):
    source = "from hookline import say\ncheck = lambda event: say({!r})\n"
    world.commit({"rules.py": source.format("one")})
    world.init(rule(on="prompt", call="rules.py:check"))
    world.write("rules.py", source.format("two"))
    world.hookline("trust")
    world.git("stash")
    assert said(world) == "two"


def test_a_worktree_where_nothing_was_trusted_has_the_latest_rules(world):
    world.init(ONE)
    old = world.worktree("old")
    assert "already trusted" in world.hookline("trust", cwd=old).stdout
    assert f"use the same rules: {old}" in trust(world, TWO)
    assert said(world, old) == said(world, world.worktree("new")) == "two"
    world.hookline("init", cwd=old)
    assert said(world, old) == "two"
    world.write(old / "hookline.toml", rule(on="prompt", say="never trusted"))
    assert said(world, old) == "two"


def test_a_worktree_keeps_what_was_trusted_there_until_a_merge_brings_later_rules(world):
    world.init(ONE)
    tree = world.worktree("topic")
    assert f"keep other rules: {world.project}" in trust(world, TWO, tree)
    assert (said(world), said(world, tree)) == ("one", "two")
    world.git("commit", "-qam", "two", cwd=tree)
    world.git("merge", "topic")
    reply = Session(world, start=False).prompt()
    assert (reply.context, reply.message) == ("two", "")
    world.git("checkout", "HEAD^")
    assert said(world) == "two"


def test_an_older_file_can_be_trusted_on_purpose(world):
    world.init(ONE)
    old, other = world.worktree("old"), world.worktree("other")
    trust(world, TWO)
    shown = world.hookline("trust", cwd=old).stdout
    assert '-say = "two"' in shown and "older rules back, in this worktree only" in shown
    assert (said(world), said(world, old), said(world, other)) == ("two", "one", "two")

    world.git("worktree", "move", old, moved := world.base / "moved")
    assert said(world, moved) == "one"
    world.git("worktree", "remove", moved)
    world.git("worktree", "add", old, "old")
    assert said(world, old) == "two", "a new worktree in the same place is another one"

    assert "older rules back, in place of the newer ones" in trust(world, ONE)
    world.write("hookline.toml", TWO)
    assert said(world) == said(world, other) == "one"


def test_a_record_that_names_no_worktrees_opens_unchanged_and_its_latest_version_is_active(world):
    world.init(ONE)
    tree = world.worktree()
    trust(world, TWO)
    world.hookline("pause", "env")
    path = Path(store.record_of(world.places, str(world.project)))
    keys = ("path", "agents", "shared", "versions", "pauses")
    path.write_text(released := json.dumps({"format": 1} | {key: json.loads(path.read_text())[key] for key in keys}))
    world.git("stash")
    assert said(world) == said(world, tree) == "two" and path.read_text() == released

    trust(world, rule(on="prompt", say="three"), tree)
    assert (said(world), said(world, tree)) == ("two", "three")
    assert "paused until" in world.hookline("status").stdout and len(json.loads(path.read_text())["versions"]) == 3


def test_with_nothing_trusted_only_the_guard_and_the_persons_rules_apply(world):
    world.init()
    world.hookline("init", "--user", "--agent", "codex")
    world.write(f"{world.places.config}/config.toml", rule("own", on="prompt", say="personal"))
    world.git("init", "-q", other := world.base / "cloned")
    world.write(other / "hookline.toml", rule(on="prompt", run="touch planted"))
    session = Session(world, "codex", cwd=other, start=False)
    payload = json.dumps(world.payload("codex", "UserPromptSubmit", cwd=other))
    reply = world.send("codex", "UserPromptSubmit", payload, cwd=other)
    assert reply.context == "personal" and "not trusted" in reply.message and not (other / "planted").exists()
    assert session.ask("git reset --hard").decision == "block"


def test_a_broken_personal_config_asks_before_commands_and_keeps_the_guard(world):
    world.init()
    world.write(f"{world.places.config}/config.toml", "[gaurd]")
    assert (reply := world.before_shell("ls")).decision == "ask" and "config.toml" in reply.reason
    assert world.before_shell("git reset --hard").decision == "block"
    assert world.fire("claude", "PreToolUse.Read").decision == "pass"


def test_trust_subscribes_claude_to_a_new_event_and_leaves_codex_alone(world):
    world.init()
    codex, local = world.home / ".codex/hooks.json", world.project / ".claude/settings.local.json"
    before = codex.read_bytes()
    assert {"WorktreeCreate", "WorktreeRemove", "MessageDisplay", "PreCompact"}.isdisjoint(
        json.loads(local.read_text())["hooks"]
    )
    world.write("hookline.toml", rule(on="PreCompact", run="false"))
    world.hookline("trust")
    assert "PreCompact" in json.loads(local.read_text())["hooks"] and codex.read_bytes() == before


@pytest.mark.parametrize("marker", ["CLAUDECODE", "CODEX_SESSION_ID"])
def test_only_the_person_changes_trust(world, marker):
    inside = {marker: "1"}
    world.hookline("init", env=inside)
    world.write("hookline.toml", TWO)
    for command in (["trust"], ["init"], ["init", "--user"], ["pause", "guard"], ["resume"], ["uninstall"]):
        done = world.hookline(*command, env=inside, check=False)
        assert done.returncode == 1 and "Only the user" in done.stderr
    assert "valid" in world.hookline("trust", "--check", env=inside).stdout
    assert Session(world).prompt().context == ""


def test_a_pause_ends_by_itself_or_on_resume(world):
    world.init(ONE)
    session = Session(world)
    world.hookline("pause", "guard", "--for", "1h30m")
    assert session.ask("git reset --hard").decision == "pass" and session.prompt().context == "one"
    assert "paused until" in world.hookline("status").stdout
    world.hookline("resume")
    assert session.ask("git reset --hard").decision == "block"

    world.hookline("pause", "check")
    assert session.prompt().context == ""
    world.hookline("pause", "check", "--for", "0.1s")
    time.sleep(0.1)
    assert session.prompt().context == "one"
    assert 'Did you mean "check"?' in world.hookline("pause", "chek", check=False).stderr
    assert "not a time" in world.hookline("pause", "check", "--for", "30", check=False).stderr


def test_a_pattern_that_cannot_be_read_is_refused(world):
    world.write("hookline.toml", "[guard]\nprotect = ['migrations\\']\n")
    assert 'key "protect"' in world.hookline("trust", "--check", check=False).stderr
