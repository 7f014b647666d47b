"""Random walks keep the promise, and the oracle finds an engine that does not."""

import pytest

from custom_components.notify_tree import clock
from custom_components.notify_tree.engine.admission import table
from custom_components.notify_tree.engine.followup import problems
from custom_components.notify_tree.engine.model import groups, policy
from custom_components.notify_tree.engine.routing import intake

from .oracle import breaches
from .walk import AlarmWalk

SEEDS_IN_A_TEST = 50


@pytest.mark.parametrize("first", range(0, 300, SEEDS_IN_A_TEST))
def test_no_alarm_is_late_or_lost(first):
    for seed in range(first, first + SEEDS_IN_A_TEST):
        assert breaches(AlarmWalk(seed).walk()) == [], f"seed {seed}"


@pytest.mark.parametrize(
    "seed",
    [
        pytest.param(5272, id="a return that never rang is not one of the three"),
        pytest.param(5279, id="an alarm does not wait for its thread's all-clear"),
        pytest.param(6176, id="an alarm that rang for nobody keeps the reserve"),
        pytest.param(997, id="an answered alarm leaves no turn to a flood"),
        pytest.param(2675, id="a member that its group passed over is told late"),
        pytest.param(3124, id="a call that says it is over does not cover a return"),
        pytest.param(3894, id="an SMS does not answer what only a call listed"),
        pytest.param(7740, id="a ring in the past tense does not delay a return"),
        pytest.param(4890, id="a mail is no substitute for a push that had no budget"),
        pytest.param(4354, id="tries that fail do not make their sender a runaway"),
        pytest.param(1130, id="a return that is told late may use the reserve too"),
        pytest.param(8279, id="a return that rings after an outage is one of three"),
    ],
)
def test_a_rare_meeting_of_features(seed):
    assert breaches(AlarmWalk(seed).walk()) == []


def every_gate_stops_alarms(patch):
    asked = {key: table._ASKED[table.ORDINARY, *key[1:]] for key in table._ASKED}
    patch.setattr(table, "_ASKED", asked)


def without_gate(name):
    def sabotage(patch):
        asked = {
            key: [ask for ask in asks if ask.__name__ != name]
            for key, asks in table._ASKED.items()
        }
        patch.setattr(table, "_ASKED", asked)

    return sabotage


@pytest.mark.parametrize(
    ("sabotage", "finding"),
    [
        (every_gate_stops_alarms, "no first"),
        (lambda patch: patch.setattr(groups, "REPEAT_WITHIN", 600), "no first"),
        (lambda patch: patch.setattr(problems, "PROMPT_RETURNS", 0), "no return"),
        (lambda patch: patch.setattr(intake, "ALARM_RECHECK", 0), "no recheck"),
        (lambda patch: patch.setattr(intake, "ALARM_REPEAT", ()), "no reminder"),
        (without_gate("reserve"), "reserve paid"),
        (without_gate("holiday_cover"), "former cover"),
        (lambda patch: patch.setitem(policy.DAILY_LIMITS, "sms", 500), "had over 50"),
        (lambda patch: patch.setattr(clock, "_JUMP", float("inf")), "no step"),
    ],
)
def test_the_oracle_finds_a_broken_rule(monkeypatch, sabotage, finding):
    sabotage(monkeypatch)
    found = (each for seed in range(300) for each in breaches(AlarmWalk(seed).walk()))
    assert any(finding in each for each in found)
