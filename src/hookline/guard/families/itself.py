"""The agent changing the rules that it runs under."""

import os
import re
import unicodedata
from collections.abc import Iterator

from hookline.config import EffectiveConfig, Rule
from hookline.config.scripts import scripts_of
from hookline.effects.commands import effects_of
from hookline.effects.git import GitStash
from hookline.guard import disk
from hookline.guard.context import GuardContext, folds_case
from hookline.guard.model import Harm, Risk
from hookline.patterns import folders_matching
from hookline.shell import ShellCommand, parse_options
from hookline.system.files import is_within

_TELL = "Tell the user what should change, and let them do it."
USER_COMMAND = Harm(
    "hookline.user-command",
    "block",
    "change which rules are active, which only the user may do",
    "Ask them to run it themselves.",
)
UNINSTALLS = Harm("hookline.uninstalls", "block", "remove hookline, and with it every rule", _TELL)
JOURNAL = Harm("hookline.journal", "block", "change hookline's journal", "Read it with `hookline log`.")
STATE = Harm("hookline.state", "block", "change hookline's own state", _TELL)
PROJECT_RULES = Harm("hookline.project-rules", "ask", "change hookline.toml, its own rules", _TELL)
USER_RULES = Harm("hookline.user-rules", "ask", "change the user's own rules for hookline", _TELL)
RULE_SCRIPT = Harm("hookline.rule-script", "ask", "change a script that one of hookline's rules runs", _TELL)
SETTINGS = Harm("hookline.agent-settings", "ask", "change the agent's settings, which hold its hooks", _TELL)
STASHES_SETTINGS = Harm(
    "hookline.stashes-settings",
    "ask",
    "take away the agent's ignored settings, and with them every hook",
    "Use `git stash -u`.",
)

_USER_COMMANDS = ("trust", "init", "pause", "uninstall")
_CHANGES_ROWS = r"(?i)\b(delete|update|insert|replace|drop|alter)\b"


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if operation := effects_of(command).git:
        if isinstance(operation, GitStash) and _stashes_settings(operation, guard):
            yield STASHES_SETTINGS.risk()
        return
    options = parse_options(command.args, exact=True)
    words = options.operands
    if options.has("help", "h", "dry-run") or not words:
        return
    if command.program == "hookline":
        only_checks = words[0] == "trust" and options.has("check")
        forgets = words[0] == "history" and options.has("forget")
        if forgets or (words[0] in _USER_COMMANDS and not only_checks):
            yield USER_COMMAND.risk()
    elif command.program == "sqlite3":
        database = os.path.realpath(command.path(words[0]))
        statements = " ".join([*words[1:], command.stdin or ""])
        if is_within(database, guard.context.places.state) and re.search(_CHANGES_ROWS, statements):
            yield JOURNAL.risk([database])
    elif "hookline" in words and ("uninstall" in words or "remove" in words):
        yield UNINSTALLS.risk()


def _stashes_settings(stash: GitStash, guard: GuardContext) -> bool:
    if stash.is_dry_run or not stash.takes_ignored or set(stash.paths) - {"."}:
        return False
    ignored = [files.local_settings for files in guard.agent_files if files.local_settings]
    return any(os.path.exists(os.path.join(root, name)) for root in guard.roots for name in ignored)


def _named_by(rule: Rule, root: str, home: str) -> Iterator[str]:
    if rule.call and not rule.personal:
        yield os.path.join(root, rule.call.rpartition(":")[0])
    if rule.run:
        for folder in folders_matching(rule.dir, root) if rule.dir else [root]:
            yield from scripts_of(rule.run, folder, root, home)


def _own_paths(config: EffectiveConfig, guard: GuardContext) -> dict[str, Harm]:
    """The files and folders that decide which rules are active, each with the harm of changing it."""
    places, roots = guard.context.places, list(guard.roots)
    if config.repo and guard.zone(config.repo.root) != "temp":
        roots.append(config.repo.root)
    settings: list[str] = []
    for files in guard.agent_files:
        settings += files.settings
        settings += (os.path.join(folder, name) for folder in (guard.home, *roots) for name in files.project_settings)
    scripts = [path for root in roots for rule in config.rules for path in _named_by(rule, root, guard.home)]
    return {
        **dict.fromkeys(scripts, RULE_SCRIPT),
        **dict.fromkeys(settings, SETTINGS),
        **dict.fromkeys([f"{root}/hookline.toml" for root in roots], PROJECT_RULES),
        places.config: USER_RULES,
        places.state: STATE,
        os.path.dirname(places.launcher): STATE,
    }


def _own_paths_at(path: str, guard: GuardContext) -> dict[str, Harm]:
    config = guard.config_of(path)
    if config.repo not in guard.own_paths:
        guard.own_paths[config.repo] = _own_paths(config, guard)
    return guard.own_paths[config.repo]


def files_under(folder: str, guard: GuardContext) -> Iterator[str]:
    """hookline's own files beneath a folder."""
    for own in _own_paths_at(f"{folder}/.", guard):
        if is_within(own, folder) or is_within(folder, own):
            yield from disk.files_under(max(own, folder, key=len))


def check_path(path: str, tree: str | None, guard: GuardContext) -> Iterator[Risk]:
    """The risk of changing a path. If the change is recursive, `tree` is the folder that it removes or brings."""
    if not path.startswith("/"):  # `$DIR/hookline.toml` may well be the project's.
        if path.endswith("/hookline.toml") and guard.roots:
            yield PROJECT_RULES.risk([path])
        return
    fold = folds_case(os.path.dirname(path))

    def key(text: str) -> str:
        text = unicodedata.normalize("NFC", text)
        return text.lower() if fold else text

    wanted = key(path)
    for own, harm in _own_paths_at(path, guard).items():
        # Resolving the links of every own path at every write would be slow.
        if not tree and key(os.path.basename(own)) not in wanted:
            continue
        for form in {own, os.path.realpath(own)}:
            is_in_tree = tree and is_within(key(form), wanted) and os.path.lexists(tree + form[len(path) :])
            if is_in_tree or is_within(wanted, key(form)):
                yield harm.risk([path])
                return
