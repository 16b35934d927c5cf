"""What the conformance test cannot show cheaply: layers, merging and the builders of payloads."""

import json

import pytest

from hookline.agents import AGENTS
from hookline.agents.hookjson.agents import json_simulator
from hookline.agents.hookjson.simulator import layers, matching
from hookline.agents.site import Site
from hookline.simulate import events, outcome
from tests.doctor.setups import group


def hooks(name, **others):
    return json.dumps({"hooks": {"Stop": [group(name)]}} | others)


def running(world, agent, start):
    site = Site.at(str(start), world.env)._replace(managed=dict.fromkeys(AGENTS, str(world.base / "etc")))
    handlers = layers.active(json_simulator(agent).sources(site))
    return [each.command for each in matching.select(handlers, events.stop(agent, cwd=str(start)), str(start))]


def test_claude_codes_layers_add_up(world):
    plugin = world.home / ".claude/plugins/cache/market/a/1"
    index = {"version": 2, "plugins": {"a@market": [{"scope": "user", "installPath": str(plugin)}]}}
    world.write(world.home / ".claude/plugins/installed_plugins.json", json.dumps(index))
    world.write(plugin / "hooks/hooks.json", hooks("plugin"))
    world.write(world.base / "etc/managed-settings.json", hooks("managed"))
    world.write(world.home / ".claude/settings.json", hooks("user", enabledPlugins={"a@market": True}))
    world.write(".claude/settings.json", hooks("project"))
    world.write(".claude/settings.local.json", hooks("local"))
    assert running(world, "claude", world.project) == ["managed", "user", "project", "local", "plugin"]
    assert running(world, "claude", world.worktree()) == ["managed", "user", "local", "plugin"]
    world.write(".claude/settings.local.json", hooks("user", enabledPlugins={"a@market": False}))
    assert running(world, "claude", world.project) == ["managed", "user", "project"]
    world.write(".claude/settings.local.json", hooks("local", disableAllHooks=True))
    assert running(world, "claude", world.project) == ["managed"]


def test_codex_reads_each_folder_down_from_the_main_checkouts_root(world):
    world.write(world.home / ".codex/config.toml", '[[hooks.Stop]]\nhooks = [{type = "command", command = "user"}]')
    world.write(".codex/hooks.json", hooks("root"))
    world.write("api/.codex/hooks.json", hooks("root"))
    assert running(world, "codex", world.project / "api") == ["user", "root", "root"]
    tree = world.worktree()
    assert running(world, "codex", tree) == ["user"]
    world.write(tree / ".codex/hooks.json", hooks("the worktree's"))
    assert running(world, "codex", tree) == ["user", "root"]


def test_of_two_denials_the_model_gets_one(agent):
    merged = outcome(agent, "PreToolUse", (2, "", "first"), (0, "", ""), (2, "", "last"))
    assert (merged.decision, merged.model) == ("block", {"claude": "last", "codex": "first"}[agent])


def test_at_a_stop_reasons_add_up_and_a_halt_beats_them(agent):
    blocks = (2, "", "a"), (2, "", "b")
    assert outcome(agent, "Stop", *blocks).model == "a\nb"
    assert outcome(agent, "Stop", *blocks, (0, '{"continue": false}', "")).decision == "pass"


def test_context_is_cut_by_each_agents_own_measure(agent):
    problems = outcome(agent, "SessionStart", (0, "あ" * 5000, "")).problems
    assert [each.code for each in problems] == {"claude": [], "codex": ["context-too-long"]}[agent]


@pytest.mark.parametrize("after", [False, True])
def test_built_payloads_read_back(agent, after, tmp_path):
    def read(payload):
        return AGENTS[agent].parse("", json.dumps(payload).encode(), {})

    (tmp_path / "old 案.py").touch()
    where = {"cwd": str(tmp_path), "session": "s", "after": after}
    assert read(events.bash(agent, "ls", **where)).command == "ls"
    for name in ("old 案.py", "new.py"):
        event = read(events.edit(agent, name, **where))
        assert (event.edits, event.after_call, event.session) == ((str(tmp_path / name),), after, "s")


def test_every_event_has_a_payload_and_every_captured_field_is_in_the_table(agent):
    table = AGENTS[agent]
    for name in (*table.events, *events.captures(agent)):
        payload = events.event(agent, name, cwd="/here")
        assert set(payload) <= {*table.common_fields.split(), *table.spec(payload["hook_event_name"]).fields.split()}
