"""Requests to a host's API that destroy something which holds data. One record, or a server on this machine, passes."""

import re
from collections.abc import Iterator

from hookline.guard.context import GuardContext
from hookline.guard.model import Harm, Risk
from hookline.shell import ShellCommand

DESTROYS = Harm(
    "infrastructure.web-api",
    "ask",
    "ask a host's API to destroy what it holds: {what}",
    "Show the user what it would remove, and let them decide.",
)
_HOLDERS = (
    r"(?:database|db|volume|disk|bucket|cluster|project|app|application|service|environment|instance|server|droplet|"
    r"machine|namespace|stack|snapshot|backup|table|collection|index|indexe|indice|zone|domain|site|repo|repository|"
    r"repositorie|organization|org|workspace|tenant|branche|branch)s?"
)
_DELETE_METHOD = r"(?i)(?:^|\s)(?:-[a-z]*X\s*|--request[ =]|--method[ =])?DELETE(?:\s|$)"
_HOLDER_URL = rf"(?i)/{_HOLDERS}(?:/[^/?#]+)?/?(?=[?#]|$)"
_VERBS = "(?:delete|destroy|drop|wipe|purge)"
_MUTATION = rf"(?i)\b(?:{_HOLDERS}(?:instance)?_?{_VERBS}|{_VERBS}_?{_HOLDERS})(?=\s*\()"
_LOCAL = r"(?i)(?:\w+://)?(?:[^/@]*@)?(?:localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|[\w.-]+\.localhost|(?=:\d))(?:[:/]|$)"


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if command.program == "gh" and command.args[:2] != ("api", "graphql"):
        return
    plain_words = [arg for arg in command.args if " " not in arg]
    addresses = [word for word in plain_words if "/" in word and not word.startswith(("/", "-", "@", "."))]
    if not command.remote and any(re.match(_LOCAL, address) for address in addresses):
        return
    text = " ".join([*command.args, command.stdin or ""])
    if "mutation" in text and (found := re.search(_MUTATION, text)):
        yield DESTROYS.risk(what=found[0])
    elif re.search(_DELETE_METHOD, " ".join(plain_words)):
        for found in filter(None, (re.search(_HOLDER_URL, address) for address in addresses)):
            yield DESTROYS.risk(what=found[0])
