import pytest

from tests.support.session import rule

CHECK = 'echo "$PWD": {files} : $HOOKLINE_DELETED >> "$TMPDIR/ran"; ! grep -H BAD {files} /dev/null'


@pytest.fixture
def gated(world):
    def make(on="push", **keys):
        world.init(rule(**{"on": on, "paths": "*.md", "run": CHECK} | keys))
        world.commit({"old.md": "fine\n", "code.py": "1\n"})
        world.git("init", "-q", "--bare", world.base / "remote.git")
        world.git("remote", "add", "origin", world.base / "remote.git")
        world.git("push", "-qu", "origin", "main")

    return make


def checked(world):
    """The files of each run since the last look."""
    log = world.tmp / "ran"
    lines = log.read_text().splitlines() if log.exists() else []
    log.unlink(missing_ok=True)
    return [line.split(":", 1)[1].strip(" :") for line in lines]


def test_the_tree_is_the_one_that_the_command_acts_on(world, gated):
    gated()
    tree = world.worktree("wt")
    world.commit({"sub/bad.md": "BAD\n"}, cwd=tree)
    world.commit({"good.md": "fine\n"})
    world.git("config", "alias.up", "push -u")
    for command in (
        "cd ../wt && git push",
        "(cd ../wt/sub; git push origin HEAD)",
        "git -C ../wt push -u origin wt",
        "git --git-dir=../wt/.git push",
        f"GIT_DIR='{world.project}/.git/worktrees/wt' git push",
        "bash -c 'cd ../wt && gh pr create --title push'",
        "cd ../wt && glab mr create",
        "git -C ../wt up",
        'cd ../wt && git push origin "$(git branch --show-current)"',
    ):
        assert "sub/bad.md:BAD" in world.before_shell(command).reason, command
    assert "BAD" in world.before_shell("git push", "codex", cwd=tree / "sub").reason
    for command in ("git push", "(cd ../wt); git push", "git -C ../wt push --dry-run", "echo git -C ../wt push"):
        assert world.before_shell(command).stdout == "", command
    assert world.before_shell(f"git -C '{world.project}' push", cwd=tree).stdout == ""


@pytest.mark.parametrize(
    "command",
    ['cd "$WHERE" && git push', "git -C $(cat where) push", "git $VERB", 'git push origin "$B"', 'git push "open'],
)
def test_what_cannot_be_known_asks(world, gated, command):
    gated()
    assert world.before_shell(command).decision == "ask"


def test_files_are_what_the_remote_lacks(world, gated):
    gated()
    assert world.before_shell("git push").stdout == "" and checked(world) == []
    world.git("switch", "-qc", "topic")
    world.commit({"a.md": "1\n", "b.py": "BAD\n"})
    world.before_shell("git push -u origin topic")
    assert checked(world) == ["a.md"]
    world.git("push", "-qu", "origin", "topic")
    world.commit({"c.md": "1\n"})
    world.before_shell("git push")
    world.before_shell("git push origin topic:main")
    assert checked(world) == ["c.md", "a.md c.md"]


def test_a_deletion_runs_a_rule_that_needs_no_files(world, gated):
    gated(run='echo "$PWD": $HOOKLINE_DELETED >> "$TMPDIR/ran"')
    assert "`git rm old.md` may change" in world.before_shell("git rm old.md && git commit -m x && git push").reason
    assert checked(world) == [] and (world.project / "old.md").exists()
    world.git("rm", "old.md")
    assert world.before_shell("git commit -m x && git push").stdout == "" and checked(world) == ["old.md"]


def test_changes_that_the_line_would_commit_count_and_the_repository_is_untouched(world, gated):
    gated(run='git diff --name-only "$HOOKLINE_BASE" "$HOOKLINE_HEAD"; ' + CHECK)
    world.write("new.md", "BAD\n")
    world.write("old.md", "still fine\n")
    before = sorted(
        (path, path.stat().st_mtime_ns)
        for path in (world.project / ".git").rglob("*")
        if path.is_file() and "objects" not in path.parts
    )
    objects = world.git("count-objects")
    for command in (
        "git add -A && git commit -m x && git push",
        "git checkout -b t && git add *.md; git commit -m x; git push -u origin t",
    ):
        assert "new.md\nold.md\nnew.md:BAD" in world.before_shell(command).reason
    checked(world)
    for command in (
        "git commit -am x && git push",
        "git commit -m x old.md && git push",
        "git add . && git restore --staged new.md && git commit -m x && git push",
    ):
        assert world.before_shell(command).stdout == "", command
    assert checked(world) == ["old.md"]
    assert (
        before == sorted((path, path.stat().st_mtime_ns) for path, _ in before)
        and world.git("count-objects") == objects
    )


