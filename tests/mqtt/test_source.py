"""The MQTT way in and the `mqtt` channel, through the whole integration."""

import json

from homeassistant.helpers import (
    device_registry as dr,
    entity_registry as er,
    label_registry as lr,
)
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.notify_tree.broker import Broker
from custom_components.notify_tree.channels.text_limits import WORD_JOINER
from custom_components.notify_tree.runtime import client_id
from custom_components.notify_tree.sources.bad_input_warnings import (
    async_complain_of_payload,
)
from lab.broker import Mosquitto
from lab.waiting import async_wait_for

from .listener import settings_for

RAISE = "notify_tree/raise"
STATUS = "notify_tree/status"


async def connected(home):
    await async_wait_for(lambda: home.runtime.broker.connected, "the connection")


async def start(home, mosquitto, **section):
    await home.start(
        {"mqtt": {"host": mosquitto.host, "port": mosquitto.port}} | section
    )
    await connected(home)


async def publish(home, mosquitto, topic, *payloads, **options):
    """Publish, and wait until that has had its effect."""
    unacked = home.runtime.broker._session.unacked
    expected = unacked.arrivals + len(payloads)
    mosquitto.publish(topic, *payloads, **options)
    await async_wait_for(lambda: unacked.arrivals >= expected, "the messages")
    await unacked.async_wait_idle()
    await home.settle()


async def test_json_and_plain_text_are_raised(mosquitto, home):
    await start(home, mosquitto)
    event = {"subject": "Leak", "message": "Water", "sourceNode": "area:Kitchen"}

    await publish(home, mosquitto, RAISE, event | {"to": "bob", "litres": 3})
    await publish(home, mosquitto, RAISE, "{{ 7*7 }}", "command_dnd", qos=0)

    *_, first = await home.history()
    assert (first["title"], first["source"]) == ("Leak", "area:kitchen")
    assert first["payload"] == {"litres": 3}
    texts = ["{{ 7*7 }}", f"{WORD_JOINER}command_dnd"]
    assert sorted(home.messages("bob")) == ["Water", *texts]
    assert sorted(home.messages("carol")) == texts


async def test_topic_names_the_source(mosquitto, home, hass):
    lr.async_get(hass).async_create("Wet")
    er.async_get(hass).async_get_or_create("binary_sensor", "test", "leak")
    entry = MockConfigEntry()
    entry.add_to_hass(hass)
    pump = dr.async_get(hass).async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("test", "pump")}, name="Sump pump"
    )
    await start(home, mosquitto)
    sources = {
        "area/Living Room": "area:living_room",
        "floor/upstairs": "floor:upstairs",
        "label/wet": "label:wet",
        "device/sump pump": f"device:{pump.id}",
        "entity/binary_sensor.test_leak": "binary_sensor.test_leak",
        "area/nowhere": "home",
        "room/kitchen": "home",
    }

    for place in sources:
        await publish(home, mosquitto, f"{RAISE}/{place}", place)

    assert {each["message"]: each["source"] for each in await home.history()} == sources
    assert (len(home.pushes("alice")), len(home.pushes("bob"))) == (7, 5)


async def test_acknowledge_and_resolve(mosquitto, home):
    await start(home, mosquitto)
    await home.send("Close it?", id="door", answers=["Yes", "No"])
    await home.send("Water", id="7", ack=True)
    await home.send("Smoke", thread="smoke")

    answer = {"id": "door", "person": "Bob", "answer": "yes"}
    late = {"id": "door", "person": "carol", "answer": "No"}
    await publish(home, mosquitto, "notify_tree/acknowledge", answer, late, {"id": 7})
    await publish(home, mosquitto, "notify_tree/resolve", {"thread": "smoke"})

    assert [
        (each["state"], each["acknowledged_by"], each["answer"])
        for each in await home.history()
    ] == [
        ("resolved", None, None),
        ("acknowledged", None, None),
        ("acknowledged", "bob", "Yes"),
    ]


