"""The `hookline` command. Each subcommand is a module that is imported only when it is asked for."""

import sys


def main() -> None:
    from hookline.cli.group import hookline

    # Output is UTF-8 whatever the locale says, and a file name that is not valid text is no reason to crash.
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    hookline(prog_name="hookline")
