"""hookline.toml, its errors, and which copy of it is in force."""

from hookline.config.effective import Setup, in_force
from hookline.config.model import FAMILIES, Config, ConfigError, GuardPolicy, Pattern, Rule
from hookline.config.parse import parse
from hookline.config.triggers import TRIGGERS, Trigger

__all__ = [
    "FAMILIES",
    "TRIGGERS",
    "Config",
    "ConfigError",
    "GuardPolicy",
    "Pattern",
    "Rule",
    "Setup",
    "Trigger",
    "in_force",
    "parse",
]
