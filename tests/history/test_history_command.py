import os
import random
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.session import Session

AGENT = {"CLAUDECODE": "1"}
TOKEN = "ghp_" + "a1B2" * 9


@pytest.fixture
def project(world):
    world.init('[guard]\nsecrets = ["private/**"]\n')
    world.commit({"code": "one\ntwo\n", ".gitignore": ".env\nnode_modules/\n"})
    return world


def store_of(world):
    return Path(world.places.state, "history/history.sqlite3")


def test_calls_are_listed_newest_first(project, agent):
    one, other = Session(project, agent), Session(project, agent)
    one.shell("echo 1 > '設計 メモ'")
    one.shell("mkdir folder")
    one.shell("cat code")
    project.write("by the user", "1")
    other.shell("echo 1 > folder/a; echo 2 >> code")
    rows = project.rows("history", cwd="folder")
    assert [(row["agent"], row["session"], row["command"], row["files"]) for row in rows] == [
        (agent, other.id, "echo 1 > folder/a; echo 2 >> code", ["code", "folder/a"]),
        (agent, one.id, "echo 1 > '設計 メモ'", ["設計 メモ"]),
    ]
    assert project.rows("history", "--session", one.id[:6]) == rows[1:]
    assert [row["files"] for row in project.rows("history", ".", cwd="folder")] == [["folder/a"]]
    project.hookline("undo")
    assert [(row["agent"], row["undone"]) for row in project.rows("history")] == [
        (None, False),
        (agent, True),
        (agent, False),
    ]


def test_with_no_record_nothing_is_listed_or_made(project):
    assert project.rows("history") == []
    assert project.hookline("undo", check=False).returncode == 1
    assert not store_of(project).exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["history", "--id", "99"], "No call 99"),
        (["undo", "--id", "99"], "No call 99"),
        (["undo", "--session", "nobody"], '"nobody"'),
        (["undo", "--session", ""], "empty"),
        (["undo", ""], "empty"),
        (["undo", "/elsewhere"], "those paths"),
        (["undo", "--id", "1", "--turn"], "cannot be used with"),
        (["history", "--show", "new"], "no file new before"),
        (["history", "--forget", "/elsewhere"], "in no worktree"),
    ],
)
def test_bad_input_names_its_cause(project, words, cause):
    Session(project).edit("new", "1")
    done = project.hookline(*words, check=False)
    assert done.returncode and cause in done.stderr
    assert (project.project / "new").exists()


def test_the_guard_lets_an_agent_run_the_line_that_it_was_given(project):
    project.write("notes", "mine")
    session = Session(project)
    line = session.script("rm notes").context.split("`")[1]
    end = session.begin(line)
    project.hookline(*line.split()[1:], env=AGENT | {"CLAUDE_CODE_SESSION_ID": session.id})
    assert not end().context
    assert (project.project / "notes").read_text() == "mine"


def test_a_patch_shows_no_secret_and_no_control_character(project):
    project.write(".env", "A=old-value\n")
    project.write("private/plan", "listed-value\n")
    project.write("server.pem", "-----BEGIN PRIVATE KEY-----\npem-value\n")
    Session(project).script(
        "mv .env moved.txt; echo B=new-value > .env; rm private/plan; echo '-----BEGIN CERTIFICATE-----' > server.pem;"
        rf"printf 'one\n\033[2Jthree\ntoken = {TOKEN}\n\351\n' > code; printf '\0' > $'bin\033\nary'"
    )
    output = project.hookline("history", "--patch").stdout
    assert "-two\n+\\x1b[2Jthree\n+token = [redacted]\n" in output
    assert "(a binary file)" in output
    for text in (output, project.rows("history", "--patch")[0]["patch"]):
        assert "-value" not in text
        assert TOKEN not in text
    assert "\x1b" not in output
    shutil.rmtree(project.project / ".git")
    assert "-value" not in project.hookline("history", "--patch").stdout


