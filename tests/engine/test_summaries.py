"""A summary that waits out an outage lists only what is still to be told."""

from dataclasses import replace

import pytest

from custom_components.notify_tree.engine import (
    DAY,
    HOUR,
    MINUTE,
    Accepted,
    Digest,
    Failure,
    Priority,
    Rule,
    Throttle,
)

from .world import MAIL, PUSH, World, person, reasons


def in_an_outage(*channels):
    world = World(
        [person("ann", email="ann@example.com")],
        channels or [PUSH],
        [Rule(name="r", via=("push",), digest=Digest(every=HOUR))],
    )
    world.provider = lambda _delivery: Failure("down")
    return world


def recover(world, channel="push"):
    """End a channel's outage, and return the summaries that then arrive."""
    world.provider = lambda each: (
        Accepted() if each.channel == channel else Failure("down")
    )
    world.advance(10 * MINUTE)
    sent = [world.words(each) for _, each in world.sent]
    return [(each.title, each.message) for each in sent]


@pytest.mark.parametrize("restart", [False, True])
def test_an_item_that_expires_drops_out(restart):
    world = in_an_outage()
    late = world.raise_("Parcel at the door", expires_after=90 * MINUTE)
    kept = world.raise_("Battery low")
    world.advance(HOUR + MINUTE)
    if restart:
        world.restart()
    late, kept = (world.engine.view.cases[each.uid] for each in (late, kept))
    world.advance(HOUR)
    assert recover(world) == [("1 notification in your r digest", "• Battery low")]
    assert (late.deliveries[0].state, reasons(late)) == ("failed", ["expired"])
    assert kept.deliveries[0].state == "sent"


def test_nothing_is_sent_once_every_item_has_expired():
    world = in_an_outage()
    late = world.raise_(expires_after=90 * MINUTE)
    world.advance(2 * HOUR)
    assert recover(world) == []
    assert reasons(late) == ["expired"]


def test_an_item_that_is_resolved_drops_out_and_the_throttle_counts_once():
    world = in_an_outage(replace(PUSH, throttle=Throttle(max_per_hour=1)))
    over = world.raise_("Door open")
    world.raise_("Battery low")
    world.advance(HOUR + MINUTE)
    world.engine.resolve([over.uid], None, world.now)
    world.decide()
    assert recover(world) == [("1 notification in your r digest", "• Battery low")]


def test_a_summary_and_its_fallback_are_rewritten_together():
    world = in_an_outage(replace(PUSH, fallback="mail"), MAIL)
    world.raise_("Parcel", priority=Priority.HIGH, expires_after=HOUR + 2 * MINUTE)
    world.raise_("Battery low", priority=Priority.HIGH)
    world.advance(HOUR + 3 * MINUTE)
    assert recover(world, "mail") == [
        ("1 notification in your r digest", "• Battery low")
    ]
    assert world.told() == ["ann@example.com"]


def test_rewriting_a_summary_does_not_lengthen_its_life():
    world = in_an_outage()
    world.raise_(expires_after=12 * HOUR)
    kept = world.raise_()
    world.advance(HOUR + DAY - MINUTE)
    assert kept.deliveries[0].state == "waiting"
    world.advance(2 * MINUTE)
    assert reasons(kept) == ["expired"]
