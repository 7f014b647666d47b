"""The YAML of the documentation, run as it is written."""

from pathlib import Path
import re

from homeassistant.components.camera import Camera
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import parse_yaml
from pytest_homeassistant_custom_component.common import (
    async_mock_service,
    setup_test_component_platform,
)

from lab.waiting import async_wait_for

DOCS = Path(__file__).parents[2] / "docs"


def block(page, heading):
    section = (DOCS / page).read_text().split(f"# {heading}\n")[1]
    return parse_yaml(re.search(r"```yaml\n(.*?)```", section, re.DOTALL)[1])


async def cook(home, heading):
    config = block("recipes.md", heading)
    await home.start(config.pop("notify_tree"))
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


async def test_device_offline(home, sensors):
    await sensors.add("binary_sensor.a", "off", "smoke", "hall", "Alarm")
    await cook(home, "A device that goes offline")
    await sensors.set("binary_sensor.a", "unavailable")
    await home.advance(minutes=30)
    assert home.messages() == ["Alarm in Hall is unavailable"]
    assert home.told() == ["alice"]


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

    [push] = home.pushes()
    assert (push["push_token"], push["message"]) == ("bob", "Someone is at the door")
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
