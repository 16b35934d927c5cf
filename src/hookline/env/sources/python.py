"""`.python-version`, against the versions that the user's managers have installed."""

import os
import re
from collections.abc import Iterator
from shlex import quote

from hookline.env import layout
from hookline.env.draft import Draft
from hookline.env.sources import versions, virtualenvs
from hookline.env.sources.python_versions import PythonBuild, parse_build, parse_request

_UV_INSTALL = "uv python install {}"


def read_requests(draft: Draft, path: str) -> list[str]:
    """uv has one on each line, where a range or a path may hold spaces. pyenv may have several on a line."""
    requests = []
    for line in versions.lines(draft, path):
        is_one = line.startswith("/") or re.search("[<>=]", line)
        requests += [line] if is_one else line.replace(":", " ").split()
    requests = [request.strip("\"'") for request in requests]
    if all(versions.is_word(request) or request.startswith("/") or _is_range(request) for request in requests):
        return requests
    versions.report_not_a_version(draft, path)
    return []


def _is_range(request: str) -> bool:
    wanted = parse_request(request)
    return bool(wanted and wanted.range)


def apply(draft: Draft, folder: str, path: str) -> None:
    requests = read_requests(draft, path)
    if not requests or virtualenvs.keep_activated(draft) or _virtualenv_serves(draft, folder, requests[0]):
        return
    for request in reversed(requests):
        if request.startswith("/"):
            _apply_path(draft, request, path)
        elif found := _find(draft, request):
            _use(draft, found, path)
        elif request == "system" or _system_serves(draft, request):
            _use_systems(draft, path)
        elif not ((active := draft.get("VIRTUAL_ENV")) and virtualenvs.serves(draft, active, [request])):
            draft.report(path, f"asks for Python {request}, which is not installed. Run `{_install(draft, request)}`.")


def _virtualenv_serves(draft: Draft, folder: str, request: str) -> bool:
    """One beside the file always does. An outer one does if it has that version, as in a uv workspace."""
    if any(virtualenvs.is_usable(draft, f"{folder}/{name}") for name in layout.VIRTUALENV_FILES):
        return True
    outer = draft.overrides().get("VIRTUAL_ENV")
    return outer is not None and virtualenvs.serves(draft, outer, [request])


def _use(draft: Draft, bin_folder: str, source: str) -> None:
    if draft.recorder.exists(f"{os.path.dirname(bin_folder)}/pyvenv.cfg"):
        virtualenvs.activate(draft, os.path.dirname(bin_folder), source)
    else:
        virtualenvs.deactivate(draft, source)
        draft.prepend(bin_folder, source)


def _use_systems(draft: Draft, source: str) -> None:
    if draft.overrides().get("VIRTUAL_ENV"):
        virtualenvs.deactivate(draft, source)
    draft.prefer_users_own("python3")


def _apply_path(draft: Draft, request: str, source: str) -> None:
    """It names an interpreter, or the folder of an installation."""
    request = os.path.normpath(request)
    programs = (f"{request}/bin/python3", f"{request}/bin/python") if os.path.isdir(request) else (request,)
    bin_folder = os.path.dirname(next(filter(draft.recorder.exists, programs), ""))
    if not bin_folder:
        draft.report(source, "is not applied, because the path in it has no Python. Write a version in it.")
    elif bin_folder in ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin"):
        # At the front of PATH, such a folder would hide the user's other programs.
        _use_systems(draft, source)
    else:
        _use(draft, bin_folder, source)
        draft.unapproved.add(bin_folder)


def _system_serves(draft: Draft, request: str) -> bool:
    if not (wanted := parse_request(request)):
        return False
    # Given twice, the option also tells the kind of build.
    output = versions.output_of(draft, "python3", "--version", "--version")
    build = parse_build(found[1]) if (found := re.match(r"Python ([\w.]+)", output)) else None
    if build is None:
        return False
    implementation = "pypy" if "PyPy" in output else "cpython"
    return wanted.accepts(build._replace(implementation=implementation, free_threaded="free-threading" in output))


def _managers(draft: Draft) -> Iterator[tuple[str, str, str]]:
    """Each one's command to install, its root, and where its versions are under that."""
    recorder = draft.recorder
    yield "pyenv install {}", recorder.setting("PYENV_ROOT", f"{recorder.home}/.pyenv"), "/versions"
    yield _UV_INSTALL, recorder.setting("UV_PYTHON_INSTALL_DIR", f"{recorder.data_home()}/uv/python"), ""
    yield "mise install python@{}", versions.mise_data(draft), "/installs/python"
    yield "asdf install python {}", versions.asdf_data(draft), "/installs/python"


def _install(draft: Draft, request: str) -> str:
    present = (install for install, root, _ in _managers(draft) if draft.recorder.exists(root))
    only_uv_knows_it = re.search("[<>=@+]|^cp", request)
    return (_UV_INSTALL if only_uv_knows_it else next(present, _UV_INSTALL)).format(quote(request))


def _find(draft: Draft, request: str) -> str | None:
    """The `bin` folder of the best installation."""
    ranked = []
    for order, (_, root, below) in enumerate(_managers(draft)):
        for build, name in _matching(draft, root + below, request):
            # As in uv, an ordinary release comes before any special build. Then the earlier manager comes first.
            rank = (not build.prerelease, not build.debug, not build.free_threaded, -order, *build.version)
            ranked.append((rank, f"{root}{below}/{name}/bin"))
    if len(ranked) > 1 and (chosen := draft.get("PYENV_VERSION")):
        ranked = [each for each in ranked if each[1].endswith(f"/versions/{chosen}/bin")] or ranked
    return versions.newest(draft, ranked, "python") or versions.newest(draft, ranked, "python3")


def _matching(draft: Draft, folder: str, request: str) -> Iterator[tuple[PythonBuild, str]]:
    wanted = parse_request(request)
    for name in draft.recorder.listing(folder):
        # A link such as `3.12` stands for one exact version.
        build = parse_build(os.path.basename(os.path.realpath(f"{folder}/{name}"))) or parse_build(name)
        if wanted and build:
            if wanted.accepts(build) and build.implementation == (wanted.implementation or "cpython"):
                yield build, name
        elif name == request or (not wanted and name.startswith(f"{request}-")):
            yield PythonBuild(tuple(map(int, re.findall("[0-9]+", name)))), name
    if "/" in request:  # pyenv's long name for a virtualenv: 3.12.4/envs/api
        yield PythonBuild(()), request
