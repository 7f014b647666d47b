"""What an adopted push is: the same on the wire, and ours in every other way."""

import asyncio

from homeassistant.setup import async_setup_component
import pytest

from lab.waiting import async_wait_for_count

from .conftest import BOB, ON

RINGS = {"channel": "alarm_stream", "ttl": 0, "priority": "high"}
CALLS = [
    {"message": "Done"},
    {"message": "<b>5 &lt; 6</b> & more", "title": "<i>Washer</i>"},
    {"message": " 1 < 2\n", "title": " "},
    {"message": "Done", "title": "Home Assistant"},
    {"message": "Done", "title": ""},
    {"message": "x" * 3000, "data": {"tag": 7, "image": "/local/a.png", "url": ""}},
    {"message": "Fire", "data": RINGS | {"image": "/local/a.png", "alert_once": True}},
    {"message": "Fire", "data": {"push": {"sound": {"critical": 1, "volume": 0.2}}}},
    {"message": "Open?", "data": {"actions": [{"action": "OPEN", "title": ""}] * 4}},
    {"message": "Done", "target": ["webhook-carol"]},
]
COMMANDS = [
    {"message": "command_dnd", "data": {"command": "off"}},
    {"message": "TTS", "data": {"tts_text": "Hello"}},
    {"message": "clear_notification", "data": {"tag": "washer"}},
    {"message": "clear_notification"},
    {"message": "request_location_update"},
    {"message": "Kiosk_reload"},
    {"message": "show_camera", "data": {"entity_id": "camera.hall"}},
    {"message": "20 min", "data": {"tag": "washer", "live_update": True}},
    {"message": "", "data": {"push": {"badge": 3}}},
]


async def on_the_wire(home, action, calls):
    home.relay.clear()
    for call in calls:
        await home.call(action, **call)
    return home.pushes()


@pytest.mark.parametrize("phone", ["alice", "bob"])
@pytest.mark.parametrize(("calls", "kept"), [(CALLS, len(CALLS)), (COMMANDS, 0)])
async def test_the_relay_gets_what_core_would_have_sent(home, phone, calls, kept):
    action = f"notify.mobile_app_{phone}"
    by_core = await on_the_wire(home, action, calls)
    assert len(by_core) == len(calls)
    await home.start(ON)

    assert await on_the_wire(home, action, calls) == by_core
    assert len(await home.history()) == kept


async def test_it_goes_to_that_phone_alone_and_is_in_the_inbox(home, run, resend):
    await home.add_phone("bob", "tablet")
    people = {"bob": {"email": "bob@example.com"}}
    await home.start(ON | {"channels": {"mail": resend.channel()}, "people": people})

    await run("washer", "<b>Done</b>", data={"clickAction": "/lovelace/laundry"})

    assert (home.told(), resend.requests) == (["bob"], [])
    assert await home.deliveries() == [("bob", "push", "sent")]
    [entry] = await home.inbox("bob")
    assert (entry["type"], entry["message"]) == ("washer", "Done")
    assert entry["url"] == "/lovelace/laundry"
    assert await home.inbox("alice") == []
    assert "webhook-" not in str(await home.history())


async def test_the_phones_notify_entity_still_shows_its_last_push(hass, home):
    await home.start(ON)
    assert hass.states.get("notify.bob").state == "unknown"
    await home.call(BOB, message="Done")
    assert hass.states.get("notify.bob").state != "unknown"


async def test_a_group_keeps_its_callers_type(groups, home, run):
    await home.start(ON)

    await run("washer", "Done", "notify.family")
    await home.call("notify.adults", message="From nobody")

    assert home.told() == ["alice", "alice", "bob", "bob"]
    types = [(each["message"], each["type"]) for each in await home.history()]
    assert types == [("From nobody", "adopted")] * 2 + [("Done", "washer")] * 2


async def test_one_that_rings_is_an_alarm_that_wants_no_answer(home, run):
    await home.start(ON)
    await run("doorbell", "Fire", data=RINGS)
    [record] = await home.history()
    assert record["priority"] == "critical"
    assert home.runtime.coordinator.view.watched() == []


async def test_a_backlog_arrives_push_by_push_and_unchanged(freezer, home, run):
    await home.start(ON)
    home.relay.fail(503)
    for number in range(15):
        await run("washer", f"Load {number}")
    await home.advance(minutes=20, step=300)
    await home.restart()

    home.relay.recover()
    await home.advance(minutes=10, step=300)

    assert sorted(home.messages()) == sorted(f"Load {n}" for n in range(15))
    assert not any("data" in push for push in home.pushes())


