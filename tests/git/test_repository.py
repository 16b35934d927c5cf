"""What hookline learns about a repository. `scripts/test-git-formats` runs these in the other formats too."""

import ast
import shutil
import time
from pathlib import Path

import pytest

import hookline
from hookline.git import GitError, find_by_git_dir, find_repo
from hookline.git.commits import committed_since
from hookline.git.contents import object_format
from hookline.history.reading import content_id
from hookline.system import programs
from tests.guard.project import Judge
from tests.support.session import Session, rule

SOURCE = Path(hookline.__file__).parent
BUILDS_PATHS_IN_GIT_DIR = {"git/repo.py"}


def test_committed_work_meets_the_stop_gate(world):
    world.init(rule(on="stop", paths="src/**", run="false"))
    session = Session(world)
    session.edit("src/a.py", "1")
    session.shell("git add src && git commit -qm work")
    assert session.stop().decision == "block"


def test_a_forced_push_is_judged_by_the_current_and_the_default_branch(world):
    judge = Judge(world)
    assert judge("git push -f") == "block"
    world.git("switch", "-qc", "trunk")
    assert judge("git push -f") == "ask"
    world.git("update-ref", "refs/remotes/my-fork/trunk", "HEAD")
    world.git("symbolic-ref", "refs/remotes/my-fork/HEAD", "refs/remotes/my-fork/trunk")
    assert (judge("git push -f my-fork"), judge("git push -f origin")) == ("block", "ask")


def test_only_commits_made_here_and_since_then_count(world):
    long_ago = {"GIT_COMMITTER_DATE": "2020-01-01T00:00:00Z"}
    tree = world.worktree()
    world.commit({"merged": "1"}, cwd=tree)
    world.write(tree / "old", "1")
    world.git("add", "old", cwd=tree)
    world.git("commit", "-qm", "old", cwd=tree, env=long_ago)
    world.git("merge", "-q", "other-tree")
    world.commit({"new": "1"})
    since = time.time() - 3600
    assert committed_since(find_repo(str(world.project)), since).keys() == {"README.md", "new"}
    assert committed_since(find_repo(str(tree)), since) == {"merged": ("", world.git("rev-parse", "HEAD:merged"))}
    world.git("init", "-q", fresh := world.base / "fresh")
    assert committed_since(find_repo(str(fresh)), since) == {}


@pytest.mark.parametrize(
    "setting",
    [
        "log.date bogus",
        "log.diffMerges zzz",
        "i18n.logOutputEncoding UTF-16",
        "grep.patternType fixed",
        "color.ui always",
    ],
)
def test_the_users_settings_do_not_hide_commits(world, setting):
    world.commit({"new": "1"})
    world.git("config", *setting.split())
    assert "new" in committed_since(find_repo(str(world.project)), time.time() - 3600)


def test_a_commit_that_ends_a_conflict_in_a_rebase_counts(world):
    world.write("new", "1")
    world.git("add", "new")
    commit = world.git("commit-tree", "-p", "HEAD", "-m", "work", world.git("write-tree"))
    for action, counts in (("pull: commit", False), ("rebase (continue): work", True)):
        world.git("update-ref", "-m", action, "HEAD", commit)
        assert ("new" in committed_since(find_repo(str(world.project)), time.time() - 3600)) is counts
        world.git("reset", "-q", "--soft", "HEAD~")


def test_a_damaged_repository_is_not_taken_for_one_without_commits(world):
    head = world.git("rev-parse", "HEAD")
    (world.project / ".git/objects" / head[:2] / head[2:]).unlink()
    with pytest.raises(GitError):
        committed_since(find_repo(str(world.project)), time.time() - 3600)


def test_a_content_gets_the_id_that_git_gives_it(world):
    held = {"empty": b"", "名前": "設計\n".encode(), "binary": b"\0\xff\n"}
    world.commit(held)
    algorithm = object_format(str(world.project))
    for name, content in held.items():
        assert content_id(content, algorithm) == world.git("rev-parse", f"HEAD:{name}")


def test_worktrees(world):
    kept, gone = world.worktree("kept 木"), world.worktree("gone")
    shutil.rmtree(gone)
    repo, linked = find_repo(str(world.project)), find_repo(str(kept))
    assert repo.list_worktrees() == linked.list_worktrees()[::-1] == [repo.root, linked.root]
    assert [find_by_git_dir(path) for path in (repo.git_dir, linked.git_dir, f"{kept}/.git")] == [repo, linked, linked]
    assert find_by_git_dir(str(kept)) is find_by_git_dir(str(gone)) is None
    assert linked.git_path("info/exclude") == repo.git_path("info/exclude") == f"{repo.root}/.git/info/exclude"


def test_a_bare_clone_is_not_one_of_its_own_worktrees(world):
    world.git("clone", "-q", "--bare", ".", bare := world.base / "bare.git")
    world.git("worktree", "add", "-q", tree := world.base / "tree", "main", cwd=bare)
    assert find_repo(str(tree)).list_worktrees() == [str(tree)]


def test_finding_a_paths_worktree_starts_no_process(world, monkeypatch):
    tree = world.worktree()
    for folder in (tree / "nested", world.base / "unrelated"):
        world.git("init", "-q", folder)
    monkeypatch.setattr(programs, "run", lambda argv, *_, **__: pytest.fail(f"started {argv}"))
    repo = find_repo(str(world.project))
    paths = (tree, tree / "new/file", tree / "nested/file", world.base / "unrelated/file", world.home)
    assert [repo.worktree_holding(str(path)) for path in paths] == [str(tree)] * 3 + [None] * 2


def test_a_worktree_that_is_added_again_has_a_new_stamp(world):
    tree = world.worktree("wt")
    first = find_repo(str(tree)).creation_stamp()
    world.commit({"a": "1"}, cwd=tree)
    assert find_repo(str(tree)).creation_stamp() == first
    assert first == (world.project / ".git/worktrees/wt/commondir").stat().st_mtime_ns, "as in the marks of 0.1.0"
    world.git("worktree", "remove", tree)
    time.sleep(0.02)  # File times may tick only every 10 ms.
    world.git("worktree", "add", "-q", tree, "wt")
    assert find_repo(str(tree)).creation_stamp() != first


def builds_path_in_git_dir(source):
    """Whether `git_dir` or `common_dir` is put into an f-string, a sum, a `join` or a `Path`."""
    for node in ast.walk(ast.parse(source)):
        joins = isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("join", "Path"))
        if joins or isinstance(node, ast.JoinedStr | ast.BinOp):
            names = {getattr(part, "attr", None) or getattr(part, "id", None) for part in ast.walk(node)}
            if names & {"git_dir", "common_dir"}:
                return True
    return False


def test_only_finding_the_repository_looks_inside_it():
    found = {path for path in SOURCE.rglob("*.py") if builds_path_in_git_dir(path.read_text("utf-8"))}
    assert SOURCE / "git/repo.py" in found
    assert {path.relative_to(SOURCE).as_posix() for path in found} <= BUILDS_PATHS_IN_GIT_DIR
