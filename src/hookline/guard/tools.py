"""The agent's own tools: those that edit, patch, read or search files, and MCP tools that plainly do the same."""

import os
import re
from collections.abc import Iterator

from hookline.guard.context import GuardContext
from hookline.guard.model import Risk
from hookline.model.event import HookEvent
from hookline.shell import ShellCommand
from hookline.system.files import is_within

_PATH_KEYS = ("path", "paths", "file_path", "filePath", "relative_path", "source", "destination", "uri")
_RESOURCE_READERS = ("ReadMcpResourceTool", "read_mcp_resource")


def check(event: HookEvent, scene: GuardContext) -> Iterator[tuple[str, Risk]]:
    edits, reads = event.edits, event.reads
    if event.tool.startswith("mcp__") or event.tool in _RESOURCE_READERS:
        action = event.tool.rpartition("__")[2].lower()
        if re.search("write|edit|create|move|delete|remove|replace|insert", action):
            edits = _named_paths(event)
        elif re.search("read|view|open|content", action):
            reads = _named_paths(event)
    edits, reads = (tuple(_at_home(path, event, scene) for path in paths) for paths in (edits, reads))
    if edits:
        from hookline.guard.paths import check_git_config, check_path

        for path in edits:
            yield from check_path(path, "change", scene)
            if path.endswith("/.git/config"):
                yield from check_git_config(str(event.call.arguments if event.call else {}), scene)
    if reads or event.tool == "Grep":
        from hookline.guard.families import secrets

        if event.tool == "Grep" and os.path.isdir(folder := reads[0] if reads else event.cwd):
            yield from (("secrets", risk) for risk in secrets.check(_as_ripgrep(event, folder), scene))
        else:
            shown = (secrets.secret_in(path, scene) for path in reads)
            yield from (("secrets", secrets.showing(what)) for what in shown if what)


def _named_paths(event: HookEvent) -> tuple[str, ...]:
    values = ((event.call.arguments if event.call else {}).get(key) for key in _PATH_KEYS)
    words = (word for value in values for word in (value if isinstance(value, list) else [value]))
    return tuple(
        os.path.normpath(os.path.join(event.cwd, _of_uri(word))) for word in words if isinstance(word, str) and word
    )


def _of_uri(word: str) -> str:
    if not word.startswith("file:///"):
        return word
    from urllib.parse import unquote

    return unquote(word.removeprefix("file://")).replace("\0", "")


def _at_home(path: str, event: HookEvent, scene: GuardContext) -> str:
    """No shell stands before a tool, but tools commonly expand a leading `~` themselves."""
    tilde = os.path.join(event.cwd, "~")
    return scene.home + path[len(tilde) :] if is_within(path, tilde) else path


def _as_ripgrep(event: HookEvent, folder: str) -> ShellCommand:
    """Claude Code's Grep is ripgrep, and prints lines only in its `content` mode."""
    given = event.call.arguments if event.call else {}
    argv = ["rg", "--hidden", "-e", str(given.get("pattern", "")), folder]
    argv += [] if given.get("output_mode") == "content" else ["-l"]
    argv += ["-i"] if given.get("-i") else []
    argv += (f"--{key}={given[key]}" for key in ("glob", "type") if given.get(key))
    return ShellCommand(tuple(argv), "rg", event.cwd, {})
