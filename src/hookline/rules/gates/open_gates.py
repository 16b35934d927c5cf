"""The gates that a session has left unchecked or failing, for `hookline status`. No rule is run for this."""

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from hookline.agents.base import spec_of
from hookline.config import Rule
from hookline.context import HookContext
from hookline.model.event import EventKind
from hookline.rules.gates import stop_checks
from hookline.rules.gates.session_work import OwnWork
from hookline.rules.gates.stop_checks import Check, Worksite
from hookline.rules.matching import listed

_ENDINGS = {
    "block": "it blocked, and has not passed since",
    "report": "it did not pass, and did not block",
    "error": "it could not run",
    "ask": "it could not decide, and asked",
}


class OpenGate(NamedTuple):
    rule: str
    on: str
    state: Literal["unchecked", "failing"]
    why: str


def open_gates(context: HookContext) -> list[OpenGate]:
    """The context is that of a stop of the session."""
    found: list[OpenGate] = []
    gaps = list(stop_checks.history_gaps(context))
    for site in stop_checks.sites(context):
        if not os.path.isdir(site.root):
            gaps += stop_checks.gone_gaps(context, site)
            continue
        work = OwnWork(context, site.places)
        gaps += stop_checks.left_gaps(context, site, work)
        found += filter(None, (_of_check(context, site, check) for check in stop_checks.checks_in(context, site, work)))
    found += (OpenGate(gap.rule.name, "stop", "unchecked", gap.why) for gap in gaps)
    return found + [gate for rule in context.config.rules for gate in _from_journal(context, rule)]


def _of_check(context: HookContext, site: Worksite, check: Check) -> OpenGate | None:
    name, match = check.rule.name, check.match
    where = "" if match.directory == context.event.cwd else f" in {match.directory}"
    if check.has_unseen_work:
        files = [each.path for each in check.new] or match.paths
        paused = "it is paused, and " if name in site.config.paused else "it "
        return OpenGate(name, "stop", "unchecked", f"{paused}has not run on {listed(files, match.directory)}{where}")
    if not check.has_failed:
        return None
    if check.last["result"] == "error":
        return OpenGate(name, "stop", "unchecked", f"it could not run{where}")
    return OpenGate(name, "stop", "failing", f"its last run{where} failed")


def _from_journal(context: HookContext, rule: Rule) -> Iterator[OpenGate]:
    """The last result of a rule on a commit, on a push, or on an agent's own event for finishing."""
    triggers = [name for name in rule.on if name in ("commit", "push") or spec_of(context.agent, name).block_resumes]
    if not triggers:
        return
    sql = """
        SELECT id, event, firings.outcome FROM events JOIN firings USING (uid)
        WHERE session = ? AND rule = ? ORDER BY id DESC
    """
    rows = [
        row
        for row in context.journal.query(sql, context.event.session, rule.name)
        if row["event"] in triggers or spec_of(context.agent, row["event"]).kind is EventKind.BEFORE_TOOL
    ]
    # A rule with `dir` has several results for one event.
    last = [row["outcome"] for row in rows if row["id"] == rows[0]["id"] and row["outcome"] in _ENDINGS]
    if last and not (last[0] == "block" and _went_through(context, triggers, rows[0]["id"])):
        state: Literal["unchecked", "failing"] = "failing" if last[0] in ("block", "report") else "unchecked"
        yield OpenGate(rule.name, ", ".join(triggers), state, _ENDINGS[last[0]])


def _went_through(context: HookContext, triggers: list[str], after: int) -> bool:
    """Whether a later commit or push has run. The rule would have blocked it, so it had no files for the rule."""
    sql = "SELECT 1 FROM events WHERE session = ? AND id > ? AND outcome = 'ok' AND subject GLOB ?"
    return any(context.journal.query(sql, context.event.session, after, f"*git *{name}*") for name in triggers)
