"""Verdicts on commands and paths, by what would be lost. `judge` applies the policies; each family has a module."""

from hookline.guard.judge import answer, findings
from hookline.guard.model import Finding, NoWork, Work

__all__ = ["Finding", "NoWork", "Work", "answer", "findings"]
