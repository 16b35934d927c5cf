"""The hooks in the agent's settings."""


class ClaudeInstaller:
    pass
