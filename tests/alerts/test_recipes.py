"""The YAML of the documentation, run as it is written."""

from pathlib import Path
import re

from homeassistant.components.camera import Camera
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import parse_yaml
import pytest
from pytest_homeassistant_custom_component.common import (
    async_mock_service,
    setup_test_component_platform,
)

from lab.waiting import async_wait_for
from tests.ui.conftest import refreshed

DOCS = Path(__file__).parents[2] / "docs"


def blocks(page, heading=None):
    text = (DOCS / page).read_text()
    section = text.split(f"# {heading}\n")[1] if heading else text
    return list(map(parse_yaml, re.findall(r"```yaml\n(.*?)```", section, re.DOTALL)))


def block(page, heading):
    return blocks(page, heading)[0]


async def cook(home, heading, **given):
    config = block("recipes.md", heading)
    await home.start((config.pop("notify_tree") or {}) | given)
    for domain in config:
        assert await async_setup_component(home.hass, domain, config)
    await home.settle()
    assert not home.repairs()


async def test_leak(home, sensors):
    closings = async_mock_service(home.hass, "valve", "close_valve")
    await sensors.add("binary_sensor.sink", "off", "moisture")
    await cook(home, "A water leak")
    await sensors.set("binary_sensor.sink", "on")
    assert (home.told(), closings) == (["alice"], [])
    await home.advance(minutes=2)
    assert (home.told(), len(closings)) == (["bob"], 1)


def neighbour(twilio):
    contacts = {"neighbour": {"phone": "+15555550123"}}
    return {"channels": {"sms": twilio.channel()}, "contacts": contacts}


async def test_burglar(home, sensors, twilio):
    await sensors.add("alarm_control_panel.house", "armed_away")
    await cook(home, "A burglar", **neighbour(twilio))
    await sensors.set("alarm_control_panel.house", "triggered")
    assert home.told() == ["alice", "bob", "carol"]
    await home.advance(minutes=5)
    assert "Do not go in" in twilio.accepted()[0].form["Body"]


async def test_power_cut(home, sensors, heard):
    await sensors.add("binary_sensor.mains", "off", "power")
    await cook(home, "A power cut")
    await home.advance(30)
    assert heard() == ["The power is off"]


async def test_check_in(home, sensors):
    await sensors.add("binary_sensor.annex_motion")
    await sensors.add("binary_sensor.annex_kettle")
    await cook(home, "A daily check-in")
    await home.advance(hours=22, step=3600)
    assert home.told() == ["carol"]
    await home.advance(minutes=10, step=60)
    assert {"alice", "bob"} <= set(home.told())


async def test_holiday(home, sensors, twilio, heard):
    await sensors.add("binary_sensor.sink", "off", "moisture", name="Sink")
    leak = {"leak": {"preset": "leak", "to": "alice"}}
    await cook(home, "A holiday", alerts=leak, **neighbour(twilio))
    await home.send("Bins", type="chore.bins")
    await home.call("script.leave_for_two_weeks")
    await refreshed(home)
    await home.send("Plants", type="chore.plants")
    assert heard() == ["Bins"]
    await sensors.set("binary_sensor.sink", "on")
    assert "Sink is wet" in twilio.accepted()[0].form["Body"]


async def test_answer_that_escalates(home, sensors, heard):
    await sensors.add("binary_sensor.sink", "on", "moisture")
    await home.start(block("alerts.md", "Answers that escalate")["notify_tree"])
    await home.press("alice", home.pushes("alice")[0], "I can't go")
    [message] = heard()
    assert message.startswith("Alice answered: I can't go\nThe stopcock is behind")


async def test_door_left_open(home, sensors, heard):
    await sensors.add("binary_sensor.back", "on", "door", name="Back door")
    await sensors.add("cover.garage", "open", "garage", name="Garage")
    await cook(home, "A door left open")
    await home.advance(minutes=10)
    assert sorted(heard()) == ["Back door is open", "Garage is open"]
    await sensors.set("cover.garage", "closed")
    assert heard() == ["Garage is closed"]
    await home.advance(minutes=5)
    assert heard()[0].startswith("Back door has been open for 15 min")


async def test_window_at_night(home, sensors, heard):
    await sensors.add("binary_sensor.low", "on", "window", "kitchen", "Kitchen window")
    await sensors.add("binary_sensor.high", "on", "window", "bedroom")
    await cook(home, "A window open at night")
    assert heard() == []
    await home.advance(hours=10, seconds=5)
    assert heard() == ["Kitchen window is open, and it is bedtime"]


async def test_smoke(home, sensors):
    await sensors.add("binary_sensor.co", "on", "carbon_monoxide", "hall", "Alarm")
    await cook(home, "Smoke, gas and carbon monoxide")
    assert home.messages() == ["Alarm in Hall detects carbon monoxide"] * 3


async def test_garage_closed_from_the_phone(home, sensors):
    closings = async_mock_service(home.hass, "cover", "close_cover")
    await sensors.add("cover.garage", "open", "garage")
    await cook(home, "A garage that you close from the phone")
    await home.advance(minutes=10)
    await home.press("bob", home.pushes("bob")[0], "Close it")
    await async_wait_for(lambda: closings)
    assert closings[0].data["entity_id"] == ["cover.garage"]


