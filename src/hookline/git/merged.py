"""Whether the work of a commit is kept by other refs.

It is kept if the commit is in their history. But a forge often squashes or rebases a branch when it merges, and then
only the changes arrive. So the changes are also compared, by their patch ids, with those of the usual target branches.
"""

import os
from collections.abc import Collection

from hookline.git.call import run

_MOST_SEARCHED = 300  # commits of a target branch, among those that change one of the same files
_PATCH = ("-p", "--binary", "--unified=0", "--no-renames")  # Lines nearby may have changed before the merge.


def own_commits(root: str, commit: str, keepers: Collection[str]) -> int:
    """How many commits in its history are in the history of none of the `keepers`."""
    lines = "".join(f"^{keeper}\n" for keeper in keepers)
    return int(run(root, "rev-list", "--count", "--stdin", commit, "--", stdin=lines.encode()))


def changes_arrived(root: str, commit: str, target: str) -> bool:
    """Whether `target` has the changes that led to the commit, as one commit or one by one."""
    base = run(root, "merge-base", target, commit, also_fine=1).strip()
    if not base:
        return False
    marks = {line[0] for line in run(root, "cherry", target, commit).split("\n") if line}
    return marks == {"-"} or _was_squashed(root, base, commit, target)


def _was_squashed(root: str, base: str, commit: str, target: str) -> bool:
    one_file = run(root, "diff-tree", "-r", "-z", "--name-only", base, commit).partition("\0")[0]
    if not one_file:
        return False
    limit = f"--max-count={_MOST_SEARCHED}"
    candidates = run(root, "rev-list", limit, f"{base}..{target}", "--", f":(literal){one_file}")
    if not candidates:
        return False
    wanted = _patch_ids(root, run(root, "diff-tree", *_PATCH, base, commit))
    found = _patch_ids(root, run(root, "diff-tree", "--stdin", *_PATCH, stdin=candidates.encode()))
    return not wanted.isdisjoint(found)


def _patch_ids(root: str, patches: str) -> set[str]:
    lines = run(root, "patch-id", "--stable", stdin=os.fsencode(patches)).split("\n")
    return {line.partition(" ")[0] for line in lines if line}
