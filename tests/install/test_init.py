import json
import re
import shutil
from pathlib import Path

import pytest

from hookline.config import parse, store
from tests.support.session import rule

THEIRS = {
    "permissions": {"allow": ["Bash(echo 日本語)"]},
    "hooks": {
        "Stop": [{"hooks": [{"type": "command", "command": "say 完了"}]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "their-guard"}]}],
    },
    "env": {"A": "1"},
}


def snapshot(world):
    skipped = ("/objects/", "/.local/state/")
    return {
        path: path.read_bytes()
        for path in world.base.rglob("*")
        if path.is_file() and not any(part in str(path) for part in skipped)
    }


@pytest.mark.parametrize("style", [lambda text: text, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_other_peoples_entries_survive_and_uninstall_gives_them_back(world, style):
    text = json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n"
    local = world.write(".claude/settings.local.json", style(text))
    world.write(
        world.home / ".codex/hooks.json", json.dumps({"hooks": THEIRS["hooks"]}, indent=2, ensure_ascii=False) + "\n"
    )
    world.commit({"hookline.toml": ""})
    before = snapshot(world)
    shown = world.hookline("init", "--agent", "claude", "--agent", "codex").stdout

    after = json.loads(local.read_bytes())
    assert list(after) == list(THEIRS) and "日本語" in local.read_text() and "/hooks" in shown
    assert [groups[0] for groups in list(after["hooks"].values())[:2]] == [
        groups[0] for groups in THEIRS["hooks"].values()
    ]
    assert [path.read_bytes() for path in Path(world.places.state).rglob("settings.local.json")] == [before[local]]
    assert "hooks.state" not in (world.home / ".codex/config.toml").read_text()

    wired = snapshot(world)
    assert "Nothing changed" in world.hookline("init").stdout and snapshot(world) == wired

    world.hookline("uninstall")
    left = {path: content for path, content in snapshot(world).items() if path.name != "exclude"}
    assert left == before | {local: before[local].removeprefix("\ufeff".encode())}


def test_nothing_shows_in_git_but_the_starter(world):
    world.commit({"package.json": "{}", "pnpm-lock.yaml": "", "CHANGELOG.md": ""})
    world.hookline("init")
    assert world.git("status", "--porcelain") == "?? hookline.toml"
    starter = (world.project / "hookline.toml").read_text()
    assert parse(starter.encode(), "starter").rules == () and len(starter.splitlines()) < 35
    config = parse(re.sub(r"(?m)^# (?=\[|\w+ = )", "", starter).encode(), "starter")
    assert "npm test" in [found.run for found in config.rules] and config.guard.protect == ("pnpm-lock.yaml",)


@pytest.mark.parametrize("broken", ['{"a": 1,}', "// note\n{}", "[]", '{"hooks": {"Stop": {}}}', '{"a": 1, "a": 2}'])
def test_a_file_that_does_not_parse_stops_everything(world, broken):
    world.write(".claude/settings.local.json", broken)
    before = snapshot(world)
    done = world.hookline("init", check=False)
    assert done.returncode == 1 and "settings.local.json was left alone" in done.stderr and snapshot(world) == before


def test_a_dry_run_shows_the_commands_and_writes_nothing(world):
    world.write("hookline.toml", rule(on="stop", run="pytest -q \x1b[2J"))
    before = snapshot(world)
    shown = world.hookline("init", "--dry-run").stdout
    assert "pytest -q \\x1b[2J" in shown and "Would create" in shown
    assert snapshot(world) == before and not Path(world.places.state).exists()


def test_init_in_a_worktree_wires_the_main_checkout(world):
    world.hookline("init", "--agent", "claude", cwd=world.worktree())
    assert (world.project / ".claude/settings.local.json").exists() and not (world.home / ".codex").exists()


def test_a_symlinked_settings_file_stays_a_link(world):
    kept = world.write(world.home / "dotfiles/claude.json", '{"model": "opus"}\n')
    (world.home / ".claude").mkdir()
    (link := world.home / ".claude/settings.json").symlink_to(kept)
    world.hookline("init", "--user", "--agent", "claude")
    assert link.is_symlink() and "PreToolUse" in json.loads(kept.read_text())["hooks"]


def test_a_teammate_without_hookline_gets_one_notice_and_no_errors(world):
    world.init("", "--shared")
    hooks = json.loads((world.project / ".claude/settings.json").read_text())["hooks"]
    assert all(groups[0]["hooks"][0].pop("powershell") for groups in hooks.values())
    assert hooks == json.loads((world.project / ".claude/settings.local.json").read_text())["hooks"]
    said = {}
    for event, groups in hooks.items():
        done = world.run("/bin/sh", "-c", groups[0]["hooks"][0]["command"], env={"HOME": str(world.tmp)}, stdin="{}")
        assert done.stderr == ""
        said |= {event: json.loads(done.stdout)} if done.stdout else {}
    assert list(said) == ["SessionStart"] and "hookline init" in said["SessionStart"]["systemMessage"]


def test_codex_is_silent_outside_initialised_clones(world):
    world.init()
    world.git("init", "-q", other := world.base / "other")
    payload = json.dumps(world.payload("codex", "PreToolUse", cwd=other, tool_input={"command": "git reset --hard"}))
    assert world.send("codex", "PreToolUse", payload, cwd=other).stdout == ""
    assert world.rows("log", "--all") == []
    assert world.send("codex", "PreToolUse", payload).decision == "block", "a session that was started inside"


def test_uninstall_keeps_what_another_clone_needs(world):
    world.init()
    world.git("init", "-q", other := world.base / "other")
    world.hookline("init", "--agent", "codex", cwd=other)
    world.hookline("uninstall")
    assert not (world.project / ".claude").exists()
    assert world.before_shell("git reset --hard", "codex").stdout == ""
    assert world.before_shell("git reset --hard", "codex", cwd=other).decision == "block"


def test_status_shows_what_has_fired_and_what_an_agent_cannot_do(world):
    assert [row["state"] for row in world.rows("status") if row.get("name") == "guard"] == ["not wired"]
    world.init(rule("tone", on="prompt", say="x") + rule("enter", on="cd", run="true"))
    world.fire("claude", "UserPromptSubmit")
    rows = {row.get("name"): row for row in world.rows("status")}
    assert rows["tone"]["last_fired"] and not rows["enter"]["last_fired"] and rows["claude"]["last_event"]
    assert "approve them in /hooks" in rows["codex"]["notes"][0]
    assert rows["enter"]["notes"] == ['Codex has no event for "cd"']


def test_outside_a_repository_init_says_so(world):
    assert "not in a git repository" in world.hookline("init", cwd=world.home, check=False).stderr


@pytest.mark.parametrize(
    ("agent", "path", "settings"),
    [
        ("claude", ".claude/settings.local.json", {"disableAllHooks": True}),
        ("claude", ".claude/settings.local.json", {"hooks": {"PreToolUse": [{"hooks": [{"type": "command"}]}]}}),
        ("codex", "../home/.codex/hooks.json", {"$schema": "x"}),
    ],
)
def test_init_does_not_claim_success_for_a_file_that_the_agent_skips(world, agent, path, settings):
    world.write(path, json.dumps(settings))
    shown = world.hookline("init", "--agent", agent).stdout
    assert "will NOT call hookline" in shown and "is active" not in shown
    assert not next(row for row in world.rows("status") if row.get("name") == agent)["wired"]


def test_uninstall_does_not_wait_for_a_clone_that_was_deleted(world):
    world.init()
    world.git("init", "-q", other := world.base / "other")
    world.hookline("init", "--agent", "codex", cwd=other)
    shutil.rmtree(other)
    world.hookline("uninstall")
    assert not (world.home / ".codex/hooks.json").exists() and not Path(world.places.launcher).exists()


def test_a_teammate_needs_only_trust(world):
    world.init(rule(on="prompt", say="the team's"), "--shared")
    (world.project / ".claude/settings.local.json").unlink()
    shutil.rmtree(world.home / ".local")
    world.hookline("trust")
    assert world.fire("claude", "UserPromptSubmit").context == "the team's"


def test_an_agent_that_only_a_newer_hookline_knows_is_kept_and_skipped(world):
    world.init(rule("enter", on="cd", run="true"))
    record = store.load(world.places, str(world.project))
    store.save(world.places, record._replace(agents=("future", *record.agents)))
    world.write("hookline.toml", rule("enter", on="cd", run="false"))
    for command in ("status", "trust", "init", "env", "pause guard", "resume", "doctor", "uninstall --dry-run"):
        assert world.hookline(*command.split()).stderr == ""
        assert "future" in store.load(world.places, str(world.project)).agents
    assert world.before_shell("git push --force origin main").decision == "block"
    assert 'does not know the agent "future"' in world.hookline("uninstall").stdout


def test_uninstall_takes_the_local_settings_out_of_gits_exclusions(world):
    exclude = world.write(".git/info/exclude", "mine")
    world.init()
    added = "# hookline's wiring, which is this person's own\n/.claude/settings.local.json\n"
    assert exclude.read_text() == f"mine\n{added}"
    world.hookline("uninstall")
    assert exclude.read_text() == "mine\n"
