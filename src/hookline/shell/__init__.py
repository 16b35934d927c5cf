"""Turns a command line into the commands that it would run, each with its directory. This package does no I/O.

Start with `bash/walk.py`, which explains how the parts work together.
"""

from hookline.shell.bash.expand import NUMBER
from hookline.shell.bash.heredocs import heredoc_bodies, script_tree, without_bodies
from hookline.shell.bash.walk import analyse
from hookline.shell.find import Search, search_of
from hookline.shell.gitcall import GitCall, git_call
from hookline.shell.model import (
    UNKNOWN_PATTERN,
    Analysis,
    Glob,
    Redirection,
    ShellCommand,
    as_pattern,
    is_known,
    is_literal,
)
from hookline.shell.options import Options, names, parse_options
from hookline.shell.outputs import printed
from hookline.shell.pattern import covers, matches, unwrapped

__all__ = [
    "NUMBER",
    "UNKNOWN_PATTERN",
    "Analysis",
    "GitCall",
    "Glob",
    "Options",
    "Redirection",
    "Search",
    "ShellCommand",
    "analyse",
    "as_pattern",
    "covers",
    "git_call",
    "heredoc_bodies",
    "is_known",
    "is_literal",
    "matches",
    "names",
    "parse_options",
    "printed",
    "script_tree",
    "search_of",
    "unwrapped",
    "without_bodies",
]
