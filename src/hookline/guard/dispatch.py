"""Which family looks at which program. A family's module is imported only when one of its programs appears."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module

from hookline.guard.catalogue import CREDENTIAL_COMMANDS, DESTROYERS
from hookline.guard.context import GuardContext
from hookline.guard.model import Risk
from hookline.shell import ShellCommand, names

Check = Callable[[ShellCommand, GuardContext], Iterable[Risk]]

SEARCHERS = names("grep egrep fgrep zgrep rg ag ack")
PRINTERS = SEARCHERS | names(
    "cat bat batcat tac nl head tail less more most view vi vim nano sed gsed awk gawk mawk cut sort uniq rev tr fold "
    "fmt pr column paste join comm diff sdiff colordiff strings od xxd hexdump base64 base32 jq yq dasel iconv expand "
    "zcat envsubst tee dd echo printf perl ruby openssl sqlite3 pdftotext xmllint json.tool"
)
DATABASE_CLIENTS = names(
    "psql pgcli mysql mariadb mycli sqlite3 sqlite duckdb sqlcmd sqlplus clickhouse-client clickhouse cockroach cqlsh "
    "snowsql usql mongo mongosh cypher-shell influx bq turso wrangler prisma heroku"
)
_DISK_TOOLS = "mkfs mke2fs mkswap newfs wipefs blkdiscard fdisk sfdisk cfdisk gdisk sgdisk parted diskutil cryptsetup"
_MACHINE_TOOLS = "lvremove vgremove pvremove zfs zpool shutdown reboot halt poweroff systemctl kill crontab"

# Each module, its family, and the programs that it judges.
_MODULES: dict[str, tuple[str, Iterable[str]]] = {
    "git": ("git", ["git", "bfg"]),
    "git_remote": ("git-remote", ["git"]),
    "git_hooks": ("git-hooks", ["git", "pre-commit", "lefthook", "husky"]),
    "delete": ("delete", names("rm rimraf del-cli shred srm find gfind rsync mv truncate")),
    "machine": ("machine", names(f"chmod chown chgrp {_DISK_TOOLS} {_MACHINE_TOOLS}")),
    "infrastructure": ("infrastructure", DESTROYERS),
    "databases": ("infrastructure", DATABASE_CLIENTS),
    "secrets": (
        "secrets",
        PRINTERS | {*CREDENTIAL_COMMANDS, *names("git cp tar gzip curl nc env printenv set export dotenv")},
    ),
    "itself": ("hookline", names("hookline pip uv pipx sqlite3 git")),
}
ELSEWHERE = names("git git-remote delete machine infrastructure secrets")
"""The families that also judge what `ssh` or `docker exec` would run."""

_BY_PROGRAM: dict[str, list[str]] = {}
for _module, (_, _programs) in _MODULES.items():
    for _program in _programs:
        _BY_PROGRAM.setdefault(_program, []).append(_module)


@cache
def checks_for(program: str) -> list[tuple[str, Check]]:
    """`program` is a key of the table: see `known_as`."""
    modules = _BY_PROGRAM.get(program, ())
    return [(_MODULES[name][0], import_module(f"hookline.guard.families.{name}").check) for name in modules]


def known_as(program: str) -> str:
    """The table's name for a program, or "": `mkfs.ext4` is `mkfs`, `git-clean` is `git`, and `pip3` is `pip`."""
    if program in _BY_PROGRAM:
        return program
    if program.startswith(("git-", "mkfs.", "newfs_", "pip3")):
        return program.replace("-", ".").replace("_", ".").partition(".")[0].rstrip("3")
    return ""
