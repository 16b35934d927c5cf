"""What a rule has to say about an event, in the same form for every agent."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

Decision = Literal["pass", "ask", "block"]
_BY_STRICTNESS: tuple[Decision, ...] = ("pass", "ask", "block")


@dataclass(frozen=True, slots=True)
class Answer:
    """Make one with `block`, `ask`, `say` or `tell`, and join several with `|`."""

    decision: Decision = "pass"
    reason: str = ""
    """Why it blocks or asks."""
    context: str = ""
    """For the model."""
    message: str = ""
    """For the user."""
    watch: tuple[str, ...] | None = None
    """Absolute paths whose changes the agent should report from now on."""
    terminal: str = ""
    """An escape sequence for the agent to send to its terminal, such as a notification."""
    output: tuple[str, ...] | None = None
    """What the model should read in place of the event's `output`, text for text."""

    def __or__(self, other: "Answer") -> "Answer":
        return merge((self, other))


SILENCE = Answer()


class RuleResult(NamedTuple):
    """One rule's answer to one event, as the journal keeps it."""

    rule: str
    answer: Answer
    mark: str = ""
    """One of "error" (it could not run), "report" (it failed, but did not block), and "" to go by the answer."""
    ms: float = 0.0

    @property
    def outcome(self) -> str:
        """One of block, ask, error, report, say, tell and pass."""
        answer = self.answer
        if answer.decision != "pass":
            return answer.decision
        return self.mark or ("say" if answer.context else "tell" if answer.message else "pass")


def any_blocks(results: Iterable[RuleResult]) -> bool:
    return any(result.answer.decision == "block" for result in results)


def merge(answers: Iterable[Answer]) -> Answer:
    """The strictest decision, with every reason, context and message, each once."""
    given = [answer for answer in answers if answer is not SILENCE]
    if len(given) < 2:
        return given[0] if given else SILENCE
    watches = [answer.watch for answer in given if answer.watch is not None]
    return Answer(
        decision=max((answer.decision for answer in given), key=_BY_STRICTNESS.index),
        reason=_join(answer.reason for answer in given),
        context=_join(answer.context for answer in given),
        message=_join(answer.message for answer in given),
        watch=tuple(dict.fromkeys(path for paths in watches for path in paths)) if watches else None,
        terminal="".join(answer.terminal for answer in given),
        output=next((answer.output for answer in given if answer.output is not None), None),
    )


def _join(texts: Iterable[str]) -> str:
    return "\n\n".join(dict.fromkeys(filter(None, texts)))
