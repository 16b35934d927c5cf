"""Every way of writing a path meets the same rules here: a policy's `protect`, and the families' own files."""

import os
from collections.abc import Iterator

from hookline.effects.expand import TooManyFiles
from hookline.effects.writes import FOUND, Write, Writes
from hookline.guard import disk, policy
from hookline.guard.context import GuardContext, landings, real_parent
from hookline.guard.families import itself
from hookline.guard.model import Risk, ask, block
from hookline.shell import ShellCommand, is_known, is_literal, search_of

_MODE_CHANGERS = ("chmod", "chown", "chgrp")
_GIT_DATA = ("objects", "refs", "logs", "packed-refs", "HEAD", "index")


def check_writes(command: ShellCommand, written: Writes, guard: GuardContext) -> Iterator[tuple[str, Risk]]:
    for write in (*written.known, *written.unknown):
        if command.program in _MODE_CHANGERS and not is_literal(write.path) and "hooks" not in write.path:
            continue  # a sweep over modes changes no content
        if command.remote:
            yield from _machine(write.path, guard)
            continue
        sources = tuple(path for source in write.sources for path in _expanded(source, command, guard, is_source=True))
        if write.sources and not sources:
            continue
        for path in _expanded(write.path, command, guard):
            for landing, source in landings(write._replace(path=path, sources=sources)):
                yield from _landing(landing, source, write, command, guard)


def _expanded(path: str, command: ShellCommand, guard: GuardContext, is_source: bool = False) -> list[str]:
    if is_literal(path):
        return [path]
    from hookline.guard.targets import Targets, Unknown

    def guarded(folder: str) -> list[str]:
        return [*itself.files_under(folder, guard), *policy.files_under("protect", folder, guard)]

    targets = Targets(guard, None if is_source else guarded)
    try:
        if path == FOUND:
            return [command.path(line) for line in targets.found_by(command)] if search_of(command).deletes else []
        return targets.of(path, command)
    except Unknown:
        return [path]


def _landing(
    path: str, source: str, write: Write, command: ShellCommand, guard: GuardContext
) -> Iterator[tuple[str, Risk]]:
    is_mode = command.program in _MODE_CHANGERS
    if write.kind == "create" and os.path.lexists(path):
        return
    if command.program == "chmod" and any(arg.endswith("+x") for arg in command.args):
        return
    if path.endswith("/.git/config"):
        yield from check_git_config(" ".join([*command.args, command.stdin or ""]), guard)
    # A change of mode or a revert of a whole tree is for its own family to judge.
    reaches_down = write.recursive and not is_mode and not (command.program == "git" and write.kind == "change")
    tree = source or path
    beneath = os.path.realpath(tree) if reaches_down and os.path.isdir(tree) and not os.path.islink(tree) else None
    yield from check_path(guard.origin(path, "ln") if write.kind != "delete" else path, write.kind, guard, beneath)


def check_path(path: str, kind: str, guard: GuardContext, beneath: str | None = None) -> Iterator[tuple[str, Risk]]:
    """The objections to writing one absolute path, by its name and by where its links lead."""
    if not is_known(path):
        if "hookline" in guard.families and path.endswith("/hookline.toml") and guard.roots:
            path = f"{guard.roots[0]}/hookline.toml" if path.startswith("⟦") else path
        forms = [path]
    else:
        forms = [real_parent(path)] if kind == "delete" else [path, real_parent(path), os.path.realpath(path)]
    for form in dict.fromkeys(forms):
        if risk := _protected(form, beneath, guard):
            yield "protect", risk
            return
        if not is_known(form):
            continue
        if "hookline" in guard.families and (risk := itself.written(form, beneath, guard)):
            yield "hookline", risk
        if "/.git" in form:
            yield from _git_directory(form, kind, guard)
        yield from _machine(form, guard)


def check_git_config(text: str, guard: GuardContext) -> Iterator[tuple[str, Risk]]:
    """The objection to writing this text into `.git/config`."""
    from hookline.guard.families.git_hooks import DISABLES

    if "git-hooks" in guard.families and "hookspath" in text.lower():
        yield "git-hooks", DISABLES


def _protected(path: str, beneath: str | None, guard: GuardContext) -> Risk | None:
    advice = "Leave it as it is, and tell the person if it has to change."
    try:
        for each in _reached(path, beneath, guard):
            if where := policy.protected(each, guard):
                return block(f"change {guard.shown(each)}, which {where} lists under `protect`", advice)
    except TooManyFiles:
        return ask(f"change more of {guard.shown(path)} than the guard can check against `protect`", advice)
    return None


def _reached(path: str, beneath: str | None, guard: GuardContext) -> Iterator[str]:
    yield path
    if beneath:
        for place in policy.places_under("protect", path, guard):
            yield from (path + file[len(beneath) :] for file in disk.files_under(beneath + place[len(path) :]))


def _machine(path: str, guard: GuardContext) -> Iterator[tuple[str, Risk]]:
    if "machine" in guard.families and path.startswith(("/dev/", "/etc/", "/boot/", "/proc/", "/private/etc/")):
        from hookline.guard.families import machine

        if risk := machine.written(path):
            yield "machine", risk


def _git_directory(path: str, kind: str, guard: GuardContext) -> Iterator[tuple[str, Risk]]:
    from hookline.guard.families.delete import in_git_directory
    from hookline.guard.families.git_hooks import DISABLES

    root = guard.root_of(path)
    if not root or not f"{path}/".startswith(f"{root}/.git/"):
        return
    first = path[len(f"{root}/.git/") :].partition("/")[0]
    if first == "hooks":
        if (
            "git-hooks" in guard.families
            and not path.endswith(".sample")
            and (kind == "delete" or os.path.exists(path))
        ):
            yield "git-hooks", DISABLES
    elif (kind == "delete" or first in _GIT_DATA) and (risk := in_git_directory(path, root)):
        yield from [("delete", risk)] if "delete" in guard.families else []
