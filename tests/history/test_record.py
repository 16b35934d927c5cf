"""What is copied, what is left out, and what is said at once."""

import os
import stat
import time

import pytest

from tests.history.inside import content_before, copied, opened, recorded, store_path
from tests.support.session import Session, rule

IGNORED = ".env\n*.db\n*.log\nbuild/\nnode_modules/\ntmp/\n"


@pytest.fixture
def project(world):
    world.commit({"a": "committed a\n", "src/build/keep.py": "source\n"})
    world.commit({".gitignore": IGNORED})
    return world


def own_settings(world, text):
    world.write(world.places.user_config, f"[history]\n{text}\n")


def test_only_what_git_cannot_restore_and_no_build_makes_is_copied(project, mode):
    project.init()
    mode()
    kept = ["a", "notes.md", ".env", "dev.db", "tmp/idea", "dist/not ignored", "src/build/keep.py", "todo.o"]
    left_out = ["build/x", "node_modules/p/i.js", "debug.log", "env/pyvenv.cfg", "env/lib/x.py", "x/__pycache__/m.pyc"]
    for name in (*kept, *left_out):
        project.write(name, f"in {name}")
    os.mkfifo(project.project / "pipe")
    Session(project).script("true")
    own = (project.project / ".claude/settings.local.json").read_bytes()
    assert copied(project) - {own} == {f"in {name}".encode() for name in kept}
    assert stat.S_IMODE(os.stat(store_path(project)).st_mode) == 0o600
    assert stat.S_IMODE(os.stat(os.path.dirname(store_path(project))).st_mode) == 0o700


def test_the_repository_is_never_written(project):
    project.init()
    project.write("a", "changed")

    def stamps():
        return {path: path.stat().st_mtime_ns for path in (project.project / ".git").rglob("*") if path.is_file()}

    before = stamps()
    session = Session(project)
    session.script("echo 1 > b; rm a")
    session.stop()
    assert stamps() == before


def test_a_read_only_call_makes_no_look(project):
    project.init()
    session = Session(project)
    session.shell("cat a | wc -l; git status")
    session.stop()
    assert not os.path.exists(store_path(project))


def test_a_file_that_git_was_told_to_overlook_is_copied_in_a_large_worktree(project):
    project.commit({f"many/{number}": f"{number}\n" for number in range(400)})
    project.init()
    project.git("update-index", "--assume-unchanged", "many/1")
    project.git("update-index", "--skip-worktree", "many/2")
    for name in ("1", "2", "3"):
        project.write(f"many/{name}", f"changed {name}")
    Session(project).script("true")
    assert {content for content in copied(project) if len(content) < 20} == {b"changed 1", b"changed 2", b"changed 3"}


def test_work_that_is_uncommitted_again_is_copied_and_survives_the_loss_of_git(project, mode):
    project.init()
    mode()
    session = Session(project)
    project.commit({"b": "was committed\n"})
    session.script("true")
    project.git("reset", "-q", "--soft", "HEAD~1")
    session.script("rm -rf .git b")
    (change,) = [change for change in recorded(project) if change.path.endswith("/b")]
    assert content_before(project, change) == b"was committed\n"


def test_a_folder_that_is_no_longer_ignored_is_covered_and_is_nobodys_new_work(project, mode):
    project.init()
    mode()
    project.write("build/page.html", "by hand")
    session = Session(project)
    session.script("true")
    session.edit(".gitignore", "")
    session.script("true")
    assert b"by hand" in copied(project) and session.owners()["build/page.html"] == "another's"


def test_a_nested_repository_is_covered(project, mode):
    project.init()
    mode()
    project.git("init", "-q", "vendor/lib")
    project.write("vendor/lib/wip", "nested work")
    assert "vendor/lib/wip" in Session(project).script("rm -rf vendor").message
    assert b"nested work" in copied(project)


