import pytest

from tests.support.rig import Shell, run_agent
from tests.support.session import rule

pytestmark = pytest.mark.agents

RULES = """\
from hookline import Answer, Event, block

def no_deploys(event: Event) -> Answer | None:
    if event.runs("kubectl apply"):
        return block("Deploys are frozen until Monday.")
    return None
"""


def test_a_python_rule_blocks(world, agent):
    world.commit({"tools/rules.py": RULES})
    world.write("kubectl", '#!/bin/sh\necho "$1" >> ran\n').chmod(0o755)
    world.init(rule("freeze", on="tool", call="tools/rules.py:no_deploys"))
    run = run_agent(
        agent, world.project, world.env, [Shell("bash -c './kubectl apply -f x' | cat"), Shell("./kubectl get pods")]
    )
    assert "Deploys are frozen until Monday." in run.results[0] and (world.project / "ran").read_text() == "get\n"
