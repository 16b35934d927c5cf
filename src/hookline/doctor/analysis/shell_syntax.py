"""The shape of shell code, put right where tree-sitter's differs from the shell's."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from hookline.system import programs

if TYPE_CHECKING:
    from tree_sitter import Node

REDIRECTS = ("file_redirect", "herestring_redirect")


class PipelineStage(NamedTuple):
    """One command of a pipeline, and the operator after it."""

    node: "Node"
    redirects: "list[Node]"
    operator: str = ";"


def text_of(node: "Node") -> str:
    return (node.text or b"").decode(errors="replace")


def syntax_error(code: str) -> tuple[int, str] | None:
    """The line and the complaint. tree-sitter rejects some sound scripts, so bash judges. With -n it runs nothing."""
    argv = ["bash", "-p", "-O", "extglob", "-n"]
    result = programs.run(argv, "/", env={"LC_ALL": "C"}, stdin=code.encode(errors="replace"), timeout=5)
    found = re.search(r"line (\d+): (.*)", result.errors.decode(errors="replace"))
    return (int(found[1]), found[2]) if result.status and found else None


def flatten(nodes: "Sequence[Node]") -> list[PipelineStage]:
    """tree-sitter nests `a | b && c > f` wrongly, so lists and pipelines are taken apart here and grouped anew."""
    stages: list[PipelineStage] = []

    def visit(node: "Node") -> None:
        if node.type in ("list", "pipeline", "redirected_statement"):
            if node.children[0].type in REDIRECTS:
                stages.append(PipelineStage(node.children[0].children[0], []))
            for child in node.children:
                visit(child)
        elif node.type in REDIRECTS and stages:
            stages[-1].redirects.append(node)
        elif node.is_named and node.type != "comment":
            stages.append(PipelineStage(node, []))
        elif node.type in ("&&", "||", "|", "|&", "&") and stages:
            stages[-1] = stages[-1]._replace(operator=node.type)

    for node in nodes:
        visit(node)
    return stages


def split(stages: list[PipelineStage], operators: tuple[str, ...]) -> list[list[PipelineStage]]:
    groups: list[list[PipelineStage]] = [[]]
    for stage in stages:
        groups[-1].append(stage)
        if stage.operator in operators:
            groups.append([])
    return [group for group in groups if group]


def pieces_of_test(node: "Node") -> "Iterator[Node]":
    for child in node.children[1:-1] if node.type == "test_command" else node.children:
        if child.type.endswith("_expression"):
            yield from pieces_of_test(child)
        else:
            yield child
