"""Gates on edit, push and stop, under the real agents. Every remote is a folder beside the project."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.rig import Shell, Tool, Write, run_agent, run_claude
from tests.support.session import rule

pytestmark = pytest.mark.agents

ROUTES = [
    ("claude", "EnterWorktree"),
    *((agent, route) for agent in ("claude", "codex") for route in ("cd", "git -C")),
    ("codex", "workdir"),
]


@pytest.mark.parametrize(("agent", "route"), ROUTES)
@pytest.mark.parametrize("main", ["good", "BAD"])
@pytest.mark.parametrize("worktree", ["good", "BAD"])
def test_a_push_is_judged_by_its_own_worktree(world, agent, route, main, worktree):
    world.init(rule("docs", on="push", paths="*.md", run="! grep -H BAD *.md"))
    world.git("init", "-q", "--bare", remote := world.base / "remote.git")
    world.git("remote", "add", "origin", remote)
    world.git("push", "-qu", "origin", "main")
    tree = world.project / ".claude/worktrees/w"

    def commit_in_both():
        world.commit({"doc.md": main})
        world.commit({"doc.md": worktree}, cwd=tree)
        push = "push origin HEAD:refs/heads/topic"
        spellings = {"cd": f"cd .claude/worktrees/w && git {push}", "git -C": f"git -C .claude/worktrees/w {push}"}
        return Shell(spellings.get(route, f"git {push}"), workdir=str(tree) if route == "workdir" else None)

    if route != "EnterWorktree":
        world.git("worktree", "add", "-q", tree)
    entering = [Tool("EnterWorktree", {"name": "w"})] * (route == "EnterWorktree")
    run = run_agent(agent, world.project, world.env, [*entering, commit_in_both])

    assert ("topic" in world.git("branch", cwd=remote)) == (worktree == "good"), run.results
    assert ("doc.md:BAD" in run.results[-1]) == (worktree == "BAD")


@pytest.mark.parametrize(("editor", "reader"), [("claude", "codex"), ("codex", "claude")])
def test_of_two_live_sessions_only_the_one_that_edited_is_held(world, editor, reader):
    world.init(rule("history", on="stop", paths="src/**", require_change="CHANGELOG.md"))
    world.commit({"gen.sh": "echo 1 > src/generated.py\n", "src/old.py": ""})
    reading, edited, finished = (threading.Event() for _ in range(3))

    def meet(reached, awaited, step):
        return lambda: (reached.set(), awaited.wait(60), step)[-1]

    edits = [
        meet(threading.Event(), reading, Write(world.project / "src/a.py", "1\n")),
        Shell("sh gen.sh"),
        meet(edited, finished, "done"),
    ]
    with ThreadPoolExecutor() as pool:
        held = pool.submit(run_agent, editor, world.project, world.env, [*edits, Shell("echo entry > CHANGELOG.md")])
        free = run_agent(
            reader, world.project, world.env, [Shell("touch notes.txt"), meet(reading, edited, Shell("cat src/a.py"))]
        )
        finished.set()
    assert free.model_saw("CHANGELOG.md") == 0 and len(free.requests) == 3
    assert held.result().model_saw("changed src/a.py, src/generated.py, and not CHANGELOG.md") >= 1
    assert len(held.result().requests) == 5


def test_a_test_that_never_passes_ends_the_loop_within_the_budget(world, agent):
    world.init(
        rule("tests", on="stop", run="echo 1 failed; false") + rule("ping", on="waiting", run="echo x >> ../pings")
    )
    tireless = [step for attempt in range(12) for step in (Shell(f"echo {attempt} > a.py"), "done")]
    run = run_agent(agent, world.project, world.env, tireless)
    assert len(run.results) == 4 and (world.base / "pings").read_text() == "x\n"
    assert [row["outcome"] for row in world.rows("log") if row["event"] == "Stop"] == ["block"] * 3 + ["report"]


def test_report_mode_lets_the_turn_end(world, agent):
    world.init(rule(on="stop", require_change="CHANGELOG.md", mode="report"))
    assert len(run_agent(agent, world.project, world.env, [Shell("echo 1 > a.py")]).requests) == 2


def test_a_formatters_complaint_reaches_the_model_beside_the_tools_output(world, agent):
    world.init(rule("format", on="edit", paths="*.py", run="echo 整形できません: {files}; exit 1"))
    script = [
        Write(world.project / "a b.py", "x\n"),
        Shell("echo 1 > c.py; echo own output"),
        Shell("echo 1 > d.py; false"),
    ]
    run = run_agent(agent, world.project, world.env, script)
    assert all(run.model_saw(f"整形できません: {name}") == 1 for name in ("a b.py", "c.py", "d.py"))
    assert "own output" in run.results[1]


def test_a_commit_gate_and_a_worktree_rule(world, agent):
    world.init(
        rule("deps", on="worktree", run="echo installed > deps")
        + rule("lint", on="commit", paths="*.py", run="! grep -H BAD {files}")
    )
    tree = world.worktree()
    world.write(tree / "a.py", "BAD\n")
    run = run_agent(agent, tree, world.env, [Shell("cat deps"), Shell("git add -A && git commit -m x")])
    assert "installed" in run.results[0] and "a.py:BAD" in run.results[1]
    assert "?? a.py" in world.git("status", "--porcelain", cwd=tree)


def test_a_subagents_edit_counts_as_its_parents(world):
    world.init(rule("history", on="stop", paths="*.py", require_change="CHANGELOG.md"))
    launch = Tool("Agent", {"description": "edit", "prompt": "edit", "run_in_background": False})
    run = run_claude(world.project, world.env, [launch, Shell("echo 1 > a.py"), "edited", "done"])
    assert run.model_saw("changed a.py, and not CHANGELOG.md")


def test_a_rule_on_a_change_of_directory_runs(world):
    world.init(rule(on="cd", dir="web", run="touch ../../entered"))
    world.commit({"web/a": ""})
    wait = "for i in $(seq 100); do [ -e ../../entered ] && break; sleep 0.1; done"
    run_claude(world.project, world.env, [Shell("cd web"), Shell(wait)])
    assert (world.base / "entered").exists()
