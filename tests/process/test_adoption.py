"""A home's existing automations, adopted with no edit, in a real Home Assistant."""

import json

import pytest

from lab.house import PHONES
from lab.waiting import wait_for, wait_for_count

from .conftest import watched_house

BOB = "notify.mobile_app_bob_s_pixel"
ALICE = "notify.mobile_app_alice_s_iphone"
DATA = {"ttl": 0, "priority": "high", "actions": [{"action": "OPEN", "title": "Open"}]}
PUSH = {"title": "<b>Door</b>", "data": DATA}
BLUEPRINT = """
blueprint:
  name: A phone, by its device
  domain: automation
  input: {phone: {selector: {device: {integration: mobile_app}}}}
triggers: {trigger: event, event_type: go}
actions:
  - domain: mobile_app
    type: notify
    device_id: !input phone
    message: By a blueprint
    data: {tag: door}
"""
CORES_ERROR = "ERROR (MainThread) [homeassistant.components.mobile_app.notify]"
CHANNELS = {
    "by_action": {"type": "notify", "action": BOB, "at": "area:flat"},
    "by_group": {"type": "notify", "action": "notify.adults", "at": "area:flat"},
}


def automation(name, trigger, action, **fields):
    return {
        "alias": name,
        "triggers": trigger,
        "actions": {"action": action, "data": fields},
    }


def existing(house):
    """Return what the home had before Notify Tree."""
    registry = json.loads((house.folder / ".storage/core.device_registry").read_text())
    [phone] = [
        d["id"] for d in registry["data"]["devices"] if d["name"] == PHONES["bob"]
    ]
    blueprint = house.folder / "blueprints/automation/phone.yaml"
    blueprint.parent.mkdir(parents=True)
    blueprint.write_text(BLUEPRINT)
    go = {"trigger": "event", "event_type": "go"}
    pressed = {
        "trigger": "event",
        "event_type": "mobile_app_notification_action",
        "event_data": {"action": "OPEN"},
    }
    members = [{"action": each.removeprefix("notify.")} for each in (ALICE, BOB)]
    wrapped = {"action": BOB, "data": PUSH | {"message": "{{ text }}"}}
    return {
        "notify": [{"platform": "group", "name": "adults", "services": members}],
        "script": {
            "tell": {"sequence": [wrapped]},
            "ask": {
                "sequence": [
                    {"action": BOB, "data": PUSH | {"message": "Open?"}},
                    {"wait_for_trigger": [pressed]},
                    {"action": BOB, "data": {"message": "Opened"}},
                ]
            },
        },
        "automation": [
            automation("Direct", go, BOB, message="Directly", **PUSH),
            automation("Group", go, "notify.adults", message="By a group", **PUSH),
            automation("Wrapper", go, "script.tell", text="By a script"),
            {
                "alias": "Blueprint",
                "use_blueprint": {"path": "phone.yaml", "input": {"phone": phone}},
            },
            automation(
                "Garage",
                {
                    "trigger": "state",
                    "entity_id": "binary_sensor.garage_door",
                    "to": "on",
                },
                "notify.adults",
                message="The garage is open",
            ),
        ],
    }


@pytest.fixture(scope="module")
def running_house(tmp_path_factory):
    with watched_house(tmp_path_factory) as house:
        house.boot({"channels": CHANNELS}, **existing(house))
        yield house


@pytest.fixture
def house(running_house):
    """The module's house, with adoption on and nothing received."""
    running_house.relay.recover()
    switch(running_house, on=True)
    running_house.relay.clear()
    return running_house


def switch(house, *, on):
    return house.owner.command("notify_tree/set_adoption", on=on)


def go(house):
    house.owner.command("fire_event", event_type="go")


def arrived(house, count):
    """Return all that the relay has accepted, in a fixed order, and forget it."""
    house.relay.wait(count)
    house.wait_until_idle()
    pushes = sorted(house.pushes(), key=lambda p: (p["message"], p["push_token"]))
    house.relay.clear()
    return pushes


def is_adopted(house, action, token):
    """Return whether a call, which must arrive once, is in the history."""
    before = len(house.history(type="adopted", limit=100))
    house.owner.call(action, message="Hello")
    assert [push["push_token"] for push in arrived(house, 1)] == [token]
    return len(house.history(type="adopted", limit=100)) > before


