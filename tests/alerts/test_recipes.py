"""The YAML of the documentation, run as it is written."""

from homeassistant.components.camera import Camera
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import (
    async_mock_service,
    setup_test_component_platform,
)

from lab.waiting import async_wait_for
from tests.answers.conftest import PUBLIC_URL
from tests.answers.test_links import links_in
from tests.blueprints.test_monitors import beat
from tests.manual import FENCE, ROOT, SECRET, copy_blueprints, parse, repointed
from tests.ui.conftest import refreshed

DOCS = ROOT / "docs"


def blocks(page, heading=None):
    text = (DOCS / page).read_text()
    section = text.split(f"# {heading}\n")[1] if heading else text
    return [parse(found[2]) for found in FENCE.finditer(section)]


def block(page, heading):
    return blocks(page, heading)[0]


@pytest.fixture
def cook(home, request):
    """Set up a recipe with nothing added, and with its servers on loopback."""

    async def set_up(heading):
        config = repointed(block("recipes.md", heading), request)
        await copy_blueprints(home.hass)
        section = config.pop("notify_tree", None)
        for domain in config.keys() - {"automation", "script"}:
            assert await async_setup_component(home.hass, domain, config)
        await home.start(section)
        for domain in config.keys() & {"automation", "script"}:
            assert await async_setup_component(home.hass, domain, config)
        await home.settle()
        assert not home.repairs()

    return set_up


@pytest.fixture
async def leak(home, sensors, cook):
    """Return the first push of the leak recipe."""
    await sensors.add("valve.mains", "open")
    await sensors.add("binary_sensor.sink", "off", "moisture")
    await cook("A leak")
    await sensors.set("binary_sensor.sink", "on")
    [push] = home.pushes()
    assert home.told() == ["alice"]
    return push


async def test_leak_goes_on_until_someone_answers(home, sensors, leak):
    await home.advance(minutes=2)
    assert home.told() == ["bob"]
    await sensors.set("binary_sensor.sink", "off")
    await home.advance(minutes=2)
    home.told()
    await home.advance(minutes=10, step=60)
    assert home.pushes("bob")[-1]["data"]["channel"] == "alarm_stream"
    assert set(home.told()) == {"alice", "bob"}


async def test_leak_is_shut_off_from_the_phone(home, sensors, leak):
    closings = async_mock_service(home.hass, "valve", "close_valve")
    await sensors.set("binary_sensor.sink", "unavailable")
    await home.press("alice", leak, "Shut the water")
    await async_wait_for(lambda: closings)
    assert closings[0].data["entity_id"] == ["valve.mains"]


async def test_leak_is_passed_on(home, leak, heard):
    await home.press("alice", leak, "I can't go")
    [message] = heard()
    assert message.startswith("Alice answered: I can't go\n")
    assert "is wet. The stopcock is behind" in message


async def test_smoke(home, sensors, cook, twilio):
    await sensors.add("binary_sensor.co", "on", "carbon_monoxide", "hall", "Alarm")
    await cook("Smoke")
    assert home.messages() == ["Alarm in Hall detects carbon monoxide"] * 3
    assert placed(twilio) == []
    await home.advance(minutes=3)
    [call] = placed(twilio)
    assert call["To"] == "+15555550123"
    assert 'language="de' in call["Twiml"]


def placed(twilio):
    """Return the forms of the SMS and calls that Twilio was asked for."""
    return [each.form for each in twilio.accepted() if "To" in each.form]


async def test_burglar(home, sensors, cook, twilio):
    await sensors.add("alarm_control_panel.house", "armed_away")
    await cook("A burglar")
    await sensors.set("alarm_control_panel.house", "triggered")
    assert (home.told(), placed(twilio)) == (["alice", "bob", "carol"], [])
    await home.advance(minutes=5)
    assert "Do not go in" in placed(twilio)[0]["Body"]


async def test_power_cut(home, sensors, cook, heard, monitor):
    await sensors.add("binary_sensor.mains", "off", "power")
    await cook("A power cut")
    await home.advance(30)
    assert heard() == ["The power is off"]
    await home.advance(minutes=5, step=60)
    assert monitor.requests


@pytest.mark.parametrize("needs_help", [False, True])
async def test_check_in(home, sensors, cook, needs_help):
    await sensors.add("binary_sensor.annex_motion")
    await sensors.add("binary_sensor.annex_kettle")
    await cook("A check-in")
    await home.advance(hours=22, step=3600)
    [question] = home.pushes()
    assert home.told() == ["carol"]
    if needs_help:
        await home.press("carol", question, "I need help")
    else:
        await home.advance(minutes=10, step=60)
    assert home.pushes("bob")[0]["data"]["channel"] == "alarm_stream"
    assert {"alice", "bob"} <= set(home.told())


