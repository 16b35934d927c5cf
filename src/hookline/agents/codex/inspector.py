"""The agent's own logs, and what it would do with a hook."""


class CodexInspector:
    pass
