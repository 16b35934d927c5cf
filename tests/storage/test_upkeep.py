import os
import time

import pytest

from hookline.model.answer import Answer, RuleResult
from hookline.storage.retention import prune
from tests.reports.stored import Stored

DAY = 86400


@pytest.fixture
def aged(world):
    """450 events from 100 days ago, and one from 10 days ago."""
    stored = Stored(world)
    stored.time -= 100 * DAY
    for _ in range(450):
        stored.event("Stop", firings=[RuleResult("tests", Answer())])
    stored.event("Stop", firings=[RuleResult("tests", Answer())], after=90 * DAY)
    yield stored
    stored.journal.close()


def sizes(journal):
    return [journal.query(f"SELECT count(*) FROM {table}")[0][0] for table in ("events", "firings")]


def test_old_rows_and_outputs_go_and_new_ones_stay(world, aged):
    old, new = (world.write(f"{world.places.state}/output/{name}.log", "x") for name in ("old", "new"))
    os.utime(old, (0, time.time() - 91 * DAY))
    prune(aged.journal, 90)
    assert sizes(aged.journal) == [1, 1]
    assert not old.exists() and new.exists()


def test_it_runs_once_a_day_unless_the_setting_changes(aged):
    prune(aged.journal, 90)
    aged.event("Stop", after=-200 * DAY)
    prune(aged.journal, 90)
    assert sizes(aged.journal) == [2, 1]
    prune(aged.journal, 5)
    assert sizes(aged.journal) == [0, 0]


def test_what_there_was_no_time_for_is_done_next_time(aged):
    prune(aged.journal, 90, seconds=0)
    assert sizes(aged.journal) == [251, 451]
    prune(aged.journal, 90)
    assert sizes(aged.journal) == [1, 1]


@pytest.mark.parametrize(
    ("config", "left"), [("", 1), ("retention_days = 5", 0), ("retention_days = 0", 451), ("retention_dais = 0", 451)]
)
def test_a_command_applies_the_persons_setting(world, aged, config, left):
    world.write(world.places.user_config, f"[journal]\n{config}\n")
    assert len(world.rows("log", "--limit", "0")) == left
