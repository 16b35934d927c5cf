"""Reads a JavaScript hook into steps, as far as plain text allows: blocks, names and a few calls."""

import os
import re
from collections.abc import Iterator
from typing import Any

from hookline.doctor.analysis import values
from hookline.doctor.analysis.literal import STRING, as_json, inside, pieces, read_literal
from hookline.doctor.analysis.reader import DEEPEST, Reader, Setting
from hookline.doctor.analysis.shell_commands import run_program
from hookline.doctor.analysis.steps import NOWHERE, At, Frame, Leave, Open, Say, Sketch
from hookline.doctor.analysis.values import HOME, PAYLOAD, made_from
from hookline.system import files

_REGEX = r"(?<=[(,=:\[!&|])\s*/(?![/*])(?:\[(?:[^\]\\\n]|\\.)*\]|[^/\\\n\[]|\\.)+/"
_NAME = r"[A-Za-z_$][\w$]*"
_CHAIN = rf"(?<![\w$.])({_NAME})((?:\s*\??\.\s*{_NAME})*)"
_FUNCTION = (
    rf"(?:export\s+)?(?:(?:async\s+)?function\s+({_NAME})"
    rf"|const\s+({_NAME})\s*=\s*(?:async\s*)?(?=\([^()]*\)\s*=>\s*\{{))"
)
_STDIN = r"process\.stdin|readFileSync\(\s*(?:0|['\"]/dev/stdin)|Bun\.stdin|Deno\.stdin"
_WRITERS = {
    "console.log": 1,
    "process.stdout.write": 1,
    "console.error": 2,
    "console.warn": 2,
    "process.stderr.write": 2,
}
_BUILT_IN = "assert buffer bun child_process crypto events fs http https net os path process readline stream url util"