async def test_holiday(home, sensors, cook, twilio, heard):
    await sensors.add("binary_sensor.sink", "off", "moisture", name="Sink")
    await cook("A holiday")
    await home.send("Bins", type="chore.bins")
    await home.call("script.leave_for_two_weeks")
    await refreshed(home)
    await home.send("Plants", type="chore.plants")
    assert heard() == ["Bins"]
    await sensors.set("binary_sensor.sink", "on")
    assert "Sink is wet" in placed(twilio)[0]["Body"]


@pytest.mark.parametrize("is_bob_home", [True, False])
async def test_washer(home, sensors, cook, heard, is_bob_home):
    await sensors.add("binary_sensor.washer_running", "on")
    await sensors.add("binary_sensor.washer_door")
    await cook("A washer")
    await sensors.set("person.bob", "home" if is_bob_home else "not_home")
    await sensors.set("binary_sensor.washer_running", "off")
    await home.advance(minutes=3)
    if not is_bob_home:
        assert home.told() == []
        await sensors.set("person.bob", "home")
    assert heard() == ["The washing is done"]
    for _ in range(2):
        await home.advance(hours=1, step=600)
        [reminder] = heard()
        assert "The washing is done" in reminder
    await sensors.set("binary_sensor.washer_door", "on")
    await home.advance(hours=3, step=600)
    assert heard() == ["clear_notification"]
    assert set(home.told()) == {"bob"}


async def test_rota(home, sensors, cook):
    await sensors.add("binary_sensor.sink", "off", "moisture")
    await cook("A rota")
    await home.call(
        "input_select.select_option", entity_id="input_select.on_duty", option="bob"
    )
    await sensors.set("binary_sensor.sink", "on")
    assert home.told() == ["bob"]
    await home.advance(minutes=5)
    assert home.told() == ["alice", "bob", "carol"]


async def test_rota_that_names_nobody(home, sensors, cook):
    await sensors.add("binary_sensor.sink", "off", "moisture")
    await cook("A rota")
    await sensors.set("input_select.on_duty", "unknown")
    await sensors.set("binary_sensor.sink", "on")
    assert set(home.told()) == {"alice", "bob", "carol"}


@pytest.fixture
async def signal_action(hass, request):
    """Set up the recipe's `notify:` before the phones do, as that is read only once."""
    config = repointed(block("recipes.md", "Signal"), request)
    assert await async_setup_component(hass, "notify", config)


async def test_signal(signal, signal_action, home, cook):
    await async_process_ha_core_config(home.hass, {"external_url": PUBLIC_URL})
    await cook("Signal")
    await home.send("Water", to="bob", ack=True)
    [sent] = signal.accepted()
    assert (sent.to, home.told()) == ("+15555550102", ["bob"])
    assert list(links_in(sent.json["message"])) == ["Acknowledge"]


async def test_monitor(freezer, home, cook, hass_client_no_auth):
    await cook("A monitor")
    client = await hass_client_no_auth()
    for body in (beat(0, "Down", important=True), beat(0, "Down"), beat(1, "Up")):
        await client.post(f"/api/webhook/{SECRET}", json=body)
        await home.advance(minutes=1, step=10)
    assert home.messages() == home.messages("alice") == ["Down", "Up"]

    for monitor in range(2, 22):
        await client.post(f"/api/webhook/{SECRET}", json=beat(0, monitor=monitor))
    await home.advance(minutes=1, step=10)
    assert len(home.messages()) == 3


async def test_door_left_open(home, sensors, cook, heard):
    await sensors.add("binary_sensor.back", "on", "door", name="Back door")
    await sensors.add("cover.garage", "open", "garage", name="Garage")
    await sensors.add("binary_sensor.low", "off", "window", "kitchen")
    await cook("Doors and windows")
    await home.advance(minutes=10)
    assert sorted(heard()) == ["Back door is open", "Garage is open"]
    await sensors.set("cover.garage", "closed")
    assert heard() == ["Garage is closed"]
    await home.advance(minutes=5)
    assert heard()[0].startswith("Back door has been open for 15 min")


async def test_window_at_night(home, sensors, cook, heard):
    await sensors.add("binary_sensor.low", "on", "window", "kitchen", "Kitchen window")
    await sensors.add("binary_sensor.high", "on", "window", "bedroom")
    await sensors.add("binary_sensor.back", "off", "door")
    await cook("Doors and windows")
    assert heard() == []
    await home.advance(hours=10, seconds=5)
    assert heard() == ["Kitchen window is open, and it is bedtime"]


