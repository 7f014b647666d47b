"""A problem that returns rings again, and only an answer or `resolve` ends its alarm."""

import pytest

from custom_components.notify_tree.engine import MINUTE, Accepted, Grouping
from lab.push_predicates import rings
from tests.engine.incidents import AREAS, clear, incident
from tests.engine.world import World, person

from .conftest import rang, trip
from .walk import critical_options

SMOKE = {"alerts": {"smoke": {"preset": "smoke"}}}
STEP = {"to": "alice", "escalate": {"after": "10m", "to": "bob"}}


async def acknowledge(home, person="alice"):
    asking = [push for push in home.pushes(person) if "actions" in push["data"]]
    await home.press(person, asking[-1], "Acknowledge")


@pytest.mark.parametrize("is_answered", [False, True])
@pytest.mark.parametrize("restart", [False, True])
async def test_a_fire_after_toast_rings_at_once(home, fleet, is_answered, restart):
    [sensor] = fleet.add(1, "smoke")
    await home.start(SMOKE)
    await trip(home, fleet, sensor, 20)
    if is_answered:
        await acknowledge(home)
    await home.advance(220, step=20)
    if restart:
        await home.restart()
    home.told()

    await fleet.set("on")

    assert rang(home) == ["S0 in Kitchen detects smoke\n(It is back)"]
    assert len(await home.history()) == 1 + is_answered


@pytest.mark.parametrize("is_answered", [False, True])
@pytest.mark.parametrize("stays", [False, True])
async def test_a_return_within_two_minutes_rings_then_if_it_is_still_there(
    home, fleet, is_answered, stays
):
    [sensor] = fleet.add(1, "smoke")
    await home.start(SMOKE)
    await trip(home, fleet, sensor, 10)
    if is_answered:
        await acknowledge(home)
    await home.advance(10)
    home.told()

    await fleet.set("on")
    await home.advance(99)
    assert rang(home) == []
    if not stays:
        await fleet.set("off")
    await home.advance(1)

    assert len(rang(home)) == stays


async def test_chatter_is_quiet_after_three_returns_and_a_fire_is_not(home, fleet):
    [sensor] = fleet.add(1, "smoke")
    await home.start({"alerts": {"smoke": {"preset": "smoke", "repeat": False}}})
    for _ in range(12):
        await trip(home, fleet, sensor)
        await home.advance(150, step=50)
    assert len(rang(home)) == 4

    await fleet.set("on")
    await home.advance(59)
    assert len(rang(home)) == 4
    await home.advance(1)
    assert len(rang(home)) == 5


async def test_answered_chatter_fills_neither_phones_nor_the_history(home, fleet):
    [sensor] = fleet.add(1, "smoke")
    await home.start(SMOKE)
    for _ in range(4):
        await trip(home, fleet, sensor)
        await acknowledge(home)
        await home.advance(150, step=50)
    home.told()

    for _ in range(30):
        await trip(home, fleet, sensor)
        await home.advance(20)
    await home.advance(minutes=6, step=60)

    assert home.pushes() == []
    assert [each["state"] for each in await home.history()] == ["resolved"] * 5


async def test_after_thirty_clear_minutes_it_is_a_new_alarm_on_the_old_clock(
    home, fleet
):
    [sensor] = fleet.add(1)
    leak = {"preset": "leak", "to": "alice", "escalate": {"after": "45m", "to": "bob"}}
    await home.start({"alerts": {"leak": leak}})
    await trip(home, fleet, sensor)
    await home.advance(minutes=35, step=300)

    await trip(home, fleet, sensor)

    assert rang(home)[-1] == "S0 in Kitchen is wet"
    assert [each["state"] for each in await home.history()] == ["open", "replaced"]
    assert home.happened("resolved") == []
    await home.advance(minutes=10, step=60)
    assert len(rang(home, "bob")) == 1


async def test_a_dripping_leak_escalates_on_time(home, fleet):
    [sensor] = fleet.add(1)
    await home.start({"alerts": {"leak": {"preset": "leak", **STEP}}})
    await trip(home, fleet, sensor)
    await home.advance(419, step=60)
    await trip(home, fleet, sensor)

    await home.advance(178, step=60)
    assert rang(home, "bob") == []
    await home.advance(1)
    assert len(rang(home, "bob")) == 1