@pytest.mark.parametrize("name", [".env", "private/plan"])
def test_only_the_user_can_print_an_old_secret(project, name):
    project.write(name, "\ufeffA=old\r\n")
    Session(project).script(f"rm {name} code")
    assert project.hookline("history", "--show", name).stdout == "\ufeffA=old\r\n"
    refused = project.hookline("history", "--show", name, env=AGENT, check=False)
    assert (refused.returncode, refused.stdout) == (1, "")
    assert project.hookline("history", "--show", "code", env=AGENT).stdout == "one\ntwo\n"


def test_what_has_no_copy_is_named_briefly(project):
    project.write(f"{project.places.config}/config.toml", "[history]\nmax_file_mb = 0.05\n")
    for name in ("big", "node_modules/a/index.js", *(f"data/{number}" for number in range(300))):
        project.write(name, "x" * 60_000)
    project.write("aged", "small")
    Session(project).script("rm big aged")
    with closing(sqlite3.connect(store_of(project))) as db, db:
        db.execute("DELETE FROM copies WHERE id IN (SELECT id FROM released)")
    output = project.hookline("history").stdout
    assert "big  (no old version: it is larger" in output
    assert "aged  (no old version: its copy was removed" in output
    assert "and 296 more: it is larger" in output
    assert "node_modules: it is build output" in output
    assert len(output.splitlines()) < 12
    assert project.rows("history")[0]["not_kept"] == ["aged", "big"]
    assert len(project.rows("history", "--not-kept")) == 301


def test_forgetting_erases_old_and_current_copies_from_the_disk(project):
    # Random bytes do not compress, so they stand in the store as they are.
    old, current, other = (random.Random(seed).randbytes(500) for seed in range(3))
    session = Session(project)
    project.write("keys/a", old)
    project.write("keys2", other)
    session.script("true")
    with closing(sqlite3.connect(store_of(project))) as db:  # An open connection keeps the write-ahead log alive.
        db.execute("SELECT * FROM trees").fetchall()
        project.write("keys/a", current)
        session.script("rm keys2")

        def stored():
            # Closing one of these files in this process would drop the connection's locks.
            names = [str(path) for path in store_of(project).parent.iterdir()]
            data = bytes.fromhex(project.run("od", "-An", "-v", "-tx1", *names).stdout)
            return [each[:100] in data or each[-100:] in data for each in (old, current, other)]

        assert project.hookline("history", "--forget", "keys", env=AGENT, check=False).returncode == 1
        assert stored() == [True, True, True]
        output = project.hookline("history", "--forget", "keys").stdout
        assert stored() == [False, False, True]
    assert "Removed 2 copies" in output
    assert "`exclude`" in output
    assert (project.project / "keys/a").read_bytes() == current


def test_forgetting_keeps_the_copy_of_another_file_and_says_so(project):
    project.write("a", "same")
    project.write("b", "same")
    session = Session(project)
    session.script("true")
    assert "same content: b." in project.hookline("history", "--forget", "a").stdout
    session.script("rm b")
    project.hookline("undo")
    assert os.path.exists(project.project / "b")


def test_a_patch_shows_no_known_value_in_another_file(project):
    old, new, kept = "madeUp9x8y7z6w5v4u", "madeUp1a2b3c4d5e6f", "madeUp7g8h9i0j1k2l"
    project.write(".env", f"STRIPE_KEY={old}\r\n")
    project.write(".envrc", f"export MAPS_KEY={kept}\n")
    session = Session(project)
    session.edit("conf.py", f'X = "{old}"\nY = "{kept}"\n')
    session.script(f"echo STRIPE_KEY={new} > .env; cut -d= -f2 .env > env.backup")
    session.script("rm .env")
    for text in (project.hookline("history", "--patch").stdout, str(project.rows("history", "--patch"))):
        assert '+X = "[redacted]"' in text and "+[redacted]" in text
        assert "madeUp" not in text
