"""Two days in a home with every emergency, a heartbeat, adoption and five ways to ring."""

from pathlib import Path

from homeassistant.components.camera import Camera
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import Secrets, dump, load_yaml
import pytest

from custom_components.notify_tree.const import DOMAIN
from lab.push_predicates import rings

from .alerts.conftest import Sensors
from .answers.conftest import outside
from .answers.test_calls import Phone

__all__ = ["outside"]

ALICES_KEY = "u" * 30
NEIGHBOUR = "+15555550124"
MOTION = "binary_sensor.annex_motion"
PANEL = "alarm_control_panel.house"


class Hall(Camera):
    _attr_name = "Hall"

    async def async_camera_image(self, width=None, height=None):
        return b"\xff\xd8\xff\xe0 a picture"


@pytest.fixture
def section(tmp_path, twilio, pushover, monitor):
    """The configuration as written, but with the providers' addresses on loopback."""
    secrets = {
        "sid": twilio.account_sid,
        "twilio": twilio.auth_token,
        "pushover": pushover.token,
        "alice_key": ALICES_KEY,
        "healthchecks": monitor.url,
    }
    (tmp_path / "secrets.yaml").write_text(dump(secrets))
    written = Path(__file__).with_name("safe_household.yaml")
    section = load_yaml(written.copy_into(tmp_path), Secrets(tmp_path))[DOMAIN]
    for name, provider in (("sms", twilio), ("call", twilio), ("pushover", pushover)):
        section["channels"][name]["url"] = provider.url
    return section


@pytest.fixture
async def sensors(freezer, hass, signal, home):
    freezer.move_to("2027-01-12 20:00:00+00:00")
    assert await async_setup_component(hass, "camera", {})
    await hass.data["camera"].async_add_entities([Hall()])
    await home.add_phone("alice", "Hall tablet")
    sensors = Sensors(home)
    await sensors.add("binary_sensor.sink", "off", "moisture", "kitchen", "Sink")
    await sensors.add("binary_sensor.hall", "off", "smoke", "hall", "Hall smoke")
    await sensors.add(MOTION, "off", "motion")
    await sensors.add(PANEL, "armed_away", name="House")
    ups = {"platform": "nut", "translation_key": "ups_status"}
    await sensors.add("sensor.ups", "OL", entry=ups)
    return sensors


@pytest.fixture
async def signal(hass, signal):
    assert await async_setup_component(hass, "notify", {"notify": [signal.notifier()]})
    return signal


async def test_the_household_runs_as_written(
    sensors, home, section, outside, twilio, pushover, signal, monitor
):
    def rang():
        tokens = sorted(each["push_token"] for each in home.pushes() if rings(each))
        home.relay.clear()
        return tokens

    await home.start(section)
    assert list(home.runtime.coordinator.settings.problems) == []
    assert (await home.call("check", probe=True))["whole"]

    # A leak wakes Alice, then Bob, then the neighbour, until she answers in Pushover.
    await sensors.set("binary_sensor.sink", "on")
    [emergency] = pushover.emergencies
    assert (rang(), emergency.form["user"]) == (["alice"], ALICES_KEY)
    await home.advance(minutes=2, step=60)
    assert rang() == ["bob"]
    assert "Sink in Kitchen is wet" in signal.accepted()[0].json["message"]
    await home.advance(minutes=8, step=60)
    assert "Sink in Kitchen is wet" in twilio.accepted(NEIGHBOUR)[0].form["Body"]
    pushover.emergencies[-1].acknowledged = True
    await home.advance(30, step=10)
    assert (await home.history(type="leak"))[0]["acknowledged_by"] == "alice"
    await sensors.set("binary_sensor.sink", "off")
    await home.advance(minutes=1)
    rang()

    # Smoke and a burglar are for everybody who lives here. Disarming is an answer.
    await sensors.set("binary_sensor.hall", "on", "off")
    assert rang() == ["alice", "bob", "carol"]
    await home.call("acknowledge", user="bob", id=(await home.history())[0]["id"])
    await home.advance(minutes=1)
    rang()
    await sensors.set(PANEL, "triggered")
    assert "image" in home.pushes("alice")[0]["data"]
    assert rang() == ["alice", "bob", "carol"]
    await sensors.set(PANEL, "disarmed")
    assert (await home.history(type="burglar"))[0]["state"] == "resolved"
    await home.advance(minutes=1)
    rang()

    await sensors.set("sensor.ups", "OB DISCHRG")
    await home.advance(30)
    assert rang() == ["alice", "bob", "carol"]
    await sensors.set("sensor.ups", "OL")
    rang()

    # An old automation's push is adopted.
    await home.call("notify.mobile_app_bob", message="Washer done")
    assert (await home.inbox("bob"))[0]["message"] == "Washer done"
    rang()

    # Oma is called at ten, in German, and needs help.
    await home.advance(hours=13, step=1800)
    await home.advance(minutes=50, step=60)
    [call] = twilio.calls
    assert "drücke" in call.spoken[0].lower()
    await Phone(home, outside, twilio).press(call, "2")
    assert rang() == ["alice", "bob"]

    assert len(monitor.accepted()) > 30
    assert (await home.call("check"))["whole"]
    assert home.repairs() == {}
