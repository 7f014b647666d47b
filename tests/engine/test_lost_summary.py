"""A group's SMS that was accepted, and then lost by the carrier."""

from dataclasses import replace

from custom_components.notify_tree.engine import (
    Accepted,
    Failure,
    Grouping,
    Priority,
    Rule,
)

from .world import MAIL, SMS, World, person

DOWN = Failure("it is down")


def test_it_falls_back_though_its_first_fallback_was_dropped():
    world = World(
        [person("ann", email="mailbox", phone="number")],
        [MAIL, replace(SMS, fallback="mail")],
        [Rule(name="doors", via=("sms",), group=Grouping())],
    )
    world.provider = lambda _: DOWN
    cases = [world.raise_(f"Door {n}", priority=Priority.HIGH) for n in range(2)]
    world.advance(90)
    assert {delivery.channel for _, delivery in world.attempts} == {"sms", "mail"}

    world.provider = lambda d: Accepted(reference="1") if d.channel == "sms" else DOWN
    world.advance(31)
    assert world.told() == ["number"]
    world.provider = lambda _: Accepted()
    world.reporter = lambda _: Failure("the carrier lost it", permanent=True)
    world.advance(120)

    assert world.told() == ["mailbox"]
    assert all(any(each.has_told for each in case.deliveries) for case in cases)
