"""What keeps a home calm goes on when another site has to send."""

from custom_components.notify_tree.engine import (
    HOUR,
    Actor,
    ActorKind,
    Conduct,
    Failure,
    Grouping,
    Priority,
    Silence,
    Text,
)

from .test_standby import BEN, Pair


def incident(world, alert, number, priority=Priority.NORMAL, **conduct):
    return world.raise_(
        f"Sensor {number}",
        type=alert,
        priority=priority,
        thread=f"{alert}:{number}",
        incident=True,
        raised_by=Actor(ActorKind.ALERT, alert),
        conduct=Conduct(**conduct),
    )


def titles(world):
    """Return what a site sent, apart from the other site's silence."""
    said = [world.words(each) for _, each in world.sent]
    return [
        each.title or each.message for each in said if "site" not in str(each.title)
    ]


def test_a_group_is_one_message_from_the_origin_and_none_from_a_standby():
    pair = Pair()
    cases = [incident(pair.house, "offline", n, group=Grouping()) for n in range(30)]
    pair.advance(60)
    cases += [
        incident(pair.house, "offline", n, group=Grouping()) for n in range(30, 35)
    ]
    pair.advance(60)
    pair.house.engine.resolve(
        [c.uid for c in cases], Text(None, "Back"), pair.house.now
    )
    pair.advance(300)
    assert titles(pair.house) == [
        "Offline: 30 problems",
        "Offline: all 35 problems are over",
    ]
    assert pair.cabin.sent == []


def test_a_site_that_takes_over_sends_a_group_and_a_flood_as_one_message():
    pair = Pair()
    pair.house.provider = lambda _: Failure("it is down")
    for number in range(30):
        incident(pair.house, "offline", number, group=Grouping())
        incident(pair.house, "battery", number)
    pair.advance(5)
    pair.crash(pair.house)
    pair.advance(300)
    singles = [f"Sensor {number}" for number in range(10)]
    assert sorted(titles(pair.cabin)) == [
        "Battery: 20 problems",
        "Offline: 30 problems",
        *singles,
    ]


def test_a_silence_outlives_the_site_that_set_it():
    pair = Pair()
    house, now = pair.house, pair.house.now
    silence = Silence(
        id="s",
        at=None,
        type="door",
        include_critical=False,
        since=now,
        until=now + HOUR,
        by="Ann",
    )
    house.engine.silence(silence, now)
    incident(house, "door", 1)
    pair.advance(5)
    pair.crash(house)
    pair.advance(HOUR - 60)
    assert titles(pair.cabin) == []
    pair.advance(120)
    assert titles(pair.cabin) == ["Sensor 1"]


def test_a_site_with_other_people_follows_the_origins_silence_to_its_early_end():
    pair = Pair(at_cabin=(BEN,))
    house, now = pair.house, pair.house.now
    silence = Silence(
        id="s",
        at=None,
        type="door",
        include_critical=False,
        since=now,
        until=now + HOUR,
        by="Ann",
    )
    house.engine.silence(silence, now)
    incident(house, "door", 1)
    pair.advance(60)
    assert titles(pair.cabin) == []
    house.engine.unsilence(None, house.now)
    pair.advance(5)
    assert titles(house) == titles(pair.cabin) == ["Sensor 1"]


def test_a_suppression_holds_at_the_site_that_takes_over():
    pair = Pair()
    incident(pair.house, "bridge", "B")
    incident(pair.house, "offline", 1, suppressed_by=("bridge",))
    pair.advance(5)
    pair.crash(pair.house)
    pair.advance(600)
    assert (titles(pair.house), titles(pair.cabin)) == (["Sensor B"], [])


def test_a_flapping_incident_is_one_incident_at_the_other_site_too():
    pair = Pair()
    for _ in range(20):
        case = incident(pair.house, "door", 1)
        by = case.notification.raised_by
        pair.house.engine.resolve([case.uid], None, pair.house.now, by)
        pair.advance(1)
    assert len(pair.cabin.engine.view.cases) == 3
    pair.advance(310)
    assert pair.at_cabin(case).state == "resolved"
