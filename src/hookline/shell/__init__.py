"""A command line becomes the commands that it would run, each with its directory. No I/O.

`lexer` and `grammar` read the line, `expand` expands its words, and `walk` follows it through `wrappers`.
"""

from hookline.shell.effects import Write, Writes, reads_only, writes
from hookline.shell.gitcall import GitCall, git_call
from hookline.shell.heredocs import heredoc_bodies, script_tree, without_bodies
from hookline.shell.model import Analysis, Command, Glob, Redirection, is_known, is_literal
from hookline.shell.options import Options, names, parse_options
from hookline.shell.pattern import covers, matches
from hookline.shell.walk import analyse

__all__ = [
    "Analysis",
    "Command",
    "GitCall",
    "Glob",
    "Options",
    "Redirection",
    "Write",
    "Writes",
    "analyse",
    "covers",
    "git_call",
    "heredoc_bodies",
    "is_known",
    "is_literal",
    "matches",
    "names",
    "parse_options",
    "reads_only",
    "script_tree",
    "without_bodies",
    "writes",
]
