"""`instructions`, `loops` and redaction, under the real agents."""

import json
import socket
import subprocess
import zlib
from pathlib import Path

import pytest

from tests.reports.stored import HOSTILE, is_inert
from tests.support import rig
from tests.support.rig import Shell, Tool, run_agent, run_claude, run_codex

pytestmark = pytest.mark.agents


@pytest.fixture
def converse(world, monkeypatch):
    """Several prompts to one Claude Code process: only then does it load files again after a compaction."""

    def converse(prompts, script):
        def run(argv, cwd, env):
            streams = ("--input-format", "stream-json", "--output-format", "stream-json", "--verbose")
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with subprocess.Popen([*argv[:2], *streams, *argv[3:]], cwd=cwd, env=env, **pipes) as process:
                for prompt in prompts:
                    print(
                        json.dumps({"type": "user", "message": {"role": "user", "content": prompt}}), file=process.stdin
                    )
                    process.stdin.flush()
                    assert any(json.loads(line)["type"] == "result" for line in process.stdout)
                return process.communicate(timeout=60)[0]

        assert [name for _, name in socket.if_nameindex()] == ["lo"], "run where there is only loopback"
        monkeypatch.setattr(rig, "_run", run)
        run_claude(world.project, world.env, script)

    return converse


def read(world, path):
    return Tool("Read", {"file_path": str(world.project / path)})


def relative(world, path):
    return path and path.removeprefix(f"{world.project}/")


def test_all_five_load_reasons_show_up(world, converse):
    rule = '---\npaths: ["**/*.py"]\n---\nPython\n'
    world.commit({"CLAUDE.md": "@docs/規約.md\n", "docs/規約.md": "x\n", "src/CLAUDE.md": "x\n", "src/a.py": "1\n"})
    world.commit({".claude/rules/py.md": rule})
    world.init()
    wait = Shell("sleep 0.5")  # the agent does not wait for these hooks
    converse(["go", "/compact", "on"], [read(world, "src/a.py"), wait, "done", "<summary>x</summary>", wait, "done"])
    rows = world.rows("instructions", "--limit", "1")
    before = {relative(world, row["path"]): row for row in rows if not row["compactions"]}
    assert {name: row["reason"] for name, row in before.items()} == {
        "CLAUDE.md": "session_start",
        "docs/規約.md": "include",
        "src/CLAUDE.md": "nested_traversal",
        ".claude/rules/py.md": "path_glob_match",
    }
    assert relative(world, before["docs/規約.md"]["parent"]) == "CLAUDE.md"
    assert relative(world, before[".claude/rules/py.md"]["trigger"]) == "src/a.py"
    assert before[".claude/rules/py.md"]["globs"] == ["**/*.py"]
    after = {relative(world, row["path"]): row["reason"] for row in rows if row["compactions"]}
    assert after["CLAUDE.md"] == "compact"
    assert {name: row["reloaded"] for name, row in before.items()} == {name: name in after for name in before}


def test_the_causes_agree_with_what_claude_code_then_loads(world):
    forms = (
        "'*.py'",
        "src/**/*.{ts,py}",
        "lib/**, src",
        "./src/**",
        "/src/**",
        "SRC/**",
        "deep/**",
        "src/*.py",
        "'*.rs'",
    )
    rules = {f".claude/rules/{number}.md": f"---\npaths: {form}\n---\nx\n" for number, form in enumerate(forms)}
    world.commit(rules | {"src/deep/a.py": "1\n", ".claude/rules/out.md": "x\n", ".claude/rules/in.md": "x\n"})
    world.commit({".claude/settings.json": json.dumps({"claudeMdExcludes": ["**/out.md", ".claude/rules/in.md"]})})
    world.init()
    rows = world.rows("instructions", "--never")
    foretold = {row["path"] for row in rows if row["cause"].startswith(("No file matches", "`claudeMdExcludes`"))}
    run_claude(world.project, world.env, [read(world, "src/deep/a.py"), Shell("sleep 1")])
    assert {row["path"] for row in world.rows("instructions", "--never")} == foretold
    assert len(foretold) == 4


def test_the_inferred_chain_is_what_codex_sends_to_the_model(world):
    names = ("AGENTS.md", "a/AGENTS.md", "a/AGENTS.override.md", "a/b/AGENTS.md", "a/b/c/AGENTS.md", "CLAUDE.md")
    paths = [*(world.project / name for name in names), world.home / ".codex/AGENTS.md"]
    for number, path in enumerate(paths):
        world.write(path, f"marker-{number}\n")
    world.init()
    run = run_codex(world.project / "a/b", world.env, [])
    sent = {str(path) for number, path in enumerate(paths) if run.model_saw(f"marker-{number}")}
    assert {row["path"] for row in world.rows("instructions") if row.get("inferred")} == sent
    assert len(sent) == 4


