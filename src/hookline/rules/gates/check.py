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
from dataclasses import replace
from typing import NamedTuple

from hookline import shell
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
from hookline.rules.gates.predict import is_script
from hookline.rules.matching import RuleMatch, directory_for, listed
from hookline.storage import JournalError

_SPELL_OUT = "To have the message checked, spell it out with `-m`, or write its file in an earlier command."


class Fallback(NamedTuple):
    """What a push would carry instead, should an earlier commit on the line fail. Paths are absolute."""

    changed: frozenset[str]
    differing: frozenset[str]
    """What is not on disk as it would be pushed."""
    lacking: frozenset[str]
    """What the line's commits would have changed."""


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
    if_no_commit: Sequence[Fallback] = ()
    message_is_unknown: bool = False
    """Whether a commit's message is only made when the line runs."""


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
    if doubtful := {path for fallback in gated.if_no_commit for path in _unchecked_in(fallback, match)}:
        return _refusal(
            match, doubtful, "would be pushed unchecked if the commit failed. Join the two with `&&` alone."
        )
    if match.rule.require_change:
        return _require_change(match, gated)
    memory = _Memory(context, match, gated)
    misses_message = gated.message_is_unknown and _may_read_message(match)
    if not misses_message and memory.has_passed():
        return None
    left_out = {path for path in gated.uncommitted if match.covers(path)} if reads_whole_tree(match.rule) else set()
    if refusal := _refusal_for_disk(context, match, gated, left_out):
        return refusal
    missing = _missing_own_files(context, match, gated) if match.rule.run and reads_whole_tree(match.rule) else set()

    result = perform.fire(context, match)
    if not result or result.outcome not in ("pass", "say", "tell"):
        return _with_message_advice(result) if result and misses_message else result
    return _after_pass(match, gated, result, _doubts(match, left_out, missing, misses_message), memory)


def _refusal_for_disk(
    context: HookContext, match: RuleMatch, gated: GatedChanges, left_out: set[str]
) -> RuleResult | None:
    """If the disk is so unlike the commit that the check would say nothing about it."""
    given = set(match.paths[: len(match.files)])
    # In a sparse checkout, git does not count a missing file as a difference.
    if differing := {path for path in given if path in gated.uncommitted or not os.path.lexists(path)}:
        advice = f"Commit or set aside those edits, or {match.trigger} where this branch is checked out."
        complaint = f"differs on disk from what would be {_verb(match)}, so it cannot be checked. {advice}"
        return _refusal(match, differing, complaint)
    # A function is given its files, and most functions read no others.
    if left_out and match.rule.run and (own := left_out & own_files.uncommitted(context, match.root)):
        advice = "Commit those changes too, or set them aside with `git stash push -u -- FILE`."
        return _refusal(
            match, own, f"would not be {_verb(match)}, but the check would see your changes there. {advice}"
        )
    return None


def _with_message_advice(failure: RuleResult) -> RuleResult:
    if not failure.answer.reason:
        return failure
    reason = f"{failure.answer.reason}\nThe rule did not see the real commit message. {_SPELL_OUT}"
    return failure._replace(answer=replace(failure.answer, reason=reason))


def _unchecked_in(fallback: Fallback, match: RuleMatch) -> frozenset[str]:
    """The rule's files in the fallback for which its pass would not hold."""
    carried = fallback.changed.intersection(match.paths)
    if match.rule.require_change:
        has_record = any(is_record(match, path) for path in fallback.changed)
        return carried if not has_record and any(is_record(match, path) for path in fallback.lacking) else frozenset()
    if match.rule.run and reads_whole_tree(match.rule) and fallback.lacking:
        return carried
    return carried & fallback.differing


def _may_read_message(match: RuleMatch) -> bool:
    """A rule that is given files, or that only runs tests and builds, is about the content."""
    rule = match.rule
    if "HOOKLINE_HEAD" in rule.run:
        return True
    if not rule.run:
        return not rule.paths
    return reads_whole_tree(rule) and any(map(is_script, shell.analyse(rule.run, match.directory, {}).commands))


def _doubts(match: RuleMatch, left_out: set[str], missing: set[str], misses_message: bool) -> list[_Doubt]:
    found = []
    if missing:
        fact = f"which lacks this session's changes to {listed(sorted(missing), match.directory)}"
        found.append(_Doubt(fact, "If a fresh clone needs those, commit them. An ignored file needs `git add -f`."))
    if others := left_out - missing:
        fact = f"which differs in {listed(sorted(others), match.directory)}"
        found.append(_Doubt(fact, "Leave other people's files as they are."))
    if misses_message:
        found.append(_Doubt("whose commit message is only known when the line runs", _SPELL_OUT))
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
