"""`.envrc`, which is a program with an approval of its own, and so is left to direnv."""

import base64
import json
import os
import zlib
from shlex import quote
from typing import Any

from hookline.env.draft import Draft
from hookline.env.facts import is_pipe
from hookline.env.model import Change, overrides

_BOOKKEEPING = ("DIRENV_DIFF", "DIRENV_DIR", "DIRENV_FILE", "DIRENV_WATCHES")


def drop_inherited(draft: Draft, envrc: str | None) -> None:
    """An agent that was started under direnv has its first folder's variables everywhere, unless they are undone."""
    difference = _unpack(draft.get("DIRENV_DIFF"))
    if not difference:
        return
    folder = os.path.realpath((draft.get("DIRENV_DIR") or "-/")[1:])
    if not envrc and not draft.repo.worktree_holding(folder):
        return
    source, before, after = f"{folder}/.envrc", difference["p"], difference["n"]
    for entry in after.get("PATH", "").split(":"):
        if entry and entry not in before.get("PATH", "").split(":"):
            draft.remove(entry, source)
    unchanged = (name for name in before | after if name != "PATH" and draft.get(name) == after.get(name))
    draft.update({name: before.get(name) for name in unchanged} | dict.fromkeys(_BOOKKEEPING), source)


def apply(draft: Draft, folder: str, path: str) -> None:
    recorder = draft.recorder
    if draft.refuse_pipe(path):
        return
    draft.depend_on_program(path)
    if not (direnv := recorder.program("direnv")):
        draft.report(path, f"is not applied, because direnv is not installed. Install it, and run `{_allow(folder)}`.")
        return
    recorder.data_home()  # Approvals are kept there.
    settings = recorder.setting("DIRENV_CONFIG", f"{recorder.config_home()}/direnv")
    for name in ("direnv.toml", "direnvrc", "lib"):
        recorder.read(f"{settings}/{name}")
    unset = dict.fromkeys((*_BOOKKEEPING, "DIRENV_LOG_FORMAT"))
    # Nobody approves a virtualenv, and a hook runs the .envrc outside the sandbox. So it gets none of its programs.
    given = overrides([change for change in draft.changes if not _is_unapproved(draft, change)], recorder.environ)
    result = draft.run([direnv, "export", "json"], folder, given | unset)
    try:
        values = json.loads(os.fsdecode(result.output) or "{}")
    except ValueError:
        values = {}
    for watched in _unpack(values.get("DIRENV_WATCHES")) or ():
        _watch(draft, watched.get("Path") or watched["path"])
    if result.ok:
        _take(draft, values, given.get("PATH") or recorder.environ.get("PATH", ""), path)
    elif b"is blocked" in result.errors:
        draft.report(path, f"is not applied, because it is not approved. Read it, and run `{_allow(folder)}`.")
    else:
        # What it printed may hold values.
        why = result.problem or "failed"
        draft.fail(path, f"is not applied, because direnv {why}. Run `direnv exec {quote(folder)} true` to see why.")


def _take(draft: Draft, values: dict[str, str | None], old_path: str, source: str) -> None:
    if new_path := values.pop("PATH", None):
        draft.move_path(old_path, new_path, source)
    values = {name: value for name, value in values.items() if name not in _BOOKKEEPING}
    for name in values:
        draft.depend_on(name)
    draft.update(values, source)


def _is_unapproved(draft: Draft, change: Change) -> bool:
    return change.name == "PATH" and change.action != "remove" and change.value in draft.unapproved


def _watch(draft: Draft, path: str) -> None:
    """These are known only once direnv has read them, so one that is newer than the run may not have counted."""
    if "/.direnv/" in path:  # The .envrc's own cache, which it may touch on every run.
        draft.recorder.exists(path)
        return
    draft.depend_on_program(path)
    if os.path.exists(path) and not is_pipe(path) and os.stat(path).st_mtime >= draft.recorder.since:
        draft.recorder.expires(0)


def _allow(folder: str) -> str:
    return f"direnv allow {quote(folder)}"


def _unpack(packed: str | None) -> Any:
    """direnv keeps its state in variables, as compressed JSON."""
    try:
        return json.loads(zlib.decompress(base64.urlsafe_b64decode(packed or "")))
    except (ValueError, zlib.error):
        return None
