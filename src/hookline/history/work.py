"""The guard's questions about whose work a command would lose or sweep up. In doubt, it is not this session's."""

import os
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise

from hookline import git
from hookline.context import HookContext
from hookline.git.restorable import unsaved_files
from hookline.history import ledger
from hookline.history.attribution import Attribution, baseline
from hookline.history.disk import ABSENT, blob_fingerprints, born_at, fingerprint, written_at
from hookline.history.ledger import WITNESSED, Call
from hookline.storage import Journal, JournalError
from hookline.system import files

_MOST_FILES = 5000


class Work:
    def __init__(self, context: HookContext) -> None:
        self._journal = context.journal
        self._session = context.event.session

    def made_only(self, paths: Iterable[str]) -> bool:
        """Whether there is something to lose by deleting or reverting these, and this session made all of it."""
        try:
            own = ledger.calls(self._journal, "session = ? AND kind != 'git'", self._session)
            if not own:
                return False
            at_risk = list(islice((item for path in paths for item in _with_former_content(path)), _MOST_FILES))
            if not 0 < len(at_risk) < _MOST_FILES:
                return False
            evidence = _Evidence(self._journal, self._session, own)
            return all(evidence.made(path, in_head) for path, in_head in at_risk)
        except (JournalError, OSError):
            return False

    def others_files(self, root: str, paths: Sequence[str] = ()) -> list[str]:
        """What other live sessions have changed in the worktree, under `paths` if given, and not yet committed."""
        try:
            others = [name for name in ledger.live_sessions(self._journal, root) if name != self._session]
            attribution = Attribution(self._journal, git.find_repo(root), [self._session, *others]) if others else None
        except JournalError:
            return []
        found = attribution.uncommitted_by(others) if attribution else ()
        return sorted(path for path in found if not paths or any(files.is_within(path, folder) for folder in paths))


class _Evidence:
    """What the journal knows about one session's calls, and about the calls that ran beside them."""

    def __init__(self, journal: Journal, session: str, own: list[Call]) -> None:
        self._journal, self._session, self._own = journal, session, own
        self._since = min(call.time for call in own)
        self._others = ledger.calls(
            journal, "session != ? AND time >= ? AND kind != 'named'", session, self._since - 3600
        )
        roots = {call.root for call in own}
        self._dirty_before = {path for root in roots for path in baseline(journal, session, root)}

    def made(self, path: str, in_head: str) -> bool:
        """Whether the session alone made the difference between the file and its content in HEAD."""
        touches = ledger.touches(self._journal, "path = ? AND time >= ?", path, self._since)
        if path in self._dirty_before or any(touch.session != self._session for touch in touches):
            return False
        seen = [touch for touch in touches if touch.certainty == WITNESSED]
        if any(earlier.after != later.before for earlier, later in pairwise(seen)):
            return False
        last_is_own = bool(seen) and seen[-1].after == fingerprint(path)
        if last_is_own and seen[0].before == in_head:
            return True
        if in_head != ABSENT or not self._created(path):
            return False
        return last_is_own or self._during_own_call(path, written_at(path, self._since))

    def _created(self, path: str) -> bool:
        """A file's birth time is not enough, because `sed -i` makes an old file look new. A new folder is."""
        born = born_at(path) if os.path.lexists(path) else None
        if born is None or not self._during_own_call(path, born):
            return False
        folder = os.path.dirname(path)
        if any(_makes(call, folder) for call in self._own):
            return True
        folder_born = born_at(folder)
        makers = [call for call in self._own if call.covers(born)]
        return any(_makes(call, path) or (folder_born and call.covers(folder_born)) for call in makers)

    def _during_own_call(self, path: str, moment: float | None) -> bool:
        if moment is None or any(call.covers(moment) and files.is_within(path, call.root) for call in self._others):
            return False
        return any(call.surely_wrote(moment) or (call.surely_ran(moment) and _makes(call, path)) for call in self._own)


def _makes(call: Call, path: str) -> bool:
    """Whether the call plainly created the file, or a folder above it."""
    return any(before == ABSENT and files.is_within(path, named) for named, before in call.before.items())


def _with_former_content(path: str) -> list[tuple[str, str]]:
    """Each file at or under the path that git cannot restore, with the fingerprint of its content in HEAD."""
    found = list(islice(unsaved_files(path), _MOST_FILES))
    repo = git.find_repo(path)
    in_head = blob_fingerprints(repo.root, (item.head_blob for item in found)) if repo else {}
    return [(item.path, in_head.get(item.head_blob, ABSENT)) for item in found]
