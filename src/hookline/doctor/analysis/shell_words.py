"""The values of a shell's words."""

import re
from typing import TYPE_CHECKING

from hookline.doctor.analysis import values
from hookline.doctor.analysis.reader import Reader, Setting
from hookline.doctor.analysis.shell_syntax import text_of
from hookline.doctor.analysis.steps import Arm, At, Frame, Say, Sketch
from hookline.doctor.analysis.values import HOME, made_from
from hookline.doctor.findings import Edit
from hookline.shell.bash.quoting import unescape

if TYPE_CHECKING:
    from tree_sitter import Node

PIPED_AWAY = "⟦? piped⟧"
"""The status of a pipeline in which a check's own is lost."""
_EXPANSIONS = ("simple_expansion", "expansion", "command_substitution")
_FOLDERS = r"⟦(?:root|env:CLAUDE_PROJECT_DIR|env:\w*PLUGIN_(?:ROOT|DATA)|in:cwd|in:[\w.]*_path)⟧"
_AGENT_FOLDER = r"\$(?:CLAUDE_PROJECT_DIR|HOME)/"


class Words(Reader):
    def __init__(self, setting: Setting, sketch: Sketch, at: At, inline: bool) -> None:
        super().__init__(setting, sketch, at, inline)
        self.variables: dict[str, tuple[str, tuple[Arm, ...]]] = {}
        """Each value, with the conditions under which it was set."""
        self.command: str | None = None
        """The handler's command, while that is the code being read."""

    def subshell(self, nodes: "list[Node]", frame: Frame, what: str) -> None:
        raise NotImplementedError

    def assign(self, frame: Frame, name: str, value: str) -> None:
        earlier, arms = self.variables.get(name, ("", frame.arms))
        if earlier and not set(frame.arms) <= set(arms):
            ways = [(frame.arms, value), (arms, earlier)]
            self.variables[name] = (self.choice(self.either_value(frame, earlier, value), ways), arms)
        else:
            self.variables[name] = (value, frame.arms)

    def lookup(self, frame: Frame, name: str, default: str | None = None) -> str:
        if name == "0" or name == "BASH_SOURCE":
            return made_from() if self.inline else self.file
        if name.isdecimal() and int(name) <= len(frame.args):
            value = frame.args[int(name) - 1]
        elif name in ("@", "*"):
            value = " ".join(frame.args)
        elif name in self.variables:
            value, arms = self.variables[name]
            if values.known(value) and not set(arms) <= set(frame.arms):
                value = made_from()
        elif name.isdecimal() and default is not None:
            value = default
        elif re.fullmatch(r"\w+", name):
            value = self.variable(frame, name, default)
        else:
            value = self.status_read(frame) if name == "?" else made_from()
        self.seen.append(value)
        return value or default or ""

    def status_read(self, frame: Frame) -> str:
        if self.status == PIPED_AWAY:
            self.flaw(frame, "status-lost", "It tests the status of the pipeline's last command, and not the check's.")
        return self.status

    def argument(self, node: "Node", frame: Frame, splits: bool = True) -> str:
        """A word of a command, which the shell would split at spaces where it is not quoted."""
        parts = node.children if node.type == "concatenation" else [node]
        texts = [self.word(part, frame) for part in parts]
        value, source = "".join(texts), text_of(node)
        if re.match(r"~(/|$)", source):
            return HOME + value[1:]
        if re.match(r"""["']~/""", source) and splits:
            self.flaw(frame, "not-expanded", f"In quotes, ~ is not the home directory: {source}.")
            return HOME + value[1:]
        if re.match(f"'{_AGENT_FOLDER}[^ ]*'", source) and splits:
            self.flaw(frame, "not-expanded", f"In single quotes, a variable stays as it is written: {source}.")
            return made_from()
        if re.match(r"""["']?(?:[A-Z]:\\|%\w+%[\\/]|\.\\?\w*\\\w+\\)""", source) and splits:
            self.flaw(frame, "windows-path", f"A POSIX shell cannot use the Windows path {source}.")
            return made_from()
        bare = "".join(text for part, text in zip(parts, texts, strict=True) if part.type in _EXPANSIONS)
        if splits and (re.search(_FOLDERS, bare) or HOME in bare):
            usual_home = not re.search(_FOLDERS, bare) and " " not in self.setting.site.home
            message = f"{source} has no quotes, so it falls apart in a path with a space."
            # Quotes would break a variable that holds several words, or a glob.
            one_path = not re.search(r"[\s*?\[]", re.sub(values.MARKER, "", bare))
            self.flaw(frame, "unquoted-path", message, self._quoting(parts) if one_path else None, note=usual_home)
        return value

    def word(self, node: "Node", frame: Frame) -> str:
        source = text_of(node)
        match node.type:
            case "raw_string":
                return source[1:-1]
            case "ansi_c_string":
                return unescape(source[2:-1])
            case "string":
                return self._string(node, frame)
            case "simple_expansion":
                return self.lookup(frame, source.strip()[1:])
            case "expansion":
                return self._braced(node, frame)
            case "command_substitution" | "process_substitution":
                return self.captured(node.named_children, frame)
            case "concatenation" | "command_name":
                return "".join(self.word(child, frame) for child in node.children)
            case "variable_name":
                return self.variables.get(source, (made_from(),))[0]
        if node.named_children:
            return made_from(*(self.word(child, frame) for child in node.named_children))
        return re.sub(r"(?s)\\(.)", r"\1", source)

    def captured(self, nodes: "list[Node]", frame: Frame) -> str:
        if len(nodes) == 1 and nodes[0].type == "file_redirect":
            return self.read_file(frame, self.word(nodes[0].named_children[-1], frame))
        said: list[Say] = []
        self.subshell(nodes, frame._replace(out=said, fate="lost"), "a command substitution")
        self.seen.append(value := joined(said, frame).rstrip("\n"))
        return value

    def expanded(self, text: str, frame: Frame) -> str:
        """The body of a heredoc."""

        def piece(found: re.Match[str]) -> str:
            if found[3] or found[1] or found[2]:
                return found[3] or self.lookup(frame, found[1] or found[2])
            return made_from()

        return re.sub(r"\$(\w+)|\$\{(\w+)\}|\\([$`\\])|\$\{[^}]*\}|\$\((?:[^()]|\([^()]*\))*\)", piece, text)

    def _string(self, node: "Node", frame: Frame) -> str:
        raw, pieces, at = node.text or b"", [], 1

        def plain(end: int) -> str:
            return re.sub(r'\\([$`"\\])|\\\n', r"\1", raw[at:end].decode(errors="replace"))

        for child in (child for child in node.named_children if child.type != "string_content"):
            # tree-sitter counts the blanks before an expansion as a part of it.
            blanks = len(child.text or b"") - len((child.text or b"").lstrip())
            pieces += [plain(child.start_byte - node.start_byte + blanks), self.word(child, frame)]
            at = child.end_byte - node.start_byte
        return "".join((*pieces, plain(len(raw) - 1)))

    def _braced(self, node: "Node", frame: Frame) -> str:
        source = text_of(node).strip()
        if not (found := re.match(r"\$\{(\w+|[@*])(\[[^\]]*\])?(:?[-=?+]|\}|)", source)):
            return made_from()
        name, _, operator = found.groups()
        if source.startswith("${tool_input."):
            return self.lookup(frame, name)
        operand = "".join(self.word(child, frame) for child in node.named_children[1:])
        if operator.endswith(("-", "=")):
            value = self.lookup(frame, name, operand)
            if operator.endswith("="):
                self.assign(frame, name, value)
            return value
        value = self.lookup(frame, name, "" if operator.endswith("+") else None)
        if source.endswith("%/*}") and values.known(value):
            return value.rpartition("/")[0]
        return value if operator in ("}", ":?", "?") else made_from(value, operand)

    def _quoting(self, parts: "list[Node]") -> Edit | None:
        """The fix, if this is the handler's own command: quotes round each expansion."""
        if self.command is None or "<<" in self.command or "`" in self.command:
            return None
        spans = [(part.start_byte, part.end_byte) for part in parts if part.type in _EXPANSIONS]
        return Edit(self.file, "command", tuple((at, at, '"') for span in spans for at in span), self.setting.handler)


def joined(said: list[Say], frame: Frame) -> str:
    """What a capture holds. Where it depends on a branch, the first value stands for its fallbacks."""
    if all(say.at.arms == frame.arms for say in said):
        return "".join(say.text for say in said)
    first = said[0].text.rstrip("\n")
    return first if re.fullmatch(values.MARKER, first) else made_from(*(say.text for say in said))
