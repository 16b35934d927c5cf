"""Where OpenCode keeps its files."""

from collections.abc import Mapping

from hookline.agents.base import AgentFiles

_CONFIGS = ("opencode.json", "opencode.jsonc")
# Plugins run in one process, so any of them can change what hookline's own sees.
_SETTINGS = ("plugins", "plugin", *_CONFIGS)


def opencode_files(home: str, variables: Mapping[str, str]) -> AgentFiles:
    # Another session may run without the variables, so the usual folders count too.
    configs = list(dict.fromkeys((variables.get("XDG_CONFIG_HOME") or f"{home}/.config", f"{home}/.config")))
    data = dict.fromkeys((variables.get("XDG_DATA_HOME") or f"{home}/.local/share", f"{home}/.local/share"))
    return AgentFiles(
        folder=f"{configs[0]}/opencode",
        settings=tuple(f"{each}/opencode/{name}" for each in configs for name in _SETTINGS),
        project_settings=(*_CONFIGS, *(f".opencode/{name}" for name in _SETTINGS)),
        credentials=tuple(f"{each}/opencode/{name}" for each in data for name in ("auth.json", "mcp-auth.json")),
    )
