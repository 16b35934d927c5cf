"""Virtualenvs, and `.python-version` against the versions that the user's managers have installed."""

import os
import re
from collections.abc import Iterator
from shlex import quote

from hookline.env import layout
from hookline.env.draft import Draft
from hookline.env.sources import versions
from hookline.env.sources.versions import Version
from hookline.git import find_repo


def drop_inherited(draft: Draft) -> None:
    """Another worktree's virtualenv imports that worktree's code, so tests would run on the wrong files."""
    if (active := draft.get("VIRTUAL_ENV")) and _is_another_worktrees(draft, active.rstrip("/")):
        _deactivate(draft, f"{active}/pyvenv.cfg")
    # It may be on PATH without having been activated.
    for entry in (draft.get("PATH") or "").split(":"):
        folder = os.path.dirname(entry.rstrip("/"))
        if entry.startswith("/") and os.path.isfile(f"{folder}/pyvenv.cfg") and _is_another_worktrees(draft, folder):
            draft.remove(entry, f"{folder}/pyvenv.cfg")


def _is_another_worktrees(draft: Draft, virtualenv: str) -> bool:
    owner = find_repo(os.path.dirname(virtualenv))
    return owner is not None and owner.common_dir == draft.repo.common_dir and owner.root != draft.repo.root


def apply_virtualenv(draft: Draft, _: str, path: str) -> None:
    _activate(draft, os.path.dirname(path), path)


def apply_version(draft: Draft, folder: str, path: str) -> None:
    requests = versions.requests(draft, path)
    if not requests or _virtualenv_serves(draft, folder, _wanted(requests[0])):
        return
    for request in reversed(requests):
        if found := _find(draft, request):
            _deactivate(draft, path)
            if draft.recorder.exists(f"{os.path.dirname(found)}/pyvenv.cfg"):
                _activate(draft, os.path.dirname(found), path)
            else:
                draft.prepend(found, path)
        elif request == "system" or versions.satisfies(versions.on_path(draft, "python3"), _wanted(request)):
            if draft.overrides().get("VIRTUAL_ENV"):
                _deactivate(draft, path)
            draft.prefer_users_own("python3")
        else:
            present = (install for install, root, _ in _managers(draft) if draft.recorder.exists(root))
            command = next(present, "uv python install {}").format(quote(request))
            draft.report(path, f"asks for Python {request}, which is not installed. Run `{command}`.")


def _activate(draft: Draft, virtualenv: str, source: str) -> None:
    _deactivate(draft, source)
    draft.set("VIRTUAL_ENV", virtualenv, source)
    if draft.get("PYTHONHOME") is not None:
        draft.set("PYTHONHOME", None, source)
    draft.prepend(f"{virtualenv}/bin", source)


def _deactivate(draft: Draft, source: str) -> None:
    if active := draft.get("VIRTUAL_ENV"):
        draft.remove(f"{active.rstrip('/')}/bin", source)
        draft.set("VIRTUAL_ENV", None, source)
        if draft.get("VIRTUAL_ENV_PROMPT") is not None:
            draft.set("VIRTUAL_ENV_PROMPT", None, source)


def _virtualenv_serves(draft: Draft, folder: str, wanted: Version | None) -> bool:
    """One beside the file always does. An outer one does if it has that version, as in a uv workspace."""
    if any(draft.recorder.exists(f"{folder}/{name}") for name in layout.VIRTUALENV_FILES):
        return True
    active = draft.get("VIRTUAL_ENV")
    settings = os.fsdecode(draft.recorder.read(f"{active}/pyvenv.cfg") or b"") if active else ""
    found = re.search(r"^version(?:_info)? *= *([0-9]+(?:\.[0-9]+)*)", settings, re.MULTILINE)
    return versions.satisfies(versions.numbers(found[1]) if found else None, wanted)


def _wanted(request: str) -> Version | None:
    return versions.numbers(re.sub(r"^c?python[@-]?", "", request))


def _managers(draft: Draft) -> Iterator[tuple[str, str, str]]:
    """Each one's command to install, its root, and where its versions are under that."""
    recorder = draft.recorder
    yield "pyenv install {}", recorder.setting("PYENV_ROOT", f"{recorder.home}/.pyenv"), "/versions"
    yield "uv python install {}", recorder.setting("UV_PYTHON_INSTALL_DIR", f"{recorder.data_home()}/uv/python"), ""
    yield "mise install python@{}", versions.mise_data(draft), "/installs/python"
    yield "asdf install python {}", versions.asdf_data(draft), "/installs/python"


def _find(draft: Draft, request: str) -> str | None:
    for _, root, below in _managers(draft):
        folder = root + below
        matching = [name for name in draft.recorder.listing(folder) if _is_for(name, request)]
        ranked = [(tuple(map(int, re.findall("[0-9]+", name))), f"{folder}/{name}/bin") for name in matching]
        if "/" in request:  # pyenv's long name for a virtualenv: 3.12.4/envs/api
            ranked.append(((), f"{folder}/{request}/bin"))
        if found := versions.newest(draft, ranked, "python") or versions.newest(draft, ranked, "python3"):
            return found
    return None


def _is_for(name: str, request: str) -> bool:
    """Installs are called `3.12.4`, `cpython-3.12.4-macos-aarch64-none`, `pypy3.10-7.3.17` or anything at all."""
    if wanted := _wanted(request):
        plain = name.split("-")[1] if name.startswith("cpython-") else name
        return versions.satisfies(versions.numbers(plain), wanted)
    return name == request or name.startswith((f"{request}-", f"cpython-{request}-"))
