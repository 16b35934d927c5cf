"""Where Claude Code keeps its files."""

from collections.abc import Mapping

from hookline.agents.base import AgentFiles

SHARED_SETTINGS = ".claude/settings.json"
LOCAL_SETTINGS = ".claude/settings.local.json"
_MANAGED = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def claude_files(home: str, variables: Mapping[str, str]) -> AgentFiles:
    usual = f"{home}/.claude"
    folder = variables.get("CLAUDE_CONFIG_DIR") or usual
    # Another session may run without the variable, so the usual folder counts too.
    folders = dict.fromkeys((folder, usual))
    settings = [f"{each}/{name}" for each in folders for name in ("settings.json", "settings.local.json")]
    return AgentFiles(
        folder=folder,
        settings=(*settings, *_MANAGED),
        project_settings=(SHARED_SETTINGS, LOCAL_SETTINGS),
        local_settings=LOCAL_SETTINGS,
        credentials=tuple(f"{each}/.credentials.json" for each in folders),
    )