@pytest.mark.parametrize(
    ("earlier", "decision"),
    [
        ("./gen.sh && git commit -am x", "block"),
        ("echo x >> old.md && git commit -am x", "block"),
        ("git pull --rebase", "block"),
        ("git checkout other", "block"),
        ("npm test && git add -A && git commit -m x", "block"),
        ("npm test", "pass"),
        ("source .venv/bin/activate && ruff check . && npx tsc --noEmit && npm run lint", "pass"),
        ("python -m ruff check . && python -m mypy . && python -m build && make && make -C docs build", "pass"),
        ("pnpm --filter web test && ./gradlew build", "pass"),
        ("./build", "block"),
        ("npm run release", "block"),
        ("git fetch && git status && git log -1 > /tmp/last", "pass"),
        ("git tag v1", "pass"),
        ("git clean -n && git status > /tmp/before && git commit --allow-empty -am x", "pass"),
        ("git log > old.md && git commit -am x", "block"),
        ("git diff --output=old.md && git commit -am x", "block"),
        ('git commit --allow-empty -m "$(cat <<E\nmessage\nE\n)"', "pass"),
    ],
)
def test_a_push_after_the_unforeseeable_must_stand_alone(world, gated, earlier, decision):
    gated()
    reply = world.before_shell(f"{earlier} && git push")
    assert reply.decision == decision and (decision == "pass" or "command of its own" in reply.reason)


def test_a_pass_is_remembered_by_commit_and_a_failure_is_not(world, gated):
    gated()
    world.git("switch", "-qc", "topic")
    world.write("a.md", "fine\n")
    line = "git add -A && git commit -m x && git push -u origin topic"
    assert world.before_shell(line).stdout == ""
    world.run("bash", "-c", line)
    assert world.before_shell("gh pr create --fill", "codex", session="other").stdout == ""
    assert checked(world) == ["a.md"]
    world.commit({"a.md": "BAD\n"})
    assert [world.before_shell("git push").decision for _ in range(2)] == ["block", "block"] and len(
        checked(world)
    ) == 2


def test_uncommitted_edits_cannot_make_a_bad_commit_pass(world, gated):
    gated()
    world.commit({"a.md": "BAD\n"})
    world.write("a.md", "fixed, but not committed\n")
    assert "a.md differs" in world.before_shell("git push").reason
    world.git("commit", "-qam", "fix")
    world.write("old.md", "BAD, but no part of the push\n")
    world.write("code.py", "2\n")
    assert world.before_shell("git push").stdout == ""
    world.git("stash", "-q")
    world.git("switch", "-qc", "side")
    world.commit({"a.md": "BAD\n"})
    world.git("switch", "-q", "main")
    assert world.before_shell("git push origin side").decision == "block"


def test_a_commit_gate_sees_the_index(world, gated):
    gated(on="commit")
    world.write("staged.md", "fine\n")
    world.write("old.md", "BAD\n")
    world.git("add", "staged.md")
    assert world.before_shell("git commit -m 'git push'").stdout == "" and checked(world) == ["staged.md"]
    assert "old.md:BAD" in world.before_shell("git commit -am x").reason
    assert "old.md:BAD" in world.before_shell("git commit --amend --no-edit -- old.md").reason


def test_the_first_commit_of_a_repository_is_gated(world):
    world.git("init", "-q", fresh := world.base / "fresh")
    world.init()
    world.write(fresh / "hookline.toml", rule(on="commit", paths="*.md", run=CHECK))
    world.hookline("init", cwd=fresh)
    world.write(fresh / "a.md", "BAD\n")
    assert "a.md:BAD" in world.before_shell("cd ../fresh && git add . && git commit -m first").reason


def test_another_repository_does_not_get_this_ones_rules(world, gated):
    gated(run="false", paths="*")
    world.git("clone", "-q", world.project, other := world.base / "other")
    world.commit({"a.md": "1\n"}, cwd=other)
    assert world.before_shell("git -C ../other push").stdout == ""


def test_require_change_and_report_mode_at_a_gate(world):
    world.init(
        rule("log", on="commit", paths="src/**", require_change="CHANGELOG.md")
        + rule("soft", on="commit", run="false", mode="report")
    )
    world.write("src/a.py", "1\n")
    reply = world.before_shell("git add -A && git commit -m x")
    assert "src/a.py would be committed with no change to CHANGELOG.md" in reply.reason and "soft" in reply.message
    world.write("CHANGELOG.md", "1\n")
    assert world.before_shell("git add -A && git commit -m x").decision == "pass"


