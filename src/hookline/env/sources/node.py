"""`.nvmrc` and `.node-version`, against the versions that the user's managers have installed."""

import os
from collections.abc import Callable, Iterator
from shlex import quote
from typing import NamedTuple

from hookline.env.draft import Draft
from hookline.env.sources import versions
from hookline.env.sources.versions import Version

_LTS_NAMES = "argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton"
_LTS = {f"lts/{name}": 4 + 2 * index for index, name in enumerate(_LTS_NAMES.split())}
_NEWEST = ("node", "stable", "latest", "current")
_MAX_ALIAS_HOPS = 8


class _Manager(NamedTuple):
    install: str
    root: str
    versions: str
    bin: str = "bin"
    alias: Callable[[Draft, str, str], str | None] | None = None


def apply(draft: Draft, _: str, path: str) -> None:
    if not (request := next(iter(versions.requests(draft, path)), None)):
        return
    managers = []
    for manager in _managers(draft):
        if not draft.recorder.exists(manager.root):
            continue
        managers.append(manager)
        if found := _find(draft, manager, request):
            draft.prepend(found, path)
            return
    if request == "system" or _accepts(request, versions.on_path(draft, "node")):
        draft.prefer_users_own("node")
    else:
        command = (managers[0].install if managers else "nvm install {}").format(quote(request))
        draft.report(path, f"asks for Node {request}, which is not installed. Run `{command}`.")


def _managers(draft: Draft) -> Iterator[_Manager]:
    recorder, home = draft.recorder, draft.recorder.home

    def fnm(root: str) -> _Manager:
        return _Manager("fnm install {}", root, "node-versions", "installation/bin", _fnm_alias)

    def nvm(root: str) -> _Manager:
        return _Manager("nvm install {}", root, "versions/node", "bin", _nvm_alias)

    yield nvm(recorder.setting("NVM_DIR", f"{home}/.nvm"))
    yield nvm(f"{recorder.config_home()}/nvm")
    yield fnm(recorder.setting("FNM_DIR", f"{recorder.data_home()}/fnm"))
    yield fnm(f"{home}/.fnm")
    yield fnm(f"{home}/Library/Application Support/fnm")
    yield _Manager("nodenv install {}", recorder.setting("NODENV_ROOT", f"{home}/.nodenv"), "versions")
    yield _Manager("volta fetch node@{}", recorder.setting("VOLTA_HOME", f"{home}/.volta"), "tools/image/node")
    yield _Manager("mise install node@{}", versions.mise_data(draft), "installs/node")
    yield _Manager("asdf install nodejs {}", versions.asdf_data(draft), "installs/nodejs")


def _find(draft: Draft, manager: _Manager, request: str) -> str | None:
    folder = f"{manager.root}/{manager.versions}"
    names = draft.recorder.listing(folder)
    installed = [(version, f"{folder}/{name}/{manager.bin}") for name in names if (version := versions.numbers(name))]
    spellings = [request]
    while manager.alias and not versions.numbers(spellings[-1]) and len(spellings) < _MAX_ALIAS_HOPS:
        if not (target := manager.alias(draft, manager.root, spellings[-1])):
            break
        spellings.append(target)
    # nvm's `lts/jod` names the line's latest release, installed or not. An earlier one of that line is next best.
    for spelling in reversed(spellings):
        if found := versions.newest(draft, (each for each in installed if _accepts(spelling, each[0])), "node"):
            return found
    return None


def _accepts(request: str, version: Version | None) -> bool:
    request = request.lower().replace("lts-", "lts/")
    if version is None or request in _NEWEST:
        return version is not None
    if request in ("lts", "lts/*", "lts/latest"):
        return version[0] in _LTS.values() or version[0] > max(_LTS.values()) + 1
    return versions.satisfies(version, (_LTS[request],) if request in _LTS else versions.numbers(request))


def _nvm_alias(draft: Draft, root: str, name: str) -> str | None:
    name = name.lower() if name.lower().startswith("lts/") else name
    return next(iter(os.fsdecode(draft.recorder.read(f"{root}/alias/{name}") or b"").split()), None)


def _fnm_alias(draft: Draft, root: str, name: str) -> str | None:
    """An alias is a link to `node-versions/VERSION/installation`."""
    name = "lts-latest" if name == "lts/*" else name.replace("/", "-")
    if name not in draft.recorder.listing(f"{root}/aliases"):
        return None
    return os.path.basename(os.path.dirname(os.path.realpath(f"{root}/aliases/{name}")))
