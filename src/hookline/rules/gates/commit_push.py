"""Gates on `commit` and `push`.

A gate passes only if its check ran on the content in question, and passed. In every other case the model or the user
is told, and the journal does not say `pass`. So there are only three ways out of this module for a rule:

- The command is known to carry nothing that the rule is about. There is no step.
- The content is known (`predict`, `outgoing`), and goes to `check`.
- The content is not known. The line is blocked if the model can make it known, as by running one command by itself.
  If not, the user is asked. Only the commands that `merges` describes may run unchecked, and the model is told.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from functools import partial
from typing import NamedTuple

from hookline import shell
from hookline.config import Rule
from hookline.context import HookContext
from hookline.effects.git import GitMerge, GitOperation, GitPush, GitUnknown, git_operation, with_current_branch
from hookline.git import GitError, Repo
from hookline.model.answer import Answer, Decision, RuleResult
from hookline.rules.actions import outcomes
from hookline.rules.gates import merges, outgoing
from hookline.rules.gates.check import Fallback, GatedChanges, check, differs_on_disk, is_record, reads_whole_tree
from hookline.rules.gates.gitlines import expansion, request_options, text_file, tree_of, trigger_of
from hookline.rules.gates.outgoing import Delivery
from hookline.rules.gates.predict import Prediction
from hookline.rules.matching import RuleMatch, Step, for_files, narrows_to, rules_on
from hookline.shell import ShellCommand

_Line = list[tuple[ShellCommand, GitOperation | None]]


def steps(context: HookContext, cleanup: ExitStack) -> Iterator[Step]:
    own_gates = [rule for rule in context.config.rules if {"commit", "push"} & set(rule.on)]
    commands = list(context.analysis.commands)
    if own_gates:
        commands = [found for command in commands for found in expansion(command, context.event.cwd)]
    line = [(command, git_operation(command)) for command in commands]
    if _is_unreadable(context) or any(_may_be_gated(*step) for step in line):
        reason = "hookline cannot tell whether this line commits or pushes. Spell the command out."
        yield from _refusals(own_gates, "ask", reason)
    obstacles: list[tuple[Rule, ShellCommand]] = []
    yield from _gates(context, line, obstacles, cleanup)
    if obstacles:
        last = max((command for _, command in obstacles), key=commands.index)
        reason = (
            f"`{last.text}` may change what would be committed or pushed, and hookline must check that first. "
            "Run the line up to there by itself, and then the rest in a command of its own."
        )
        yield from _refusals(list(dict.fromkeys(rule for rule, _ in obstacles)), "block", reason)


def _gates(
    context: HookContext, line: _Line, obstacles: list[tuple[Rule, ShellCommand]], cleanup: ExitStack
) -> Iterator[Step]:
    predictions: dict[Repo, tuple[Prediction, int]] = {}  # With each, how many commands it has followed.
    for index, (command, operation) in enumerate(line):
        if not (trigger := trigger_of(command, operation)):
            continue
        repo = tree_of(command, operation)
        if not (rules := _rules(context, repo, trigger)):
            continue
        if not repo and isinstance(operation, GitMerge) and not merges.continues(operation):
            yield from _notices(rules, command)
            continue
        if not repo:
            reason = f"hookline cannot tell which worktree `{command.text}` acts on. Name the directory plainly."
            yield from _refusals(rules, "ask", reason)
            continue
        try:
            # After an error the prediction is not put back, so a later gate on the line meets the same error.
            prediction, followed = predictions.pop(repo) if repo in predictions else (_start(repo, cleanup), 0)
            for earlier in line[followed:index]:
                prediction.follow(*earlier)
            yield from _Gate(context, prediction, command, operation, trigger, rules, obstacles).steps()
            predictions[repo] = prediction, index + 1
        except GitError as error:
            yield from outcomes.fault_steps(context, rules, str(error))


def _rules(context: HookContext, repo: Repo | None, trigger: str) -> list[Rule]:
    """A submodule is another repository, so the rules of the one around it are not its own."""
    config = context.config_at(repo.root) if repo else context.config
    own = not repo or config.repo == repo
    return [rule for rule in rules_on(config, trigger) if (own or rule.personal) and narrows_to(rule, context)]


def _is_unreadable(context: HookContext) -> bool:
    """Whether a line that was not fully understood has a word that suggests a gate."""
    return bool(
        context.analysis.problem
        and re.search(r"\b(commit|push|create|cherry-pick|revert|merge)\b", context.event.command or "")
    )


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
    obstacles: list[tuple[Rule, ShellCommand]]
    """Gets each rule that cannot be checked until an earlier command has run. The line says that only once."""

    def steps(self) -> Iterator[Step]:
        prediction, operation = self.prediction, self.operation
        if isinstance(operation, GitMerge) and not merges.continues(operation):
            yield from self._unseen_commits(operation)
            prediction.follow(self.command, operation)
            return
        head_before = prediction.trial.head
        prediction.follow(self.command, operation)
        deliveries = None if prediction.lost_at else self._deliveries(head_before)
        carries_other_branch = any(delivery.head != prediction.trial.head for delivery in deliveries or ())
        obstacle = prediction.lost_at or (prediction.neighbour_moved_by if carries_other_branch else None)
        if obstacle and obstacle is not self.command:
            self.obstacles.extend((rule, obstacle) for rule in self.rules)
        elif deliveries is None:
            reason = f"hookline cannot tell what `{self.command.text}` would carry. Spell it out."
            yield from _refusals(self.rules, "ask", reason)
        else:
            for delivery in deliveries:
                yield from self._checks(delivery)
                if isinstance(operation, GitPush):
                    prediction.pushed[delivery.destination] = delivery.head
            if isinstance(operation, GitMerge) and merges.has_more_commits(prediction.trial):
                yield from _notices(self.rules, self.command)

    def _unseen_commits(self, merge: GitMerge) -> Iterator[Step]:
        """Git would write the files and commit them in one step, so no check can come between."""
        prediction = self.prediction
        if prediction.lost_at and merges.copies_commits(merge):
            self.obstacles.extend((rule, prediction.lost_at) for rule in self.rules)
            return
        made = (
            merges.NewCommits()
            if prediction.lost_at
            else merges.made_by(prediction.trial, merge, prediction.has_fetched)
        )
        if made is None:
            return
        touched = [rule for rule in self.rules if made.files is None or self._is_about(rule, made.files)]
        blocked = touched if made.can_wait else []
        reason = (
            f"`{self.command.text}` would commit files before hookline can check them. "
            "Add `--no-commit`, and then run `git commit` in a command of its own."
        )
        yield from _refusals(blocked, "block", reason)
        concerned = [rule for rule in self.rules if rule in touched or _is_about_everything(rule)]
        yield from _notices([rule for rule in concerned if rule not in blocked], self.command)

    def _is_about(self, rule: Rule, paths: Iterable[str]) -> bool:
        return any(for_files(rule, self.trigger, self.prediction.trial.repo.root, paths, deleted=()))

    def _deliveries(self, head_before: str) -> list[Delivery] | None:
        """What the command would carry, or None if that cannot be known."""
        trial, analysis = self.prediction.trial, self.context.analysis
        if self.trigger == "commit":
            return [outgoing.committed(trial, head_before)] if trial.head != head_before else []
        branch = trial.branch.removeprefix("refs/heads/") or "HEAD"
        found: Iterator[Delivery | None]
        if self.operation:
            call = self.operation.call
            push = GitPush(call._replace(args=with_current_branch(call.args, analysis, branch)))
            words, found = tuple(push.options.operands), outgoing.pushed(trial, push)
        else:
            options = request_options(self.command)
            words = with_current_branch([options.value("head") or "", options.value("base") or ""], analysis, branch)
            source, target = words
            # A branch that is named is taken as the remote has it, unless the command also pushes it.
            pushes = self.command.program == "glab" and options.has("push", "fill", "f")
            found = outgoing.requested(trial, source, target, None if pushes else self.prediction.pushed)
        if not all(map(shell.is_known, words)):
            return None
        deliveries = list(dict.fromkeys(found))
        return None if None in deliveries else list(filter(None, deliveries))

    def _checks(self, delivery: Delivery) -> Iterator[Step]:
        trial = self.prediction.trial
        root, env = trial.repo.root, trial.reader_env(with_index=self.trigger == "commit")
        changed = outgoing.changes(trial, delivery)
        deleted = [path for path, how in changed.items() if how == "D"]
        gated = self._gated(delivery, list(changed))
        paths = set(changed).union(*(fallback.changed & fallback.differing for fallback in gated.if_no_commit))
        base = delivery.merged if delivery.merged and self.trigger == "push" else delivery.base
        for rule in self.rules:
            matches = list(for_files(rule, self.trigger, root, paths, deleted))
            if not changed and not (rule.paths or rule.dir):
                matches = [RuleMatch(rule, self.trigger, root, root)]
            if obstacle := self._writer_that_matters(rule, matches):
                self.obstacles.append((rule, obstacle))
                continue
            for match in matches:
                match = match._replace(facts={"base": base, "head": delivery.head}, env=env)
                yield rule, partial(check, self.context, match, gated)

    def _writer_that_matters(self, rule: Rule, matches: list[RuleMatch]) -> ShellCommand | None:
        """The last command on the line that changes a file on disk which the rule would have to see."""
        writes = self.prediction.writes
        unseen = {**writes.removed, **writes.staged} if reads_whole_tree(rule) else writes.staged
        for path, command in reversed(unseen.items()):
            if self._is_about(rule, [path]) or any(is_record(match, path) for match in matches):
                return command
        return None

    def _gated(self, delivery: Delivery, changed: list[str]) -> GatedChanges:
        trial = self.prediction.trial
        gated = GatedChanges(trial, delivery, changed, trial.branch, tuple(trial.pathspecs))
        gated = gated._replace(if_no_commit=list(self._if_no_commit(delivery)))
        if not any(rule.run or rule.call for rule in self.rules):
            return gated
        env = trial.reader_env(with_index=True)
        uncommitted = differs_on_disk(trial, delivery.head, env)
        if (text := text_file(self.command, self.operation)) and os.path.realpath(text) not in changed:
            gated = gated._replace(text_file=os.path.realpath(text))
            uncommitted -= {gated.text_file}
        return gated._replace(env=env, uncommitted=uncommitted, message_is_unknown=self._message_is_unknown(delivery))

    def _if_no_commit(self, delivery: Delivery) -> Iterator[Fallback]:
        """A commit that is not joined to the push by `&&` may fail, and then its parent is what would be pushed."""
        trial = self.prediction.trial
        if self.trigger != "push" or delivery.head != trial.head:
            return
        on_remote = trial.refs.get(f"refs/remotes/{delivery.destination}") if self.operation else None
        for commit, parent in self.prediction.commits:
            if parent and parent != on_remote and commit.stretch != self.command.stretch:
                changed = frozenset(outgoing.changes(trial, delivery._replace(head=parent)))
                lacking = frozenset(trial.differences(parent, delivery.head))
                yield Fallback(changed, differs_on_disk(trial, parent, trial.env), lacking)

    def _message_is_unknown(self, delivery: Delivery) -> bool:
        trial = self.prediction.trial
        if self.trigger == "commit":
            return delivery.head in trial.unknown_messages
        return delivery.head in trial.invented and bool(trial.unknown_messages)


def _is_about_everything(rule: Rule) -> bool:
    return not (rule.paths or rule.dir or rule.require_change or "{files}" in rule.run)


def _refusals(rules: list[Rule], decision: Decision, reason: str) -> Iterator[Step]:
    """The rules cannot be checked, which is no pass. All get the same text, so that it is shown once."""
    text = f"{reason} ({_named(rules)})"
    for rule in rules:
        yield _not_checked(rule, text, RuleResult(rule.name, Answer(decision, text)))


def _notices(rules: list[Rule], command: ShellCommand) -> Iterator[Step]:
    """The command may run, but its commits have not passed."""
    text = f"hookline cannot check the commits that `{command.text}` may make ({_named(rules)})."
    for rule in rules:
        advice = f"{text} If it makes any, check the result yourself."
        yield _not_checked(rule, text, RuleResult(rule.name, Answer(context=advice), "report"))


def _not_checked(rule: Rule, text: str, usual: RuleResult) -> Step:
    """A reminder is simply given, and a rule that only reports tells the user."""
    result = usual
    if rule.say:
        result = RuleResult(rule.name, Answer(context=rule.say))
    elif rule.mode == "report":
        result = RuleResult(rule.name, Answer(message=text), "report")
    return rule, lambda: result


def _named(rules: list[Rule]) -> str:
    return ", ".join(f'rule "{rule.name}"' for rule in rules if not rule.say)


def _start(repo: Repo, cleanup: ExitStack) -> Prediction:
    from tempfile import TemporaryDirectory

    return Prediction(repo, cleanup.enter_context(TemporaryDirectory(prefix="hookline-")))
