"""Incidents and silences for a `World`, and what then rings in it."""

from custom_components.notify_tree.engine import (
    HOME,
    Actor,
    ActorKind,
    AlertOptions,
    Audience,
    Grouping,
    Priority,
    Purpose,
    Silence,
    Step,
    Text,
)

from .world import NOON, person

AREAS = {"area:kitchen": (HOME,), "area:garage": (HOME,), "area:attic": (HOME,)}
BOB = person("bob", phone="+1")
CAROL = person("carol", phone="+2")
GROUPED = Grouping()


def incident(
    world,
    name,
    area="kitchen",
    priority=Priority.CRITICAL,
    alert="leak",
    conduct=None,
    **fields,
):
    return world.raise_(
        name,
        source=f"area:{area}" if area else HOME,
        priority=priority,
        type=alert,
        incident=True,
        thread=f"{alert}.{name}",
        raised_by=Actor(ActorKind.ALERT, alert),
        conduct=conduct or AlertOptions(group=GROUPED),
        **fields,
    )


def clear(world, case):
    world.engine.resolve(
        [case.uid],
        Text(None, case.notification.message + " over"),
        world.now,
        case.notification.raised_by,
    )
    world.decide()


def rung(world, destination=None):
    return [
        (t - NOON, d.destination, world.words(d).title, world.words(d).message)
        for t, d in world.sent
        if d.purpose is Purpose.MESSAGE and destination in (None, d.destination)
    ]


def heard(world, word, destination=None):
    return [r for r in rung(world, destination) if word in r[3]]


def silence(world, seconds, at=None, type=None):
    world.engine.silence(
        Silence(
            id="s",
            at=at,
            type=type,
            include_critical=False,
            since=world.now,
            until=world.now + seconds,
            by="A",
        ),
        world.now,
    )
    world.decide()


def steps(after=120, to="carol"):
    return (Step(after=after, to=Audience((to,))),)
