"""Gates on `commit` and `push`: they look at the tree that the command acts on, and at what it would carry."""

import re
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from hookline import shell
from hookline.config import Rule
from hookline.context import HookContext
from hookline.effects.git import GitCommit, GitOperation, GitPush, GitUnknown, git_operation, with_current_branch
from hookline.git import Repo, commits
from hookline.git.trial import TrialRepo
from hookline.model.answer import Answer, Decision, RuleResult
from hookline.rules.gates import outgoing
from hookline.rules.gates.check import GatedChanges, check
from hookline.rules.gates.gitlines import expansion, request_options, tree_of, trigger_of
from hookline.rules.gates.outgoing import Delivery
from hookline.rules.gates.predict import Prediction
from hookline.rules.matching import RuleMatch, Step, for_files, narrows_to, rules_on
from hookline.shell import ShellCommand


def steps(context: HookContext, cleanup: ExitStack) -> Iterator[Step]:
    own_gates = [rule for rule in context.config.rules if {"commit", "push"} & set(rule.on)]
    commands = list(context.analysis.commands)
    if own_gates:
        commands = [found for command in commands for found in expansion(command, context.event.cwd)]
    line = [(command, git_operation(command)) for command in commands]
    if _is_unreadable(context) or any(_may_be_gated(*step) for step in line):
        reason = "hookline cannot tell whether this line commits or pushes. Spell the command out."
        yield from _refusals(own_gates, "ask", reason)
    predictions: dict[Repo, tuple[Prediction, int]] = {}  # With each, how many commands it has followed.
    for index, (command, operation) in enumerate(line):
        if not (trigger := trigger_of(command, operation)):
            continue
        repo = tree_of(command, operation)
        rules = _rules(context, repo, trigger)
        if not repo:
            reason = f"hookline cannot tell which worktree `{command.text}` acts on. Name the directory plainly."
            yield from _refusals(rules, "ask", reason)
        elif rules:
            prediction, followed = predictions.get(repo) or (Prediction(repo, _scratch(cleanup)), 0)
            for earlier in line[followed:index]:
                prediction.follow(*earlier)
            predictions[repo] = prediction, index + 1
            yield from _Gate(context, prediction, command, operation, trigger, rules).steps()


def _rules(context: HookContext, repo: Repo | None, trigger: str) -> list[Rule]:
    """A submodule is another repository, so the rules of the one around it are not its own."""
    config = context.config_at(repo.root) if repo else context.config
    own = not repo or config.repo == repo
    return [rule for rule in rules_on(config, trigger) if (own or rule.personal) and narrows_to(rule, context)]


def _is_unreadable(context: HookContext) -> bool:
    """Whether a line that was not fully understood has a word that suggests a gate."""
    return bool(context.analysis.problem and re.search(r"\b(commit|push|create)\b", context.event.command or ""))


def _may_be_gated(command: ShellCommand, operation: GitOperation | None) -> bool:
    """Whether the name of the program, or of git's subcommand, is only known when the line runs."""
    if isinstance(operation, GitUnknown):
        return not shell.is_known(operation.call.subcommand) and not operation.is_shell_alias
    return not operation and not shell.is_known(command.program) and bool({"commit", "push"} & set(command.args))


class _Gate(NamedTuple):
    """One command that commits, pushes or opens a pull request, with the rules that it must pass."""

    context: HookContext
    prediction: Prediction
    """It has followed the line up to this command."""
    command: ShellCommand
    operation: GitOperation | None
    """None for a pull request."""
    trigger: str
    rules: list[Rule]

    def steps(self) -> Iterator[Step]:
        prediction, trial = self.prediction, self.prediction.trial
        head_before = trial.head
        prediction.follow(self.command, self.operation)
        deliveries = None if prediction.lost_at else self._deliveries(head_before)
        carries_other_branch = any(delivery.head != trial.head for delivery in deliveries or ())
        obstacle = prediction.lost_at or (prediction.neighbour_moved_by if carries_other_branch else None)
        if obstacle and obstacle is not self.command:
            what = "committed" if self.trigger == "commit" else "pushed"
            reason = (
                f"`{obstacle.text}` may change what would be {what}, and hookline must check that first. "
                f"Run it by itself, and then {self.trigger} in a command of its own."
            )
            yield from _refusals(self.rules, "block", reason)
        elif deliveries is None:
            reason = f"hookline cannot tell what `{self.command.text}` would carry. Spell it out."
            yield from _refusals(self.rules, "ask", reason)
        else:
            for delivery in deliveries:
                if delivery.base != delivery.head:
                    yield from self._checks(delivery)

    def _deliveries(self, head_before: str) -> list[Delivery] | None:
        """What the command would carry, or None if that cannot be known."""
        trial, analysis = self.prediction.trial, self.context.analysis
        if isinstance(self.operation, GitCommit):
            return [Delivery(head_before or commits.empty_tree(trial.repo.root), trial.head)]
        branch = trial.branch.removeprefix("refs/heads/") or "HEAD"
        found: Iterator[Delivery | None]
        if self.operation:
            call = self.operation.call
            push = GitPush(call._replace(args=with_current_branch(call.args, analysis, branch)))
            words, found = tuple(push.options.operands), outgoing.pushed(trial, push)
        else:
            options = request_options(self.command)
            words = with_current_branch([options.value("head") or "", options.value("base") or ""], analysis, branch)
            found = outgoing.requested(trial, *words)
        if not all(map(shell.is_known, words)):
            return None
        deliveries = list(dict.fromkeys(found))
        return None if None in deliveries else list(filter(None, deliveries))

    def _checks(self, delivery: Delivery) -> Iterator[Step]:
        trial, (base, head) = self.prediction.trial, delivery
        root, env = trial.repo.root, trial.reader_env(with_index=self.trigger == "commit")
        changed = _differences(trial, base, head)
        deleted = [path for path, how in changed.items() if how == "D"]
        gated = GatedChanges(trial, list(changed), frozenset(), frozenset(), request=self.operation is None)
        if any(rule.run or rule.call for rule in self.rules):
            gated = gated._replace(uncommitted=_uncommitted(trial, head), if_no_commit=self._if_no_commit(delivery))
        for rule in self.rules:
            matches = list(for_files(rule, self.trigger, root, {*changed, *gated.if_no_commit}, deleted))
            if not (changed or rule.paths or rule.dir):
                matches = [RuleMatch(rule, self.trigger, root, root)]
            for match in matches:
                match = match._replace(facts={"base": base, "head": head}, env=env)
                yield rule, partial(check, self.context, match, gated)

    def _if_no_commit(self, delivery: Delivery) -> frozenset[str]:
        """A commit that is not joined to the push by `&&` may fail, and then its parent is what would be pushed."""
        trial, paths = self.prediction.trial, set[str]()
        if self.trigger == "push" and delivery.head == trial.head:
            for commit, parent in self.prediction.commits:
                if parent and commit.stretch != self.command.stretch:
                    paths |= _uncommitted(trial, parent) & _differences(trial, delivery.base, parent).keys()
        return frozenset(paths)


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
