"""From a problem to its all-clear."""

from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import CoreState, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.setup import async_setup_component
import pytest

from custom_components.notify_tree.alerts import SIGNAL_ALERTS
from custom_components.notify_tree.engine import Notification
from custom_components.notify_tree.engine.sending import queue_overflow

DOOR = "binary_sensor.door"
OPEN, CLOSED, CLEARED = "Door is open", "Door is closed", "clear_notification"


def door(**keys):
    return {"alerts": {"door": {"entity_id": DOOR, **keys}}}


@pytest.fixture(autouse=True)
async def closed_door(sensors):
    await sensors.add(DOOR, "off", "door", name="Door")


async def states(home):
    return [record["state"] for record in await home.history()]


async def finish_starting(home):
    home.hass.set_state(CoreState.running)
    home.hass.bus.async_fire(EVENT_HOMEASSISTANT_STARTED)
    await home.settle()


async def test_one_line_is_a_whole_leak_alarm(home, sensors, heard):
    await sensors.add("binary_sensor.leak", "off", "moisture", "kitchen", "Sink")
    await home.start("alerts: {leak: {device_class: moisture, priority: critical}}")

    await sensors.set("binary_sensor.leak", "unavailable", "on")
    [push] = home.pushes("bob")
    assert (push["title"], heard()) == ("Leak", ["Sink in Kitchen is wet"])
    [record] = await home.history()
    assert (record["type"], record["source"]) == ("leak", "binary_sensor.leak")
    assert record["priority"] == "critical"

    await home.advance(minutes=9, seconds=59)
    assert heard() == []
    await home.advance(1)
    assert len(heard()) == 1

    await home.press("bob", push, "Acknowledge")
    heard()
    await home.advance(minutes=29)
    await sensors.set("binary_sensor.leak", "off")
    assert heard() == ["Sink in Kitchen is dry"]
    assert await states(home) == ["resolved"]


async def test_door_already_open_at_start_is_raised_once(home, sensors, heard):
    await sensors.set(DOOR, "on")
    await home.start(door())
    await home.restart()
    await home.reload(door(priority="high"))
    await home.advance(hours=2)
    await home.restart()
    assert heard() == [OPEN]


async def test_acknowledged_incident_outlasts_missing_data_and_a_restart(
    home, sensors, heard
):
    await home.start(door(repeat="5m"))
    await sensors.set(DOOR, "on")
    await home.call("acknowledge", thread=f"door:{DOOR}", user="alice")
    heard()

    await sensors.set(DOOR, "unavailable", "on", "unknown", "on")
    await home.restart(down_for=600)
    await home.advance(minutes=20)

    assert heard() == []
    assert await states(home) == ["acknowledged"]


async def test_number_that_goes_missing_and_returns_is_one_notification(
    home, sensors, heard
):
    await home.start("alerts: {cold: {entity_id: sensor.outside, below: -1}}")
    await sensors.set("sensor.outside", "-50", "unavailable", "-50", "nan", "", "-49")
    assert heard() == ["sensor.outside is at -50"]


async def test_sensor_with_no_area_or_name_is_named_by_its_id(home, sensors, heard):
    await home.start("alerts: {bare: {entity_id: binary_sensor.bare}}")
    await sensors.set("binary_sensor.bare", "off", "unavailable", "on")
    assert heard() == ["binary_sensor.bare is on"]


async def test_incident_that_resolves_while_snoozed_is_new_the_next_time(home, sensors):
    await home.start(door(repeat="5m"))
    await sensors.set(DOOR, "on")
    await home.call("snooze", thread=f"door:{DOOR}", duration="1h", user="bob")
    await sensors.set(DOOR, "off")
    await home.advance(hours=2)
    home.told()

    await sensors.set(DOOR, "on")

    assert home.messages("bob") == [OPEN]
    newer, older = await home.history()
    assert (newer["state"], older["state"]) == ("open", "resolved")
    assert newer["id"] != older["id"]


async def test_for_starts_again_when_the_problem_pauses(home, sensors, heard):
    await home.start(door(**{"for": "10m"}))
    await sensors.set(DOOR, "on")
    await home.advance(minutes=9)
    await sensors.set(DOOR, "off", "on")
    await home.advance(minutes=9)
    await sensors.set(DOOR, "on", battery=50)
    assert heard() == []
    await home.advance(minutes=1)
    assert heard() == [OPEN]


