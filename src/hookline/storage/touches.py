"""The journal's note of which session changed which file. It outlasts the history, and has no contents."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hookline.git import Repo
from hookline.model.change import Evidence, RecordedChange
from hookline.storage.journal import Journal, Row

SURE = 1
_MOST_FOR_A_CALL = 500
WHY = {
    Evidence.NAMED: "a call that names it",
    Evidence.ALONE: "it changed while a call ran",
    Evidence.GIT: "git or an undo put it there",
    Evidence.OVERLAP: "calls of two sessions overlapped",
    Evidence.TEST_RUN: "it changed during a test run",
    Evidence.PERMISSION: "it changed during a permission prompt, or the call after it",
    Evidence.UNFINISHED: "it changed during a call that was refused or interrupted",
    Evidence.BACKGROUND: "it changed while a background command ran",
    Evidence.AFTERWARDS: "it changed while a background command ran",
    Evidence.UNWATCHED: "it is not known during which call it changed",
}


class Touch(NamedTuple):
    session: str
    path: str
    time: float
    agent: str
    clone: str
    root: str
    before: str
    after: str
    certainty: int
    evidence: str

    @property
    def sure(self) -> bool:
        return self.certainty >= SURE


def rows_for(changes: Sequence[RecordedChange], repo: Repo | None) -> Iterator[Row]:
    clone = repo.clone if repo else ""
    work = [each for each in changes if each.evidence is not Evidence.GIT and each.before.id != each.after.id]
    for each in [each for each in work if each.before.is_file or each.after.is_file][:_MOST_FOR_A_CALL]:
        if each.evidence and each.session is not None:
            who = (each.session, each.path, each.time, each.agent or "", clone, each.root)
            touch = Touch(*who, each.before.id, each.after.id, SURE if each.evidence.is_sure else 0, WHY[each.evidence])
            yield "touches", touch._asdict()


def in_clone(journal: Journal, clone: str) -> list[Touch]:
    """The oldest comes first."""
    sql = "SELECT * FROM touches WHERE clone = ? AND 'folder' NOT IN (before, after) ORDER BY time"
    return [Touch(*row) for row in journal.query(sql, clone)]


def any_in(journal: Journal, root: str) -> bool:
    return bool(journal.query("SELECT 1 FROM touches WHERE root = ? LIMIT 1", root))
