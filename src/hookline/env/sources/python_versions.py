"""The ways in which uv and pyenv write a Python version: in a request, and in the name of an installation."""

import re
from typing import NamedTuple

from hookline.env.sources import versions
from hookline.env.sources.versions import Version

_FORM = r"""(?x)
    (?: (?P<implementation> cpython|pypy|graalpy|pyodide|cp|pp|gp ) | python | any | default )? [@-]?
    (?: v? (?P<numbers> [0-9]+ (?:\.[0-9]+)* ) (?:\.[x*])* (?P<prerelease> (?:a|b|rc) [0-9]+ )?
      | (?P<range> [<>=!~] [<>=!~,.*0-9abrc]+ ) )?
    (?P<letters> [td]{0,2} ) (?P<variants> (?: \+ (?:freethreaded|debug|gil) )* )
    (?(implementation) (?: - (?P<platform> [\w.-]+ ) )? )
"""
_SHORT_NAMES = {"cp": "cpython", "pp": "pypy", "gp": "graalpy"}


class PythonBuild(NamedTuple):
    version: Version
    implementation: str = "cpython"
    prerelease: str = ""
    free_threaded: bool = False
    debug: bool = False
    platform: str = ""
    """Empty if it is not known."""


class PythonRequest(NamedTuple):
    """What is empty, or False, may be anything."""

    version: Version = ()
    implementation: str = ""
    prerelease: str = ""
    free_threaded: bool = False
    debug: bool = False
    platform: str = ""
    gil: bool = False
    range: str = ""

    def accepts(self, build: PythonBuild | None) -> bool:
        return (
            build is not None
            and versions.satisfies(build.version, self.version)
            and self.implementation in ("", build.implementation)
            and self.prerelease in ("", build.prerelease)
            and (build.debug or not self.debug)
            and (build.platform.startswith(self.platform) or not build.platform)
            and self._accepts_threading(build)
            and (not self.range or _is_in_range(build.version, self.range))
        )

    def _accepts_threading(self, build: PythonBuild) -> bool:
        if not build.free_threaded:
            return not self.free_threaded
        # Before 3.14, free threading was an experiment that had to be asked for.
        return self.free_threaded or (build.version >= (3, 14) and not self.gil)


def parse_request(text: str) -> PythonRequest | None:
    """Such as `3.12`, `3.14t`, `cpython@3.12`, `cp312` or `>=3.11,<3.13`. None for a name, such as a virtualenv's."""
    found = re.fullmatch(_FORM, text.lower().replace(" ", ""))
    if not found or (found["range"] and not _is_valid_range(found["range"])):
        return None
    parts = found.groupdict("")
    numbers = parts["numbers"]
    if len(numbers) > 1 and "." not in numbers:
        numbers = f"{numbers[0]}.{numbers[1:]}"  # 312 means 3.12
    return PythonRequest(
        version=versions.numbers(numbers) or (),
        implementation=_SHORT_NAMES.get(parts["implementation"], parts["implementation"]),
        prerelease=parts["prerelease"],
        free_threaded="t" in parts["letters"] or "freethreaded" in parts["variants"],
        debug="d" in parts["letters"] or "debug" in parts["variants"],
        platform=parts["platform"],
        gil="gil" in parts["variants"],
        range=parts["range"],
    )


def parse_build(name: str) -> PythonBuild | None:
    """Such as `3.13.1t`, `cpython-3.14.0+freethreaded-macos-aarch64-none` or `pypy3.10-7.3.17`."""
    named = parse_request(name)
    if not (named and named.version and "." in name):
        return None
    implementation = named.implementation or "cpython"
    return PythonBuild(
        named.version, implementation, named.prerelease, named.free_threaded, named.debug, named.platform
    )


def _is_valid_range(text: str) -> bool:
    from packaging.specifiers import InvalidSpecifier, SpecifierSet

    try:
        SpecifierSet(text)
    except InvalidSpecifier:
        return False
    return True


def _is_in_range(version: Version, text: str) -> bool:
    from packaging.specifiers import SpecifierSet

    if re.fullmatch(r"==[0-9]+\.[0-9]+", text):
        text += ".*"  # uv takes `==3.12` for any 3.12, not only 3.12.0.
    return ".".join(map(str, version)) in SpecifierSet(text)