async def test_for_keeps_its_clock_over_a_restart_and_a_reload(home, sensors, heard):
    await home.start(door(**{"for": "10m"}))
    await sensors.set(DOOR, "on")
    await home.advance(minutes=3)
    await home.restart(down_for=180)
    await home.reload(door(**{"for": "10m", "title": "Shut it"}))
    await home.advance(minutes=3, seconds=59)
    assert heard() == []
    await home.advance(1)
    assert heard() == [OPEN]


async def test_for_that_runs_out_without_data_waits_for_the_data(home, sensors, heard):
    await home.start(door(**{"for": "10m"}))
    await sensors.set(DOOR, "on", "unavailable")
    await home.advance(minutes=15)
    assert heard() == []
    await sensors.set(DOOR, "on")
    assert heard() == [OPEN]


async def test_clear_for_makes_one_incident_of_a_flapping_sensor(home, sensors, heard):
    await home.start(door(clear_for="2m"))
    for _ in range(3):
        await sensors.set(DOOR, "on", "off")
        await home.advance(90)
    await home.restart()
    assert heard() == [OPEN]
    await home.advance(30)
    assert heard() == [CLOSED]


async def test_reminders_step_through_a_list_and_end_with_the_problem(
    home, sensors, heard
):
    await home.start(door(repeat=["1m", "3m"]))
    await sensors.set(DOOR, "on")
    counts = [len(heard())]
    for _ in range(7):
        await home.advance(minutes=1)
        counts.append(len(heard()))
    assert counts == [1, 1, 0, 0, 1, 0, 0, 1]
    await sensors.set(DOOR, "off")
    await home.advance(minutes=10)
    assert heard() == [CLOSED]


async def test_critical_alert_can_go_without_reminders(home, sensors, heard):
    await home.start(door(priority="critical", repeat=False))
    await sensors.set(DOOR, "on")
    await home.advance(hours=1)
    assert heard() == [OPEN]


async def test_done_message_false_only_clears_the_phones(home, sensors, heard):
    await home.start(door(done_message=False))
    await sensors.set(DOOR, "on", "off")
    assert heard() == [OPEN, CLEARED]


async def test_incident_resolved_by_hand_stays_quiet_until_it_happens_again(
    home, sensors, heard
):
    await home.start(door(repeat="1m"))
    await sensors.set(DOOR, "on")
    await home.call("resolve", thread=f"door:{DOOR}")
    await home.restart(down_for=7200)
    await sensors.set(DOOR, "off")
    assert heard() == [OPEN, CLEARED]
    await sensors.set(DOOR, "on")
    assert heard() == [OPEN]


async def test_door_closed_while_down_gets_its_all_clear_and_no_overdue_reminder(
    home, sensors, heard
):
    await home.start(door(repeat="5m"))
    await sensors.set(DOOR, "on", "unavailable")
    await home.restart(down_for=3600)
    await home.advance(30)
    await sensors.set(DOOR, "off")
    await home.advance(minutes=2)
    assert heard() == [OPEN, CLOSED]


async def test_overdue_reminder_waits_only_until_the_state_is_known(
    home, sensors, heard
):
    await home.start(door(repeat="5m"))
    await sensors.set(DOOR, "on", "unavailable")
    heard()
    await home.restart(down_for=3600)
    await home.advance(30)
    assert heard() == []
    await sensors.set(DOOR, "on")
    assert len(heard()) == 1


async def test_off_for_a_moment_while_starting_is_no_all_clear(home, sensors, heard):
    await home.start(door())
    await sensors.set(DOOR, "on")
    home.hass.set_state(CoreState.starting)
    await home.restart()
    await sensors.set(DOOR, "off", "on")
    await finish_starting(home)
    assert heard() == [OPEN]


@pytest.mark.parametrize("slow", [False, True])
async def test_all_clear_follows_the_start_but_never_an_overdue_step(
    home, sensors, heard, slow
):
    await home.start(door(repeat="5m"))
    await sensors.set(DOOR, "on", "unavailable")
    home.hass.set_state(CoreState.starting)
    await home.restart(down_for=3600)
    await sensors.set(DOOR, "off")
    if slow:
        await home.advance(70, step=5)
    await finish_starting(home)
    assert heard() == [OPEN, CLOSED]