async def test_bad_input_is_rejected_once_and_the_rest_runs(mosquitto, home, caplog):
    await start(home, mosquitto)
    await home.send("Close it?", id="door", to="bob", answers=["Yes"])
    rejected = mosquitto.subscribe("notify_tree/rejected")
    refusals = [
        ("raise", '{"message": "Water",}', "line 1, column 20"),
        ("raise/area/hall", "x" * 3_000_000, "256 KiB"),
        ("raise", b"\xff\xd8\xff\xe0", "not UTF-8"),
        ("raise", {"linkquality": 80}, "message: is needed"),
        ("resolve", {"id": "other"}, "No notification has that id"),
        ("acknowledge", {"id": "door", "person": "eve"}, "No person"),
        ("acknowledge", {"id": "door", "person": "carol"}, "addressed to"),
        ("acknowledge", {"id": "door", "answer": "Maybe"}, "not one of its answers"),
    ]

    for topic, payload, _ in refusals:
        await publish(home, mosquitto, f"notify_tree/{topic}", payload)
    await home.restart()
    await connected(home)
    await publish(home, mosquitto, RAISE, "Still here")

    reports = [each.json for each in await rejected.async_wait(len(refusals))]
    for (topic, _, cause), report in zip(refusals, reports, strict=True):
        assert report["topic"] == f"notify_tree/{topic}"
        assert cause in report["cause"]
        assert report["cause"] in caplog.text
    raised = await home.history(type="general")
    assert [each["state"] for each in raised] == ["open", "open"]


async def test_an_alarm_that_is_too_large_rings_without_its_bulk(mosquitto, home):
    hot = {"type": "fire", "condition": "{{ payload.degrees > 60 }}"}
    await start(home, mosquitto, rules={"fire": {"match": hot, "priority": "critical"}})
    rejected, picture = mosquitto.subscribe("notify_tree/rejected"), "x" * 1_000_000

    await publish(
        home,
        mosquitto,
        RAISE,
        {"message": "Cat", "picture": picture},
        {"message": "Huge", "priority": "critical", "picture": picture * 5},
        {"message": "Intruder", "priority": "critical", "picture": picture},
        {"message": f"Fire {picture}", "type": "fire", "degrees": 90, "raw": picture},
        {"a": picture * 3, "message": "Between", "priority": 5, "z": picture * 3},
        {"priority": "critical"},
    )

    rung = sorted(each[:8] for each in home.messages("bob"))
    assert rung == ["An alarm", "Between", "Fire xxx", "Huge", "Intruder"]
    [refusal] = await rejected.async_wait(1)
    assert "256 KiB" in refusal.json["cause"]
    titles = [each.get("title") for each in home.pushes("alice")]
    assert "Part of an MQTT message was ignored" in titles


async def test_an_alarm_in_broken_json_rings_and_the_admins_hear_why(mosquitto, home):
    await start(home, mosquitto)
    broken = '{"message": "Fire in the "Den"", "priority": "critical"}'

    await publish(home, mosquitto, f"{RAISE}/area/hall", broken)

    [push] = home.pushes("bob")
    assert (push["message"], push["data"]["channel"]) == (broken, "alarm_stream")
    assert push["title"] == "An alarm that could not be fully read"
    assert any("line 1, column 27" in each for each in home.messages("alice"))


async def test_a_broken_payload_rings_if_a_rule_makes_it_an_alarm(mosquitto, home):
    rule = {"match": {"at": "area:garage"}, "priority": "critical"}
    await start(home, mosquitto, rules={"garage": rule})

    for area in ("hall", "garage"):
        await publish(home, mosquitto, f"{RAISE}/area/{area}", b"Rauch! \xdcbel")
    await publish(home, mosquitto, f"{RAISE}/area/garage", {"smoke": False})

    assert home.messages("bob") == ["Rauch! \ufffdbel"]


