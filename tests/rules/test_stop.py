import pytest

from tests.support.session import Session, rule

HISTORY = rule("history", on="stop", paths="src/**", require_change="CHANGELOG.md")
COUNTED = 'echo "${PWD##*/}" {files} >> "$TMPDIR/ran"'


def runs(world):
    return (world.tmp / "ran").read_text().splitlines() if (world.tmp / "ran").exists() else []


def test_only_the_session_that_edited_is_held(world, agent):
    world.init(HISTORY)
    world.write("src/dirty-before.py", "1")
    editor, reader = Session(world, agent), Session(world, agent)
    editor.edit("src/mine.py", "1")
    reader.script("cat src/mine.py; echo 1 > notes.txt")
    world.write("src/persons.py", "1")
    assert reader.stop().stdout == ""
    reason = editor.stop().reason
    assert "changed src/mine.py, and not CHANGELOG.md" in reason and "never work that you did not do" in reason

    reader.edit("CHANGELOG.md", "another's entry")
    editor.edit("src/mine.py", "2")
    assert editor.stop().decision == "block"
    editor.shell("echo entry >> CHANGELOG.md")
    assert editor.stop().stdout == ""

    editor.prompt()
    assert editor.stop().stdout == "", "a turn that changed nothing"
    editor.prompt()
    editor.edit("src/mine.py", "3")
    assert editor.stop().decision == "block", "the record dates from an earlier prompt"


@pytest.mark.parametrize(
    ("record", "path"), [("notes/", "notes/今日.md"), ("../log.md", "../log.md"), ("~/log/*.md", "../home/log/a.md")]
)
@pytest.mark.parametrize("how", ["edit", "script"])
def test_the_record_may_be_ignored_or_outside(world, record, path, how):
    world.init(rule(on="stop", paths="src/**", require_change=record))
    world.commit({".gitignore": "notes/\n"})
    world.write(path, "old\n")
    session = Session(world)
    session.edit("src/a.py", "1")
    assert session.stop().decision == "block"
    session.edit(path, "new\n") if how == "edit" else session.script(f"echo new >> {path}")
    assert session.stop().stdout == ""


def test_a_pass_is_remembered_until_the_files_change(world):
    world.init(rule(on="stop", dir="packages/*", paths="src/**", run=COUNTED))
    world.commit({f"packages/{name}/src/old.py": "" for name in "abc"})
    session = Session(world)
    for path in ("packages/a/src/x.py", "packages/b/src/y.py", "packages/c/README.md"):
        session.edit(path, "1")
    session.stop()
    session.stop()
    session.edit("packages/b/src/y.py", "2")
    session.stop()
    assert runs(world) == ["a src/x.py", "b src/y.py", "b src/y.py"]


def test_the_budget_ends_a_loop_and_a_new_prompt_renews_it(world, agent):
    world.init(rule(on="stop", run="echo 3 failed; false", max_blocks=2))
    session, replies = Session(world, agent), []
    for attempt in range(3):
        session.edit("a.py", str(attempt))
        replies.append(session.stop(stop_hook_active=attempt > 0))
    assert [reply.decision for reply in replies] == ["block", "block", "pass"]
    assert list(replies[-1].json) == ["systemMessage"] and "3 failed" in replies[-1].message
    assert [row["outcome"] for row in world.rows("log") if row["event"] == "Stop"] == ["block", "block", "report"]

    session.prompt()
    session.edit("a.py", "again")
    assert session.stop().decision == "block"
    session.shell("ls")
    assert "changed nothing" in session.stop(stop_hook_active=True).message


def test_report_mode_does_not_continue_the_turn(world, agent):
    world.init(rule(on="stop", require_change="CHANGELOG.md", mode="report"))
    session = Session(world, agent)
    session.edit("a.py", "1")
    assert list(session.stop().json) == ["systemMessage"]


def test_anothers_files_are_named_and_hold_the_agent_once(world):
    world.init(rule(on="stop", paths="src/**", run="false"))
    me, other = Session(world), Session(world, "codex")
    other.edit("src/theirs.py", "1")
    me.edit("src/mine.py", "1")
    assert "src/theirs.py. Those files are not yours" in me.stop().reason
    me.edit("src/mine.py", "2")
    assert me.stop().decision == "pass"
    other.fire("SessionEnd")
    me.prompt()
    me.edit("src/mine.py", "3")
    assert "theirs" not in me.stop().reason


def test_it_waits_for_subagents_and_not_for_a_dev_server(world):
    world.init(HISTORY)
    session = Session(world)
    session.edit("src/a.py", "1", agent_id="sub", agent_type="general-purpose")
    assert session.fire("Stop.background-task").stdout == ""
    session.prompt("how is it going?")
    session.fire("UserPromptSubmit.task-notification")
    assert session.stop(background_tasks=[{"id": "b", "type": "shell", "status": "running"}]).decision == "block"


