"""Finding the transcripts of sessions that worked in some folders."""

import glob
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from hookline.system import files
from hookline.system.places import agent_folder
from hookline.transcripts.read import records

_FIRST_RECORDS = 200


def transcripts_of(roots: Sequence[str] | None, env: Mapping[str, str], since: float = 0) -> Iterator[str]:
    """Those that began in one of the folders or under it, and were written to at or after `since`. None is anywhere."""
    claude = agent_folder("claude", env)
    codex = agent_folder("codex", env)
    projects = glob.glob(f"{glob.escape(claude)}/projects/*")
    if roots is not None:
        # Claude Code names the folder after the directory, but loses all letters outside ASCII and cuts long names.
        starts = tuple(_letters(root)[:80] for root in roots)
        projects = [folder for folder in projects if _letters(os.path.basename(folder)).startswith(starts)]
    for folder in (*sorted(projects), f"{codex}/sessions", f"{codex}/archived_sessions"):
        for path in sorted(glob.glob(f"{glob.escape(folder)}/**/*.jsonl", recursive=True)):
            if not os.path.isfile(path) or os.path.getmtime(path) < since:
                continue
            if roots is None or ((cwd := folder_of(path)) and any(files.is_within(cwd, root) for root in roots)):
                yield path


def folder_of(path: str) -> str:
    """The real path of the folder that the session began in, or "" if that cannot be read."""
    try:
        with open(path, "rb") as file:
            for record in islice(records(file, Counter()), _FIRST_RECORDS):
                fields = record.get("payload", record)
                if isinstance(fields, dict) and isinstance(cwd := fields.get("cwd"), str):
                    return os.path.realpath(cwd)
    except (OSError, ValueError):
        pass  # Most are other projects' files, which must not get in the way of this one's.
    return ""


def _letters(name: str) -> str:
    return re.sub("[^A-Za-z0-9]", "", name)