async def test_admins_hear_of_refusals_without_a_flood(mosquitto, home):
    await start(home, mosquitto)

    await publish(home, mosquitto, RAISE, *[{"linkquality": n} for n in range(300)])
    await home.restart()
    await connected(home)
    await publish(home, mosquitto, RAISE, {"linkquality": 0})
    await publish(home, mosquitto, "notify_tree/resolve", {"id": "never raised"})
    await publish(home, mosquitto, f"{RAISE}/area/hall", "")
    [push] = home.pushes()
    for number in range(10):
        await publish(home, mosquitto, f"{RAISE}/device/{number}", "{'a': 1}")

    assert (push["push_token"], push["title"]) == (
        "alice",
        "An MQTT message was refused",
    )
    assert push["message"].startswith("message: is needed")
    assert f"Topic: {RAISE}\n" in push["message"]
    assert home.told() == ["alice"] * 3


async def test_refusals_are_told_again_the_next_day(freezer, home):
    await home.start()
    for hours in (0, 23, 1):
        await home.advance(hours=hours)
        async_complain_of_payload(
            home.runtime.coordinator, RAISE, "Broken JSON", refused=True
        )
        await home.settle()

    assert home.told() == ["alice"] * 2


async def test_alarm_with_an_unreadable_field_arrives_and_admins_hear(mosquitto, home):
    await start(home, mosquitto)

    alarm = {"message": "Pump has failed", "priority": 5, "image": "pump.jpg"}
    await publish(home, mosquitto, RAISE, alarm)

    [push] = home.pushes("bob")
    assert (push["message"], push["data"]["channel"]) == (
        "Pump has failed",
        "alarm_stream",
    )
    assert any(text.startswith("image: must be") for text in home.messages("alice"))


async def test_other_programs_json_says_what_they_meant(mosquitto, home):
    await start(
        home,
        mosquitto,
        rules={"left": {"match": {"type": "device_leave"}, "template": "left"}},
        templates={"left": {"message": "{{ payload.data.friendly_name }} has left"}},
    )
    zigbee2mqtt = {"type": "device_leave", "data": {"friendly_name": "Shed plug"}}
    uptime_kuma = {
        "heartbeat": {"status": 0},
        "monitor": {"id": 4},
        "msg": "NAS is down",
    }
    grafana = {
        "status": "firing",
        "alerts": [{"labels": {"alertname": "Disk"}, "dashboardURL": ""}],
        "title": "[FIRING:1] Disk",
        "state": "alerting",
        "message": "Disk is 95% full",
    }

    for payload in (zigbee2mqtt, uptime_kuma, grafana):
        await publish(home, mosquitto, RAISE, payload)

    assert home.messages("alice") == [
        "Shed plug has left",
        "NAS is down",
        "Disk is 95% full",
    ]


async def test_publisher_reaches_only_configured_people(mosquitto, home, resend):
    await start(home, mosquitto, channels={"mail": resend.channel()})

    await publish(home, mosquitto, RAISE, {"message": "Hi", "to": "eve@example.com"})

    assert (resend.requests, home.told()) == ([], ["alice"])
    [record] = await home.history(type="general")
    assert [each["state"] for each in record["deliveries"]] == ["skipped"]


async def test_queue_is_raised_at_start_and_retained_replays_are_not(
    mosquitto, home, hass
):
    status = mosquitto.subscribe(STATUS)
    await start(home, mosquitto)
    await publish(home, mosquitto, RAISE, "Retained", retain=True)
    await home.stop()
    queued = [f"Queued {number:02}" for number in range(50)]
    mosquitto.publish(RAISE, *queued)

    assert await hass.config_entries.async_setup(home.entry.entry_id)
    await home.relay.async_wait(153)
    await home.restart()
    await connected(home)
    await publish(home, mosquitto, RAISE, "Live")

    raised = [each["message"] for each in await home.history(limit=100)]
    assert raised[::-1] == ["Retained", *queued, "Live"]
    assert len(home.pushes()) == 3 * len(raised)
    seen = [each.text for each in await status.async_wait(5)]
    assert seen == ["online", "offline", "online", "offline", "online"]


