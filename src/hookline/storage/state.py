"""State: the small facts that decide verdicts, such as when the turn began or which check has passed.

They share a file with the journal, but they are not part of the log, and retention never removes them. Every kind of
fact is named here, with its type. The stored keys are part of the journal's format, so they must not change.
"""

import json
import time
from typing import Any, Generic, Literal, TypedDict, TypeVar

from hookline.storage.journal import Journal

T = TypeVar("T")
MESSAGES = "later:"
"""The keys of the messages that wait for the user. Unlike the rest, retention removes old ones."""


class Slot(Generic[T]):
    """One stored JSON value. Every method raises JournalError if the file cannot be used."""

    def __init__(self, journal: Journal, scope: str, key: str) -> None:
        self._journal = journal
        self._where = (scope, key)

    def get(self) -> T | None:
        found = self._journal.query("SELECT value FROM state WHERE scope = ? AND key = ?", *self._where)
        return json.loads(found[0][0]) if found else None

    def set(self, value: T) -> None:
        scope, key = self._where
        self._journal.write(("state", {"scope": scope, "key": key, "value": json.dumps(value), "time": time.time()}))

    def set_if_empty(self, value: T) -> T | None:
        """Returns what the slot then holds. Of several hooks that race, one wins."""
        if (held := self.get()) is not None:
            return held
        sql = "INSERT OR IGNORE INTO state VALUES (?, ?, ?, ?)"
        self._journal.query(sql, *self._where, json.dumps(value), time.time())
        return self.get()

    def delete(self) -> bool:
        """Returns whether it held a value. Of several hooks that race, one gets True."""
        return self._journal.change("DELETE FROM state WHERE scope = ? AND key = ?", *self._where) > 0


class Slots(Generic[T]):
    """Values of one kind, each under a name."""

    def __init__(self, journal: Journal, scope: str, prefix: str) -> None:
        self._journal = journal
        self._scope = scope
        self._prefix = prefix

    def __getitem__(self, name: str) -> Slot[T]:
        return Slot(self._journal, self._scope, self._prefix + name)

    def items(self) -> list[tuple[str, T]]:
        sql = "SELECT key, value FROM state WHERE scope = ?1 AND key >= ?2 AND substr(key, 1, length(?2)) = ?2"
        rows = self._journal.query(sql, self._scope, self._prefix)
        return [(key.removeprefix(self._prefix), json.loads(value)) for key, value in rows]


class Blocks(TypedDict):
    """How often one rule has sent the agent back to work in one turn."""

    turn: float
    blocks: dict[str, str]
    """For each hook call that blocked: a digest of the session's changes at that time."""


class StopRun(TypedDict):
    """What one stop rule has seen of one session's work in one directory."""

    time: float
    """When its last run ended."""
    work: str
    """A digest of the work that this run saw."""
    result: Literal["passed", "blocked", "failed", "error"]
    """After "failed", the agent was allowed to stop."""
    passed: list[str]
    """A short digest of each path and content that any passing run has seen."""
    passed_at: float
    """When it last passed, or 0."""
    every_stop: bool
    """Whether the rule is about the reply, so that its result counts even if the session has changed no file."""


class GateFailure(TypedDict):
    """The last result of a gate other than a stop rule, if it did not pass."""

    rule: str
    """The rule's key."""
    on: str
    place: str
    outcome: str
    files: dict[str, str]
    """For `edit`: each file that failed, with a digest of its content."""


class SentBack(TypedDict):
    """Enough to know the start of a stop block's reason again, without keeping its text."""

    opening: str
    length: int
    digest: str
    prompt: str
    """The hook call of the first prompt after the block, once that has come."""


class ExportPlace(TypedDict):
    after: int
    """The id of the last event that was sent."""
    clone: str | None
    since: float
    tried: float


class LastPruning(TypedDict):
    time: float
    days: int


