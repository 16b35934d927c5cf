"""One look at a worktree, which attributes each changed file to a session, or to nobody.

Git says which files are uncommitted, and which were committed here since the sessions began. The journal has a `Touch`
for each change that a call named. A change with no touch is matched, by the file's time, to the calls that were
running then, and the result is saved as a touch. A file is a session's if its touches add up to a change.
"""

import os
import time
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

from hookline import git
from hookline.git import Repo
from hookline.git.commits import committed_since
from hookline.history import ledger
from hookline.history.disk import ABSENT, FOLDER, UNKNOWN, blob_fingerprints, fingerprint, written_at
from hookline.history.ledger import INFERRED, RESTORED, UNSURE, Call, Touch
from hookline.storage import Journal
from hookline.storage.state import State
from hookline.system import files

Owner = Literal["mine", "another's", "unsure"]
_MOST_BASELINE_HASHES = 1000


class FileChange(NamedTuple):
    """A changed file, as one session sees it."""

    path: str
    owner: Owner
    evidence: str
    content: str = UNKNOWN
    touches: Sequence[Touch] = ()
    """This session's, the oldest first."""
    committed: bool = False
    replaced: bool = False
    """It was committed here, and git has since put other content in its place."""

    def changed_since(self, moment: float) -> bool:
        """What git merely put back, as on a return to the session's branch, is no new work."""
        since = [touch for touch in self.touches if touch.time >= moment]
        return any(touch.evidence != RESTORED for touch in since) and _net_change(since, self.content)


