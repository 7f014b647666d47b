"""An unanswered question does not stay for ever, unless it is an alarm."""

import pytest

from custom_components.notify_tree.engine import DAY, HOUR, Digest, Priority, Rule

from .world import World, person


def test_questions_that_have_expired_leave_memory():
    world = World([person("ann")])
    cases = [world.raise_(ack=True, expires_after=60) for _ in range(3000)]
    world.advance(60)
    assert {case.state for case in cases} == {"expired"}
    assert (world.engine.view.watched(), len(world.engine.view.cases)) == ([], 1000)
    world.restart(down_for=400 * DAY)
    assert not world.engine.view.cases


@pytest.mark.parametrize(
    ("fields", "state"),
    [
        ({}, "expired"),
        ({"priority": Priority.CRITICAL}, "open"),
        ({"incident": True}, "open"),
    ],
)
def test_with_no_lifetime_only_an_alarm_outlasts_thirty_days(fields, state):
    world = World([person("ann")])
    case = world.raise_(ack=True, **fields)
    world.advance(30 * DAY - 1)
    assert case.state == "open"
    world.advance(1)
    assert case.state == state


def test_a_lapsed_question_leaves_the_digests_and_the_pending():
    world = World([person("ann")], rules=[Rule(name="r", digest=Digest(every=7 * DAY))])
    world.raise_(ack=True)
    world.advance(90 * DAY + HOUR)
    assert len(world.told()) == 4
    assert world.raise_(to=("pending",), priority=Priority.CRITICAL).parties == {}
