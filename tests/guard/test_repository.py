"""Verdicts that depend on the state of the repository. Each is tried with and without something to lose."""

import pytest

from hookline.git import GitError
from tests.guard.project import Judge


def verdicts(world, *commands):
    return [Judge(world)(command) for command in commands]


def reason(world, command):
    return Judge(world).findings(command)[0].reason


def make_branch(world, name, *files):
    world.git("switch", "-qc", name)
    for file in files:
        world.commit({file: f"{name}\n"}, message=f"add {file}")
    world.git("switch", "-q", "main")


@pytest.fixture
def remote(world):
    world.git("init", "-q", "--bare", world.base / "remote.git")
    world.git("remote", "add", "origin", world.base / "remote.git")
    world.git("push", "-qu", "origin", "main")
    return world


@pytest.mark.parametrize(
    "command",
    ["git restore .", "git checkout -f main", "git rm -f README.md", "git checkout-index -af", "git checkout -p"],
)
def test_a_revert_asks_only_if_a_file_is_changed_and_names_it(world, command):
    assert verdicts(world, command) == ["pass"]
    world.write("README.md", "changed")
    assert "README.md" in reason(world, command).partition("would")[2]


def test_a_staged_change_survives_only_a_revert_from_the_index(world):
    world.write("README.md", "staged")
    world.git("add", ".")
    losing = ["git checkout HEAD -- .", "git restore -SW .", "git reset && git restore .", "git reset --merge"]
    assert verdicts(world, "git restore .", *losing) == ["pass", *["ask"] * 4]


def test_a_deleted_file_and_content_from_another_commit_are_no_loss(world):
    make_branch(world, "other", "README.md")
    (world.project / "README.md").unlink()
    assert verdicts(world, "git checkout .") == ["pass"]
    world.git("checkout", "other", "--", "README.md")
    assert verdicts(world, "git checkout HEAD -- README.md") == ["pass"]


def test_an_untracked_file_is_lost_if_the_source_has_its_name(world):
    make_branch(world, "other", "new.txt")
    world.write("new.txt", "only copy")
    assert verdicts(world, "git checkout main -- .", "git checkout other -- .") == ["pass", "ask"]
    assert verdicts(world, "git switch -f main", "git switch -f other") == ["pass", "ask"]


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_a_change_that_git_was_told_to_overlook_counts(world, flag):
    world.commit({"設定/a b.ini": "1"})
    world.git("update-index", flag, "設定/a b.ini")
    assert verdicts(world, "rm -r 設定", "git restore .") == ["pass", "pass"]
    world.write("設定/a b.ini", "local")
    assert verdicts(world, "rm -r 設定", "git restore .") == ["ask", "ask"]


def test_cleaning_after_a_switch_counts_what_the_other_branch_does_not_ignore(world):
    world.git("branch", "old")
    world.commit({".gitignore": "data/\n"})
    world.git("branch", "same")
    world.write("data/a.csv", "1")
    lines = ["git clean -fd", "git switch same && git clean -fd", "git switch old && git clean -fd", "git clean -fdx"]
    assert verdicts(world, *lines) == ["pass", "pass", "ask", "ask"]


def test_a_worktree_may_go_until_it_holds_work(project):
    other = project.worktree("tree")
    project.write(other / ".env", (project.project / ".env").read_text())
    lines = [f"git worktree remove --force {other}", "git worktree remove -f tree", f"rm -rf {other}"]
    assert verdicts(project, *lines) == ["pass"] * 3
    project.write(other / "new.py", "1")
    assert verdicts(project, *lines) == ["ask"] * 3


def test_a_submodule_is_looked_at_even_if_git_is_told_not_to(remote):
    remote.git("-c", "protocol.file.allow=always", "submodule", "add", "-b", "main", remote.base / "remote.git", "sub")
    remote.git("commit", "-qm", "sub")
    remote.git("config", "submodule.sub.ignore", "all")
    lines = ["git submodule deinit -f --all", "git submodule update --force", "rm -rf sub", "git rm -f sub"]
    assert verdicts(remote, *lines) == ["pass"] * 4
    remote.write("sub/README.md", "changed")
    assert verdicts(remote, *lines) == ["ask"] * 4


@pytest.mark.parametrize(
    "merge", ["git merge -q topic -m m", "git merge -q --squash topic && git commit -qm m", "git cherry-pick ..topic"]
)
def test_a_branch_may_go_once_it_is_merged_in_any_way(world, merge):
    make_branch(world, "topic", "a", "b")
    world.commit({"other": "1"})
    assert "topic, with 2 commits" in reason(world, "git branch -D topic")
    world.run("sh", "-c", merge)
    world.commit({"a": "changed again"})
    assert verdicts(world, "git branch -D topic") == ["pass"]
    world.git("switch", "-q", "topic")
    world.commit({"late": "1"})
    world.git("switch", "-q", "main")
    assert verdicts(world, "git branch -D topic") == ["ask"]


