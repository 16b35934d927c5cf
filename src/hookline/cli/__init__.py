"""The `hookline` command. Each subcommand is a module that is imported only when it is asked for."""

import sys


def main() -> None:
    # Hooks read file names as UTF-8 whatever the locale says, and the commands must mean the same files.
    if sys.getfilesystemencoding() != "utf-8":
        from hookline.system.processes import restart_with_utf8

        restart_with_utf8("hookline")
    from hookline.cli.group import hookline

    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace")  # type: ignore[union-attr]
    hookline(prog_name="hookline")
