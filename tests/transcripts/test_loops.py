import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from rich.cells import cell_len

from hookline.reports.loops import describe
from hookline.transcripts import read
from tests.reports.stored import HOSTILE, in_terminal, is_inert
from tests.transcripts.made import CAPTURED, Claude

HOOK = ".claude/stop.sh"
CLASSES = {
    "stop-block": [(HOOK, "Run the tests first.", 1, True, "block")],
    "stop-exit2": [(HOOK, "Run the tests first.", 1, True, "block")],
    "stop-context": [(HOOK, "Consider running the tests.", 1, True, "context")],
    "stop-cap-reached": [(f"sh {HOOK}", "Run the tests first.", 9, True, "block")],
    "stop-exit1": [(HOOK, "Failed with non-blocking status code: crashed", 1, False, "error")],
    "stop-system-message": [(HOOK, "3 files changed.", 1, False, "message")],
    "stop-plain": [(HOOK, "just a note", 1, False, "output")],
    "stop-continue-false": [(HOOK, "Budget used up.", 1, False, "halt")],
    "stop-silent": [],
    "tool-hooks": [],
    "rollout.hooks": [("/home/user/.codex/hooks.json", "HK-stop", 1, True, "block")],
}


@pytest.fixture
def loops_of(tmp_path):
    def loops_of(*sessions):
        first, *others = (read(str(each.save(tmp_path / f"{each.session}.jsonl"))) for each in sessions)
        return list(describe([first], others, {}))

    return loops_of


def counts(rows):
    return [(row["message"], row["count"]) for row in rows]


@pytest.mark.parametrize("path", sorted(CAPTURED.iterdir()), ids=lambda path: path.stem)
def test_each_captured_transcript_is_classed_rightly(path):
    transcript = read(str(path))
    keys = ("hook", "message", "count", "forced", "kind")
    assert [tuple(row[key] for key in keys) for row in describe([transcript], [], {})] == CLASSES[path.stem]
    assert not transcript.skipped


def test_the_block_that_claude_code_overrode_is_no_continuation(world):
    (row,) = world.rows("loops", CAPTURED / "stop-cap-reached.jsonl")
    assert (row["count"], row["continuations"], row["capped"]) == (9, 8, True)
    assert row["start"] < row["end"] and "stop_hook_active" in row["cause"]


def test_three_loops_in_one_night_are_three(loops_of):
    night = Claude().blocks(4, "履歴を更新").wait(hours=1).blocks(3, "履歴を更新").blocks(2, "Run the tests")
    assert counts(loops_of(night)) == [("履歴を更新", 4), ("履歴を更新", 3), ("Run the tests", 2)]


def test_a_loop_ends_when_the_agent_gets_to_stop(loops_of):
    assert counts(loops_of(Claude().blocks(3, "x").stop().prompt().blocks(2, "x"))) == [("x", 3), ("x", 2)]


def test_long_work_between_blocks_does_not_end_it(loops_of):
    session = Claude().blocks(1, "x")
    for _ in range(5):
        session.wait(minutes=8).edits("a.py")
    (row,) = loops_of(session.blocks(1, "x"))
    assert (row["count"], row["tool_calls"]) == (2, 5) and "resets Claude Code's limit" in row["cause"]


def test_a_long_tool_call_is_no_silence(loops_of):
    session = Claude()
    for _ in range(4):
        session.blocks(1, "x").edits("a.py").wait(minutes=15).result()
    assert counts(loops_of(session.wait(hours=1).blocks(1, "x"))) == [("x", 4), ("x", 1)]


def test_a_loop_that_comes_back_after_another_is_a_new_one(loops_of):
    assert counts(loops_of(Claude().blocks(3, "a").blocks(2, "b").blocks(4, "a"))) == [("a", 3), ("b", 2), ("a", 4)]
    taking_turns = Claude().blocks(1, "a").blocks(1, "b").blocks(1, "a").blocks(1, "b").blocks(1, "a")
    assert counts(loops_of(taking_turns)) == [("a", 3), ("b", 2)]


