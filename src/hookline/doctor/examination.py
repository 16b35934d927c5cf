"""Read every hook that an agent would load in a directory, and check it. Nothing is executed."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hookline import install
from hookline.agents.hookjson.agents import JSON_AGENTS, json_simulator
from hookline.agents.hookjson.simulator import layers, running
from hookline.agents.hookjson.simulator.layers import settings_env
from hookline.agents.hookjson.simulator.settings import Source
from hookline.agents.site import Site
from hookline.doctor import fixes
from hookline.doctor.analysis import programs
from hookline.doctor.analysis.reader import Setting
from hookline.doctor.checks import entries, habits, inputs, launch, placement, replies, sessions, together
from hookline.doctor.findings import Finding
from hookline.doctor.hook import Hook
from hookline.system import files
from hookline.system.places import Places

SEVERITIES = ("error", "warning", "note")
_OF_ONE_HOOK = (*launch.CHECKS, *inputs.CHECKS, *replies.CHECKS, *sessions.CHECKS, *habits.CHECKS)
# A script that serves several events has branches for each, so these count only if they are true for all.
_DEPEND_ON_THE_EVENT = ("unknown-field", "never-true", "unknown-variable")
_DEPEND_ON_THE_BRANCH = r"output-\w+|cannot-block|unheard|stop-loop|exit-1"


class Examination(NamedTuple):
    sources: list[Source]
    findings: list[Finding]


def examine(site: Site, places: Places, agents: Sequence[str] = tuple(JSON_AGENTS)) -> Examination:
    sources: list[Source] = []
    findings: list[Finding] = []
    for agent in agents:
        loaded = json_simulator(agent).sources(site) + _plugin_in_progress(agent, site)
        sources += loaded
        for each in _of_agent(agent, site, loaded):
            findings.append(each._replace(agent=agent, edit=fixes.possible(each.edit, site)))
    for fault in install.faults(places, site.directory):
        findings.append(Finding(fault.code, fault.severity, fault.file, 1, fault.message, fault.mend))
    return Examination(sources, tidy(findings))


def tidy(findings: Sequence[Finding]) -> list[Finding]:
    """Each fault once, the gravest first, less those that a comment waives."""
    unique: dict[object, Finding] = {}
    for each in sorted(findings, key=lambda each: (SEVERITIES.index(each.severity), each.file, each.line)):
        unique.setdefault((each.code, each.file, each.line, each.message, each.edit), each)
    return [each for each in unique.values() if not _waived(each)]


def _waived(found: Finding) -> bool:
    """`# hookline: ignore CODE`, on the finding's line or alone on the one before."""
    readable = os.path.isfile(found.file) and os.access(found.file, os.R_OK)
    lines = ["", *(files.read(found.file) or b"").decode(errors="replace").split("\n")] if readable else []
    comment = rf"(?:#|//)\s*hookline: ignore [\w, -]*(?<![\w-]){found.code}(?![\w-])"
    before, own = [*lines[found.line - 1 : found.line + 1], "", ""][:2]
    return bool(re.search(comment, own) or re.match(rf"\s*{comment}", before))


def _plugin_in_progress(agent: str, site: Site) -> list[Source]:
    """The directory may be a plugin's own repository."""
    is_plugin = os.path.isdir(f"{site.directory}/.{agent}-plugin")
    return layers.plugin_sources(json_simulator(agent).traits, site.directory) if is_plugin else []


def _of_agent(agent: str, site: Site, sources: list[Source]) -> Iterator[Finding]:
    yield from placement.check(agent, site, sources)
    hooks, given = [], settings_env(sources)
    for handler in (handler for source in sources for handler in source.handlers):
        if handler.event not in handler.agent.events or install.is_own(handler.command):
            continue
        takes_long = False
        if handler.command:
            env = running.environment(handler, running.Stage(site.directory, given), "", "")
            hooks.append(Hook(Setting(handler, site, env)))
            takes_long = bool(hooks[-1].running(f"{programs.SLOW}|{programs.CHECKER}"))
        yield from (each._replace(event=handler.event) for each in entries.check(handler, takes_long))
    found = {hook: [each for check in _OF_ONE_HOOK for each in check(hook)] for hook in hooks}
    for hook, own in found.items():
        yield from (each._replace(event=hook.event) for each in own if _holds_for_all(each, hook, found))
    yield from together.check(site, hooks)


def _holds_for_all(one: Finding, hook: Hook, found: dict[Hook, list[Finding]]) -> bool:
    dispatches = hook.mentions("hook_event_name") and (hook.sketch.partial or one.file.endswith(("js", "ts")))
    if not (one.code in _DEPEND_ON_THE_EVENT or (re.fullmatch(_DEPEND_ON_THE_BRANCH, one.code) and dispatches)):
        return True
    sharing = (own for other, own in found.items() if one.file in other.sketch.scripts)
    return all(
        any((each.code, each.file, each.line) == (one.code, one.file, one.line) for each in own) for own in sharing
    )
