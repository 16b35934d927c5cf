"""Installing the package with pip, outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def pip_environment(world):
    """pip needs its settings to reach the package index, and they are in the real environment and home."""
    cache = subprocess.run([sys.executable, "-m", "pip", "cache", "dir"], capture_output=True, text=True).stdout.strip()
    kept = {
        name: value
        for name, value in os.environ.items()
        if name.upper().startswith(("PIP_", "SSL_", "HTTP", "NO_PROXY"))
    }
    settings = [
        path for path in ("~/.config/pip/pip.conf", "~/.pip/pip.conf") if os.path.exists(os.path.expanduser(path))
    ]
    kept |= {"PIP_CONFIG_FILE": os.path.expanduser(settings[0])} if settings else {}
    return kept | {"PIP_CACHE_DIR": cache, "PATH": f"{Path(sys.executable).parent}:{world.env['PATH']}"}


def copy_of_source(world):
    copy = world.base / "source"
    shutil.copytree(ROOT / "src", copy / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, copy)
    return copy
