"""Which session is responsible for each changed file.

The record gives each path a chain of changes, and each change the calls that may have made it (see `running`). A
session's work on a file is found by replaying that chain:

- A change by one of the session's calls is added to its work.
- When the file returns to a content that it had before some of that work, that part is taken off again, whoever
  reverted it. So a change that was reverted has no owner.
- When git brings back a content that the work had once led to, as `git stash pop` does, the work is back too.
- Any other change leaves the work as it is: the session's lines are probably still in the file.

A file is the session's ("mine") if some of the work that is left is sure, and "unsure" if all of it is in doubt. Only
the files that git shows as changed, or that are in a commit made here, are considered. No file time is used.
"""

import sqlite3
import time
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from hookline import git
from hookline.git.commits import committed_since
from hookline.history import changes
from hookline.history.look import Looker
from hookline.history.tree import LOOSE, Tree
from hookline.model.change import Evidence, RecordedChange
from hookline.storage import State
from hookline.storage.touches import WHY

Owner = Literal["mine", "another's", "unsure"]
_LIVE_SECONDS = 4 * 3600
_MOST_PATHSPECS = 64


class FileChange(NamedTuple):
    """A changed file, as one session sees it."""

    path: str
    owner: Owner
    evidence: str
    content: str = ""
    """The id of what it holds now."""
    work: Sequence[RecordedChange] = ()
    """This session's changes that still stand, the oldest first. If some are sure, it has only those."""
    committed: bool = False
    replaced: bool = False
    """It was committed here, and git has since put other content in its place."""
    steps: Sequence[RecordedChange] = ()
    """Like `work`, but always with the unsure changes."""


class Attribution:
    """For one worktree. Making one asks git for its status."""

    def __init__(self, looker: Looker, root: str, sessions: Sequence[str], every_file: bool = False) -> None:
        """Without `every_file`, only the files that these sessions may have changed are considered."""
        touched, since = _touched_by(looker.db, root, sessions)
        tree = looker.at_paths(root, touched) if touched else Tree.find(looker.db, root)
        self._dirty: dict[str, str] = dict.fromkeys(touched, "?") if root == LOOSE else {}
        """Each file that is not as committed, with the id of its content in HEAD."""
        self._committed: dict[str, tuple[str, str]] = {}
        if (repo := git.find_repo(root) if root != LOOSE else None) and (touched or every_file):
            pathspecs = touched if len(touched) <= _MOST_PATHSPECS and not every_file else ()
            self._dirty = {f"{root}/{entry.path}": entry.head_blob for entry in git.status(root, pathspecs)}
            self._committed = {f"{root}/{path}": pair for path, pair in committed_since(repo, since).items()}
        paths = self._dirty.keys() | self._committed.keys()
        self._chains = {
            path: changes.of_path(tree, path) if tree else []
            for path in sorted(paths if every_file else paths.intersection(touched))
            if not path.endswith("/")
        }

    def changes(self, session: str) -> list[FileChange]:
        """The files that are not committed, and those that the session changed and somebody then committed."""
        found = (self._as_seen_by(session, path, chain) for path, chain in self._chains.items())
        return [change for change in found if change.work or change.path in self._dirty]

    def uncommitted_by(self, sessions: Iterable[str]) -> set[str]:
        """The files that these sessions have surely changed, and not yet committed."""
        found = (change for session in sessions for change in self.changes(session))
        return {change.path for change in found if change.owner == "mine" and not change.committed}

    def _as_seen_by(self, session: str, path: str, chain: list[RecordedChange]) -> FileChange:
        steps = self._work(session, path, chain)
        if not steps:
            return FileChange(path, "another's", self._whose(session, path, chain))
        sure = [change for change in steps if change.evidence and change.evidence.is_sure]
        work = sure or steps
        content, last = chain[-1].after.id, work[-1]
        is_dirty = path in self._dirty
        committed = not is_dirty or last.after.id == self._dirty[path]
        replaced = not is_dirty and content not in (last.after.id, self._committed[path][1])
        owner: Owner = "mine" if sure else "unsure"
        return FileChange(path, owner, WHY[last.evidence or Evidence.ALONE], content, work, committed, replaced, steps)

    def _work(self, session: str, path: str, chain: list[RecordedChange]) -> list[RecordedChange]:
        if path not in self._committed:
            return standing_work(chain, session, in_head=self._dirty[path])
        work = standing_work(chain, session, in_head=None)
        # Once work is committed, taking it back is a change too. Leaving its branch is not.
        last = next((each for each in reversed(chain) if each.id == chain[-1].id and _is_work(each, session)), None)
        before, after = self._committed[path]
        if last and not work and (before == after or after in {each.after.id for each in chain[:-1]}):
            return [last]
        return work

    def _whose(self, session: str, path: str, chain: list[RecordedChange]) -> str:
        for other in dict.fromkeys(change.session for change in reversed(chain)):
            if other is not None and other != session and (work := self._work(other, path, chain)):
                return f"{work[-1].agent} session {other}: {WHY[work[-1].evidence or Evidence.ALONE]}"
        return "no call of a session wrote it"


