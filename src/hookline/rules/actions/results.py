"""Carrying out a rule, and saying what came of it to the right audience."""

import time
from dataclasses import replace

from hookline.agents import Answer, Firing
from hookline.context import Situation
from hookline.errors import describe
from hookline.rules.matching import Occasion


def fire(situation: Situation, occasion: Occasion) -> Firing | None:
    """None if the rule had nothing to do here."""
    rule, began = occasion.rule, time.perf_counter()
    firing: Firing | None
    try:
        if rule.say:
            firing = Firing(rule.name, Answer(context=rule.say))
        elif rule.run:
            from hookline.rules.actions.run import run

            firing = run(situation, occasion)
        else:
            from hookline.rules.actions.python.call import call

            firing = call(situation, occasion)
    except Exception as error:
        firing = fault(situation, occasion, describe(error))
    return firing and firing._replace(ms=(time.perf_counter() - began) * 1000)


def failed(occasion: Occasion, reason: str) -> Firing:
    rule, trigger = occasion.rule, occasion.trigger
    if trigger == "worktree":
        return Firing(rule.name, Answer(context="" if rule.mode else reason, message=reason), "report")
    if not rule.holds(trigger):
        return Firing(rule.name, Answer(message=reason), "report")
    if trigger == "edit":
        # The edit is done, so there is nothing to block, and under Codex a block would hide the tool's own output.
        return Firing(rule.name, Answer(context=reason), "say")
    return Firing(rule.name, Answer("block", reason))


def fault(situation: Situation, occasion: Occasion, cause: str) -> Firing:
    """The rule could not run. One that only reports holds nobody for that, either."""
    firing = situation.fault(occasion.rule.name, f'rule "{occasion.rule.name}" could not run: {cause}')
    if occasion.rule.mode == "report" and firing.answer.reason:
        return firing._replace(answer=replace(firing.answer, decision="pass", reason="", message=firing.answer.reason))
    return firing


def seconds_for(situation: Situation, occasion: Occasion) -> float:
    return round(max(0.1, min(occasion.rule.seconds(occasion.trigger), situation.seconds_left)), 1)
