"""Running git."""

import os
from collections.abc import Mapping

from hookline.errors import HooklineError
from hookline.system import programs

# A repository's own fsmonitor setting is a program, and the lock would get in the way of the agent's own git.
_GIT = ("git", "--no-optional-locks", "-c", "core.fsmonitor=false")
# An agent started from a git hook or alias inherits these, and they would point every call at one tree.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")


class GitError(HooklineError):
    pass


def run(
    cwd: str,
    *args: str,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = 60,
    also_fine: int = 0,
) -> str:
    """Git's output, decoded as `os` decodes file names. `also_fine` is an exit status that is no error."""
    result = _call(cwd, args, stdin, env, timeout)
    if result.status not in (0, also_fine):
        raise _failure(cwd, args, result)
    return os.fsdecode(result.output)


def ask(cwd: str, *args: str, env: Mapping[str, str] | None = None) -> str | None:
    """For questions that git answers with its exit status: the output less its last newline, or None for no.

    Git says no with status 1. Any other status is an error, and is never taken for an answer.
    """
    result = _call(cwd, args, b"", env, 60)
    if result.status not in (0, 1):
        raise _failure(cwd, args, result)
    return None if result.status else os.fsdecode(result.output).removesuffix("\n")


def succeeds(cwd: str, *args: str, env: Mapping[str, str] | None = None) -> str | None:
    """Like `ask`, but an error gives None too. Use it only where an error and a no mean the same."""
    result = _call(cwd, args, b"", env, 60)
    return None if result.status else os.fsdecode(result.output).removesuffix("\n")


def _failure(cwd: str, args: tuple[str, ...], result: programs.Result) -> GitError:
    return GitError(f"`git {' '.join(args[:6])}` failed in {cwd}: {result.errors.decode(errors='replace').strip()}")


def _call(
    cwd: str, args: tuple[str, ...], stdin: bytes, env: Mapping[str, str] | None, timeout: float
) -> programs.Result:
    changes = {**dict.fromkeys(_INHERITED), **(env or {})}
    result = programs.run((*_GIT, *args), cwd, env=changes, stdin=stdin, timeout=timeout)
    if result.problem:
        raise GitError(f"git {result.problem}")
    return result
