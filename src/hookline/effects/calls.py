"""The effects of a tool call that is not a shell line."""

import os.path
import re
from collections.abc import Iterator
from dataclasses import replace

from hookline.effects.model import Content, Deletion, Effects, Read, TextSearch, Write
from hookline.effects.patches import of_edits
from hookline.model.tools import EditCall, OtherCall, ReadCall, SearchCall, ToolCall
from hookline.shell import names
from hookline.system.files import is_within

# MCP has no common form for file tools. These are the words and the argument names that servers use most.
_MCP_REPLACES = names("write overwrite create save put delete remove rm unlink")
_MCP_WRITES = _MCP_REPLACES | names("edit multiedit move rename replace insert update append patch modify")
_MCP_READS = names("read view open cat")
_MCP_LOOKS = names("get list show")  # In `get_edit_history`, "edit" is not the verb.
_MCP_PATHS = ("path", "paths", "file_path", "filePath", "relative_path", "source", "destination", "uri")


def effects_of_call(call: ToolCall, cwd: str, home: str) -> Effects:
    """For a `ShellCall`, use `effects_of` on each of its commands."""

    def expanded(path: str) -> str:
        # No shell stands before a tool, but many tools expand a leading `~` themselves.
        tilde = os.path.join(cwd, "~")
        return home + path[len(tilde) :] if is_within(path, tilde) else path

    def reading(paths: list[str]) -> Effects:
        return Effects(prints=Content([Read(expanded(path)) for path in paths]))

    if isinstance(call, EditCall):
        changes = [replace(change, word=expanded(change.word)) for change in of_edits(call.edits)]
        writes = [change for change in changes if isinstance(change, Write)]
        return Effects(writes, [change for change in changes if isinstance(change, Deletion)])
    if isinstance(call, ReadCall):
        return reading(list(call.paths))
    if isinstance(call, SearchCall):
        return _searching(call, [expanded(path) for path in (call.path or cwd, *call.more_paths)])
    words = _mcp_words(call.mcp_tool) if isinstance(call, OtherCall) else []
    if verbs := _writing_verbs(words):
        replaces = not _MCP_REPLACES.isdisjoint(verbs)
        return Effects(
            [Write(expanded(path), replaces=replaces) for path in _mcp_paths(call, cwd)], writes_unknown=True
        )
    if any(word in _MCP_READS or word.startswith("content") for word in words):
        return reading(list(_mcp_paths(call, cwd)))._replace(writes_unknown=True)
    return Effects(writes_unknown=True)


def _mcp_words(tool: str) -> list[str]:
    """The words of `read_text`, `readText` or `readtext`."""
    words = re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", tool)
    return [re.sub(r"(?<=.)(files?|dir|text)$", "", word.lower()) for word in words]


def _writing_verbs(words: list[str]) -> list[str]:
    """A name's verb is its first one, or one that follows "and" or "or"."""
    verbs, expects_verb = [], True
    for word in words:
        if expects_verb and word in _MCP_WRITES | _MCP_READS | _MCP_LOOKS:
            verbs.append(word)
            expects_verb = False
        expects_verb = expects_verb or word in ("and", "or", "then")
    return [verb for verb in verbs if verb in _MCP_WRITES]


def _searching(call: SearchCall, paths: list[str]) -> Effects:
    folders = [path for path in paths if os.path.isdir(path)]
    reads = [Read(path) for path in paths if path not in folders]
    return Effects(prints=Content(reads, search=_search(call, folders) if folders and call.prints_lines else None))


def _search(call: SearchCall, folders: list[str]) -> TextSearch:
    is_negative = call.glob.startswith("!")
    return TextSearch(
        [call.pattern],
        folders,
        folders[0],
        ignores_case=call.ignore_case,
        skips_ignored=True,
        include=[call.glob] if call.glob and not is_negative else [],
        exclude=[call.glob[1:]] if is_negative else [],
        file_types=[call.file_type] if call.file_type else [],
    )


def _mcp_paths(call: ToolCall, cwd: str) -> Iterator[str]:
    for key in _MCP_PATHS:
        value = call.arguments.get(key)
        for word in value if isinstance(value, list) else [value]:
            if isinstance(word, str) and word:
                yield os.path.normpath(os.path.join(cwd, _without_scheme(word)))


def _without_scheme(word: str) -> str:
    if not word.startswith("file:///"):
        return word
    from urllib.parse import unquote

    return unquote(word.removeprefix("file://")).replace("\0", "")
