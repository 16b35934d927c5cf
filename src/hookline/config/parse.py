"""From the bytes of a hookline.toml to a Config, or to an error that lists everything wrong with it."""

import os
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from hookline.agents import AGENTS
from hookline.config.model import Config, ConfigError, GuardPolicy, HistoryPolicy, Pattern, Rule
from hookline.config.schema import SCHEMA
from hookline.config.triggers import TRIGGERS, Trigger, known_tools, specs_named
from hookline.config.validate import Path, problems

MAX_BYTES = 1 << 20
_ACTIONS = ("say", "run", "require_change", "call")
_LISTS = ("on", "paths", "tools", "command", "require_change", "off", "protect", "secrets", "exclude")
_PERSONAL_TABLES = ("journal", "resident")
_PERSONAL_HISTORY_KEYS = ("max_file_mb", "max_total_mb", "retention_days")
_RESERVED_NAMES = ("guard", "env", "hookline")


@lru_cache(maxsize=64)
def parse(content: bytes, path: str, code_root: str = "", personal: bool = False) -> Config:
    """`path` is only for messages, and `code_root` is where the rules' `call` files will be read from."""
    import tomllib

    if len(content) > MAX_BYTES:
        raise ConfigError(f"{path}: the file is larger than the limit of {MAX_BYTES >> 20} MB.")
    try:
        data = tomllib.loads(content.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ConfigError(f"{path}: line {line} is not UTF-8. Save the file as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path}: this is not valid TOML: {error}") from None
    _refuse(path, data, problems(data, SCHEMA))
    rules = tuple(
        Rule(
            **{"name": f"{'own-' * personal}rule-{index + 1}", **_with_lists(table)},
            code_root=code_root,
            personal=personal,
        )
        for index, table in enumerate(data.get("rule", ()))
    )
    _refuse(path, data, _problems_of_meaning(data, rules, personal))
    guard = _with_lists(data.get("guard", {}))
    for key in {"block", "ask", "allow"} & guard.keys():
        guard[key] = tuple(Pattern(item) if isinstance(item, str) else Pattern(**item) for item in _list(guard[key]))
    return Config(
        guard=GuardPolicy(**guard),
        history=HistoryPolicy(**_with_lists(data.get("history", {}))),
        rules=rules,
        env_enabled=data.get("env", {}).get("enabled"),
        dotenv=data.get("env", {}).get("dotenv"),
        retention_days=data.get("journal", {}).get("retention_days", Config().retention_days),
        resident=data.get("resident", {}).get("enabled", True),
    )


def _list(value: Any) -> tuple[Any, ...]:
    return tuple(value) if isinstance(value, list) else (value,)


def _with_lists(table: dict[str, Any]) -> dict[str, Any]:
    return {key: _list(value) if key in _LISTS else value for key, value in table.items()}


def _problems_of_meaning(data: dict[str, Any], rules: tuple[Rule, ...], personal: bool) -> Iterator[tuple[Path, str]]:
    """What has the right shape, and could never work."""
    places: list[Path] = [(table,) for table in _PERSONAL_TABLES if table in data]
    places += [("history", key) for key in _PERSONAL_HISTORY_KEYS if key in data.get("history", {})]
    for place in () if personal else places:
        yield place, "this is each user's own choice. Move it to hookline/config.toml in your config directory."
    names = [rule.name for rule in rules]
    for index, rule in enumerate(rules):
        if rule.name in _RESERVED_NAMES or names.index(rule.name) != index:
            yield ("rule", index, "name"), "this name is taken. Choose another."
        for key, complaint in _rule_problems(rule, data["rule"][index]):
            yield ("rule", index, key) if key else ("rule", index), complaint


def _rule_problems(rule: Rule, table: dict[str, Any]) -> Iterator[tuple[str, str]]:
    """Each problem, with the key that it is about."""
    yield from ((key, "the list is empty.") for key, value in table.items() if value == [])
    actions = [key for key in _ACTIONS if key in table]
    if len(actions) != 1:
        yield "", f"a rule takes one action of {', '.join(_ACTIONS)}; this has {' and '.join(actions) or 'none'}."
    for name in rule.on:
        yield from _trigger_problems(rule, table, TRIGGERS[name])
    if "max_blocks" in table and not any(TRIGGERS[name].allows("max_blocks") for name in rule.on):
        yield "max_blocks", 'only a rule with on = "stop" has a budget.'
    yield from _tool_problems(rule)
    yield from _path_problems(rule)


def _trigger_problems(rule: Rule, table: dict[str, Any], trigger: Trigger) -> Iterator[tuple[str, str]]:
    for key in ("say", "require_change", "paths", "tools", "command"):
        if key in table and not trigger.allows(key):
            others = ", ".join(other.name for other in TRIGGERS.values() if other.kinds and other.allows(key))
            yield key, f'on = "{trigger.name}" cannot use {key}. It works with: {others}.'
    if "{files}" in rule.run and not trigger.allows("paths"):
        yield "run", f'on = "{trigger.name}" has no files for {{files}}.'
    if rule.mode == "block" and not trigger.can_block:
        yield "mode", f'on = "{trigger.name}" cannot block. Leave out the mode.'
    if any(spec.takes_over for spec in specs_named(trigger.name)):
        yield "on", f'a hook on {trigger.name} replaces what the agent does there. Use on = "worktree".'


def _tool_problems(rule: Rule) -> Iterator[tuple[str, str]]:
    known = {tool for agent in AGENTS.values() for tool in known_tools(agent)}
    # Of two names that differ only in case, the one with a capital works under every agent.
    spellings = {tool.lower(): tool for tool in sorted(known, reverse=True)}
    for tool in rule.tools:
        if spellings.get(tool.lower(), tool) != tool:
            yield "tools", f'no tool is named "{tool}". Did you mean "{spellings[tool.lower()]}"?'


def _path_problems(rule: Rule) -> Iterator[tuple[str, str]]:
    if "change" in rule.on and not rule.paths:
        yield "paths", 'on = "change" needs the paths to watch.'
    file, _, function = rule.call.rpartition(":")
    if rule.call and not (file.endswith(".py") and function.isidentifier()):
        yield "call", f'expected "file.py:function", not "{rule.call}".'
    for key, place in (("call", "" if rule.personal else file), ("dir", rule.dir)):
        if os.path.isabs(place) or ".." in place.split("/"):
            yield key, "it must be a relative path inside the repository."


def _refuse(path: str, data: dict[str, Any], found: Iterator[tuple[Path, str]]) -> None:
    if lines := [f"{path}: {_place(data, where)}: {complaint}" for where, complaint in found]:
        raise ConfigError("\n".join(lines))


def _place(data: dict[str, Any], where: Path) -> str:
    head, *rest = where
    keys = ".".join(key for key in rest if isinstance(key, str))
    if not rest:
        return f'key "{head}"'
    if head != "rule":
        return f'[{head}], key "{keys}"'
    table = data["rule"][rest[0]]
    name = table.get("name") if isinstance(table, dict) else None
    rule = f'rule "{name}"' if isinstance(name, str) else f"rule {int(rest[0]) + 1}"
    return f'{rule}, key "{keys}"' if keys else rule
