"""Where Codex keeps its files."""

from collections.abc import Mapping

from hookline.agents.base import AgentFiles

_SETTINGS = ("hooks.json", "config.toml")


def codex_files(home: str, variables: Mapping[str, str]) -> AgentFiles:
    usual = f"{home}/.codex"
    folder = variables.get("CODEX_HOME") or usual
    # Another session may run without the variable, so the usual folder counts too.
    folders = dict.fromkeys((folder, usual))
    return AgentFiles(
        folder=folder,
        settings=(*(f"{each}/{name}" for each in folders for name in _SETTINGS), "/etc/codex"),
        project_settings=tuple(f".codex/{name}" for name in _SETTINGS),
        credentials=tuple(f"{each}/auth.json" for each in folders),
    )