async def test_offline_alert_ignores_the_start_and_then_tells(home, sensors, heard):
    await sensors.set(DOOR, "unavailable")
    home.hass.set_state(CoreState.starting)
    await home.start(door(state="unavailable"))
    assert heard() == []
    await finish_starting(home)
    await sensors.set(DOOR, "unknown")
    assert heard() == ["Door is unavailable"]
    await sensors.set(DOOR, "on")
    assert heard() == ["Door is available again"]


async def test_switch_ends_incidents_quietly_and_is_remembered(home, sensors, heard):
    await home.start(door())
    await sensors.set(DOOR, "on")
    alerts, changes = home.runtime.alerts, []
    note = callback(lambda: changes.append(alerts.incidents("door")))
    async_dispatcher_connect(home.hass, SIGNAL_ALERTS, note)
    assert alerts.incidents("door") == [DOOR]

    alerts.async_switch("door", on=False)
    await home.settle()
    await home.restart()
    await sensors.set(DOOR, "off", "on")
    assert changes[-1] == []
    assert heard() == [OPEN, CLEARED]
    assert not home.runtime.alerts.is_enabled("door")
    assert not home.repairs()

    home.runtime.alerts.async_switch("door", on=True)
    await home.settle()
    assert heard() == [OPEN]


async def test_alert_that_is_deleted_ends_with_no_all_clear(home, sensors, heard):
    await home.start(door(repeat="1m"))
    await sensors.set(DOOR, "on")
    await home.reload({})
    await home.advance(minutes=5)
    assert heard() == [OPEN, CLEARED]
    assert await states(home) == ["resolved"]


async def test_typo_at_start_leaves_the_incident_open(home, sensors, heard):
    await home.start(door())
    await sensors.set(DOOR, "on")
    home.hass.data["notify_tree"] = door(repaet="1m")
    await home.restart()
    await home.reload(door())
    await sensors.set(DOOR, "off")
    assert heard() == [OPEN, CLOSED]


async def test_incident_refused_by_a_full_queue_is_raised_later(
    home, sensors, heard, monkeypatch
):
    await home.start(door())
    with monkeypatch.context() as patch:
        patch.setattr(queue_overflow, "MAX_WAITING", 0)
        await sensors.set(DOOR, "on")
    assert heard() == []
    await home.advance(minutes=1)
    assert heard() == [OPEN]


async def test_fields_reach_the_notification(home, sensors):
    fields = {"type": "security", "to": "Bob", "via": "push", "ack": True}
    await home.start(door(**fields, url="/doors", data={"color": "red"}))
    await sensors.set(DOOR, "on")
    [push] = home.pushes()
    assert push["push_token"] == "bob"
    assert push["data"]["color"] == "red"
    assert push["data"]["actions"][0]["title"] == "Acknowledge"
    [record] = await home.history()
    assert (record["type"], record["url"]) == ("security", "/doors")
    assert record["payload"]["entity_id"] == DOOR


async def test_what_our_own_channel_switches_on_raises_only_if_it_stays_on(
    home, sensors
):
    lamp = "input_boolean.lamp"
    config = {"input_boolean": {"lamp": None}}
    assert await async_setup_component(home.hass, "input_boolean", config)
    toggle = {"action": "input_boolean.toggle", "target": {"entity_id": lamp}}
    alerts = {"alerts": {"lamp": {"entity_id": lamp}}}
    flash = {"type": "action", "sequence": [toggle, toggle]}
    await home.start(alerts | {"channels": {"flash": flash}})
    await home.send("Dinner")
    await home.advance(minutes=2)
    assert len(await home.history()) == 1

    await home.reload(alerts | {"channels": {"flash": flash | {"sequence": [toggle]}}})
    await home.send("Dinner")
    await home.advance(59)
    assert await home.history(type="lamp") == []
    await home.advance(1)
    assert len(await home.history(type="lamp")) == 1


async def test_alert_on_an_entity_that_its_own_raising_changes_is_raised_once(
    home, sensors, heard
):
    """A listener of the engine writes states while the raising is still under way."""
    await home.start(door(**{"for": "1m"}))
    await sensors.set(DOOR, "on")

    def write_state(decisions):
        if any(isinstance(each, Notification) for each in decisions):
            home.hass.states.async_set(DOOR, "on", {"raised": len(home.events)})

    home.runtime.coordinator.async_listen(write_state)
    await home.advance(minutes=2, step=30)
    assert heard() == [OPEN]
    assert len(await home.history()) == 1
