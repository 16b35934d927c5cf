"""`.nvmrc` and `.node-version`, against the versions that the user's managers have installed."""

import os
import re
from collections.abc import Callable, Iterator
from shlex import quote
from typing import NamedTuple

from hookline.env.draft import Draft
from hookline.env.sources import versions
from hookline.env.sources.versions import Version

_LTS_NAMES = "argon boron carbon dubnium erbium fermium gallium hydrogen iron jod krypton lithium"
_LTS = {f"lts/{name}": 4 + 2 * index for index, name in enumerate(_LTS_NAMES.split())}
_NEWEST = ("node", "stable", "latest", "current")
_NEWEST_LTS = ("lts", "lts/*", "lts/latest")
_MAX_ALIAS_HOPS = 8


class _Manager(NamedTuple):
    install: str
    root: str
    versions: str
    bin: str = "bin"
    alias: Callable[[Draft, str, str], str | None] | None = None


def apply(draft: Draft, _: str, path: str) -> None:
    if not (request := _read_request(draft, path)):
        return
    managers = []
    for manager in _managers(draft):
        if not draft.recorder.exists(manager.root):
            continue
        managers.append(manager)
        if found := _find(draft, manager, request):
            draft.prepend(found, path)
            return
    if request == "system" or _accepts(request, versions.numbers(versions.output_of(draft, "node", "--version"))):
        draft.prefer_users_own("node")
    else:
        command = (managers[0].install if managers else "nvm install {}").format(quote(request))
        draft.report(path, f"asks for Node {request}, which is not installed. Run `{command}`.")


def _read_request(draft: Draft, path: str) -> str | None:
    """The file's first word. nvm's `key=value` lines do not count."""
    lines = (line for line in versions.lines(draft, path) if not re.match(r"[\w-]+\s*=", line))
    words = [word.strip("\"'") for line in lines for word in line.split()]
    if not all(map(versions.is_word, words)):
        versions.report_not_a_version(draft, path)
        return None
    return _with_lts_name(draft, words[0]) if words else None


def _with_lts_name(draft: Draft, request: str) -> str:
    """`lts/-1` is the line before the newest one that nvm knows."""
    if not (back := re.fullmatch(r"lts/-([0-9]+)", request)):
        return request
    known = (_nvm_alias(draft, manager.root, "lts/*") for manager in _managers(draft) if manager.alias is _nvm_alias)
    names = list(_LTS)
    newest = next(filter(None, known), names[-1])
    index = (names.index(newest) if newest in names else len(names)) - int(back[1])
    return names[index] if 0 <= index < len(names) else request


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
    if chosen := _chosen_by_user(draft, request, installed):
        return chosen
    # nvm's `lts/jod` names the line's latest release, installed or not. An earlier one of that line is next best.
    for spelling in reversed(spellings):
        if found := versions.newest(draft, (each for each in installed if _accepts(spelling, each[0])), "node"):
            return found
    return None


def _chosen_by_user(draft: Draft, request: str, installed: list[tuple[Version, str]]) -> str | None:
    """What `nvm use` chose, if the request leaves a choice. A request for the newest version leaves none."""
    fitting = [folder for version, folder in installed if _accepts(request, version)]
    if len(fitting) < 2 or not (versions.numbers(request) or request.lower() in _LTS):
        return None
    chosen = draft.get("NVM_BIN")
    return chosen if chosen in fitting and draft.recorder.exists(f"{chosen}/node") else None


def _accepts(request: str, version: Version | None) -> bool:
    request = request.lower().replace("lts-", "lts/")
    if version is None or request in _NEWEST:
        return version is not None
    if request in _NEWEST_LTS:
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
