"""Changes to the files inside `.git`, judged by their paths alone."""

import os
from collections.abc import Iterator

from hookline.guard.context import GuardContext
from hookline.guard.model import Harm, Risk
from hookline.shell import is_known

_LET_THEM_RUN = "Let the hooks run, and fix what they report."
HISTORY = Harm(
    "delete.git-history",
    "block",
    "destroy the repository's history, which is kept in .git",
    "Use git's own commands to change it.",
)
HOOK_FILE = Harm("git-hooks.hook-file", "ask", "switch off the repository's git hooks", _LET_THEM_RUN)
HOOKS_PATH = Harm("git-hooks.config-file", "ask", "switch off the repository's git hooks", _LET_THEM_RUN)

_HISTORY_FILES = ("objects", "refs", "logs", "packed-refs", "HEAD", "index", "reftable")
# Other tools keep their own files in `.git` too. Those, stale locks and half-done operations may go.
_NEEDED = (*_HISTORY_FILES, "", "config", "worktrees", "modules", "lfs", "annex", "shallow", "commondir", "...")
_SPARE_ENDS = (".lock/", ".swp/", "MSG/")


def holds_history(path: str, root: str) -> bool:
    """Whether the path is the worktree's `.git`, or a part of it that git needs."""
    inner = path[len(root) :] + "/"
    if not inner.startswith("/.git/") or inner.endswith(_SPARE_ENDS):
        return False
    first = inner.removeprefix("/.git/").partition("/")[0]
    return first in _NEEDED or first.startswith("sharedindex.") or not is_known(first)


def check_path(path: str, deletes: bool, guard: GuardContext) -> Iterator[Risk]:
    root = guard.root_of(path) if "/.git" in path else None
    if not root or not f"{path}/".startswith(f"{root}/.git/"):
        return
    first = path[len(f"{root}/.git/") :].partition("/")[0]
    if first == "hooks":
        is_new = not deletes and is_known(path) and not os.path.exists(path)
        is_hook = "." not in os.path.basename(path) or path.endswith((".sh", ".legacy"))  # Not a sample or a backup.
        if "git-hooks" in guard.families and is_hook and not is_new:
            yield HOOK_FILE.risk([path])
    elif "delete" in guard.families and (deletes or first in _HISTORY_FILES) and holds_history(path, root):
        yield HISTORY.risk([f"{root}/.git"])


def check_config(path: str, text: str) -> Iterator[Risk]:
    """The risk of writing this text to the path."""
    if path.endswith("/.git/config") and "hookspath" in text.lower():
        yield HOOKS_PATH.risk([path])
