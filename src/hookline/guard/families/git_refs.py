"""Whether deleting or moving a branch, a tag or a stash would lose work. In doubt, these raise CannotTell."""

from collections.abc import Collection

from hookline.effects.git import GitOperation, GitStash
from hookline.git import contents, merged, refs, restorable
from hookline.guard import clones
from hookline.guard.context import GuardContext
from hookline.guard.git_line import ANY_BRANCH, LineSoFar, all_stashes, stashed_files
from hookline.guard.model import CannotTell
from hookline.shell import ShellCommand, is_literal

_USUAL_TARGETS = ("main", "master", "develop", "trunk")


class RefsAtRisk:
    def __init__(self, operation: GitOperation, command: ShellCommand, guard: GuardContext) -> None:
        guard.looked_at.add("the branches, tags and stashes")
        self.repo = clones.repository_of(operation.call, command)
        self.root = self.repo.root
        self.line = LineSoFar(self.repo, command, guard)
        self.existing = refs.all_refs(self.root)

    def stranded(self, ref: str, going: Collection[str] = (), new_place: str | None = None) -> int:
        """How many commits only this ref keeps. The refs in `going` go too. `new_place` is where it moves."""
        if not is_literal(ref):
            raise CannotTell("the name is not known before it runs")
        name = ref.split("/", 2)[-1]
        if self.line.has_merged(name, going):
            return 0
        if ref.startswith("refs/heads/") and not self.line.committed_to().isdisjoint((name, ANY_BRANCH)):
            raise CannotTell(f"the line may commit to {name} first")
        commits = [self.existing[ref]] if ref in self.existing else []
        if start := self.line.start_of(ref):
            commits += filter(None, [refs.commit_of(self.root, start)])
        keepers = self._keepers({ref, *going}, name)
        kept = [*keepers.values()]
        if new_place and is_literal(new_place):
            kept += filter(None, [refs.commit_of(self.root, new_place)])
        return max((self._own_commits(commit, kept, keepers) for commit in commits), default=0)

    def has_message(self, tag: str) -> bool:
        """An annotated tag is an object of its own."""
        return tag in self.existing and self.existing[tag] != refs.commit_of(self.root, tag)

    def _keepers(self, going: set[str], name: str) -> dict[str, str]:
        going = going | self.line.released_refs()
        if f"refs/heads/{ANY_BRANCH}" in going:
            raise CannotTell("the line moves another branch first")
        if self.line.prunes():
            going |= {ref for ref in self.existing if ref.startswith("refs/remotes/") and ref.endswith(f"/{name}")}
        return {ref: commit for ref, commit in self.existing.items() if ref not in going}

    def _own_commits(self, commit: str, kept: list[str], keepers: dict[str, str]) -> int:
        count = merged.own_commits(self.root, commit, kept)
        if not count:
            return 0
        names = {*_USUAL_TARGETS, refs.default_branch(self.root, "origin"), refs.current_branch(self.root)}
        places = [f"refs/{place}/{name}" for name in names for place in ("heads", "remotes/origin", "remotes/upstream")]
        targets = {keepers[ref] for ref in places if ref in keepers}
        return 0 if any(merged.changes_arrived(self.root, commit, target) for target in targets) else count

    def only_in_stash(self, stash: GitStash) -> list[str]:
        """The files whose stashed content is neither committed nor in the worktree."""
        earlier = [each for each in self.line.operations if isinstance(each, GitStash)]
        applies = [each for each in earlier if each.action == "apply" and each.entry == stash.entry]
        if stash.action == "drop" and applies and applies == self.line.operations == self.line.succeeded:
            return []  # Together they are `git stash pop`.
        if earlier or not is_literal(stash.entry):
            raise CannotTell("which stash that is, is not known before it runs")
        stashes = all_stashes(self.root)
        if stashes and stash.action == "drop":
            stashes = [*filter(None, [refs.commit_of(self.root, stash.entry)])]
        return [f"{self.root}/{path}" for commit in stashes for path in self._only_in(commit)]

    def _only_in(self, stash: str) -> list[str]:
        stashed = stashed_files(self.root, stash)
        kept = set(contents.files_in(self.root, "HEAD"))
        changes_files = self.line.changes() or any(each.brings_files for each in self.line.operations)
        if not changes_files:
            kept.update(restorable.content_ids(self.repo, list(stashed)).items())
        return [path for path, content in stashed.items() if (path, content) not in kept]