async def test_batteries(home, sensors, heard):
    await sensors.add("sensor.a", "9", "battery", name="Clock", unit_of_measurement="%")
    await sensors.add("binary_sensor.b", "on", "battery", name="Remote battery")
    await sensors.add("sensor.c", "3", "battery", name="Scales")
    await cook(home, "Low batteries")
    await sensors.set("sensor.c", "100")
    assert heard() == []
    await home.advance(hours=21)
    [digest] = heard()
    assert "Clock is at 9%" in digest
    assert "Remote battery is low" in digest
    assert "Scales" not in digest
    assert home.told() == ["alice", "bob"]


async def test_device_offline(home, sensors):
    await sensors.add("binary_sensor.zigbee_bridge", "on", "connectivity")
    await sensors.add("light.lamp", "on", entry=sensors.device("Lamp", "hall"))
    await cook(home, "A device that goes offline")
    await sensors.set("light.lamp", "unavailable")
    await home.advance(minutes=32, step=60)
    [message] = home.messages()
    assert "Lamp in Hall is offline" in message
    assert home.told() == ["alice"]


async def test_freezer(home, sensors, heard):
    await sensors.add("sensor.freezer", "20", name="Freezer", unit_of_measurement="°F")
    await cook(home, "A freezer that thaws")
    await home.advance(minutes=30)
    assert heard() == ["Freezer is at 20 °F"]


async def test_backup(home, sensors):
    await sensors.add("sensor.last_backup", "2027-01-12T03:00:00+00:00", name="Backup")
    await cook(home, "A backup that did not run")
    await home.advance(hours=17)
    assert home.messages() == ["Backup is 26 h old"]


@pytest.mark.parametrize(
    ("page", "index"), [("../README.md", 1), ("alerts.md", 0)], ids=["readme", "manual"]
)
async def test_the_one_line_leak_alarm(home, sensors, page, index):
    await sensors.add("binary_sensor.sink", "on", "moisture")
    await sensors.add("sensor.clock", "90", "battery")
    await sensors.add("sensor.cellar_humidity", "60")
    await home.start(blocks(page)[index]["notify_tree"])
    assert (home.told(), home.repairs()) == (["alice"], {})
    await home.advance(minutes=2)
    assert home.told() == ["bob"]


async def test_automation_acknowledges_by_thread(home, sensors):
    await sensors.add("binary_sensor.garage_door", "on")
    await home.start("alerts: {garage: {entity_id: binary_sensor.garage_door}}")
    step = block("alerts.md", "What it says")
    await home.call(step["action"], **step["data"])
    assert len(home.happened("acknowledged")) == 1


async def test_answer_shuts_the_water(home, sensors):
    closings = async_mock_service(home.hass, "valve", "close_valve")
    await sensors.add("valve.mains", "open")
    await sensors.add("binary_sensor.sink", "on", "moisture")
    await home.start(block("alerts.md", "Answers that act")["notify_tree"])
    await sensors.set("binary_sensor.sink", "unavailable")
    await home.press("bob", home.pushes("bob")[0], "Shut the water")
    await async_wait_for(lambda: closings)
    assert closings[0].data["entity_id"] == ["valve.mains"]


class FrontDoor(Camera):
    _attr_name = "Front door"

    async def async_camera_image(self, width=None, height=None):
        return b"\xff\xd8\xff a visitor"


async def test_doorbell(home, sensors, hass_client_no_auth):
    setup_test_component_platform(home.hass, "camera", [FrontDoor()])
    assert await async_setup_component(
        home.hass, "camera", {"camera": {"platform": "test"}}
    )
    await sensors.add("binary_sensor.doorbell")
    await cook(home, "A doorbell with a picture")
    await sensors.set("person.bob", "home")

    await sensors.set("binary_sensor.doorbell", "on")

    # Android would fetch the picture before it rings, so the picture follows quietly.
    [ring, push] = home.pushes()
    assert (ring["push_token"], ring["message"]) == ("bob", "Someone is at the door")
    assert "image" not in ring["data"]
    response = await (await hass_client_no_auth()).get(push["data"]["image"])
    assert await response.read() == b"\xff\xd8\xff a visitor"


async def test_approval(home):
    openings = async_mock_service(home.hass, "cover", "open_cover")
    await cook(home, "Asking for approval")
    await home.hass.services.async_call("script", "ask_about_the_gate")
    [request] = await home.relay.async_wait(to="bob")
    assert openings == []

    await home.press("bob", request.json, "Open the gate")

    await async_wait_for(lambda: openings)
    assert openings[0].data["entity_id"] == ["cover.gate"]


async def test_core_alert_notifies_through_notify_tree(home, sensors, heard):
    await sensors.add("binary_sensor.garage_door")
    await home.start()
    config = block("alerts.md", "Home Assistant's own `alert`")
    assert await async_setup_component(home.hass, "alert", config)

    await sensors.set("binary_sensor.garage_door", "on")
    await home.advance(minutes=30)
    await sensors.set("binary_sensor.garage_door", "off")

    assert heard() == ["The garage is open"] * 2 + ["The garage is closed"]
