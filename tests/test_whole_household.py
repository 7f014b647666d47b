"""A bad day and night in a home that uses calls, speakers, presets and answers."""

from pathlib import Path

from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import device_registry as dr, entity_registry as er
from homeassistant.util import dt as dt_util
from homeassistant.util.yaml import Secrets, dump, load_yaml
import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.notify_tree.const import DOMAIN
from lab.push_predicates import rings

from .answers.conftest import PUBLIC_URL, Outside
from .channels.speakers import Player, Voice, add

# Each entity's device class, area and first state.
ENTITIES = {
    "binary_sensor.boiler": ("moisture", "utility_room", "off"),
    "binary_sensor.smoke": ("smoke", "kitchen", "off"),
    "binary_sensor.zigbee_bridge": ("connectivity", "hall", "on"),
    "sensor.lock_battery": ("battery", "hall", "80"),
    "sensor.last_backup": ("timestamp", "hall", "2027-01-04T03:00:00+00:00"),
    "switch.plug": (None, "hall", "on"),
    "cover.garage": ("garage", "garage", "closed"),
}


def furnish(hass):
    for entity_id, (device_class, area, state) in ENTITIES.items():
        domain, name = entity_id.split(".")
        device = dr.async_get(hass).async_get_or_create(
            config_entry_id="phone-alice", identifiers={("test", name)}, name=name
        )
        dr.async_get(hass).async_update_device(device.id, area_id=area)
        er.async_get(hass).async_get_or_create(
            domain,
            "test",
            name,
            suggested_object_id=name,
            device_id=device.id,
            original_device_class=device_class,
        )
        attributes = {"device_class": device_class, "friendly_name": name}
        if device_class == "battery":
            attributes["unit_of_measurement"] = "%"
        hass.states.async_set(entity_id, state, attributes)


@pytest.fixture
def section(tmp_path, twilio):
    """The configuration as written, but with Twilio's address on loopback."""
    secrets = {"sid": twilio.account_sid, "twilio": twilio.auth_token}
    (tmp_path / "secrets.yaml").write_text(dump(secrets))
    written = Path(__file__).with_name("whole_household.yaml")
    section = load_yaml(written.copy_into(tmp_path), Secrets(tmp_path))[DOMAIN]
    for name in ("sms", "call"):
        section["channels"][name]["url"] = twilio.url
    return section


async def test_the_whole_household(
    freezer, hass, home, twilio, section, hass_client_no_auth
):
    async def become(entity_id, state):
        hass.states.async_set(entity_id, state, hass.states.get(entity_id).attributes)
        await home.settle()

    def rang():
        """Return whose phones rang since this was last asked."""
        names = sorted(push["push_token"] for push in home.pushes() if rings(push))
        home.told()
        return names

    freezer.move_to("2027-01-04 03:10:00+00:00")
    await async_process_ha_core_config(
        hass, {"external_url": PUBLIC_URL, "internal_url": "http://127.0.0.1:1"}
    )
    furnish(hass)
    await add(hass, Voice())
    bedroom = await add(hass, Player("bedroom"))
    closings = async_mock_service(hass, "cover", "close_cover")
    await home.start(section)
    assert (list(home.runtime.coordinator.settings.problems), rang()) == ([], [])

    # A leak that nobody hears ends in a call to Oma, who answers with a key.
    await become("binary_sensor.boiler", "on")
    assert rang() == ["alice"]
    await home.advance(minutes=2)
    assert (rang(), twilio.calls) == (["bob"], [])
    await home.advance(minutes=3)
    [call] = twilio.calls
    assert call.form["To"] == "+15555550123"
    assert call.script.find(".//Say").get("language") == "de-DE"
    await Outside(home, hass_client_no_auth).request("POST", **call.press("1"))
    [leak] = await home.history()
    assert (leak["acknowledged_by"], leak["acknowledged_via"]) == ("oma", "call")
    await become("binary_sensor.boiler", "off")
    assert (len(twilio.requests), bedroom.heard) == (1, [])
    rang()

    # Smoke is for everyone who lives here, and is spoken.
    await become("binary_sensor.smoke", "on")
    assert rang() == ["alice", "bob", "carol"]
    assert (len(twilio.calls), len(bedroom.heard)) == (1, 1)
    await home.call("acknowledge", user="carol", id=(await home.history())[0]["id"])
    await become("binary_sensor.smoke", "off")
    await home.advance(60, step=10)
    rang()

    # The garage is closed from a push.
    await become("cover.garage", "open")
    await home.advance(minutes=10)
    await home.press("bob", home.pushes("bob")[-1], "Close it")
    assert [each.data["entity_id"] for each in closings] == [["cover.garage"]]
    await become("cover.garage", "closed")
    rang()

    # The bridge explains its devices, until it is back without them.
    await become("binary_sensor.zigbee_bridge", "off")
    await become("switch.plug", "unavailable")
    await home.advance(minutes=40, step=300)
    assert rang() == ["alice", "bob"]
    await become("binary_sensor.zigbee_bridge", "on")
    rang()
    await home.advance(60, step=30)
    assert rang() == ["alice"]

    # A low battery waits for the morning, and a missed backup for 26 hours.
    await become("sensor.lock_battery", "9")
    assert home.pushes() == []
    await home.advance(hours=9 - dt_util.now().hour)
    assert home.told() == ["alice", "bob"]
    await home.advance(hours=19)
    assert rang() == []
    await home.advance(hours=1)
    assert rang() == ["alice"]
    assert (await home.history())[0]["source"] == "sensor.last_backup"
    assert (len(twilio.requests), len(bedroom.heard), home.repairs()) == (1, 2, {})