def test_a_branch_and_its_pushed_copy_cannot_both_go_until_it_is_merged(remote):
    make_branch(remote, "topic", "a")
    remote.git("push", "-qu", "origin", "topic")
    local, pushed = "git branch -D topic", "git push origin --delete topic"
    losing = [pushed, f"git branch -d topic && {pushed}", f"git fetch --prune && {local}"]
    assert verdicts(remote, local, *losing) == ["pass", "ask", "ask", "ask"]
    remote.git("merge", "-q", "topic")
    assert verdicts(remote, *losing, f"{pushed} && {local}") == ["pass"] * 4


def test_a_tag_may_go_if_it_holds_no_commit_and_no_message(world):
    world.git("tag", "plain")
    world.git("tag", "-am", "notes", "annotated")
    assert verdicts(world, "git tag -d plain", "git tag -d annotated") == ["pass", "ask"]


def test_a_stash_may_go_once_its_content_is_elsewhere(world):
    assert verdicts(world, "git stash drop", "git stash clear") == ["pass", "pass"]
    world.write("new.txt", "only copy")
    world.git("stash", "-u")
    assert "new.txt" in reason(world, "git stash drop")
    world.git("stash", "apply")
    assert verdicts(world, "git stash drop", "git stash drop && git clean -f") == ["pass", "ask"]


def test_a_git_error_is_never_taken_for_no_loss(world, monkeypatch):
    def fail(*_, **__):
        raise GitError("git broke")

    make_branch(world, "topic", "a")
    monkeypatch.setattr("hookline.git.call._call", fail)
    for command in (
        "git restore .",
        "git checkout -B topic",
        "git stash drop",
        "git commit -n",
        "git push -d origin a",
    ):
        assert verdicts(world, command) == ["ask"], command


def test_a_branch_whose_history_cannot_be_read_asks(world):
    make_branch(world, "topic", "a", "b")
    parent = world.git("rev-parse", "topic^")
    (world.project / ".git/objects" / parent[:2] / parent[2:]).unlink()
    assert verdicts(world, "git checkout -B topic") == ["ask"]


def test_everything_passes_in_a_clone_in_a_temp_directory_but_its_pushes(world):
    world.git("clone", "-q", ".", world.tmp / "trial")
    world.write(world.tmp / "trial/README.md", "changed")
    judge = Judge(world)
    assert judge(f"cd {world.tmp}/trial && git reset --hard && git clean -fdx && git gc --prune=now") == "pass"
    assert judge(f"git -C {world.tmp}/trial push -f origin main") == "block"
    world.git("worktree", "add", "-q", world.tmp / "tree")
    assert judge(f"git -C {world.tmp}/tree reset --hard") == "block"


def test_no_verify_asks_only_if_it_skips_a_hook(world):
    lines = ["git commit --no-verify -m x", "git push --no-verify origin topic", "git config core.hooksPath .githooks"]
    world.write(".git/hooks/pre-commit.sample", "")
    assert verdicts(world, *lines) == ["pass", "pass", "pass"]
    assert verdicts(world, f"pre-commit install && {lines[0]}", "git config --global core.hooksPath x") == ["ask"] * 2
    world.write(".git/hooks/pre-commit", "")
    assert verdicts(world, *lines) == ["ask", "pass", "ask"]


def test_huskys_stubs_are_not_hooks(world):
    for name in ("_/h", "_/pre-commit", "_/pre-push", "pre-push"):
        world.write(f".husky/{name}", "")
    world.git("config", "core.hooksPath", ".husky/_")
    assert verdicts(world, "git commit -nm x", "git push --no-verify", "HUSKY=0 git push") == ["pass", "ask", "ask"]


def test_a_hook_in_gits_settings_counts(world):
    lines = ["git -c hook.lint.enabled=false commit -m x", "git commit -nm x", "git config hook.lint.enabled false"]
    assert verdicts(world, *lines) == ["pass"] * 3
    world.git("config", "hook.lint.event", "pre-commit")
    assert verdicts(world, *lines, "git config --remove-section hook.lint") == ["ask"] * 4
    assert verdicts(world, "git -c hook.lint.enabled=true commit -m x") == ["pass"]


def test_a_push_goes_where_gits_settings_send_it(remote):
    remote.git("switch", "-qc", "topic", "origin/main")
    lines = ["git push --force-with-lease", "git push -f origin topic", "git push --force-with-lease origin HEAD"]
    assert verdicts(remote, *lines) == ["pass", "ask", "pass"]
    remote.git("config", "push.default", "upstream")
    assert verdicts(remote, *lines) == ["ask", "block", "pass"]


@pytest.mark.parametrize("folder", ["src/venv", "node_modules/patched", ".cache", "build"])
def test_no_name_hides_a_changed_file(project, folder):
    project.commit({f"{folder}/manager.py": "1"})
    project.write(f"{folder}/manager.py", "edited")
    assert "manager.py" in reason(project, f"rm -rf {folder}")


