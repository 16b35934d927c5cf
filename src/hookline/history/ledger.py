"""The calls and touches in the journal."""

import json
import time
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from hookline.storage import Journal, Row, State

UNSURE, INFERRED, WITNESSED = 0, 1, 2
RESTORED = "a git command that put it back"
"""A value that journals have stored, so it must not be reworded."""
NEVER = 1e18
"""The true start of a call that was interrupted, refused or held at a permission prompt."""

LONG_SECONDS = 2
"""A file that changes during a longer call, which did not name it, may as well be the user's work."""
_OPEN_SECONDS = 600
_LIVE_SECONDS = 4 * 3600


class Call(NamedTuple):
    session: str
    call: str
    root: str
    agent: str
    kind: str
    """"named" writes only what it names, and "script" anything. "git" brings files that are nobody's work here.
    "thin" (a test run, or a script beside such a git command) and "background" may have written, or not."""
    time: float
    began: float
    ended: float | None
    named: str

    @property
    def row(self) -> Row:
        return "calls", self._asdict()

    @property
    def before(self) -> Mapping[str, str]:
        """What each path that it plainly writes held before it ran."""
        return _decoded(self.named)

    def covers(self, moment: float) -> bool:
        return self.time <= moment <= (self.ended or self.time + _OPEN_SECONDS)

    def surely_ran(self, moment: float) -> bool:
        return self.ended is not None and self.began <= moment <= self.ended

    def surely_wrote(self, moment: float) -> bool:
        """Whether this call, if it was alone, explains a change at that moment."""
        return self.kind == "script" and self.surely_ran(moment) and (self.ended or 0) - self.began <= LONG_SECONDS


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
    def row(self) -> Row:
        return "touches", self._asdict()

    @property
    def sure(self) -> bool:
        return self.certainty != UNSURE


@lru_cache(maxsize=256)
def _decoded(named: str) -> Mapping[str, str]:
    return dict(json.loads(named))


def calls(journal: Journal, where: str, *values: object) -> list[Call]:
    return [Call(*row) for row in journal.query(f"SELECT * FROM calls WHERE {where}", *values)]


def touches(journal: Journal, where: str, *values: object) -> list[Touch]:
    return [Touch(*row) for row in journal.query(f"SELECT * FROM touches WHERE {where} ORDER BY time", *values)]


def history(journal: Journal, clone: str) -> list[Touch]:
    """Every change that has been put down to a session, the oldest first."""
    return [touch for touch in touches(journal, "clone = ?", clone) if "folder" not in (touch.before, touch.after)]


def roots_since(journal: Journal, session: str, since: float) -> list[str]:
    """The worktrees in which the session may have written. "" stands for anywhere outside a repository."""
    sql = "SELECT DISTINCT root FROM calls WHERE session = ? AND kind != 'git' AND coalesce(ended, ?) >= ?"
    return [root for (root,) in journal.query(sql, session, NEVER, since)]


def first_call(journal: Journal, session: str) -> float:
    return float(journal.query("SELECT coalesce(min(time), ?) FROM calls WHERE session = ?", NEVER, session)[0][0])


def turn_start(journal: Journal, session: str) -> float:
    """When the user last typed a prompt."""
    return State(journal).session(session).turn_began.get() or 0.0


def sessions_since(journal: Journal, root: str, since: float) -> list[str]:
    return [
        name for (name,) in journal.query("SELECT DISTINCT session FROM calls WHERE root = ? AND time > ?", root, since)
    ]


def live_sessions(journal: Journal, root: str) -> list[str]:
    """Those that have worked in the worktree in the last hours, and have not ended."""
    recent = sessions_since(journal, root, time.time() - _LIVE_SECONDS)
    return [name for name in recent if not State(journal).session(name).ended.get()]
