"""Working out a directory's environment."""

import os
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from hookline.config import EffectiveConfig, effective_config, store
from hookline.config.model import FILE_NAME
from hookline.env import backoff, layout, loader_file
from hookline.env.draft import Draft
from hookline.env.facts import FactRecorder
from hookline.env.model import Environment
from hookline.env.sources import direnv, dotenv, mise, node, python, virtualenvs
from hookline.git import Repo, find_repo
from hookline.system import files
from hookline.system.places import Places

_VERSION_FILE = f"{os.path.dirname(os.path.dirname(__file__))}/__init__.py"
"""An upgrade changes it, and so makes every saved environment out of date."""


class _Source(NamedTuple):
    file_names: tuple[str, ...]
    apply: Callable[[Draft, str, str], None]
    only_nearest: bool = True
    """Whether a nearer file hides the outer ones altogether."""
    runs_tool: bool = False
    counts: Callable[[Draft, str], bool] = lambda draft, path: draft.recorder.exists(path)


_PYTHON = _Source((".python-version",), python.apply)
_MISE = _Source(layout.MISE_FILES, mise.apply, only_nearest=False, runs_tool=True)
_NODE = _Source(layout.NODE_FILES, node.apply)
_VIRTUALENV = _Source(layout.VIRTUALENV_FILES, virtualenvs.apply, counts=virtualenvs.is_usable)
_DOTENV = _Source((".env",), dotenv.apply, only_nearest=False)
_DIRENV = _Source((".envrc",), direnv.apply, runs_tool=True)
_SOURCES = (_PYTHON, _MISE, _NODE, _VIRTUALENV, _DOTENV, _DIRENV)
"""Within one folder, a later source wins."""


def resolve(places: Places, anchor: str, session_began: float | None = None) -> Environment:
    """With `session_began`, this may raise LeftToShell."""
    # After a reinstall no saved environment is valid, so a hook comes here before the next command starts.
    loader_file.repair(places)
    recorder = FactRecorder(places.home)
    config = _config(recorder, places, anchor)
    if not (config.env_enabled and config.repo):
        return Environment(anchor, [], [], list(recorder.facts), recorder.since)
    draft = Draft(recorder, config.repo, session_began)
    chain = _own_folders(config.repo, anchor)
    found = {source: _files_of(draft, source, chain) for source in _SOURCES if source is not _DOTENV or config.dotenv}
    _look_at_inherited(draft, chain, {source: next(iter(paths.values())) for source, paths in found.items() if paths})
    for folder in chain:
        for source, paths in found.items():
            if (path := paths.get(folder)) and source.runs_tool:
                backoff.attempt(places, draft, path, partial(source.apply, draft, folder, path))
            elif path:
                source.apply(draft, folder, path)
    problems = list(dict.fromkeys(draft.problems))
    return Environment(anchor, draft.changes, problems, list(recorder.facts), recorder.since)


def _files_of(draft: Draft, source: _Source, chain: list[str]) -> dict[str, str]:
    """The file that counts in each folder, from the nearest folder outwards."""
    found = {}
    for folder in reversed(chain):
        paths = (f"{folder}/{name}" for name in source.file_names)
        if path := next((path for path in paths if source.counts(draft, path)), None):
            found[folder] = path
            if source.only_nearest:
                break
    return found


def _look_at_inherited(draft: Draft, chain: list[str], nearest: dict[_Source, str]) -> None:
    """Decide what stays of the environment that the agent was started with."""
    direnv.drop_inherited(draft, nearest.get(_DIRENV))
    mise.drop_inherited(draft)
    virtualenvs.drop_inherited(draft)
    if nearest.keys() & {_PYTHON, _MISE, _VIRTUALENV}:
        requests = python.read_requests(draft, nearest[_PYTHON]) if _PYTHON in nearest else []
        own = os.path.dirname(nearest[_VIRTUALENV]) if _VIRTUALENV in nearest else None
        draft.activated = virtualenvs.find_activated(draft, chain, requests, own)


def _config(recorder: FactRecorder, places: Places, anchor: str) -> EffectiveConfig:
    """The active rules. Their files are noted first, so that a change in between makes the result stale, not wrong."""
    recorder.read(_VERSION_FILE)
    recorder.read(places.user_config)
    recorder.read(store.record_of(places, store.EVERYWHERE))
    _note_nearest_clone(recorder, places, anchor)
    config = effective_config(places, anchor)
    if config.repo and config.clone and len(config.clone.versions) > 1:
        for path in {path for version in config.clone.versions for path in version}:
            recorder.read(f"{config.repo.root}/{path}")
    if config.faults:
        recorder.expires(0)
    elif "env" in config.paused:
        records = filter(None, (config.clone, store.load(places, store.EVERYWHERE)))
        recorder.expires(max(until for record in records for name, until in record.pauses if name == "env"))
    return config


def _note_nearest_clone(recorder: FactRecorder, places: Places, anchor: str) -> None:
    """Note each repository from the anchor upwards, until one that has a trust record."""
    for folder in reversed(layout.folders("/", anchor)):
        if recorder.exists(f"{folder}/.git") and (repo := find_repo(folder)):
            if os.path.isfile(f"{folder}/.git"):
                recorder.read(f"{folder}/.git")
            if recorder.read(store.record_of(places, repo.clone)) is not None:
                recorder.read(f"{repo.root}/{FILE_NAME}")
                return


def _own_folders(repo: Repo, anchor: str) -> list[str]:
    """Trust covers the worktree and its submodules, and not another repository that was cloned into it."""
    chain = layout.folders(repo.root, anchor)
    for depth, folder in enumerate(chain):
        inner = find_repo(folder)
        if inner and not files.is_within(inner.git_dir, repo.common_dir):
            return chain[:depth]
    return chain
