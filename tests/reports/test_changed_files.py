"""Each call's changed files, in the journal and in its views."""

import json

import pytest

from hookline.model.change import Evidence, Version
from tests.support.session import Session


def test_a_file_counts_once_by_its_first_and_last_state(world, stored):
    steps = [
        ("gone", "a", "b"),
        ("gone", "b", ""),
        ("new", "", "a"),
        ("new", "a", "b"),
        ("temporary", "", "a"),
        ("temporary", "a", ""),
        ("put back", "a", "b"),
        ("put back", "b", "a"),
        ("run.sh", "a", Version(0o100755, "a", 1)),
        ("folder", "", Version(0o040755, "folder")),
    ]
    stored.call("./script", changes=[stored.change(*step) for step in steps])
    stored.call("ls")
    script, listing = world.rows("log")
    paths = {"deleted": "gone", "changed": "run.sh", "added": "new"}
    lists = {kind: [str(world.project / name)] for kind, name in paths.items()}
    assert script["changes"] == {"id": 7, **lists, "more": 0, "sure": True}
    assert listing["changes"] is None


def test_a_long_list_keeps_the_deleted_files_and_counts_the_rest(world, stored):
    added = [stored.change(f"a{number}", "", "a", Evidence.OVERLAP) for number in range(5000)]
    stored.call("./script", changes=[*added, stored.change("z", "a", "")])
    changes = world.rows("log")[0]["changes"]
    assert (len(changes["deleted"]), len(changes["added"]), changes["more"], changes["sure"]) == (1, 99, 4901, False)


@pytest.mark.parametrize("name", ["設計メモ.md", 'say "hi".txt', "back\\slash", "Ärger.md"])
def test_log_finds_a_call_by_a_file_that_it_changed(world, stored, name):
    stored.call("./first", changes=[stored.change(name, "a", ""), stored.change("bad\udcff", "", "a")])
    stored.call("./second", changes=[stored.change("other", "a", "")])
    assert [row["command"] for row in world.rows("log", name.lower())] == ["./first"]


def test_a_secret_in_a_path_is_redacted(world, stored):
    token = "ghp_" + "Zq7vLx2Rk9TbW4mHc8" * 2
    stored.call("./script", changes=[stored.change(f"{token}.txt", "", "a")])
    exported = world.hookline("export").stdout
    assert json.loads(exported.splitlines()[-1])["changes"]["added"] == [f"{world.project}/[redacted].txt"]


def test_no_view_has_the_content_of_a_changed_file(world):
    # The values look like no secret, so redaction cannot be what hides them.
    world.init()
    world.commit({".gitignore": ".env\n"})
    world.write(".env", "COLOUR=old-marigold\n")
    session = Session(world)
    session.script("echo COLOUR=new-marigold > .env")
    session.script("rm .env")
    page = world.hookline("report", "--output", "-").stdout
    exported = world.hookline("export", "--commands").stdout
    logged = world.hookline("log", "--json").stdout
    for shown in (page, exported, logged):
        assert ".env" in shown and "marigold" not in shown
    changed, deleted = (row["changes"] for row in world.rows("log", "--tool", "Bash"))
    assert changed["changed"] == deleted["deleted"] == [f"{world.project}/.env"]
    assert '{"kind":"deleted","path":".env"}' in page
    world.hookline("undo", "--id", deleted["id"])
    assert (world.project / ".env").read_text() == "COLOUR=new-marigold\n"