async def test_garage_closed_from_the_phone(home, sensors, cook):
    closings = async_mock_service(home.hass, "cover", "close_cover")
    await sensors.add("cover.garage", "open", "garage")
    await cook("A garage that you close from the phone")
    await home.advance(minutes=10)
    await home.press("bob", home.pushes("bob")[0], "Close it")
    await async_wait_for(lambda: closings)
    assert closings[0].data["entity_id"] == ["cover.garage"]


async def test_batteries(home, sensors, cook, heard):
    await sensors.add("sensor.a", "9", "battery", name="Clock", unit_of_measurement="%")
    await sensors.add("binary_sensor.b", "on", "battery", name="Remote battery")
    await sensors.add("sensor.c", "3", "battery", name="Scales")
    await cook("Batteries")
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
    await home.start(block("noise.md", "Suppression")["notify_tree"])
    await sensors.set("light.lamp", "unavailable")
    await home.advance(minutes=32, step=60)
    [message] = home.messages()
    assert "Lamp in Hall is offline" in message
    assert home.told() == ["alice"]


async def test_freezer(home, sensors, cook, heard):
    await sensors.add("sensor.freezer", "20", name="Freezer", unit_of_measurement="°F")
    await cook("A freezer")
    await home.advance(minutes=30)
    assert heard() == ["Freezer is at 20 °F"]


async def test_backup(home, sensors):
    await sensors.add("sensor.last_backup", "2027-01-12T03:00:00+00:00", name="Backup")
    await sensors.add("sensor.cellar_humidity", "60")
    await home.start(block("alerts.md", "Alerts")["notify_tree"])
    await home.advance(hours=17)
    assert home.messages() == ["Backup is 26 h old"]


async def test_the_readmes_leak_alarm(home, sensors):
    await sensors.add("binary_sensor.sink", "on", "moisture")
    await home.start(blocks("../README.md")[1]["notify_tree"])
    assert (home.told(), home.repairs()) == (["alice"], {})
    await home.advance(minutes=2)
    assert home.told() == ["bob"]


async def test_automation_acknowledges_by_thread(home, sensors):
    await sensors.add("binary_sensor.garage_door", "on")
    await home.start("alerts: {garage: {entity_id: binary_sensor.garage_door}}")
    step = block("alerts.md", "How an incident ends")
    await home.call(step["action"], **step["data"])
    assert len(home.happened("acknowledged")) == 1


class FrontDoor(Camera):
    _attr_name = "Front door"

    async def async_camera_image(self, width=None, height=None):
        return b"\xff\xd8\xff a visitor"


async def test_camera(home, sensors, cook, hass_client_no_auth):
    setup_test_component_platform(home.hass, "camera", [FrontDoor()])
    assert await async_setup_component(
        home.hass, "camera", {"camera": {"platform": "test"}}
    )
    await sensors.add("binary_sensor.doorbell")
    await cook("A camera")
    await sensors.set("person.bob", "home")

    await sensors.set("binary_sensor.doorbell", "on")

    # Android would fetch the picture before it rings, so the picture follows quietly.
    [ring, push] = home.pushes()
    assert (ring["push_token"], ring["message"]) == ("bob", "Someone is at the door")
    assert "image" not in ring["data"]
    response = await (await hass_client_no_auth()).get(push["data"]["image"])
    assert await response.read() == b"\xff\xd8\xff a visitor"


async def test_asking_before_acting(home):
    closings = async_mock_service(home.hass, "cover", "close_cover")
    await home.start()
    steps = block("answers.md", "Answers and escalation")
    config = {"script": {"garage": {"sequence": steps}}}
    assert await async_setup_component(home.hass, "script", config)
    await home.hass.services.async_call("script", "garage")
    [request] = await home.relay.async_wait(to="bob")
    assert closings == []

    await home.press("bob", request.json, "Close it")

    await async_wait_for(lambda: closings)
    assert closings[0].data["entity_id"] == ["cover.garage"]


async def test_core_alert_notifies_through_notify_tree(home, sensors, heard):
    await sensors.add("binary_sensor.garage_door")
    await home.start()
    config = block("coming-from.md", "Home Assistant's `alert`")
    assert await async_setup_component(home.hass, "alert", config)

    await sensors.set("binary_sensor.garage_door", "on")
    await home.advance(minutes=30)
    await sensors.set("binary_sensor.garage_door", "off")

    assert heard() == ["The garage is open"] * 2 + ["The garage is closed"]