@pytest.mark.parametrize(
    "joint", [" 2>&1 | tail -3 && ", "; ", "\n", " || true && "], ids=["pipe", "semicolon", "newline", "or"]
)
def test_a_commit_that_may_fail_cannot_hide_a_bad_parent(world, gated, joint):
    gated()
    world.commit({"a.md": "BAD\n"})
    world.write("a.md", "fixed\n")
    assert "unchecked if the commit failed" in world.before_shell(f"git commit -am fix{joint}git push").reason
    assert world.before_shell('git commit -am "$(echo a; echo b | cat)" && git push').stdout == ""
    world.git("commit", "-qam", "fix")
    world.write("old.md", "another change\n")
    assert world.before_shell(f"git commit -am more{joint}git push").stdout == ""


def test_unstaging_that_may_not_run_is_not_counted_on(world, gated):
    gated(on="commit")
    world.write("a.md", "BAD\n")
    line = "git add -A && if git diff --cached --quiet; then git reset; else git commit -m x; fi"
    assert world.before_shell(line).decision == "block"


@pytest.mark.parametrize("line", ["git add -A && git commit -m x", "git commit -am x", "git commit -m x old.md"])
def test_a_commit_rule_reads_the_index_as_it_will_be(world, gated, line):
    gated(on="commit", run="git diff --cached --check")
    world.write("old.md", "trailing \n")
    assert "trailing whitespace" in world.before_shell(line).reason


def test_a_rule_that_fixes_a_file_does_not_pass_the_unfixed_commit(world, gated):
    gated(on="commit", run="sed -i.bak s/BAD/ok/ {files} && rm *.bak")
    world.write("a.md", "BAD\n")
    assert world.before_shell("git add -A && git commit -m x").stdout == "", "the line stages the fixed file"
    world.write("a.md", "BAD again\n")
    world.git("add", "a.md")
    assert world.before_shell("git commit -am x").stdout == "", "staged already, and staged again"
    world.write("a.md", "BAD once more\n")
    world.git("add", "a.md")
    assert "Stage it" in world.before_shell("git commit -m x").reason


def test_a_request_that_failed_does_not_pass_on_a_smaller_push(world, gated):
    gated()
    world.git("switch", "-qc", "topic")
    world.commit({"bad.md": "BAD\n"})
    world.git("push", "-qu", "origin", "topic")
    world.commit({"good.md": "fine\n"})
    lines = ("gh pr create", "git push", "gh pr create")
    assert [world.before_shell(line).decision for line in lines] == ["block", "pass", "block"]


def test_no_spelling_of_another_branch_slips_past(world, gated):
    gated(dir="packages/*")
    world.git("switch", "-qc", "feat")
    world.commit({"packages/new/n.md": "BAD\n"})
    world.git("tag", "v1")
    world.git("switch", "-q", "main")
    for line in (
        "git push origin feat",
        "gh pr create --head feat",
        "git tag -l v1 && git push origin v1",
        "git push --tags",
        "git push --all",
        "git branch feat; git push origin feat",
        "git branch -c feat copy && git push origin copy",
        "git -c remote.origin.push=feat:feat push",
        "git fetch . feat:rel && git push origin rel",
    ):
        assert world.before_shell(line).decision == "block", line


def test_a_new_remote_gets_everything_and_a_rebased_branch_only_its_own(world, gated):
    gated()
    world.before_shell("git push elsewhere main")
    world.git("switch", "-qc", "topic")
    world.commit({"mine.md": "fine\n"})
    world.git("push", "-qu", "origin", "topic")
    world.git("switch", "-q", "main")
    world.commit({"theirs.md": "BAD\n"})
    world.git("push", "-q")
    world.git("rebase", "-q", "main", "topic")
    assert world.before_shell("git push --force-with-lease origin topic").stdout == ""
    assert checked(world) == ["README.md old.md", "mine.md"]


def test_a_rule_reads_the_message_and_a_new_message_is_checked_anew(world):
    world.init(rule(on="commit", run="git log -1 --format=%s $HOOKLINE_HEAD | grep -q ^feat"))
    world.write("README.md", "1")
    for line in ('git commit -am "feat: x"', "git commit -aF - <<E\nfeat: y\nE"):
        assert world.before_shell(line).stdout == "", line
    assert world.before_shell("git commit -am wip").decision == "block"
    world.git("commit", "-qam", "feat: x")
    assert world.before_shell("git commit --amend -m wip").decision == "block"
    assert world.before_shell("git commit --amend --no-edit").stdout == ""


def test_an_amended_commit_keeps_its_record(world):
    world.init(rule(on="commit", paths="src/**", require_change="CHANGELOG.md"))
    world.commit({"src/a.py": "1", "CHANGELOG.md": "1"})
    world.write("src/a.py", "2")
    assert world.before_shell("git commit -a --amend --no-edit").stdout == ""
    assert world.before_shell("git commit -am more").decision == "block"
