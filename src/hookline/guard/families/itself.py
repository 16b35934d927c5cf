"""The agent changing the rules that it runs under."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

from hookline.agents import AGENTS
from hookline.config import EffectiveConfig, Rule
from hookline.guard import disk
from hookline.guard.context import GuardContext, folds_case
from hookline.guard.model import Risk, ask, block
from hookline.shell import ShellCommand, analyse, git_call, is_literal, parse_options, unwrapped
from hookline.system.files import is_within
from hookline.system.places import agent_folder

_TELL = "Tell the person what should change, and let them do it."
_PERSONS_COMMANDS = ("trust", "init", "pause", "uninstall")
_SETTINGS = (".claude/settings.json", ".claude/settings.local.json", ".codex/hooks.json", ".codex/config.toml")
_RULE_DIRECTORY = "/the/directory/of/a/rule"
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode", "/etc/codex")


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    options = parse_options(command.args, exact=True)
    words = options.operands
    if options.has("help", "h", "dry-run"):
        return
    if command.program == "hookline":
        if words and words[0] in _PERSONS_COMMANDS:
            yield block("change which rules hold, which is for the person alone", "Ask them to run it themselves.")
    elif command.program == "sqlite3":
        is_ours = words and is_within(os.path.realpath(command.path(words[0])), guard.context.places.state)
        statements = " ".join([*words[1:], command.stdin or ""])
        if is_ours and re.search(r"(?i)\b(delete|update|insert|replace|drop|alter)\b", statements):
            yield block("change hookline's journal", "Read it with `hookline log`.")
    elif call := git_call(command):
        stash = parse_options(call.args, "a|all m|message=") if call.subcommand == "stash" else None
        takes_ignored = stash and stash.has("all") and not set(stash.operands) - {"push", "save", "."}
        if takes_ignored and any(os.path.exists(f"{root}/{_SETTINGS[1]}") for root in guard.roots):
            yield ask("take away the agent's ignored settings, and with them every hook", "Use `git stash -u`.")
    elif "hookline" in words and {"uninstall", "remove"} & {*words}:
        yield block("remove hookline, and with it every rule", _TELL)


@lru_cache(maxsize=256)
def _scripts(run: str, home: str) -> list[str]:
    """The scripts that a rule's command starts, but not the files that it merely checks."""
    scripts = []
    for command in analyse(run, _RULE_DIRECTORY, {"HOME": home}).commands:
        inner = unwrapped(command)
        is_file = inner is not command and "-m" not in command.args and "." in inner.program
        if inner.argv and (is_file or "/" in inner.argv[0]) and is_literal(path := inner.path(inner.argv[0])):
            scripts.append(path)
    return scripts


def _named_by(rule: Rule, root: str, home: str) -> Iterator[str]:
    if rule.call and not rule.personal:
        yield os.path.join(root, rule.call.rpartition(":")[0])
    for script in _scripts(rule.run, home) if rule.run else ():
        if not is_within(script, _RULE_DIRECTORY):
            yield script
            continue
        for folder in glob.glob(rule.dir, root_dir=root) if rule.dir else [""]:
            yield os.path.normpath(os.path.join(root, folder, os.path.relpath(script, _RULE_DIRECTORY)))


def _own_paths(config: EffectiveConfig, guard: GuardContext) -> dict[str, Risk]:
    """The files and folders that decide which rules hold, each with the objection to changing it."""
    places, variables = guard.context.places, guard.context.variables
    roots = [*guard.roots, *([config.repo.root] if config.repo and guard.zone(config.repo.root) != "temp" else [])]
    folders = {f".{agent}": agent_folder(agent, variables, guard.home) for agent in AGENTS}
    settings = [f"{folder}/{name}" for folder in (guard.home, *roots) for name in _SETTINGS]
    settings += (f"{folders[os.path.dirname(name)]}/{os.path.basename(name)}" for name in _SETTINGS)
    scripts = [path for root in roots for rule in config.rules for path in _named_by(rule, root, guard.home)]
    return {
        **dict.fromkeys(scripts, ask("change a script that one of hookline's rules runs", _TELL)),
        **dict.fromkeys([*settings, *_MANAGED], ask("change the agent's settings, which hold its hooks", _TELL)),
        **dict.fromkeys([f"{root}/hookline.toml" for root in roots], ask("change hookline.toml, its own rules", _TELL)),
        places.config: ask("change the person's own rules for hookline", _TELL),
        **dict.fromkeys([places.state, os.path.dirname(places.launcher)], block("change hookline's own state", _TELL)),
    }


def _own_paths_at(path: str, guard: GuardContext) -> dict[str, Risk]:
    config = guard.config_of(path)
    if config.repo not in guard.own_paths:
        guard.own_paths[config.repo] = _own_paths(config, guard)
    return guard.own_paths[config.repo]


def files_under(folder: str, guard: GuardContext) -> Iterator[str]:
    """hookline's own files beneath a folder."""
    for own in _own_paths_at(f"{folder}/.", guard):
        if is_within(own, folder) or is_within(folder, own):
            yield from disk.files_under(max(own, folder, key=len))


def written(path: str, beneath: str | None, guard: GuardContext) -> Risk | None:
    """The objection to writing a path. If the write is recursive, `beneath` is the tree that it removes or brings."""
    fold = folds_case(os.path.dirname(path))

    def key(text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        return text.lower() if fold else text

    wanted = key(path)
    for own, risk in _own_paths_at(path, guard).items():
        is_similar = beneath or key(os.path.basename(own)) in wanted
        for form in {own, os.path.realpath(own)} if is_similar else ():
            if is_within(wanted, key(form)):
                return risk
            if beneath and is_within(key(form), wanted) and os.path.lexists(beneath + form[len(path) :]):
                return risk
    return None
