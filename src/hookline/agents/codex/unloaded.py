"""Codex's instruction files in a repository, and why one may not have loaded."""

import os
from collections.abc import Iterator

from hookline.agents.codex.files import codex_files
from hookline.agents.codex.instructions import CODEX_NAMES, codex_chain
from hookline.agents.inspecting import InstructionFile
from hookline.agents.site import Site


class CodexInstructions:
    def __init__(self, site: Site) -> None:
        self._site = site

    def files(self) -> Iterator[InstructionFile]:
        return map(InstructionFile, self._site.files_like(CODEX_NAMES))

    def causes(self, file: InstructionFile, last_start: float, parent_loaded: bool) -> Iterator[str]:
        folder, base = os.path.split(file.name)
        path = os.path.join(self._site.root, file.name)
        directory, home = os.path.dirname(path), codex_files(self._site.home, self._site.env).folder
        if base not in CODEX_NAMES:
            yield from (f"The name must be {right}." for right in CODEX_NAMES if right.lower() == base.lower())
        if base == "AGENTS.md" and os.path.isfile(f"{directory}/AGENTS.override.md"):
            yield "Codex reads AGENTS.override.md in its place."
        if all(load["file_path"] != path for load in codex_chain(home, directory)):
            yield "The files above it use up Codex's `project_doc_max_bytes`."
        if folder:
            yield f"Codex reads it only when it starts in {folder}/ or below."
        if not last_start:
            yield "No Codex session has been recorded here."
        if os.path.getmtime(path) > last_start:
            yield "It was written after the last Codex session began."
