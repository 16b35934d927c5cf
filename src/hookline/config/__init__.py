"""hookline.toml, its errors, and which copy of it is active."""

from hookline.config.effective import EffectiveConfig, effective_config
from hookline.config.model import FAMILIES, Config, ConfigError, GuardPolicy, Pattern, Rule
from hookline.config.parse import parse
from hookline.config.triggers import TRIGGERS, Trigger

__all__ = [
    "FAMILIES",
    "TRIGGERS",
    "Config",
    "ConfigError",
    "EffectiveConfig",
    "GuardPolicy",
    "Pattern",
    "Rule",
    "Trigger",
    "effective_config",
    "parse",
]
