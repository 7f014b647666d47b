"""Lanes, retries, expiry, fallbacks and the silent alarm."""

from dataclasses import replace
from itertools import pairwise

import pytest

from custom_components.notify_tree.engine import (
    DAY,
    HOUR,
    Accepted,
    Audience,
    ChannelPolicy,
    Failure,
    Priority,
    Refusal,
    Rule,
    Step,
)
from custom_components.notify_tree.engine.sending import queue_overflow
from custom_components.notify_tree.engine.sending.lanes import MAX_IN_FLIGHT

from .world import MAIL, NOON, PUSH, SMS, World, person, reasons

DOWN = Failure("it is down")
REFUSED = Failure("it was refused", permanent=True)


def gaps(world):
    return [round(b - a) for (a, _), (b, _) in pairwise(world.attempts)]


def failing(channel, failure=DOWN):
    return lambda delivery: failure if delivery.channel == channel else Accepted()


@pytest.mark.parametrize(
    ("priority", "expected"),
    [
        (Priority.NORMAL, [1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300]),
        (Priority.HIGH, [1, 2, 4, 8, 16, 30, 30, 30, 30, 30, 30]),
        (Priority.CRITICAL, [1, 2, 4, 8, 16, 30, 30, 30, 30, 30, 30]),
    ],
)
def test_retries_back_off(priority, expected):
    world = World([person("ann")])
    world.provider = failing("push")
    world.raise_(priority=priority)
    world.advance(HOUR)
    assert gaps(world)[:11] == expected


def test_retry_after_is_obeyed_across_a_restart():
    world = World([person("ann")])
    world.provider = failing("push", Failure("too many", retry_after=90))
    world.raise_(priority=Priority.CRITICAL)
    world.provider = failing(None)
    world.restart(down_for=10)
    world.advance(HOUR)
    assert [at - NOON for at, _ in world.sent] == [90]


def test_a_permanent_failure_is_not_retried():
    world = World([person("ann")])
    world.provider = failing("push", REFUSED)
    case = world.raise_()
    world.advance(DAY)
    assert len(world.attempts) == 1
    assert case.deliveries[0].reason.sentence == "Failed for good: it was refused"


@pytest.mark.parametrize(("expires_after", "lasts"), [(None, DAY), (90, 90)])
def test_a_delivery_is_given_up_at_its_expiry(expires_after, lasts):
    world = World([person("ann")])
    world.provider = failing("push")
    case = world.raise_(expires_after=expires_after)
    world.advance(lasts - 1)
    assert case.deliveries[0].state == "waiting"
    world.advance(1)
    assert (case.deliveries[0].state, reasons(case)) == ("failed", ["expired"])
    assert not case.live


def test_while_a_destination_is_down_one_message_probes():
    world = World([person("ann")])
    world.provider = failing("push")
    for number in range(50):
        world.raise_(str(number))
    world.advance(6)
    assert len(world.attempts) < 6
    world.provider = failing(None)
    world.advance(10)
    assert world.told() == ["ann"] * 50


def test_a_message_that_always_fails_does_not_block_its_lane():
    world = World([person("ann")])
    world.provider = failing("push")
    poison = world.raise_()
    world.provider = lambda each: DOWN if each.uid == poison.uid else Accepted()
    world.advance(HOUR)
    healthy = world.raise_()
    world.advance(10)
    assert healthy.deliveries[0].state == "sent"


def test_a_hung_destination_delays_no_other_nor_its_own_critical():
    world = World([person("ann"), person("ben")])
    world.provider = lambda each: None if each.person == "ann" else Accepted()
    for _ in range(20):
        world.raise_()
    assert world.told() == ["ben"] * 20
    critical = world.raise_(priority=Priority.CRITICAL)
    assert [d.uid for _, d in world.attempts if d.person == "ann"][MAX_IN_FLIGHT:] == [
        critical.uid
    ]


def test_higher_priority_goes_first():
    world = World([person("ann")])
    world.provider = failing("push")
    for priority in (Priority.LOW, Priority.NORMAL, Priority.HIGH):
        world.raise_(priority=priority)
    world.provider = failing(None)
    world.advance(5)
    assert [each.priority.word for _, each in world.sent] == ["high", "normal", "low"]


def test_order_holds_within_a_thread():
    world = World([person("ann")])
    world.provider = failing("push")
    first = world.raise_(thread="t", priority=Priority.HIGH, ack=True)
    world.advance(20)
    world.provider = failing(None)
    second = world.raise_(thread="t")
    world.advance(60)
    assert [each.uid for _, each in world.sent] == [first.uid, second.uid]


def test_a_newer_one_replaces_what_waits_in_its_thread():
    world = World([person("ann")])
    world.provider = failing("push")
    older, newer = world.raise_(thread="t"), world.raise_(thread="t")
    world.provider = failing(None)
    world.advance(60)
    assert [each.uid for _, each in world.sent] == [newer.uid]
    assert (older.state, reasons(older)) == ("replaced", ["replaced"])


def test_what_was_in_flight_at_a_crash_is_sent_again_under_its_key():
    world = World([person("ann")])
    world.provider = lambda _: None
    world.raise_()
    world.provider = failing(None)
    world.restart()
    assert [each.key for _, each in world.attempts] == [world.sent[0][1].key] * 2


