"""Any agent's simulator, reached by the agent's name. `try`, the demo and the pytest fixture come in here.

`events` builds what a hook is sent, and `outcome` says what its reply does.
"""

from hookline.agents.inspectors import simulator_of
from hookline.agents.outcomes import Outcome, Problem, Reply
from hookline.simulate import events

__all__ = ["Outcome", "Problem", "Reply", "events", "outcome"]


def outcome(agent: str, event: str, *replies: Reply | tuple[int, str, str]) -> Outcome:
    """What the agent does when its hooks reply so: each with an exit status, stdout and stderr."""
    return simulator_of(agent).outcome(event, [Reply(*reply) for reply in replies])
