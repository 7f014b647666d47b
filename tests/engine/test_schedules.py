"""Digests, quiet hours and throttles, across restarts and changes of the clocks."""

from dataclasses import replace
from datetime import datetime, time
from zoneinfo import ZoneInfo

import pytest

from custom_components.notify_tree.engine import (
    DAY,
    HOUR,
    Answerer,
    Digest,
    Preferences,
    Priority,
    QuietHours,
    Rule,
    Throttle,
)

from .world import NOON, PUSH, World, person, reasons

PARIS = ZoneInfo("Europe/Paris")
NIGHT = QuietHours(time(22), time(7))


def digesting(*people, **digest):
    return World(
        people or [person("ann")], rules=[Rule(name="r", digest=Digest(**digest))]
    )


def hours(world):
    return [(at - NOON) / HOUR for at, _ in world.sent]


def last_summary(world):
    return world.words(world.sent[-1][1])


@pytest.mark.parametrize("day", ["2027-03-28", "2027-10-31"])
def test_a_daily_digest_runs_once_on_the_day_that_the_clocks_change(day):
    midnight = datetime.fromisoformat(day).replace(tzinfo=PARIS).timestamp()
    rule = Rule(name="r", digest=Digest(at=time(2, 30)))
    world = World([person("ann")], rules=[rule], zone=PARIS, now=midnight - DAY)
    for _ in range(3 * 24 * 6):
        world.raise_()
        world.advance(600)
    days = [
        datetime.fromtimestamp(at, PARIS).date().isoformat() for at, _ in world.sent
    ]
    assert len(days) == len(set(days)) == 3
    assert days[1] == day


def test_a_weekly_digest_waits_for_its_day():
    world = digesting(at=time(9), weekday=2)
    world.raise_()
    world.advance(7 * DAY)
    assert hours(world) == [45]


def test_an_interval_digest_counts_from_its_first_item():
    world = digesting(every=HOUR)
    world.raise_("One")
    world.advance(HOUR / 2)
    world.raise_("Two")
    world.advance(DAY)
    assert hours(world) == [1]
    assert last_summary(world).message == "• One\n• Two"


def test_too_few_items_wait_but_not_beyond_max_wait():
    world = digesting(at=time(9), min_items=3, max_wait=3 * DAY)
    world.raise_()
    world.advance(7 * DAY)
    assert hours(world) == [72]


def test_a_digest_that_fell_due_while_down_is_sent_at_start():
    world = digesting(at=time(9))
    world.raise_()
    world.restart(down_for=2 * DAY)
    world.advance(3 * DAY)
    assert hours(world) == [48]


def test_resolved_items_drop_out_and_unanswered_ones_come_again():
    world = digesting(at=time(9))
    resolved, asking = world.raise_("Resolved"), world.raise_("Asking", ack=True)
    world.raise_("Plain")
    world.engine.resolve([resolved.uid], None, world.now)
    world.advance(DAY)
    assert last_summary(world).message == "• Asking\n• Plain"
    world.advance(DAY)
    assert last_summary(world).message == "• Asking"
    world.engine.answer(
        [asking.uid], Answerer(way="panel", person="ann"), None, world.now
    )
    world.decide()
    world.advance(3 * DAY)
    assert len(world.sent) == 2


def test_a_digest_is_grouped_by_place():
    rule = Rule(name="chores", digest=Digest(every=HOUR))
    world = World(
        [person("ann")], rules=[rule], parents={"area:hall": (), "area:shed": ()}
    )
    for message, area in (("A", "hall"), ("B", "shed"), ("A", "hall"), ("C", "hall")):
        world.raise_(message, source=f"area:{area}")
    world.advance(HOUR)
    summary = last_summary(world)
    assert summary.title == "4 notifications in your chores digest"
    assert summary.message == "Hall\n• A (2 times)\n• C\n\nShed\n• B"


