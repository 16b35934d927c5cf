"""The guard's questions about whose work a command would lose or sweep up. In doubt, it is not this session's."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, pairwise

from hookline import git
from hookline.context import HookContext
from hookline.history import ledger
from hookline.history.attribution import Attribution, baseline
from hookline.history.disk import ABSENT, born_at, fingerprint, written_at
from hookline.history.ledger import WITNESSED, Call
from hookline.storage import JournalError
from hookline.system import files

_MOST_FILES = 5000


class Work:
    def __init__(self, context: HookContext) -> None:
        self._journal = context.journal
        self._session = context.event.session

    def made_only(self, paths: Iterable[str]) -> bool:
        """Whether there is something to lose by deleting or reverting these, and all of it is this session's making."""
        try:
            own = ledger.calls(self._journal, "session = ? AND kind != 'git'", self._session)
            at_risk = list(islice((item for path in paths for item in _at_risk(path)), _MOST_FILES)) if own else []
            if not 0 < len(at_risk) < _MOST_FILES:
                return False
            since = min(call.time for call in own)
            others = ledger.calls(
                self._journal, "session != ? AND time >= ? AND kind != 'named'", self._session, since - 3600
            )
            earlier = {
                path for root in {call.root for call in own} for path in baseline(self._journal, self._session, root)
            }
            return all(path not in earlier and self._made(path, blob, own, others, since) for path, blob in at_risk)
        except (JournalError, OSError):
            return False

    def others_files(self, root: str, paths: Sequence[str] = ()) -> list[str]:
        """What other live sessions have changed in the worktree, under `paths` if given, and not yet committed."""
        try:
            others = [name for name in ledger.live_sessions(self._journal, root) if name != self._session]
            survey = Attribution(self._journal, git.find_repo(root), [self._session, *others]) if others else None
        except JournalError:
            return []
        found = survey.uncommitted_by(others) if survey else ()
        return sorted(path for path in found if not paths or any(files.is_within(path, folder) for folder in paths))

    def _made(self, path: str, blob: str, own: list[Call], others: list[Call], since: float) -> bool:
        touches = ledger.touches(self._journal, "path = ? AND time >= ?", path, since)
        if any(touch.session != self._session for touch in touches):
            return False

        def during_own_call(moment: float | None) -> bool:
            if moment is None or any(call.covers(moment) and files.is_within(path, call.root) for call in others):
                return False
            return any(call.surely_wrote(moment) or (call.surely_ran(moment) and _makes(call, path)) for call in own)

        seen = [touch for touch in touches if touch.certainty == WITNESSED]
        last_is_mine = bool(seen) and seen[-1].after == fingerprint(path)
        if any(earlier.after != later.before for earlier, later in pairwise(seen)):
            return False
        if seen and seen[0].before == blob and last_is_mine:
            return True
        # What a script overwrote is lost to view, and `sed -i` makes an old file look new. A new folder does not lie.
        born = born_at(path) if blob == ABSENT and os.path.lexists(path) else None
        makers = [call for call in own if born and call.covers(born)]
        folder = born_at(os.path.dirname(path)) if makers else None
        created = during_own_call(born) and any(
            _makes(call, path) or (folder and call.covers(folder)) for call in makers
        )
        in_own_folder = during_own_call(born) and any(_makes(call, os.path.dirname(path)) for call in own)
        return (created or in_own_folder) and (last_is_mine or during_own_call(written_at(path, since)))


def _makes(call: Call, path: str) -> bool:
    """Whether the call plainly created the file, or a folder above it."""
    return any(before == ABSENT and files.is_within(path, named) for named, before in call.before.items())


def _at_risk(path: str) -> Iterator[tuple[str, str]]:
    """Each file at or under the path that git cannot restore, with its content in HEAD."""
    path = os.path.realpath(path)
    repo = git.find_repo(path)
    if not repo or files.is_within(path, f"{repo.root}/.git"):
        yield from ((file, ABSENT) for file in _files_under(path))
        return
    for change in git.status(repo.root, [path], ignored=True):
        full = f"{repo.root}/{change.path}".rstrip("/")
        full = path if files.is_within(path, full) else full
        yield from ((file, change.head_blob) for file in (_files_under(full) if os.path.isdir(full) else [full]))


def _files_under(path: str) -> Iterator[str]:
    if os.path.islink(path) or os.path.isfile(path):
        yield path
        return
    yield from (f"{folder}/{name}" for folder, _, names in os.walk(path) for name in names)
