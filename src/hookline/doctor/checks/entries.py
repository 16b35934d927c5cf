"""One entry of a settings file: its matcher, its `if` and its other options."""

import json
import re
from collections.abc import Iterator
from difflib import get_close_matches

from hookline.agents.hookjson.agents import JSON_AGENTS
from hookline.agents.hookjson.simulator import matching
from hookline.agents.hookjson.simulator.located import Pointer
from hookline.agents.hookjson.simulator.settings import Handler
from hookline.doctor.findings import Edit, Finding, finding

_KEYS = {
    # `powershell` is for Copilot CLI, which reads these settings too.
    "claude": "type command args shell async asyncRewake onFailure if timeout statusMessage once url headers "
    "allowedEnvVars server tool input prompt model continueOnBlock rewakeMessage rewakeSummary powershell",
    "codex": "type command commandWindows command_windows timeout async statusMessage additionalContextLimit onFailure "
    "server tool input prompt",
}
_FOR_PEOPLE = r"(?i)[_$#/].*|x-.*|description|name|id|comments?|notes?|label|title|source|version"
_FORMER_TOOLS = "MultiEdit LS NotebookRead TodoRead BashOutput KillShell KillBash SlashCommand Task"
# Sets that grow with each release, so a stranger is a fault only if nothing else in the matcher is known.
_USUAL_VALUES = {
    "notification_type": "permission_prompt idle_prompt auth_success elicitation_dialog elicitation_url_dialog "
    "elicitation_complete elicitation_response agent_needs_input agent_completed plugin_notification "
    "quota_auto_resume_fired quota_auto_resume_stale quota_auto_resume_disabled",
    "error": "rate_limit overloaded authentication_failed oauth_org_not_allowed account_on_hold billing_error "
    "invalid_request model_not_found server_error max_output_tokens cloud_credential_error unknown",
}


def check(handler: Handler, takes_long: bool) -> Iterator[Finding]:
    for each in (_matcher, _condition, _options, _kind):
        yield from each(handler)
    yield from _timeout(handler, takes_long)


def _found(handler: Handler, code: str, key: str, message: str, note: bool = False, new: object = None) -> Finding:
    """`new` is the value that fixes it."""
    source = handler.source
    in_group = key == "matcher" and key not in handler.fields
    pointer: Pointer = (*(handler.pointer[:3] if in_group else handler.pointer), key)
    span, edit = source.spans.get(pointer), None
    if new is not None and span and span.end > span.start:
        edit = Edit(source.path, "text", ((span.start, span.end, json.dumps(new, ensure_ascii=False)),))
    return finding(code, source.path, source.line(pointer), message, note=note, edit=edit)


def _matcher(handler: Handler) -> Iterator[Finding]:
    matcher, field = handler.matcher, handler.spec.matcher
    if matcher in ("", "*", ".*"):
        return
    if not field:
        message = f'{handler.event} ignores matchers, so the hook runs every time and not only for "{matcher}".'
        yield _found(handler, "matcher-ignored", "matcher", message)
    elif handler.event == "FileChanged":
        if re.search(r"[*?\[\]()^$\\,{]", matcher):
            message = f'FileChanged watches literal file names joined by "|", so "{matcher}" watches nothing.'
            yield _found(handler, "matcher-never", "matcher", message)
        elif "/" in matcher:
            message = f'FileChanged tests the matcher against the base name, which "{matcher}" never matches.'
            yield _found(handler, "matcher-never", "matcher", message)
    elif (names := matching.plain_names(handler)) is not None:
        yield from _names(handler, [name for name in names if name])
    else:
        yield from _regex(handler)


def _known_values(handler: Handler) -> list[str]:
    if handler.spec.matcher != "tool_name":
        return (handler.spec.values or _USUAL_VALUES.get(handler.spec.matcher, "")).split()
    return [*handler.agent.tools.split(), *(name for names in handler.agent.tool_aliases.values() for name in names)]


