"""The gate on finishing. It runs the checks that are due (see `stop_checks`), and says who should hear of a failure.

A stop is recorded as a pass only if every check has passed on the session's work as it is now. So a check that is put
off, paused, or cannot reach the work any more has a result too.
"""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from hookline.config import Rule
from hookline.config.store import digest
from hookline.context import HookContext
from hookline.history import changes, running
from hookline.history.calls import key_of
from hookline.history.store import store_beside
from hookline.model.answer import Answer, RuleResult
from hookline.rules.actions import outcomes, perform
from hookline.rules.gates import stop_checks, suspects
from hookline.rules.gates.budget import looks_at_reply, within_budget
from hookline.rules.gates.session_work import OwnWork
from hookline.rules.gates.stop_checks import Check, Gap, Worksite
from hookline.rules.matching import RuleMatch, Step, listed
from hookline.storage import JournalError


class StopGate:
    def __init__(self, context: HookContext, approval_code: str) -> None:
        """With an `approval_code`, the agent has stopped so that the user can type it."""
        self._context, self._approval_code = context, approval_code
        self._is_put_off = bool(approval_code) or context.event.subagents_running
        self._work: dict[str, OwnWork] = {}
        self._sites: list[Worksite] = []
        self._writes_seen = 0
        self._passed: list[tuple[Worksite, RuleMatch, str]] = []
        """The checks that have passed at this stop, each with the digest of what it saw."""

    def steps(self) -> Iterator[Step]:
        context = self._context
        try:
            self._sites = stop_checks.sites(context)
        except JournalError:
            if stop_checks.stop_rules(context.config):
                raise
            return
        if self._sites:
            stop_checks.runs_began(context)
        yield from self._gap_steps(stop_checks.history_gaps(context))
        for site in self._sites:
            try:
                yield from list(self._steps_in(site))
            except Exception as error:  # The other worktrees are still checked.
                yield from outcomes.fault_steps(context, site.rules, context.describe(error))

    def repeats(self) -> Iterator[Step]:
        """A later rule, such as a formatter, may have changed what an earlier one has passed."""
        for site, match, seen in list(self._passed):
            if Check(self._context, match, self._work[site.root]).digest != seen:
                yield match.rule, partial(self._step, site, match)

    def finish(self) -> None:
        """No rule has sent the agent back."""
        if self._sites and not self._is_put_off:
            with suppress(JournalError):  # The engine tells the user about the journal.
                self._context.session.last_stop.set(self._context.time)

    def _steps_in(self, site: Worksite) -> Iterator[Step]:
        context = self._context
        if site.places and not os.path.isdir(site.root):
            yield from ((rule, partial(self._gone_step, site, rule)) for rule in site.rules)
            return
        work = self._work[site.root] = OwnWork(context, site.places)
        yield from self._gap_steps(stop_checks.left_gaps(context, site, work))
        for check in stop_checks.checks_in(context, site, work):
            yield check.rule, partial(self._step, site, check.match)

    def _gone_step(self, site: Worksite, rule: Rule) -> RuleResult | None:
        """This comes after the rule's other steps, which may check the same work where it was merged."""
        gap = stop_checks.gone_gap(self._context, site, rule)
        return gap and self._tell_once(gap)

    def _gap_steps(self, gaps: Iterator[Gap]) -> Iterator[Step]:
        return ((gap.rule, partial(self._tell_once, gap)) for gap in gaps)

    def _tell_once(self, gap: Gap) -> RuleResult:
        """Later stops are silent about it, but they are not recorded as passes."""
        rule, why, version = gap
        is_news = self._context.first_time(f"unchecked:{digest(ascii((rule.key, why, version)).encode())[:20]}")
        return _report(rule, f'hookline: rule "{rule.name}" has not passed: {why}.' if is_news else "")

    def _step(self, site: Worksite, match: RuleMatch) -> RuleResult | None:
        check, rule = Check(self._context, match, self._work[site.root]), match.rule
        is_due = check.is_due
        if not (is_due or check.has_failed):
            if check.last["result"] == "passed":
                self._passed.append((site, match, check.digest))
            return None
        if rule.name in site.config.paused:
            return self._tell_once(Gap(rule, "it is paused", check.digest))
        if self._approval_code:
            return _report(rule, f"{match.title} waits for your answer. The code to type is {self._approval_code}.")
        if self._is_put_off:
            return _report(rule, "")  # The agent is woken when its subagents end.
        if is_due:
            return self._run(site, check)
        return self._after_failure(site, check)

    def _after_failure(self, site: Worksite, check: Check) -> RuleResult | None:
        """The agent was allowed to stop, and has changed nothing since. So it is not sent back."""
        rule = check.rule
        if rule.require_change:
            return self._run(site, check) if check.is_recorded() else _report(rule, "")
        if check.work.is_quiet_since(check.last["time"]):
            return _report(rule, f"{check.match.title} failed at its last run, and nothing has changed since.")
        return self._run(site, check, may_block=False)

    def _run(self, site: Worksite, check: Check, may_block: bool = True) -> RuleResult | None:
        context, match = self._context, check.match
        if not may_block:
            match = match._replace(rule=match.rule._replace(mode="report"))
        result = _require(check) if match.rule.require_change else perform.fire(context, match)
        if self._rules_have_written():
            self._work[site.root] = OwnWork(context, site.places)
        # What the rule itself has made of the files is part of what it has seen.
        seen = Check(context, check.match, self._work[site.root])
        if result and result.outcome == "block":
            result = self._within_budget(check, result)
        has_passed = not result or result.outcome not in ("block", "report", "error")
        seen.store(result, suspects.seen_by_pass(seen) if has_passed else ())
        if has_passed:
            self._passed.append((site, match, seen.digest))
        return result

    def _rules_have_written(self) -> bool:
        """Whether files have changed while a rule ran, since this was last asked."""
        context, store = self._context, store_beside(self._context.journal.path)
        if not store.exists:
            return False
        with store.transaction() as db:
            call = running.call_id(db, context.event.session, key_of(context))
            before, self._writes_seen = self._writes_seen, len(changes.of_call(db, call)) if call else 0
        return self._writes_seen != before

    def _within_budget(self, check: Check, result: RuleResult) -> RuleResult | None:
        context, rule = self._context, check.rule
        if doubt := "" if rule.require_change else suspects.doubt_about(context, check, result.answer.reason):
            result = result._replace(answer=result.answer | Answer("block", doubt))
            rule = rule._replace(max_blocks=min(rule.max_blocks, 1))
        marks = sorted(each.mark for work in self._work.values() for each in work.files.values())
        reply = context.event.reply if looks_at_reply(context, check.match) else ""
        return within_budget(context, rule, digest(ascii((marks, reply)).encode()), lambda: result)


def _require(check: Check) -> RuleResult:
    match, rule = check.match, check.rule
    if check.is_recorded():
        return RuleResult(rule.name, Answer())
    records = " or ".join(rule.require_change)
    if unsure := check.unsure:
        files = listed([each.path for each in unsure], match.directory)
        doubt = f"{files} may be this session's work ({unsure[0].doubt})"
        return _report(rule, f"{match.title}: {doubt}, and it has not changed {records}.")
    files = listed([each.path for each in check.unrecorded if check.is_surely_new(each)], match.directory)
    reason = f"{match.title}: this session changed {files}, and not {records}."
    if rule.blocks("stop"):
        reason += " Record those changes there. Record only those: never work that you did not do yourself."
    return outcomes.failed(match, reason)


def _report(rule: Rule, message: str) -> RuleResult:
    return RuleResult(rule.name, Answer(message=message), "report")
