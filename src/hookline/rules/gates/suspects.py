"""Whether a stop rule's failure may come from somebody else's work. The agent is then sent back only once."""

import os
import re

from hookline.context import HookContext
from hookline.rules.gates.budget import looks_at_reply
from hookline.rules.gates.session_work import mark_of
from hookline.rules.gates.stop_checks import Check, run_slot
from hookline.rules.matching import listed


def doubt_about(context: HookContext, check: Check, failure: str) -> str:
    """What to tell the model, or "" if the failure is taken to be its own."""
    notes, directory = [], check.match.directory
    if unsure := check.unsure:
        notes.append(
            f"The change to {listed([each.path for each in unsure], directory)} may not be yours ({unsure[0].doubt}). "
            "If you did not make it, leave it alone, say so and finish."
        )
    if theirs := _others_files(context, check, failure):
        notes.append(
            f"Another session is changing {listed(theirs, directory)}. Those files are not yours to fix: leave them "
            "alone, and if the failure comes from them, say so and finish."
        )
    if foreign := _foreign_files(context, check, failure):
        notes.append(
            f"The failure may not be yours: the user or git has changed {listed(foreign, directory)}. "
            "If it comes from there, and fixing it is not your task, say so and finish."
        )
    elif not notes and not check.new and check.is_merged_since(check.last["passed_at"]):
        notes.append(
            "Your work had passed before the merge, so the failure may not be yours. If not, say so and finish."
        )
    return "\n\n".join(notes)


def seen_by_pass(check: Check) -> list[str]:
    """The marks of the other sessions' files that a passing run has found to be good."""
    if check.rule.require_change or "{files}" in check.rule.run:
        return []
    return [mark_of(each.path, each.content) for files in check.work.others.values() for each in files]


def _others_files(context: HookContext, check: Check, failure: str) -> list[str]:
    """A file is no suspect if the rule has passed with it, or if the failure is plainly about other files."""
    match, unproven = check.match, set()
    for session, files in check.work.others.items():
        their_run = run_slot(context, match, session).get()
        passed = {*check.last["passed"], *(their_run["passed"] if their_run else ())}
        unproven |= {each.path for each in files if mark_of(each.path, each.content) not in passed}
    words = _words_of(check, failure)
    if named := [path for path in unproven if os.path.basename(path) in words]:
        return sorted(named)
    if "{files}" in check.rule.run or looks_at_reply(context, match):
        return sorted(unproven.intersection(match.paths))
    if any(os.path.basename(path) in words for path in check.work.files):
        return []
    return sorted(filter(match.covers, unproven))


def _foreign_files(context: HookContext, check: Check, failure: str) -> list[str]:
    """What the user or git has changed since the last pass, unless the failure points at the session's new work."""
    match, words = check.match, _words_of(check, failure)
    if looks_at_reply(context, match) and not match.rule.paths:
        return []
    if any(os.path.basename(each.path) in words for each in check.new):
        return []
    since = check.last["passed_at"] or min((each.time for each in check.work.files.values()), default=context.time)
    foreign = check.work.changed_by_others(since)
    if "{files}" in check.rule.run:
        foreign = [path for path in foreign if path in match.paths]
    named = [path for path in foreign if os.path.basename(path) in words]
    if any(match.covers(each.path) for each in check.new):
        # The session's new source is the likelier cause, also of a failure in a test that the user has just written.
        return list(filter(match.covers, named))
    return named or foreign


def _words_of(check: Check, failure: str) -> set[str]:
    output = failure.replace(check.rule.run.strip(), "", 1)
    return set(re.findall(r"[\w.-]*\w", output))
