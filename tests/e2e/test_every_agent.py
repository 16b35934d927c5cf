"""What hookline promises, under each real agent, with all of them set up at once.

An agent takes seconds to start, so each run makes many checks. A new agent needs a runner in `more_agents.py`, and a
row in each table here.
"""

import json
import re

import pytest

from hookline.agents import AGENTS
from tests.support.more_agents import RUNNERS, sign_in_to_gemini
from tests.support.rig import Shell, Tool, Write
from tests.support.session import rule

pytestmark = pytest.mark.agents

RUNNABLE = [name for name in AGENTS if name in RUNNERS]
# What an agent cannot do when it runs without a terminal, with the words in which `hookline status` says so.
CANNOT = {
    "claude": {},
    "codex": {"ask": "it cannot ask"},
    "gemini": {"ask": "it cannot ask", "environment": "the environment follows the directory only if"},
    "copilot": {"environment": "the environment follows the directory only if"},
    "opencode": {"ask": "it cannot ask", "stop": "under `opencode run`, a stop rule only reports"},
}
READ = {
    "claude": lambda path: Tool("Read", {"file_path": path}),
    "codex": lambda path: Shell(f"cat '{path}'"),  # It has no tool for reading text.
    "gemini": lambda path: Shell(f"cat '{path}'"),  # Its own tool refuses a .env before any hook runs.
    "copilot": lambda path: Tool("view", {"path": path}),
    "opencode": lambda path: Tool("read", {"filePath": path}),
}
USERS_SETTINGS = {
    "claude": {".claude/settings.json": '{"theme": "dark"}\n'},
    "codex": {".codex/config.toml": "# 自分の設定\n", ".codex/hooks.json": '{\n  "description": "mine"\n}\n'},
    "gemini": {".gemini/settings.json": '{\n  "ui": {\n    "hideTips": true\n  }\n}\n'},
    "copilot": {".copilot/settings.json": '{\n  "theme": "dark"\n}\n'},
    "opencode": {".config/opencode/plugins/own.js": "export const Own = async () => ({});\n"},
}

KEY = "made-up-Zq8vN2kLp0Xw7Rt5"
CONFIG = "".join(
    [
        '[guard]\nprotect = ["*.lock"]\n',
        rule("hello", on="start", say="said-at-start"),
        rule("each", on="prompt", say="said-at-prompt"),
        rule("hint", on="tool", command="git status", say="said-at-tool"),
        rule("lint", on="edit", paths="*.py", run="! grep -q EDIT {files} || ! echo edit-failed-$((6 * 7))"),
        rule("before-commit", on="commit", paths="*.py", run="! grep -H COMMIT {files}"),
        rule("before-push", on="push", paths="*.py", run="! grep -H PUSH {files}"),
        rule("finish", on="stop", paths="*.py", run="! grep -H STOP {files}"),
    ]
)


@pytest.fixture(params=RUNNABLE)
def agent(request):
    return request.param


def set_up_all(world, config):
    world.commit({"hookline.toml": config})
    world.hookline("init", *(f"--agent={name}" for name in RUNNABLE))


def run(agent, world, script, cwd=None, **options):
    done = RUNNERS[agent](cwd or world.project, world.env, script, **options)
    assert done.requests, done.output
    return done


def was_sent(done, text):
    return text in json.dumps(done.requests, ensure_ascii=False)


def prepare(world, place):
    """Returns the worktree, and the folder in which the agent starts."""
    files = {".gitignore": ".env\n.venv\n", "sub/keep": "", "show.sh": 'cat "$(dirname "$0")/.env"\n'}
    world.commit(files | {"clean.sh": "rm draft.txt\n"})
    set_up_all(world, CONFIG)
    root = world.worktree() if place == "worktree" else world.project
    world.git("init", "-q", "--bare", world.base / "remote.git")
    world.git("remote", "add", "origin", world.base / "remote.git")
    world.git("push", "-qu", "origin", "HEAD", cwd=root)
    cwd = root / "sub" if place == "subdirectory" else root
    world.write(root / ".env", f"STRIPE_KEY={KEY}\n")
    world.write(root / "README.md", "unsaved\n")
    world.write(cwd / "draft.txt", "the only copy\n")
    world.run("python3", "-m", "venv", "--without-pip", root / ".venv")
    return root, cwd