async def test_a_tag_replaces_and_clears_only_on_its_own_phone(freezer, home, run):
    await home.start(ON)
    home.relay.fail(503)
    for action in (BOB, "notify.mobile_app_alice", "notify.mobile_app_carol"):
        await run("washer", "Running", action, data={"tag": "washer"})
    await run("washer", "Done", data={"tag": "washer"})
    clear = {"action": "notify.mobile_app_alice", "data": {"tag": "washer"}}
    await run("washer", "clear_notification", **clear)

    home.relay.recover()
    await home.advance(minutes=5)

    told = {push["push_token"]: push["message"] for push in home.pushes()}
    assert (told, len(home.pushes())) == ({"bob": "Done", "carol": "Running"}, 2)
    assert [each["message"] for each in await home.inbox("bob")] == ["Done"]


async def test_a_command_never_overtakes_the_push_before_it(home):
    await home.start(ON)

    await home.call(BOB, message="Done", data={"tag": "washer"}, settle=False)
    assert home.messages() == ["Done"]
    await home.call(BOB, message="clear_notification", data={"tag": "washer"})

    assert home.messages() == ["Done", "clear_notification"]


async def test_a_call_does_not_outwait_an_unload(hass, home, monkeypatch):
    monkeypatch.setattr("custom_components.notify_tree.outbox.sender.GRACE", 0)
    await home.start(ON)
    home.relay.hang(times=1)
    call = asyncio.create_task(home.call(BOB, message="Done", settle=False))
    await async_wait_for_count(lambda: home.relay.requests, 1, "the attempt")
    assert not call.done()

    assert await hass.config_entries.async_unload(home.entry.entry_id)
    assert call.done()
    assert await hass.config_entries.async_setup(home.entry.entry_id)
    await home.settle()

    assert home.messages() == ["Done"]


async def test_what_waits_never_moves_to_another_phone(freezer, hass, home):
    await home.add_phone("bob", "tablet")
    await home.start(ON)
    home.relay.fail(503)
    await home.call(BOB, message="Done")

    await hass.config_entries.async_remove(home.phones["bob"].entry_id)
    home.relay.recover()
    await home.advance(minutes=5)

    assert home.told() == []
    assert await home.deliveries() == [("bob", "push", "failed")]


async def test_a_failing_alarm_involves_nobody_else(freezer, home, resend):
    # By day, the safety check would tell the admins of the dead phone.
    freezer.move_to("2027-01-05 03:00:00+00:00")
    channels = {"mail": resend.channel(), "push": {"fallback": "mail"}}
    people = {"bob": {"email": "bob@example.com"}}
    await home.start(ON | {"channels": channels, "people": people})
    home.relay.fail(500, to="bob", body={"errorType": "InvalidToken"})

    await home.call(BOB, message="Fire", data=RINGS)
    await home.advance(minutes=6, step=120)

    assert await home.deliveries() == [("bob", "push", "failed")]
    assert ("Fire" in home.messages(), resend.requests) == (False, [])


async def test_an_automation_that_runs_within_an_event_is_known(hass, home):
    """Core tells of such a run's start only after its first call has begun."""
    automation = {
        "alias": "Scanned",
        "triggers": {"trigger": "tag", "tag_id": "door"},
        "actions": {"action": BOB, "data": {"message": "Welcome"}},
    }
    assert await async_setup_component(hass, "automation", {"automation": automation})
    await home.start(ON)

    hass.bus.async_fire("tag_scanned", {"tag_id": "door", "device_id": None})
    await home.settle()

    assert [each["type"] for each in await home.history()] == ["scanned"]


async def test_an_automation_that_pushes_our_events_does_not_feed_itself(hass, home):
    automation = {
        "triggers": {"trigger": "event", "event_type": "notify_tree_event"},
        "actions": {"action": BOB, "data": {"message": "Something happened"}},
        "mode": "queued",
    }
    assert await async_setup_component(hass, "automation", {"automation": automation})
    home.relay.daily_quota = 60
    await home.start(ON)

    await home.send("Ours", to="alice")

    assert {each["message"] for each in home.events} == {"Ours"}
    assert len(home.pushes("bob")) == len(home.events)


async def test_redefining_a_group_moves_its_callers(groups, home, run):
    await home.start({"audiences": {"adults": ["alice", "bob"]}})
    await run("washer", "Done", "notify.redefined")
    assert (home.told(), len(await home.history())) == (["alice", "bob"], 1)
