"""What keeps a home calm goes on when another site has to send."""

from custom_components.notify_tree.engine import (
    DAY,
    HOUR,
    Accepted,
    AlertOptions,
    Failure,
    Grouping,
    Priority,
    Quota,
    Rule,
    Text,
)
from tests.engine.incidents import AREAS, clear, heard, incident, rung, silence
from tests.engine.world import NOON, reasons

from .test_standby import ANN, BEN, Pair


def sensor(world, alert, number, **conduct):
    return incident(
        world, f"Sensor {number}", None, Priority.NORMAL, alert, AlertOptions(**conduct)
    )


def titles(world):
    """Return what a site sent, apart from the other site's silence."""
    said = [world.words(each) for _, each in world.sent]
    return [
        each.title or each.message for each in said if "site" not in str(each.title)
    ]


def test_a_group_is_one_message_from_the_origin_and_none_from_a_standby():
    pair = Pair()
    cases = [sensor(pair.house, "offline", n, group=Grouping()) for n in range(30)]
    pair.advance(60)
    cases += [sensor(pair.house, "offline", n, group=Grouping()) for n in range(30, 35)]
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
        sensor(pair.house, "offline", number, group=Grouping())
        sensor(pair.house, "battery", number)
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
    house = pair.house
    silence(house, HOUR, type="door")
    sensor(house, "door", 1)
    pair.advance(5)
    pair.crash(house)
    pair.advance(HOUR - 60)
    assert titles(pair.cabin) == []
    pair.advance(120)
    assert titles(pair.cabin) == ["Sensor 1"]


def test_a_site_with_other_people_follows_the_origins_silence_to_its_early_end():
    pair = Pair(at_cabin=(BEN,))
    house = pair.house
    silence(house, HOUR, type="door")
    sensor(house, "door", 1)
    pair.advance(60)
    assert titles(pair.cabin) == []
    house.engine.unsilence(None, house.now)
    pair.advance(5)
    assert titles(house) == titles(pair.cabin) == ["Sensor 1"]


def test_a_suppression_holds_at_every_site():
    pair = Pair(at_cabin=(BEN,))
    sensor(pair.house, "bridge", "B")
    sensor(pair.house, "offline", 1, suppressed_by=("bridge",))
    pair.advance(600)
    assert titles(pair.house) == titles(pair.cabin) == ["Sensor B"]


def test_a_flapping_incident_is_one_incident_at_the_other_site_too():
    pair = Pair()
    for _ in range(20):
        case = sensor(pair.house, "door", 1)
        by = case.notification.raised_by
        pair.house.engine.resolve([case.uid], None, pair.house.now, by)
        pair.advance(1)
    assert len(pair.cabin.engine.view.cases) == 3
    pair.advance(310)
    assert pair.at_cabin(case).state == "resolved"


def test_standby_does_not_ring_for_a_quiet_critical_member():
    pair = Pair()
    pair.house.tree._parents.update(AREAS)
    for number in range(6):
        incident(pair.house, f"s{number}")
        pair.advance(20)
    assert (len(rung(pair.house)), rung(pair.cabin)) == (1, [])


def report_quota(pair):
    for world in (pair.house, pair.cabin):
        world.provider = lambda _: Accepted(
            quota=Quota(size=500, left=300, resets_at=NOON + DAY)
        )


def test_standby_does_not_send_a_runaways_critical_echoes():
    pair = Pair()
    report_quota(pair)
    for number in range(300):
        pair.house.raise_("Fire", priority=Priority.CRITICAL, ack=False)
        if number % 10 == 0:
            pair.advance(1)
    pair.advance(10)
    assert (len(pair.house.sent), len(pair.cabin.sent)) == (250, 0)


def test_standby_does_not_send_what_the_origin_only_counted():
    pair = Pair()
    report_quota(pair)
    for number in range(750):
        pair.house.raise_(f"Loop {number}")
        if number % 50 == 0:
            pair.advance(1)
    pair.advance(10)
    assert (len(pair.house.sent), len(pair.cabin.sent)) == (100, 0)


def test_origins_silence_without_criticals_holds_no_critical_elsewhere():
    pair = Pair(
        at_cabin=(ANN, BEN), cabin_rules=[Rule(name="r", priority=Priority.CRITICAL)]
    )
    silence(pair.house, DAY, type="door")
    case = pair.house.raise_("Door", type="door")
    pair.advance(600)
    assert pair.cabin.sent, [
        (d.priority, d.reason.why) for d in pair.at_cabin(case).deliveries
    ]


def test_suppression_ends_when_its_site_is_dead():
    pair = Pair()
    incident(pair.house, "bridge", None, Priority.NORMAL, "bridge", AlertOptions())
    pair.advance(5)
    case = incident(
        pair.house,
        "freezer",
        None,
        Priority.HIGH,
        "freezer",
        AlertOptions(suppressed_by=("bridge",)),
    )
    pair.advance(5)
    pair.crash(pair.house)
    pair.advance(600)
    pair.cabin.advance(2 * DAY)
    assert heard(pair.cabin, "freezer"), reasons(pair.at_cabin(case))


def test_suppression_ends_at_other_site_when_the_data_is_lost():
    pair = Pair(at_cabin=(ANN, BEN))
    second = incident(
        pair.house, "bridge", None, Priority.NORMAL, "bridge", AlertOptions()
    )
    pair.advance(5)
    case = incident(
        pair.house,
        "freezer",
        None,
        Priority.HIGH,
        "freezer",
        AlertOptions(suppressed_by=("bridge",)),
    )
    pair.advance(5)
    pair.house.engine.note_reading(second.uid, pair.house.now, is_wrong=None)
    pair.advance(HOUR)
    assert heard(pair.house, "freezer")
    assert heard(pair.cabin, "freezer"), reasons(pair.at_cabin(case))


def test_no_reminder_at_the_other_site_while_a_flapping_incident_is_clear():
    pair = Pair(at_cabin=(ANN, BEN))
    for _ in range(3):
        case = incident(pair.house, "smoke", None, conduct=AlertOptions(), repeat=(60,))
        pair.advance(5)
        clear(pair.house, case)
        pair.advance(5)
    pair.cabin.sent.clear()
    pair.advance(250)
    assert rung(pair.cabin) == []
