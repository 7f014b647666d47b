"""Pushes, to real registrations of the companion app."""

import pytest

from custom_components.notify_tree.channels.text_limits import WORD_JOINER
from custom_components.notify_tree.ha_internals import mobile_app
from lab.push_predicates import LONGEST_TTL

from .helpers import body, delivery, with_channels

LOCAL_ONLY = {"push_websocket_channel": True}


async def connect_for_local_push(home, hass_ws_client, person, token):
    refresh = await home.hass.auth.async_create_refresh_token(
        home.users[person], "https://app.example"
    )
    access = home.hass.auth.async_create_access_token(refresh)
    socket = await hass_ws_client(home.hass, access)
    await socket.send_json_auto_id(
        {
            "type": "mobile_app/push_notification_channel",
            "webhook_id": f"webhook-{token}",
        }
    )
    assert (await socket.receive_json(timeout=30))["success"]
    return socket


@pytest.mark.parametrize("person", ["alice", "bob"])
async def test_our_relay_request_equals_cores(home, relay, person):
    await home.start()
    await home.send("Water", title="Leak", priority="high", to=person, data={"a": [1]})
    [push] = home.pushes()

    fields = {key: push[key] for key in ("message", "title", "data")}
    await home.call(f"notify.mobile_app_{person}", **fields)

    ours, cores = relay.accepted()
    assert (ours.path, ours.json) == (cores.path, cores.json)
    assert dict(ours.headers) == dict(cores.headers)
    assert (await delivery(home, "push", person))["state"] == "sent"


async def test_each_priority_has_its_platforms_options(home):
    await home.start()
    for priority in ("low", "normal", "high", "critical"):
        await home.send("Water", priority=priority)

    android = [push["data"] for push in home.pushes("bob")]
    ios = [push["data"].get("push", {}) for push in home.pushes("alice")]
    assert [(each.get("priority"), each.get("ttl")) for each in android] == [
        (None, None),
        (None, None),
        ("high", LONGEST_TTL),
        ("high", LONGEST_TTL),
    ]
    assert android[3]["channel"] == "alarm_stream"
    assert [each.get("interruption-level") for each in ios] == [
        "passive",
        None,
        "time-sensitive",
        "critical",
    ]
    assert ios[3]["sound"] == {"name": "default", "critical": 1, "volume": 1.0}


async def test_callers_data_is_intact_and_wins(home):
    await home.start()
    own_button = {"action": "URI", "title": "Camera", "uri": "/cameras"}
    data = {"channel": "Leaks", "ttl": 5, "push": {"badge": 3}, "actions": [own_button]}

    await home.send("Water", priority="high", answers=["A", "B", "C"], data=data)

    [android], [ios] = home.pushes("bob"), home.pushes("alice")
    assert (android["data"]["channel"], android["data"]["ttl"]) == ("Leaks", 5)
    assert android["data"]["actions"][0] == own_button
    assert [each["title"] for each in android["data"]["actions"]] == [
        "Camera",
        "A",
        "B",
    ]
    assert ios["data"]["push"]["badge"] == 3
    assert ios["data"]["push"]["interruption-level"] == "time-sensitive"


@pytest.mark.parametrize(
    ("data", "name", "volume"),
    [
        ({"channel": "Leaks", "importance": "low", "priority": "normal"}, "default", 1),
        ({"sound": "siren.caf"}, "siren.caf", 1),
        ({"push": {"sound": "siren.caf"}}, "siren.caf", 1),
        (
            {"push": {"sound": {"name": "a.caf", "critical": 0, "volume": "0.5"}}},
            "a.caf",
            0.5,
        ),
        ({"push": {"sound": {"name": "none", "volume": 0}}}, "default", 1),
        ({"push": {"interruption-level": "passive"}, "alert_once": True}, "default", 1),
        ({"push": "loud", "presentation_options": ["badge"]}, "default", 1),
        ({"push": {"sound": {"name": ""}}, "channel": "", "ttl": None}, "default", 1),
    ],
)
async def test_data_chooses_a_criticals_sound_and_cannot_hush_it(
    home, data, name, volume
):
    await home.start()

    await home.send("Water", priority="critical", data=data)

    android, ios = (home.pushes(who)[0]["data"] for who in ("bob", "alice"))
    assert ios["push"] == {
        "interruption-level": "critical",
        "sound": {"name": name, "critical": 1, "volume": volume},
    }
    ringing = {
        "channel": "alarm_stream",
        "importance": "high",
        "priority": "high",
        "ttl": LONGEST_TTL,
    }
    assert android.items() >= ringing.items()
    assert not {"alert_once", "presentation_options", "sound"} & {*ios, *android}


