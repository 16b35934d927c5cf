"""One rule, held to what one commit or pushed branch would carry."""

import os
from contextlib import suppress
from typing import NamedTuple

from hookline.config.store import digest
from hookline.context import HookContext
from hookline.git import commits
from hookline.git.trial import TrialRepo
from hookline.model.answer import Answer, RuleResult
from hookline.patterns import matcher
from hookline.rules.actions import outcomes, perform
from hookline.rules.matching import RuleMatch, listed
from hookline.storage import JournalError


class GatedChanges(NamedTuple):
    """All paths are absolute."""

    trial: TrialRepo
    changed: list[str]
    uncommitted: frozenset[str]
    """What differs on disk from the commit."""
    if_no_commit: frozenset[str]
    """What would be pushed in another state than it has on disk, should an earlier commit on the line fail."""
    request: bool
    """Whether it is a pull request."""


def check(context: HookContext, match: RuleMatch, gated: GatedChanges) -> RuleResult | None:
    rule, covered = match.rule, set(match.paths)
    what = "committed" if match.trigger == "commit" else "pushed"

    def refusal(paths: set[str], complaint: str) -> RuleResult:
        return outcomes.failed(match, f"{match.title}: {listed(sorted(paths), match.directory)} {complaint}")

    if rule.say:
        return perform.fire(context, match)
    if rule.require_change:
        inside, start = matcher(rule.require_change), f"{match.directory}/"
        if (
            any(
                inside(path.removeprefix(start))
                for path in (*gated.changed, *_amended(match, gated))
                if path.startswith(start)
            )
            or not covered
        ):
            return RuleResult(rule.name, Answer())
        return refusal(covered, f"would be {what} with no change to {' or '.join(rule.require_change)}.")
    if doubtful := covered & gated.if_no_commit:
        return refusal(doubtful, "would be pushed unchecked if the commit failed. Join the two with `&&` alone.")
    memory = _Memory(context, match, gated)
    if memory.has_passed():
        return None
    if differing := covered & gated.uncommitted:
        advice = f"Commit or set aside those edits, or {match.trigger} where this branch is checked out."
        return refusal(differing, f"differs on disk from what would be {what}, so it cannot be checked. {advice}")
    result = perform.fire(context, match)
    if result and result.outcome == "pass" and (rewritten := covered & _left_unstaged(match, gated)):
        return refusal(rewritten, f"was changed by the rule, and would be {what} as it was. Stage it, and commit.")
    if result:
        memory.note(result.outcome == "pass")
    return result


def _amended(match: RuleMatch, gated: GatedChanges) -> list[str]:
    """An amended commit also carries what it held before."""
    if match.trigger != "commit":
        return []
    head, trial = match.facts["head"], gated.trial
    parent = trial.commit_of(f"{head}^") or commits.empty_tree(match.root)
    if parent == match.facts["base"]:
        return []
    return [f"{match.root}/{path}" for path in commits.differences(match.root, parent, head, trial.env)]


def _left_unstaged(match: RuleMatch, gated: GatedChanges) -> set[str]:
    unstaged = commits.unstaged(match.root)
    return {f"{match.root}/{path}" for path in unstaged and unstaged - gated.trial.added()}


class _Memory:
    """What a `run` rule has said of a commit. Without a journal, it is simply asked again."""

    def __init__(self, context: HookContext, match: RuleMatch, gated: GatedChanges) -> None:
        self._state = context.state.clone(gated.trial.repo.clone)
        self._request = gated.request
        self._files = {os.path.relpath(path, match.root) for path in match.paths}
        self._keys = _keys(match, gated.trial) if match.rule.run else []

    def has_passed(self) -> bool:
        """A pull request takes in the branch's earlier pushes too, so a pass of its last push is enough."""
        with suppress(JournalError):
            enough = self._request and not any(self._state.commit_failures[key].get() for key in self._keys)
            passes = (self._state.commit_passes[key].get() for key in self._keys)
            return any(files is not None and (enough or self._files <= set(files)) for files in passes)
        return False

    def note(self, passed: bool) -> None:
        with suppress(JournalError):
            for key in self._keys[:1]:
                if passed:
                    self._state.commit_passes[key].set(sorted(self._files))
                else:
                    self._state.commit_failures[key].set(True)


def _keys(match: RuleMatch, trial: TrialRepo) -> list[str]:
    """The first is for this commit. One that is not made yet has no id, so it goes by its tree, parents and message."""
    head = match.facts["head"]
    lineage = " ".join((trial.ask("log", "-1", "--no-show-signature", "--format=%T %P %B", head) or head).split())
    where = (match.rule._replace(code_root=""), os.path.relpath(match.directory, match.root), match.trigger)
    return [
        digest(ascii((where, name)).encode()) for name in ([lineage] if head in trial.invented else [head, lineage])
    ]
