"""The script that brings the loader into the shells of an agent that can only set variables for them."""

import os
from pathlib import Path
from shlex import quote


def entry_script(loader: str) -> bytes:
    """BASH_ENV names a copy at `hookline/env-*.sh`, and ZDOTDIR a folder `hookline/zsh*` with one as `.zshenv`."""
    header = f"# Written by `hookline init`. Changes are lost.\n__hookline_loader={quote(loader)}\n"
    return os.fsencode(header) + Path(__file__).with_suffix(".sh").read_bytes()
