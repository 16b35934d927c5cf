"""The model of each agent, held to the real one.

One hook serves every event. Each time it fires it takes that event's next reply from a queue, so that one session
tries many. Every text in a reply is unique, which shows whether it reached the model.
"""

import json
import re
import subprocess
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path

import pytest

from hookline.agents import AGENTS
from hookline.agents.codex.sources import trust_hash, trust_key
from hookline.agents.hookjson.agents import json_simulator
from hookline.agents.hookjson.simulator import layers, matching
from hookline.agents.site import Site
from hookline.simulate import Reply, events
from tests.support.rig import Shell, run_claude, run_codex

pytestmark = pytest.mark.agents

HOOK = """#!/bin/sh
cat >/dev/null
cd "$1" && read -r n <"$2.next" && [ -e "$2.$n.status" ] || exit 0
echo $((n + 1)) >"$2.next"
cat "$2.$n.out"; cat "$2.$n.err" >&2; read -r status <"$2.$n.status"; exit "$status"
"""


def own(**fields):
    return {"hookSpecificOutput": {"hookEventName": "EVENT", **fields}}


def permission(decision, **fields):
    return own(permissionDecision=decision, permissionDecisionReason="<reason>", **fields)


BLOCK = {"decision": "block", "reason": "<reason>"}
CONTEXT = own(additionalContext="<context>")
DENY = permission("deny")
# Each is an exit status, stdout and stderr.
EVERYWHERE = [
    (0, "", "<stderr>"),
    (0, "<plain>", ""),
    (0, "[note] <plain>", ""),
    (0, CONTEXT, ""),
    (0, BLOCK, ""),
    (0, {"decision": "block"}, ""),
    (0, {"systemMessage": "<message>"}, ""),
    (0, {"continue": False, "stopReason": "<halt>"}, ""),
    (0, {"additionalContext": "<context>"}, ""),
    (1, "<plain>", "<stderr>"),
    (1, BLOCK, "<stderr>"),
    (2, "<plain>", "<stderr>"),
]
AFTER_CALL = [
    (0, BLOCK | CONTEXT, ""),
    (0, CONTEXT | {"note": 1}, ""),
    (0, CONTEXT | {"suppressOutput": True}, ""),
    (0, CONTEXT | {"decision": None}, ""),
    (0, CONTEXT | {"decision": "approve"}, ""),
    (0, {"hookSpecificOutput": {"additionalContext": "<context>"}}, ""),
    (0, DENY, ""),
    (2, CONTEXT, "<stderr>"),
    (2, "", ""),
]
BEFORE_CALL = [
    *((0, permission(word), "") for word in ("deny", "ask", "allow", "block")),
    (0, own(permissionDecision="deny"), ""),
    (0, permission("deny", additionalContext="<context>"), ""),
    (0, permission("deny", additionalContext=None), ""),
    (0, permission("deny", note=1), ""),
    (0, DENY | {"note": 1}, ""),
    (0, DENY | {"systemMessage": None}, ""),
    (0, DENY | {"continue": "no"}, ""),
    (0, {"permissionDecision": "deny", "permissionDecisionReason": "<reason>"}, ""),
    (0, {"hookSpecificOutput": DENY["hookSpecificOutput"] | {"hookEventName": "Stop"}}, ""),
    (0, {"hookSpecificOutput": {"permissionDecision": "deny", "permissionDecisionReason": "<reason>"}}, ""),
    (0, {"hookSpecificOutput": DENY["hookSpecificOutput"] | {"hookEventName": "BeforeTool"}}, ""),
    (0, {"decision": "deny", "reason": "<reason>"}, ""),
    (0, {"decision": "approve"}, ""),
    (0, f"ready\n{json.dumps(DENY)}", ""),
    (0, f"{json.dumps(DENY)}\ndone", ""),
    (0, json.dumps(DENY) * 2, ""),
    (0, json.dumps(DENY)[:-5], ""),
    (0, f"\n{json.dumps(DENY, indent=2)}\n", ""),
    (1, DENY, ""),
    (2, DENY, ""),
    (2, DENY, "<stderr>"),
    (2, permission("allow"), "<stderr>"),
    (2, "{broken}", "<stderr>"),
    (2, "", ""),
    (127, "", "<stderr>"),
]
AT_STOP = [(0, BLOCK | {"continue": False}, ""), (0, BLOCK | {"note": 1}, ""), (2, "", ""), (2, BLOCK, "<stderr>")]
REPLIES = {
    "SessionStart": EVERYWHERE,
    "UserPromptSubmit": EVERYWHERE,
    "PreToolUse": EVERYWHERE + BEFORE_CALL,
    "PostToolUse": EVERYWHERE + AFTER_CALL,
    "Stop": EVERYWHERE + AT_STOP,
}


