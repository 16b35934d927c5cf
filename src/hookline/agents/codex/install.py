"""The hooks in the agent's settings."""


class CodexInstaller:
    pass