def test_a_digest_waits_for_the_end_of_quiet_hours():
    world = digesting(person("ann", quiet_hours=NIGHT), at=time(6))
    world.raise_()
    world.advance(DAY)
    assert hours(world) == [19]


def test_quiet_hours_have_no_gap_at_midnight_and_end_in_one_summary():
    world = World([person("ann", quiet_hours=NIGHT)], now=NOON + 10 * HOUR)
    for _ in range(9):
        case = world.raise_()
        assert (
            case.deliveries[0].reason.sentence
            == "Held until 07:00 by Ann's quiet hours"
        )
        world.advance(HOUR)
    assert hours(world) == [19]
    assert last_summary(world).title == "9 notifications during quiet hours"
    assert case.deliveries[0].state == "sent"


def test_quiet_hours_belong_to_the_day_on_which_they_begin():
    monday_night = replace(NIGHT, days=frozenset({0}))
    world = World([person("ann", quiet_hours=monday_night)], now=NOON + 14 * HOUR)
    assert reasons(world.raise_()) == ["quiet_hours"]
    world.advance(DAY)
    assert reasons(world.raise_()) == ["in_scope"]


def test_ending_ones_quiet_hours_releases_what_they_held():
    world = World([person("ann", quiet_hours=NIGHT)], now=NOON + 11 * HOUR)
    world.raise_()
    world.engine.set_preferences("ann", Preferences(own_quiet_hours=True), world.now)
    world.decide()
    assert world.told() == ["ann"]


def test_mutes_survive_a_restart_and_let_critical_pass():
    world = World([person("ann")], parents={"area:shed": ()})
    mutes = Preferences(muted_types=("door.*",), muted_places=("area:shed",))
    world.engine.set_preferences("ann", mutes, world.now)
    world.decide()
    world.restart()
    assert reasons(world.raise_(type="Door.open")) == ["muted"]
    assert reasons(world.raise_(source="area:shed")) == ["muted"]
    assert reasons(world.raise_(type="door.open", priority=Priority.CRITICAL)) == [
        "in_scope"
    ]


def test_a_throttle_slides_and_survives_a_restart():
    world = World(
        [person("ann")], rules=[Rule(name="r", throttle=Throttle(max_per_hour=2))]
    )
    for _ in range(8):
        world.raise_()
        world.restart(down_for=600)
    assert hours(world) == pytest.approx([0, 1 / 6, 1, 7 / 6])
    assert [each.skipped_before for _, each in world.sent] == [0, 0, 4, 0]


def test_a_cooldown_is_by_source():
    rule = Rule(name="r", throttle=Throttle(cooldown=60))
    world = World([person("ann")], rules=[rule], parents={"area:a": (), "area:b": ()})
    raised = [world.raise_(source=f"area:{area}") for area in "aab"]
    assert [reasons(case) for case in raised] == [["rule"], ["rule_throttle"], ["rule"]]


def test_a_channels_throttle_caps_it_as_a_whole():
    capped = replace(PUSH, throttle=Throttle(max_per_day=3))
    world = World([person("ann"), person("ben")], [capped])
    world.raise_(type="a")
    world.raise_(type="b")
    assert len(world.told()) == 3
    world.raise_(priority=Priority.CRITICAL)
    assert world.told() == ["ann", "ben"]


def test_max_wait_never_cuts_a_long_interval_short():
    world = digesting(every=14 * DAY)
    world.raise_()
    world.advance(30 * DAY)
    assert hours(world) == [14 * 24]


def test_what_is_held_never_comes_after_its_successor():
    rule = Rule(name="r", types=("open",), digest=Digest(every=HOUR))
    world = World([person("ann")], rules=[rule])
    world.raise_("Open", type="open", thread="door")
    closed = world.raise_("Closed", thread="door", priority=Priority.LOW)
    world.advance(DAY)
    assert [each.uid for _, each in world.sent] == [closed.uid]