class Node(Reader):
    def __init__(self, setting: Setting, sketch: Sketch, at: At, inline: bool) -> None:
        super().__init__(setting, sketch, at, inline)
        self.code = self.masked = ""
        """The code without comments, and the same with the insides of strings blanked. Offsets agree."""
        self.names: dict[str, Any] = {"__dirname": os.path.dirname(at.file)}
        self.functions: dict[str, tuple[list[str], int, int]] = {}
        self.results: list[list[Any]] = [[]]
        self.parsed = False

    def read(self, code: str, frame: Frame) -> None:
        def blank(found: re.Match[str], strings: bool) -> str:
            text = found[0]
            if text.startswith(("//", "/*", "#!")):
                return re.sub(r"[^\n]", " ", text)
            if text.lstrip().startswith("/"):
                return re.sub(r"[^\n]", "_", text)
            return text[0] + re.sub(r"[^\n]", "~", text[1:-1]) + text[-1] if strings else text

        tokens = rf"(?s)\A#![^\n]*|//[^\n]*|/\*.*?\*/|{STRING}|{_REGEX}"
        self.code = re.sub(tokens, lambda found: blank(found, strings=False), code)
        self.masked = re.sub(tokens, lambda found: blank(found, strings=True), code)
        self.sketch.code += f"{self.code}\n"
        self._imports(frame)
        if re.search(_STDIN, self.code):
            if found := re.search("/dev/stdin", self.code):
                self._go(found.start())
            self.parsed = (self.read_file(frame, "/dev/stdin") if found else self.take_input(frame)) != PAYLOAD
        else:
            self.parsed = True
        for found in re.finditer(_FUNCTION, self.masked):
            opening = self.masked.find("(", found.end())
            parameters = inside(self.masked, opening)
            body = self.masked.find("{", opening + len(parameters))
            names = [re.sub(r"(?s)[=:].*", "", name).strip() for name in pieces(parameters)]
            self.functions[found[1] or found[2]] = (names, body + 1, self._closing(body))
        self._block(0, len(code), frame)

    def _imports(self, frame: Frame) -> None:
        folder = os.path.dirname(self.file)
        above = [folder[:end] for end in range(len(folder), 0, -1) if folder[end : end + 1] in ("", "/")]
        for found in re.finditer(r"""(\brequire\(|\bfrom\s+)['"]([^'"]+)['"]""", self.code):
            self._go(found.start())
            name, top = found[2], "/".join(found[2].split("/")[: 1 + found[2].startswith("@")])
            if name.startswith("."):
                self.sketch.partial = True
                stem = re.sub(r"\.js$", "", os.path.join(folder, name))
                if not self.inline and not any(
                    os.path.exists(stem + end) for end in ("", ".js", ".ts", ".json", ".cjs")
                ):
                    self.flaw(frame, "missing-script", f"It loads {name}, which does not exist.")
            elif ":" not in name and top not in _BUILT_IN.split():
                self.sketch.partial |= "hook" in name
                if not any(os.path.exists(f"{each}/node_modules/{top}") for each in above):
                    declared = any(f'"{top}"'.encode() in (files.read(f"{each}/package.json") or b"") for each in above)
                    self.flaw(frame, "missing-module", f"It needs {top}, which is not installed.", note=declared)
            if found[1].startswith("require") and "createRequire" not in self.code and self._is_module(above):
                self.flaw(frame, "undefined-name", "It is an ES module, in which require does not exist.")

    def _is_module(self, above: list[str]) -> bool:
        manifest = next(filter(None, (files.read(f"{each}/package.json") for each in above)), b"")
        return self.file.endswith(".mjs") or (
            self.file.endswith(".js") and bool(re.search(rb'"type":\s*"module"', manifest))
        )

    def _go(self, offset: int) -> None:
        self.move_to(self.code.count("\n", 0, offset) + 1)

    def _closing(self, opening: int) -> int:
        return opening + 1 + len(inside(self.masked, opening))

    def _statements(self, start: int, end: int) -> Iterator[tuple[int, int]]:
        """A statement ends at a semicolon, or at a line's end where the next line cannot continue it."""
        depth, continues = 0, r"\s*(?:[.?:+&|{]|else\b|catch\b|finally\b)"
        for found in re.compile(r"[(\[{}\]);\n]").finditer(self.masked, start, end):
            depth += (found[0] in "([{") - (found[0] in ")]}")
            if depth or found[0] not in ";\n}":
                continue
            so_far = self.masked[start : found.start()].strip()
            header = re.match(r"(?:if|for|while)\s*\(", so_far)
            waits = so_far.endswith(("=", "+", "&", "|", "?", ",", "=>", "else")) or (
                header and len(inside(so_far, header.end() - 1)) == len(so_far) - header.end() - 1
            )
            block_ends = found[0] == "}" and re.match(r"(?:if|for|while|try|function|async function|switch)\b", so_far)
            if (found[0] == ";" or block_ends or (found[0] == "\n" and not waits)) and not re.compile(continues).match(
                self.masked, found.end()
            ):
                yield start, found.end()
                start = found.end()
        yield start, end

    def _block(self, start: int, end: int, frame: Frame) -> None:
        outer, self.either = self.either, 0
        for first, last in self._statements(start, end):
            self._statement(first, last, frame)
        self.either = outer

    def _statement(self, start: int, end: int, frame: Frame) -> None:
        start += len(self.masked[start:end]) - len(self.masked[start:end].lstrip())
        masked = self.masked[start:end]
        self._go(start)
        if not masked or re.match(_FUNCTION, masked) or re.match(r"import\b", masked):
            return
        if masked.startswith("{"):
            self._block(start + 1, self._closing(start), frame)
        elif head := re.match(r"(if|for(?:\s+await)?|while|switch)\s*\(", masked):
            self._branch(head[1], start + head.end() - 1, end, frame)
        elif head := re.match(r"(try|finally|catch\s*(?:\([^)]*\))?)\s*\{", masked):
            closing = self._closing(start + head.end() - 1)
            inner = self.arm(frame, self.number(), 0, "except") if head[1].startswith("catch") else frame
            self._block(start + head.end(), closing, inner)
            self._statement(closing + 1, end, frame)
        elif head := re.match(r"(?:case\b[^:]*|default\s*):", masked):
            self.sketch.partial = True
            self._statement(start + head.end(), end, self.arm(frame, self.number(), 0, "case"))
        elif head := re.match(r"throw\s+new\s+\w+\(", masked):
            self.say(
                frame, str(self._value(start + head.end(), self._closing(start + head.end() - 1), frame)), frame.err
            )
            self.exit(frame, None if "catch" in self.masked else 1)
        elif head := re.match(r"return\b", masked):
            result = self._value(start + head.end(), end, frame)
            self.results[-1].append(result)
            self.add(Leave(self.at(frame), frame.scopes[-1]))
        elif head := re.match(
            r"(?:(const|let|var)\s+)?(\{(?:[^{}]|\{[^{}]*\})*\}|[\w$.]+)\s*(?::[^=]+)?(\+?)=(?![=>])", masked
        ):
            self._assign(head, self._value(start + head.end(), end, frame), frame)
        else:
            self._value(start, end, frame)

    def _branch(self, keyword: str, opening: int, end: int, frame: Frame) -> None:
        mark, closing, fork = len(self.seen), self._closing(opening), self.number()
        self._value(opening + 1, closing, frame)
        test = self.test_since(mark, self.code[opening + 1 : closing])
        rest = self.masked[closing + 1 : end]
        body = len(rest) - len(rest.lstrip()) + closing + 1
        split = (
            self._closing(body) + 1 if rest.lstrip().startswith("{") else body + len(next(pieces(rest.lstrip(), ";")))
        )
        self._statement(body, split, self.arm(frame, fork, 0, test))
        if keyword == "if" and (otherwise := re.compile(r"[\s;]*else\b").match(self.masked, split, end)):
            self._statement(otherwise.end(), end, self.arm(frame, fork, 1, test, otherwise=True))

    def _assign(self, head: re.Match[str], value: Any, frame: Frame) -> None:
        target = head[2]
        if target == "process.exitCode":
            self.exit(frame, value if isinstance(value, int) else None)
        elif target.startswith("{"):
            for piece in pieces(target[1:-1]):
                if found := re.match(rf"\s*({_NAME})\s*(?::\s*({_NAME}))?", piece):
                    self.names[found[2] or found[1]] = self.field(frame, str(value), found[1])
        elif head[1] or (value == PAYLOAD and not head[3]):
            self.names[target] = value
        else:
            name = target.partition(".")[0]
            if self.names.get(name) != PAYLOAD:
                self.names[name] = made_from(str(self.names.get(name, "")), str(value))

    def _value(self, start: int, end: int, frame: Frame) -> Any:
        """Goes through an expression's names and calls from left to right, and gives its value where it is plain."""
        source = self.code[start:end].strip().rstrip(";")
        outer, self.either = self.either, self.either or self.number() * bool(re.search(r"\|\||\?\?", source))
        found_values, at = [], start
        while found := re.compile(rf"=>\s*\{{|\bfunction\s*\([^)]*\)\s*\{{|{_CHAIN}(\s*\()?").search(
            self.masked, at, end
        ):
            at = found.end()
            if not found[1]:
                at = self._closing(found.end() - 1)
                self._block(found.end(), at, self.scope(frame))
            elif found[3]:
                at = self._closing(found.end() - 1)
                found_values.append(self._call(re.sub(r"[\s?]", "", found[1] + found[2]), found.end(), at, frame))
            elif not re.match(r"await$|new$|typeof$", found[1]) and self.masked[at : at + 1] != ":":
                found_values.append(self._chain(re.sub(r"[\s?]", "", found[1] + found[2]), frame))
                if equal := re.compile(rf"\s*[!=]==?\s*({STRING})").match(self.code, at):
                    self.compare(frame, str(found_values[-1]), "equal", [equal[1][1:-1]])
        self.either = outer
        self.seen += map(str, found_values)
        unknown = made_from(*map(str, found_values))
        plain = re.fullmatch(rf"(?s)(?:await\s+)?{_CHAIN}(?:\(.*\))?(?:\s*(?:\|\||\?\?).*)?", source)
        if plain and found_values and not re.search(r"\)\s*[.+]", self.masked[start:end].partition("||")[0][-12:]):
            return found_values[0]
        return read_literal(source, lambda other: self._plain(other, unknown, frame))

    def _plain(self, source: str, unknown: str, frame: Frame) -> Any:
        if re.fullmatch(_CHAIN, source):
            return self._chain(source.replace("?", ""), frame)
        return " ".join((*(text[1:-1] for text in re.findall(STRING, source) if "+" in source), unknown))

    def _chain(self, chain: str, frame: Frame) -> Any:
        name, *keys = chain.split(".")
        if chain.startswith("process.env.") and len(keys) > 1:
            return self.variable(frame, keys[1], "." if self.either and keys[1].endswith("_DIR") else None)
        value = self.names.get(name, made_from())
        for key in keys:
            value = value.get(key, made_from()) if isinstance(value, dict) else self.field(frame, str(value), key)
        return value

    def _call(self, chain: str, start: int, end: int, frame: Frame) -> Any:
        args, at = [], start
        for piece in pieces(self.masked[start:end]):
            args.append(self._value(at, at + len(piece), frame) if piece.strip() else None)
            at += len(piece) + 1
        self._go(start)
        owner, _, method = chain.rpartition(".")
        first = str(args[0])
        if chain in self.functions:
            return self._function(chain, args, frame)
        if chain in _WRITERS:
            line = first.replace('"', "'") if isinstance(args[0], dict) else " ".join(map(str, args))
            self.say(frame, f"{line}\n", frame.out if _WRITERS[chain] == 1 else frame.err)
        elif chain in ("process.exit", "Deno.exit"):
            self.exit(frame, args[0] if isinstance(args[0], int) else 0 if args[0] is None else None)
        elif chain == "JSON.stringify":
            return as_json(args[0])
        elif chain == "JSON.parse" and not self.parsed and not values.comes_from(first, "file:"):
            self.parsed = True
            return PAYLOAD
        elif chain in ("path.join", "path.resolve", "join"):
            return os.path.join(*map(str, args))
        elif method in ("homedir", "cwd"):
            return HOME if method == "homedir" else "."
        elif method == "readFileSync" and first not in ("0", "/dev/stdin"):
            return self.read_file(frame, first)
        elif method == "existsSync":
            self.add(Open(self.at(frame), first, tests=True))
        elif method in ("appendFileSync", "writeFileSync") and len(args) > 1:
            self.say(frame._replace(appends=method.startswith("a")), str(args[1]), self.stream(frame, first))
        elif method in ("execSync", "execFileSync", "spawnSync"):
            return self._subprocess(method, first, start, end, args, frame)
        elif method in ("includes", "startsWith", "endsWith"):
            self.compare(
                frame, str(self._chain(owner, frame)), "prefix" if method == "startsWith" else "search", [first]
            )
        elif method == "test":
            self.compare(frame, first, "search", [made_from()])
        return made_from(str(self._chain(owner, frame)) if owner else "", *map(str, args))

    def _subprocess(self, method: str, command: str, start: int, end: int, args: list[Any], frame: Frame) -> str:
        raw = values.comes_from(command, "in:tool_input", "in:prompt") and not values.comes_from(command, "escaped")
        if method == "execSync" and raw:
            self.flaw(frame, "injection", "It puts the payload's text into a shell command, where it becomes code.")
        listed = re.search(r"(?s),\s*\[(.*?)\]", self.code[start:end])
        argv = [
            *re.findall(r"(?:⟦[^⟧]*⟧|\S)+", command),
            *(str(read_literal(w, made_from)) for w in (pieces(listed[1]) if listed else ())),
        ]
        said: list[Say] = []
        outer, self.cwd = self.cwd, str(args[-1].get("cwd", self.cwd)) if isinstance(args[-1], dict) else self.cwd
        run_program(self, frame._replace(out=said, err=NOWHERE, stdin="", fate="tested"), argv or [made_from()])
        self.cwd = outer
        return made_from(*(say.text for say in said))

    def _function(self, name: str, args: list[Any], frame: Frame) -> Any:
        if len(frame.scopes) > DEEPEST:
            return made_from()
        parameters, start, end = self.functions[name]
        outer = dict(self.names)
        self.names |= dict.fromkeys(parameters, made_from()) | dict(zip(parameters, args, strict=False))
        self.results.append([])
        self._block(start, end, self.scope(frame))
        self.names, results = outer, self.results.pop()
        return (
            PAYLOAD if PAYLOAD in results else results[0] if len(results) == 1 else made_from(*map(str, results + args))
        )
