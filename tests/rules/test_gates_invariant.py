"""A commit or push gate passes only if its check ran on the content in question. Otherwise somebody is told.

Each case in `CASES` takes the world and `play`, which runs shell commands as the model. A function among them is
something that the user does meanwhile. tests/e2e/test_commit_gates.py plays the same cases under the real agents.
"""

import pytest

from tests.support.session import Session, rule

LINT = 'echo {files} >> "$HOME/ran"; ! grep -H BAD {files}'
IMPORTS = 'echo all >> "$HOME/ran"; for name in $(cat src/main.py); do ls "src/$name" || exit 1; done'
CASES = []


def case(function):
    CASES.append(function)
    return function


def start(world, *rules):
    world.init("".join(rules))
    world.commit({"a.py": "1\n2\n3\n4\n5\n", "b.py": "1\n", "src/main.py": "", "CHANGELOG.md": "1\n"})
    world.git("init", "-q", "--bare", world.base / "remote.git")
    world.git("remote", "add", "origin", world.base / "remote.git")
    world.git("push", "-qu", "origin", "main")
    world.write(world.base / "bin/gh", '#!/bin/sh\ntouch "$HOME/requested"\n').chmod(0o755)
    world.env |= {"PATH": f"{world.base}/bin:{world.env['PATH']}", "GIT_EDITOR": "true"}


def lint(on, name="check", **keys):
    return rule(name, **{"on": on, "paths": "*.py", "run": LINT} | keys)


def runs(world):
    """The files of each run since the last look."""
    log = world.home / "ran"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return lines


def outcomes(world, name="check"):
    return [row["outcome"] for row in world.rows("log", "--rule", name)]


def subject(world, revision="HEAD"):
    return world.git("rev-list", "-1", "--format=%s", revision).split("\n")[-1]


def diverge(world, main, topic):
    """Both branches get a commit and are pushed. `topic` is then checked out."""
    world.git("branch", "topic")
    world.commit(main, message="on main")
    world.git("switch", "-q", "topic")
    world.commit(topic, message="on topic")
    world.git("push", "-qu", "origin", "main", "topic")


@case
def a_module_that_was_never_added(world, play):
    start(world, rule(on="push", paths="src/**", run=IMPORTS))
    told = play(
        "echo new.py > src/main.py; echo 1 > src/new.py",
        "git commit -qam uses && git push -q",
        "git add -A && git commit -qm both && git push -q",
    )
    assert "src/new.py would not be pushed" in told and outcomes(world) == ["block", "ok"]
    assert subject(world, "origin/main") == "both" and subject(world, "HEAD^") != "uses"


@case
def a_fix_that_was_not_committed(world, play):
    start(world, rule(on="push", paths="src/**", run=IMPORTS))
    world.commit({"src/main.py": "missing.py\n"})
    world.git("push", "-q")
    world.commit({"src/other.py": "1\n"}, message="other")
    assert "src/main.py would not be pushed" in play("echo other.py > src/main.py", "git push -q")
    assert subject(world, "origin/main") != "other"


@case
def a_file_of_the_user_is_named_and_the_pass_is_not_remembered(world, play):
    start(world, rule(on="push", paths="src/**", run=IMPORTS))
    world.commit({"src/main.py": "users.py\n"})
    users = world.write("src/users.py", "1\n")
    told = play("git push -q origin HEAD:topic", lambda: users.unlink(), "git switch -q main", "gh pr create")
    assert "which differs in src/users.py" in told and outcomes(world) == ["report", "block"]


@case
def other_files_do_not_matter_to_a_rule_with_files(world, play):
    start(world, lint("push"))
    play("echo 2 > b.py; echo BAD > scratch.py", "git commit -qam mine && git push -q")
    assert subject(world, "origin/main") == "mine" and outcomes(world) == ["ok"]


@case
def a_failed_trial_asks(world, play):
    start(world, lint("commit"), lint("push", "second"))
    world.commit({".gitattributes": "*.py filter=crypt\n"})
    world.git("config", "filter.crypt.clean", 'test -n "$KEY" && cat')
    world.git("config", "filter.crypt.required", "true")
    world.write("new.py", "BAD\n")
    play("export KEY=1; git add new.py && git commit -qm bad && git push -q")
    assert subject(world) != "bad"
    assert outcomes(world) == outcomes(world, "second") == ["ask"]


