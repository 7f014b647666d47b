"""What an edit of an alert does to the incidents that it has."""

import pytest

SINK, BRIDGE = "binary_sensor.sink", "binary_sensor.bridge"
DAILY = {"digest": {"daily": "09:00"}}


def alerts(**keys):
    bridge = {"entity_id": BRIDGE, "to": "carol"}
    return {"alerts": {"sink": {"entity_id": SINK} | keys, "bridge": bridge}}


@pytest.fixture(autouse=True)
async def wet(sensors):
    await sensors.add(SINK, "on", "moisture", name="Sink")
    await sensors.add(BRIDGE, "off")


async def test_held_incident_follows_its_new_priority_and_audience(home):
    await home.start(alerts(to="bob", **DAILY))
    await home.reload(alerts(to="alice", priority="critical", repeat=False))
    assert home.told() == ["alice"]
    await home.advance(hours=22)
    assert home.told() == []


async def test_incident_is_told_once_it_is_no_longer_suppressed(home, sensors):
    await sensors.set(SINK, "off")
    await sensors.set(BRIDGE, "on")
    await home.start(alerts(to="bob", suppressed_by="bridge"))
    await sensors.set(SINK, "on")
    assert home.told() == ["carol"]
    await home.reload(alerts(to="bob", **{"for": "1h"}))
    assert home.told() == ["bob"]


async def test_held_incident_outlasts_a_restart_and_an_edit_of_its_words(home):
    await home.start(alerts(to="bob", **DAILY))
    await home.restart()
    await home.reload(alerts(to="bob", name="Water", **DAILY))
    assert len(await home.history()) == 1


async def test_incident_that_was_told_does_not_ring_again(home):
    await home.start(alerts(to="bob"))
    assert home.told() == ["bob"]
    await home.reload(alerts(to=["bob", "alice"]))
    assert home.told() == []


async def test_300_held_incidents_follow_an_edit(hass, home, incidents):
    for number in range(300):
        hass.states.async_set(f"cover.door_{number}", "open")
    doors = {"domain": "cover", "state": "open", "group": True}
    await home.start({"alerts": {"doors": doors | {"to": "bob"} | DAILY}})
    await home.reload({"alerts": {"doors": doors | {"to": "alice"}}})
    await home.advance(hours=22)
    assert home.told() == ["alice"]
    assert len(incidents("doors")) == 300


async def test_new_name_does_not_end_an_alarm_that_awaits_its_answer(home, sensors):
    keys = {"preset": "leak", "to": "alice", "escalate": {"after": "2m", "to": "bob"}}
    await home.start(alerts(**keys))
    await home.reload(alerts(name="Water", **keys))
    await sensors.set(SINK, "off")
    await home.advance(minutes=3)
    assert home.told() == ["alice", "bob"]
