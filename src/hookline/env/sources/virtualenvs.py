"""Virtualenvs: whether one works, and whether the one that the user activated should stay.

The user's choice wins where it fits. It fits if its Python works, has a version that the folder asks for, and is not
another project's. A virtualenv belongs to the project whose folder it is in. One that is kept elsewhere, as Poetry and
conda do, belongs to none, and so fits anywhere.
"""

import os
import re
import tomllib
from collections.abc import Sequence

from hookline.env import layout
from hookline.env.draft import Draft
from hookline.env.sources import versions
from hookline.env.sources.python_versions import PythonBuild, parse_build, parse_request
from hookline.git import find_repo
from hookline.system import files

_PROJECT_FILES = ("pyproject.toml", "setup.py", "requirements.txt", "Pipfile", "pixi.toml")


def drop_inherited(draft: Draft) -> None:
    """Another worktree's virtualenv imports that worktree's code, so tests would run on the wrong files."""
    if (active := draft.get("VIRTUAL_ENV")) and _is_another_worktrees(draft, active.rstrip("/")):
        deactivate(draft, f"{active}/pyvenv.cfg")
    # It may be on PATH without having been activated.
    for entry in (draft.get("PATH") or "").split(":"):
        folder = os.path.dirname(entry.rstrip("/"))
        if entry.startswith("/") and os.path.isfile(f"{folder}/pyvenv.cfg") and _is_another_worktrees(draft, folder):
            draft.remove(entry, f"{folder}/pyvenv.cfg")


def _is_another_worktrees(draft: Draft, virtualenv: str) -> bool:
    owner = find_repo(os.path.dirname(virtualenv))
    return owner is not None and owner.common_dir == draft.repo.common_dir and owner.root != draft.repo.root


def apply(draft: Draft, _: str, path: str) -> None:
    if not keep_activated(draft):
        activate(draft, os.path.dirname(path), path)


def activate(draft: Draft, virtualenv: str, source: str) -> None:
    deactivate(draft, source)
    draft.set("VIRTUAL_ENV", virtualenv, source)
    if draft.get("PYTHONHOME") is not None:
        draft.set("PYTHONHOME", None, source)
    draft.prepend(f"{virtualenv}/bin", source)
    draft.unapproved.add(f"{virtualenv}/bin")


def deactivate(draft: Draft, source: str) -> None:
    if active := draft.get("VIRTUAL_ENV"):
        draft.remove(f"{active.rstrip('/')}/bin", source)
        draft.set("VIRTUAL_ENV", None, source)
        if draft.get("VIRTUAL_ENV_PROMPT") is not None:
            draft.set("VIRTUAL_ENV_PROMPT", None, source)


def is_usable(draft: Draft, path: str) -> bool:
    """The path is that of a `pyvenv.cfg`. A broken virtualenv is reported: its scripts would hide working programs."""
    if not draft.recorder.exists(path) or draft.refuse_pipe(path):
        return False
    virtualenv = os.path.dirname(path)
    if _has_python(draft, virtualenv):
        return True
    advice = "Make it again, for example with `uv sync` or `python3 -m venv --clear`."
    draft.report(virtualenv, f"is not applied, because its Python is gone. {advice}")
    return False


def _has_python(draft: Draft, prefix: str) -> bool:
    python = next(filter(draft.recorder.exists, (f"{prefix}/bin/python", f"{prefix}/bin/python3")), None)
    if python is None:
        return False
    settings = _settings(draft, prefix)
    if not os.path.islink(python):
        # A copy still takes its standard library from the original.
        return "home" not in settings or draft.recorder.exists(settings["home"])
    original = os.path.realpath(python)
    draft.recorder.exists(original)  # So that a hook notices when it is uninstalled.
    # After an upgrade of the system, `python3` is a newer version, which finds none of the installed packages.
    now = re.fullmatch(r"python([0-9]+\.[0-9]+)t?", os.path.basename(original))
    made_with = _version(settings)
    return not (now and made_with) or versions.satisfies(made_with, versions.numbers(now[1]))


def _settings(draft: Draft, prefix: str) -> dict[str, str]:
    lines = os.fsdecode(draft.recorder.read(f"{prefix}/pyvenv.cfg") or b"").splitlines()
    return {name.strip(): value.strip() for name, _, value in (line.partition("=") for line in lines)}


