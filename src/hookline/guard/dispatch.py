"""Which families look at a command. A family's module is imported only when it is needed, to keep start-up quick."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module

from hookline.effects.commands import effects_of
from hookline.effects.model import Effects
from hookline.guard.catalogue import CREDENTIAL_COMMANDS, DESTROYERS
from hookline.guard.context import GuardContext
from hookline.guard.model import Risk
from hookline.shell import ShellCommand, names

Check = Callable[[ShellCommand, GuardContext], Iterable[Risk]]

REMOTE_FAMILIES = names("git git-remote delete machine infrastructure secrets")
"""The families that also judge what `ssh` or `docker exec` would run."""

_DATABASE_CLIENTS = names(
    "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd sqlplus clickhouse-client clickhouse cockroach cqlsh "
    "snowsql usql mongo mongosh cypher-shell influx bq turso wrangler prisma heroku"
)
_MACHINE_TOOLS = names(
    "mkfs mke2fs mkswap newfs wipefs blkdiscard fdisk sfdisk cfdisk gdisk sgdisk parted diskutil cryptsetup "
    "lvm lvremove vgremove pvremove zfs zpool shutdown reboot halt poweroff systemctl kill crontab"
)
_WINDOWS_SHELLS = names("pwsh powershell cmd")
_WEB_CLIENTS = names("curl wget http https xh gh")
_HOOK_MANAGERS = names("pre-commit prek lefthook husky")
_REACH_HOOKLINE = names("hookline pip uv pipx sqlite3")


def _writes(effects: Effects, *kinds: str) -> bool:
    return any(write.kind in kinds for write in effects.writes)


def _passes_on(effects: Effects) -> bool:
    return any(effects.prints) or any(effects.sends) or _writes(effects, "copy", "link")


# Each module, its family, and a test of whether a program with these effects concerns it.
_MODULES: list[tuple[str, str, Callable[[str, Effects], object]]] = [
    ("git", "git", lambda program, effects: effects.git or program == "bfg"),
    ("git_remote", "git-remote", lambda _, effects: effects.git),
    ("git_hooks", "git-hooks", lambda program, effects: effects.git or program in _HOOK_MANAGERS),
    ("delete", "delete", lambda _, effects: effects.deletions or _writes(effects, "shred", "truncate")),
    ("unread", "delete", lambda program, _: program.lower() in _WINDOWS_SHELLS),
    ("machine", "machine", lambda program, effects: program in _MACHINE_TOOLS or _writes(effects, "mode")),
    ("infrastructure", "infrastructure", lambda program, _: program in DESTROYERS),
    ("web_api", "infrastructure", lambda program, _: program in _WEB_CLIENTS),
    ("databases", "infrastructure", lambda program, _: program in _DATABASE_CLIENTS),
    ("secrets", "secrets", lambda program, effects: program in CREDENTIAL_COMMANDS or _passes_on(effects)),
    ("itself", "hookline", lambda program, effects: effects.git or program in _REACH_HOOKLINE),
]


def checks_for(command: ShellCommand) -> list[tuple[str, Check]]:
    """Each check that has something to say about the command, with its family."""
    program, effects = _usual_name(command.program), effects_of(command)
    return [(family, _check_in(module)) for module, family, concerns in _MODULES if concerns(program, effects)]


@cache
def _check_in(module: str) -> Check:
    check: Check = import_module(f"hookline.guard.families.{module}").check
    return check


def _usual_name(program: str) -> str:
    for name, prefix in (("mkfs", "mkfs."), ("newfs", "newfs_"), ("pip", "pip3")):
        if program.startswith(prefix):
            return name
    return program
