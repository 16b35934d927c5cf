"""Which uncommitted files a git command would discard. Each method gives their real paths, or raises CannotTell."""

import os
from collections.abc import Sequence
from contextlib import suppress

from hookline import git
from hookline.effects.expand import expand_words, fixed_part
from hookline.effects.git import GitAdd, GitClean, GitOperation, GitOtherTree, GitRemove, GitRestore, GitSwitch
from hookline.git import GitError, refs, restorable
from hookline.guard import clones, loss, worktrees
from hookline.guard.context import GuardContext
from hookline.guard.git_line import LineSoFar
from hookline.guard.model import CannotTell
from hookline.shell import ShellCommand, is_literal
from hookline.shell.model import resolve
from hookline.system.files import is_within

_WHOLE_TREE = (":/",)
_MOST_SEPARATE_PATHS = 24  # Each costs a `git status`, so more are asked about as the folder that holds them all.
_MOST_COMPARED = 20  # files, with the other commits that may hold their content


class FilesAtRisk:
    def __init__(self, operation: GitOperation, command: ShellCommand, guard: GuardContext) -> None:
        guard.looked_at.add("the uncommitted files")
        self.call, self.command, self.guard = operation.call, command, guard
        self.repo = clones.repository_of(operation.call, command)
        self._directory = os.path.realpath(self.call.directory)
        self.line = LineSoFar(self.repo, command, guard)

    def restored(self, restore: GitRestore) -> list[str]:
        words = () if restore.options.has("pathspec-from-file") else restore.paths
        if restore.takes_a_side and self.line.operations and words and "." not in words:
            return []  # The conflict that it settles is not there yet.
        keeps_index = restore.source is None and not restore.options.has("staged")
        return self.overwritten(words, restore.source, keeps_index, spares_conflicts=restore.takes_a_side)

    def overwritten(
        self,
        words: Sequence[str] = (),
        source: str | None = None,
        keeps_index: bool = False,
        spares_conflicts: bool = False,
    ) -> list[str]:
        """For making the files that these pathspecs select match the index, or the revision `source`."""
        selected = self._tracked(words, source)
        self._check_line(selected)
        selected += self._newly_staged(words, keeps_index)
        found = [item for item in restorable.unsaved(self.repo, selected) if _is_file(item.path)]
        if self.line.saves(untracked=False):
            found = [item for item in found if item.state != "changed"]
        if keeps_index and not self.line.operations:  # Another command may unstage them first.
            found = [item for item in found if not item.is_only_staged]
        if spares_conflicts:
            found = [item for item in found if not item.is_conflicted]
        # With a change in the index and another in the file, a commit that has the second is not enough.
        single = [item.path for item in found if "." in item.code or item.state != "changed"]
        may_compare = len(single) <= _MOST_COMPARED and not self.line.drops_refs()
        saved = restorable.in_other_commits(self.repo, single) if may_compare else set()
        return self._not_own([item.path for item in found if item.path not in saved])

    def removed(self, remove: GitRemove) -> list[str]:
        words = () if remove.picks_unseen else remove.paths
        submodules = [path for path in self._tracked(words, None) if os.path.lexists(f"{path}/.git")]
        return [*self.overwritten(words), *(path for tree in submodules for path in loss.lost([tree], tree))]

    def unstaged_by_merge_reset(self) -> list[str]:
        """`reset --merge` keeps the changes that are not staged."""
        self._check_line([])
        found = restorable.unsaved(self.repo, [self.repo.root], ignored=False)
        return self._not_own([item.path for item in found if item.state == "changed" and item.code[0] != "."])

    def cleaned(self, clean: GitClean) -> list[str]:
        self._check_line([os.path.realpath(fixed_part(self.call.path(word))) for word in clean.paths], moves_only=True)
        if not clean.takes_ignored:
            self._check_ignore_rules()
            if self.line.saves(untracked=True):
                return []
        paths = []
        for name in self._listed(clean.listing, clean.paths):
            path = self._real(name)
            is_spared = os.path.lexists(f"{path}/.git") and not clean.takes_repositories
            if not name.endswith("/") or (clean.takes_folders and not is_spared):
                paths.append(path)
        return self._not_own(loss.lost(paths, self.repo.root))

    def in_other_tree(self, operation: GitOtherTree) -> list[str]:
        words = operation.options.operands[1:]
        if not operation.forced:
            return self._ignored_in(self._removed_worktrees(operation))
        if not all(map(is_literal, words)):
            raise CannotTell("the tree is not known before it runs")
        if self.call.subcommand == "submodule":
            paths = [self._real(word) for word in words] or [self.repo.root]
            changed = restorable.unsaved(self.repo, paths, ignored=False)
            trees = [item.path for item in changed if item.state == "changed" and os.path.isdir(item.path)]
        else:
            trees = self._removed_worktrees(operation)
        self._check_line(trees or [self._real(word) for word in words], moves_only=True)
        return self._not_own([path for tree in trees for path in loss.lost([tree], tree)])

    def with_own_commits(self, operation: GitOtherTree) -> list[str]:
        """The worktrees that it removes, and whose commits nothing else keeps."""
        trees = self._removed_worktrees(operation)
        return [tree for tree in trees if worktrees.keeps_own_commits(tree, self.command, self.guard)]

    def _ignored_in(self, trees: list[str]) -> list[str]:
        """Without force, git refuses to delete a changed or an untracked file."""
        self._check_writes(trees, moves_only=True)
        found = []
        for repo in filter(None, map(git.find_repo, trees)):
            refused = {item.path for item in restorable.unsaved(repo, [repo.root], ignored=False)}
            found += [path for path in loss.lost([repo.root], repo.root) if path not in refused]
        return self._not_own(found)

    def _removed_worktrees(self, operation: GitOtherTree) -> list[str]:
        trees = [tree for word in operation.options.operands[1:] for tree in self._worktrees_named(word)]
        return [tree for tree in trees if tree != self.repo.clone]  # Git refuses to remove the main one.

    def _worktrees_named(self, word: str) -> list[str]:
        """Git also takes the end of a worktree's path as its name. A word that is not known may be any of them."""
        roots = self.repo.list_worktrees()
        if not is_literal(word):
            return roots
        found = [root for root in roots if root == self._real(word)]
        return found or [root for root in roots if root.endswith(f"/{word.rstrip('/')}")]

    def _tracked(self, words: Sequence[str], source: str | None) -> list[str]:
        """The paths that the index or the revision has. For a revision that is not there yet, that may be any file."""
        options = ["--cached"]
        if source and source != "HEAD":
            commit = refs.commit_of(self.repo.root, source) if is_literal(source) else ""
            options += [f"--with-tree={commit}"] if commit else ["--others", "--exclude-standard"]
        return [self._real(name) for name in self._listed(options, words)]

    def _newly_staged(self, words: Sequence[str], keeps_index: bool) -> list[str]:
        """The files that these pathspecs select only because the line has put them in the index."""
        staging = self.line.staging()
        if not staging:
            return []
        # A file that the line writes or moves is not there yet, so git cannot list it.
        named = [self._real(word) if is_literal(word) and not _is_pattern(word) else self.repo.root for word in words]
        self._check_writes(named or [self.repo.root])
        is_undisturbed = staging == self.line.operations
        added: set[str] = set()
        for add in staging:
            if isinstance(add, GitAdd) and (add.only_names or not (keeps_index and is_undisturbed)):
                added.update(self._added_by(add))
        selected = map(self._real, self._listed(["--others"], words)) if added else ()
        return [path for path in selected if path in added]

    def _added_by(self, add: GitAdd) -> list[str]:
        if add.options.has("update"):
            return []
        options = ["--others"] if add.takes_ignored else ["--others", "--exclude-standard"]
        directory, words = (add.call.cwd, add.paths) if add.call.cwd else (self.repo.root, [])
        return [resolve(os.path.realpath(directory), name) for name in _listed_in(directory, options, words)]

    def _listed(self, options: Sequence[str], words: Sequence[str]) -> list[str]:
        return _listed_in(self.call.directory, options, words)

    def _real(self, name: str) -> str:
        return resolve(self._directory, name)

    def _check_line(self, paths: Sequence[str], moves_only: bool = False) -> None:
        if subcommand := self.line.unsettling():
            raise CannotTell(f"`{subcommand}` changes the files first")
        self._check_writes(paths, moves_only)

    def _check_writes(self, paths: Sequence[str], moves_only: bool = False) -> None:
        for write in self.line.writes():
            if moves_only and write.kind != "move":
                continue
            target = os.path.realpath(fixed_part(write.path)) if write.path.startswith("/") else "/"
            if any(is_within(path, target) or is_within(target, path) for path in paths):
                raise CannotTell(f"the line writes to {self.guard.shown(target)} first")

    def _check_ignore_rules(self) -> None:
        """A file that is ignored now is not safe from `git clean` if the line changes what is ignored."""
        effects = [each.path for each in self.line.changes()]
        changes_rules = any(path.endswith(("/.gitignore", "/info/exclude")) for path in effects)
        bringers = [each for each in self.line.operations if each.brings_files]
        targets = [each.target for each in bringers if isinstance(each, GitSwitch) and each.target]
        if changes_rules or any(map(self._has_other_ignore_rules, ["HEAD", *targets] if bringers else [])):
            raise CannotTell("the line may change which files are ignored")

    def _has_other_ignore_rules(self, revision: str) -> bool:
        with suppress(GitError):
            if commit := refs.commit_of(self.repo.root, revision):
                return bool(git.run(self.repo.root, "diff-index", "--name-only", commit, "--", "*.gitignore"))
        return True

    def _not_own(self, paths: list[str]) -> list[str]:
        asked = paths if len(paths) <= _MOST_SEPARATE_PATHS else [os.path.commonpath(paths)]
        return [] if not paths or self.guard.work.made_only(asked) else sorted(paths)


def _listed_in(directory: str, options: Sequence[str], words: Sequence[str]) -> list[str]:
    """A word that is not known may be any path."""
    pathspecs = expand_words(words, directory) or _WHOLE_TREE
    return git.run(directory, "ls-files", "-z", *options, "--", *pathspecs).split("\0")[:-1]


def _is_pattern(pathspec: str) -> bool:
    return pathspec.startswith(":") or any(sign in pathspec for sign in "*?[")


def _is_file(path: str) -> bool:
    """A file that was deleted loses nothing by coming back, and git does not revert the inside of a submodule."""
    return os.path.islink(path) or os.path.isfile(path)
