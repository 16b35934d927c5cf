import random

import pytest

from tests.support.session import Session


@pytest.fixture
def project(world):
    world.init()
    world.commit(dict.fromkeys(("a", "b", "c", "dir/d", "dir/e"), "0\n") | {".gitignore": "data/\n"})
    return world


def test_edits_commands_scripts_and_failures_are_mine(project, agent):
    project.write("before", "dirty")
    session = Session(project, agent)
    session.edit("a", "1")
    session.shell("echo 1 >> b; mv dir moved")
    session.script("echo 1 > made; touch before; exit 1")
    project.write("c", "the user's")
    mine = ("a", "b", "made", "dir/d", "dir/e", "moved/d", "moved/e")
    assert session.owners() == dict.fromkeys(mine, "mine") | {"before": "another's", "c": "another's"}


def test_a_scripts_deletion_is_mine_and_the_users_is_not(project):
    session = Session(project)
    session.script("rm dir/d")
    (project.project / "a").unlink()
    session.script("echo 1 > new")
    assert session.owners() == {"dir/d": "mine", "new": "mine", "a": "another's"}


def test_mine_survives_a_commit_compaction_and_resume(project, agent):
    session = Session(project, agent)
    session.edit("a", "1")
    session.script("echo 1 > b")
    session.shell("git commit -qam work")
    session.fire("SessionStart.compact")
    session.fire("SessionStart.resume")
    assert session.owners() == {"a": "mine", "b": "mine"}


def test_what_a_pull_a_checkout_or_a_stash_brought_is_not_mine(project):
    project.git("switch", "-qc", "side")
    project.commit({"a": "side\n", "b": "side\n"})
    project.git("switch", "-q", "main")
    session = Session(project)
    project.write("c", "the user's")
    session.edit("dir/d", "1")
    session.shell("git stash -q && git merge -q side && git stash pop")
    assert session.owners() == {"c": "another's", "dir/d": "mine"}


def test_a_change_that_was_undone_is_no_change(project):
    project.write("b", "dirty\n")
    session = Session(project)
    session.edit("a", "1")
    session.shell("git checkout -- a")
    project.write("a", "the user's, later")
    session.edit("b", "mine\n")
    session.edit("b", "dirty\n")
    session.edit("new", "1")
    session.shell("rm new")
    assert session.owners() == {"a": "another's", "b": "another's"}


def test_overlapping_scripts_are_unsure_but_a_named_file_is_not(project):
    one, other = Session(project), Session(project, "codex")
    end = other.begin("./build.sh")
    one.script("echo 1 > a")
    one.shell("echo 1 > b")
    end()
    end = other.begin("sleep 5; cat a")
    one.script("echo 1 > c")
    end()
    assert one.owners() == {"a": "unsure", "b": "mine", "c": "mine"}
    assert other.owners() == {"a": "unsure", "b": "another's", "c": "another's"}


@pytest.mark.parametrize("doubt", ["permission", "test run", "background", "interrupted"])
def test_a_change_that_may_be_the_users_is_unsure(project, agent, doubt):
    session = Session(project, agent)
    end = session.begin({"test run": "pytest -q", "background": "./serve.sh &"}.get(doubt, "./gen.sh"))
    if doubt == "permission":
        session.fire("PermissionRequest.Bash" if agent == "claude" else "PermissionRequest")
    if doubt == "background":
        end()
    project.write("a", "by somebody")
    session.prompt() if doubt in ("interrupted", "background") else end()
    assert session.owners() == {"a": "unsure"}


def test_a_long_call_and_old_file_times_change_nothing(project):
    session = Session(project)
    session.script("sleep 2.2; echo 1 > a; touch -d 2001-01-01 a; cp -p b copy")
    assert session.owners() == {"a": "mine", "copy": "mine"}


def test_a_change_that_was_reverted_has_no_owner_when_the_file_changes_again(project):
    one, other = Session(project), Session(project, "codex")
    project.write("b", "the user's")
    one.edit("a", "1")
    one.edit("b", "1")
    project.git("checkout", "--", "a", "b")
    other.shell("echo 2 > a; echo 2 > b")
    assert one.owners() == {"a": "another's", "b": "another's"}
    assert other.ask("git add -A").decision == "pass"