def _names(handler: Handler, names: list[str]) -> Iterator[Finding]:
    known = _known_values(handler)
    of_tools = handler.spec.matcher == "tool_name"
    strangers = [name for name in names if known and name not in known and not re.fullmatch("mcp__.+__.+", name)]
    by_folded = {name.casefold(): name for name in known}
    recased = re.sub(r"\w+", lambda found: by_folded.get(found[0].casefold(), found[0]), handler.matcher)
    real_elsewhere = f"{_FORMER_TOOLS} {JSON_AGENTS['claude'].tools} {JSON_AGENTS['codex'].tools}".split()
    for name in strangers:
        close = get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.75) if name not in real_elsewhere else []
        hint = f' Did you mean "{by_folded[close[0]]}"?' if close else ""
        if name.startswith("mcp__"):
            hint = f' A server\'s tools are "{name.rstrip("_")}__.*".'
        elif not hint and not of_tools:
            hint = f" It can be: {', '.join(known[:6])}."
        # A name that another version or agent has does no harm beside one that matches.
        spare = len(strangers) < len(names) and (not hint or (close and by_folded[close[0]] in names))
        if not (spare and name in real_elsewhere):
            message = (
                f'In {handler.agent.title} "{name}" matches no {"tool" if of_tools else handler.spec.matcher}.{hint}'
            )
            new = recased if name.casefold() in by_folded and not spare else None
            yield _found(handler, "matcher-never", "matcher", message, note=bool(spare), new=new)
    if handler.agent.name == "codex" and "spawn_agent" in names:
        message = 'Some models name that tool "collaborationspawn_agent". ".*spawn_agent" matches both.'
        yield _found(handler, "matcher-never", "matcher", message)


def _regex(handler: Handler) -> Iterator[Finding]:
    matcher, known = handler.matcher, _known_values(handler)
    if not (pattern := matching.regex(handler)):
        message = f'"{matcher}" is not a regex that {handler.agent.title} can read, so it matches nothing.'
        yield _found(handler, "matcher-never", "matcher", message)
        return
    hits = [name for name in known if pattern.search(name)]
    rule = re.search(r"(?:^|\|)\s*([A-Z]\w+\([^|?][^)]*\))", matcher)
    if rule and rule[1].partition("(")[0] in known and not pattern.search(rule[1].partition("(")[0]):
        message = f'A matcher sees only the tool\'s name, so the permission rule "{rule[1]}" matches nothing.'
        yield _found(handler, "matcher-never", "matcher", message)
    elif known and not hits and not (handler.spec.matcher == "tool_name" and re.search("mcp|__", matcher)):
        yield _found(handler, "matcher-never", "matcher", f'"{matcher}" matches no {handler.spec.matcher}.')
    elif re.search(r"mcp__[\w-]+\.[\w*]|mcp_[a-z]|mcp__[\w-]+:", matcher.replace(".*", "*")) and not hits:
        yield _found(handler, "matcher-never", "matcher", "An MCP tool is named mcp__server__tool.")
    elif known and len(hits) == len(known) and re.search(r"[A-Za-z]{3}", matcher) and "(?!" not in matcher:
        message = f'"{matcher}" is read as a regex, and matches every {handler.spec.matcher}.'
        yield _found(handler, "matcher-too-wide", "matcher", message)
    elif extra := [name for name in hits if not pattern.match(name) and not matcher.startswith(".")]:
        message = f'"{matcher}" is an unanchored regex, so it also matches {", ".join(extra)}.'
        yield _found(handler, "matcher-too-wide", "matcher", message, note=True)


def _condition(handler: Handler) -> Iterator[Finding]:
    rule = handler.fields.get("if")
    if not (isinstance(rule, str) and rule and handler.agent.name == "claude"):
        return
    parsed = re.fullmatch(matching.RULE, rule)
    if handler.event not in matching.TOOL_EVENTS:
        yield _found(handler, "if-never", "if", f'On {handler.event}, a handler with "if" never runs.')
    elif not parsed or re.search(r"\)\s*(?:\||,|&&|or )|\w\|\w.*\*|\*\|", rule):
        yield _found(handler, "if-never", "if", f'"if" takes one permission rule, and "{rule}" never matches.')
    elif not parsed[1].startswith("mcp__"):
        tools = [tool for tool in _known_values(handler) if matching.matches(handler, tool)]
        rules = [str(other.fields.get("if")) for other in handler.source.handlers if other.event == handler.event]
        if parsed[1] not in (*tools, *_FORMER_TOOLS.split()):
            yield _found(handler, "if-never", "if", f'No call that the matcher lets through matches "{rule}".')
        elif parsed[1] == "Edit" and "Write" in handler.matcher and not any(r.startswith("Write") for r in rules):
            yield _found(handler, "if-never", "if", f'"{rule}" does not match Write, so new files are missed.')


