"""A handler, with all that the checks want to know of it."""

import re
from functools import cached_property

from hookline.agents.hookjson.simulator import matching
from hookline.agents.outcomes import Outcome
from hookline.doctor.analysis import programs, read_handler, values
from hookline.doctor.analysis.endings import Ending, endings
from hookline.doctor.analysis.reader import Setting
from hookline.doctor.analysis.steps import OUT, At, Exit, Field, ProgramCall, Say
from hookline.doctor.findings import Edit, Finding, finding

_WORDS_OF_A_BLOCK = r"decision\W{1,6}block|permissionDecision\W{1,6}deny|=\s*2\b|exit\W2|return 2"


class Hook:
    def __init__(self, setting: Setting) -> None:
        self.setting, self.handler, self.site = setting, setting.handler, setting.site
        self.agent, self.event, self.spec = self.handler.agent, self.handler.event, self.handler.spec
        self.sketch = read_handler(setting)
        self.calls = self.sketch.all(ProgramCall)
        self.fields = {field.path for field in self.sketch.all(Field)}

    def found(self, code: str, at: At | None, message: str, *, note: bool = False, edit: Edit | None = None) -> Finding:
        """With no place, the finding is the handler's."""
        file, line = (at.file, at.line) if at and at.file else (self.handler.source.path, self.handler.line)
        return finding(code, file, line, message, note=note, edit=edit)

    def mentions(self, pattern: str) -> bool:
        return bool(re.search(pattern, self.sketch.code))

    def running(self, pattern: str) -> list[ProgramCall]:
        return [call for call in self.calls if re.match(pattern, call.text)]

    def matches(self, value: str) -> bool:
        return matching.matches(self.handler, value)

    @cached_property
    def tools(self) -> list[str]:
        """The built-in tools that reach it."""
        return list(filter(self.matches, self.agent.tools.split())) if self.spec.matcher == "tool_name" else []

    @cached_property
    def replies(self) -> list[tuple[Ending, Outcome]]:
        return [(ending, self.handler.traits.replies.read(self.event, ending.reply)) for ending in endings(self.sketch)]

    @cached_property
    def blocks(self) -> At | None:
        """A place at which it surely can block."""
        sure = [ending.at for ending, outcome in self.replies if outcome.decision != "pass"]
        sure += [step.at for step in self.sketch.all(Exit) if step.status == 2 and self.spec.effect]
        checks = self.running(programs.CHECKER) if self.spec.effect else []
        sure += [call.at for call in checks if call.fate == "final" and call.program in programs.FAIL_WITH_2]
        if not sure and self.spec.effect and self.may_block and self.mentions(_WORDS_OF_A_BLOCK):
            return At("", 0)
        return sure[0] if sure else None

    @cached_property
    def may_block(self) -> bool:
        """Whether a part that cannot be read might block."""
        unread_json = (say for say in self.sketch.all(Say) if say.to == OUT and say.text.startswith("⟦") and not say.by)
        return self.sketch.partial or any(step.status is None for step in self.sketch.all(Exit)) or any(unread_json)

    @property
    def is_guard(self) -> bool:
        return self.spec.effect in ("call", "prompt") and self.blocks is not None

    @property
    def reads_input(self) -> bool:
        return any(values.comes_from(arm.test, "in:") for step in self.sketch.steps for arm in step.at.arms)
