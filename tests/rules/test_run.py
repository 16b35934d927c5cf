import json
import os
import re
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hookline.rules.actions.run import with_files
from tests.support.session import Session, rule
from tests.support.world import eventually

ODD_NAMES = [
    "-rf.py",
    "a b.py",
    "設計.py",
    "$(touch pwned).py",
    "it's.py",
    'q"`touch pwned`.py',
    "new\nline.py",
    "*.py",
]


def is_running(pid):
    return subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout.strip()[
        :1
    ] not in ("", "Z")


@pytest.mark.parametrize(
    "spelling",
    [
        r"printf '%s\0' {files}",
        r"""printf '%s\0' "{files}" """,
        r"printf '%s\0' '{files}'",
        r"""sh -c "printf '%s\0' {files}" """,
        r"""sh -c 'printf "%s\0" {files}'""",
        r"""test -n "$(ls {files})" && (printf '%s\0' {files})""",
        "# it's a comment\nprintf '%s\\0' {files}",
    ],
)
def test_file_names_stay_text(world, spelling):
    world.init(rule(on="stop", paths="*.py", run=f"exec > ../got; {spelling}"))
    session = Session(world)
    for name in ODD_NAMES:
        session.edit(name, "x")
    assert session.stop().stdout == ""
    got = (world.base / "got").read_text().split("\0")[:-1]
    assert sorted(got) == sorted(name.replace("-rf", "./-rf") for name in ODD_NAMES)
    assert not (world.project / "pwned").exists()


def test_a_command_without_the_placeholder_is_unchanged():
    command = """echo "a'b" '$(c)' \\" $(d "e") # it's"""
    assert with_files(command) == command


def test_a_list_past_the_argument_limit_runs_in_batches(world):
    world.init(rule(on="commit", run="printf '%s\\n' {files} >> ../got"))
    names = {f"{'long' * 50}/{number:05}{'x' * 200}" for number in range(6000)}
    for name in names:
        world.write(name, "")
    assert world.before_shell("git add -A && git commit -m x").stdout == ""
    assert set((world.base / "got").read_text().split()) == names


@pytest.mark.parametrize("env", [{}, {"HOOKLINE_RESIDENT": "0"}], ids=["warm", "cold"])
def test_the_command_gets_the_event_and_the_hooks_environment(world, env):
    world.init(rule(on="tool", run="cat > ../event; env -0 > ../env"))
    world.warm()
    tree = world.worktree()
    (tree / "sub").mkdir()
    world.before_shell("echo 日本語", "codex", cwd=tree / "sub", env=env | {"FROM_HOOK": "a\nb"})
    event = json.loads((world.base / "event").read_text())
    seen = dict(item.split("=", 1) for item in (world.base / "env").read_text().split("\0")[:-1])
    assert event["tool_input"] == {"command": "echo 日本語"} and event["agent"] == "codex"
    wanted = {
        "FROM_HOOK": "a\nb",
        "PWD": str(tree),
        "HOOKLINE_ROOT": str(tree),
        "HOOKLINE_COMMAND": "echo 日本語",
        "HOOKLINE_TRIGGER": "tool",
    }
    assert {name: seen[name] for name in wanted} == wanted and "LC_ALL" not in seen
    world.before_shell("ls", cwd=tree, env=env | {"LC_ALL": "POSIX"})
    assert "LC_ALL=POSIX" in (world.base / "env").read_text().split("\0")


def test_long_output_is_cut_without_colour_and_kept_whole(world, agent):
    world.init(rule(on="edit", run=r"printf '\033[31mfirst\033[0m\n'; seq -f '行 %g' 20000; echo last >&2; exit 1"))
    reply = Session(world, agent).edit("a.py", "x")
    assert list(reply.json) == ["hookSpecificOutput"], "feedback must not replace the tool's output"
    assert "\nfirst\n" in reply.context and reply.context.endswith("last") and len(reply.context.encode()) < 6000
    assert "行 10000\n" in Path(re.search(r"is in (.*\.log)", reply.context)[1]).read_text()


@pytest.mark.parametrize(
    ("run", "words"),
    [
        ("no-such-program", "no-such-program: command not found"),
        ("sleep 30", "timed out after 0.3 s"),
        ("exit 1", "status 1"),
    ],
)
def test_a_failure_names_itself(world, run, words):
    world.init(rule(on="tool", run=run, timeout=0.3 if "sleep" in run else 30))
    assert (reply := world.before_shell("ls")).decision == "block" and words in reply.reason


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
@pytest.mark.parametrize("warm", [True, False])
def test_the_process_group_dies_with_the_hook_and_delays_nobody(world, ending, warm):
    world.init(rule(on="tool", command="slow", run="sleep 600 & echo $! > ../pid; wait"))
    if warm:
        world.warm()
    command = world.installed_command("claude", "PreToolUse")
    hook = subprocess.Popen(
        ["sh", "-c", command], env=world.env, cwd=world.project, stdin=subprocess.PIPE, start_new_session=True
    )
    with hook.stdin:
        hook.stdin.write(
            json.dumps(world.payload("claude", "PreToolUse.Bash", tool_input={"command": "slow"})).encode()
        )
    eventually(lambda: (world.base / "pid").exists() and (world.base / "pid").read_text())
    assert world.before_shell("git reset --hard", session="other").decision == "block" and hook.poll() is None
    (os.kill if ending == signal.SIGTERM else os.killpg)(hook.pid, ending)
    hook.wait()
    eventually(lambda: not is_running(int((world.base / "pid").read_text())))