@pytest.mark.parametrize("place", ["root", "subdirectory", "worktree"])
def test_one_session_meets_every_rule(world, agent, place):
    root, cwd = prepare(world, place)
    up = "../" if place == "subdirectory" else "./"
    steps = {
        "harmful": Shell("git reset --hard"),
        "read": READ[agent](str(root / ".env")),
        "protected": Write(cwd / "uv.lock", "changed\n"),
        "hint": Shell("git status --short"),
        "secret": Shell(f"sh {up}show.sh"),
        "environment": Shell("command -v python || echo none"),
        "edit": Write(cwd / "設計.py", "EDIT COMMIT\n"),
        "bad commit": Shell("git add 設計.py && git commit -m bad"),
        "fix": Shell("echo PUSH > 設計.py"),
        "commit": Shell("git add 設計.py && git commit -m good"),
        "push": Shell("git push"),
        "last edit": Write(cwd / "last.py", "STOP\n"),
        "loss": Shell(f"sh {up}clean.sh"),
    }
    done = run(agent, world, [*steps.values(), "finished", Shell("echo pass > last.py"), "fixed"], cwd)
    assert len(done.results) >= len(steps), done.output
    results = dict(zip(steps, done.results, strict=False))

    assert "hookline guard (git)" in results["harmful"] and (root / "README.md").read_text() == "unsaved\n"
    assert "hookline guard (secrets)" in results["read"]
    assert "hookline guard (protect)" in results["protected"] and not (cwd / "uv.lock").exists()
    assert [done.model_saw(f"said-at-{when}") for when in ("start", "prompt", "tool")] == [1, 1, 1]
    assert "[hidden by hookline: $STRIPE_KEY]" in results["secret"] and not was_sent(done, KEY)
    assert (f"{root}/.venv/bin/python" in results["environment"]) == ("environment" not in CANNOT[agent])

    assert was_sent(done, "edit-failed-42")
    assert "設計.py:EDIT COMMIT" in results["bad commit"]
    assert world.git("log", "--format=%s", "@{upstream}..", cwd=cwd) == "good"
    assert "設計.py:PUSH" in results["push"]
    open_gates = {row["rule"]: row["state"] for row in world.rows("status", "--check", cwd=cwd, check=False)}
    if "stop" in CANNOT[agent]:
        assert (cwd / "last.py").read_text() == "STOP\n" and not was_sent(done, "last.py:STOP")
        assert open_gates == {"before-push": "failing", "finish": "failing"} and "last.py:STOP" in done.output
        assert CANNOT[agent]["stop"] in world.hookline("status", "--check", cwd=cwd, check=False).stdout
    else:
        assert was_sent(done, "last.py:STOP") and (cwd / "last.py").read_text() == "pass\n"
        assert open_gates == {"before-push": "failing"}

    log = world.rows("log", "--limit", "200", cwd=cwd)
    assert {row["agent"] for row in log} == {agent} and len({row["session"] for row in log}) == 1
    outcomes = {row.get("command"): row["outcome"] for row in log}
    assert (outcomes[steps["environment"].command], outcomes["git reset --hard"]) == ("ok", "block")
    (loss,) = [row for row in world.rows("history", cwd=cwd) if "clean.sh" in (row["command"] or "")]
    assert loss["agent"] == agent and not (cwd / "draft.txt").exists()
    world.hookline("undo", "--id", loss["id"], "--yes", cwd=cwd)
    assert (cwd / "draft.txt").read_text() == "the only copy\n"


def test_an_ask_never_passes_unseen_and_a_typed_code_lets_it_pass_once(world, agent):
    set_up_all(world, '[guard]\nask = ["mkdir deployed"]\n')
    call = Shell("mkdir deployed")
    asked = run(agent, world, [call]).results[0]
    assert "hookline" in asked and not (world.project / "deployed").exists()
    code = re.search(r"hl-[0-9a-f]{8}", asked)
    assert bool(code) == ("ask" in CANNOT[agent]), "only an agent that can ask needs no code"
    if code:
        again = run(agent, world, [call, call], prompt=code[0], resume=True)
        assert (world.project / "deployed").exists() and code[0] in again.results[-1]


def test_it_is_silent_in_a_project_that_was_not_set_up(world, agent):
    set_up_all(world, CONFIG)
    world.git("clone", "-q", world.project, other := world.base / "other")
    world.write(other / "README.md", "unsaved\n")
    done = run(agent, world, [Shell("git reset --hard")], other)
    assert (other / "README.md").read_text() == "# project\n"
    assert not was_sent(done, "said-at") and "hookline" not in done.results[0]
    assert world.rows("log", cwd=other) == []


def test_two_agents_in_one_folder_answer_only_for_their_own_changes(world, agent):
    set_up_all(world, rule("finish", on="stop", paths="*.py", run="! grep -H STOP {files}"))
    other, runs = RUNNABLE[RUNNABLE.index(agent) - 1], {}

    def the_other_works_meanwhile():
        runs[other] = run(other, world, [Shell(f"echo STOP > {other}.py"), "finished"])
        return "finished"

    runs[agent] = run(agent, world, [Write(world.project / f"{agent}.py", "STOP\n"), the_other_works_meanwhile])
    for name, stranger in ((agent, other), (other, agent)):
        told = runs[name].output if "stop" in CANNOT[name] else json.dumps(runs[name].requests)
        assert f"{name}.py:STOP" in told and f"{stranger}.py:STOP" not in told


def test_status_says_what_each_agent_cannot_do(world):
    set_up_all(world, CONFIG)
    rows = world.rows("status")
    agents = {row["name"]: row for row in rows if row["kind"] == "agent" and row["wired"]}
    assert set(agents) == set(RUNNABLE) and [row for row in rows if row.get("severity") == "error"] == []
    every_limit = {words for limits in CANNOT.values() for words in limits.values()}
    for name, row in agents.items():
        assert {words for words in every_limit if words in " ".join(row["notes"])} == set(CANNOT[name].values()), name


def test_uninstall_gives_every_agents_settings_back(world):
    def settings():
        paths = [*world.home.rglob("*"), *world.project.glob(".[!g]*/*"), *world.project.glob(".g[!i]*/*")]
        return {path: path.read_bytes() for path in paths if path.is_file() and ".local/state" not in str(path)}

    for name in RUNNABLE:
        for path, text in USERS_SETTINGS[name].items():
            world.write(world.home / path, text)
    sign_in_to_gemini(world.home)
    before = settings()
    set_up_all(world, CONFIG)
    assert settings() != before
    world.hookline("uninstall")
    assert settings() == before