def test_two_bursts_with_hours_of_work_between_are_two(loops_of):
    session = Claude().blocks(3, "x")
    for _ in range(30):
        session.wait(minutes=4).edits("a.py").result()
    assert counts(loops_of(session.blocks(2, "x"))) == [("x", 3), ("x", 2)]


def test_no_one_damaged_line_splits_a_loop(tmp_path):
    lines = (CAPTURED / "stop-cap-reached.jsonl").read_text().splitlines()
    for at in (at for at, line in enumerate(lines) if "stop_hook_summary" in line):
        (path := tmp_path / "a.jsonl").write_text("\n".join([*lines[:at], lines[at][:50], *lines[at + 1 :]]))
        assert [(loop.count, loop.capped) for loop in read(str(path)).loops] == [(9, True)]


def test_a_patch_of_codexs_is_one_tool_call(tmp_path):
    block = {"type": "item_completed", "item": {"type": "HookPrompt", "fragments": [{"hookRunId": "a", "text": "x"}]}}
    change = {"type": "item_completed", "item": {"type": "FileChange", "changes": {"/a.py": {}}}}
    payloads = (block, {"type": "custom_tool_call"}, change, {"type": "custom_tool_call_output"}, block)
    lines = (json.dumps({"type": "event_msg", "payload": payload}) for payload in payloads)
    (path := tmp_path / "a.jsonl").write_text("\n".join(lines))
    transcript = read(str(path))
    assert ([loop.tool_calls for loop in transcript.loops], transcript.edited) == ([1], {"/a.py"})


def test_a_message_at_every_turn_is_one_loop_that_forced_nothing(loops_of):
    session = Claude()
    for minutes in (1, 1, 1, 90, 1):
        session.wait(minutes=minutes).prompt().tells("HISTORY.md is stale")
    assert [(row["count"], row["turns"], row["forced"]) for row in loops_of(session)] == [(3, 3, False), (2, 2, False)]


@pytest.mark.parametrize(
    ("messages", "expected"),
    [
        (["failed in 0.1s", "failed in 0.1s", "failed in 0.3s"], [3]),
        (["attempt 1", "attempt 2"], [2]),
        (["a failed", "b failed", "c failed", "d failed"], [4]),
        (["lint failed", "tests failed"], [1, 1]),
        (["check 1", "check 1", "check 2", "check 2"], [2, 2]),
    ],
)
def test_changing_words_do_not_hide_a_loop(loops_of, messages, expected):
    session = Claude()
    for message in messages:
        session.blocks(1, message)
    assert [row["count"] for row in loops_of(session)] == expected


def test_each_hook_of_one_stop_is_classed_alone(loops_of):
    infos = [{"command": "broken.sh", "durationMs": 3}, {"command": "[ -f x ]: y"}]
    fields = {"hookInfos": infos, "hookErrors": ["crashed", "[[ -f x ]: y]: go on"], "failedHookErrorIndexes": [0]}
    rows = sorted(loops_of(Claude().stop(**fields).stop(**fields)), key=lambda row: row["message"])
    assert [(row["message"], row["forced"], row["count"]) for row in rows] == [
        ("crashed", False, 2),
        ("go on", True, 2),
    ]
    assert rows[1]["hook"] == "[ -f x ]: y"


def test_a_halt_beats_a_block(loops_of):
    rows = loops_of(Claude().stop(hookErrors=["go on"], preventedContinuation=True, stopReason="enough"))
    assert [row["forced"] for row in rows] == [False, False]


def test_it_names_who_else_was_there_and_whose_file_it_was(loops_of):
    held = Claude().prompt().blocks(3, "未コミットのsrc/cart.pyがあります")
    others = (
        Claude(session="author").edits("src/cart.py"),
        Claude(session="later").wait(hours=2).prompt(),
        Claude("/home/user/other", "elsewhere").prompt(),
    )
    (row,) = loops_of(held, *others)
    assert row["other_sessions"] == [{"agent": "claude", "session": "author"}]
    assert "cart.py, which session author edited" in row["cause"]


