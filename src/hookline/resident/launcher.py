"""The launcher script, filled in for this machine."""

import os
import re
import shlex
import shutil
import sys

import hookline
from hookline.agents import AGENTS, Agent
from hookline.agents.base import Output
from hookline.context import VARIABLES
from hookline.errors import HooklineError
from hookline.model.answer import Answer
from hookline.model.event import EventKind, EventSpec, HookEvent
from hookline.system.places import LAUNCHER, Places

PACKAGE = os.path.dirname(hookline.__file__)
_WARNINGS = {
    **dict.fromkeys(
        (EventKind.SESSION_START, EventKind.PROMPT, EventKind.BEFORE_TOOL, EventKind.STOP),
        "its guard and rules are off",
    ),
    EventKind.AFTER_TOOL: "this call's output was not checked for secrets",
}


def script(places: Places) -> bytes:
    # The system's own bash comes first: one that is on PATH today may be gone tomorrow.
    bash = shutil.which("bash", path="/bin:/usr/bin") or shutil.which("bash")
    if not bash:
        raise HooklineError("hookline needs bash, and there is none on PATH.")
    paths = {"PYTHON": sys.executable, "STATE": places.state, "CONFIG": places.config, "PACKAGE": PACKAGE}
    values = {name: shlex.quote(path) for name, path in paths.items()}
    values |= {"BASH": bash, "VARIABLES": " ".join(f'"{name}=${{{name}-}}"' for name in VARIABLES)}
    values["FALLBACKS"] = _fallbacks(places)
    with open(f"{PACKAGE}/resident/launcher.bash", encoding="utf-8") as template:
        return os.fsencode(re.sub(r"(?:# )?@([A-Z]+)@", lambda found: values[found[1]], template.read()))


def interpreter(installed: bytes) -> str:
    """The Python that an installed launcher starts."""
    found = re.search(r"(?m)^hl_python=(.*?) hl_config=", os.fsdecode(installed))
    return "".join(shlex.split(found[1])) if found else ""


def _fallbacks(places: Places) -> str:
    """The branches of a `case`, for when Python cannot run. Events with the same answer share a branch."""
    fix = (
        "Install it again and run hookline init. "
        f"To do without it, delete ~/{LAUNCHER}. If it crashed, see {places.crash_log}."
    )
    patterns_by_code: dict[str, list[str]] = {}
    for agent in AGENTS.values():
        for spec in agent.events.values():
            if spec.kind in _WARNINGS:
                warning = f"hookline could not run, so {_WARNINGS[spec.kind]}. {fix}"
                pattern = shlex.quote(f"{agent.name} {spec.name}")
                patterns_by_code.setdefault(_fallback(agent, spec, warning), []).append(pattern)
    return "\n".join(f"  {'|'.join(patterns)}) {code} ;;" for code, patterns in patterns_by_code.items())


def _fallback(agent: Agent, spec: EventSpec, warning: str) -> str:
    """Warn the user. If the agent can, it also asks before a call that changes files."""
    event = HookEvent(agent=agent.name, spec=spec, cwd="/")
    warn = _as_bash(agent.render(event, Answer(message=warning)))
    changing_call = agent.installer().changing_call
    if not (spec.can_ask and changing_call):
        return warn
    ask = _as_bash(agent.render(event, Answer("ask", reason=warning, message=warning)))
    # Bash 3.2 and later versions agree on a regular expression only if it is in a variable.
    return f"hl_call={shlex.quote(changing_call)}; if [[ $hl_payload =~ $hl_call ]]; then {ask}; else {warn}; fi"


def _as_bash(output: Output) -> str:
    text = shlex.quote(output.text)
    return f"printf '%s\\n' {text} >&4; exit {output.status}" if output.status else f"printf %s {text}"
