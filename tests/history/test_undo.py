import os
import shutil
import stat

import pytest

from tests.support.session import Session

LINES = "".join(f"line {number}\n" for number in range(20))
ODD_NAMES = ("a b.txt", "設計 メモ.md", "new\nline", os.fsdecode(b"latin\xe9"), "-dash", "it's $HOME")


@pytest.fixture
def project(world):
    world.init("[guard]\nenabled = false\n")
    world.commit({"code": LINES, "dir/tracked": "0\n", ".gitignore": ".env\n*.db\nnode_modules/\n"})
    return world


def snapshot(folder):
    found = {}
    for path in folder.rglob("*"):
        if ".git" not in path.relative_to(folder).parts:
            content = os.readlink(path) if path.is_symlink() else path.is_file() and path.read_bytes()
            found[str(path.relative_to(folder))] = (stat.filemode(path.lstat().st_mode), content)
    return found


def text(world, path):
    return (world.project / path).read_text()


def latest(world):
    return world.rows("history")[0]["id"]


def as_agent(session):
    return {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": session.id}


def test_every_byte_mode_link_and_folder_comes_back_and_can_go_again(project, agent):
    for name in ODD_NAMES:
        project.write(f"notes/{name}", b"\xef\xbb\xbf" + os.fsencode(name) + b"\r\n")
    project.write(".env", "KEY=1\n").chmod(0o600)
    project.write("dev.db", bytes(range(256)))
    project.write("code", LINES + "uncommitted\n").chmod(0o755)
    for name in ("file", "folder/inner", "empty file", "mode"):
        project.write(name, "" if "empty" in name else name)
    (project.project / "notes/empty").mkdir(0o700)
    (project.project / "link").symlink_to("nowhere")
    before = snapshot(project.project)
    Session(project, agent).script(
        "rm -r notes .env dev.db file folder link dir 'empty file'; git checkout code; chmod 400 mode;"
        "mkdir -p file/x made/deep; echo 1 > file/x/y; echo 2 > folder; echo 3 > link; echo 4 > made/deep/new"
    )
    after = snapshot(project.project)
    assert "restore  .env" in project.hookline("undo", "--dry-run").stdout
    assert snapshot(project.project) == after
    project.hookline("undo")
    assert snapshot(project.project) == before
    project.hookline("undo", "--id", latest(project))
    assert snapshot(project.project) == after
    project.hookline("undo")
    assert snapshot(project.project) == before


def test_each_undo_goes_one_call_further_back(project):
    session = Session(project)
    for number in "123":
        session.edit("dir/tracked", number)
    for expected in ("2", "1", "0\n"):
        project.hookline("undo")
        assert text(project, "dir/tracked") == expected
    done = project.hookline("undo", check=False)
    assert (done.returncode, text(project, "dir/tracked")) == (1, "0\n")
    assert "Nothing to undo" in done.stderr


def test_the_same_id_twice_changes_nothing_more(project):
    Session(project).edit("code", LINES + "x\n")
    call = latest(project)
    project.hookline("undo", "--id", call)
    project.write("code", LINES + "x\nthe user's\n")
    assert "already" in project.hookline("undo", "--id", call).stdout
    assert text(project, "code") == LINES + "x\nthe user's\n"


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_later_edits_stay(project, end):
    start = ("\ufeff日本語\n" + LINES).replace("\n", end)
    project.write("code", start)
    Session(project).edit("code", start.replace("line 2", "agent"))
    project.write("code", start.replace("line 2", "agent").replace("line 15", "user")).chmod(0o700)
    assert "merge    code" in project.hookline("undo").stdout
    assert snapshot(project.project)["code"] == ("-rwx------", start.replace("line 15", "user").encode())


@pytest.mark.parametrize("name", ODD_NAMES)
def test_a_conflict_is_left_and_the_printed_command_gives_the_old_version(project, name):
    project.write(f"n/{name}", "old\n")
    session = Session(project)
    session.edit("earlier", "1")
    session.script('for f in n/*; do echo agent > "$f"; done; echo 1 > other')
    project.write(f"n/{name}", "user\n")
    for _ in range(2):
        done = project.hookline("undo", check=False, cwd="n")
        assert done.returncode == 1
    assert (text(project, f"n/{name}"), text(project, "earlier")) == ("user\n", "1")
    assert not (project.project / "other").exists()
    line = done.stdout.partition("The old version: hookline ")[2].splitlines()[0]
    assert project.run("bash", "-c", f'"$@" {line}', "-", *done.args[:4], cwd="n").stdout == "old\n"


def test_a_binary_or_new_file_that_changed_since_is_left(project):
    project.write("dev.db", b"\0" + LINES.encode())
    Session(project).script("sed -i s/'line 2'/agent/ dev.db; mkdir made; echo 1 > made/new")
    project.run("bash", "-c", "echo user >> dev.db; echo user >> made/new")
    before = snapshot(project.project)
    assert project.hookline("undo", check=False).returncode == 1
    assert snapshot(project.project) == before


def test_a_turn_a_session_and_paths(project):
    one, other = Session(project), Session(project)
    one.edit("code", LINES.replace("line 2", "first"))
    other.edit("code", text(project, "code").replace("line 10", "other"))
    one.prompt()
    one.edit("code", text(project, "code").replace("line 18", "second"))
    one.script("echo 1 > a; echo 1 > b")
    one.edit("c", "1")
    project.hookline("undo", "../a", cwd="dir")
    assert {"a", "b", "c"} & set(snapshot(project.project)) == {"b", "c"}
    project.hookline("undo", "--turn")
    assert text(project, "code") == LINES.replace("line 2", "first").replace("line 10", "other")
    assert not {"b", "c"} & set(snapshot(project.project))
    one.edit("code", text(project, "code").replace("line 18", "third"))
    project.hookline("undo", "--session", one.id[:8])
    assert text(project, "code") == LINES.replace("line 10", "other")


def test_a_call_that_is_still_open(project):
    project.write("notes", "mine")
    Session(project).begin("./clean.sh")
    (project.project / "notes").unlink()
    project.hookline("undo")
    assert text(project, "notes") == "mine"


def test_what_changed_after_a_background_command_needs_its_path(project):
    Session(project).shell("echo 1 > made; ./server.sh &")
    project.write("code", "the user's")
    project.hookline("undo")
    assert text(project, "code") == "the user's"
    assert not (project.project / "made").exists()
    project.hookline("undo", "code")
    assert text(project, "code") == LINES


def test_it_never_writes_through_a_link(project):
    outside = project.base / "outside"
    outside.mkdir()
    Session(project).script("rm dir/tracked")
    (project.project / "dir").rmdir()
    (project.project / "dir").symlink_to(outside)
    assert project.hookline("undo", check=False).returncode == 1
    assert not list(outside.iterdir())


def test_a_link_that_the_call_put_in_place_of_a_folder_or_file_is_replaced(project):
    outside = project.write(project.base / "outside/tracked", "not ours").parent
    before = snapshot(project.project)
    Session(project).script(f"rm -r dir code; ln -s {outside} dir; ln -s {outside}/tracked code")
    project.hookline("undo")
    assert snapshot(project.project) == before
    assert (outside / "tracked").read_text() == "not ours"


def test_a_large_file_is_moved_back_but_never_deleted(project):
    project.write(f"{project.places.config}/config.toml", "[history]\nmax_file_mb = 0.001\n")
    project.write("data/big", "b" * 5000)
    project.write("small", "small")
    before = snapshot(project.project)
    session = Session(project)
    session.script("mv data/big small; rmdir data")
    project.hookline("undo")
    assert snapshot(project.project) == before
    session.script("cat data/big data/big > made")
    done = project.hookline("undo", check=False)
    assert (done.returncode, len(text(project, "made"))) == (1, 10000)
    assert "larger than the limit" in done.stdout


@pytest.mark.parametrize("lost", [".git", "."])
def test_uncommitted_work_survives_the_repository(project, lost):
    project.write("notes/a", "mine")
    Session(project).begin("./clean.sh")
    shutil.rmtree(project.project / "notes")
    shutil.rmtree(project.project / lost)
    done = project.hookline("undo", project.project, cwd=project.base, check=False)
    assert text(project, "notes/a") == "mine"
    assert done.returncode == (lost == ".")
    assert ("only git had" in done.stdout) == (lost == ".")


def test_files_that_git_converts_come_back_as_they_were_on_the_disk(project):
    project.git("config", "filter.rot.clean", "tr a-z n-za-m")
    project.git("config", "filter.rot.smudge", "tr a-z n-za-m")
    files = {"a.crlf": "one\r\ntwo\r\n", "a.rot": "plain\n", "lf.crlf": "one\ntwo\n"}
    many = {f"many/{number}": "x" for number in range(400)}  # With so many, the first look asks git what is clean.
    project.commit({".gitattributes": "*.crlf text eol=crlf\n*.rot filter=rot\n"} | files | many)
    before = snapshot(project.project)
    Session(project).script("rm -r a.* lf.* many")
    project.hookline("undo")
    assert snapshot(project.project) == before


def test_branches_tags_and_stashes_come_back_but_replace_nothing(project):
    project.write("code", "stashed")
    project.run("bash", "-c", "git stash -qm 作業; git branch side; git branch reused; git tag -am note v1")
    listing = ("for-each-ref", "refs/heads/side", "refs/tags", "refs/stash")
    before = project.git(*listing)
    Session(project).script("git branch -D side reused; git tag -d v1; git stash clear")
    project.git("branch", "reused", "HEAD~1")
    done = project.hookline("undo", check=False)
    assert (done.returncode, project.git(*listing)) == (1, before)
    assert project.git("rev-parse", "reused") == project.git("rev-parse", "HEAD~1")
    assert "作業" in project.git("stash", "list")


def test_a_clone_inside_the_worktree_is_restored_with_it(project):
    project.git("init", "-q", "inner")
    project.write("inner/notes", "mine")
    Session(project).script("rm inner/notes code")
    project.hookline("undo")
    assert (text(project, "inner/notes"), text(project, "code")) == ("mine", LINES)


def test_an_agent_takes_back_only_its_own_calls(project):
    one, other = Session(project), Session(project)
    one.edit("one", "1")
    other.edit("other", "1")
    for words in (["--id", latest(project)], ["--session", other.id], ["other"]):
        assert project.hookline("undo", *words, env=as_agent(one), check=False).returncode == 1
    assert "knows no calls" in project.hookline("undo", env={"CLAUDECODE": "1"}, check=False).stderr
    end = one.begin("hookline undo")
    project.hookline("undo", env=as_agent(one))
    assert not end().context
    assert {"one", "other"} & set(snapshot(project.project)) == {"other"}
    assert one.owners() == {"other": "another's"}


def test_an_agent_leaves_a_change_that_another_session_shares(project):
    one, other = Session(project), Session(project)
    end = other.begin("./long.sh")
    one.script("echo 1 > shared")
    end()
    done = project.hookline("undo", env=as_agent(one), check=False)
    assert (done.returncode, text(project, "shared")) == (1, "1\n")
    project.hookline("undo")
    assert not (project.project / "shared").exists()


KILLED = """
import os, runpy, sys
name, left = sys.argv.pop(1), int(sys.argv.pop(1))
real = getattr(os, name)
def dying(*args, **options):
    global left
    left -= str(args[0]).startswith(os.getcwd())
    return real(*args, **options) if left > 0 else os.kill(os.getpid(), 9)
setattr(os, name, dying)
runpy.run_module("hookline", run_name="__main__")
"""


@pytest.mark.parametrize(("function", "count"), [("replace", 1), ("replace", 3), ("mkdir", 1), ("rmdir", 1)])
def test_an_undo_that_was_killed_is_finished_by_the_next(project, function, count):
    for name in ("a", "b", "c", "folder/d", "file"):
        project.write(name, name)
    session = Session(project)
    session.edit("earlier", "1")
    before = snapshot(project.project)
    session.script("rm -r a b folder file; echo 1 > c; echo 1 > folder; mkdir file; echo 1 > file/e")
    after = snapshot(project.project)
    python = project.hookline("--version").args[0]
    assert project.run(python, "-X", "utf8", "-c", KILLED, function, count, "undo", check=False).returncode == -9
    session.shell("./nothing.sh")
    project.hookline("undo")
    assert snapshot(project.project) == before
    assert not any(".tmp" in name for row in project.rows("history") for name in row["files"])
    undo = next(row["id"] for row in project.rows("history") if row["agent"] is None)
    project.hookline("undo", "--id", undo)
    assert snapshot(project.project) == after


def test_an_undo_that_was_killed_does_not_get_a_later_calls_changes(project):
    session = Session(project)
    session.script("echo 1 > one; echo 1 > two")
    session.script("echo 2 > one; echo 2 > two")
    python = project.hookline("--version").args[0]
    assert project.run(python, "-X", "utf8", "-c", KILLED, "replace", 2, "undo", check=False).returncode == -9
    other = Session(project, "codex")
    other.edit("two", "3")
    assert other.owners()["two"] == "mine"


def test_a_store_that_cannot_be_written_gives_a_clear_error(project):
    session = Session(project)
    session.edit("code", "1")
    os.mkdir(f"{project.places.state}/history/history.sqlite3.undo.lock")
    done = project.hookline("undo", env=as_agent(session), check=False)
    assert (done.returncode, text(project, "code")) == (1, "1")
    assert "outside the sandbox" in done.stderr
