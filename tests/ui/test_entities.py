"""Entities show what is going on, and come and go with what they stand for."""

from homeassistant.const import EVENT_HOMEASSISTANT_STARTED, EVENT_STATE_CHANGED
from homeassistant.core import CoreState
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import device_registry as dr, entity_registry as er
import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.notify_tree.runtime import DATA_YAML

from .conftest import refreshed

pytestmark = pytest.mark.usefixtures("freezer")

SIREN = {"type": "action", "sequence": [{"event": "siren"}]}
CONFIG = {
    "channels": {"siren": SIREN},
    "contacts": {"neighbour": {"phone": "+15555550123"}},
    "alerts": {"leak": {"entity_id": "binary_sensor.leak"}},
    "rules": {"chores": {"match": {"type": "chore"}}},
}
ALWAYS = {
    "binary_sensor.notify_tree_holiday",
    "binary_sensor.notify_tree_safety",
    "binary_sensor.notify_tree_channel_push",
    "notify.notify_tree",
    "sensor.notify_tree_open_incidents",
    "sensor.notify_tree_queue",
    *(f"notify.notify_tree_{name}" for name in ("alice", "bob", "carol")),
    *(f"sensor.notify_tree_{name}_unread" for name in ("alice", "bob", "carol")),
}
CONFIGURED = {
    "binary_sensor.notify_tree_alert_leak",
    "binary_sensor.notify_tree_channel_siren",
    "notify.notify_tree_neighbour",
    "sensor.notify_tree_neighbour_unread",
    "switch.notify_tree_alert_leak",
    "switch.notify_tree_rule_chores",
}


def registered(home):
    registry = er.async_get(home.hass)
    entries = er.async_entries_for_config_entry(registry, home.entry.entry_id)
    return {each.entity_id for each in entries}


def state(home, entity_id):
    return home.hass.states.get(entity_id).state


async def test_entities_come_and_go_with_their_configuration(hass, home):
    await home.start()
    assert registered(home) == ALWAYS
    await home.reload(CONFIG)
    await refreshed(home)
    assert registered(home) == ALWAYS | CONFIGURED
    [device] = dr.async_entries_for_config_entry(
        dr.async_get(hass), home.entry.entry_id
    )
    enabled = er.async_entries_for_device(er.async_get(hass), device.id)
    assert len(enabled) == len(ALWAYS | CONFIGURED) - 1
    assert hass.states.get("sensor.notify_tree_neighbour_unread") is None
    await home.reload({})
    await refreshed(home)
    assert registered(home) == ALWAYS
    assert not any(map(hass.states.get, CONFIGURED))


async def test_entities_follow_a_person_who_is_added_renamed_and_removed(
    hass, home, hass_ws_client
):
    await home.start()
    await home.add_person("Dave")
    await refreshed(home)
    assert state(home, "sensor.notify_tree_dave_unread") == "0"

    await home.reload({"people": {"dave": {"name": "David"}}})
    await refreshed(home)
    assert hass.states.get("notify.notify_tree_dave").name == "Notify Tree David"

    await home.reload({})
    client = await hass_ws_client()
    await client.send_json_auto_id({"type": "person/delete", "person_id": "dave"})
    assert (await client.receive_json())["success"]
    await refreshed(home)
    assert registered(home) == ALWAYS


async def test_an_entry_with_a_typo_keeps_its_entity_until_it_is_removed(hass, home):
    await home.start(CONFIG)
    hass.data[DATA_YAML] = {"channels": {"siren": SIREN | {"enabld": True}}}
    await home.restart()
    assert registered(home) == ALWAYS | {"binary_sensor.notify_tree_channel_siren"}
    assert state(home, "binary_sensor.notify_tree_channel_siren") == "unavailable"
    await home.reload({})
    await refreshed(home)
    assert registered(home) == ALWAYS


async def test_a_misspelt_section_costs_none_of_its_entities(hass, home):
    await home.start({"rules": CONFIG["rules"]})
    hass.data[DATA_YAML] = {"ruels": CONFIG["rules"]}
    await home.restart()
    assert "switch.notify_tree_rule_chores" in registered(home)


async def test_nothing_is_removed_before_home_assistant_has_started(hass, home):
    await home.start(CONFIG)
    hass.set_state(CoreState.starting)
    hass.data[DATA_YAML] = None
    await home.restart()
    assert registered(home) == ALWAYS | CONFIGURED
    hass.set_state(CoreState.running)
    hass.bus.async_fire(EVENT_HOMEASSISTANT_STARTED)
    await refreshed(home)
    assert registered(home) == ALWAYS


async def test_an_entity_that_the_user_disabled_or_renamed_is_respected(hass, home):
    await home.start()
    registry = er.async_get(hass)
    by_user = er.RegistryEntryDisabler.USER
    registry.async_update_entity("sensor.notify_tree_bob_unread", disabled_by=by_user)
    registry.async_update_entity(
        "sensor.notify_tree_carol_unread", new_entity_id="sensor.c"
    )
    await home.send("Hello")
    await refreshed(home)
    assert hass.states.get("sensor.notify_tree_bob_unread") is None
    assert state(home, "sensor.c") == "1"


