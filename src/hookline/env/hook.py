"""The hooks' part: give the shell its loader, keep the cache warm, and report what the user must fix.

The loader gives the right environment without this. But a sandboxed shell cannot write the cache, and the loader must
print nothing.
"""

import os
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from hookline.context import HookContext
from hookline.env import cache, facts, layout
from hookline.env.model import Environment, LeftToShell, overrides
from hookline.model.answer import Answer, RuleResult
from hookline.model.event import EventKind
from hookline.storage import JournalError
from hookline.system import programs

RULE = "env"
_WATCHING = (EventKind.SESSION_START, EventKind.DIRECTORY_CHANGED, EventKind.FILE_CHANGED)
_MAX_DIRECTORIES = 8
"""Of one command line."""
_MAX_VISITS = 512
_MIN_HIDDEN = 6
"""A shorter value, such as `1` or `true`, is part of any output."""


class _Visit(NamedTuple):
    paths: tuple[str, ...]
    stamps: list[tuple[int, int] | None]


_visits: dict[tuple[str, str, str], _Visit] = {}
"""By state directory, session and directory: where there is nothing to warm or report until one of `paths` changes."""
_given_to_rules: WeakKeyDictionary[HookContext, dict[str, str]] = WeakKeyDictionary()
"""The values that an event's rules were given, each with its variable's name."""


def answer(context: HookContext) -> list[RuleResult]:
    event = context.event
    problems: list[str] = []
    watch = None
    if event.kind is EventKind.SESSION_START:
        problems += _start_session(context)
    if event.kind in _WATCHING and event.spec.takes_watch_paths:
        from hookline.env.watch import watch_paths

        watch = watch_paths(context.config, os.path.realpath(event.cwd))
    if event.kind is EventKind.SESSION_START or (event.before_call and event.command is not None):
        for directory in _directories(context):
            problems += _visit(context, directory)
    elif event.kind in _WATCHING and context.config.env_enabled:
        # The model hears nothing on these events, so the report waits for the next command.
        _warm(context, layout.anchor_of(os.path.realpath(event.cwd)))
    news = "\n".join(f"hookline: {problem}" for problem in problems if context.first_time(f"{RULE}:{problem}"))
    if not news and watch is None:
        return []
    for_model = news and f"{news}\nThe user decides what to install and approve. Ask them if the work needs it."
    return [RuleResult(RULE, Answer(context=for_model, message=news, watch=watch))]


def _start_session(context: HookContext) -> list[str]:
    from hookline.env.session import add_loader

    problems = add_loader(context)
    if context.config.repo and not context.event.after_compaction:
        cache.tidy(context.places, context.config.repo.root)
    return problems


def for_directory(context: HookContext, directory: str) -> dict[str, str | None]:
    """How to change the hook's environment for a program that runs in the directory. None unsets."""
    if not context.config_at(directory).env_enabled:
        return {}
    places, anchor, environ = context.places, layout.anchor_of(os.path.realpath(directory)), programs.environ()
    environment = cache.load(places, anchor)
    if not (environment and facts.caller_agrees(environment.facts, environ)):
        from hookline.env.resolve import resolve

        # A saved one is not replaced: it fits the agent's shell, which needs it far more often.
        was_saved = environment is not None
        environment = resolve(places, anchor)
        if not was_saved:
            cache.save(places, environment)
    values = {value: name for _, name, value, _ in environment.changes if name != "PATH" and len(value) >= _MIN_HIDDEN}
    _given_to_rules.setdefault(context, {}).update(values)
    return overrides(environment.changes, environ)


def values_in_use(context: HookContext) -> list[tuple[str, str]]:
    """The names and values that the event's directories, and those of its rules, add to the environment."""
    found = [(name, value) for value, name in _given_to_rules.get(context, {}).items()]
    for anchor in {layout.anchor_of(os.path.realpath(directory)) for directory in _directories(context)}:
        if environment := _warm(context, anchor):
            found += ((name, value) for action, name, value, _ in environment.changes if action == "set")
    return found


def without_values(context: HookContext, results: list[RuleResult]) -> list[RuleResult]:
    """The results as the journal may keep them. A failed rule may have printed what `for_directory` gave it."""
    if not (values := _given_to_rules.get(context)):
        return results

    def hide(text: str) -> str:
        for value in sorted(values, key=len, reverse=True):
            text = text.replace(value, f"${values[value]}")
        return text

    def hidden(said: Answer) -> Answer:
        return replace(said, reason=hide(said.reason), message=hide(said.message), context=hide(said.context))

    return [result._replace(answer=hidden(result.answer)) for result in results]


def _warm(context: HookContext, anchor: str) -> Environment | None:
    if found := cache.load(context.places, anchor):
        return found
    from hookline.env.resolve import resolve

    try:
        environment = resolve(context.places, anchor, _session_began(context))
    except LeftToShell:
        return None
    cache.save(context.places, environment)
    return environment


def _session_began(context: HookContext) -> float:
    """When the session first needed an environment. Without a journal, every file counts as newer."""
    try:
        return context.session.needed_env_since.set_if_empty(context.time) or context.time
    except JournalError:
        return 1


def _directories(context: HookContext) -> Iterator[str]:
    """The event's directory and that of each `cd` in its command, if environments are on there."""
    event = context.event
    if context.config.env_enabled:
        yield event.cwd
    if event.command and ("cd" in event.command or "pushd" in event.command):
        others = dict.fromkeys(command.cwd for command in context.analysis.commands if command.cwd != event.cwd)
        for directory in list(others)[:_MAX_DIRECTORIES]:
            if directory and os.path.isdir(directory) and context.config_at(directory).env_enabled:
                yield directory


def _visit(context: HookContext, directory: str) -> list[str]:
    """Fill the directory's cache, and return its problems. If no file has changed, it only makes a few stat calls."""
    places = context.places
    key = (places.state, context.event.session, directory)
    if (last := _visits.get(key)) and last.stamps == _stamps(last.paths):
        return []
    real = os.path.realpath(directory)
    anchor = layout.anchor_of(real)
    if not (environment := _warm(context, anchor)):
        return []
    # A folder's time changes when a file is made in it, so one stat stands for all that are absent there.
    paths = [cache.path_of(places, anchor), *layout.folders(anchor, real)]
    for fact in environment.facts:
        if fact.kind in ("reads", "untouched"):
            paths.append(fact.subject)
        elif fact.kind in ("absent", "present"):
            paths.append(_existing_parent(fact.subject))
    watched = tuple(dict.fromkeys(paths))
    if len(_visits) > _MAX_VISITS:
        _visits.clear()
    stamps, expires = _stamps(watched), any(fact.kind == "before" for fact in environment.facts)
    if not expires and facts.files_agree(environment.facts, environment.since):
        _visits[key] = _Visit(watched, stamps)
    return environment.problems


def _existing_parent(path: str) -> str:
    parent = os.path.dirname(path)
    return parent if parent == path or os.path.isdir(parent) else _existing_parent(parent)


def _stamps(paths: tuple[str, ...]) -> list[tuple[int, int] | None]:
    stamps: list[tuple[int, int] | None] = []
    for path in paths:
        try:
            status = os.stat(path)
            stamps.append((status.st_ctime_ns, status.st_size))
        except OSError:
            stamps.append(None)
    return stamps