@dataclass
class Case:
    event: str
    number: int
    reply: Reply
    went_on: bool | None = None
    seen: set = field(default_factory=set)

    def marks(self, text):
        return set(re.findall(rf"(\w+)-{self.event}-{self.number}-", text.replace("\\n", " ")))


def case(event, number, status, stdout, stderr):
    def spelt(text):
        text = text if isinstance(text, str) else json.dumps(text)
        return re.sub(r"<(\w+)>", rf"\1-{event}-{number}-", text).replace("EVENT", event)

    return Case(event, number, Reply(status, spelt(stdout), spelt(stderr)))


def install(world, agent, hooks):
    world.write(".claude/settings.json" if agent == "claude" else ".codex/hooks.json", json.dumps({"hooks": hooks}))


def session(world, agent, script):
    return (run_claude if agent == "claude" else run_codex)(world.project, world.env, script)


class Bench:
    def __init__(self, world, agent):
        self.world, self.agent, self.queue = world, agent, world.base / "queue"
        world.write(self.queue / "hook", HOOK).chmod(0o755)
        self.cases = {e: [case(e, n, *reply) for n, reply in enumerate(replies)] for e, replies in REPLIES.items()}
        for event, cases in self.cases.items():
            world.write(self.queue / f"{event}.next", "0\n")
            for each in cases:
                for suffix, text in zip(("status", "out", "err"), each.reply, strict=False):
                    world.write(self.queue / f"{event}.{each.number}.{suffix}", f"{text}\n" * (text != ""))

    def taken(self, event):
        return int((self.queue / f"{event}.next").read_text())

    def left(self, event):
        return self.taken(event) < len(self.cases[event])

    def play(self, events, script):
        """Run a session with hooks on these events. Returns the run, and the cases that it used."""
        command = {event: f'"{self.queue}/hook" "{self.queue}" {event}' for event in events}
        install(self.world, self.agent, {e: [{"hooks": [{"type": "command", "command": command[e]}]}] for e in events})
        before = {event: self.taken(event) for event in events}
        run = session(self.world, self.agent, script)
        used = {event: self.cases[event][before[event] : self.taken(event)] for event in events}
        assert any(used.values()), run.output
        for each in (each for cases in used.values() for each in cases):
            each.seen = each.marks(json.dumps(run.requests[-1:]))
        return run, used

    def calls(self, event):
        while self.left(event):
            numbers = range(self.taken(event), len(self.cases[event]))
            run, used = self.play([event], [Shell(f"echo result-{event}-{n}-$((6*7)) | tee ran-{n}") for n in numbers])
            for each in used[event]:
                ran = (self.world.project / f"ran-{each.number}").exists()
                shown = f"result-{event}-{each.number}-42" in "".join(run.results)
                each.went_on = ran if event == "PreToolUse" else shown
                each.seen.discard("result")

    def turns(self, event):
        while self.left(event):
            # Claude Code honours only eight blocks in a row, and counts anew after a tool call.
            run, used = self.play([event], [Shell("true"), "done"] * 20 if event == "Stop" else ["done"])
            for each in used[event]:
                if event == "Stop":
                    each.went_on = each is used[event][-1] and len(run.requests) == 2 * len(used[event])
                else:
                    each.went_on = bool(run.requests)


