"""Whatever floods, and whatever has piled up, a new alarm gets through."""

from dataclasses import replace

import pytest

from custom_components.notify_tree.engine import (
    HOUR,
    MINUTE,
    Accepted,
    ChannelPolicy,
    Failure,
    Priority,
)
from custom_components.notify_tree.engine.sending import queue_overflow
from tests.engine.world import NOON, PUSH, World, person, reasons

from .conftest import rang, titles


async def test_a_runaway_is_summarised_with_a_repair_and_the_rest_gets_through(home):
    await home.start()
    loop = {"to": "bob", "type": "loop", "priority": "high", "settle": False}
    for number in range(700):
        await home.call("send", message=f"Loop {number}", **loop)
    await home.settle()
    assert len(rang(home)) == 100
    [repair] = home.repairs().values()
    assert (repair.translation_key, repair.translation_placeholders["type"]) == (
        "runaway",
        "loop",
    )

    await home.restart()
    await home.send("Loop again", **{k: v for k, v in loop.items() if k != "settle"})
    await home.send("Ding dong", to="bob", type="doorbell")
    await home.send("Fire", to="bob", type="loop", priority="critical", ack=False)
    await home.send("Fire", to="bob", type="loop", priority="critical", ack=False)
    assert home.messages()[100:] == ["Ding dong", "Fire"]
    await home.advance(minutes=15)
    assert titles(home)[102:] == [
        "602 more notifications from a source that sends too many"
    ]
    await home.advance(minutes=2)
    assert home.repairs() == {}


async def test_plain_sends_that_no_quota_threatens_arrive_one_by_one(home, ample_quota):
    await home.start()
    for number in range(150):
        await home.send(f"Message {number}", to="bob")
    assert home.messages() == [f"Message {number}" for number in range(150)]


async def test_the_last_pushes_are_for_new_criticals(home):
    await home.start()
    home.relay.report_quota(474, to="bob")
    await home.send("Last high", to="bob", priority="high")
    await home.send("Refused high", to="bob", priority="high")
    for message in ("Fire", "Fire", "Flood"):
        await home.send(message, to="bob", priority="critical")
    assert home.messages("bob") == ["Last high", "Fire", "Flood"]
    assert titles(home, "alice") == [
        "A daily budget is nearly spent",
        "A message reached nobody",
    ]


def test_a_documented_quota_is_counted_and_shared_like_a_reported_one():
    world = World([], [ChannelPolicy(name="ntfy", daily_quota=250)])
    for _ in range(60):
        world.raise_(type="loop")
    assert len(world.told()) == 50
    for number in range(200):
        world.raise_(type=f"type {number}")
    assert len(world.told()) == 150
    world.raise_(type="leak", priority=Priority.HIGH)
    assert len(world.told()) == 1
    world.restart(down_for=12 * HOUR)
    world.told()
    assert reasons(world.raise_(type="doorbell")) == ["in_scope"]


def test_an_origin_that_spends_half_in_a_day_is_summarised_too():
    world = World(
        [], [ChannelPolicy(name="ntfy", daily_quota=250)], now=NOON - 11 * HOUR
    )
    for _ in range(140):
        case = world.raise_()
        world.advance(3 * MINUTE)
    assert sum(each.bundle is None for _, each in world.sent) == 125
    assert case.deliveries[0].whole_trail[0].reason.why == "runaway"


def in_an_outage(count, channel=PUSH):
    world = World([person("ann")], [channel])
    world.provider = lambda _: Failure("it is down")
    for number in range(count):
        world.raise_(f"Old {number}")
    return world


@pytest.mark.parametrize("restart", [False, True])
def test_after_a_long_outage_the_new_goes_first_and_the_rest_as_one(restart):
    world = in_an_outage(2000)
    critical = world.raise_("Leak", priority=Priority.CRITICAL)
    if restart:
        world.restart(down_for=HOUR, resume=False)
    else:
        world.advance(HOUR)
    world.provider = lambda _: Accepted()
    world.raise_("New")
    world.advance(5 * MINUTE)
    said = [world.words(each) for _, each in world.sent]
    assert sorted(each.message for each in said[:2]) == ["Leak", "New"]
    assert [each.title for each in said[2:]] == [
        "2000 notifications that could not be sent in time"
    ]
    assert critical.uid in {each.uid for _, each in world.sent}


@pytest.mark.parametrize(
    ("count", "channel"), [(10, PUSH), (30, replace(PUSH, for_programs=True))]
)
def test_a_small_backlog_and_a_programs_go_one_by_one(count, channel):
    world = in_an_outage(count, channel)
    world.advance(HOUR)
    world.provider = lambda _: Accepted()
    world.advance(10 * MINUTE)
    assert len(world.told()) == count


def test_a_high_message_probes_a_failing_destination_at_once():
    world = in_an_outage(1)
    world.advance(135)
    world.provider = lambda _: Accepted()
    assert world.raise_(priority=Priority.HIGH).deliveries[0].state == "sent"


async def test_a_full_queue_gives_way_from_its_lowest_priority(home, monkeypatch):
    monkeypatch.setattr(queue_overflow, "MAX_WAITING", 20)
    sliced_work = {
        "match": {"priority": "low"},
        "to": ["alice", "bob"],
        "digest": {"every": "1h"},
    }
    await home.start({"rules": {"chores": sliced_work}})
    for number in range(10):
        await home.send(f"Chore {number}", priority="low", id=f"chore {number}")
    await home.send("Pump", to="carol", priority="high")
    assert home.told() == ["carol"]
    assert [each.translation_key for each in home.repairs().values()] == ["queue_full"]
    [oldest] = await home.history(id="chore 0")
    assert oldest["deliveries"][0]["reason_code"] == "queue_full"