@pytest.mark.parametrize(("failure", "after"), [(DOWN, 30), (REFUSED, 0)])
def test_the_fallback_carries_a_failing_high_message(failure, after):
    world = World(
        [person("ann", phone="+1", via=("push",))],
        [replace(PUSH, fallback="sms"), replace(SMS, min_priority=Priority.CRITICAL)],
    )
    world.provider = failing("push", failure)
    world.raise_()
    world.raise_(priority=Priority.HIGH, via=("push",))
    world.advance(HOUR)
    assert [(at - NOON, each.channel) for at, each in world.sent] == [(after, "sms")]


def test_a_private_message_does_not_fall_back_to_a_shared_channel():
    world = World(
        [person("ann")], [replace(PUSH, fallback="ntfy"), ChannelPolicy(name="ntfy")]
    )
    world.provider = failing("push", REFUSED)
    assert "private" in reasons(world.raise_(priority=Priority.HIGH, to=("ann",)))
    assert world.told() == []
    world.raise_(priority=Priority.HIGH, to=("ann",), via=("push", "ntfy"))
    assert world.told() == ["ntfy"]


def test_two_channels_that_fall_back_to_each_other_end():
    world = World(
        [person("ann", email="a@x")],
        [replace(PUSH, fallback="mail"), replace(MAIL, fallback="push")],
    )
    world.provider = lambda _: REFUSED
    assert not world.raise_(priority=Priority.HIGH).live
    assert len(world.attempts) == 2


def test_an_alarm_whose_deliveries_all_fail_goes_to_the_admins():
    world = World([person("ann", admin=True), person("ben")])
    world.provider = lambda each: REFUSED if each.person == "ben" else Accepted()
    world.raise_(to=("ben",))
    assert world.told() == []
    world.raise_(title="Leak", to=("ben",), priority=Priority.CRITICAL)
    assert [world.words(each).title for _, each in world.sent] == [
        "Reached nobody: Leak"
    ]


def test_a_full_queue_takes_only_what_is_more_urgent(monkeypatch):
    assert queue_overflow.MAX_WAITING == 100_000
    monkeypatch.setattr(queue_overflow, "MAX_WAITING", 3)
    world = World([person("ann")])
    world.provider = failing("push")
    for _ in range(3):
        world.raise_(priority=Priority.HIGH)
    with pytest.raises(Refusal, match="3 deliveries are waiting"):
        world.raise_(priority=Priority.HIGH)
    assert world.raise_(priority=Priority.CRITICAL).live


def test_a_clock_set_back_delays_neither_retries_nor_steps():
    rule = Rule(
        name="r",
        to=Audience(("ann",)),
        escalate=(Step(after=120, to=Audience(("ben",))),),
    )
    world = World([person("ann"), person("ben")], rules=[rule])
    world.provider = failing("push")
    world.raise_()
    world.provider = failing(None)
    world.set_clock(-DAY)
    world.advance(1)
    assert world.told() == ["ann"]
    world.advance(119)
    assert world.told() == ["ben"]


def test_memory_stays_level():
    world = World([person("ann")])
    for number in range(3000):
        world.raise_(id=f"id-{number}" if number % 2 else None, thread=f"t{number}")
        world.advance(30)
    assert len(world.engine.view.cases) < 1200


def test_a_critical_one_that_keeps_failing_goes_to_the_admins_and_is_still_retried():
    world = World([person("ann", admin=True), person("ben")])
    world.provider = lambda each: DOWN if each.person == "ben" else Accepted()
    world.raise_(to=("ben",), priority=Priority.CRITICAL)
    world.advance(HOUR)
    assert [(at - NOON, each.person) for at, each in world.sent] == [(300, "ann")]
    world.provider = failing(None)
    world.advance(30)
    assert world.told() == ["ann", "ben"]


def test_a_busy_thread_does_not_put_off_the_alarm():
    world = World([person("ann", admin=True), person("ben")])
    world.provider = lambda each: DOWN if each.person == "ben" else Accepted()
    for _ in range(3):
        world.raise_(to=("ben",), thread="t", priority=Priority.CRITICAL)
        world.advance(120)
    assert [(at - NOON, each.person) for at, each in world.sent] == [(300, "ann")]


def test_a_critical_round_that_keeps_failing_hands_on():
    rule = Rule(
        name="r",
        to=Audience(("ann",)),
        escalate=(Step(after=HOUR, to=Audience(("ben",))),),
    )
    world = World([person("ann"), person("ben")], rules=[rule])
    world.provider = lambda each: DOWN if each.person == "ann" else Accepted()
    world.raise_(priority=Priority.CRITICAL)
    world.advance(HOUR)
    assert [(at - NOON, each.person) for at, each in world.sent] == [(300, "ben")]


def test_a_new_critical_is_tried_at_once_beside_criticals_that_keep_failing():
    world = World([person("ann")])
    world.provider = failing("push")
    cursed = {world.raise_(priority=Priority.CRITICAL).uid for _ in range(5)}
    world.provider = lambda each: DOWN if each.uid in cursed else Accepted()
    world.advance(100)
    assert world.raise_(priority=Priority.CRITICAL).deliveries[0].state == "sent"
