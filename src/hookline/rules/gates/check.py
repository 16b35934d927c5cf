"""One rule, held to what one commit or pushed branch would carry."""

import os
from contextlib import suppress
from typing import NamedTuple

from hookline.agents import Answer, Firing
from hookline.config.store import digest
from hookline.context import Situation
from hookline.git import commits
from hookline.git.trial import Rehearsal
from hookline.patterns import matcher
from hookline.rules.actions import results
from hookline.rules.matching import Occasion, listed
from hookline.storage import JournalError


class Cargo(NamedTuple):
    """All paths are absolute."""

    rehearsal: Rehearsal
    changed: list[str]
    uncommitted: frozenset[str]
    """What differs on disk from the commit."""
    if_no_commit: frozenset[str]
    """What would be pushed in another state than it has on disk, should an earlier commit on the line fail."""
    request: bool
    """Whether it is a pull request."""


def check(situation: Situation, occasion: Occasion, cargo: Cargo) -> Firing | None:
    rule, covered = occasion.rule, set(occasion.paths)
    what = "committed" if occasion.trigger == "commit" else "pushed"

    def refusal(paths: set[str], complaint: str) -> Firing:
        return results.failed(occasion, f"{occasion.title}: {listed(sorted(paths), occasion.directory)} {complaint}")

    if rule.say:
        return results.fire(situation, occasion)
    if rule.require_change:
        inside, start = matcher(rule.require_change), f"{occasion.directory}/"
        if (
            any(
                inside(path.removeprefix(start))
                for path in (*cargo.changed, *_amended(occasion, cargo))
                if path.startswith(start)
            )
            or not covered
        ):
            return Firing(rule.name, Answer())
        return refusal(covered, f"would be {what} with no change to {' or '.join(rule.require_change)}.")
    if doubtful := covered & cargo.if_no_commit:
        return refusal(doubtful, "would be pushed unchecked if the commit failed. Join the two with `&&` alone.")
    memory = _Memory(situation, occasion, cargo)
    if memory.has_passed():
        return None
    if differing := covered & cargo.uncommitted:
        mend = f"Commit or set aside those edits, or {occasion.trigger} where this branch is checked out."
        return refusal(differing, f"differs on disk from what would be {what}, so it cannot be checked. {mend}")
    firing = results.fire(situation, occasion)
    if firing and firing.result == "pass" and (rewritten := covered & _left_unstaged(occasion, cargo)):
        return refusal(rewritten, f"was changed by the rule, and would be {what} as it was. Stage it, and commit.")
    if firing:
        memory.note(firing.result == "pass")
    return firing


def _amended(occasion: Occasion, cargo: Cargo) -> list[str]:
    """An amended commit also carries what it held before."""
    if occasion.trigger != "commit":
        return []
    head, rehearsal = occasion.facts["head"], cargo.rehearsal
    parent = rehearsal.commit_of(f"{head}^") or commits.empty_tree(occasion.root)
    if parent == occasion.facts["base"]:
        return []
    return [f"{occasion.root}/{path}" for path in commits.differences(occasion.root, parent, head, rehearsal.env)]


def _left_unstaged(occasion: Occasion, cargo: Cargo) -> set[str]:
    unstaged = commits.unstaged(occasion.root)
    return {f"{occasion.root}/{path}" for path in unstaged and unstaged - cargo.rehearsal.added()}


class _Memory:
    """What a `run` rule has said of a commit. Without a journal, it is simply asked again."""

    def __init__(self, situation: Situation, occasion: Occasion, cargo: Cargo) -> None:
        self._journal, self._clone, self._request = situation.journal, cargo.rehearsal.repo.clone, cargo.request
        self._files = {os.path.relpath(path, occasion.root) for path in occasion.paths}
        self._keys = _keys(occasion, cargo.rehearsal) if occasion.rule.run else []

    def has_passed(self) -> bool:
        """A pull request takes in the branch's earlier pushes too, so a pass of its last push is enough."""
        with suppress(JournalError):
            enough = self._request and not any(self._journal.get(self._clone, f"failed:{key}") for key in self._keys)
            passes = (self._journal.get(self._clone, f"passed:{key}") for key in self._keys)
            return any(files is not None and (enough or self._files <= set(files)) for files in passes)
        return False

    def note(self, passed: bool) -> None:
        with suppress(JournalError):
            for key in self._keys[:1]:
                self._journal.put(
                    self._clone, *((f"passed:{key}", sorted(self._files)) if passed else (f"failed:{key}", True))
                )


def _keys(occasion: Occasion, rehearsal: Rehearsal) -> list[str]:
    """The first is for this commit. One that is not made yet has no id, so it goes by its tree, parents and message."""
    head = occasion.facts["head"]
    lineage = " ".join((rehearsal.ask("log", "-1", "--no-show-signature", "--format=%T %P %B", head) or head).split())
    where = (occasion.rule._replace(code_root=""), os.path.relpath(occasion.directory, occasion.root), occasion.trigger)
    return [
        digest(ascii((where, name)).encode()) for name in ([lineage] if head in rehearsal.invented else [head, lineage])
    ]