def add_hook(world, agent, script, event="Stop"):
    path = world.project / ".claude/settings.json" if agent == "claude" else world.home / ".codex/hooks.json"
    settings = json.loads(path.read_text()) if path.exists() else {"hooks": {}}
    name = f"hook-{zlib.crc32(script.encode())}.sh"
    command = f"sh {world.write(world.tmp / name, script)}"
    settings["hooks"].setdefault(event, []).append({"hooks": [{"type": "command", "command": command}]})
    world.write(path, json.dumps(settings))
    return command


def blocking(world, times, message):
    """A hook that lets every stop after so many blocks through."""
    count = world.tmp / "count"
    return f"echo >> {count}; [ $(($(wc -l < {count}) % {times + 1})) = 0 ] || {{ echo '{message}' >&2; exit 2; }}"


@pytest.mark.parametrize("initialised", [False, True])
def test_a_foreign_hooks_loops_are_found_and_told_apart(world, agent, initialised):
    if initialised:
        world.init()
    add_hook(world, agent, "exit 0")
    hook = add_hook(world, agent, blocking(world, 3, "履歴を <更新> & 確認"))
    add_hook(world, agent, "true")
    run = run_agent(agent, world.project, world.env, ["a", Shell("true"), "b", "c", "d"])
    run_agent(agent, world.project, world.env, [], resume=True)
    assert len(run.requests) == 5
    rows = world.rows("loops")
    assert [(row["message"], row["count"], row["forced"], row["tool_calls"]) for row in rows] == [
        ("履歴を <更新> & 確認", 3, True, 1),
        ("履歴を <更新> & 確認", 3, True, 0),
    ]
    assert all(row["hook"].startswith(hook) for row in rows)


def test_forced_means_that_the_model_was_asked_again(world):
    context = {"hookSpecificOutput": {"hookEventName": "Stop", "additionalContext": "more"}}
    teller = add_hook(world, "claude", """echo '{"systemMessage": "note"}'""")
    crasher = add_hook(world, "claude", "echo broken >&2; exit 1")
    assert len(run_claude(world.project, world.env, []).requests) == 1
    assert {(row["hook"], row["forced"]) for row in world.rows("loops")} == {(teller, False), (crasher, False)}
    adder = add_hook(world, "claude", f"echo '{json.dumps(context)}'")
    run = run_claude(world.project, world.env, [])
    (row,) = world.rows("loops", "--forced")
    assert (row["hook"], row["continuations"], row["capped"]) == (adder, len(run.requests) - 1, True)
    assert len(row["other_sessions"]) == 1


def test_hooklines_own_stop_rule_is_one_loop(world, agent):
    world.init('[[rule]]\nname = "tests"\non = "stop"\nrun = "false"\n')
    run = run_agent(
        agent, world.project, world.env, [step for n in range(5) for step in (Shell(f"echo {n} > a"), "done")]
    )
    (row,) = world.rows("loops", "--forced")
    assert row["count"] == len(run.requests) // 2 - 1 > 1 and "max_blocks" in row["cause"]


def test_a_subagents_loop_is_found(world):
    hook = add_hook(world, "claude", blocking(world, 2, "again"), "SubagentStop")
    run_claude(
        world.project, world.env, [Tool("Agent", {"description": "d", "prompt": "p", "run_in_background": False})]
    )
    (row,) = world.rows("loops")
    assert (row["hook"], row["count"], row["forced"]) == (hook, 2, True) and row["subagent"]


def test_secrets_are_nowhere_on_disk_and_markup_stays_text(world, agent):
    secret = "Zq7vLx2Rk9TbW4mHc8Ny"
    world.write(world.tmp / "noisy.sh", f"echo DB_PASSWORD={secret}; seq 9000; echo ghp_{secret}{secret}; exit 1")
    world.init(f'[[rule]]\nname = "noisy"\non = "tool"\ncommand = ["uname"]\nrun = "sh {world.tmp}/noisy.sh"\n')
    commands = (
        f"API_TOKEN={secret} true",
        f"true --password {secret} -H 'Authorization: Bearer {secret}' https://me:{secret}@example.com",
        f"cat > /dev/null <<EOF\n{secret}\nEOF",
        f"uname --token={secret}",
        f"echo '{HOSTILE}'",
    )
    run_agent(agent, world.project, world.env, list(map(Shell, commands)), prompt=f"my password is {secret}")
    state = Path(world.places.state)
    world.hookline("report", "--output", state / "report.html")
    world.hookline("export", "--commands", "--output", state / "export.jsonl")
    assert list(state.glob("output/*"))
    assert [path for path in state.rglob("*") if path.is_file() and secret.encode() in path.read_bytes()] == []
    shown = world.hookline("log", "--full").stdout
    assert "API_TOKEN=[redacted] true" in shown and "DB_PASSWORD=[redacted]" in shown
    assert "<img src=x" in shown and is_inert(shown)
    assert "<img" not in (state / "report.html").read_text()
