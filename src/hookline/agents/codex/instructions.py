"""Which instruction files Codex loads."""

import os
from collections.abc import Iterator
from typing import Any

from hookline.agents.instruction_files import fingerprint, read
from hookline.git import find_repo

CODEX_NAMES = ("AGENTS.override.md", "AGENTS.md")
_CODEX_BUDGET = 32 * 1024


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


def _codex_settings(home: str) -> dict[str, Any]:
    content = read(f"{home}/config.toml") or b""
    if b"project_doc_" not in content:
        return {}
    import tomllib

    try:
        return tomllib.loads(content.decode("utf-8-sig"))
    except ValueError:
        return {}  # Codex itself refuses to start, and says why.
