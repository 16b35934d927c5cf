"""Carrying out a rule, and saying what came of it to the right audience."""

import time
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

from hookline.config import Rule
from hookline.context import HookContext
from hookline.model.answer import Answer, RuleResult
from hookline.rules.matching import RuleMatch, Step


def steps(context: HookContext, matches: Iterable[RuleMatch]) -> list[Step]:
    return [(match.rule, partial(fire, context, match)) for match in matches]


def fire(context: HookContext, match: RuleMatch) -> RuleResult | None:
    """None if the rule had nothing to do here."""
    rule, began = match.rule, time.perf_counter()
    result: RuleResult | None
    try:
        if rule.say:
            result = RuleResult(rule.name, Answer(context=rule.say))
        elif rule.run:
            from hookline.rules.actions.run import run

            result = run(context, match)
        else:
            from hookline.rules.actions.python.call import call

            result = call(context, match)
    except Exception as error:
        result = fault(context, rule, context.describe(error))
    return result and result._replace(ms=(time.perf_counter() - began) * 1000)


def failed(match: RuleMatch, reason: str) -> RuleResult:
    rule, trigger = match.rule, match.trigger
    if trigger == "worktree":
        return RuleResult(rule.name, Answer(context="" if rule.mode else reason, message=reason), "report")
    if not rule.blocks(trigger):
        return RuleResult(rule.name, Answer(message=reason), "report")
    if trigger == "edit":
        # The edit is done, so there is nothing to block, and some agents would then hide the tool's own output.
        return RuleResult(rule.name, Answer(context=reason), "say")
    return RuleResult(rule.name, Answer("block", reason))


def fault(context: HookContext, rule: Rule, cause: str) -> RuleResult:
    """The rule could not run. A rule that only reports does not block for that, either."""
    result = context.fault(rule.name, f'rule "{rule.name}" could not run: {cause}')
    if rule.mode == "report" and result.answer.reason:
        return result._replace(answer=replace(result.answer, decision="pass", reason="", message=result.answer.reason))
    return result


def seconds_for(context: HookContext, match: RuleMatch) -> float:
    return round(max(0.1, min(match.rule.seconds(match.trigger), context.seconds_left)), 1)