def test_without_a_viewpoint_each_file_shows_its_session(project):
    Session(project, "codex", name="one").edit("a", "1")
    project.write("b", "1")
    rows = project.rows("changes")
    assert [(row["path"], row["session"], row["agent"]) for row in rows] == [("a", "one", "codex"), ("b", None, None)]
    assert "No session begins" in project.hookline("changes", "--session", "two", check=False).stderr


def test_the_guard_lets_a_session_undo_its_own_work_only(project, agent):
    project.write("theirs/notes", "the user's")
    project.write("precious", "the user's")
    project.write("data/raw", "the user's")
    session = Session(project, agent)
    session.edit("scratch/x", "1")
    session.script("mkdir out; echo 1 > out/x; echo 1 >> theirs/notes; echo 1 >> data/raw")
    session.shell("mkdir box && mv precious box/")
    session.edit("a", "1")
    project.write("b", "the user's\n")
    session.shell("echo mine >> b")
    verdicts = {
        "rm -rf scratch out": True,
        "git checkout -- a": True,
        "rm -rf theirs": False,
        "rm -rf data": False,
        "rm -rf box": False,
        "git checkout -- b": False,
    }
    assert {command: session.ask(command).decision == "pass" for command in verdicts} == verdicts
    assert Session(project, agent).ask("rm -rf scratch").decision != "pass"
    project.write("scratch/x", "the user has worked on it")
    assert session.ask("rm -rf scratch").decision != "pass"


def test_sweeping_up_a_live_sessions_files_asks(project):
    me, other = Session(project), Session(project, "codex")
    me.edit("a", "1")
    assert me.ask("git add -A").decision == "pass"
    other.edit("dir/d", "1")
    assert [me.ask(command).decision for command in ("git add -A", "git stash", "git add a")] == ["ask", "ask", "pass"]
    other.shell("git commit -qm theirs dir/d")
    assert me.ask("git add -A").decision == "pass"


@pytest.mark.parametrize("seed", range(4))
def test_interleaved_sessions_and_a_user_give_no_false_mine(project, seed):
    dice = random.Random(seed)
    names = [f"{folder}f{number}" for folder in ("", "dir/") for number in range(12)]
    project.commit(dict.fromkeys(names[::2], "0\n"))
    project.warm()
    sessions = [Session(project, agent) for agent in ("claude", "codex", "claude")]
    wrote, last = {session.id: set() for session in sessions}, {}
    for step in range(90):
        actor, name = dice.choice([*sessions, None]), dice.choice(names)
        act = dice.choice(["edit", "edit", "shell", "script", "script", "remove", "idle", "stop", "commit"])
        if actor is None:
            (project.project / name).unlink(missing_ok=True) if act == "remove" else project.write(name, f"{step}\n")
            last[name] = None
            continue
        commands = {"shell": f"echo {step} >> {name}", "remove": f"rm -f {name}"}
        if last.get(name) == actor.id:
            commands["commit"] = f"git add {name} && git commit -qm x {name}"
        if act in commands:
            actor.shell(commands[act])
        elif act == "edit":
            actor.edit(name, f"{step}\n")
        elif act == "stop":
            actor.stop()
            actor.prompt()
        else:
            actor.script(f"echo {step} >> {name}" if act == "script" else "true")
        if act in ("edit", "shell", "script", "remove"):
            wrote[actor.id].add(name)
            last[name] = None if act == "remove" else actor.id
    for session in sessions:
        mine = {path for path, owner in session.owners().items() if owner == "mine"}
        assert mine <= wrote[session.id]
        assert {name for name, writer in last.items() if writer == session.id} <= mine


def test_rewriting_a_users_file_unchanged_makes_it_neither_mine_nor_deletable(project):
    session = Session(project)
    project.write("a", "the user's")
    project.write("notes/n.txt", "the user's")
    session.shell("touch a; sed -i.bak s/zzz/y/ a; rm a.bak")
    assert session.owners()["a"] == "another's"
    session.script("cp notes/n.txt copy && mv copy notes/n.txt")
    assert session.ask("rm -rf notes").decision == "ask"


def test_a_finished_sessions_dev_server_clouds_nothing(project):
    gone, session = Session(project), Session(project)
    gone.begin("npm run dev &")()
    gone.fire("SessionEnd.other")
    session.script("echo 1 > a")
    assert session.owners() == {"a": "mine"}