def test_an_untracked_folder_is_output_only_if_a_tool_plainly_made_it(world):
    for path in ("venv/notes.md", "env/pyvenv.cfg", "env/lib/a.py", "node_modules/a/index.js"):
        world.write(path, "1")
    assert verdicts(world, "rm -rf venv", "rm -rf env", "rm -rf node_modules") == ["ask", "pass", "pass"]


def test_one_database_asks_unless_git_has_it_or_it_is_spare(world):
    world.commit({".gitignore": "*.db\ntmp/\n", "fixture.db": "rows"})
    for path in ("app.db", "test.db", "tmp/dev.sqlite3"):
        world.write(path, "rows")
    world.write("empty.db", "")
    assert verdicts(world, "rm app.db && ./migrate", "cp fixture.db tmp/x; rm -rf tmp") == ["ask", "ask"]
    assert verdicts(world, "rm fixture.db test.db empty.db") == ["pass"]


def test_an_mcp_tool_is_classed_by_whole_words(project):
    judge = Judge(project, '[guard]\nprotect = ["uv.lock"]')
    for tool in ("read_file_in_editor", "get_edit_history", "listCreatedFiles"):
        assert judge.tool(f"mcp__files__{tool}", path="uv.lock") == "pass", tool
    for tool in ("edit_file", "writeFile", "writefile", "find_and_replace", "read_and_delete", "str_replace_editor"):
        assert judge.tool(f"mcp__files__{tool}", path="uv.lock") == "block", tool
    assert judge.tool("mcp__files__write_file", path=".env") == "ask"


def test_a_deletion_counts_what_the_line_takes_out_of_a_stash(world):
    world.commit({"docs/a.md": "1", "src/a.py": "1"})
    world.write("docs/a.md", "mine")
    world.write("notes/b.md", "mine")
    world.git("stash", "-u")
    losing = ["git stash pop && rm -rf docs", "git stash pop; rm -r notes", "git reset HEAD~1 && rm -r src"]
    assert verdicts(world, *losing) == ["ask"] * 3
    safe = ["rm -rf docs", "git stash pop && rm -rf src", "git stash apply && rm -rf docs", "git apply x; rm -r dist"]
    assert verdicts(world, *safe) == ["pass"] * 4


def test_a_worktrees_ignored_files_go_even_without_force(project):
    other = project.worktree("tree")
    project.write(other / "new.py", "git refuses to delete this")
    lines = [f"git worktree remove {other}", 'git worktree remove "$TREE"']
    assert verdicts(project, *lines) == ["pass"] * 2
    project.write(other / ".env", "API_KEY=only-here")
    assert verdicts(project, *lines) == ["ask"] * 2


def test_a_detached_worktree_may_go_unless_only_it_keeps_a_commit(world):
    world.commit({".gitignore": ".wt/\n"})
    world.git("worktree", "add", "-q", "--detach", ".wt/x")
    lines = ["git worktree remove .wt/x", "git worktree remove -f .wt/x", "rm -rf .wt/x", "rm -rf .wt"]
    assert verdicts(world, *lines) == ["pass"] * 4
    assert verdicts(world, f"git -C .wt/x commit -am x && {lines[0]}") == ["ask"]
    world.commit({"new.txt": "1"}, cwd=world.project / ".wt/x")
    assert verdicts(world, *lines, f"git -C .wt/x branch kept && {lines[0]}") == [*["ask"] * 4, "pass"]
    world.git("-C", ".wt/x", "branch", "kept")
    assert verdicts(world, *lines) == ["pass"] * 4


def test_a_commit_in_another_worktree_goes_to_that_worktrees_branch(world):
    world.git("branch", "merged")
    world.git("worktree", "add", "-qb", "topic", "../topic")
    commit = "git -C ../topic commit -am x"
    lines = [f"{commit} && git branch -D merged", f"git -C ../topic switch merged && {commit} && git branch -D merged"]
    assert verdicts(world, *lines, f"{commit} && git branch -D topic") == ["pass", "ask", "ask"]


@pytest.mark.parametrize(("name", "backup"), [(".env", ".env.bak"), ("app.db", "app.db.old"), ("a.db", "a.old.db")])
def test_a_backup_is_spare_only_while_the_original_is_there(world, name, backup):
    world.write(name, "only copy")
    copy = f"cp {name} {backup}"
    losing = [f"rm {name} && rm {backup}", f"rm {backup} && rm {name}", f"rm {name} {backup}"]
    assert verdicts(world, *(f"{copy} && {line}" for line in losing)) == ["ask"] * 3
    assert verdicts(world, f"{copy} && cp README.md {name} && rm {backup}") == ["ask"]
    restores = f"{copy} && rm {name} && cp {backup} {name} && rm {backup}"
    assert verdicts(world, f"{copy} && rm {backup}", f"{copy} && rm {name}", restores) == ["pass"] * 3
    world.write(backup, "only copy")
    assert verdicts(world, f"rm {backup}", *losing) == ["pass", *["ask"] * 3]
    (world.project / name).unlink()
    assert verdicts(world, f"rm {backup}", f"cp {backup} {name} && rm {backup}") == ["ask", "pass"]
