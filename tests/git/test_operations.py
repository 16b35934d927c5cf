"""What a git command is taken to do. The commands here are only read, except in the test that compares with git."""

import pytest

from hookline.effects.git import GitPush, GitRestore, GitSwitch, GitUnknown, Reach, Refspec, git_operation
from hookline.shell import analyse


def operation(line, cwd="/nowhere"):
    return next(filter(None, map(git_operation, analyse(line, str(cwd), {}).commands)), None)


REACHES = {
    Reach.NOTHING: """
        --version; status -sb; log -p -n 3; grep -h x; branch; branch -vv --contains HEAD; branch --list 'a*'; tag -n3
        tag -l 'v*'; stash list; stash show -p; worktree list; submodule; remote -v; reflog -20; reflog main
        config user.name; config get user.name; config --get-all a.b c; clean -fdn; push -nf; commit --dry-run
        rm -rn src; apply --check a.patch; reset --hard --help
    """,
    Reach.REPOSITORY: """
        add -A; commit -m -h; commit -nm x; push; fetch -n; branch x; branch -u origin/x; branch --unset-upstream
        tag -m list v1; config a.b c; config --unset a.b; config unset a.b; remote add a b; checkout -b x
        switch -qc x; restore -S .; rm --cached a; apply --cached a.patch; reflog expire --all; gc
    """,
    Reach.NAMED_FILES: "rm a; mv a b; diff --output=a",
    Reach.BRINGS_FILES: """
        checkout main; checkout -b x main; switch main; restore a; restore -SW a; reset --hard; stash; stash -m list
        clone -bhotfix url; checkout -tinherit origin/x
        stash pop; merge -n x; pull; cherry-pick -n x; clean -f; worktree add a; bisect run ./check --help
    """,
    Reach.UNKNOWN: "apply a.patch; undo; undo --dry-run; $ACTION; rm --pathspec-from-file=list; filter-repo --path a",
}


@pytest.mark.parametrize(
    ("reach", "words"),
    [(reach, words.strip()) for reach, text in REACHES.items() for words in text.strip().replace("\n", ";").split(";")],
)
def test_reach(reach, words):
    assert operation(f"git {words}").reach is reach


def test_another_program_is_no_operation_and_an_alias_is_unknown():
    assert operation("ls") is None
    assert isinstance(operation("git undo"), GitUnknown)
    assert isinstance(operation("git -c alias.up=push up"), GitPush)


@pytest.mark.parametrize(
    ("words", "written"),
    [
        ("rm -r a b", [("a", "delete"), ("b", "delete")]),
        ("-C sub mv a b:c", [("sub/a", "delete"), ("sub/b:c", "change")]),
        ("restore --sou HEAD~ a", [("a", "change")]),
        ("restore --conflict merge a", [("a", "change")]),
        ("checkout main a", [("a", "change")]),
        ("checkout uv.lock", [("uv.lock", "change")]),
        ("checkout --theirs a", [("a", "change")]),
        ("checkout -b next.js", []),
        ("restore --staged a", []),
        ("rm -n a", []),
    ],
)
def test_writes(words, written):
    found = operation(f"git {words}").writes
    assert [(write.path.removeprefix("/nowhere/"), write.kind) for write in found] == written


@pytest.mark.parametrize(
    ("words", "refspecs"),
    [
        ("-o a:b origin +x:y z", [Refspec("x", "y", True), Refspec("z", "")]),
        ("--recurse-submodules check origin x", [Refspec("x", "")]),
        ("origin -d x", [Refspec("", "x")]),
        ("origin tag v1", [Refspec("v1", "")]),
    ],
)
def test_refspecs(words, refspecs):
    push = operation(f"git push {words}")
    assert (push.remote, push.refspecs) == ("origin", refspecs)


def test_a_substitution_in_a_refspec_is_one_piece():
    assert [each.target for each in operation("git push origin $(cat a):main $(cat b)").refspecs] == ["main", ""]


def test_only_a_listing_of_bare_names_is_run_again():
    plain = ["ls-files -mo --exclude-standard", "ls-files -z '*.py'", "diff --name-only --cached main -- src"]
    others = ["status -s", "ls-files -s", "ls-files --exclude a", "diff --name-only --output=a", "ls-files $X"]
    assert all(operation(f"git {words}").lists_files for words in plain + others)
    assert [words for words in plain + others if operation(f"git {words}").plain_listing] == plain


def test_a_checkout_takes_a_word_as_git_does(world):
    world.commit({"docs/a.md": "", "src/a.py": ""})
    world.git("branch", "docs")
    assert isinstance(operation("git checkout docs", world.project), GitSwitch)
    assert isinstance(operation("git checkout src", world.project), GitRestore)
    assert operation("git checkout docs src", world.project).source == "docs"
