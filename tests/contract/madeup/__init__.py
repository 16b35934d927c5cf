"""An agent that does not exist. Its events, tools, answers and settings are unlike those of any real one.

The contract suite copies this folder into `hookline/agents/` of a scratch installation, and changes nothing else.
"""

import os
from urllib.parse import parse_qsl, urlencode

from hookline.agents.base import Agent, AgentFiles, BadPayload, Output, spec_of
from hookline.model.event import EventKind, EventSpec, HookEvent
from hookline.model.tools import EditCall, FileEdit, OtherCall, ReadCall, ShellCall

_EVENTS = (
    EventSpec("boot", EventKind.SESSION_START, takes_context=True, wired="always"),
    EventSpec("heard", EventKind.PROMPT, can_block=True, takes_context=True, wired="always"),
    EventSpec("will.act", EventKind.BEFORE_TOOL, can_block=True, takes_context=True, has_tool=True, wired="always"),
    EventSpec("did.act", EventKind.AFTER_TOOL, takes_context=True, replaces_output=True, has_tool=True, wired="always"),
    EventSpec("rest", EventKind.STOP, can_block=True, block_resumes=True, wired="always"),
)


class MadeUp(Agent):
    name = "madeup"
    title = "Made Up"
    shell_tools = ("terminal",)
    file_tools = ("save", "open")
    variables = ()
    shell_markers = ("INSIDE_MADEUP",)
    called_everywhere = True

    def __init__(self):
        self.events = {spec.name: spec for spec in _EVENTS}
        self.tool_aliases = {}

    def parse(self, event, payload, variables):
        fields = dict(parse_qsl(payload.decode(errors="replace").strip()))
        if "folder" not in fields:
            raise BadPayload("the agent's payload has no folder")
        return HookEvent(
            agent=self.name,
            spec=spec_of(self, event),
            cwd=fields["folder"],
            session=fields.get("chat", ""),
            raw=fields,
            call=_call(fields) if "verb" in fields else None,
            output=(fields["echo"],) if "echo" in fields else (),
            prompt=fields.get("words"),
            holds_prompt="words" in fields,
        )

    def render(self, event, answer):
        verdict = "go" if answer.decision == "pass" else "halt"
        for_model = "\n".join(filter(None, (answer.reason, answer.context)))
        if verdict == "go" and not (for_model or answer.message):
            return Output()
        instead = {"instead": answer.output[0]} if answer.output else {}
        return Output(urlencode({"verdict": verdict, "brain": for_model, "screen": answer.message} | instead))

    def files(self, home, variables):
        folder = f"{home}/.madeup"
        return AgentFiles(folder, settings=(f"{folder}/triggers.txt",), credentials=(f"{folder}/login",))

    def loaded_instructions(self, event, variables):
        return []

    def installer(self):
        from hookline.agents.madeup.install import MadeUpInstaller

        return MadeUpInstaller()

    def inspector(self):
        return None


def _call(fields):
    common = {"name": fields["verb"], "id": fields.get("number", ""), "arguments": {"object": fields["object"]}}
    path = os.path.join(fields["folder"], fields["object"])
    match fields["verb"]:
        case "terminal":
            return ShellCall(**common, command=fields["object"])
        case "save":
            return EditCall(**common, edits=(FileEdit(path),))
        case "open":
            return ReadCall(**common, paths=(path,))
    return OtherCall(**common)


AGENT = MadeUp()