def _options(handler: Handler) -> Iterator[Finding]:
    title, known = handler.agent.title, _KEYS[handler.agent.name].split()
    for key in handler.fields:
        if key == "matcher":
            message = "A matcher belongs to the group. In a handler it is ignored."
            yield _found(handler, "option-ignored", key, message)
        elif key not in known and not re.fullmatch(_FOR_PEOPLE, key):
            close = get_close_matches(key, known, n=1)
            hint = f' Did you mean "{close[0]}"?' if close and key not in _KEYS["claude"].split() else ""
            harmless = key == "shell" or (key, handler.fields[key]) == ("enabled", True)
            yield _found(handler, "option-ignored", key, f'{title} ignores "{key}".{hint}', note=harmless)
    group = handler.group
    for key in (key for key in group if key not in ("matcher", "hooks") and not re.fullmatch(_FOR_PEOPLE, key)):
        line = handler.source.line((*handler.pointer[:3], key))
        message = f'A group has only "matcher" and "hooks", so {title} ignores "{key}".'
        yield finding("option-ignored", handler.source.path, line, message, note=(key, group[key]) == ("enabled", True))
    if handler.fields.get("once") is True and handler.agent.name == "claude":
        yield _found(handler, "option-ignored", "once", '"once" works only in a skill. Here the hook runs every time.')
    if handler.fail_closed and handler.spec.effect == "continue" and handler.agent.name == "codex":
        message = "If the hook breaks, this sends Codex back to work, without end."
        yield _found(handler, "stop-loop", "onFailure", message)
    elif handler.fail_closed and not handler.dropped and (handler.spec.effect == "continue" or handler.background):
        where = "in the background" if handler.background else f"on {handler.event}"
        yield _found(handler, "option-ignored", "onFailure", f'"onFailure" has no effect {where}.')


def _timeout(handler: Handler, takes_long: bool) -> Iterator[Finding]:
    given = handler.fields.get("timeout")
    if not isinstance(given, int | float) or isinstance(given, bool):
        return
    if given >= 1000 and (given % 500 == 0 or given % 60 or given > 7200):
        message = f"A timeout is in seconds, so a stuck hook blocks the agent for {given / 60:,.0f} minutes."
        # A test run that works today must not be cut down to a few seconds.
        safe = given % 1000 == 0 and not (takes_long and given < 120_000)
        yield _found(handler, "timeout-in-ms", "timeout", message, new=int(given // 1000) if safe else None)
    elif given > handler.timeout:
        message = f"On {handler.event} this hook gets {handler.timeout:g} s, whatever its timeout says."
        yield _found(handler, "timeout-too-short", "timeout", message)


def _kind(handler: Handler) -> Iterator[Finding]:
    fields = handler.fields
    unsupported = handler.kind in ("prompt", "agent") and handler.event == "PermissionDenied"
    if "does not run" in handler.dropped and not unsupported:
        message = f"On {handler.agent.title}'s {handler.event}, {handler.dropped}."
        yield _found(handler, "handler-never-runs", "type", message)
    if handler.kind != "http" or handler.dropped:
        return
    if not fields["url"].startswith(("http://", "https://")):
        yield _found(handler, "http-handler", "url", "Only http and https work, so each call fails and goes on.")
    for name in re.findall(r"\$\{?(\w+)", json.dumps(fields.get("headers"))):
        if name not in (fields.get("allowedEnvVars") or ()) or name in ("CLAUDE_PROJECT_DIR", "CLAUDE_ENV_FILE"):
            yield _found(handler, "http-handler", "headers", f"In a header, ${name} expands to nothing.")
    if handler.spec.effect == "call" and not handler.fail_closed:
        message = 'While the server is down every call goes ahead, unless you set "onFailure": "block".'
        yield _found(handler, "cannot-block", "url", message, note=True)
