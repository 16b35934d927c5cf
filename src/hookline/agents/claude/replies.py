"""How Claude Code reads a hook's reply. It ignores keys that it does not know."""

from hookline.agents.hookjson.events import JsonEventSpec
from hookline.agents.hookjson.simulator.replies import Json, ReplyReader, crash, no_block
from hookline.agents.outcomes import Outcome, Problem, Reply, joined


class ClaudeReplies(ReplyReader):
    first_denial_wins = False
    blocks_without_halting = False
    silent_blocks = ("ConfigChange",)

    def interpret(self, spec: JsonEventSpec, reply: Reply) -> Outcome:
        text = reply.stdout.strip().removeprefix("\ufeff")
        if spec.name == "WorktreeCreate":
            problem = Problem(
                "worktree-hook", "It must create the worktree and print its path, or no worktree is made."
            )
            return Outcome() if text and not reply.status else Outcome("block", problems=(problem,), failed=True)
        output, broken = self.parse(spec, text) if text.startswith("{") and text.endswith("}") else (None, None)
        if reply.status == 2:
            return self._exit_2(spec, reply, output or {})
        if output is not None:
            return self.accepted(spec, output)
        if broken or reply.status:
            return self.failure(spec, reply, broken or crash(reply))
        return self.plain(spec, reply)

    def failure_notice(self, spec: JsonEventSpec, reply: Reply) -> str:
        notice, first_line = super().failure_notice(spec, reply), reply.stderr.strip().partition("\n")[0]
        return f"{notice}: {first_line}" if first_line else notice

    def failure_blocks(self, spec: JsonEventSpec, reply: Reply) -> bool:
        if spec.name == "PreModelSwitch" and reply.timed_out:
            return True
        return super().failure_blocks(spec, reply) and spec.effect != "continue" and spec.name != "TaskCompleted"

    def _exit_2(self, spec: JsonEventSpec, reply: Reply, output: Json) -> Outcome:
        """The JSON on stdout still counts, and stderr is the reason unless the JSON gives one."""
        from_json = self.accepted(spec, output)
        if from_json.decision == "block":
            return from_json
        if not spec.effect or spec.refusal == "behavior":
            shown = joined(from_json.person, reply.stderr if spec.shows_message else "")
            return from_json._replace(person=shown, problems=(no_block(spec),), failed=True)
        blocked = self.decided(spec, "block", reply.stderr)
        silent = Problem("block-without-reason", "It blocks with nothing on stderr, so nobody is told why.")
        return blocked._replace(
            model=joined(blocked.model, from_json.model if spec.effect != "prompt" else ""),
            person=joined(blocked.person, from_json.person if from_json.decision == "pass" else ""),
            problems=() if reply.stderr.strip() or spec.effect == "action" else (silent,),
        )