@case
def merge_continue_gets_only_the_resolved_conflict(world, play):
    start(world, lint("commit"))
    diverge(world, {"b.py": "main\n", "theirs.py": "BAD\n"}, {"b.py": "topic\n"})
    told = play(
        "git merge main",
        "echo BAD > b.py; git add b.py",
        "GIT_EDITOR=true git merge --continue",
        "echo both > b.py; git add b.py",
        "GIT_EDITOR=true git merge --continue",
    )
    assert "b.py:BAD" in told and runs(world) == ["b.py", "b.py"]
    assert subject(world).startswith("Merge") and world.git("show", "HEAD:b.py") == "both"


@case
def a_cherry_pick_is_checked_before_it_is_committed(world, play):
    start(world, lint("commit"))
    diverge(world, {"picked.py": "BAD\n"}, {"b.py": "topic\n"})
    told = play("git cherry-pick main", "git cherry-pick --no-commit main", "git commit --no-edit")
    assert "Add `--no-commit`" in told and "picked.py:BAD" in told and subject(world) == "on topic"


@case
def a_rebase_runs_and_the_model_is_told(world, play):
    start(world, lint("commit"))
    diverge(world, {"a.py": "main\n2\n3\n4\n5\n"}, {"a.py": "1\n2\n3\n4\ntopic\n"})
    assert "cannot check the commits that `git rebase main`" in play("git rebase main")
    assert subject(world, "HEAD^") == "on main" and outcomes(world) == ["report"]


@case
def a_push_after_merging_main_gets_only_the_branchs_files(world, play):
    start(world, lint(["commit", "push"]))
    diverge(world, {"theirs.py": "BAD\n"}, {"b.py": "topic\n"})
    play("git merge --no-edit main", "echo 1 > mine.py", "git add mine.py && git commit -qm mine", "git push -q")
    assert runs(world) == ["mine.py", "mine.py"] and subject(world, "origin/topic") == "mine"


@case
def a_request_checks_what_was_pushed_from_a_terminal(world, play):
    start(world, lint("push"))
    diverge(world, {"b.py": "main\n"}, {"bad.py": "BAD\n"})
    world.commit({"good.py": "1\n"}, message="good")
    assert "bad.py:BAD" in play("git push -q", "gh pr create --fill")
    assert subject(world, "origin/topic") == "good" and not (world.home / "requested").exists()


@case
def a_new_branch_with_no_commit_of_its_own(world, play):
    start(world, rule(on="push", run="git branch --show-current | grep ^feature/ || { echo wrong name; false; }"))
    told = play(
        "git switch -qc feature/x", "git push -qu origin HEAD", "git switch -qc oops", "git push -qu origin HEAD"
    )
    assert "wrong name" in told
    assert world.git("branch", "--format=%(refname:short)", cwd=world.base / "remote.git") == "feature/x\nmain"


@case
def a_link_is_not_among_the_files(world, play):
    start(world, lint("commit"))
    (world.project / "link.py").symlink_to(world.write(world.base / "outside.py", "BAD\n"))
    play("echo 2 > b.py", "git add -A && git commit -qm linked")
    assert runs(world) == ["b.py"] and subject(world) == "linked"


@case
def a_commit_that_only_deletes_skips_a_rule_with_files(world, play):
    start(world, lint("commit"))
    play("git rm -q b.py && git commit -qm gone")
    assert runs(world) == [] and subject(world) == "gone"


@case
def a_write_on_the_line_matters_only_to_its_rules(world, play):
    start(world, lint("commit"), lint("commit", "second"), lint("push", "third"))
    told = play(
        "echo x >> CHANGELOG.md && git commit -qam notes && git push -q",
        "echo BAD >> b.py && git commit -qam code && git push -q",
    )
    assert told.count("by itself") == 1 and subject(world) == subject(world, "origin/main") == "notes"