async def test_notify_entities_tell_the_home_or_one_person(home):
    await home.start()
    await home.call("notify.send_message", entity_id="notify.notify_tree", message="Hi")
    assert home.told() == ["alice", "bob", "carol"]
    bob = {"entity_id": "notify.notify_tree_bob"}
    await home.call("notify.send_message", **bob, message="command_dnd!", title="Café")
    assert [(p["push_token"], p["title"]) for p in home.pushes()] == [("bob", "Café")]
    with pytest.raises(ServiceValidationError, match="256 KiB"):
        await home.call("notify.send_message", **bob, message="x" * 300_000)


async def test_a_channel_that_sends_to_our_own_entity_does_not_loop(home):
    echo = {"type": "notify", "entity_id": "notify.notify_tree"}
    await home.start({"channels": {"echo": echo}})
    await home.send("Once")
    await refreshed(home)
    assert len(await home.history()) == 1
    assert state(home, "binary_sensor.notify_tree_channel_echo") == "on"


async def test_the_queue_and_the_channel_show_an_outage_but_no_text(hass, home, relay):
    await home.start()
    relay.fail(503)
    await home.send("The safe's code is 4711")
    await refreshed(home)
    assert state(home, "sensor.notify_tree_queue") == "3"
    push = hass.states.get("binary_sensor.notify_tree_channel_push")
    assert push.state == "on"
    assert "503" in push.attributes["last_error"]
    assert "safe" not in str([each.attributes for each in hass.states.async_all()])
    relay.recover()
    await home.advance(20, step=5)
    await refreshed(home)
    assert state(home, "sensor.notify_tree_queue") == "0"
    assert state(home, "binary_sensor.notify_tree_channel_push") == "off"


async def test_a_burst_is_one_change_of_the_unread_count(hass, home):
    await home.start()
    changes = async_capture_events(hass, EVENT_STATE_CHANGED)
    for number in range(5):
        await home.send(f"Message {number}", to="bob")
    await refreshed(home)
    await home.call("mark_read", user="bob")
    await refreshed(home)
    assert [
        event.data["new_state"].state
        for event in changes
        if event.data["entity_id"] == "sensor.notify_tree_bob_unread"
    ] == ["5", "0"]


async def test_an_incident_is_open_until_resolved_and_a_question_until_answered(
    hass, home
):
    hass.states.async_set("binary_sensor.leak", "off")
    await home.start(CONFIG)
    hass.states.async_set("binary_sensor.leak", "on")
    await home.send("Just so you know")
    question = await home.send("Anyone?", ack=True)
    await refreshed(home)
    alert = hass.states.get("binary_sensor.notify_tree_alert_leak")
    assert (alert.state, alert.attributes["entities"]) == ("on", ["binary_sensor.leak"])
    assert state(home, "sensor.notify_tree_open_incidents") == "2"

    await home.call("acknowledge", id=question)
    await refreshed(home)
    assert state(home, "sensor.notify_tree_open_incidents") == "1"
    hass.states.async_set("binary_sensor.leak", "off")
    await refreshed(home)
    assert state(home, "binary_sensor.notify_tree_alert_leak") == "off"
    assert state(home, "sensor.notify_tree_open_incidents") == "0"


async def test_switches_silence_a_rule_and_an_alert_across_a_restart(hass, home):
    switches = ["switch.notify_tree_rule_chores", "switch.notify_tree_alert_leak"]
    hass.states.async_set("binary_sensor.leak", "off")
    await home.start(CONFIG)
    await home.call("switch.turn_off", entity_id=switches)
    assert [state(home, each) for each in switches] == ["off", "off"]
    await home.restart()
    assert [state(home, each) for each in switches] == ["off", "off"]
    hass.states.async_set("binary_sensor.leak", "on")
    await home.send("Bins", type="chore")
    assert home.told() == []

    await home.call("switch.turn_on", entity_id=switches)
    await home.send("Bins", type="chore")
    await refreshed(home)
    assert len(home.messages("bob")) == 2


async def test_a_rule_that_yaml_disables_has_no_working_switch(home):
    await home.start({"rules": {"chores": {"enabled": False}}})
    assert state(home, "switch.notify_tree_rule_chores") == "unavailable"


async def test_a_site_has_a_sensor_that_outlasts_a_typo_in_the_cluster(hass, home):
    sensor = "binary_sensor.notify_tree_site_cabin"
    cluster = {
        "site": "house",
        "key": "a long key that both sites share",
        "hear": "cabin",
    }
    await home.start({"cluster": cluster})
    assert state(home, sensor) == "off"
    hass.data[DATA_YAML] = {"cluster": cluster | {"takeover_after": "soon"}}
    await home.restart()
    assert state(home, sensor) == "unavailable"
    await home.reload({})
    await refreshed(home)
    assert registered(home) == ALWAYS
