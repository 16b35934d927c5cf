"""The cases of the commit and push gates, under the real agents. Every remote is a folder beside the project."""

import json
from functools import partial

import pytest

from tests.rules.test_gates_invariant import CASES
from tests.support.rig import Shell, run_agent

pytestmark = pytest.mark.agents


def after(user_steps, command):
    for step in user_steps:
        step()
    return Shell(command)


@pytest.mark.parametrize("played", CASES, ids=lambda played: played.__name__)
def test_case(world, agent, played):
    def play(*steps):
        script, waiting = [], []
        for step in steps:
            if callable(step):
                waiting.append(step)
            else:
                script.append(partial(after, waiting, step))
                waiting = []
        run = run_agent(agent, world.project, world.env, script)
        assert len(run.results) == len(script), run.output
        return json.dumps(run.requests[-1].get("messages") or run.requests[-1]["input"], ensure_ascii=False)

    played(world, play)
