"""Where Gemini CLI keeps its files."""

from collections.abc import Mapping

from hookline.agents.base import AgentFiles

PROJECT_SETTINGS = ".gemini/settings.json"
SYSTEM_FOLDERS = ("/etc/gemini-cli", "/Library/Application Support/GeminiCli")
# No hook runs in a folder that is not trusted, and the variables in `.env` reach every hook.
_SETTINGS = ("settings.json", "trustedFolders.json", ".env")
_CREDENTIALS = ("oauth_creds.json", "mcp-oauth-tokens.json")


def gemini_files(home: str, variables: Mapping[str, str]) -> AgentFiles:
    folder = f"{variables.get('GEMINI_CLI_HOME') or home}/.gemini"
    # Another session may run without the variable, so the usual folder counts too.
    folders = dict.fromkeys((folder, f"{home}/.gemini"))
    return AgentFiles(
        folder=folder,
        settings=(*(f"{each}/{name}" for each in folders for name in _SETTINGS), *SYSTEM_FOLDERS),
        project_settings=(PROJECT_SETTINGS, ".gemini/.env"),
        credentials=tuple(f"{each}/{name}" for each in folders for name in _CREDENTIALS),
    )
