"""What each event has to do with hiding, and what the model and the user are told."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from hookline.context import HookContext
from hookline.errors import HooklineError
from hookline.hiding import markers, turns
from hookline.model.answer import Answer, RuleResult
from hookline.model.event import EventKind
from hookline.text import some

RULE, FAMILY = "guard", "secrets"
_FOR_MODEL = (
    "hookline hid secrets in this output: {labels}. The call did run, and programs and files have the real values. "
    "Use a variable by its name, after loading its file if need be. Never copy a marker into a file."
)
_NOT_HIDDEN = (
    "hookline: the model was shown a secret: {labels}. {agent} lets no hook change this call's output{why}. "
    "Replace the secret if it must stay private."
)
_NOT_HIDDEN_FOR_MODEL = (
    "hookline could not hide the secrets in this output: {labels}. Do not repeat them. "
    "If you run the command again, add `|| echo failed` so that they can be hidden."
)
_WRITES_MARKER = (
    "hookline guard (secrets): This call would write hookline's marker for a hidden secret into {path}, "
    "in place of the real value. Edit around that value, or read it from its variable."
)


def answer(context: HookContext) -> Iterator[RuleResult]:
    event = context.event
    if event.kind is EventKind.SESSION_END:
        turns.forget(context)
    elif event.kind in (EventKind.SESSION_START, EventKind.PROMPT):
        turns.begin(context)
    elif event.output and _is_on(context):
        yield from _for_output(context)
    elif (event.command is not None or event.finished_calls) and _is_on(context):
        _note_secrets(context)
    if event.before_call and _is_on(context) and (path := markers.file_given_a_marker(context)):
        yield RuleResult(RULE, Answer("block", _WRITES_MARKER.format(path=path)))


def _note_secrets(context: HookContext) -> None:
    """A command is recorded, and may have a secret in it. It may also be about to move a secret file."""
    turn = turns.current(context)
    context.secrets = turn.seen
    if context.event.before_call or context.changes or turn.from_environment is None:
        # This must not stop a call. The user hears of the same failure when an output cannot be checked.
        with suppress(Exception):
            from hookline.hiding.sources import known_secrets

            known_secrets(context, turn)


def in_results(context: HookContext, results: list[RuleResult]) -> list[RuleResult]:
    """The results with markers in all that they say. If that fails, the user is told."""
    # The guard quotes only the call, which the model wrote itself.
    said = [result.answer for result in results if result.rule != RULE]
    texts = [text for answer in said for text in (answer.reason, answer.context, answer.message) if text]
    if not texts or not _is_on(context):
        return results
    try:
        new = dict(zip(texts, _hide(context, texts)[0], strict=True))
    except HooklineError as error:
        return [*results, RuleResult(RULE, Answer(message=f"hookline: {error}"), "error")]

    def changed(answer: Answer) -> Answer:
        reason, for_model, message = (new.get(text, text) for text in (answer.reason, answer.context, answer.message))
        return replace(answer, reason=reason, context=for_model, message=message)

    return [result._replace(answer=changed(result.answer)) for result in results]


def hidden(context: HookContext, text: str) -> str:
    """The text with markers. Raises HooklineError if it cannot be checked."""
    return _hide(context, [text])[0][0] if text and _is_on(context) else text


def _is_on(context: HookContext) -> bool:
    config = context.config
    policies = (config.user.guard, config.project.guard)
    return "guard" not in config.paused and all(policy.enabled and FAMILY not in policy.off for policy in policies)


def _for_output(context: HookContext) -> Iterator[RuleResult]:
    event = context.event
    texts, found = _hide(context, event.output)
    if not found:
        return
    labels = some(found, 8)
    if event.spec.replaces_output:
        news = [label for label in found if context.first_time(f"{FAMILY}:{label}")]
        message = f"hookline hid from the model: {some(news, 8)}." if news else ""
        yield RuleResult(RULE, Answer(context=_FOR_MODEL.format(labels=labels), message=message, output=tuple(texts)))
    else:
        why = ", because it failed" if event.failed else ""
        message = _NOT_HIDDEN.format(labels=labels, agent=context.agent.title, why=why)
        yield RuleResult(RULE, Answer(context=_NOT_HIDDEN_FOR_MODEL.format(labels=labels), message=message), "report")


def _hide(context: HookContext, texts: Sequence[str]) -> tuple[list[str], list[str]]:
    try:
        from hookline.hiding.output import hide

        return hide(context, texts)
    except Exception as error:
        # An error's own text may quote a secret, so only its type and its place are kept.
        cause = context.describe(RuntimeError(type(error).__name__).with_traceback(error.__traceback__))
        raise HooklineError(f"this output was not checked for secrets, because of {cause}") from None