def standing_work(chain: list[RecordedChange], session: str, in_head: str | None) -> list[RecordedChange]:
    """The session's changes to one file that have not been reverted. `in_head` is the id of its committed content."""
    return replay(chain, session, in_head)[0]


def replay(
    chain: list[RecordedChange], session: str, in_head: str | None
) -> tuple[list[RecordedChange], dict[str, list[RecordedChange]]]:
    """The work that stands now, and for each content that the file has had, the work that stood then."""
    work: list[RecordedChange] = []
    work_at: dict[str, list[RecordedChange]] = {}
    for _, causes in groupby(chain, key=lambda change: change.id):
        found = list(causes)
        change = next((each for each in found if _is_work(each, session)), found[0])
        if change.before.id == change.after.id:
            continue  # Only the mode changed.
        starts = [each.before.id for each in work]
        if change.after.id in starts:
            work = work[: starts.index(change.after.id)]
        elif change.after.id == in_head or _undoes_all(change, work):
            work = []
        elif _is_work(change, session):
            work = [*work, change]
        elif change.after.id in work_at:
            work = work_at[change.after.id]
        work_at[change.after.id] = work
    return work, work_at


def _undoes_all(change: RecordedChange, work: list[RecordedChange]) -> bool:
    """Whether the file went back to what was committed when the work began, past any edits of the user before it."""
    return bool(work) and change.after.id == work[0].committed != work[0].after.id


def _is_work(change: RecordedChange, session: str) -> bool:
    return change.session == session and change.evidence is not Evidence.GIT


def _touched_by(db: sqlite3.Connection, root: str, sessions: Sequence[str]) -> tuple[list[str], float]:
    """The files that the sessions may have changed in the worktree, and when the first of those calls began."""
    paths: dict[str, None] = {}
    since = time.time()
    for session in sessions:
        for path, began in changes.files_of_session(db, root, session):
            paths[path] = None
            since = min(since, began)
    return list(paths), since


def live_sessions(db: sqlite3.Connection, state: State, root: str) -> list[str]:
    """Those that have changed a file in the worktree in the last hours, and have not ended."""
    recent = changes.sessions_since(db, root, time.time() - _LIVE_SECONDS)
    return [name for name in recent if not state.session(name).ended.get()]


def wrote_since(db: sqlite3.Connection, session: str, since: float) -> set[str]:
    """What the session has or may have changed since then, ignored by git or not, and in any folder."""
    written = set()
    for root, path in {(each.root, each.path) for each in changes.of_session(db, session, since)}:
        tree = Tree.find(db, root)
        chain = [each for each in changes.of_path(tree, path) if each.time >= since] if tree else []
        if standing_work(chain, session, in_head=None):
            written.add(path)
    return written
