"""The preset `offline`: whole devices, and safety sensors that are deleted."""

from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import CoreState
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

POWER, SWITCH, SMOKE = "sensor.power", "switch.plug", "binary_sensor.smoke"
OFFLINE = "alerts: {offline: {preset: offline, group: false}}"
DOWN = "unavailable"


@pytest.fixture
async def plug(sensors):
    device = sensors.device("Plug", "garage")
    await sensors.add(POWER, "3", name="Plug Power", entry=device)
    await sensors.add(SWITCH, "on", entry=device)
    return device


@pytest.fixture
async def alarm(sensors):
    device = sensors.device("Alarm", "hall")
    await sensors.add("sensor.signal", "80", entry=device)
    await sensors.add(SMOKE, "off", "smoke", name="Alarm", entry=device)
    return device


async def unplug(sensors):
    for entity_id in (POWER, SWITCH):
        await sensors.set(entity_id, DOWN)


async def test_device_is_offline_only_when_all_its_entities_are(
    home, sensors, plug, notification
):
    await home.start(OFFLINE)
    await sensors.set(POWER, DOWN)
    await home.advance(hours=1)
    await sensors.set(SWITCH, DOWN)
    await home.advance(minutes=29)
    assert home.messages() == []

    await home.advance(minutes=1)
    assert notification(SWITCH).conduct.offline
    await sensors.set(POWER, "4")

    assert home.messages() == [
        "Plug in Garage is offline",
        "Plug in Garage is back online",
    ]
    assert home.told() == ["alice", "alice"]


async def test_attached_helper_does_not_keep_a_device_online(
    home, sensors, plug, incidents
):
    helper = MockConfigEntry(domain="utility_meter")
    helper.add_to_hass(home.hass)
    await sensors.add("sensor.a_meter", "7", entry=plug | {"config_entry": helper})
    await home.start(OFFLINE)
    await unplug(sensors)
    await home.advance(minutes=30)
    assert incidents("offline") == [SWITCH]


async def test_excluding_any_entity_excludes_its_device(home, sensors, plug, alarm):
    await home.start(f"alerts: {{offline: {{preset: offline, exclude: {POWER}}}}}")
    coverage = home.runtime.alerts.coverage("offline")
    assert {POWER, SWITCH, SMOKE}.intersection(coverage.watched) == {SMOKE}
    assert coverage.left_out == {SWITCH: "excluded"}


async def test_device_stays_watched_when_the_entity_that_stood_for_it_goes(
    home, sensors, plug, incidents
):
    await home.start(OFFLINE)
    await sensors.delete(SWITCH)
    await home.advance(1)
    await sensors.set(POWER, DOWN)
    await home.advance(minutes=30)
    assert incidents("offline") == [POWER]


async def test_two_safety_sensors_of_a_device_are_one_incident(
    home, sensors, alarm, incidents
):
    await sensors.add("binary_sensor.co", "off", "carbon_monoxide", entry=alarm)
    await home.start(OFFLINE)
    for entity_id in ("sensor.signal", SMOKE, "binary_sensor.co"):
        await sensors.set(entity_id, DOWN)
    await home.advance(minutes=30)
    await home.advance(minutes=5)
    assert len(incidents("offline")) == 1


async def test_without_a_device_only_a_safety_sensor_is_watched(
    home, sensors, incidents
):
    await sensors.add(SMOKE, DOWN, "smoke")
    await sensors.add("sensor.sum", DOWN)
    await home.start(OFFLINE)
    await home.advance(minutes=30)
    assert incidents("offline") == [SMOKE]


async def test_nothing_is_offline_while_home_assistant_starts(
    home, sensors, plug, incidents
):
    await unplug(sensors)
    home.hass.set_state(CoreState.starting)
    await home.start("alerts: {offline: {preset: offline, for: 0}}")
    assert incidents("offline") == []
    home.hass.set_state(CoreState.running)
    home.hass.bus.async_fire(EVENT_HOMEASSISTANT_STARTED)
    await home.settle()
    assert incidents("offline") == [SWITCH]


async def test_smoke_sensor_that_its_integration_deletes_is_told_until_it_returns(
    home, sensors, alarm
):
    await home.start(OFFLINE)
    await sensors.delete(SMOKE)
    await home.advance(minutes=10)
    await home.restart(down_for=600)
    assert home.messages() == []
    await home.advance(minutes=10)
    assert home.messages() == ["Alarm in Hall was deleted, and can no longer warn you"]

    await home.advance(minutes=5, step=60)
    await sensors.add(SMOKE, "off", "smoke", name="Alarm", entry=alarm)

    assert home.messages()[1:] == ["Alarm in Hall is back online"]


async def test_deleted_sensor_is_forgotten_once_acknowledged(
    home, sensors, alarm, incidents
):
    await home.start(OFFLINE)
    await sensors.delete(SMOKE)
    await home.advance(minutes=30)
    assert incidents("offline") == [SMOKE]
    await home.press("alice", home.pushes()[0], "Acknowledge")
    await home.advance(62, step=31)
    await home.advance(1)
    assert incidents("offline") == []
    assert [record["state"] for record in await home.history()] == ["resolved"]


@pytest.mark.parametrize("how", ["rediscovered", "by a user"])
async def test_deletion_that_is_no_loss_is_not_told(home, sensors, alarm, how):
    await home.start(OFFLINE)
    if how == "by a user":
        await sensors.set(SMOKE, DOWN, restored=True)
    await sensors.delete(SMOKE)
    await home.advance(minutes=1)
    if how == "rediscovered":
        await sensors.add(SMOKE, "off", "smoke", entry=alarm)
    await home.advance(hours=1)
    assert await home.history() == []


async def test_300_devices_at_once_are_300_incidents_and_all_end_with_the_switch(
    hass, home, sensors, incidents
):
    for number in range(300):
        entry = sensors.registry.async_get_or_create(
            "sensor", "test", str(number), **sensors.device(f"Plug {number}")
        )
        hass.states.async_set(entry.entity_id, DOWN)
    await home.start("alerts: {offline: {preset: offline, digest: {daily: '09:00'}}}")
    await home.advance(minutes=30)
    assert len(incidents("offline")) == 300

    home.runtime.alerts.async_switch("offline", on=False)
    await home.settle()

    assert incidents("offline") == []
    assert len(home.happened("resolved")) == 300