async def test_critical_live_activity_still_rings(home, relay):
    app = {"push_url": relay.push_url, "push_token": "dave"}
    await home.add_person("Dave")
    await home.add_phone(
        "dave", ios=True, app_data=app | {"start_live_activity_token": "start"}
    )
    await home.start()

    data = {"live_update": True}
    await home.send("Water", to="dave", thread="leak", priority="critical", data=data)

    alarm, activity = home.pushes()
    assert alarm["data"]["push"]["sound"]["critical"] == 1
    assert "live_activity_token" not in alarm
    assert activity["live_activity_token"] == "start"


@pytest.mark.parametrize("done_message", ["Closed", False])
async def test_end_of_an_alert_keeps_the_callers_tag(home, hass, done_message):
    data = {"tag": "gate_open", "persistent": True, "live_update": True}
    alert = {
        "entity_id": "binary_sensor.gate",
        "data": data,
        "done_message": done_message,
    }
    await home.start({"alerts": {"gate": alert}})
    for state in ("on", "off"):
        hass.states.async_set("binary_sensor.gate", state)
        await home.settle()

    alarm, end = home.pushes("bob")
    assert alarm["data"]["tag"] == end["data"]["tag"] == "gate_open"
    assert end["message"] == (done_message or "clear_notification")
    assert end["data"].get("live_update", False) is bool(done_message)
    assert "persistent" not in end["data"]


async def test_answer_updates_the_push_with_the_callers_tag(home):
    await home.start()
    await home.send("Gate", ack=True, data={"tag": "gate_open"})

    await home.press("carol", home.pushes("carol")[0], "Acknowledge")

    assert [push["data"]["tag"] for push in home.pushes()] == ["gate_open"] * 6


async def test_each_site_has_its_own_tag_for_a_thread(mosquitto, home):
    broker = {"host": mosquitto.host, "port": mosquitto.port}
    await home.start({"mqtt": broker, "cluster": {"site": "house", "key": "secret"}})
    await home.send("Water", thread="leak", to="bob")
    await home.reload({"mqtt": broker, "cluster": {"site": "cabin", "key": "secret"}})
    await home.send("Water", thread="leak", to="bob")

    await home.call(
        "notify.notify_tree",
        message="clear_notification",
        target="bob",
        data={"tag": "leak"},
    )

    assert [(push["message"], push["data"]["tag"]) for push in home.pushes()] == [
        ("Water", "house/leak"),
        ("Water", "cabin/leak"),
        ("clear_notification", "cabin/leak"),
        ("clear_notification", "leak"),
    ]


async def test_thread_is_the_tag_and_url_the_tap(home):
    await home.start()
    thread = "washing machine " * 8 + "cycle"
    for text in ("Running", "Done"):
        await home.send(text, thread=thread, url="/lovelace/laundry")

    android, ios = ([p["data"] for p in home.pushes(who)] for who in ("bob", "alice"))
    assert [each["tag"] for each in android] == [thread, thread]
    assert ios[0]["tag"] == ios[1]["tag"]
    assert len(ios[0]["tag"]) <= 64
    assert android[0]["clickAction"] == ios[0]["url"] == "/lovelace/laundry"


async def test_similar_criticals_both_reach_every_phone(home):
    await home.add_phone("bob", "tablet")
    await home.start()
    texts = ["Leak in bathroom 1", "Leak in bathroom 2"]
    for text in texts:
        await home.send(text, priority="critical")

    assert home.messages("bob") == home.messages("tablet") == texts
    assert len({push["data"]["tag"] for push in home.pushes("bob")}) == 2


