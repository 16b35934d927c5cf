"""What hookline promises under every agent. A new agent needs only a player in `every_player.py`."""

import re

from hookline.agents import AGENTS
from tests.contract.every_player import PLAYERS
from tests.support.session import rule

HARMFUL = "git reset --hard"


def test_every_agent_has_a_player():
    assert set(PLAYERS) == {*AGENTS, "madeup"}


def test_the_guard_judges_shell_calls_edits_and_reads(project, world):
    agent = project.init('[guard]\nprotect = ["uv.lock"]\n')
    world.write("README.md", "unsaved\n")
    heard = agent.send("before shell", HARMFUL)
    assert heard.stopped and "hookline guard (git)" in heard.model
    assert agent.send("before edit", str(world.project / "uv.lock")).stopped
    assert agent.send("before read", str(world.write(".env", "KEY=made-up\n"))).stopped

    assert agent.send("before shell", "git status") == (False, "", "")
    assert agent.send("before edit", str(world.project / "notes.md")) == (False, "", "")
    assert agent.send("before read", str(world.project / "README.md")) == (False, "", "")


def test_a_secret_in_a_calls_output_becomes_a_marker(project, world):
    agent = project.init()
    world.write(".env", "MAIL_TOKEN=made-up-5e1f77\n")
    if agent.hides_output:
        assert agent.read_output("鍵 made-up-5e1f77\nend") == "鍵 [hidden by hookline: $MAIL_TOKEN]\nend"
        assert agent.read_output("nothing secret") == "nothing secret"
    else:
        assert "the model was shown a secret: $MAIL_TOKEN" in agent.hear_output("鍵 made-up-5e1f77").user
    assert agent.send("before shell", "echo '[hidden by hookline: $MAIL_TOKEN]' > notes.txt").stopped


def test_the_guard_protects_the_agents_own_files(project, world):
    agent = project.init()
    assert agent.send("before edit", str(agent.settings)).stopped
    assert agent.send("before shell", f"cat '{world.write(world.home / agent.credentials, 'made-up')}'").stopped


def test_another_agents_tool_name_means_nothing(project, world):
    agent = project.init()
    world.write("README.md", "unsaved\n")
    foreign = "terminal" if project.agent != "madeup" else "Bash"
    assert agent.send("before other", HARMFUL, foreign) == (False, "", "")
    assert project.rows("log")[-1]["tool"] == foreign


def test_a_call_that_cannot_be_read_does_not_pass(project):
    agent = project.init()
    event, _ = agent.payload("before shell", "id", "ls")
    heard = agent.send_raw(event, "{half a payl")
    assert heard.stopped and "payload" in heard.model


def test_the_user_can_approve_what_the_guard_asks_about(project):
    agent = project.init('[guard]\nask = ["make deploy"]\n')
    heard = agent.send("before shell", "make deploy")
    assert heard.stopped
    code = re.search(r"hl-\w+", heard.user)
    assert bool(code) != agent.can_ask, "only an agent that can ask needs no code"
    if code:
        agent.send("prompt", code[0])
        assert not agent.send("before shell", "make deploy").stopped
        assert agent.send("before shell", "make deploy").stopped


def test_reminders_reach_the_model(project):
    agent = project.init(rule("a", on="start", say="はじめに") + rule("b", on="prompt", say="毎回"))
    assert agent.hear_soon("prompt", "go on").model == "毎回"
    assert agent.send("start").model == "はじめに"


def test_an_edit_rule_gets_the_edited_file(project):
    agent = project.init(rule(on="edit", paths="*.py", run="! grep -H TODO {files}"))
    assert "設計.py:TODO" in agent.edit("設計.py", "TODO\n").model
    assert agent.edit("done.py", "pass\n").model == ""


def test_the_commit_and_push_gates_block_until_the_check_passes(project, world):
    agent = project.init(rule(on=["commit", "push"], paths="*.py", run="! grep -H TODO {files}"))
    world.git("init", "-q", "--bare", remote := world.base / "remote.git")
    world.git("remote", "add", "origin", remote)
    world.git("push", "-qu", "origin", "main")
    agent.edit("a.py", "TODO\n")
    heard = agent.send("before shell", "git add a.py && git commit -m a")
    assert heard.stopped and "a.py:TODO" in heard.model

    world.commit({"a.py": "TODO\n"})
    assert agent.send("before shell", "git push").stopped
    agent.edit("a.py", "pass\n")
    agent.shell("git commit -qam fixed")
    agent.shell("git push -q")


def test_the_stop_gate_blocks_for_the_sessions_own_changes_within_its_budget(project, world):
    agent = project.init(rule(on="stop", paths="*.py", run="! grep -H TODO {files}", max_blocks=2))
    world.write("users.py", "TODO\n")
    assert agent.send("stop") == (False, "", "")
    for number in range(2):
        agent.edit("a.py", f"TODO {number}\n")
        heard = agent.send("stop")
        assert heard.stopped and "a.py:TODO" in heard.model and "users.py" not in heard.model
    agent.edit("a.py", "TODO again\n")
    heard = agent.hear_soon("stop")
    assert not heard.stopped and "after 2 tries" in heard.user

    agent.send("prompt", "fix it")
    agent.shell("echo pass > a.py")
    assert agent.send("stop") == (False, "", "")


def test_the_journal_has_the_agents_own_name_and_joins_a_calls_events(project):
    project.init().shell("echo hello")
    (call,) = [row for row in project.rows("log", "--agent", project.agent) if row.get("command") == "echo hello"]
    assert (call["agent"], call["outcome"], len(call["events"])) == (project.agent, "ok", 2)


def test_init_keeps_the_users_settings_and_uninstall_gives_them_back(project, world):
    agent = project.player()
    settings, own = agent.settings, agent.own_settings
    world.write(agent.users_file, own)
    project.init()
    installed = settings.read_text()
    assert "自分の設定" in agent.users_file.read_text() and "hookline" in installed
    assert "Nothing changed" in project.hookline("init").stdout and settings.read_text() == installed
    assert [row["name"] for row in project.rows("status") if row.get("wired")] == [project.agent]

    project.hookline("uninstall")
    assert agent.users_file.read_text() == own and settings.exists() == (settings == agent.users_file)
    assert [row for row in project.rows("status") if row.get("wired")] == []


def test_the_agents_own_shell_cannot_uninstall(project):
    agent = project.init()
    marker = AGENTS[project.agent].shell_markers[0] if project.agent in AGENTS else "INSIDE_MADEUP"
    assert project.hookline("uninstall", env={marker: "1"}, check=False).returncode != 0
    assert "hookline" in agent.settings.read_text()
