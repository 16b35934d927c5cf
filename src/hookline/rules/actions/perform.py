"""Carrying out a rule."""

import time
from collections.abc import Iterable
from functools import partial

from hookline.context import HookContext
from hookline.model.answer import Answer, RuleResult
from hookline.rules.actions import outcomes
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
            result = _run(context, match)
        else:
            from hookline.rules.actions.python.call import call

            result = call(context, match)
    except Exception as error:
        result = outcomes.fault(context, rule, context.describe(error))
    return result and result._replace(ms=(time.perf_counter() - began) * 1000)


def _run(context: HookContext, match: RuleMatch) -> RuleResult | None:
    from hookline.rules.actions.absent import absent_script
    from hookline.rules.actions.run import run

    result = run(context, match)
    # Afterwards, because the command may make its own script. Also after a pass: `./check | tee log` hides the error.
    if result and (script := absent_script(context, match)):
        cause = f"this branch does not have {script}. Merge the branch that has it, or pause the rule."
        return outcomes.fault(context, match.rule, cause)
    return result
