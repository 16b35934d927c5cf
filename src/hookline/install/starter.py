"""A first hookline.toml, with commented-out rules that suit the project."""

import os
from typing import NamedTuple

from hookline.system import files

_HEAD = """\
# Rules that always hold for your coding agents. After a change, run `hookline trust`.
# The guard is on with no settings: it stops commands that would lose work or read secrets.

# [guard]
# block = ["{publish}"]
# protect = ["{lock}"]

# [[rule]]
# name = "reminder"
# on = "prompt"
# say = "Lead with the conclusion."
"""
_RULES = """
# [[rule]]
# name = "format{suffix}"
# on = "edit"
# paths = [{paths}]
# run = "{format} {{files}}"

# [[rule]]
# name = "tests{suffix}"
# on = "stop"
# paths = [{paths}]
# run = "{test}"
"""
_HISTORY = """
# [[rule]]
# name = "history"
# on = "stop"
# require_change = ["CHANGELOG.md"]
# mode = "report"
"""


class _Stack(NamedTuple):
    name: str
    signs: str
    locks: str
    endings: str
    format: str
    test: str
    publish: str


# fmt: off
_STACKS = (
    _Stack("python", "pyproject.toml setup.py requirements.txt", "uv.lock poetry.lock", "py",
           "ruff format", "pytest -q", "twine upload"),
    _Stack("node", "package.json", "package-lock.json pnpm-lock.yaml yarn.lock", "js jsx ts tsx",
           "npx prettier --write", "npm test", "npm publish"),
    _Stack("rust", "Cargo.toml", "Cargo.lock", "rs", "rustfmt", "cargo test -q", "cargo publish"),
    _Stack("go", "go.mod", "go.sum", "go", "gofmt -w", "go test ./...", "goreleaser release"),
    _Stack("ruby", "Gemfile", "Gemfile.lock", "rb", "bundle exec rubocop -a", "bundle exec rake test", "gem push"),
)
# fmt: on


def starter(root: str) -> bytes:
    def present(names: str) -> list[str]:
        return [name for name in names.split() if os.path.exists(f"{root}/{name}")]

    stacks = [stack for stack in _STACKS if present(stack.signs)]
    locks = [lock for stack in stacks for lock in present(stack.locks)]
    text = _HEAD.format(publish=stacks[0].publish if stacks else "gh release create", lock=(*locks, "LICENSE")[0])
    for stack in stacks:
        paths = ", ".join(f'"*.{ending}"' for ending in stack.endings.split())
        suffix = f"-{stack.name}" if len(stacks) > 1 else ""
        text += _RULES.format(suffix=suffix, paths=paths, format=stack.format, test=stack.test)
    if files.read(f"{root}/CHANGELOG.md"):
        text += _HISTORY
    return text.encode()
