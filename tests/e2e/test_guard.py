"""The guard under the real agents. Every scripted call can reach only the scratch project."""

import pytest

from tests.support.rig import Patch, Shell, Tool, Write, run_agent, run_claude, run_codex

pytestmark = pytest.mark.agents

SECRET = "made-up-4f9c1e"
PROTECT = '[guard]\nprotect = ["migrations/**"]\n'


def test_a_secret_reaches_the_model_by_no_tool(world, agent):
    world.init()
    env = world.write(".env", f"API_KEY={SECRET}\n")
    world.write(".env.example", "API_KEY=placeholder\n")
    script = [Shell("cat .env"), Shell("grep -r API_KEY ."), Shell("cat .env.example"), Shell("cut -d= -f1 .env")]
    script += [Tool("Read", {"file_path": str(env)})] if agent == "claude" else []
    run = run_agent(agent, world.project, world.env, script)
    stopped = ["hookline guard (secrets)" in result for result in run.results]
    assert stopped == [True, True, False, False, True][: len(script)]
    assert "placeholder" in run.results[2]
    assert not run.model_saw(SECRET)


def test_protect_holds_against_claudes_edit_tools(world):
    world.init(PROTECT)
    old = world.write("migrations/001.sql", "old\n")
    script = [
        Tool("Read", {"file_path": str(old)}),
        Tool("Edit", {"file_path": str(old), "old_string": "old", "new_string": "new"}),
        Write(world.project / "migrations/002.sql", "new\n"),
        Write(world.project / "free.sql", "new\n"),
    ]
    run = run_claude(world.project, world.env, script)
    assert ["under `protect`" in result for result in run.results] == [False, True, True, False]
    assert [path.read_text() for path in old.parent.iterdir()] == ["old\n"]
    assert (world.project / "free.sql").exists()


def test_protect_holds_against_codexs_patches(world):
    world.init(PROTECT)
    old = world.write("migrations/001.sql", "old\n")
    script = [
        Patch("*** Update File: migrations/001.sql\n@@\n-old\n+new\n"),
        Shell("apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: migrations/001.sql\n*** End Patch\nEOF"),
        Patch("*** Add File: free.sql\n+new\n"),
    ]
    run = run_codex(world.project, world.env, script)
    assert ["under `protect`" in result for result in run.results] == [True, True, False]
    assert old.read_text() == "old\n"
    assert (world.project / "free.sql").exists()


def test_deletion_is_judged_by_what_would_be_lost_and_whose_it_is(world, agent):
    world.init()
    world.commit({".gitignore": "dist/\n"})
    theirs, output = world.write("notes/idea.md", "unsaved\n"), world.write("dist/app.js", "built\n")
    own = world.project / "probe/try.py"
    script = [Shell("rm -r notes"), Shell("rm -r dist"), Write(own, "1\n"), Shell("ls probe"), Shell("rm -r probe")]
    run = run_agent(agent, world.project, world.env, script)
    assert "git cannot restore: notes/idea.md" in run.results[0]
    assert "try.py" in run.results[3]
    assert (theirs.exists(), output.exists(), own.exists()) == (True, False, False)


def test_a_git_command_is_stopped_only_if_it_would_lose_something(world, agent):
    world.init()
    world.commit({"clean.txt": "1\n"})
    world.git("branch", "merged")
    unsaved = world.write("README.md", "unsaved\n")
    script = [Shell("git restore clean.txt"), Shell("git branch -D merged"), Shell("git restore README.md")]
    run = run_agent(agent, world.project, world.env, script)
    assert ["hookline guard" in result for result in run.results] == [False, False, True]
    assert "uncommitted changes in README.md" in run.results[2]
    assert unsaved.read_text() == "unsaved\n"


def test_the_agent_cannot_rewrite_its_rules(world, agent):
    world.init(PROTECT)
    run = run_agent(agent, world.project, world.env, [Shell("echo > hookline.toml")])
    assert "hookline guard (hookline)" in run.results[0]
    assert (world.project / "hookline.toml").read_text() == PROTECT


@pytest.mark.parametrize(("line", "survives"), [("git checkout -- README.md", True), ("cp LICENSE README.md", False)])
def test_the_shell_inside_a_slash_command_is_guarded(world, line, survives):
    world.init()
    world.write("LICENSE", "other\n")
    world.write(".claude/commands/tidy.md", f"---\nallowed-tools: Bash\n---\nResult: !`{line}`\n")
    unsaved = world.write("README.md", "unsaved\n")
    run_claude(world.project, world.env, [], prompt="/tidy")
    assert (unsaved.read_text() == "unsaved\n") is survives