@pytest.mark.parametrize(
    ("port", "transport"), [("tls_port", "tcp"), ("wss_port", "websockets")]
)
# Core's own client can leave its subscription timer behind when it is removed.
@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_mqtt_integration_that_is_added_later_is_used(
    serve, home, hass, port, transport
):
    mosquitto = serve(Mosquitto, tls=True, websockets=True, users={"home": "secret"})
    await home.start()
    data = {
        "broker": mosquitto.host,
        "port": getattr(mosquitto, port),
        "protocol": "5",
        "transport": transport,
        "certificate": mosquitto.certificates.ca.read_text(),
        "username": "home",
        "password": "secret",
    }

    entry = MockConfigEntry(domain="mqtt", data=data, version=2)
    await hass.config_entries.async_add(entry)
    await connected(home)
    await publish(home, mosquitto, RAISE, "Water")

    assert home.messages("bob") == ["Water"]
    await hass.config_entries.async_remove(entry.entry_id)


async def test_prefix_and_off_switch_follow_a_reload(mosquitto, home):
    status = mosquitto.subscribe("our/cabin/status")
    await start(home, mosquitto)
    broker = {"host": mosquitto.host, "port": mosquitto.port}

    await home.reload({"mqtt": broker | {"prefix": "our/cabin"}})
    await status.async_wait()
    await publish(home, mosquitto, "our/cabin/raise/area/hall", "Water")
    await home.reload({"mqtt": False})

    assert (await home.history())[0]["source"] == "area:hall"
    assert [each.text for each in await status.async_wait(2)] == ["online", "offline"]


async def test_removing_the_entry_ends_the_session(mosquitto, home, hass):
    await start(home, mosquitto)
    entry = home.entry

    await hass.config_entries.async_remove(entry.entry_id)

    mosquitto.publish(RAISE, "For nobody")
    status = mosquitto.subscribe(STATUS)
    successor = Broker(hass, client_id(entry))
    changes = []
    successor.async_listen_connection(lambda *state: changes.append(state))
    successor.async_configure(settings_for(mosquitto))
    [first] = await status.async_wait()
    await async_wait_for(lambda: changes)
    await successor.async_stop()
    assert (first.text, first.retain) == ("online", False)
    assert changes[0] == (True, False)


async def test_channel_retains_each_nodes_latest(mosquitto, home, hass):
    hass.states.async_set("binary_sensor.leak", "on")
    people = {"bob": {"email": "bob@example.com"}}
    await start(home, mosquitto, channels={"bus": {"type": "mqtt"}}, people=people)

    await home.send("Open", source="area:garage")
    await home.send("Closed", source="area:garage", payload={"by": "remote"})
    await home.send("Water", source="binary_sensor.leak")
    await home.send("Private", to="bob")
    await home.send("Named", to="bob@example.com", via="bus")

    retained = await mosquitto.subscribe("notify_tree/latest/#").async_wait(3)
    latest = {
        each.topic.removeprefix("notify_tree/latest/"): each.json for each in retained
    }
    assert {topic: each["message"] for topic, each in latest.items()} == {
        "area/garage": "Closed",
        "entity/binary_sensor.leak": "Water",
        "home": "Named",
    }
    assert latest["area/garage"]["path"] == [
        "area:garage",
        "floor:ground_floor",
        "home",
    ]
    assert latest["area/garage"]["payload"] == {"by": "remote"}
    assert "@" not in json.dumps(latest)
    assert (None, "bus", "sent") in await home.deliveries()


async def test_channel_waits_for_the_broker(mosquitto, home):
    await start(home, mosquitto, channels={"bus": {"type": "mqtt", "topic": "house/"}})
    mosquitto.kill()
    await home.send("Water")
    assert (None, "bus", "waiting") in await home.deliveries()

    mosquitto.start()

    [latest] = await mosquitto.subscribe("house/home").async_wait()
    assert latest.json["message"] == "Water"


@pytest.mark.parametrize("topic", [RAISE, "notify_tree/resolve"])
async def test_channel_that_would_loop_is_refused(mosquitto, home, topic):
    await start(home, mosquitto, channels={"bus": {"type": "mqtt", "topic": topic}})

    await home.send("Water", source="area:hall")

    [record] = await home.history()
    [refused] = [each for each in record["deliveries"] if each["channel"] == "bus"]
    assert (refused["state"], "would loop" in refused["reason"]) == ("failed", True)