@pytest.mark.parametrize("event", REPLIES)
def test_the_model_reads_replies_as_the_agent_does(world, agent, event):
    bench = Bench(world, agent)
    (bench.calls if "Tool" in event else bench.turns)(event)
    disagreements = []
    for each in bench.cases[event]:
        outcome = json_simulator(agent).outcome(event, [each.reply])
        went_on = outcome.decision == "pass" and not (outcome.halts and event == "SessionStart")
        if (event, agent) == ("PostToolUse", "claude"):  # a block there is feedback, beside the result
            went_on = not outcome.halts
        # With the turn ended, no later request shows what the model would have seen.
        seen = set() if outcome.halts else each.marks(outcome.model)
        if outcome.decision == "ask":  # with nobody there to ask, the call is refused and the model is told why
            seen |= each.marks(outcome.reason)
        if (went_on, seen) != (each.went_on, each.seen):
            disagreements.append(f"{each.reply[:3]}: model {went_on} {seen}, agent {each.went_on} {each.seen}")
    assert not disagreements, "\n".join(disagreements)


def test_there_are_enough_combinations():
    assert sum(map(len, REPLIES.values())) >= 60


def marker(name, **fields):
    return {"type": "command", "command": f"touch fired-{name}", **fields}


def fired(world):
    names = {path.name for path in world.project.glob("fired-*")}
    for name in names:
        (world.project / name).unlink()
    return names


def predicted(world, agent, *payloads):
    site = Site.at(str(world.project), world.env)
    handlers = layers.active(json_simulator(agent).sources(site))
    chosen = (each for payload in payloads for each in matching.select(handlers, payload, site.directory))
    return {handler.command.split()[1] for handler in chosen}


MATCHERS = [
    *("", "*", ".*", "Bash", "bash", "Bas", "Bash|Edit", "Edit,Bash", "Edit, Bash", "Edit | Bash", "Edit Bash", "B.s"),
    *("^Bash$", "^ash", "Bash(echo *)", "Bash(echo:*)", "(", "*.py", "(?i)bash", "(?!Edit)Bash", "(?<n>Bash)", "Bash*"),
    *("shell", "exec_command", "Edit|", 'tool == "Edit" || tool == "Write"'),
]
CONDITIONS = [
    "Bash",
    "Bash(echo *)",
    "Bash(echo:*)",
    "Bash(true)",
    "Bash(git *)",
    "Edit",
    "Bash(echo *)|Edit",
    "echo *",
]


def test_the_model_matches_as_the_agent_does(world, agent):
    groups = [{"matcher": matcher, "hooks": [marker(f"m{n}")]} for n, matcher in enumerate(MATCHERS)]
    groups += [{"hooks": [marker(f"if{n}", **{"if": rule})]} for n, rule in enumerate(CONDITIONS)]
    stop = [{"matcher": "Bash", "hooks": [marker("stop"), marker("stop-if", **{"if": "Bash"})]}]
    install(world, agent, {"PreToolUse": groups, "Stop": stop})
    session(world, agent, [Shell("true && echo hi")])
    cwd = str(world.project)
    sent = events.bash(agent, "true && echo hi", cwd=cwd), events.stop(agent, cwd=cwd)
    assert predicted(world, agent, *sent) == fired(world)


def entry(event="PreToolUse", **fields):
    return {"hooks": {event: [{"hooks": [marker("entry") | fields]}]}}


SETTINGS = {
    "flat": {"hooks": {"PreToolUse": [marker("entry")]}},
    "flat, after": {"hooks": {"PostToolUse": [marker("entry")]}},
    "no list": {"hooks": {"PreToolUse": {"hooks": [marker("entry")]}}},
    "matcher list": {"hooks": {"PreToolUse": [{"matcher": ["Bash"], "hooks": [marker("entry")]}]}},
    "no type": {"hooks": {"PreToolUse": [{"hooks": [{"command": "touch fired-entry"}]}]}},
    "string timeout": entry(timeout="5"),
    "string timeout, after": entry("PostToolUse", timeout="5"),
    "fractional timeout": entry(timeout=5.5),
    "string async": entry(**{"async": "true"}),
    "other shell": entry(shell="zsh"),
    "other onFailure": entry(onFailure="deny"),
    "empty command": entry(command=""),
    "unknown key": entry(note=1),
    "unknown event": entry("BeforeTool"),
    "schema": entry() | {"$schema": "https://json.schemastore.org/claude-code-settings.json"},
    "wrong type": entry() | {"permissions": {"allow": "Bash"}},
    "switched off": entry() | {"disableAllHooks": True},
    "BOM": entry(),
}


