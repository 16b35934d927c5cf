"""Where Copilot CLI keeps its files."""

from collections.abc import Mapping

from hookline.agents.base import AgentFiles

PROJECT_SETTINGS = (".github/copilot/settings.json", ".github/copilot/settings.local.json")


def copilot_files(home: str, variables: Mapping[str, str]) -> AgentFiles:
    usual = f"{home}/.copilot"
    folder = variables.get("COPILOT_HOME") or usual
    # Another session may run without the variable, so the usual folder counts too.
    folders = dict.fromkeys((folder, usual))
    return AgentFiles(
        folder=folder,
        settings=tuple(f"{each}/{name}" for each in folders for name in ("hooks", "settings.json", "config.json")),
        project_settings=(".github/hooks", *PROJECT_SETTINGS),
        # Without a keychain, the login token is kept there.
        credentials=tuple(f"{each}/config.json" for each in folders),
    )