class Attribution:
    """Making one runs `git status`, and writes what it works out to the journal, where it outlasts the file times."""

    def __init__(self, journal: Journal, repo: Repo | None, sessions: Sequence[str]) -> None:
        self._journal, self._repo = journal, repo
        self.root = repo.root if repo else ""
        self._since = min((ledger.first_call(journal, session) for session in sessions), default=time.time())
        self._baselines: dict[str, dict[str, str]] = {}
        self._touches: dict[str, list[Touch]] = {}
        for touch in ledger.touches(journal, "clone = ? AND time >= ?", repo.clone if repo else "", self._since):
            if touch.root == self.root:
                self._touches.setdefault(touch.path, []).append(touch)
        self._lone_deletions: dict[tuple[str, Call], bool] = {}
        self._dirty, self._committed = _changes_in_git(repo, self._since) if repo else ({}, {})
        if repo:
            former = {path: before for path, (before, _) in self._committed.items()} | self._dirty
        else:
            former = dict.fromkeys(self._touches, UNKNOWN)
        self._former = {path: held for path, held in former.items() if not os.path.isdir(path) or os.path.islink(path)}
        """Each changed file, with its content in git before the change."""
        self._save_inferred_touches()

    def _save_inferred_touches(self) -> None:
        calls = ledger.calls(self._journal, "root = ? AND time >= ? AND kind != 'git'", self.root, self._since - 3600)
        found = [touch for path in self._former for touch in self._explain(path, calls)] if calls else []
        for touch in found:
            self._touches.setdefault(touch.path, []).append(touch)
        self._journal.write(*(touch.row for touch in found))

    def changes(self, session: str) -> list[FileChange]:
        """Every file that is not committed, and those that the session changed and somebody then committed."""
        found = (self._as_seen_by(session, path) for path in sorted(self._former))
        return [change for change in found if change.owner != "another's" or change.path in self._dirty]

    def uncommitted_by(self, sessions: Iterable[str]) -> set[str]:
        """The files that these sessions have surely changed, and not yet committed."""
        changes = (change for session in sessions for change in self.changes(session))
        return {change.path for change in changes if change.owner == "mine" and not change.committed}

    def _as_seen_by(self, session: str, path: str) -> FileChange:
        every = self._touches.get(path, [])
        if change := self._own_change(path, [touch for touch in every if touch.session == session]):
            return change
        if others := [touch for touch in every if touch.session != session]:
            return FileChange(
                path, "another's", f"{others[-1].agent} session {others[-1].session}: {others[-1].evidence}"
            )
        before = path in self._baseline(session)
        return FileChange(
            path, "another's", "changed before the session began" if before else "no call of a session wrote it"
        )

    def _own_change(self, path: str, own: list[Touch]) -> FileChange | None:
        """What one session's touches add up to. The sure ones are tried first."""
        content = fingerprint(path) if own else UNKNOWN
        for sure in (True, False):
            touches = [touch for touch in own if touch.sure == sure]
            if _net_change(touches, content) or self._takes_back_a_commit(path, touches, content):
                last = touches[-1]
                committed = path not in self._dirty or last.after == self._dirty[path]
                in_last_commit = self._committed[path][1] if path in self._committed else content
                replaced = path not in self._dirty and content not in (last.after, in_last_commit)
                owner: Owner = "mine" if sure else "unsure"
                return FileChange(path, owner, last.evidence, content, touches, committed, replaced)
        return None

    def _takes_back_a_commit(self, path: str, touches: list[Touch], content: str) -> bool:
        """Once the session's work is committed, undoing it is a change too. A checkout of another branch is not."""
        if (
            path not in self._committed
            or not touches
            or touches[-1].after != content
            or touches[-1].evidence == RESTORED
        ):
            return False
        before, after = self._committed[path]
        return before == after or after in {touch.after for touch in touches} - {touches[0].before}

    def _explain(self, path: str, calls: list[Call]) -> Iterator[Touch]:
        """New touches for a file whose last change no touch accounts for."""
        moment, known = written_at(path, self._since), self._touches.get(path, [])
        if known and (known[-1].after == ABSENT if moment is None else known[-1].time >= moment):
            return
        if folder := self._folder_touch(path, moment):
            yield folder._replace(path=path, before=UNKNOWN, after=fingerprint(path), certainty=INFERRED)
            return
        deleted = moment is None
        moment = moment or _last_change_around(path)
        for call, sure, evidence in _suspects(path, moment, calls):
            if deleted and sure and not self._only_deletion(path, call):
                sure, evidence = False, "it was deleted, perhaps while a command ran"
            before, after = self._before(path, call.session), fingerprint(path)
            if sure and before == UNKNOWN and path in self._baseline(call.session):
                sure, evidence = False, "it was dirty already, and a command may only have rewritten it"
            if before != after:
                place = (call.agent, self._repo.clone if self._repo else "", self.root)
                yield Touch(call.session, path, moment, *place, before, after, INFERRED if sure else UNSURE, evidence)

    def _folder_touch(self, path: str, moment: float | None) -> Touch | None:
        """The command that deleted a folder with this file in it, or that moved or copied one here."""
        while len(path := os.path.dirname(path)) > len(self.root or "/"):
            for last in self._touches.get(path, [])[-1:]:
                if last.after == (ABSENT if moment is None else FOLDER) and (moment or 0) <= last.time:
                    return last
        return None

    def _only_deletion(self, path: str, call: Call) -> bool:
        """A deleted file has no time but its folder's, which any other coming or going there also sets."""
        folder = os.path.dirname(path)
        if (folder, call) not in self._lone_deletions:
            self._lone_deletions[folder, call] = os.path.isdir(folder) and self._is_quiet(folder, call)
        return self._lone_deletions[folder, call]

    def _is_quiet(self, folder: str, call: Call) -> bool:
        gone = [other for other in self._former if os.path.dirname(other) == folder and not os.path.lexists(other)]
        unexplained = [
            other for other in gone if other not in self._touches and other not in self._baseline(call.session)
        ]
        siblings = (written_at(f"{folder}/{name}", ledger.NEVER) or 0 for name in os.listdir(folder) if name != ".git")
        return len(unexplained) < 2 and not any(map(call.covers, siblings))

    def _before(self, path: str, session: str) -> str:
        """What the file held before a script wrote it, as far as anybody saw."""
        known = self._touches.get(path, [])
        if known and known[-1].time < ledger.first_call(self._journal, session):
            known = []
        return known[-1].after if known else self._baseline(session).get(path, self._former[path])

    def _baseline(self, session: str) -> dict[str, str]:
        if session not in self._baselines:
            self._baselines[session] = baseline(self._journal, session, self.root)
        return self._baselines[session]


