"""A group is one message, one entry, one answer, one clock and one all-clear."""

import re

from homeassistant.core_config import async_process_ha_core_config
import pytest

from .conftest import rang, titles, updates

OFFLINE = {"device_class": "moisture", "state": "unavailable", "to": "bob"}
LEAK = {
    "device_class": "moisture",
    "priority": "critical",
    "group": True,
    "repeat": False,
}


@pytest.mark.parametrize("restart", [False, True])
async def test_a_bridge_that_drops_is_one_message_and_one_all_clear(
    home, fleet, restart
):
    fleet.add(80)
    fleet.add(2, device="twin", area="kitchen")
    await home.start({"alerts": {"offline": OFFLINE | {"group": True}}})
    await fleet.set("unavailable")
    assert home.pushes() == []
    if restart:
        await home.restart()
    await home.advance(30)
    [push] = home.pushes()
    assert push["title"] == "81 devices are offline"
    assert push["message"].startswith("Kitchen: 41, Garage: 40\n• ")
    [entry] = await home.inbox("bob")
    assert (entry["title"], len(entry["members"])) == (push["title"], 82)
    assert (await home.call("status"))["unread"]["bob"] == 1
    history = await home.history(limit=100)
    assert [each["deliveries"][0]["reason"] for each in history] == [
        "One of 81 in its group's message"
    ] * 82

    await home.advance(hours=2, step=1800)
    if restart:
        await home.restart()
    await fleet.set("off")
    await home.advance(120, step=30)
    assert [each["title"] for each in home.pushes()] == [
        "81 devices are offline",
        "All clear: 81 devices are back online",
    ]
    assert len({each["data"]["tag"] for each in home.pushes()}) == 1


@pytest.mark.parametrize(("written", "each"), [({}, 11), ({"group": False}, 80)])
async def test_past_ten_incidents_the_rest_are_a_group(
    home, fleet, ample_quota, written, each
):
    fleet.add(80)
    await home.start({"alerts": {"offline": OFFLINE | written}})
    for count, state in enumerate(("unavailable", "off"), 1):
        await fleet.set(state)
        await home.advance(60, step=30)
        assert len(rang(home)) == count * each


async def test_a_flood_is_not_merged_for_a_program(hass, home, fleet):
    calls = []
    hass.services.async_register("test", "log", calls.append)
    fleet.add(30)
    alert = {"device_class": "moisture", "state": "unavailable"}
    log = {"type": "action", "sequence": {"action": "test.log"}}
    await home.start({"alerts": {"offline": alert}, "channels": {"log": log}})
    await fleet.set("unavailable")
    assert len(calls) == 30


async def test_those_told_in_one_digest_hear_the_end_in_one(home, fleet):
    fleet.add(80)
    rules = {"offline": {"digest": {"every": "1h"}}}
    await home.start({"alerts": {"offline": OFFLINE}, "rules": rules})
    for state in ("unavailable", "off"):
        await fleet.set(state)
        await home.advance(hours=2, step=1800)
    assert titles(home) == ["80 notifications in your offline digest"] * 2
    assert len(home.pushes()) == 2
    assert "available again" in home.messages()[1]


async def test_members_that_come_and_go_update_quietly_and_only_where_they_can(
    home, fleet, resend
):
    sensors = fleet.add(20)
    await home.start(
        {
            "alerts": {"offline": OFFLINE | {"group": True, "ack": True}},
            "channels": {"mail": resend.channel()},
            "people": {"bob": {"email": "bob@example.com"}},
        }
    )
    await fleet.set("unavailable", *sensors[:2])
    await home.advance(30)
    for each in sensors[2:14]:
        await fleet.set("unavailable", each)
        await home.advance(5)
    await fleet.set("off", *sensors[:13])
    await home.advance(60, step=30)
    assert [each["title"] for each in updates(home)] == [
        "8 devices are offline",
        "14 devices are offline",
        "1 device is offline",
    ]
    assert updates(home)[-1]["data"]["actions"][0]["title"] == "Acknowledge"
    await fleet.set("off", sensors[13])
    await home.advance(5, step=1)
    told = ["2 devices are offline", "All clear: 14 devices are back online"]
    assert titles(home) == [each.json["subject"] for each in resend.accepted()] == told


async def test_a_group_escalates_once_and_each_member_fires_its_own_step(home, fleet):
    sensors = fleet.add(4)
    alert = OFFLINE | {"group": True, "escalate": {"after": "2m", "to": "carol"}}
    await home.start({"alerts": {"offline": alert}})
    await fleet.set("unavailable", *sensors[:2])
    await home.advance(149, step=10)
    await fleet.set("unavailable", sensors[2])
    assert home.pushes("carol") == []
    await home.advance(1)
    assert titles(home, "carol") == ["3 devices are offline"]
    assert "No answer from Bob" in home.messages("carol")[0]
    await fleet.set("unavailable", sensors[3])
    assert len(home.happened("escalated")) == 4
    await home.advance(60, step=30)
    assert len(rang(home, "carol")) == len(rang(home)) == 1


