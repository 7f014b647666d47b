"""Each private part of Home Assistant is broken in turn, and none fails in silence."""

from homeassistant.components.alert.entity import AlertEntity
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

DOOR = "binary_sensor.door"
ALERT = {"name": "Door", "entity_id": DOOR, "repeat": 30, "notifiers": "notify_tree"}


@pytest.fixture
async def core(hass, home):
    hass.states.async_set(DOOR, "off")
    assert await async_setup_component(hass, "alert", {"alert": {"door": ALERT}})
    assert await async_setup_component(hass, "media_player", {})
    yield
    hass.states.async_set(DOOR, "off")
    await home.settle()


async def test_the_installed_core_is_as_we_know_it(home, core):
    await home.start()
    assert home.repairs() == {}


@pytest.mark.parametrize("key", ["push_channel", "live_activity_tokens"])
async def test_the_phones_data(hass, home, monkeypatch, key):
    monkeypatch.delitem(hass.data["mobile_app"], key)
    await home.start()
    assert list(home.repairs()) == ["changed_phones"]


async def test_a_phones_registration(hass, home):
    phone = home.phones["bob"]
    renamed = {k.replace("app_data", "app"): v for k, v in phone.data.items()}
    await home.start()
    hass.config_entries.async_update_entry(phone, data=renamed)
    await home.restart()
    assert list(home.repairs()) == ["changed_phones"]


@pytest.mark.parametrize("when", ["at the start", "later"])
async def test_an_alerts_attributes(hass, home, core, when):
    [alert] = hass.data[DATA_INSTANCES]["alert"].entities
    assert isinstance(alert, AlertEntity)
    if when == "later":
        await home.start()
    del alert._can_ack
    if when == "at the start":
        await home.start()
        assert list(home.repairs()) == ["changed_alert"]
    hass.states.async_set(DOOR, "on")
    await home.settle()
    assert (home.messages("bob"), list(home.repairs())) == (["Door"], ["changed_alert"])


@pytest.mark.parametrize(
    ("domain", "repair"),
    [("alert", "changed_alert"), ("media_player", "changed_volume")],
)
async def test_a_domains_entities(hass, home, core, monkeypatch, domain, repair):
    monkeypatch.delitem(hass.data[DATA_INSTANCES], domain)
    await home.start()
    assert list(home.repairs()) == [repair]


@pytest.mark.parametrize(
    "data", [{"host": "127.0.0.1"}, {"broker": "127.0.0.1", "port": 1, "protocol": "6"}]
)
async def test_the_mqtt_entry(hass, home, data):
    MockConfigEntry(domain="mqtt", data=data).add_to_hass(hass)
    await home.start()
    assert list(home.repairs()) == ["changed_mqtt"]
