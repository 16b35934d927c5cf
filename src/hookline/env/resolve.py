"""Working out a directory's environment."""

import os

from hookline.config import EffectiveConfig, effective_config, store
from hookline.config.model import FILE_NAME
from hookline.env import layout
from hookline.env.draft import Draft
from hookline.env.facts import FactRecorder
from hookline.env.model import Environment
from hookline.env.sources import direnv, dotenv, mise, node, python
from hookline.git import Repo, find_repo
from hookline.system import files
from hookline.system.places import Places

_VERSION_FILE = f"{os.path.dirname(os.path.dirname(__file__))}/__init__.py"
"""An upgrade changes it, and so makes every saved environment out of date."""

# Within one folder, a later source wins. The flag says whether a nearer file hides the outer ones altogether.
_SOURCES = (
    ((".python-version",), True, python.apply_version),
    (layout.MISE_FILES, False, mise.apply),
    (layout.NODE_FILES, True, node.apply),
    (layout.VIRTUALENV_FILES, True, python.apply_virtualenv),
    ((".env",), False, dotenv.apply),
    ((".envrc",), True, direnv.apply),
)


def resolve(places: Places, anchor: str, session_began: float | None = None) -> Environment:
    """With `session_began`, this may raise LeftToShell."""
    recorder = FactRecorder(places.home)
    config = _config(recorder, places, anchor)
    if not (config.env_enabled and config.repo):
        return Environment(anchor, [], [], list(recorder.facts), recorder.since)
    draft = Draft(recorder, config.repo, session_began)
    chain = _own_folders(config.repo, anchor)
    steps = []
    for rank, (file_names, only_nearest, apply) in enumerate(_SOURCES):
        if apply is dotenv.apply and not config.dotenv:
            continue
        for depth, folder in reversed(list(enumerate(chain))):
            if path := next(filter(recorder.exists, (f"{folder}/{name}" for name in file_names)), None):
                steps.append((depth, rank, apply, folder, path))
                if only_nearest:
                    break
    direnv.drop_inherited(draft, next((path for *_, path in steps if path.endswith("/.envrc")), None))
    mise.drop_inherited(draft)
    python.drop_inherited(draft)
    for _, _, apply, folder, path in sorted(steps, key=lambda step: step[:2]):
        apply(draft, folder, path)
    problems = list(dict.fromkeys(draft.problems))
    return Environment(anchor, draft.changes, problems, list(recorder.facts), recorder.since)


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
