import json
import signal
import subprocess
import time
from datetime import datetime

import pytest
from rich.cells import cell_len

from hookline.model.answer import Answer, RuleResult
from tests.reports.stored import HOSTILE, in_terminal, is_inert
from tests.support.world import HOOKLINE


@pytest.fixture
def day(stored):
    stored.call("make 100%", after=-7200)
    stored.call("pytest -q", "PostToolUseFailure.Bash", after=9000)
    stored.blocked("git reset --hard", "未保存の変更が消えます", session="other-session")
    edit = {"tool_input": {"command": "*** Begin Patch\n*** Add File: 設計.md\n+x\n*** End Patch\n"}, "agent": "codex"}
    stored.event("PreToolUse.apply_patch", **edit, tool_use_id="patch")
    stored.event("PostToolUse.apply_patch", **edit, tool_use_id="patch", firings=[RuleResult("format", Answer())])
    stored.event("Stop")


def test_a_calls_before_and_after_are_one_row(world, day):
    rows = world.rows("log")
    assert [(row["command"], row["outcome"]) for row in rows] == [
        ("make 100%", "ok"),
        ("pytest -q", "failed"),
        ("git reset --hard", "block"),
        (None, "ok"),
        (None, "pass"),
    ]
    assert (rows[0]["events"], rows[0]["ms"], rows[0]["seconds"]) == (["PreToolUse", "PostToolUse"], 1, 1)
    assert rows[3]["paths"] == [str(world.project / "設計.md")]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--session other", [2]),
        ("--agent codex", [3]),
        ("--event stop", [4]),
        ("--event PostToolUse --rule format", [3]),
        ("--event PreToolUse --outcome failed", [1]),
        ("--tool bash", [0, 1, 2]),
        ("--tool Edit", [3]),
        ("--rule guard --rule format", [2, 3]),
        ("--outcome pass", [4]),
        ("--outcome ok --outcome block", [0, 2, 3]),
        ("--since 1h --tool Bash", [1, 2]),
        ("--until 2h", [0]),
        ("--since 1s", []),
        ("--text=--HARD", [2]),
        ("%", [0]),
        ("未保存", [2]),
        ("設計", [3]),
        ("'OR'1'='1", []),
        ("--limit 2", [3, 4]),
    ],
)
def test_filters(world, day, options, expected):
    ids = [1, 3, 5, 6, 8]
    assert [row["id"] for row in world.rows("log", *options.split())] == [ids[index] for index in expected]


def test_text_is_found_in_any_case_in_any_script(world, stored):
    stored.call("echo ÉCOLE Ｆｕｌｌ a\\b_c")
    stored.call("echo ACOLE axb-c")
    for text in ("école", "ｆｕｌｌ", "\\b_c"):
        assert [row["id"] for row in world.rows("log", text)] == [1]


def test_until_a_day_takes_in_that_day(world, stored):
    stored.call("ls")
    today = datetime.fromisoformat(world.rows("log")[0]["time"]).date()
    assert len(world.rows("log", "--since", today, "--until", today)) == 1


@pytest.mark.parametrize(
    ("options", "said"), [("--since soon", "not a time such as"), ("--event Stopp", 'Did you mean "Stop"?')]
)
def test_a_bad_filter_is_named(world, options, said):
    done = world.hookline("log", *options.split(), check=False)
    assert done.returncode and said in done.stderr


def test_worktrees_are_in_and_other_repositories_need_all(world, stored):
    world.git("init", "-q", world.base / "elsewhere")
    stored.call("here")
    stored.call("worktree", cwd=world.worktree())
    stored.call("elsewhere", cwd=world.base / "elsewhere")
    assert [row["command"] for row in world.rows("log")] == ["here", "worktree"]
    assert len(world.rows("log", "--all", cwd=world.home)) == 3
    assert "--all" in world.hookline("log", cwd=world.home, check=False).stderr


def test_a_call_id_that_is_used_again_makes_a_new_row(world, stored):
    for command in ("first", "second"):
        stored.call(command, tool_use_id="call_0")
    assert [(row["command"], row["outcome"]) for row in world.rows("log")] == [("first", "ok"), ("second", "ok")]


def test_no_row_is_lost_or_doubled_between_pages(world, stored):
    stored.event("SessionStart.startup")
    for number in range(200):
        stored.call(str(number))
    assert [row["command"] for row in world.rows("log", "--limit", "0")] == [None, *map(str, range(200))]


def test_looking_makes_no_journal(world):
    assert "empty" in world.hookline("log").stderr
    assert not (world.home / ".local").exists()


def test_a_pipe_gets_whole_lines_that_line_up(world, stored):
    long = "echo " + "日本語 " * 80 + "end"
    stored.call(long, firings=[RuleResult("確認", Answer())])
    stored.blocked("echo one\u2029\necho two")
    header, first, second = world.hookline("log").stdout.splitlines()
    assert first.endswith(long) and second.endswith(r"echo one\u2029\necho two")
    assert {cell_len(line.partition("echo")[0]) for line in (first, second)} == {header.index("Detail")}


def test_a_terminal_of_80_columns_is_not_overrun(world, stored):
    stored.blocked("echo " + "日本語" * 80 + " end", "理由" * 80)
    shown = in_terminal(world, "log")
    assert max(map(cell_len, shown.splitlines())) == 80
    assert "echo 日本語" in shown and "guard: block" in shown
    assert " end" in in_terminal(world, "log", "--full")


def test_escapes_and_markup_show_as_text(world, stored):
    stored.blocked(f"echo '{HOSTILE}'", HOSTILE, session=HOSTILE[45:])
    outputs = [world.hookline("log", *options).stdout for options in ((), ("--full",), ("--json",))]
    for output in (*outputs, in_terminal(world, "log", "--full"), in_terminal(world, "log", columns=300)):
        assert is_inert(output) and "<img src=x" in output and "[red]" in output
    assert json.loads(outputs[2])["command"] == f"echo '{HOSTILE}'"


def test_follow_prints_each_new_call_once(world, stored):
    stored.call("old")
    argv = [*HOOKLINE, "log", "--follow", "--json", "--tool", "Bash"]
    options = {"cwd": world.project, "env": world.env, "stdout": subprocess.PIPE}
    with subprocess.Popen(argv, **options) as process:
        try:
            assert json.loads(process.stdout.readline())["command"] == "old"
            stored.event("Stop")
            stored.call("quick", None, tool_use_id="quick")
            time.sleep(0.3)
            stored.event("PostToolUse.Bash", tool_use_id="quick")
            stored.call("still running", None)
            rows = [json.loads(process.stdout.readline()) for _ in range(2)]
            process.send_signal(signal.SIGINT)
            process.wait(30)
        finally:
            process.kill()
    assert [(row["command"], row["outcome"]) for row in rows] == [("quick", "ok"), ("still running", "pass")]
    assert process.returncode == 0
