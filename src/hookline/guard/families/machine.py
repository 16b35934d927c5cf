"""Commands that would wreck the machine: its disks, its system files, or the permissions of a whole tree."""

import os
from collections.abc import Iterator

from hookline.effects.expand import fixed_part
from hookline.effects.writes import writes
from hookline.guard.context import GuardContext
from hookline.guard.model import Risk, ask, block
from hookline.shell import ShellCommand, is_known, names, parse_options, search_of
from hookline.system.files import is_within

_PERSON = "If this is really needed, the person should run it."
_HARMLESS_DEVICES = ("/dev/null", "/dev/zero", "/dev/full", "/dev/std", "/dev/fd/", "/dev/tty", "/dev/pts/", "/dev/shm")
_SOCKETS = ("/dev/tcp/", "/dev/udp/", "/dev/random", "/dev/urandom")
_SYSTEM_FILES = (
    "/etc/passwd",
    "/etc/shadow",
    "/etc/group",
    "/etc/sudoers",
    "/etc/fstab",
    "/boot/",
    "/proc/sysrq-trigger",
)
_LOOKS = names("-l --list -p --print print -d --dump -n --no-act -h --help -V --version -J --json")
_ERASES = block("erase a disk or a volume, with all that it holds", _PERSON)
_STOPS = ask("stop the machine, or everything that runs on it", _PERSON)
# The programs that do harm only with one of these words.
_WITH_WORD = {
    "diskutil": (
        names("erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletevolume"),
        _ERASES,
    ),
    "cryptsetup": (names("luksformat erase lukserase"), _ERASES),
    "zfs": (names("destroy"), _ERASES),
    "zpool": (names("destroy labelclear"), _ERASES),
    "systemctl": (names("poweroff reboot halt"), _STOPS),
    "crontab": (names("-r"), ask("delete every scheduled job", "Save them with `crontab -l`, and edit that.")),
}


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    program, args = command.program, command.args
    if program in ("chmod", "chown", "chgrp"):
        yield from _permissions(command, guard)
    elif program in _WITH_WORD:
        words, risk = _WITH_WORD[program]
        if words.intersection(arg.lower() for arg in args) and not {"-n", "-nv"} & {*args}:
            yield risk
    elif program == "kill":
        if args[1:] and args[-1] == "-1":
            yield _STOPS
    elif program in ("shutdown", "reboot", "halt", "poweroff"):
        if not {"-c", "--help"} & {*args}:
            yield _STOPS
    elif program.startswith(("mk", "newfs")) or _LOOKS.isdisjoint(args):
        is_read = program == "wipefs" and not parse_options(args, "a|all o|offset=").has("all", "offset")
        on_device = any(arg.startswith(("/dev/", "⟦")) for arg in args) or program.endswith("remove")
        if on_device and not is_read:
            yield _ERASES


def _permissions(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    advice = "Change only the files that need it, inside the project."
    written = writes(command)
    for write in (*written.known, *written.unknown):
        finds = [feeder for feeder in guard.feeders(write.path) if feeder.program == "find"]
        if finds:
            write = write._replace(path=finds[0].path(search_of(finds[0]).roots[0]), recursive=True)
        if not write.recursive and write.path.count("/") > 1:
            continue
        if not is_known(write.path) and not write.path.rpartition("⟧")[2].startswith("/"):
            continue
        path = os.path.realpath(fixed_part(write.path))
        if command.remote and path.count("/") > 1:
            continue
        if is_within(guard.home, path) or (path.count("/") == 1 and guard.zone(path) == "outside"):
            stop = block if is_known(write.path) and write.recursive and not (command.remote or finds) else ask
            yield stop(f"change the owner or mode of everything in {guard.shown(path)}, with no way back", advice)
        elif guard.zone(path) == "outside":
            yield ask(f"change the owner or mode of everything in {guard.shown(path)}, outside the project", advice)


def written(path: str) -> Risk | None:
    """The objection to writing or deleting a real path."""
    if path.startswith("/dev/") and not path.startswith(_HARMLESS_DEVICES + _SOCKETS):
        return block(f"write straight to the device {path}, and destroy what it holds", _PERSON)
    if path.removeprefix("/private").startswith(_SYSTEM_FILES):
        return ask(f"change {path}, without which the machine may not start or let anyone in", _PERSON)
    return None