def test_with_no_argument_it_finds_this_repositorys(world):
    twin = world.base / "my 別件"  # Claude Code gives both the same folder name
    places = {"root": world.project, "sub": world.project / "src", "tree": world.worktree(), "twin": twin}
    for name, folder in places.items():
        Claude(folder, name).prompt().blocks(2, name).save_in(world.home)
    rollout = (CAPTURED / "rollout.hooks.jsonl").read_text().replace('"/project"', json.dumps(str(world.project)))
    world.write(world.home / ".codex/sessions/2027/01/02/rollout-1.jsonl", rollout)
    assert {row["message"] for row in world.rows("loops")} == {"root", "sub", "tree", "HK-stop"}
    assert len(world.rows("loops", "--all", "--min-count", "2")) == 4


def test_a_named_transcript_still_learns_of_its_neighbours(world):
    Claude(world.project, "neighbour").prompt().save_in(world.home)
    path = Claude(world.project).prompt().blocks(2, "x").save(world.tmp / "copy.jsonl")
    assert world.rows("loops", path)[0]["other_sessions"] == [{"agent": "claude", "session": "neighbour"}]


def test_a_fork_does_not_double_its_parents_loop(world):
    for session in ("parent", "fork"):
        Claude(world.project, session).blocks(2, "x").save_in(world.home)
    assert len(world.rows("loops")) == 1


def test_damaged_and_unknown_lines_are_counted_and_skipped(world):
    first, second = (line.encode() for line in Claude().blocks(2, "x").lines)
    junk = [b"{cut", b"\xff\xfe\xfd", b"", b"[1]", b'{"type": "new"}', b'{"type": "attachment"}', b"x" * (9 << 20)]
    path = world.write(world.tmp / "a.jsonl", b"\r\n".join([b"\xef\xbb\xbf" + first, *junk, second]))
    done = world.hookline("loops", path, "--json")
    assert json.loads(done.stdout)["count"] == 2
    assert done.stderr == "Skipped 6 lines: 3 damaged, 1 oversized, 2 unknown.\n"
    assert "100%" in in_terminal(world, "loops", path)


def test_a_file_that_is_no_transcript_is_refused(world):
    done = world.hookline("loops", "README.md", check=False)
    assert done.returncode == 1 and "not a transcript" in done.stderr


def test_a_message_is_shown_as_text_without_its_secrets(world):
    message = f"{HOSTILE} TOKEN=hunter2hunter2 " + "長い説明" * 200
    path = Claude().blocks(2, message, hook=HOSTILE).save(world.tmp / "a.jsonl")
    shown = in_terminal(world, "loops", path)
    for output in (shown, world.hookline("loops", path).stdout, world.hookline("loops", path, "--json").stdout):
        assert is_inert(output) and "<img src=x" in output and "hunter2" not in output
    assert max(map(cell_len, shown.splitlines())) <= 80


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(["stop-block", "stop-context", "rollout.hooks"]), st.data())
def test_no_field_of_the_wrong_shape_stops_the_reading(tmp_path, name, data):
    records = [json.loads(line) for line in (CAPTURED / f"{name}.jsonl").read_text().splitlines()]
    holder = data.draw(st.sampled_from([record for record in records if "hook" in json.dumps(record)]))
    while isinstance(holder[key := data.draw(st.sampled_from(sorted(holder)))], dict) and holder[key]:
        holder = holder[key]
    holder[key] = data.draw(st.sampled_from([None, 7, "x", [None], [{}], {"a": 1}, "0001-01-01T00:00:00Z"]))
    (path := tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    assert sum(row["count"] for row in describe([read(str(path))], [], {})) <= 3
