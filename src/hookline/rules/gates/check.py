"""One rule, applied to what one commit or pushed branch would carry.

A check reads the disk, but the verdict is about a commit. So its pass counts only as far as the two are the same:

- The files that the rule is given must be on disk as they are in the commit, before the check and after it.
- A rule that is not given its files may read any file under its `paths`. If the session has left one of them out of the
  commit, the command is blocked. The session cannot commit other people's files, so those are only named.
- Such a rule may also need a file that git ignores, or one outside its `paths`. Those that the session wrote are named.

Only a pass with no such difference is remembered.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from hookline.config import Rule
from hookline.config.store import digest
from hookline.context import HookContext
from hookline.git import commits
from hookline.git.trial import Pathspecs, TrialRepo
from hookline.model.answer import Answer, RuleResult
from hookline.patterns import matcher
from hookline.rules.actions import outcomes, perform
from hookline.rules.gates import own_files
from hookline.rules.gates.outgoing import Delivery
from hookline.rules.matching import RuleMatch, directory_for, listed
from hookline.storage import JournalError


class GatedChanges(NamedTuple):
    """The state at one command of the line. The trial itself moves on before any check runs. Paths are absolute."""

    trial: TrialRepo
    delivery: Delivery
    changed: list[str]
    branch: str
    """The one that is checked out."""
    restaged: Sequence[Pathspecs]
    """What the line stages from the disk, so that a fix by the rule goes into the commit."""
    env: Mapping[str, str] = {}
    """What git needs in order to see the commit and the index."""
    uncommitted: frozenset[str] = frozenset()
    """What differs on disk from the commit."""
    text_file: str = ""
    """It holds the commit's message or the pull request's description, and is no part of the work."""
    if_no_commit: frozenset[str] = frozenset()
    """What would be pushed in another state than it has on disk, should an earlier commit on the line fail."""


class _Doubt(NamedTuple):
    """A reason why a pass on disk may not hold for the commit."""

    fact: str
    advice: str


def differs_on_disk(trial: TrialRepo, commit: str, env: Mapping[str, str]) -> frozenset[str]:
    root = trial.repo.root
    return frozenset(f"{root}/{path}" for path in commits.differs_on_disk(root, commit, env))


def reads_whole_tree(rule: Rule) -> bool:
    return bool(rule.run or rule.call) and "{files}" not in rule.run


def is_record(match: RuleMatch, path: str) -> bool:
    """Whether a change to the file satisfies the rule's `require_change`."""
    start, patterns = f"{match.directory}/", match.rule.require_change
    return bool(patterns) and path.startswith(start) and matcher(patterns)(path.removeprefix(start))


def check(context: HookContext, match: RuleMatch, gated: GatedChanges) -> RuleResult | None:
    if match.rule.say:
        return perform.fire(context, match)
    if match.rule.require_change:
        return _require_change(match, gated)
    if doubtful := gated.if_no_commit.intersection(match.paths):
        return _refusal(
            match, doubtful, "would be pushed unchecked if the commit failed. Join the two with `&&` alone."
        )
    memory = _Memory(context, match, gated)
    if memory.has_passed():
        return None
    given = set(match.paths[: len(match.files)])
    # In a sparse checkout, git does not count a missing file as a difference.
    if differing := {path for path in given if path in gated.uncommitted or not os.path.lexists(path)}:
        advice = f"Commit or set aside those edits, or {match.trigger} where this branch is checked out."
        complaint = f"differs on disk from what would be {_verb(match)}, so it cannot be checked. {advice}"
        return _refusal(match, differing, complaint)
    left_out = {path for path in gated.uncommitted if match.covers(path)} if reads_whole_tree(match.rule) else set()
    # A function is given its files, and most functions read no others.
    if left_out and match.rule.run and (own := left_out & own_files.uncommitted(context, match.root)):
        advice = "Commit those changes too, or set them aside with `git stash push -u -- FILE`."
        return _refusal(
            match, own, f"would not be {_verb(match)}, but the check would see your changes there. {advice}"
        )
    missing = _missing_own_files(context, match, gated) if match.rule.run and reads_whole_tree(match.rule) else set()

    result = perform.fire(context, match)
    if not result or result.outcome not in ("pass", "say", "tell"):
        return result
    return _after_pass(match, gated, result, _doubts(match, left_out, missing), memory)


