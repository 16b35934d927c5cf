"""Keeps the last result of each gate for `hookline status --check`. Stop rules have their own record (`stop_checks`).

A result is kept by rule, trigger and directory, so that a pass of one gate cannot hide the failure of another. Only a
result that leaves the gate open is stored. A pass deletes it.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from hookline.config import Rule
from hookline.config.store import digest
from hookline.context import HookContext
from hookline.git import GitError
from hookline.model.answer import RuleResult
from hookline.rules.actions import outcomes, perform
from hookline.rules.matching import RuleMatch, Step, narrows_to, root_of, rules_on
from hookline.storage import JournalError
from hookline.storage.state import GateFailure, Slot
from hookline.system import files

_OPEN_OUTCOMES = ("block", "report", "error", "ask")
"""The worst comes first."""


def edit_steps(context: HookContext, matches: Iterable[RuleMatch]) -> list[Step]:
    return [(match.rule, partial(_edit_step, context, match)) for match in matches]


def _edit_step(context: HookContext, match: RuleMatch) -> RuleResult | None:
    """A rule that is given its files says nothing about the others, so their failures stay."""
    rule, result = match.rule, perform.fire(context, match)
    if rule.say:
        return result
    slot = _slot(context, rule, "edit", match.directory)
    with suppress(JournalError):  # The engine tells the user about the journal.
        earlier = slot.get()
        checks_all = bool(rule.run) and "{files}" not in rule.run
        failing = {} if checks_all or not earlier else earlier["files"]
        failing = {path: content for path, content in failing.items() if path not in match.paths}
        # An edit cannot be blocked. Its failure has a mark, which tells it from a plain remark.
        if result and result.mark:
            text = result.answer.context + result.answer.message
            named = [path for path in match.paths if os.path.basename(path) in text]
            failing |= {path: content_of(path) for path in named or match.paths}
            outcome = "error" if result.mark == "error" else "report"
            slot.set(GateFailure(rule=rule.key, on="edit", place=match.directory, outcome=outcome, files=failing))
        elif earlier and failing:
            earlier["files"] = failing
            slot.set(earlier)
        elif earlier:
            slot.delete()
    return result


def content_of(path: str) -> str:
    return digest(files.read(path) or b"") if os.path.isfile(path) and os.access(path, os.R_OK) else ""


class GateLog:
    """For one event: collects the results of the steps that it is shown, and then stores them."""

    def __init__(self, context: HookContext) -> None:
        self._context = context
        self._results: dict[str, list[RuleResult]] = {}
        """By the key of each rule that had a step."""

    @property
    def has_failures(self) -> bool:
        with suppress(JournalError):
            return bool(self._context.session.gate_failures.items())
        return False

    def watched(self, steps: Iterable[Step]) -> list[Step]:
        return [(rule, partial(self._run, (rule, step))) for rule, step in steps]

    def _run(self, watched: Step) -> RuleResult | None:
        rule, step = watched
        try:
            result = step()
        except Exception as error:
            result = outcomes.fault(self._context, rule, self._context.describe(error))
        self._results.setdefault(rule.key, []).extend([result] if result else [])
        return result

    def store(self, rule: Rule, trigger: str, root: str) -> None:
        slot, results = _slot(self._context, rule, trigger, root), self._results.get(rule.key)
        found = {result.outcome for result in results or () if not _is_caveat(result)}
        with suppress(JournalError):
            if outcome := next((each for each in _OPEN_OUTCOMES if each in found), None):
                slot.set(GateFailure(rule=rule.key, on=trigger, place=root, outcome=outcome, files={}))
            # With no step, the command has nothing for the rule. That ends a block, but not a reported failure.
            elif (earlier := slot.get()) and (results is not None or earlier["outcome"] == "block"):
                slot.delete()

    def store_line(self) -> None:
        """For a command line that may commit or push."""
        context = self._context
        try:
            gates = set(_gates_on_line(context))
        except (GitError, OSError):
            return  # The gates have met the same error, and reported it.
        for trigger, root in gates:
            for rule in rules_on(context.config_at(root), trigger):
                if narrows_to(rule, context) and not rule.say:
                    self.store(rule, trigger, root)
        # The user is asked about a line that cannot be read, because it may be either.
        for trigger in () if gates else ("commit", "push"):
            for rule in rules_on(context.config, trigger):
                if any(result.outcome == "ask" for result in self._results.get(rule.key, ())):
                    self.store(rule, trigger, root_of(context))


def _gates_on_line(context: HookContext) -> Iterator[tuple[str, str]]:
    """Each trigger with its worktree. No check runs for a pull or the like, so it neither fails nor passes."""
    from hookline.effects.git import GitMerge, git_operation
    from hookline.rules.gates import gitlines, merges

    for written in context.analysis.commands:
        for command in gitlines.expansion(written, context.event.cwd):
            operation = git_operation(command)
            if isinstance(operation, GitMerge) and not merges.continues(operation):
                continue
            if trigger := gitlines.trigger_of(command, operation):
                repo = gitlines.tree_of(command, operation)
                yield trigger, repo.root if repo else root_of(context)


def _is_caveat(result: RuleResult) -> bool:
    """A reported failure goes to the user alone. A remark on what a check could not see goes to the model too."""
    return result.outcome == "report" and bool(result.answer.context)


def _slot(context: HookContext, rule: Rule, trigger: str, place: str) -> Slot[GateFailure]:
    return context.session.gate_failures[digest(ascii((rule.key, trigger, place)).encode())[:20]]