async def test_one_answer_ends_the_group_and_a_later_member_starts_another(home, fleet):
    sensors = fleet.add(4, area="kitchen")
    await home.start({"alerts": {"leak": LEAK}})
    await fleet.set("on", sensors[0])
    await fleet.set("on", *sensors[1:3])
    await home.advance(30)
    await home.press("bob", updates(home)[-1], "Acknowledge")
    assert len(home.happened("acknowledged")) == 3
    assert updates(home, "carol")[-1]["message"].startswith("✓ Acknowledged by Bob")
    assert home.messages("bob")[-1] == "clear_notification"
    await fleet.set("on", sensors[3])
    first, second = rang(home)
    assert first["data"]["tag"] != second["data"]["tag"]


async def test_a_member_after_ten_minutes_starts_a_new_group(home, fleet):
    first, second = fleet.add(2, area="kitchen")
    await home.start({"alerts": {"leak": LEAK}})
    await fleet.set("on", first)
    await home.advance(601)
    await fleet.set("on", second)
    assert [each["message"] for each in rang(home)] == [
        f"S{n} in Kitchen is wet" for n in (0, 1)
    ]


async def test_a_critical_rings_everywhere_if_its_area_or_its_class_is_new(
    home, fleet, twilio
):
    sink, boiler = fleet.add(2, area="kitchen")
    [garage], [gas] = fleet.add(1, area="garage"), fleet.add(1, "gas", area="kitchen")
    await home.start(
        {
            "alerts": {"danger": LEAK | {"device_class": ["moisture", "gas"]}},
            "channels": {"sms": twilio.channel()},
            "people": {"bob": {"phone": "+15555550123"}},
        }
    )
    for sensor, rings in ((sink, 1), (boiler, 1), (garage, 2), (gas, 3)):
        await fleet.set("on", sensor)
        assert len(rang(home)) == len(twilio.accepted()) == rings
    assert rang(home)[-1]["data"]["channel"] == "alarm_stream"
    assert titles(home)[-1] == "Danger: 4 problems"


async def test_each_person_sees_and_answers_only_their_own_members(home, fleet):
    fleet.add(5)
    alert = {"device_class": "moisture", "group": True, "ack": True}
    await home.start(
        {"alerts": {"leak": alert}, "people": {"carol": {"at": "area:garage"}}}
    )
    await fleet.set("on")
    await home.advance(30)
    assert (titles(home), titles(home, "carol")) == (
        ["Leak: 5 problems"],
        ["Leak: 2 problems"],
    )
    assert "Kitchen" not in home.messages("carol")[0]
    await home.press("carol", rang(home, "carol")[0], "Acknowledge")
    await home.advance(30)
    assert updates(home)[-1]["title"] == "Leak: 3 problems"


async def test_a_rule_groups_by_area(home):
    await home.start(
        {"rules": {"motion": {"to": "bob", "group": {"by": "area", "wait": "5s"}}}}
    )
    for area in ("kitchen", "garage", "kitchen"):
        await home.send("Movement", source=f"area:{area}")
    await home.advance(5)
    assert sorted(home.messages()) == ["Movement", "• Movement (2 times)"]


async def test_a_link_answers_the_group_after_its_own_member_has_ended(
    hass, home, fleet, resend, hass_client_no_auth
):
    await async_process_ha_core_config(
        hass, {"external_url": "https://home.example.com"}
    )
    sensors = fleet.add(3)
    await home.start(
        {
            "alerts": {"offline": OFFLINE | {"group": True, "ack": True}},
            "channels": {"mail": resend.channel()},
            "people": {"bob": {"email": "bob@example.com"}},
        }
    )
    await fleet.set("unavailable")
    await home.advance(30)
    await fleet.set("off", sensors[-1])
    [link] = re.findall(
        r"/api/notify_tree/answer\S+", resend.accepted()[0].json["text"]
    )
    client = await hass_client_no_auth()
    assert "2 devices are offline" in await (await client.get(link)).text()
    assert "Thank you" in await (await client.post(link)).text()
    assert len(home.happened("acknowledged")) == 2


async def test_a_group_that_waits_out_an_outage_rings_once_with_all_its_members(
    home, fleet
):
    sensors = fleet.add(6, area="kitchen")
    await home.start({"alerts": {"leak": LEAK | {"to": "bob"}}})
    home.relay.fail(503, to="bob")
    for each in sensors:
        await fleet.set("on", each)
        await home.advance(40, step=10)
    home.relay.recover()
    await home.advance(60, step=10)
    assert titles(home) == ["Leak: 6 problems"]
