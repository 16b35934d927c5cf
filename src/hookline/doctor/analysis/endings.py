"""The replies that a hook can give: for each branch that says something or exits, what follows for certain."""

import re
from typing import NamedTuple

from hookline.agents.hookjson.simulator.schema import UNKNOWN
from hookline.agents.outcomes import Reply
from hookline.doctor.analysis import values
from hookline.doctor.analysis.steps import ERR, OUT, Arm, At, Exit, Leave, Say, Sketch, exclusive


class Ending(NamedTuple):
    at: At
    """Of the branch's last step."""
    says: list[Say]
    status: int | None
    """None where it depends on more than this branch."""

    def text(self, stream: str) -> str:
        return "".join(say.text for say in self.says if say.to == stream and not say.by)

    @property
    def own(self) -> list[Say]:
        """What the hook's code says in this very branch, and in the functions that it calls."""
        return [say for say in self.says if say.at.arms == self.at.arms and not say.by]

    @property
    def reply(self) -> Reply:
        """With a stand-in for each unknown piece. A JSON value that is wholly unknown becomes a string."""
        stdout = self.text(OUT)
        if stdout.lstrip().startswith("{"):
            stdout = re.sub(r'"(?:[^"\\]|\\.)*"|(⟦[^⟧]*⟧)', lambda f: f'"{UNKNOWN}"' if f[1] else f[0], stdout)
        stderr = "".join(say.text for say in self.says if say.to == ERR)
        return Reply(self.status or 0, re.sub(values.MARKER, UNKNOWN, stdout), re.sub(values.MARKER, UNKNOWN, stderr))


def endings(sketch: Sketch) -> list[Ending]:
    steps = [
        step
        for step in sketch.steps
        if isinstance(step, Exit | Leave) or (isinstance(step, Say) and step.to in (OUT, ERR))
    ]
    branches = dict.fromkeys([*(step.at.arms for step in steps), ()])
    return [ending for arms in branches if (ending := _follow(steps, arms))]


def _follow(steps: list[Say | Exit | Leave], arms: tuple[Arm, ...]) -> Ending | None:
    """None if the branch is never reached."""
    taken, branch = set(arms), At("", 0, arms)
    says: list[Say] = []
    left: set[int] = set()
    last: At | None = None
    status: int | None = 0
    for step in steps:
        if left.intersection(step.at.scopes) or exclusive(step.at, branch):
            continue
        if not taken.issuperset(step.at.arms):
            # A later branch may depend on this one through a flag, so from there on nothing is certain.
            decides = isinstance(step, Exit) or (isinstance(step, Say) and step.to == OUT and "{" in step.text)
            if last and arms and decides and not any(arm.test == "except" for arm in step.at.arms):
                status = None
                break
            continue
        if step.at.arms == arms and not (last and isinstance(step, Leave)):
            last = step.at
        if isinstance(step, Say):
            says.append(step)
        elif isinstance(step, Leave):
            left.add(step.scope)
        else:
            status = step.status
            break
    if last or not arms:
        return Ending(last or (steps[-1].at._replace(arms=()) if steps else branch), says, status)
    return None
