"""What an agent would do with any hook: which it loads, which match, how it runs them and reads their replies.

This module holds the part that needs no settings and starts no process: `events` builds what a hook is sent, and
`outcome` says what its reply does. `layers`, `matching` and `running` are the rest.
"""

from hookline.agents.hookjson.simulator import events
from hookline.agents.hookjson.simulator.replies import merge, outcome, read_reply
from hookline.agents.outcomes import Outcome, Problem, Reply

__all__ = ["Outcome", "Problem", "Reply", "events", "merge", "outcome", "read_reply"]