def player(world, agent="claude"):
    """`play` without a real agent. It returns all that the model was told."""

    def play(*steps):
        session, told = Session(world, agent), []
        for step in steps:
            if callable(step):
                step()
                continue
            call = {"tool_input": {"command": step}, "tool_use_id": f"{session.id}-{len(told)}"}
            reply = session.ask(step, **call)
            told.append(reply.reason + reply.context)
            if reply.decision == "pass":
                world.run("bash", "-c", step, check=False)
                session.fire("PostToolUse.Bash" if agent == "claude" else "PostToolUse", **call)
        return "\n".join(told)

    return play


@pytest.mark.parametrize("played", CASES, ids=lambda played: played.__name__)
def test_case(world, played):
    played(world, player(world))


@pytest.mark.parametrize("command", ["merge", "cherry-pick", "revert", "rebase", "am"])
def test_every_continue_is_gated(world, command):
    start(world, lint("commit"))
    diverge(world, {"b.py": "main\n"}, {"b.py": "topic\n"})
    patch = world.run("git", "format-patch", "-1", "--stdout", "main").stdout
    line = ["am", "-3"] if command == "am" else [command, "main"]
    assert command == "am" or world.before_shell(f"git {command} --no-edit main").decision == "pass", "it only stops"
    assert world.run("git", *line, stdin=patch, check=False).returncode
    assert world.before_shell(f"git {command} --continue").stdout == "", "git refuses this by itself"
    world.write("b.py", "BAD\n")
    assert "b.py:BAD" in world.before_shell(f"git add b.py && git {command} --continue").reason
    assert "by itself" in world.before_shell(f"echo 3 > b.py && git add b.py && git {command} --cont").reason
    world.write("b.py", "resolved\n")
    assert world.before_shell(f"git add b.py && git {command} --continue").stdout == ""
    assert world.before_shell(f"git {command} --abort").stdout.count("check") == 0


def test_the_commits_after_a_continue_are_mentioned(world):
    start(world, lint("commit"))
    diverge(world, {"b.py": "main\n"}, {"b.py": "topic\n"})
    world.commit({"later.py": "BAD\n"})
    world.run("git", "rebase", "main", check=False)
    world.write("b.py", "resolved\n")
    reply = world.before_shell("git add b.py && git rebase --continue")
    assert reply.decision == "pass" and "cannot check" in reply.context


def test_commands_that_commit_in_one_step(world):
    start(world, lint("commit"))
    world.git("branch", "old")
    world.git("switch", "-qc", "notes")
    world.commit({"CHANGELOG.md": "2\n"})
    world.git("switch", "-q", "main")
    diverge(world, {"a.py": "main\n2\n3\n4\n5\n"}, {"a.py": "1\n2\n3\n4\ntopic\n"})
    expected = {
        "block": [
            "git merge main",
            "git revert HEAD",
            "git cherry-pick old..main",
            "git cherry-pick notes main",
            "git switch old && git cherry-pick main",
        ],
        "told": ["git pull origin main", "git fetch && git merge origin/main", "git am x.patch", "git rebase -i old"],
        "silent": [
            "git pull",
            "git pull --ff-only origin main",
            "git merge old",
            "git merge notes",
            "git merge --squash main",
            "git merge --no-commit main",
            "git cherry-pick notes",
            "git revert -n HEAD",
            "git rebase notes",
        ],
    }
    for verdict, lines in expected.items():
        for line in lines:
            reply = world.before_shell(line)
            assert verdict == (reply.decision if reply.reason else "told" if reply.context else "silent"), line


def test_writes_before_a_commit(world):
    start(world, lint("commit"))
    world.commit({".gitignore": "out/\n"})
    world.write("b.py", "2\n")
    for line in (
        "echo 1 > new.md && git add new.md b.py && git commit -m x",
        "mkdir -p docs && echo 1 > docs/new.md && git add docs b.py && git commit -m x",
        "echo 1 > scratch.py && git commit -am x",
        "echo 1 > scratch.py && git add b.py && git commit -m x",
        "echo 1 > out/built.py && git add -A && git commit -m x",
        "sed -i s/1/2/ *.md && git commit -am x",
        "git mv CHANGELOG.md NEWS.md && git commit -am x",
        "git add missing.py; git commit -am x",
    ):
        assert world.before_shell(line).stdout == "", line
    assert runs(world) == ["b.py"], "the rule ran, and the same commit is not checked twice"
    for line in (
        "echo BAD > new.py && git add new.py && git commit -m x",
        "echo BAD > new.py && git add . && git commit -m x",
        "echo BAD > new.py && git add '*.py' && git commit -m x",
        "echo 1 > new.txt && git add '*.txt' b.py && git commit -m x",
        "mkdir lib && cp b.py lib && git add lib && git commit -m x",
        "cp -r src lib && git add -A && git commit -m x",
        "sed -i s/1/BAD/ *.py && git commit -am x",
        "git mv CHANGELOG.md c.py && git commit -m x",
        "echo > .gitignore && git add -A && git commit -m x",
    ):
        assert "by itself" in world.before_shell(line).reason, line