class SessionState:
    def __init__(self, journal: Journal, session: str) -> None:
        self._journal = journal
        self._session = session
        self.turn_began: Slot[float] = Slot(journal, session, "turn")
        """When the user last typed a prompt."""
        self.finished: Slot[float] = Slot(journal, session, "finished")
        """When the user was last told that the agent has finished."""
        self.has_history_gap: Slot[bool] = Slot(journal, session, "history gap")
        """Whether the history could not be used at some time in the session."""
        self.ended: Slot[bool] = Slot(journal, session, "ended")
        self.top_session: Slot[str] = Slot(journal, session, "top")
        """If this is a subagent's own session: the user's session, to which its work belongs."""
        self.needed_env_since: Slot[float] = Slot(journal, session, "env:began")
        self.said_once: Slots[str] = Slots(journal, session, "once:")
        """By notice: the hook call that gave it."""
        self.messages: Slots[str] = Slots(journal, session, MESSAGES)
        """Messages for the user that wait for an event that can show them."""
        self.asked: Slots[float] = Slots(journal, session, "asked:")
        """By approval code: when its call was blocked."""
        self.blocks: Slots[Blocks] = Slots(journal, session, "blocks:")
        self.stop_runs: Slots[StopRun] = Slots(journal, session, "run:")
        """By stop rule and directory."""
        self.gate_failures: Slots[GateFailure] = Slots(journal, session, "gate:")
        """By rule, trigger and directory."""
        self.last_stop: Slot[float] = Slot(journal, session, "stopped")
        """When the stop rules last let the agent finish."""
        self.stop_runs_began: Slot[float] = Slot(journal, session, "runs began")
        """The session's last stop before `stop_runs` were kept for it, or 0."""
        self.git_work: Slots[list[tuple[str, str, float]]] = Slots(journal, session, "hidden:")
        """By worktree: work that the history does not attribute to the session. Path, content id and time."""
        self.last_merge: Slots[float] = Slots(journal, session, "merged:")
        """By worktree: when the session's own merge, pull or rebase last changed files there."""
        self.rule_store: Slots[list[Any]] = Slots(journal, session, "store:")
        """What Python rules have stored. Each value is in a list of one, so that None can be stored too."""
        self.sent_back: Slot[SentBack] = Slot(journal, session, "sent back")
        self.call_ends: Slots[str] = Slots(journal, session, "end:")
        """By the id of one of several equal calls: the hook call that reported its end."""

    def contexts(self, subagent: str) -> Slots[tuple[float, str]]:
        """By hook call: text for the model that waits for an event that can carry it, and since when."""
        return Slots(self._journal, f"{self._session}:model:{subagent}", MESSAGES)


class CloneState:
    def __init__(self, journal: Journal, clone: str) -> None:
        self.messages: Slots[str] = Slots(journal, clone, MESSAGES)
        """Messages from the end of a session, which wait for the next one."""
        self.commit_passes: Slots[list[str]] = Slots(journal, clone, "passed:")
        """By a digest of the rule and the commit: the files that passed."""


SetUp = Literal["done"] | list[Any]
"""A set-up rule is done, or else a hook call is running it: that call's uid, and when it began."""


class State:
    def __init__(self, journal: Journal) -> None:
        self._journal = journal
        self.approvals: Slots[float] = Slots(journal, "codes", "granted:")
        """By approval code: when the user typed it."""
        self.exports: Slots[ExportPlace] = Slots(journal, "export", "")
        self.last_pruning: Slot[LastPruning] = Slot(journal, "upkeep", "pruned")

    def session(self, session: str) -> SessionState:
        return SessionState(self._journal, session)

    def clone(self, clone: str) -> CloneState:
        return CloneState(self._journal, clone)

    def first_handlers(self, session: str) -> Slots[str]:
        """By a digest of an event: the handler that answered it. Retention removes these, as it does messages."""
        return Slots(self._journal, f"{session}:handlers", MESSAGES)

    def set_ups(self, worktree: str) -> Slots[SetUp]:
        return Slots(self._journal, worktree, "worktree:")