def test_a_home_directory_is_never_a_worktree(world):
    world.git("init", "-q", cwd=world.home)
    world.write(world.home / "diary", "private")
    world.hookline("init", "--user", "--agent", "codex")
    session = Session(world, "codex", cwd=world.home)
    session.script("true")
    session.edit("diary", "changed")
    assert copied(world) == set()


@pytest.mark.parametrize("setting", ["enabled = false", 'exclude = ["private/"]'])
def test_without_copies_attribution_still_works(project, setting):
    project.init(f"[history]\n{setting}\n")
    project.write("private/x", "not for the history")
    session = Session(project)
    assert session.script("echo more >> private/x").stdout == ""
    assert not any(b"not for" in content for content in copied(project))
    assert session.owners() == {"private/x": "mine"}


def test_a_project_cannot_set_the_users_limits(project):
    project.write("hookline.toml", "[history]\nmax_total_mb = 99999\n")
    assert "user's own choice" in project.hookline("trust", "--check", check=False).stderr


def test_a_replayed_event_counts_once(project, mode):
    project.init()
    mode()
    project.write("notes", "mine")
    session = Session(project)
    session.begin("./x.sh", tool_use_id="same")
    end = session.begin("./x.sh", tool_use_id="same")
    (project.project / "notes").unlink()
    first = end()
    project.write("later", "the user's")
    assert end() == first and "notes" in first.message
    assert [change.path for change in recorded(project, "call IS NOT NULL")] == [str(project.project / "notes")]


def test_a_loss_is_told_to_the_model_and_the_user(project, agent, mode):
    project.init()
    mode()
    for name in ("a", "notes.md", ".env", "dev.db", "rewritten"):
        project.write(name, f"unsaved {name}")
    reply = Session(project, agent).script("rm notes.md .env; : > dev.db; git checkout a; echo new > rewritten")
    (call,) = {change.call for change in recorded(project)}
    for text in (reply.context, reply.message):
        assert all(name in text for name in ("a", "notes.md", ".env", "dev.db", f"hookline undo --id {call}"))
        assert "rewritten" not in text and "unsaved " not in text


@pytest.mark.parametrize(
    "script",
    [
        "rm src/build/keep.py",
        "mv notes elsewhere",
        "git stash -qu",
        "git add -A; git commit -qm x; git switch -q --detach HEAD~1",
        "rm -rf build debug.log",
        "rm scratch",
    ],
)
def test_what_is_not_lost_is_not_told(project, script):
    project.init()
    for name in ("a", "notes", "build/x", "debug.log"):
        project.write(name, f"unsaved {name}")
    session = Session(project)
    session.script("echo 1 > scratch")
    assert session.script(script).stdout == ""


def test_an_earlier_turns_work_and_the_users_lines_under_this_turns_edit_are_losses(project):
    project.init()
    session = Session(project)
    session.edit("delivered", "1")
    session.prompt()
    project.write("a", "the user's\n")
    session.shell("echo more >> a")
    reply = session.script("rm delivered; git checkout a")
    assert "delivered" in reply.message and " a" in reply.message.partition("restore:")[2]


def test_a_program_that_changes_a_protected_file_is_reported_but_a_package_manager_is_not(project, agent):
    project.commit({"uv.lock": "1\n", "migrations/1.sql": "1\n"})
    project.init('[guard]\nprotect = ["uv.lock", "migrations/**"]\n')
    session = Session(project, agent)
    reply = session.script("echo 2 > uv.lock")
    assert all("uv.lock" in text and "hookline undo --id" in text for text in (reply.context, reply.message))
    for command, quiet in (("uv add httpx", True), ("uv run pytest", True), ("npm install", False)):
        end = session.begin(command)
        project.write("uv.lock", command)
        assert (end().stdout == "") == quiet, command
    end = session.begin("uv run gen.py")
    project.write("migrations/1.sql", "2\n")
    assert "migrations/1.sql" in end().context
    assert session.shell("git stash -q").stdout == ""


