"""The process in which one file of Python rules runs. It speaks JSON lines on what were its stdin and stdout."""

import faulthandler
import importlib.util
import json
import os
import sys
import time
from collections.abc import Callable
from dataclasses import astuple
from types import CoroutineType, ModuleType
from typing import Any, TextIO

from hookline.errors import HooklineError
from hookline.model.answer import Answer
from hookline.rules.actions.python.api import Event
from hookline.system import streams


class _RuleFile:
    def __init__(self, code_root: str, file: str, orders: TextIO, replies: TextIO) -> None:
        self._code_root, self._file = code_root, file
        self._orders, self._replies = orders, replies
        self._module: ModuleType | None = None

    def serve(self) -> None:
        environ = dict(os.environ)
        for line in self._orders:
            order = json.loads(line)
            self._send(self._reply_to(order))
            sys.stdout.flush()
            os.chdir("/")
            os.environ.pop("HOOKLINE_RULE", None)
            if os.environ != environ:  # One session's values must not reach the next.
                os.environ.clear()
                os.environ.update(environ)

    def _reply_to(self, order: dict[str, Any]) -> dict[str, Any]:
        # This timer works even inside C code, and even if nobody is left to end a function that hangs.
        seconds = max(order["deadline"] - time.monotonic(), 0.001)
        faulthandler.dump_traceback_later(seconds, file=self._replies, exit=True)
        try:
            os.chdir(order["directory"])
            # An agent that the function starts inherits this, and then sets off no rules.
            os.environ["HOOKLINE_RULE"] = order["rule"]
            return {"answer": self._call(order)}
        except BaseException as error:
            return {"error": self._describe(error)}
        finally:
            faulthandler.cancel_dump_traceback_later()

    def _call(self, order: dict[str, Any]) -> tuple[Any, ...] | None:
        function: Callable[[Event], object] = getattr(self._module or self._load(), order["function"])
        result = function(Event(order["event"], self._fetch))
        if isinstance(result, CoroutineType):
            import asyncio

            result = asyncio.run(result)
        if result is None:
            return None
        if not isinstance(result, Answer) or not all(isinstance(text, str) for text in astuple(result)[:4]):
            raise HooklineError(f"it returned {result!r:.80}. Return None, or block, ask, say or tell with a string.")
        return astuple(result)[:4]

    def _load(self) -> ModuleType:
        path = os.path.join(self._code_root, self._file)
        sys.path[:0] = [os.path.dirname(path), self._code_root]
        # Each folder above it is a package of a made-up name, so that relative imports work whatever it is called.
        name = "__project__"
        folder = self._code_root if path.startswith(f"{self._code_root}/") else "/"
        for part in os.path.relpath(path, folder).split("/"):
            _module_at(name, f"{folder}/__init__.py", [folder])
            name += "." + part.removesuffix(".py").replace(".", "_")
            folder += f"/{part}"
        self._module = _module_at(name, path, None)
        return self._module

    def _fetch(self, name: str, *arguments: Any) -> Any:
        self._send({"fetch": name, "arguments": arguments})
        reply = json.loads(self._orders.readline())
        if "error" in reply:
            raise RuntimeError(reply["error"])
        return reply["value"]

    def _send(self, message: dict[str, Any]) -> None:
        self._replies.write(json.dumps(message) + "\n")
        self._replies.flush()

    def _describe(self, error: BaseException) -> tuple[list[tuple[str, int]], str]:
        """Its frames, the innermost first, and what it says."""
        import traceback

        frames = [(frame.filename, frame.lineno or 0) for frame in reversed(traceback.extract_tb(error.__traceback__))]
        if isinstance(error, SyntaxError):
            frames.insert(0, (error.filename or "", error.lineno or 0))
        if isinstance(error, SystemExit):
            return frames, f"it called sys.exit({error.code!r}). Return an answer instead."
        return frames, str(error) if isinstance(error, HooklineError) else f"{type(error).__name__}: {error}"


def _module_at(name: str, path: str, children_in: list[str] | None) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path, submodule_search_locations=children_in)
    assert spec and spec.loader
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    if not children_in or os.path.exists(path):
        spec.loader.exec_module(module)
    return module


def main(code_root: str, file: str) -> None:
    sys.dont_write_bytecode = True
    stdin, stdout = streams.take_stdin_and_stdout()  # A print, even from C or a child, must not get into the replies.
    with open(stdin, encoding="utf-8") as orders, open(stdout, "w", encoding="utf-8") as replies:
        faulthandler.enable(replies)
        _RuleFile(code_root, file, orders, replies).serve()


if __name__ == "__main__":
    main(*sys.argv[1:])
