"""Commands that would wreck the machine: its disks, its system files, or the permissions of a whole tree."""

import os
from collections.abc import Iterator

from hookline.effects.commands import effects_of
from hookline.effects.expand import fixed_part
from hookline.effects.model import Write
from hookline.guard.context import GuardContext
from hookline.guard.model import Harm, Risk
from hookline.shell import ShellCommand, is_known, names, parse_options, search_of
from hookline.system.files import is_within

_USER = "If this is really needed, the user should run it."
_NARROW_IT = "Change only the files that need it, inside the project."
_CHANGES_MODES = "change the owner or mode of everything in {paths}"
ERASES = Harm("machine.erases-disk", "block", "erase a disk or a volume, with all that it holds", _USER)
STOPS = Harm("machine.stops", "ask", "stop the machine, or everything that runs on it", _USER)
CRONTAB = Harm("machine.crontab", "ask", "delete every scheduled job", "Save them with `crontab -l`, and edit that.")
VITAL_MODES = Harm("machine.vital-modes", "block", _CHANGES_MODES + ", with no way back", _NARROW_IT)
LIKELY_VITAL_MODES = Harm("machine.likely-vital-modes", "ask", _CHANGES_MODES + ", with no way back", _NARROW_IT)
OUTSIDE_MODES = Harm("machine.outside-modes", "ask", _CHANGES_MODES + ", outside the project", _NARROW_IT)
DEVICE = Harm("machine.device", "block", "write straight to the device {paths}, and destroy what it holds", _USER)
SYSTEM_FILE = Harm(
    "machine.system-file", "ask", "change {paths}, without which the machine may not start or let anyone in", _USER
)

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
# The programs that do harm only with one of these words.
_WITH_WORD = {
    "diskutil": (
        names("erasedisk erasevolume zerodisk randomdisk secureerase partitiondisk reformat deletevolume"),
        ERASES,
    ),
    "cryptsetup": (names("luksformat erase lukserase"), ERASES),
    "lvm": (names("lvremove vgremove pvremove"), ERASES),
    "zfs": (names("destroy"), ERASES),
    "zpool": (names("destroy labelclear"), ERASES),
    "systemctl": (names("poweroff reboot halt"), STOPS),
    "crontab": (names("-r"), CRONTAB),
}


def check(command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    if modes := [write for write in effects_of(command).writes if write.kind == "mode"]:
        for write in modes:
            yield from _check_modes(write, command, guard)
    elif harm := _harm_of(command.program, command.args):
        yield harm.risk()


def _harm_of(program: str, args: tuple[str, ...]) -> Harm | None:
    if program in _WITH_WORD:
        words, harm = _WITH_WORD[program]
        is_dry_run = "-n" in args or "-nv" in args
        return harm if words.intersection(map(str.lower, args)) and not is_dry_run else None
    if program == "kill":
        return STOPS if len(args) > 1 and args[-1] == "-1" else None
    if program in ("shutdown", "reboot", "halt", "poweroff"):
        return None if "-c" in args or "--help" in args else STOPS
    return ERASES if _erases_disk(program, args) else None


def _erases_disk(program: str, args: tuple[str, ...]) -> bool:
    if not program.startswith(("mk", "newfs")) and _LOOKS.intersection(args):
        return False
    if program == "wipefs" and not parse_options(args, "a|all o|offset=").has("all", "offset"):
        return False
    return program.endswith("remove") or any(arg.startswith(("/dev/", "⟦")) for arg in args)


def _check_modes(write: Write, command: ShellCommand, guard: GuardContext) -> Iterator[Risk]:
    finds = [feeder for feeder in guard.feeders(write.path) if feeder.program == "find"]
    target = finds[0].path(search_of(finds[0]).roots[0]) if finds else write.path
    if not (finds or write.recursive) and target.count("/") > 1:
        return
    if not is_known(target) and not target.rpartition("⟧")[2].startswith("/"):
        return
    path = os.path.realpath(fixed_part(target))
    is_top_level, is_outside = path.count("/") == 1, guard.zone(path) == "outside"
    if command.remote and not is_top_level:
        return
    if is_within(guard.home, path) or (is_top_level and is_outside):
        is_certain = is_known(write.path) and write.recursive and not command.remote
        yield (VITAL_MODES if is_certain else LIKELY_VITAL_MODES).risk([path])
    elif is_outside:
        yield OUTSIDE_MODES.risk([path])


def check_path(path: str) -> Iterator[Risk]:
    """The risk of writing or deleting a path."""
    if path.startswith("/dev/") and not path.startswith(_HARMLESS_DEVICES + _SOCKETS):
        yield DEVICE.risk([path])
    elif path.removeprefix("/private").startswith(_SYSTEM_FILES):
        yield SYSTEM_FILE.risk([path])
