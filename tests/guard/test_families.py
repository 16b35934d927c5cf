import json
import pkgutil
from importlib import import_module
from pathlib import Path

import pytest

from hookline import guard
from hookline.config import FAMILIES
from hookline.guard.model import Harm
from tests.guard.corpus import CASES
from tests.guard.project import Judge

EVERYDAY = json.loads((Path(__file__).parents[1] / "shell/everyday-commands.json").read_text("utf-8"))


@pytest.mark.parametrize(("family", "verdict", "command"), CASES)
def test_default_verdict(judge, family, verdict, command):
    found = judge.findings(command)
    if verdict == "pass":
        # One family may pass what another has a case for: `cp .env.example .env` shows no secret, but loses some.
        assert [each for each in found if (each.rule, each.decision, command) not in CASES] == []
    else:
        assert (family, verdict) in [(finding.rule, finding.decision) for finding in found]


def test_everyday_commands_with_awkward_syntax_pass(judge):
    assert [command for command in EVERYDAY if judge(command) != "pass"] == []


@pytest.mark.parametrize("family", FAMILIES)
def test_a_family_that_is_off_says_nothing(judge, family):
    without = Judge(judge.world, project=f'[guard]\noff = ["{family}"]')
    commands = [command for name, verdict, command in CASES if name == family and verdict != "pass"]
    assert commands
    assert [command for command in commands if family in [found.rule for found in without.findings(command)]] == []


def test_each_harm_has_an_id_of_its_own_that_names_its_rule():
    modules = [import_module(found.name) for found in pkgutil.walk_packages(guard.__path__, "hookline.guard.")]
    ids = [harm.id for harm in {each for module in modules for each in vars(module).values() if isinstance(each, Harm)}]
    assert len(ids) == len(set(ids))
    assert {id.partition(".")[0] for id in ids} == {*FAMILIES, "block", "ask", "protect", "unreadable"}
