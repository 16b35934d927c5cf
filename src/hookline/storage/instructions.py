"""What the journal keeps about an instruction file that entered a session."""

import os
from collections.abc import Iterator, Mapping
from typing import Any

from hookline.agents import HookEvent
from hookline.git import find_repo
from hookline.system import files
from hookline.system.places import agent_folder

CODEX_NAMES = ("AGENTS.override.md", "AGENTS.md")
_CODEX_BUDGET = 32 * 1024
_FIELDS = ("file_path", "memory_type", "load_reason", "globs", "trigger_file_path", "parent_file_path")


def loads(event: HookEvent, variables: Mapping[str, str]) -> list[dict[str, Any]]:
    """One object for each file that the event says, or lets us work out, was loaded."""
    if event.name == "InstructionsLoaded":
        fields = {key: event.raw[key] for key in _FIELDS if key in event.raw}
        path = str(fields.get("file_path") or "")
        return [fields | {"file_path": path} | fingerprint(read(path))]
    if event.name == "SessionStart" and event.agent.name == "codex":
        home = agent_folder("codex", variables)
        reason = "compact" if event.raw.get("source") == "compact" else "session_start"
        return [load | {"load_reason": reason, "inferred": True} for load in codex_chain(home, event.cwd)]
    return []


def codex_chain(home: str, cwd: str) -> Iterator[dict[str, Any]]:
    """Codex reads one file in its home, then one in each folder from the repository's root down to where it starts."""
    settings = _codex_settings(home)
    budget = settings.get("project_doc_max_bytes", _CODEX_BUDGET)
    names = (*CODEX_NAMES, *settings.get("project_doc_fallback_filenames", ()))
    for path in (f"{home}/{name}" for name in CODEX_NAMES):
        if (content := read(path)) and content.strip():
            yield {"file_path": path, "memory_type": "User"} | fingerprint(content)
            break
    folders = [os.path.realpath(cwd)]
    repo = find_repo(cwd)
    while repo and folders[0] != repo.root:
        folders.insert(0, os.path.dirname(folders[0]))
    for folder in folders:
        path = next(filter(os.path.isfile, (f"{folder}/{name}" for name in names)), "")
        if budget > 0 and (content := read(path)) and content.strip():
            cut = {"cut_to": budget} if len(content) > budget else {}
            yield {"file_path": path, "memory_type": "Project"} | fingerprint(content) | cut
            budget -= len(content)


def read(path: str) -> bytes | None:
    try:
        return files.read(path) if os.path.isfile(path) else None
    except OSError:
        return None


def fingerprint(content: bytes | None) -> dict[str, Any]:
    """The hash is the one that `sha256sum` prints."""
    from hashlib import sha256

    return {} if content is None else {"hash": sha256(content).hexdigest(), "bytes": len(content)}


def _codex_settings(home: str) -> dict[str, Any]:
    content = read(f"{home}/config.toml") or b""
    if b"project_doc_" not in content:
        return {}
    import tomllib

    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except ValueError:
        return {}  # Codex itself refuses to start, and says why.
