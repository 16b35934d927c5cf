"""What Node's and Python's version files have in common."""

import re
import unicodedata
from collections.abc import Iterable

from hookline.env.draft import Draft
from hookline.system import files, programs

Version = tuple[int, ...]


def requests(draft: Draft, path: str) -> list[str]:
    """The file's words, less comments and nvm's `key=value` lines."""
    # A Japanese input method types digits and spaces at full width.
    lines = (line.partition("#")[0] for line in unicodedata.normalize("NFKC", draft.text(path)).splitlines())
    words = [word.strip("\"'") for line in lines if not re.match(r"\s*[\w-]+\s*=", line) for word in line.split()]
    if all(re.fullmatch(r"\w[\w./*+@-]{0,63}", word) and ".." not in word for word in words):
        return words
    draft.report(path, "is not applied, because it holds something other than a version. Write one version in it.")
    return []


def numbers(text: str) -> Version | None:
    found = re.fullmatch(r"[vV]?([0-9]+(?:\.[0-9]+)*)(?:\.[x*])*", text)
    return tuple(map(int, found[1].split("."))) if found else None


def satisfies(version: Version | None, wanted: Version | None) -> bool:
    return version is not None and wanted is not None and version[: len(wanted)] == wanted


def newest(draft: Draft, candidates: Iterable[tuple[Version, str]], program: str) -> str | None:
    """The `bin` folder of the highest version that is wholly installed."""
    folders = (folder for _, folder in sorted(candidates, reverse=True))
    return next((folder for folder in folders if draft.recorder.exists(f"{folder}/{program}")), None)


def on_path(draft: Draft, name: str) -> Version | None:
    """The version that the user has without any manager."""
    program = draft.recorder.program(name)
    if program is None or files.is_within(program, draft.repo.root):
        return None
    # Asked outside the project, where a manager's shim finds no version to download.
    output = programs.run([program, "--version"], "/", timeout=10).output.decode(errors="replace")
    return numbers(output.strip().rpartition(" ")[2])


def mise_data(draft: Draft) -> str:
    return draft.recorder.setting("MISE_DATA_DIR", f"{draft.recorder.data_home()}/mise")


def asdf_data(draft: Draft) -> str:
    return draft.recorder.setting("ASDF_DATA_DIR", f"{draft.recorder.home}/.asdf")