def _doubts(match: RuleMatch, left_out: set[str], missing: set[str]) -> list[_Doubt]:
    found = []
    if missing:
        fact = f"which lacks this session's changes to {listed(sorted(missing), match.directory)}"
        found.append(_Doubt(fact, "If a fresh clone needs those, commit them. An ignored file needs `git add -f`."))
    if others := left_out - missing:
        fact = f"which differs in {listed(sorted(others), match.directory)}"
        found.append(_Doubt(fact, "Leave other people's files as they are."))
    return found


def _after_pass(
    match: RuleMatch, gated: GatedChanges, result: RuleResult, doubts: list[_Doubt], memory: "_Memory"
) -> RuleResult:
    """The rule has passed the disk. This decides what that says about the commit."""
    newly_different = differs_on_disk(gated.trial, gated.delivery.head, gated.env) - gated.uncommitted
    if rewritten := newly_different.intersection(match.paths):
        restaged = {f"{match.root}/{path}" for path in gated.trial.tracked(gated.restaged)}
        if unfixed := rewritten - restaged:
            complaint = f"was changed by the rule, and would be {_verb(match)} as it was. Stage it, and commit."
            return _refusal(match, unfixed, complaint)
    if doubts:
        facts, advice = ", and ".join(each.fact for each in doubts), " ".join(each.advice for each in doubts)
        text = f"{match.title} passed on disk, but that may not hold for what would be {_verb(match)}, {facts}."
        notice = Answer(context=f"{text} {advice}", message=text)
        return result._replace(answer=result.answer | notice, mark="report")
    if not rewritten:
        memory.note_pass()
    return result


def _require_change(match: RuleMatch, gated: GatedChanges) -> RuleResult:
    rule = match.rule
    if not match.paths or any(is_record(match, path) for path in (*gated.changed, *_amended(match, gated))):
        return RuleResult(rule.name, Answer())
    return _refusal(
        match, match.paths, f"would be {_verb(match)} with no change to {' or '.join(rule.require_change)}."
    )


def _amended(match: RuleMatch, gated: GatedChanges) -> list[str]:
    """An amended commit also carries what it held before."""
    if match.trigger != "commit":
        return []
    head, trial = gated.delivery.head, gated.trial
    parent = trial.commit_of(f"{head}^") or commits.empty_tree(match.root)
    return [] if parent == gated.delivery.base else list(trial.differences(parent, head))


def _missing_own_files(context: HookContext, match: RuleMatch, gated: GatedChanges) -> set[str]:
    """Also those that git ignores, and those outside `paths`. Another of the rule's `dir` folders has its own check."""
    root = match.root
    blobs = {f"{root}/{path}": blob for path, blob in commits.blobs(root, gated.delivery.head, gated.env).items()}
    found = own_files.missing_from(context, root, blobs, gated.uncommitted) - {gated.text_file}
    return {path for path in found if directory_for(match.rule, root, path) in (None, match.directory)}


def _refusal(match: RuleMatch, paths: Iterable[str], complaint: str) -> RuleResult:
    return outcomes.failed(match, f"{match.title}: {listed(sorted(paths), match.directory)} {complaint}")


def _verb(match: RuleMatch) -> str:
    return "committed" if match.trigger == "commit" else "pushed"


class _Memory:
    """The passes of a `run` rule. Without a journal, the rule simply runs again."""

    def __init__(self, context: HookContext, match: RuleMatch, gated: GatedChanges) -> None:
        self._passes = context.state.clone(gated.trial.repo.clone).commit_passes
        self._files = sorted(os.path.relpath(path, match.root) for path in match.paths)
        self._keys = _keys(context, match, gated) if match.rule.run else []

    def has_passed(self) -> bool:
        with suppress(JournalError):
            return any(self._passes[key].get() == self._files for key in self._keys)
        return False

    def note_pass(self) -> None:
        with suppress(JournalError):
            for key in self._keys[:1]:
                self._passes[key].set(self._files)


def _keys(context: HookContext, match: RuleMatch, gated: GatedChanges) -> list[str]:
    """Names for all that the rule can see. A pass is noted under the first.

    A commit that is not made yet has no id, so it goes by its tree, parents and message.
    """
    rule, delivery = match.rule, gated.delivery
    commit = gated.trial.read(delivery.head)
    content = (commit.tree, commit.parents, commit.message.strip())
    # The command is left out unless the rule asks for it, so that a push and its pull request share one run.
    command = context.event.command if "HOOKLINE_COMMAND" in rule.run else ""
    place = (os.path.relpath(match.directory, match.root), gated.branch, delivery.destination)
    seen = (rule._replace(code_root=""), match.trigger, match.facts["base"], place, command)
    names = [content] if delivery.head in gated.trial.invented else [delivery.head, content]
    return [digest(ascii((seen, name)).encode()) for name in names]
