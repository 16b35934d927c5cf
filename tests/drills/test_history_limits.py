"""The history cannot fill a disk or stall a session, and says what it could not keep."""

import json
import os
from functools import partial

import pytest

from hookline.config import effective_config
from hookline.history.look import looking
from hookline.model.change import Kept
from hookline.storage import Journal
from tests.history.inside import copied, store_path
from tests.support.session import Session

pytestmark = pytest.mark.slow


def test_a_two_gigabyte_file_is_not_read(world):
    world.init()
    with open(world.project / "huge.bin", "wb") as file:
        file.truncate(2 << 30)
    world.write("notes", "small")
    session = Session(world)
    assert "huge.bin" in session.ask("./x.sh").message
    assert b"small" in copied(world) and os.path.getsize(store_path(world)) < 1 << 20
    assert session.ask("rm huge.bin").decision == "ask"


def test_with_a_hundred_thousand_untracked_files_the_users_own_work_is_copied_first(world):
    world.init()
    for folder in range(100):
        (world.project / f"data/{folder}").mkdir(parents=True)
        for number in range(1000):
            (world.project / f"data/{folder}/{number}").write_bytes(b"%d %d" % (folder, number))
    world.write("src/deep/er/notes.md", "the user's notes")
    world.warm()
    session = Session(world)
    reply = session.ask("./x.sh")
    assert reply.decision == "pass" and "too much" in reply.message
    held = copied(world)
    assert b"the user's notes" in held and 10_000 < len(held) <= 20_000
    session.prompt()
    assert "notes.md" in session.script("rm -r src").message
    assert session.stop().decision == "pass"


@pytest.mark.tools
@pytest.mark.parametrize("free", ["nothing", "little"])
def test_on_a_full_disk_a_call_that_destroys_asks_and_others_go_on(world, free):
    world.init('[guard]\noff = ["delete"]\n')
    world.write("notes", os.urandom(100_000))
    lines = []
    for number, command in enumerate(["./x.sh", "rm notes", "rm README.md"]):
        payload = world.payload("claude", "PreToolUse.Bash", tool_input={"command": command}, tool_use_id=str(number))
        world.write(world.tmp / str(number), json.dumps(payload))
        lines.append(f'"{world.places.launcher}" claude PreToolUse < "$TMPDIR/{number}"; echo')
    size = {"nothing": "50M", "little": "39M"}[free]
    fill = f"mkdir -p $H; mount -t tmpfs -o size=40m,mode=700 none $H; head -c {size} /dev/zero > $H/filler"
    env = {"HOOKLINE_RESIDENT": "0", "H": os.path.dirname(store_path(world))}
    done = world.run("unshare", "-rm", "sh", "-c", "; ".join([fill, *lines]), env=env)
    script, destroying, harmless = done.stdout.splitlines()
    assert "full" in json.loads(script)["systemMessage"] or "disk" in script
    assert "permissionDecision" not in script and '"ask"' in destroying and "notes" in destroying
    assert harmless == ""


def test_a_huge_new_folder_is_left_out_as_a_whole(world, monkeypatch):
    monkeypatch.setattr("hookline.history.settings.MOST_FILES_IN_A_NEW_FOLDER", 50)
    world.commit({f"src/{number}": "tracked" for number in range(60)})
    for number in range(60):
        world.write(f"data/part/{number}", f"row {number}")
        world.write(f"app/node_modules/{number}", "a dependency")
    world.write("app/main.js", "new work")
    with looking(Journal(world.places.journal), partial(effective_config, world.places)) as looker:
        looker.at_everything(str(world.project))
    assert looker.failures == [(f"{world.project}/data", Kept.TOO_MUCH_AT_ONCE)] and copied(world) == {b"new work"}