def test_every_kind_of_call_arrives_as_before_even_after_an_outage_and_a_kill(house):
    switch(house, on=False)
    go(house)
    by_core = arrived(house, 5)
    counted = switch(house, on=True)["senders"]
    assert {each["name"]: each["count"] for each in counted} == {
        "Blueprint": 1,
        "Direct": 1,
        "Group": 2,
        "Wrapper": 1,
    }
    before = len(house.history(limit=100))

    go(house)
    assert arrived(house, 5) == by_core
    types = sorted(each["type"] for each in house.history(limit=5))
    assert types == ["blueprint", "direct", "group", "group", "wrapper"]

    house.relay.fail(503)
    go(house)
    wait_for_count(lambda: house.history(limit=100), before + 10, "the pushes")
    wait_for(lambda: house.owner.query("notify_tree.status")["stored"], "the disk")
    entries = house.folder / ".storage/core.config_entries"
    wait_for(lambda: '"adopt_phones":true' in entries.read_text(), "the option")
    house.kill()
    house.relay.recover()
    house.start()

    assert arrived(house, 5) == by_core
    assert is_adopted(house, BOB, "bob")


def test_a_person_mutes_an_automation_from_their_inbox(house):
    door, bob = house.sensors["binary_sensor.garage_door"], house.users["bob"]
    door.set(True)
    assert len(arrived(house, 2)) == 2
    entry = bob.command("notify_tree/inbox")["notifications"][0]
    assert (entry["message"], entry["type"]) == ("The garage is open", "garage")

    bob.command("notify_tree/save_settings", muted_types=[entry["type"]])
    door.set(False)
    door.set(True)

    wait_for_count(lambda: house.history(type="garage"), 4, "both pushes")
    assert [push["push_token"] for push in arrived(house, 1)] == ["alice"]


def test_a_script_that_waits_for_its_own_button_gets_the_press(house):
    house.owner.call("script.turn_on", entity_id="script.ask")
    [question] = arrived(house, 1)
    wait_for(
        lambda: "wait" in house.state("script.ask")["attributes"]["last_action"],
        "the script to wait",
    )

    house.phones["bob"].press_button(question, "Open")

    assert [push["message"] for push in arrived(house, 1)] == ["Opened"]
    assert [each["message"] for each in house.history(type="ask")] == [
        "Opened",
        "Open?",
    ]


def test_commands_and_live_activities_are_as_they_are_without_us(house):
    activity = {"tag": "washer", "push_token": "activity", "expires_at": 2**32}
    calls = [
        (BOB, "command_dnd", {"command": "off"}),
        (BOB, "TTS", {"tts_text": "Hello"}),
        (BOB, "clear_notification", {"tag": "door"}),
        (BOB, "20 min", {"tag": "washer", "live_update": True}),
        (ALICE, "20 min", {"tag": "washer", "live_update": True}),
        (ALICE, "clear_notification", {"tag": "washer"}),
    ]

    def sent(*, on):
        switch(house, on=on)
        house.phones["alice"].webhook("live_activity_token", activity)
        for action, message, data in calls:
            house.owner.call(action, message=message, data=data)
        return arrived(house, len(calls))

    before, by_core = house.history(limit=1), sent(on=False)
    assert sum(push.get("live_activity_token") == "activity" for push in by_core) == 2
    assert sent(on=True) == by_core
    assert house.history(limit=1) == before


def test_a_channel_that_calls_a_phone_or_a_group_does_not_loop(house):
    before = len(house.history(limit=100))

    house.send(message="Ours", via=list(CHANNELS))

    tokens = [push["push_token"] for push in arrived(house, 3)]
    assert tokens == ["alice", "bob", "bob"]
    assert len(house.history(limit=100)) == before + 1


def test_a_phone_that_is_added_renamed_or_registered_again_is_adopted(house):
    carol, url = house.users["carol"], house.relay.push_url
    phone = carol.add_phone("Tablet", url, token="tablet")
    assert is_adopted(house, "notify.mobile_app_tablet", "tablet")

    device = {"app_version": "2", "manufacturer": "Google", "model": "Pixel"}
    app = {"push_url": url, "push_token": "tablet"}
    phone.webhook(
        "update_registration", device | {"device_name": "Slate", "app_data": app}
    )
    assert is_adopted(house, "notify.mobile_app_slate", "tablet")

    carol.add_phone(PHONES["carol"], url, token="again")
    assert is_adopted(house, "notify.mobile_app_carol_s_pixel", "again")
    assert house.repairs() == []


def test_off_disabled_and_removed_each_give_core_its_actions_back(house):
    def is_cores():
        """Return whether core's own notifier is what meets the relay's refusal."""
        before = house.log.count(CORES_ERROR)
        house.relay.fail(503, times=1)
        house.owner.call(BOB, message="Refused")
        return wait_for(lambda: house.log.count(CORES_ERROR) > before, "core's error")

    entry_id = house.entry_id()
    switch(house, on=False)
    assert is_cores()

    switch(house, on=True)
    house.owner.command("config_entries/disable", entry_id=entry_id, disabled_by="user")
    assert is_cores()

    house.owner.command("config_entries/disable", entry_id=entry_id, disabled_by=None)
    house.relay.clear()
    assert is_adopted(house, BOB, "bob")
    house.owner.rest("DELETE", f"/api/config/config_entries/entry/{entry_id}")
    assert is_cores()
