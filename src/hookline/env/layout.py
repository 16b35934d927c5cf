"""Which files make an environment, and where the loader's own files are."""

import os

from hookline.system.places import Places

NODE_FILES = (".nvmrc", ".node-version")
MISE_FILES = (
    "mise.local.toml",
    ".mise.local.toml",
    "mise.toml",
    ".mise.toml",
    "mise/config.toml",
    ".mise/config.toml",
    ".config/mise.toml",
    ".config/mise/config.toml",
    ".tool-versions",
)
VIRTUALENV_FILES = (".venv/pyvenv.cfg", "venv/pyvenv.cfg", "env/pyvenv.cfg", ".env/pyvenv.cfg")
ENV_FILES = (".env", ".envrc", ".python-version", *NODE_FILES, *MISE_FILES, *VIRTUALENV_FILES)
MARKERS = (".git", *ENV_FILES)
"""loader.sh has the same list."""


def loader_path(places: Places) -> str:
    return f"{os.path.dirname(places.launcher)}/env.sh"


def folders(root: str, directory: str) -> list[str]:
    """From the root down to a directory in it."""
    chain = [directory]
    while chain[-1] not in (root, "/"):
        chain.append(os.path.dirname(chain[-1]))
    return chain[::-1]


def anchor_of(directory: str) -> str:
    """The nearest folder with an env file or a `.git`. All directories that share it share an environment."""
    nearest_first = reversed(folders("/", directory))
    return next((at for at in nearest_first if any(os.access(f"{at}/{name}", os.F_OK) for name in MARKERS)), "/")
