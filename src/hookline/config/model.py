"""A validated configuration."""

from typing import NamedTuple

from hookline.config.triggers import TRIGGERS
from hookline.errors import HooklineError

FILE_NAME = "hookline.toml"
FAMILIES = ("git", "git-remote", "git-hooks", "delete", "machine", "infrastructure", "secrets", "hookline")
MAX_TIMEOUT = 3300
"""Seconds for one rule. The handlers that hookline installs give the agent's own timeout as an hour."""


class ConfigError(HooklineError):
    pass


class Pattern(NamedTuple):
    command: str
    reason: str = ""


class GuardPolicy(NamedTuple):
    enabled: bool = True
    off: tuple[str, ...] = ()
    block: tuple[Pattern, ...] = ()
    ask: tuple[Pattern, ...] = ()
    allow: tuple[Pattern, ...] = ()
    protect: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()


class HistoryPolicy(NamedTuple):
    enabled: bool = True
    exclude: tuple[str, ...] = ()
    max_file_mb: float = 20
    max_total_mb: float = 1000
    retention_days: float = 14


class Rule(NamedTuple):
    name: str
    on: tuple[str, ...]
    paths: tuple[str, ...] = ()
    tools: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    say: str = ""
    run: str = ""
    require_change: tuple[str, ...] = ()
    call: str = ""
    enabled: bool = True
    timeout: float | None = None
    mode: str | None = None
    dir: str = ""
    max_blocks: int = 3
    code_root: str = ""
    """The folder that a `call` file is read from: the trusted copy, or the user's config directory."""
    personal: bool = False

    @property
    def key(self) -> str:
        """Tells it from a rule of the same name in the other file."""
        return f"own/{self.name}" if self.personal else self.name

    def seconds(self, trigger: str) -> float:
        usual = TRIGGERS[trigger].timeout
        # A function that hangs on every tool call should say so soon. At a gate it may be running the tests.
        return self.timeout or (min(usual, 10) if self.call and usual <= 60 else usual)

    def blocks(self, trigger: str) -> bool:
        """Whether a failure goes to the agent. If not, it is only reported to the user."""
        return self.mode == "block" if self.mode else TRIGGERS[trigger].blocks


class PatternList(NamedTuple):
    """The path patterns under one key."""

    table: str
    """As a message names it."""
    key: str
    patterns: tuple[str, ...]
    dir: str = ""
    """The rule's `dir`, if the patterns are relative to it."""


class Config(NamedTuple):
    guard: GuardPolicy = GuardPolicy()
    history: HistoryPolicy = HistoryPolicy()
    rules: tuple[Rule, ...] = ()
    env_enabled: bool | None = None
    dotenv: bool | None = None
    retention_days: int = 90
    resident: bool = True

    def pattern_lists(self) -> list[PatternList]:
        """Every path pattern, except those of rules that are off."""
        lists = [
            PatternList("[guard]", "protect", self.guard.protect),
            PatternList("[guard]", "secrets", self.guard.secrets),
            PatternList("[history]", "exclude", self.history.exclude),
        ]
        for rule in self.rules:
            if rule.enabled:
                table = f'rule "{rule.name}"'
                lists.append(PatternList(table, "dir", (rule.dir,) if rule.dir else ()))
                lists.append(PatternList(table, "paths", rule.paths, rule.dir))
                lists.append(PatternList(table, "require_change", rule.require_change, rule.dir))
        return [each for each in lists if each.patterns]