def test_an_edit_rule_gets_what_a_script_wrote_but_not_ignored_files_or_a_checkout(project):
    project.init(rule(on="edit", run="echo got {files}; false"))
    session = Session(project)
    assert "got a made\n" in session.script("echo 1 | tee a made dev.db").context + "\n"
    assert session.shell("git stash -q").context == ""


def test_a_file_with_no_copy_is_named_once_and_destroying_it_asks(project, agent):
    own_settings(project, "max_file_mb = 0.01")
    project.commit({"tracked.bin": "t" * 20_000})
    project.init('[guard]\noff = ["delete"]\n')
    project.write("data/big.bin", "x" * 20_000)
    session = Session(project, agent)
    told = session.ask("./x.sh").message
    assert "data/big.bin" in told and "tracked.bin" not in told and session.ask("./x.sh").message == ""
    for command in ("rm data/big.bin", "rm -r data", "echo > data/big.bin", "cp a data/big.bin"):
        assert "no copy" in session.ask(command).reason, command
    for command in ("echo >> data/big.bin", "mv data/big.bin b", "rm tracked.bin", "chmod 600 data/big.bin"):
        assert session.ask(command).decision == "pass", command
    session.prompt()
    session.script("head -c 20000 /dev/zero > own.bin")
    assert session.ask("rm own.bin").decision == "pass"
    assert "no copy of data/big.bin" in session.script("rm data/big.bin").message


def test_the_oldest_versions_go_first_when_the_store_is_full(project):
    own_settings(project, "max_total_mb = 1")
    project.init()
    session, versions = Session(project), [os.urandom(200_000) for _ in range(8)]
    for content in versions:
        project.write("dev.db", content)
        session.script("true")
    held = [content in copied(project) for content in versions]
    assert held == sorted(held) and held[-3:] == [True] * 3 and not held[0]
    with opened(project) as db:
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    assert os.path.getsize(store_path(project)) <= 1_050_000


def test_old_versions_and_worktrees_are_forgotten_but_current_copies_stay(project):
    project.init()
    tree = project.worktree()
    project.write(tree / "left", "in a worktree that nobody uses")
    Session(project, cwd=tree).script("true")
    session = Session(project)
    session.edit("notes", "old version")
    session.edit("notes", "current version")
    with opened(project) as db, db:
        for table, column in (("released", "time"), ("upkeep", "time"), ("calls", "time"), ("trees", "scanned")):
            db.execute(f"UPDATE {table} SET {column} = ?", [time.time() - 15 * 86400])
    session.edit("other", "today")
    session.prompt()
    held = copied(project)
    assert b"current version" in held and not {b"old version", b"in a worktree that nobody uses"} & held
    assert session.owners() == {"notes": "mine", "other": "mine"}


def test_a_damaged_store_is_set_aside_and_the_session_stays_responsible(project):
    project.init(rule(on="stop", paths="*.py", run="false"))
    project.env["HOOKLINE_RESIDENT"] = "0"
    session = Session(project)
    session.edit("a.py", "1")
    for suffix in ("-wal", "-shm"):
        project.write(store_path(project) + suffix, b"")
    project.write(store_path(project), b"\xff" * 10_000)
    assert "damaged" in session.ask("./x.sh").message
    assert session.stop().decision == "block"


def test_a_worktree_in_use_takes_the_room_of_an_idle_one_which_gets_its_copies_back_later(project, mode):
    own_settings(project, "max_total_mb = 1")
    project.init()
    mode()
    tree, here, there = project.worktree(), os.urandom(600_000), os.urandom(600_000)
    project.write("dev.db", here)
    project.write(tree / "dev.db", there)
    for cwd, wanted in ((None, here), (tree, there), (None, here)):
        assert Session(project, cwd=cwd).script("true").stdout == ""
        assert wanted in copied(project)
