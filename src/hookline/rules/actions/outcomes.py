"""What came of a rule, said to the right audience."""

from dataclasses import replace
from functools import partial

from hookline.config import Rule
from hookline.context import HookContext
from hookline.model.answer import Answer, RuleResult
from hookline.rules.matching import RuleMatch, Step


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


def fault_steps(context: HookContext, rules: list[Rule], cause: str) -> list[Step]:
    return [(rule, partial(fault, context, rule, cause)) for rule in rules]


def seconds_for(context: HookContext, match: RuleMatch) -> float:
    return round(max(0.1, min(match.rule.seconds(match.trigger), context.seconds_left)), 1)
