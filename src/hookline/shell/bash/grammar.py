"""Builds the syntax tree from the lexer's tokens. This is the only module that calls tree-sitter.

tree-sitter gets a skeleton of the line, in which each `Simple` token is replaced by `word`. For example,
`if test -f a; then rm a; fi` becomes `if word ; then word ; fi`. Every token is padded to the same width, so the offset
of a tree-sitter node gives the index of the original token.
"""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from hookline.shell.bash.syntax import Chain, Compound, Link, Node, Simple, Tokens, Word
from hookline.shell.limits import Budget

if TYPE_CHECKING:
    from collections.abc import Iterable

    import tree_sitter

_WIDTH = 9  # longer than the longest reserved word
_JOINERS = frozenset(["program", "list", "pipeline"])
_KINDS = {
    "compound_statement": "group",
    "do_group": "group",
    "subshell": "subshell",
    "if_statement": "if",
    "case_statement": "case",
    "for_statement": "for",
    "while_statement": "while",
    "function_definition": "function",
}


@cache
def _language() -> tree_sitter.Language:
    import tree_sitter
    import tree_sitter_bash

    return tree_sitter.Language(tree_sitter_bash.language())


def tree_of(source: str) -> tree_sitter.Node:
    import tree_sitter

    # A parser is cheap to make, and must not be shared between threads.
    return tree_sitter.Parser(_language()).parse(source.encode(errors="replace")).root_node


# Most short lines have one of a few skeletons.
_cached_tree_of = lru_cache(maxsize=256)(tree_of)


def parse(tokens: Tokens, budget: Budget, problems: list[str]) -> Chain:
    items = tokens.items
    if len(items) <= 1 and all(isinstance(item, Simple) for item in items):
        return _flat_chain(tokens)
    skeleton = "".join((item if isinstance(item, str) else "word").ljust(_WIDTH) for item in items)
    root = _cached_tree_of(skeleton) if len(items) < 40 else tree_of(skeleton)
    if root.has_error:
        problems.append("it is not valid shell syntax")
        return _flat_chain(tokens)
    return _TreeBuilder(tokens, budget).chain([root])


def _flat_chain(tokens: Tokens) -> Chain:
    """Read each `Simple` token as a command. This is exact for one command, and safe for a line with broken syntax."""
    runs = [item for item in tokens.items if isinstance(item, Simple)]
    runs += (Simple([], redirects) for redirects in tokens.trailing.values())
    return Chain([([run], ";") for run in runs])


class _TreeBuilder:
    def __init__(self, tokens: Tokens, budget: Budget) -> None:
        self.tokens = tokens
        self.budget = budget

    def chain(self, nodes: Iterable[tree_sitter.Node]) -> Chain:
        """Lists and pipelines are flattened and regrouped, because tree-sitter nests `a | b | c && d` wrongly."""
        links: list[Link] = []
        stages: list[Node] = []
        stack = list(nodes)[::-1]
        while stack:
            self.budget.step()
            node = stack.pop()
            kind = node.type
            if kind in _JOINERS:
                stack += node.children[::-1]
            elif kind == "command":
                stages.append(self._simple(node))
            elif kind in _KINDS:
                with self.budget:
                    stages.append(self._compound(node))
            elif stages and kind != "|":
                links.append((stages, kind if kind in ("&", "&&", "||") else ";"))
                stages = []
        return Chain([*links, (stages, ";")] if stages else links)

    def _simple(self, node: tree_sitter.Node) -> Simple:
        run = self.tokens.items[node.start_byte // _WIDTH]
        return run if isinstance(run, Simple) else Simple([(run,)], [])

    def _words(self, node: tree_sitter.Node, *fields: str) -> list[Word]:
        children = (child for name in fields for child in node.children_by_field_name(name))
        return [word for child in children for word in self._simple(child).words]

    def _compound(self, node: tree_sitter.Node) -> Compound:
        kind = _KINDS[node.type]
        words = self._words(node, "name", "variable", "value")
        if kind == "if":
            bodies = self._branches(node)
        elif kind == "case":
            items = [child for child in node.children if child.type == "case_item"]
            words += (word for item in items for word in self._words(item, "value"))
            bodies = [self.chain(item.children) for item in items]
        else:
            bodies = [self.chain(node.children)]
        # A loop and its `do ... done` end at the same token, and so do a function and its body. Only one may redirect.
        last = (node.end_byte - 1) // _WIDTH
        owns_redirects = node.type != "do_group" and kind != "function"
        return Compound(kind, words, bodies, self.tokens.trailing.get(last, []) if owns_redirects else [])

    def _branches(self, node: tree_sitter.Node) -> list[Chain]:
        sections: list[list[tree_sitter.Node]] = []
        for child in node.children:
            for part in child.children if child.type.endswith("_clause") else [child]:
                if part.type in ("if", "then", "elif", "else"):
                    sections.append([])
                else:
                    sections[-1].append(part)
        return [self.chain(section) for section in sections]