def _version(settings: dict[str, str]) -> versions.Version | None:
    found = re.match(r"[0-9]+(?:\.[0-9]+){1,2}", settings.get("version_info") or settings.get("version", ""))
    return versions.numbers(found[0]) if found else None


def build_of(draft: Draft, prefix: str) -> PythonBuild | None:
    """The Python of a virtualenv or a conda environment, from its files. Nothing in it is run."""
    version = _version(_settings(draft, prefix))
    if version is None:
        packages = (re.match(r"python-([0-9][^-]*)-", name) for name in draft.recorder.listing(f"{prefix}/conda-meta"))
        build = next((parse_build(found[1]) for found in packages if found), None)
        if build is None:
            return None
        version = build.version
    minor = ".".join(map(str, version[:2]))
    implementation = "pypy" if draft.recorder.exists(f"{prefix}/lib/pypy{minor}") else "cpython"
    implementation = _settings(draft, prefix).get("implementation", implementation).lower()
    return PythonBuild(version, implementation, free_threaded=draft.recorder.exists(f"{prefix}/lib/python{minor}t"))


def serves(draft: Draft, prefix: str, requests: Sequence[str]) -> bool:
    """Whether it has one of these versions."""
    build = build_of(draft, prefix)
    return any(wanted.accepts(build) for wanted in map(parse_request, requests) if wanted)


def find_activated(draft: Draft, chain: list[str], requests: list[str], own: str | None) -> str | None:
    """The user's environment, if it fits the chain's last folder. `own` is that folder's own virtualenv."""
    prefix = (draft.get("VIRTUAL_ENV") or _conda_environment(draft) or "").rstrip("/")
    if not prefix.startswith("/") or os.path.realpath(prefix) == own or not _has_python(draft, prefix):
        return None
    owner = _owner(draft, prefix)
    # A virtualenv further down marks a project of its own.
    if owner and (owner not in chain or (own and not files.is_within(owner, os.path.dirname(own)))):
        return None
    for asked in (requests, _required_python(draft, chain)):
        if asked and "system" not in asked and not serves(draft, prefix, asked):
            return None
    return prefix


def keep_activated(draft: Draft) -> bool:
    """Put the user's environment first, if it fits. A login shell or an outer file may have moved it back."""
    if not (prefix := draft.activated):
        return False
    if draft.recorder.exists(f"{prefix}/pyvenv.cfg"):
        draft.set("VIRTUAL_ENV", prefix, prefix)
    draft.withdraw(f"{prefix}/bin")
    draft.prepend(f"{prefix}/bin", prefix)
    draft.unapproved.add(f"{prefix}/bin")
    return True


def _conda_environment(draft: Draft) -> str | None:
    """conda activates `base` in every shell, so that one is not a choice."""
    prefix = draft.get("CONDA_PREFIX")
    return prefix if prefix and draft.get("CONDA_DEFAULT_ENV") != "base" else None


def _owner(draft: Draft, prefix: str) -> str | None:
    """The folder of the project that it was made for."""
    recorder, home = draft.recorder, os.path.realpath(draft.recorder.home)
    if named := os.fsdecode(recorder.read(f"{prefix}/.project") or b"").strip():  # Pipenv and virtualenvwrapper
        return os.path.realpath(named)
    parent, name = os.path.split(os.path.realpath(prefix))
    has_usual_name = f"{name}/pyvenv.cfg" in layout.VIRTUALENV_FILES
    # Outside the worktree a name says less: a container's only virtualenv is often /opt/venv.
    is_marked = name == ".venv" or (has_usual_name and files.is_within(parent, draft.repo.root))
    if parent not in (home, "/") and (is_marked or recorder.exists(f"{parent}/.git")):
        return parent
    for folder in reversed(layout.folders("/", parent)):
        if folder in (home, "/"):
            break
        if folder == draft.repo.root or any(recorder.exists(f"{folder}/{each}") for each in _PROJECT_FILES):
            return folder
    return None


def _required_python(draft: Draft, chain: list[str]) -> list[str]:
    """The `requires-python` of the nearest `pyproject.toml`."""
    contents = (draft.recorder.read(f"{folder}/pyproject.toml") for folder in reversed(chain))
    try:
        required = tomllib.loads(next(filter(None, contents), b"").decode("utf-8-sig"))["project"]["requires-python"]
    except (ValueError, KeyError, TypeError):
        return []
    return [required] if isinstance(required, str) and parse_request(required) else []
