"""Finding the transcripts of sessions that worked in some folders."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from hookline.agents import AGENTS
from hookline.agents.inspectors import transcript_formats
from hookline.agents.site import Site
from hookline.system import files
from hookline.transcripts.read import records

_FIRST_RECORDS = 200


def transcripts_of(roots: Sequence[str] | None, env: Mapping[str, str], since: float = 0) -> Iterator[str]:
    """Those that began in one of the folders or under it, and were written to at or after `since`. None is anywhere."""
    home = Site("/", env).home
    for agent, transcripts in transcript_formats().items():
        for path in transcripts.find(AGENTS[agent].files(home, env).folder, roots):
            if not os.path.isfile(path) or os.path.getmtime(path) < since:
                continue
            if roots is None or ((cwd := folder_of(path)) and any(files.is_within(cwd, root) for root in roots)):
                yield path


def folder_of(path: str) -> str:
    """The real path of the folder that the session began in, or "" if that cannot be read."""
    formats = transcript_formats()
    try:
        with open(path, "rb") as file:
            for agent, record in islice(records(file, formats, Counter()), _FIRST_RECORDS):
                if cwd := formats[agent].directory(record):
                    return os.path.realpath(cwd)
    except (OSError, ValueError):
        pass  # Most are other projects' files, which must not get in the way of this one's.
    return ""