async def test_relay_outage_loses_nothing_and_claims_nothing(freezer, home, relay):
    await home.start()
    relay.fail(503)
    ids = [await home.send(f"Number {number}") for number in range(3)]
    await home.advance(5, step=1)
    assert {each[2] for id_ in ids for each in await home.deliveries(id_)} == {
        "waiting"
    }

    relay.recover()
    await home.advance(20, step=2)

    for person in home.phones:
        assert sorted(home.messages(person)) == ["Number 0", "Number 1", "Number 2"]
    assert {each[2] for id_ in ids for each in await home.deliveries(id_)} == {"sent"}


async def test_last_of_the_quota_is_kept_for_what_matters(home, relay):
    await home.start()
    relay.report_quota(460, to="bob")
    await home.send("First")

    await home.send("Normal")
    skipped = await delivery(home, "push")
    await home.send("Critical", priority="critical")

    assert skipped["state"] == "skipped"
    assert "last 50 pushes" in skipped["reason"]
    assert home.messages("bob") == ["First", "Critical"]
    assert home.messages("carol") == ["First", "Normal", "Critical"]


async def test_dead_token_fails_for_good_on_that_phone_only(home, relay):
    await home.start()
    relay.fail(500, to="bob", body={"errorType": "InvalidToken"})

    await home.send("Water")

    failed = await delivery(home, "push")
    assert failed["state"] == "failed"
    assert "no longer registered" in failed["reason"]
    assert home.told() == ["alice", "carol"]


async def test_phone_that_is_not_loaded_yet_is_waited_for(freezer, home, hass):
    await home.start()
    await hass.config_entries.async_unload(home.phones["bob"].entry_id)
    await home.send("Water", to="bob")
    assert (await delivery(home, "push"))["state"] == "waiting"

    await hass.config_entries.async_setup(home.phones["bob"].entry_id)
    await home.advance(2)

    assert home.messages() == ["Water"]


async def test_connected_phone_gets_local_push_instead(home, hass_ws_client):
    await home.start()
    socket = await connect_for_local_push(home, hass_ws_client, "bob", "bob")

    await home.send("Water", title="Leak", priority="high")

    push = (await socket.receive_json(timeout=30))["event"]
    assert (push["title"], push["message"], push["data"]["ttl"]) == (
        "Leak",
        "Water",
        LONGEST_TTL,
    )
    assert home.told() == ["alice", "carol"]
    assert (await delivery(home, "push"))["state"] == "handed_over"


async def test_local_only_phone_gets_it_once_connected(freezer, home, hass_ws_client):
    await home.add_person("Dave")
    await home.add_phone("dave", app_data=LOCAL_ONLY)
    await home.start()
    await home.send("Water", to="dave")
    assert "not connected" in (await delivery(home, "push", "dave"))["reason"]

    socket = await connect_for_local_push(home, hass_ws_client, "dave", "dave")
    await home.advance(2)

    assert (await socket.receive_json(timeout=30))["event"]["message"] == "Water"


async def test_local_push_tells_apart_phones_with_one_name(home, hass, hass_ws_client):
    for phone in home.phones.values():
        renamed = phone.data | {"device_name": "Phone"}
        hass.config_entries.async_update_entry(phone, data=renamed)
        await hass.config_entries.async_reload(phone.entry_id)
    await home.start()
    socket = await connect_for_local_push(home, hass_ws_client, "bob", "bob")

    await home.send("For Bob", to="bob")

    assert home.told() == []
    assert (await socket.receive_json(timeout=30))["event"]["message"] == "For Bob"


async def test_cores_action_is_used_if_its_internals_change(home, hass, monkeypatch):
    await home.start()
    alice = home.phones["alice"]
    hass.config_entries.async_update_entry(
        alice, data=alice.data | {"device_name": "Carol"}
    )
    monkeypatch.setattr(mobile_app, "_PUSH_CHANNELS", "renamed")
    monkeypatch.setattr(mobile_app, "_NOTIFIER", "renamed")

    await home.send("Water")

    assert home.told() == ["bob"]
    assert (await delivery(home, "push"))["state"] == "handed_over"
    assert "same name" in (await delivery(home, "push", "carol"))["reason"]
    assert list(home.repairs()) == ["changed_phones"]