def test_an_add_that_partly_fails_still_stages(world):
    start(world, lint("commit"))
    world.commit({".gitignore": "*.log\n"})
    world.write("x.log", "")
    world.write("b.py", "BAD\n")
    assert "b.py:BAD" in world.before_shell("git add x.log b.py; git commit -m x").reason


def test_what_a_formatter_fixed_is_not_remembered_as_passed(world):
    start(world, lint("commit", run="sed -i.bak s/BAD/ok/ {files} && rm *.bak"))
    world.write("b.py", "BAD\n")
    assert world.before_shell("git commit -am x").stdout == ""
    world.write("b.py", "BAD\n")
    world.git("add", "b.py")
    assert "Stage it" in world.before_shell("git commit -m x").reason
    world.write("b.py", "BAD\n")
    assert "Stage it" in world.before_shell("git commit -m x && git add -A && git commit -m y").reason


def test_the_file_with_the_description_is_no_part_of_the_work(world):
    start(world, rule(on="push", run="true"))
    diverge(world, {"b.py": "main\n"}, {"b.py": "topic\n"})
    player(world)("echo text > body.md", "gh pr create --body-file body.md")
    assert outcomes(world) == ["ok"]


@pytest.mark.parametrize("setting", ["log.date=bogus", "i18n.logOutputEncoding=UTF-16"])
def test_the_users_log_settings_do_not_hide_a_message(world, setting):
    start(world, rule(on="commit", run="git cat-file commit $HOOKLINE_HEAD | grep -q '^feat: 日本語'"))
    world.commit({"b.py": "2\n"}, message="feat: 日本語")
    world.git("config", *setting.split("="))
    assert world.before_shell("git commit --amend --no-edit").stdout == ""
    assert world.before_shell("git commit --amend -m wip").decision == "block"


@pytest.mark.parametrize(
    ("broken", "line"),
    [
        ("rev-list", "git push --tags"),
        ("merge-base", "git push"),
        ("config", "git up"),
        ("symbolic-ref", "git push"),
        ("rm", "git rm b.py; git commit -m x"),
        ("restore", "git reset b.py && git commit -m x"),
        ("write-tree", "git commit -am x"),
    ],
)
def test_an_error_of_git_is_not_an_answer(world, broken, line):
    start(world, lint(["commit", "push"]))
    world.commit({"b.py": "2\n"})
    world.git("tag", "v1")
    real = world.run("sh", "-c", "command -v git").stdout.strip()
    script = f'#!/bin/sh\ncase " $* " in *" {broken} "*) echo broken >&2; exit 128;; esac\nexec {real} "$@"\n'
    world.write(world.base / "bin/git", script).chmod(0o755)
    reply = world.before_shell(line)
    assert reply.decision == "ask" and "broken" in reply.reason


def test_more_ways_to_push(world):
    start(world, lint("push"))
    world.git("switch", "-qc", "topic")
    world.git("push", "-q", "origin", "topic")
    world.commit({"b.py": "BAD\n"})
    world.git("tag", "v1")
    world.git("switch", "-q", "main")
    world.git("config", "alias.up", "send origin")
    world.git("config", "alias.send", "push")
    for line in ("git up topic", "git push origin 'refs/tags/*:refs/tags/*'", "git -c push.default=matching push"):
        assert world.before_shell(line).decision == "block", line
    assert world.before_shell("gh pr create --head unknown").decision == "ask"


def test_only_regular_files_on_other_triggers(world):
    start(world, lint("tool"))
    (world.project / "folder.py").mkdir()
    world.before_shell("touch folder.py b.py")
    assert runs(world) == ["b.py"]