@pytest.mark.parametrize(
    ("written", "escalates"),
    [({}, True), ({"until": "cleared"}, False), ({"ack": False}, False)],
)
async def test_an_alarm_outlasts_its_sirens_time_out(hass, home, written, escalates):
    panel = "alarm_control_panel.house"
    alert = {"entity_id": panel, "state": "triggered", "priority": "critical"}
    hass.states.async_set(panel, "armed_away")
    await home.start({"alerts": {"burglar": alert | STEP | written}})
    hass.states.async_set(panel, "triggered")
    await home.advance(120, step=60)

    hass.states.async_set(panel, "armed_away")
    await home.advance(minutes=9, step=60)

    assert len(rang(home, "bob")) == escalates
    assert len(home.happened("resolved")) == (not escalates)


async def test_an_alert_that_a_rule_makes_critical_waits_for_its_answer(home, fleet):
    [sensor] = fleet.add(1)
    rule = {"match": {"type": "leak"}, "priority": "critical"}
    await home.start(
        {"alerts": {"leak": {"device_class": "moisture"}}, "rules": {"r": rule}}
    )
    await trip(home, fleet, sensor)

    assert [each["state"] for each in await home.history()] == ["open"]


async def test_phones_and_the_inbox_say_quietly_that_it_is_over(home, fleet):
    [sensor] = fleet.add(1)
    await home.start({"alerts": {"leak": {"preset": "leak"}}})
    await trip(home, fleet, sensor, 2)
    await home.advance(120, step=10)

    alarm, update = home.pushes("bob")
    past = "S0 in Kitchen was wet for 2 s at 03:00"
    assert (update["message"], rings(update)) == (past, False)
    assert update["data"]["tag"] == alarm["data"]["tag"]
    assert (await home.inbox("bob"))[0]["message"] == past
    await home.press("bob", update, "Acknowledge")
    assert [each["state"] for each in await home.history()] == ["resolved"]


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize(
    "written",
    [
        {"priority": "high"},
        {"priority": "critical"},
        {"priority": "critical", "until": "cleared"},
    ],
    ids=str,
)
async def test_a_power_cut_that_took_the_router_down_is_told_late(
    hass, home, written, restart
):
    mains, name = "input_boolean.mains", {"friendly_name": "The power"}
    alert = {"entity_id": mains, "state": "off", "to": "alice", "repeat": False}
    hass.states.async_set(mains, "on", name)
    await home.start({"alerts": {"power": alert | written}})
    home.relay.fail(503)
    hass.states.async_set(mains, "off", name)
    await home.advance(minutes=90, step=600)
    hass.states.async_set(mains, "on", name)
    await home.advance(60, step=30)
    if restart:
        await home.restart()

    home.relay.recover()
    await home.advance(minutes=10, step=30)

    [late] = rang(home)
    assert "from 03:00 to 04:30" in late


async def test_what_is_below_high_is_not_told_late(home, fleet):
    [sensor] = fleet.add(1, "door")
    await home.start({"alerts": {"door": {"device_class": "door"}}})
    home.relay.fail(503)
    await trip(home, fleet, sensor, 60)
    home.relay.recover()
    await home.advance(minutes=10, step=60)

    assert home.pushes() == []


async def test_an_alarm_outlasts_an_outage_of_days(home, freezer):
    await home.start()
    home.relay.fail(503)
    await home.send("Fire", priority="critical", to="bob")
    await home.restart(down_for=3 * 86_400)
    home.relay.recover()
    await home.advance(60, step=30)

    assert rang(home, "bob") == ["Fire\n(Happened at 2027-01-04 03:00)"]


async def test_a_message_in_its_thread_that_asks_nothing_ends_no_alarm(home, freezer):
    await home.start({"rules": {"r": {"match": {"type": "fire"}, **STEP}}})
    await home.send("Fire", type="fire", priority="critical", thread="t")
    await home.send("Hm", priority="critical", thread="t", ack=False, to="alice")
    await home.advance(minutes=10)

    assert [each.partition("\n")[0] for each in rang(home, "bob")] == ["Fire"]


