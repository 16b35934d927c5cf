"""Attribution that the journal knows and the history does not, as after an upgrade or the loss of the store."""

import time

from hookline.history import changes, running
from hookline.history.compare import Difference
from hookline.history.running import CallFacts
from hookline.history.tree import Tree
from hookline.model.change import NOTHING, UNSEEN, Evidence, Kept, Version
from hookline.storage import Journal, JournalError
from hookline.storage.touches import SURE

_SECONDS = 7 * 86400


def bring_in(tree: Tree, journal: Journal) -> None:
    """A session that goes on across an upgrade stays responsible for what it changed before. There are no copies."""
    sql = "SELECT * FROM touches WHERE root = ? AND time > ? AND 'folder' NOT IN (before, after) ORDER BY time"
    try:
        rows = journal.query(sql, tree.root, time.time() - _SECONDS)
    except JournalError:
        return
    for row in rows:
        call = running.add_call(
            tree, CallFacts(row["session"], "from the journal", row["agent"], 0, None), row["time"] - 1
        )
        difference = Difference(row["path"], _version(row["before"]), Kept.NOT_SEEN, _version(row["after"]))
        evidence = Evidence.ALONE if row["certainty"] >= SURE else Evidence.UNWATCHED
        changes.add(tree, difference, False, [(call, evidence)], row["time"])


def _version(content_id: str) -> Version:
    return UNSEEN._replace(id=content_id) if content_id else NOTHING
