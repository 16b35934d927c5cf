"""Verdicts that depend on what is on disk, and on whose work it is."""

import shutil

import pytest

from hookline.guard import NoWork
from hookline.system import programs
from tests.guard.project import Judge


class Session(NoWork):
    def __init__(self, world, mine=(), theirs=()):
        self.mine, self.theirs = ([str(world.project / path) for path in paths] for paths in (mine, theirs))

    def made_only(self, paths):
        return set(paths) <= set(self.mine)

    def others_files(self, root, paths=()):
        return [file for file in self.theirs if not paths or file.startswith(tuple(paths))]


def test_the_sessions_own_work_may_be_deleted_or_reverted(project):
    judge = Judge(project, work=Session(project, mine=["src/app.py", "notes/idea.md"]))
    for command in ("rm -rf notes", "git checkout -- src/app.py", "git restore .", "git clean -fd notes"):
        assert judge(command) == "pass", command
    project.write("docs/guide.md", "the user's")
    for command in ("rm -rf notes data", "git clean -fd", "git checkout HEAD~1 -- .", "git restore docs"):
        assert judge(command) == "ask", command
    assert judge("git stash pop && git restore .") == "ask"


def test_sweeping_up_another_sessions_files_asks(project):
    judge = Judge(project, work=Session(project, theirs=["src/app.py"]))
    for command in ("git stash", "git stash push -m x", "git add -A", "git add .", "git add src", "git commit -am x"):
        assert "src/app.py" in judge.findings(command)[0].reason
    for command in (
        "git add docs",
        "git add src/util.py",
        "git stash push -- docs",
        "git stash list",
        "git commit -m x",
    ):
        assert judge(command) == "pass", command


def test_a_folder_named_like_output_may_hold_source(project):
    project.commit({"tools/build/make.py": "1"})
    assert Judge(project)("rm -rf tools/build") == "pass"
    project.write("tools/build/new.py", "2")
    project.write("bin/script", "3")
    project.write("out/bundle.js", "4")
    assert [Judge(project)(f"rm -rf {path}") for path in ("tools/build", "bin", "out")] == ["ask", "ask", "ask"]
    project.write(".git/info/exclude", "out/")
    assert Judge(project)("rm -rf out") == "pass"


def test_an_ignored_folder_is_judged_by_what_it_holds(project):
    project.commit({".gitignore": "logs/\nuploads/\nenv/\nbin/\n"})
    for path in ("logs/a.log", "uploads/public/photo.jpg", "env/pyvenv.cfg", "env/lib/a.py", "bin/app"):
        project.write(path, "x")
    judge = Judge(project)
    assert judge("rm -rf logs env bin") == "pass"
    assert [judge(f"rm -rf {path}") for path in ("uploads", "uploads/public")] == ["ask", "ask"]


def test_a_nested_clone_or_a_dirty_worktree_is_work(project):
    project.git("clone", "-q", ".", "inner")
    project.git("worktree", "add", "-q", "data/tree")
    judge = Judge(project)
    assert [judge("rm -rf inner"), judge("rm -rf data/tree")] == ["ask", "pass"]
    project.write("data/tree/new.py", "x")
    assert judge("rm -rf data/tree") == "ask"


def test_without_a_repository_nothing_can_be_restored(project):
    shutil.rmtree(project.project / ".git")
    project.project = project.project.rename(project.home / "plain")
    assert [Judge(project)(f"rm -rf {path}") for path in ("docs", "dist", ".")] == ["ask", "pass", "block"]


def test_a_branch_wins_over_a_folder_of_the_same_name(project):
    project.write("docs/guide.md", "changed")
    assert Judge(project)("git checkout docs") == "ask"
    project.git("branch", "docs")
    assert Judge(project)("git checkout docs") == "pass"


def test_the_default_branch_is_the_remotes(project):
    project.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/develop")
    project.git("switch", "-qc", "topic")
    assert Judge(project)("git push --force-with-lease origin develop") == "ask"
    assert Judge(project)("git push --force-with-lease") == "pass"


def test_more_than_the_guard_will_look_through_asks(judge, monkeypatch):
    monkeypatch.setattr("hookline.guard.disk.MAX_SECONDS", -1)
    assert "more than the guard can look through" in judge.findings("find . -name '*.pyc' -delete")[0].reason


@pytest.mark.parametrize(
    "command",
    [
        "git status",
        "git add -A && git commit -m x && git push",
        "rm scratch.txt && rm -rf not-there src/__pycache__/app.pyc",
        "git switch -c topic && git stash && git branch -d old",
        "echo x > src/app.py && echo PORT=1 >> .env",
        "cat a > b",
        "grep -r x .",
        "git ls-files '*.py' | xargs sed -i s/a/b/",
        "git ls-files '*.py' | xargs grep TODO",
    ],
)
def test_a_harmless_command_starts_no_process(judge, command, monkeypatch):
    monkeypatch.setattr(programs, "run", lambda argv, *_, **__: pytest.fail(f"started {argv}"))
    assert judge(command) == "pass"


def test_other_worktrees_are_part_of_the_project(project):
    other = project.worktree()
    project.write(other / "node_modules/a.js", "x")
    project.write(other / "new/work.py", "x")
    judge = Judge(project)
    assert [judge(f"rm -rf '{other}/{path}'") for path in ("node_modules", "new", "")] == ["pass", "ask", "ask"]
    assert judge(f"rm -rf '{project.project}'", cwd=other) == "block"


def test_replacing_a_branch_asks_only_if_commits_would_be_stranded(project):
    project.git("branch", "spare")
    project.git("switch", "-qc", "topic")
    project.commit({"new.py": "1"})
    project.git("switch", "-q", "main")
    judge = Judge(project)
    for form in ("git checkout -B {} main", "git switch -C {}", "git branch -M spare {}"):
        assert [judge(form.format(name)) for name in ("topic", "spare", "unused")] == ["ask", "pass", "pass"]


def test_a_line_that_takes_too_long_to_check_asks(judge, monkeypatch):
    monkeypatch.setattr("hookline.guard.judge.MAX_SECONDS", -1)
    assert [found.rule for found in judge.findings("ls; ls")] == ["unreadable"]
