"""Gates on `commit` and `push`: they look at the tree that the command acts on, and at what it would carry."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial

from hookline import shell
from hookline.config import Rule
from hookline.context import HookContext
from hookline.git import Repo, commits
from hookline.git.trial import TrialRepo
from hookline.model.answer import Answer, Decision, RuleResult
from hookline.rules.gates import outgoing
from hookline.rules.gates.check import GatedChanges, check
from hookline.rules.gates.gitlines import PUSH_OPTIONS, expansion, request_options, tree_of, trigger_of
from hookline.rules.gates.outgoing import Delivery
from hookline.rules.gates.predict import Prediction
from hookline.rules.matching import RuleMatch, Step, for_files, narrows_to, rules_on
from hookline.shell import GitCall, ShellCommand

_BRANCH_PRINTERS = (
    ("branch", "--show-current"),
    ("rev-parse", "--abbrev-ref", "HEAD"),
    ("symbolic-ref", "--short", "HEAD"),
)


def steps(context: HookContext, cleanup: ExitStack) -> Iterator[Step]:
    analysis, event = context.analysis, context.event
    here = [rule for rule in context.config.rules if {"commit", "push"} & set(rule.on)]
    commands = list(analysis.commands)
    if here:
        commands = [found for command in commands for found in expansion(command, shell.git_call(command), event.cwd)]
    line = [(command, shell.git_call(command)) for command in commands]
    if (analysis.problem and re.search(r"\b(commit|push|create)\b", event.command or "")) or any(
        map(_may_be_gated, line)
    ):
        yield from _refusals(
            here, "ask", "hookline cannot tell whether this line commits or pushes. Spell the command out."
        )
    predictions: dict[Repo, tuple[Prediction, int]] = {}
    for index, (command, call) in enumerate(line):
        if not (trigger := trigger_of(command, call)):
            continue
        repo = tree_of(command, call)
        rules = _rules(context, repo, trigger)
        if not repo:
            reason = f"hookline cannot tell which worktree `{command.text}` acts on. Name the directory plainly."
            yield from _refusals(rules, "ask", reason)
        elif rules:
            prediction, followed = predictions.get(repo) or (Prediction(repo, _scratch(cleanup)), 0)
            for earlier in line[followed:index]:
                prediction.follow(*earlier)
            predictions[repo] = prediction, index + 1
            yield from _gate(context, prediction, command, call, trigger, rules)


def _rules(context: HookContext, repo: Repo | None, trigger: str) -> list[Rule]:
    """A submodule is another repository, so the rules of the one around it are not its own."""
    config = context.config_at(repo.root) if repo else context.config
    own = not repo or config.repo == repo
    return [rule for rule in rules_on(config, trigger) if (own or rule.personal) and narrows_to(rule, context)]


def _may_be_gated(step: tuple[ShellCommand, GitCall | None]) -> bool:
    command, call = step
    if call:
        return not shell.is_known(call.subcommand) and not call.subcommand.startswith("!")
    return not shell.is_known(command.program) and bool({"commit", "push"} & set(command.args))


def _gate(
    context: HookContext,
    prediction: Prediction,
    command: ShellCommand,
    call: GitCall | None,
    trigger: str,
    rules: list[Rule],
) -> Iterator[Step]:
    trial = prediction.trial
    root, before = trial.repo.root, trial.head
    prediction.follow(command, call)
    deliveries = None if prediction.lost_at else _deliveries(context, trial, command, call, before)
    elsewhere = any(delivery.head != trial.head for delivery in deliveries or ())
    culprit = prediction.lost_at or (prediction.neighbour_moved_by if elsewhere else None)
    if culprit and culprit is not command:
        reason = (
            f"`{culprit.text}` may change what would be {'committed' if trigger == 'commit' else 'pushed'}, and "
            f"hookline must check that first. Run it by itself, and then {trigger} in a command of its own."
        )
        yield from _refusals(rules, "block", reason)
        return
    if deliveries is None:
        yield from _refusals(rules, "ask", f"hookline cannot tell what `{command.text}` would carry. Spell it out.")
        return
    # A commit that is not joined to this command by `&&` may fail, and then its parent is what would be carried.
    fallbacks = [parent for commit, parent in prediction.commits if parent and commit.stretch != command.stretch]
    env = trial.reader_env(with_index=trigger == "commit")
    for base, head in deliveries:
        changed = _differences(trial, base, head)
        deleted = [path for path, how in changed.items() if how == "D"]
        gated = GatedChanges(trial, list(changed), frozenset(), frozenset(), request=call is None)
        if any(rule.run or rule.call for rule in rules):
            parents = fallbacks if trigger == "push" and head == trial.head else []
            masked = (_uncommitted(trial, parent) & _differences(trial, base, parent).keys() for parent in parents)
            gated = gated._replace(uncommitted=_uncommitted(trial, head), if_no_commit=frozenset().union(*masked))
        for rule in rules if base != head else ():
            matches = list(for_files(rule, trigger, root, {*changed, *gated.if_no_commit}, deleted))
            if not (changed or rule.paths or rule.dir):
                matches = [RuleMatch(rule, trigger, root, root)]
            for match in matches:
                yield (
                    rule,
                    partial(check, context, match._replace(facts={"base": base, "head": head}, env=env), gated),
                )


def _deliveries(
    context: HookContext, trial: TrialRepo, command: ShellCommand, call: GitCall | None, before: str
) -> list[Delivery] | None:
    if call and call.subcommand == "commit":
        return [Delivery(before or commits.empty_tree(trial.repo.root), trial.head)]

    def known(word: str) -> str:
        for piece, printers in context.analysis.sources.items():
            if len(printers) == 1 and printers[0].program == "git" and printers[0].args in _BRANCH_PRINTERS:
                word = word.replace(piece, trial.branch.removeprefix("refs/heads/") or "HEAD")
        return word

    found: Iterator[Delivery | None]
    if call:
        options = shell.parse_options([known(word) for word in call.args], PUSH_OPTIONS)
        words, found = options.operands, outgoing.pushed(trial, options)
    else:
        words = [known(request_options(command).value(name) or "") for name in ("head", "base")]
        found = outgoing.requested(trial, *words)
    deliveries = list(dict.fromkeys(found)) if all(map(shell.is_known, words)) else [None]
    return None if None in deliveries else list(filter(None, deliveries))


def _differences(trial: TrialRepo, base: str, head: str) -> dict[str, str]:
    root = trial.repo.root
    return {f"{root}/{path}": how for path, how in commits.differences(root, base, head, trial.env).items()}


def _uncommitted(trial: TrialRepo, head: str) -> frozenset[str]:
    root = trial.repo.root
    return frozenset(f"{root}/{path}" for path in commits.differs_on_disk(root, head, trial.env))


def _refusals(rules: list[Rule], decision: Decision, reason: str) -> Iterator[Step]:
    """The rules cannot be checked, which is no pass. A reminder is simply given."""
    for rule in rules:
        text = f'{reason} (rule "{rule.name}")'
        if rule.say:
            result = RuleResult(rule.name, Answer(context=rule.say))
        elif rule.mode == "report":
            result = RuleResult(rule.name, Answer(message=text), "report")
        else:
            result = RuleResult(rule.name, Answer(decision, text))
        yield rule, partial(RuleResult._make, result)


def _scratch(cleanup: ExitStack) -> str:
    from tempfile import TemporaryDirectory

    return cleanup.enter_context(TemporaryDirectory(prefix="hookline-"))
