def test_it_shows_the_verdict_the_rule_and_the_commands(world):
    output = world.hookline("explain", "cd sub && sudo git reset --hard > log").stdout
    assert output.startswith("block\n  block by git: `git reset --hard` would discard every uncommitted change.")
    assert f"git reset --hard > {world.project}/sub/log  (through sudo; in {world.project}/sub)" in output


def test_json_standard_input_and_unquoted_words(world):
    [row] = world.rows("explain", "echo 'rm -rf ~' | wc")
    assert (row["verdict"], [found["argv"] for found in row["commands"]]) == ("pass", [["echo", "rm -rf ~"], ["wc"]])
    world.write("notes.md", "unsaved")
    assert world.hookline("explain", "-", stdin="\ufeffgit clean -fd\r\n").stdout.startswith("ask")
    assert world.hookline("explain", "git", "push", "--force").stdout.startswith("block")


def test_it_runs_nothing_and_shows_escapes_as_text(world):
    output = world.hookline("explain", "echo '\x1b[2J' $(touch made)").stdout
    assert "\x1b" not in output
    assert not (world.project / "made").exists()


def test_it_says_when_a_verdict_depends_on_the_state(world):
    note = "This verdict depends on the present state of the uncommitted files."
    assert world.hookline("explain", "git restore .").stdout.startswith(f"pass\n  {note}")
    assert [world.rows("explain", line)[0]["depends_on"] for line in ("ls", "git reset --hard")] == [[], []]


def test_it_wants_a_command(world):
    done = world.hookline("explain", check=False)
    assert (done.returncode, "Give either a command" in done.stderr) == (2, True)


def test_replay_shows_what_an_untrusted_rule_would_have_stopped(world):
    world.init()
    world.write("README.md", "unsaved")
    world.git("stash")
    for command in ("npm publish", "npm publish", "npm test", "git stash drop"):
        world.before_shell(command)
    world.write("hookline.toml", '[guard]\nblock = ["npm publish"]\nallow = ["git stash drop"]')
    rows = {
        row["command"]: (row["in_force"], row["verdict"], row["times"]) for row in world.rows("explain", "--replay")
    }
    assert rows == {"npm publish": ("pass", "block", 2), "git stash drop": ("ask", "pass", 1)}
    assert "Replayed 3 different commands: 2 would get a new verdict." in world.hookline("explain", "--replay").stdout
    assert world.rows("explain", "npm publish")[0]["verdict"] == "pass"