async def test_acknowledge_comes_before_the_callers_buttons(home):
    await home.start()
    own = [{"action": name, "title": name} for name in "ABC"]
    await home.send("Fire", priority="critical", data={"actions": own})

    android, iphone = (
        [each["title"] for each in home.pushes(phone)[0]["data"]["actions"]]
        for phone in ("bob", "alice")
    )
    assert (android, iphone) == (
        ["Acknowledge", "A", "B"],
        ["Acknowledge", "A", "B", "C"],
    )


async def test_reminders_slow_down(home, fleet):
    [sensor] = fleet.add(1)
    await home.start({"alerts": {"leak": {"preset": "leak", "to": "bob"}}})
    await fleet.set("on", sensor)
    minutes = []
    for minute in range(10, 670, 10):
        home.told()
        await home.advance(minutes=10)
        minutes += [minute] * len(rang(home, "bob"))

    assert minutes == [10, 20, 30, 60, 120, 180, 420, 660]


async def test_an_answer_to_the_past_does_not_swallow_a_return_that_waits(home, fleet):
    [sensor] = fleet.add(1, "smoke")
    await home.start(SMOKE)
    await trip(home, fleet, sensor, 5)
    await home.advance(70, step=10)
    await fleet.set("on")
    await acknowledge(home)
    home.told()

    await home.advance(50, step=10)

    [message] = rang(home)
    assert message.startswith("S0 in Kitchen detects smoke")


@pytest.mark.parametrize("until_acknowledged", [True, False])
@pytest.mark.parametrize("group", [None, Grouping()])
def test_blips_shorter_than_a_push_takes_ring_once(until_acknowledged, group):
    world = World([person("ann")], parents=AREAS)
    world.provider = lambda _: None
    options, finished = critical_options(group, until_acknowledged), 0
    for _ in range(20):
        case = incident(world, "Smoke", conduct=options)
        world.advance(0.1)
        clear(world, case)
        world.advance(0.2)
        while finished < len(world.attempts):
            world.engine.finish(world.attempts[finished][1].key, Accepted(), world.now)
            finished += 1
            world.decide()
        world.advance(2)

    def rings():
        return [d for _, d in world.attempts if d.is_telling and not d.is_quiet]

    assert len(rings()) == 1
    incident(world, "Smoke", conduct=options)
    world.advance(2 * MINUTE)
    assert len(rings()) == 2


@pytest.mark.parametrize(
    ("minutes", "back_as", "rings"), [(360, "on", 3), (5, "on", 2), (360, "off", 2)]
)
async def test_a_twice_answered_alarm_rings_when_its_sensor_is_back_after_a_long_gap(
    home, fleet, minutes, back_as, rings
):
    fleet.add(1, "smoke")
    await home.start(SMOKE | {"safety_report": False})
    await fleet.set("on")
    for _ in range(2):
        await acknowledge(home, "bob")
        await home.advance(minutes=31, step=930)

    await fleet.set("unavailable")
    await home.advance(minutes=minutes, step=3600)
    await fleet.set(back_as)

    assert sum("Kitchen detects smoke" in each for each in rang(home, "bob")) == rings


async def test_each_long_gap_in_a_sensors_data_counts_and_its_alarm_still_ends(
    home, fleet
):
    fleet.add(1, "smoke")
    await home.start(SMOKE | {"safety_report": False})
    await fleet.set("on")
    await acknowledge(home, "bob")
    await home.advance(minutes=31, step=930)

    for _ in range(3):
        await acknowledge(home, "bob")
        await fleet.set("unavailable")
        await home.advance(hours=1, step=1800)
        await fleet.set("on")
    await acknowledge(home, "bob")
    await fleet.set("off")

    assert sum("Kitchen detects smoke" in each for each in rang(home, "bob")) == 5
    [newest] = await home.history(type="smoke", limit=1)
    assert newest["state"] == "resolved"