def test_a_rule_on_an_agents_own_stop_event_has_a_budget_too(world):
    world.init(rule(on=["SubagentStop", "TaskCompleted"], run="echo 未完了; false", max_blocks=1))
    assert world.fire("claude", "SubagentStop.compaction").stdout == ""
    assert [world.fire("claude", "SubagentStop").decision for _ in range(2)] == ["block", "pass"]
    first, second = (world.fire("claude", "TaskCompleted") for _ in range(2))
    assert (first.status, second.status) == (2, 0) and "未完了" in first.stderr


def test_a_formatter_does_not_hide_an_edit(world, agent):
    world.init(rule("format", on="edit", run="for f in {files}; do echo formatted > $f; done") + HISTORY)
    session = Session(world, agent)
    session.edit("src/a.py", "messy")
    assert (world.project / "src/a.py").read_text() == "formatted\n" and "src/a.py" in session.stop().reason
    assert session.ask("rm -rf src").decision == "pass"


def test_each_worktree_with_changes_is_checked_at_its_own_root(world):
    world.init(rule(on="stop", run=COUNTED))
    tree, session = world.worktree("wt"), Session(world)
    session.edit("a.py", "1")
    session.cwd = tree
    session.script("echo 1 > b.py")
    session.stop()
    assert sorted(runs(world)) == ["my 案件 a.py", "wt b.py"]


def test_require_change_only_reports_an_unsure_change_and_only_once(world):
    world.init(HISTORY)
    session = Session(world)
    end = session.begin("npm test")
    world.write("src/a.py", "the person's, or a snapshot")
    end()
    reply = session.stop()
    assert reply.decision == "pass" and "src/a.py may be" in reply.message
    assert session.stop().stdout == ""


def test_a_turn_that_ended_on_an_error_is_checked_at_the_next_stop(world):
    world.init(HISTORY)
    session = Session(world)
    session.edit("src/a.py", "1")
    session.fire("StopFailure")
    session.prompt("continue")
    assert session.stop().decision == "block"
    assert "Still failing" in session.stop(stop_hook_active=True).message


def test_a_file_that_git_has_since_replaced_is_not_the_sessions_to_answer_for(world):
    world.init(rule(on="stop", run=COUNTED))
    session = Session(world)
    session.edit("a.py", "1")
    session.shell("git add a.py && git commit -qm mine")
    session.stop()
    world.commit({"a.py": "a colleague's"}, cwd=world.worktree("theirs"))
    session.prompt()
    session.shell("git merge -q theirs")
    session.edit("b.py", "1")
    session.stop()
    assert runs(world) == ["my 案件 a.py", "my 案件 b.py"]


def test_touching_the_record_is_no_change(world):
    world.init(HISTORY)
    world.commit({"CHANGELOG.md": ""})
    session = Session(world)
    session.edit("src/a.py", "1")
    session.shell("touch CHANGELOG.md")
    assert session.stop().decision == "block"


def test_a_worktree_made_and_written_in_one_line_is_checked(world):
    world.init(rule(on="stop", run=COUNTED))
    session = Session(world)
    session.shell("git worktree add -q ../new && cd ../new && echo 1 > a.py")
    session.stop()
    assert runs(world) == ["new a.py"]


@pytest.mark.parametrize("undo", ["rm src/a.py", "git rm -q src/a.py && git commit -qm undo"])
def test_undoing_committed_work_is_a_change_and_leaving_its_branch_is_not(world, undo):
    world.init(HISTORY)
    session = Session(world)
    session.shell("git switch -qc topic")
    session.edit("src/a.py", "1")
    session.edit("CHANGELOG.md", "1")
    session.shell("git add src CHANGELOG.md && git commit -qm work")
    assert session.stop().stdout == ""
    session.prompt()
    session.shell("git switch -q main")
    session.edit("notes.txt", "1")
    assert session.stop().stdout == ""
    session.prompt()
    session.shell("git switch -q topic")
    session.edit("notes.txt", "2")
    assert session.stop().stdout == ""
    session.prompt()
    session.shell(undo)
    assert "src/a.py" in session.stop().reason


@pytest.mark.parametrize(
    ("begin", "finish"), [("merge", "commit -qm merged"), ("rebase", "-c core.editor=true rebase --continue")]
)
def test_a_committed_conflict_resolution_is_the_sessions_own(world, begin, finish):
    world.init(rule(on="stop", run=COUNTED))
    world.commit({"a.py": "theirs", "b.py": "theirs"}, cwd=world.worktree("theirs"))
    world.commit({"a.py": "ours"})
    session = Session(world)
    session.shell(f"git {begin} theirs")
    session.edit("a.py", "both")
    session.shell(f"git add a.py && git {finish}")
    session.stop()
    assert runs(world) == ["my 案件 a.py"]