async def test_long_links_and_answers_leave_room_for_the_text(home, relay):
    await home.start()
    link = f"https://example.com/{'x' * 5000}"
    answers = [f"{number}{'温' * 250}" for number in range(3)]

    await home.send("Water " * 100, url=link, image=link, answers=answers)

    assert home.messages() == ["Water " * 100] * 3
    assert max(len(request.body) for request in relay.requests) < 2500


async def test_live_activity_is_left_to_core(home, relay):
    app = {"push_url": relay.push_url, "push_token": "dave"}
    await home.add_person("Dave")
    await home.add_phone(
        "dave", ios=True, app_data=app | {"start_live_activity_token": "start"}
    )
    await home.start()

    await home.send("Washing", to="dave", thread="wash", data={"live_update": True})

    assert home.pushes()[0]["live_activity_token"] == "start"
    assert (await delivery(home, "push", "dave"))["state"] == "handed_over"


async def test_words_of_a_command_are_only_text(home):
    await home.start()
    words = ["command_dnd", "clear_notification", "TTS", " request_location_update\n"]
    for word in words:
        await home.send(word)
    await home.send(title="command_flashlight")

    shown = [WORD_JOINER + word for word in (*words, "command_flashlight")]
    assert home.messages("bob") == home.messages("alice") == shown


async def test_classic_commands_go_to_phones_only(home, mailpit, twilio):
    await home.start(with_channels(mail=mailpit.channel(), sms=twilio.channel()))
    await home.call("notify.notify_tree", message="Open", data={"tag": "door"})

    await home.call(
        "notify.notify_tree", message="clear_notification", data={"tag": "door"}
    )
    await home.call(
        "notify.notify_tree", message="command_dnd", data={"command": "off"}
    )

    _, clear, command = home.pushes("bob")
    assert (clear["message"], clear["data"]["tag"]) == ("clear_notification", "door")
    assert (command["message"], command["data"]) == ("command_dnd", {"command": "off"})
    assert [body(mail) for mail in mailpit.messages()] == ["Open"]
    assert [sms.form["Body"] for sms in twilio.requests] == ["Open"]


async def test_answer_replaces_a_critical_push_without_ringing_again(home):
    await home.start()
    await home.send(
        "Water", priority="critical", data={"color": "red", "sound": "bell"}
    )

    await home.press("carol", home.pushes("carol")[0], "Acknowledge")

    alarm, clear, ios = home.pushes("alice")
    _, android = home.pushes("bob")
    assert clear["message"] == "clear_notification"
    assert alarm["data"]["tag"] == clear["data"]["tag"] == ios["data"]["tag"]
    assert ios["data"]["push"] == {"interruption-level": "passive", "sound": "none"}
    assert (android["data"]["importance"], android["data"]["ttl"]) == (
        "low",
        LONGEST_TTL,
    )
    assert not {"actions", "sound"} & {*ios["data"], *android["data"]}


@pytest.mark.parametrize("priority", ["normal", "critical"])
@pytest.mark.parametrize(
    ("written", "sent"),
    [(0, LONGEST_TTL), ("0", LONGEST_TTL), ("soon", LONGEST_TTL), ("60000", 60_000)],
)
async def test_a_messages_ttl_is_positive_and_a_commands_is_a_number(
    home, priority, written, sent
):
    await home.start()
    await home.send("Water", to="bob", priority=priority, data={"ttl": written})
    await home.call(
        "notify.notify_tree", message="TTS", target="bob", data={"ttl": written}
    )
    assert [each["data"]["ttl"] for each in home.pushes("bob")] == [
        sent,
        written and sent,
    ]


@pytest.mark.parametrize("text", ["show_camera", "hide_camera"])
async def test_the_cameras_commands_are_only_text(home, text):
    await home.start()
    await home.send(text, to="alice")
    assert home.messages("alice") == [f"\N{WORD JOINER}{text}"]