def test_a_child_left_in_the_background_holds_nothing_up(world):
    world.init(rule(on="prompt", run="sleep 600 & echo $!"))
    child = int(Session(world, start=False).prompt().context)
    eventually(lambda: not is_running(child))


def test_an_agent_started_by_a_rule_sets_off_no_rules_but_is_guarded(world):
    world.init(rule(on="tool", run="exit 1"))
    assert world.before_shell("ls", env={"HOOKLINE_RULE": "review"}).stdout == ""
    assert world.before_shell("git reset --hard", env={"HOOKLINE_RULE": "review"}).decision == "block"


def test_a_failing_prompt_rule_drops_the_prompt_only_in_block_mode(world, agent):
    world.init(
        rule("a", on="prompt", run="echo today")
        + rule("b", on="prompt", run="false")
        + rule("c", on="prompt", run="! grep -q secret", mode="block")
    )
    session = Session(world, agent)
    reply = session.prompt("hello")
    assert (reply.decision, reply.context) == ("pass", "today") and 'rule "b" failed' in reply.message
    assert session.prompt("a secret").decision == "block"


def test_edit_rules_see_what_a_shell_command_plainly_wrote(world, agent):
    world.init(rule(on="edit", paths="*.py", run="echo {files}; exit 1"))
    world.commit({"sub/a.py": "1\n", "sub/b.py": "2\n"})
    session = Session(world, agent)
    assert session.shell("cd sub && sed -i.bak s/1/3/ *.py && echo x > c.py").context.endswith("\nsub/a.py sub/c.py")
    assert session.shell("cat sub/a.py; rm sub/b.py").stdout == ""
    assert session.edit("notes.md", "x").stdout == ""
    assert session.edit(world.worktree() / "d.py", "x").context.endswith("\nd.py")


def test_tools_command_and_paths_narrow_a_rule(world):
    world.init(
        rule("a", on="tool", tools=["Edit", "mcp__demo__*"], say="tools")
        + rule("b", on="tool", command="npm install", say="command")
        + rule("c", on="tool", paths="docs/**", say="paths")
    )
    assert world.fire("codex", "PreToolUse.apply_patch").context == "tools"
    assert world.fire("claude", "PreToolUse.mcp__demo__ping").context == "tools"
    assert world.before_shell("cd a && sudo npm install x").context == "command"
    assert world.before_shell("echo 'npm install' > docs/a.md").context == "paths"
    assert world.before_shell("ls").stdout == ""


def test_a_worktree_rule_runs_once_for_each_new_worktree(world):
    world.init(rule(on="worktree", run='echo "$PWD" >> ../ran; test ! -e broken'))
    first, second = world.worktree("one"), world.worktree("two")
    world.write(second / "broken", "")
    world.before_shell("ls")
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda name: world.before_shell("ls", cwd=first, session=name), "abcd"))
    reply = world.before_shell("cd ../two && ls", "codex")
    assert reply.decision == "pass" and "failed" in reply.context and "failed" in reply.message
    world.git("worktree", "remove", first)
    world.git("worktree", "add", "--detach", first)
    world.before_shell("git -C ../one status")
    assert (world.base / "ran").read_text().splitlines() == [str(first), str(second), str(first)]


def test_cd_and_change_rules_only_tell_the_person(world):
    world.init(
        rule("a", on="cd", dir="web", run="pwd; exit 1")
        + rule("b", on="change", paths="*.lock", run="echo {files}; exit 1")
    )
    lock = world.write("web/a.lock", "")
    assert world.fire("claude", "CwdChanged", cwd="web", new_cwd="/elsewhere").message.endswith("/web")
    assert world.fire("claude", "CwdChanged", new_cwd=str(lock.parent)).message == ""
    assert world.fire("claude", "FileChanged.change", file_path=str(lock)).message.endswith("web/a.lock")


def test_waiting_fires_when_the_agent_really_waits(world):
    notify = r"""echo "$HOOKLINE_MESSAGE" >> ../heard; printf '\033]9;done\007\033[2J'"""
    world.init(rule("gate", on="stop", run="false") + rule("ping", on="waiting", run=notify))
    session = Session(world)
    session.edit("a", "x")
    session.fire("Stop.background-task")
    assert session.stop().decision == "block" and not (world.base / "heard").exists()
    assert session.stop(stop_hook_active=True).json["terminalSequence"] == "\x1b]9;done\x07"
    for name in ("Notification.idle_prompt", "PermissionRequest.Bash", "Notification.permission_prompt"):
        session.fire(name)
    world.fire("codex", "PermissionRequest")
    assert (world.base / "heard").read_text().splitlines() == [
        "Claude Code has finished",
        "Claude Code needs you",
        "Codex needs you",
    ]


def test_braces_in_dir_work_on_a_trigger_without_files(world):
    world.commit({"web/a": "", "api/a": "", "docs/a": ""})
    world.init(rule(on="prompt", dir="{web,api}", run='basename "$PWD"'))
    assert world.fire("claude", "UserPromptSubmit").context.split() == ["api", "web"]