def _changes_in_git(repo: Repo, since: float) -> tuple[dict[str, str], dict[str, tuple[str, str]]]:
    """The uncommitted files with their content in HEAD, and the committed ones with their content before and after."""
    dirty = {entry.path: entry.head_blob for entry in git.status(repo.root)}
    committed = committed_since(repo, since)
    content = blob_fingerprints(repo.root, [*dirty.values(), *(blob for pair in committed.values() for blob in pair)])
    return (
        {f"{repo.root}/{path}": content[blob] for path, blob in dirty.items()},
        {f"{repo.root}/{path}": (content[before], content[after]) for path, (before, after) in committed.items()},
    )


def take_baseline(journal: Journal, session: str, repo: Repo) -> None:
    """What was dirty before the session began. A resume or a compaction keeps the first one."""
    saved = State(journal).session(session).baselines[repo.root]
    if saved.get() is None:
        paths = [entry.path for entry in git.status(repo.root)]
        held = {path: fingerprint(f"{repo.root}/{path}") for path in paths[:_MOST_BASELINE_HASHES]}
        saved.set(dict.fromkeys(paths, UNKNOWN) | held)


def baseline(journal: Journal, session: str, root: str) -> dict[str, str]:
    saved = State(journal).session(session).baselines[root].get() or {}
    return {f"{root}/{path}": held for path, held in saved.items()}


def wrote_since(journal: Journal, session: str, since: float, on_disk: Iterable[str]) -> set[str]:
    """What the session has or may have changed since then, ignored by git or not, and in any folder.

    Files that no call named are found only among `on_disk`.
    """
    chains: dict[str, list[Touch]] = {}
    for touch in ledger.touches(journal, "session = ? AND time >= ?", session, since):
        chains.setdefault(touch.path, []).append(touch)
    written = {path for path, chain in chains.items() if _net_change(chain, fingerprint(path))}
    calls = ledger.calls(
        journal, "session = ? AND coalesce(ended, ?) >= ? AND kind != 'git'", session, ledger.NEVER, since
    )
    for path in on_disk:
        moment = written_at(path, since) or 0
        explained = ledger.touches(journal, "path = ? AND time >= ?", path, moment) if moment >= since else True
        if not explained and _suspects(path, moment, calls):
            written.add(path)
    return written


def _suspects(path: str, moment: float, calls: list[Call]) -> list[tuple[Call, bool, str]]:
    """For each session that may have written the file at that moment: the call, whether it is sure, and why."""

    def names(call: Call) -> bool:
        return call.named != "{}" and any(files.is_within(path, named) for named in call.before)

    running = [call for call in calls if call.covers(moment) and (call.kind != "named" or names(call))]
    # `touch`, or a `sed -i` that matches nothing, leaves a new time and the old content.
    running = [call for call in running if path not in call.before or call.before[path] != fingerprint(path)]
    sure = [call for call in running if call.surely_wrote(moment) or (call.surely_ran(moment) and names(call))]
    by_session = {call.session: call for call in (*running, *sure)}
    if len(by_session) > 1:
        return [(call, False, "commands of two sessions overlapped") for call in by_session.values()]
    if sure:
        return [(sure[0], True, "it changed while a shell command ran")]
    thin = "no command names it, and it changed during a test run, a long command or a permission prompt"
    return [(call, False, thin) for call in by_session.values()]


def _net_change(touches: Sequence[Touch], content: str) -> bool:
    """A change that was undone, by anyone, is no change."""
    if not touches or touches[0].before == content:
        return False
    unbroken = all(earlier.after == later.before for earlier, later in pairwise(touches))
    return not (unbroken and touches[0].before == touches[-1].after)


def _last_change_around(deleted: str) -> float:
    while not os.path.isdir(deleted := os.path.dirname(deleted)):
        pass
    return os.stat(deleted).st_mtime
