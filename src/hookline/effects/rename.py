"""What `rename` moves. Two programs have this name: `rename s/OLD/NEW/ FILE...` and `rename OLD NEW FILE...`."""

import os.path
import re

from hookline.effects.expand import expand_words
from hookline.effects.model import Changes, Deletion, Write, inside
from hookline.shell import Options, ShellCommand, is_known, parse_options
from hookline.shell.model import unknown

_OPTIONS = "e|E|script= n|nono|no-act|just-print|dry-run a|all l|last"
_PERL_CODE = r"(?:s|y|tr)[^\w\s.-]|\$_"
# Only a pattern with no repeat is tried, because Python reads it as Perl does, and it cannot take long.
_SIMPLE_SUBSTITUTION = r"s([/|#])((?:\\[.\-d]|[\w .^$-])+)\1([\w ./-]*)\1(g?)"


def changes(command: ShellCommand) -> Changes:
    options = parse_options(command.args, _OPTIONS, exact=True)
    if options.has("dry-run", "help", "version"):
        return []
    rule, words = _rule_and_files(options)
    found: list[Write | Deletion] = []
    for word in expand_words(words, command.directory) or words:
        target = _new_name(word, rule, options) or inside(os.path.dirname(word), unknown("name"))
        if target != word:
            found.append(Deletion(word, recursive=True, kind="move", moved_to=target))
            found.append(Write(target, recursive=True, kind="move", sources=(word,)))
    return found


def _rule_and_files(options: Options) -> tuple[list[str], list[str]]:
    """The rule is one piece of Perl code, or the old text and the new."""
    operands = options.operands
    if options.has("script"):
        return [";".join(options.values("script"))], operands
    length = 1 if len(operands) < 3 or re.match(_PERL_CODE, operands[0]) else 2
    return operands[:length], operands[length:]


def _new_name(word: str, rule: list[str], options: Options) -> str | None:
    if not all(map(is_known, [word, *rule])):
        return None
    if len(rule) == 2:
        old, new = rule
        if old and options.has("last"):
            return new.join(word.rsplit(old, 1))
        return word.replace(old, new, -1 if options.has("all") else 1)
    if simple := re.fullmatch(_SIMPLE_SUBSTITUTION, rule[0]):
        return re.sub(simple[2], simple[3], word, count=0 if simple[4] else 1)
    return None