def test_the_model_loads_settings_as_the_agent_does(world, agent):
    cwd, disagreements = str(world.project), {}
    sent = [events.start(agent, cwd=cwd), *(events.bash(agent, "true", cwd=cwd, after=a) for a in (False, True))]
    for name, settings in SETTINGS.items():
        settings = settings | {"hooks": settings["hooks"] | {"SessionStart": [{"hooks": [marker("sound")]}]}}
        text = "\ufeff" * (name == "BOM") + json.dumps(settings)
        world.write(".claude/settings.json" if agent == "claude" else ".codex/hooks.json", text)
        session(world, agent, [Shell("true")])
        if (model := predicted(world, agent, *sent)) != (real := fired(world)):
            disagreements[name] = f"model {model}, agent {real}"
    assert not disagreements, json.dumps(disagreements, indent=1)


def binary(agent):
    if agent == "codex":
        from codex_cli_bin import bundled_codex_path

        return bundled_codex_path()
    return Path(find_spec("claude_agent_sdk").origin).parent / "_bundled" / "claude"


def test_the_model_finds_an_installed_plugin(world, agent):
    market = world.base / "market"
    listing = {"name": "market", "owner": {"name": "test"}, "plugins": [{"name": "sample", "source": "./sample"}]}
    world.write(market / ".claude-plugin/marketplace.json", json.dumps(listing))
    world.write(market / "sample/.claude-plugin/plugin.json", '{"name": "sample", "version": "1.0.0"}')
    world.write(market / "sample/hooks/hooks.json", json.dumps(entry("Stop")))
    (world.home / ".codex").mkdir()
    world.run(binary(agent), "plugin", "marketplace", "add", market)
    world.run(binary(agent), "plugin", "install" if agent == "claude" else "add", "sample@market")
    session(world, agent, ["done"])
    assert predicted(world, agent, events.stop(agent, cwd=str(world.project))) == fired(world) == {"fired-entry"}


def test_the_model_knows_which_hooks_codex_trusts(world):
    options = [{}, {"timeout": 5, "async": True}, {"statusMessage": "確認中", "onFailure": "block"}]
    options += [{"onFailure": "continue"}, {"additionalContextLimit": 0}, {"timeout": 3600, "note": 1}]
    options += [{"async": True, "onFailure": "block"}]
    groups = [
        {"hooks": [marker("a", **each) for each in options]} | given
        for given in ({}, {"matcher": ""}, {"matcher": "a"})
    ]
    hooks = dict.fromkeys(AGENTS["codex"].events, groups)
    world.write(world.home / ".codex/hooks.json", json.dumps({"hooks": hooks}))
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "test", "version": "1"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [str(world.project)]}},
    ]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([binary("codex"), "app-server"], env=world.env, cwd=world.project, **pipes) as server:
        server.stdin.write("".join(json.dumps(request) + "\n" for request in requests).encode())
        server.stdin.flush()
        answer = next(reply for reply in map(json.loads, server.stdout) if reply.get("id") == 2)
        server.kill()
    real = {hook["key"]: hook["currentHash"] for hook in answer["result"]["data"][0]["hooks"]}
    handlers = layers.active(json_simulator("codex").sources(Site.at(str(world.project), world.env)))
    model = {trust_key(each): trust_hash(each) for each in handlers}
    disagreements = sorted({key.partition(".json:")[2] for key, _ in model.items() ^ real.items()})
    assert real and not disagreements, " ".join(disagreements)
