"""The `Simulator` for an agent of this format."""

import os
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

from hookline.agents.hookjson.simulator import layers, matching, running
from hookline.agents.hookjson.simulator.settings import Handler, Source
from hookline.agents.hookjson.simulator.traits import Traits
from hookline.agents.inspecting import Payload, Simulator
from hookline.agents.outcomes import HookRun, Outcome, Reply, Trial
from hookline.agents.site import Site

_BLOCKS = {
    "call": "stop the call",
    "prompt": "drop the prompt",
    "feedback": "give the model this feedback",
    "replace": "replace the tool's result",
    "continue": "keep working",
    "turn": "end the turn",
}


class JsonSimulator(Simulator, ABC):
    event_field = "hook_event_name"
    directory_field = "cwd"
    traits: Traits

    @abstractmethod
    def sources(self, site: Site) -> list[Source]:
        """Every file that the agent reads hooks from, with the reason on each that it does not run."""

    def has_hooks(self, site: Site) -> bool:
        return any(source.handlers or source.defects for source in self.sources(site))

    def outcome(self, event: str, replies: Sequence[Reply]) -> Outcome:
        reader = self.traits.replies
        return reader.merge(event, [reader.read(event, reply) for reply in replies])

    def fire(self, site: Site, payload: Payload) -> Trial:
        sources, spec = self.sources(site), self.traits.agent.spec(str(payload[self.event_field]))
        handlers = matching.select(layers.active(sources), payload, site.directory)
        environment = running.Stage(site.directory, {**site.env, **layers.settings_env(sources)})
        with tempfile.TemporaryDirectory(prefix="hookline-try-") as scratch:
            payload = with_transcript(payload, scratch)
            runs = running.fire(handlers, payload, environment)
        ordered = sorted(runs, key=lambda run: run.ms) if self.traits.orders_by_finish else runs
        return Trial(
            event=spec.name,
            subject=str(payload.get(spec.matcher, "")),
            payload=payload,
            runs=[_hook_run(run) for run in runs],
            outcome=self.traits.replies.merge(spec.name, [run.outcome for run in ordered]),
            on_block=_BLOCKS.get(spec.effect, "stop it"),
            block_halts=spec.effect == "turn",
            notices=[*_skipped_files(site, sources), *_skipped_handlers(site, sources, spec.name, handlers)],
        )


def with_transcript(payload: Payload, folder: str) -> Payload:
    """A captured payload names a transcript that is not on this machine, and hooks open it."""
    keys = [key for key in ("transcript_path", "agent_transcript_path") if isinstance(payload.get(key), str)]
    with open(path := f"{folder}/transcript.jsonl", "w"):
        return payload | {key: path for key in keys if not os.path.exists(payload[key])}


def _hook_run(run: running.Run) -> HookRun:
    handler = run.handler
    return HookRun(handler.source.path, handler.line, handler.label, run.reply, run.outcome, run.ms, run.skipped)


def _skipped_files(site: Site, sources: list[Source]) -> Iterator[str]:
    for source in sources:
        for defect in source.defects:
            if defect.voids:
                yield f"{site.shown(source.path)} is skipped: {defect.message}"


def _skipped_handlers(site: Site, sources: list[Source], event: str, fired: list[Handler]) -> Iterator[str]:
    for handler in (handler for source in sources for handler in source.handlers if handler.event == event):
        where = f"{site.shown(handler.source.path)}:{handler.line}"
        if handler.off and not any(defect.voids for defect in handler.source.defects):
            yield f"{where} does not run: {handler.off}."
        elif handler.review and handler in fired:
            yield f"{where} ran here, but {handler.agent.title} skips it until you trust it in /hooks."
