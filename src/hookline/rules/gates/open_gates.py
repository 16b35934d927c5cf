"""The gates that a session has left unchecked or failing, for `hookline status`. No rule is run for this."""

import os
from collections.abc import Iterator
from typing import Literal, NamedTuple

from hookline.context import HookContext
from hookline.rules.gates import stop_checks
from hookline.rules.gates.gate_log import content_of
from hookline.rules.gates.session_work import OwnWork
from hookline.rules.gates.stop_checks import Check, Worksite
from hookline.rules.matching import listed, rules_on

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
            gaps += filter(None, (stop_checks.gone_gap(context, site, rule) for rule in site.rules))
            continue
        work = OwnWork(context, site.places)
        gaps += stop_checks.left_gaps(context, site, work)
        found += filter(None, (_of_check(context, site, check) for check in stop_checks.checks_in(context, site, work)))
    found += (OpenGate(gap.rule.name, "stop", "unchecked", gap.why) for gap in gaps)
    return found + list(_other_gates(context))


def _of_check(context: HookContext, site: Worksite, check: Check) -> OpenGate | None:
    name, match = check.rule.name, check.match
    where = "" if match.directory == context.event.cwd else f" in {match.directory}"
    if check.has_unseen_work:
        files = [each.path for each in check.new] or match.paths or list(check.work.files)
        paused = "it is paused, and " if name in site.config.paused else "it "
        return OpenGate(name, "stop", "unchecked", f"{paused}has not run on {listed(files, match.directory)}{where}")
    if not check.has_failed:
        return None
    if check.last["result"] == "error":
        return OpenGate(name, "stop", "unchecked", f"it could not run{where}")
    return OpenGate(name, "stop", "failing", f"its last run{where} failed")


def _other_gates(context: HookContext) -> Iterator[OpenGate]:
    """Those on an edit, a commit, a push, or an agent's own event for finishing."""
    failures = [failure for _, failure in context.session.gate_failures.items() if os.path.isdir(failure["place"])]
    for failure in sorted(failures, key=lambda each: (each["rule"], each["on"])):
        rules = rules_on(context.config_at(failure["place"]), failure["on"])
        rule = next((rule for rule in rules if rule.key == failure["rule"]), None)
        # A file that was since reverted or removed no longer has the content that failed.
        files = [path for path, content in failure["files"].items() if content_of(path) == content]
        if rule and (files or not failure["files"]):
            why = _ENDINGS[failure["outcome"]] + (f" ({listed(files, failure['place'])})" if files else "")
            has_failed = failure["outcome"] in ("block", "report")
            yield OpenGate(rule.name, failure["on"], "failing" if has_failed else "unchecked", why)
