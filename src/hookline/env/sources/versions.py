"""What Node's and Python's version files have in common."""

import re
import unicodedata
from collections.abc import Iterable

from hookline.env.draft import Draft
from hookline.system import files, programs

Version = tuple[int, ...]


def lines(draft: Draft, path: str) -> list[str]:
    """The file's lines, less comments and empty ones."""
    # A Japanese input method types digits and spaces at full width.
    text = unicodedata.normalize("NFKC", draft.text(path))
    return [kept for line in text.splitlines() if (kept := line.partition("#")[0].strip())]


def is_word(text: str) -> bool:
    """Whether it can be a version or an alias, and so is safe in a path and in a message."""
    return re.fullmatch(r"\w[\w./*+@-]{0,63}", text) is not None and ".." not in text


def report_not_a_version(draft: Draft, path: str) -> None:
    draft.report(path, "is not applied, because it holds something other than a version. Write one version in it.")


def numbers(text: str) -> Version | None:
    found = re.fullmatch(r"[vV]?([0-9]+(?:\.[0-9]+)*)(?:\.[x*])*\.?", text)
    return tuple(map(int, found[1].split("."))) if found else None


def satisfies(version: Version | None, wanted: Version | None) -> bool:
    return version is not None and wanted is not None and version[: len(wanted)] == wanted


def newest(draft: Draft, candidates: Iterable[tuple[Version, str]], program: str) -> str | None:
    """The `bin` folder of the highest version that is wholly installed."""
    folders = (folder for _, folder in sorted(candidates, reverse=True))
    return next((folder for folder in folders if draft.recorder.exists(f"{folder}/{program}")), None)


def output_of(draft: Draft, name: str, *options: str) -> str:
    """Ask the program that the user has without any manager."""
    program = draft.recorder.program(name)
    if program is None or files.is_within(program, draft.repo.root):
        return ""
    # Asked outside the project, where a manager's shim finds no version to download.
    return programs.run([program, *options], "/", timeout=10).output.decode(errors="replace").strip()


def mise_data(draft: Draft) -> str:
    return draft.recorder.setting("MISE_DATA_DIR", f"{draft.recorder.data_home()}/mise")


def asdf_data(draft: Draft) -> str:
    return draft.recorder.setting("ASDF_DATA_DIR", f"{draft.recorder.home}/.asdf")
