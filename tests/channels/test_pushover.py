"""Pushover, which rings by itself and is answered with no public URL."""

from base64 import b64decode
import json

import pytest

from custom_components.notify_tree.channels.base import Button, Offer, Picture
from custom_components.notify_tree.diagnostics import async_get_config_entry_diagnostics
from custom_components.notify_tree.engine import Priority
from tests.answers.stories import OPEN, standing
from tests.calm.conftest import Fleet

from .conftest import JPEG
from .helpers import EXTERNAL_URL, delivery, failure_of, kind, message, open_channel

KEY = "u" * 30
ANSWERED = ("acknowledged", "alice", "pushover", None)
STEP = {"after": "2m", "to": "bob"}


def household(pushover, key=KEY, **more):
    return {
        "channels": {"pushover": pushover.channel()},
        "people": {"alice": {"addresses": {"Pushover": key}, "via": "pushover"}},
        "rules": {"leak": {"to": "alice", "escalate": [STEP]}},
    } | more


@pytest.fixture
async def alarm(freezer, home, pushover):
    """An alarm with the id `leak`, which rings on Alice's phone."""
    await home.start(household(pushover))
    await home.send("Water", id="leak", thread="cellar", priority="critical")
    [emergency] = pushover.emergencies
    return emergency


async def test_each_priority_is_pushovers_own(home, hass, pushover):
    hass.config.external_url = EXTERNAL_URL
    await home.start(household(pushover, rules={}))

    for priority in ("low", "normal", "high", "critical"):
        await home.send("<b>Wet", title="Leak", priority=priority, url="/a", ack=False)

    forms = [each.form for each in pushover.accepted()]
    assert [each["priority"] for each in forms] == ["-1", "0", "1", "2"]
    assert forms[1] == {
        "token": pushover.token,
        "user": KEY,
        "priority": "0",
        "title": "Leak",
        "message": "<b>Wet",
        "url": f"{EXTERNAL_URL}/a",
    }
    assert (await delivery(home, "pushover", "alice"))["state"] == "sent"
    no_key = await delivery(home, "pushover", "bob")
    assert no_key["reason"] == "Bob has no address on this channel"


async def test_an_acknowledgement_there_stops_our_steps(home, alarm):
    await home.advance(60, step=1)
    assert (await standing(home), alarm.polls) == (OPEN, 12)

    alarm.acknowledged = True
    await home.advance(minutes=5, step=5)

    assert (await standing(home), home.told(), alarm.polls) == (ANSWERED, [], 13)


async def test_an_acknowledgement_during_a_restart_comes_before_an_overdue_step(
    home, alarm
):
    alarm.acknowledged = True
    await home.restart(down_for=600)
    await home.advance(minutes=2, step=30)
    assert (await standing(home), home.told()) == (ANSWERED, [])


@pytest.mark.parametrize("status", [None, 500, 404])
async def test_with_no_acknowledgement_an_overdue_step_runs_at_the_start(
    home, pushover, alarm, status
):
    pushover.receipt_status = status
    await home.restart(down_for=600)
    assert (await standing(home), home.told()) == (OPEN, ["bob"])


@pytest.mark.parametrize("action", ["acknowledge", "resolve"])
async def test_our_answer_cancels_pushovers_through_an_outage_and_a_restart(
    home, pushover, alarm, action
):
    pushover.receipt_status = 503
    await home.call(action, id="leak")
    await home.advance(30, step=5)
    await home.restart()
    assert alarm.rings

    pushover.receipt_status = None
    await home.advance(60, step=5)

    assert (alarm.cancelled, alarm.polls) == (True, 1)


async def test_a_reminder_takes_over_the_ringing(freezer, home, pushover):
    await home.start(household(pushover, rules={}))
    await home.send("Water", to="alice", priority="critical", repeat="2m")
    await home.advance(130, step=5)
    assert [each.rings for each in pushover.emergencies] == [False, True]


async def test_a_newer_alarm_of_the_thread_takes_over_the_ringing(
    home, pushover, alarm
):
    await home.send("More water", thread="cellar", priority="critical")
    await home.advance(5)
    assert [each.rings for each in pushover.emergencies] == [False, True]


async def test_a_key_that_is_no_longer_hers_neither_rings_nor_answers(
    home, pushover, alarm
):
    await home.send("Smoke", priority="critical")
    await home.reload(household(pushover, key="v" * 30))
    pushover.emergencies[1].acknowledged = True
    await home.advance(5)
    assert (alarm.cancelled, await standing(home)) == (True, OPEN)


async def test_an_expired_emergency_is_asked_about_no_more(home, alarm):
    alarm.expired = True
    await home.advance(60, step=5)
    assert (alarm.polls, await standing(home)) == (1, OPEN)


async def test_an_acknowledgement_covers_the_rooms_that_its_message_named(
    freezer, home, pushover
):
    kitchen, garage = (fleet := Fleet(home)).add(2)
    alerts = {"leak": {"preset": "leak", "to": "alice"}}
    await home.start(household(pushover, rules={}, alerts=alerts))
    await fleet.set("on", kitchen)
    await home.advance(20, step=5)
    await fleet.set("on", garage)
    first, second = pushover.emergencies

    first.acknowledged = True
    await home.advance(10, step=5)
    assert [each["state"] for each in await home.history()] == ["open", "acknowledged"]
    assert second.rings

    second.acknowledged = True
    await home.advance(5)
    assert await standing(home) == ANSWERED


async def test_an_account_with_no_device_has_not_been_reached(freezer, home, pushover):
    pushover.without_device.add(KEY)
    await home.start(household(pushover))

    await home.send("Water", priority="critical")

    told = await delivery(home, "pushover", "alice")
    assert (told["state"], "no active device" in told["reason"]) == ("failed", True)
    assert "bob" in home.told()


async def test_a_snapshot_is_attached(home, pushover, camera):
    await home.start(household(pushover, rules={}))
    await home.send("Someone", to="alice", image="camera.door")
    [sent] = pushover.accepted()
    assert b64decode(sent.form["attachment_base64"]) == JPEG


async def test_the_longest_of_everything_goes_even_if_its_picture_is_refused(
    hass, pushover
):
    channel = await open_channel(hass, pushover.channel())
    link = f"{EXTERNAL_URL}/{'x' * 200}"
    pushover.fail(400, times=1)

    await channel.async_send(
        message(
            "温" * 5000,
            title="é" * 500,
            address=KEY,
            priority=Priority.CRITICAL,
            public_url=link * 3,
            picture=Picture(url=link, public_url=link, content=b"GIF89a"),
            offer=Offer(buttons=(Button("Yes", "", link), Button("No", "", link))),
        )
    )

    [sent] = pushover.accepted()
    assert sent.form["message"].endswith(f"(...)\nYes: {link}\nNo: {link}")
    assert (sent.form["url"], "attachment_base64" in sent.form) == (link, False)


async def test_the_token_is_checked_without_sending_and_refusals_are_told_apart(
    hass, pushover
):
    channel = await open_channel(hass, pushover.channel())
    await channel.async_check()
    wrong = await open_channel(hass, pushover.channel(token="b" * 30))
    assert kind(await failure_of(wrong.async_check())) == "credentials"
    assert pushover.requests == []

    bad_key = await failure_of(channel.async_send(message(address="typo")))
    assert (kind(bad_key), "user key" in bad_key.cause) == ("permanent", True)
    pushover.remaining = 0
    for attempt in (channel.async_check(), channel.async_send(message(address=KEY))):
        assert (await failure_of(attempt)).quota.left == 0
    pushover.fail(200, body="<html>Log in to the Wi-Fi")
    portal = await failure_of(channel.async_send(message()))
    assert (kind(portal), portal.retry_after) == ("temporary", 5)


async def test_no_key_is_in_the_log_the_history_or_the_diagnostics(
    hass, home, pushover, alarm, caplog
):
    diagnostics = await async_get_config_entry_diagnostics(hass, home.entry)
    states = [each.as_dict() for each in hass.states.async_all()]
    shown = json.dumps([diagnostics, await home.history(), states], default=str)
    logged = "".join(each.getMessage() for each in caplog.get_records("setup"))
    assert KEY not in shown + logged and pushover.token not in shown + logged


@pytest.mark.parametrize("channel", ["push", "pushovr"])
async def test_an_address_that_no_channel_would_use_is_a_problem(
    home, pushover, channel
):
    people = {"alice": {"addresses": {channel: KEY}}}
    await home.start(household(pushover, people=people))
    [problem] = home.runtime.coordinator.settings.problems
    assert problem.path.startswith("people.alice.addresses")
    assert channel in str(problem) and KEY not in str(problem)


def ringing(pushover):
    return [each.form["message"] for each in pushover.emergencies if each.rings]


async def test_a_silence_that_holds_alarms_stops_the_repeats(home, pushover, alarm):
    await home.call("silence", at="home", include_critical=True)
    await home.advance(20, step=5)
    assert ringing(pushover) == []


async def test_only_a_groups_newest_message_repeats(freezer, home, hass, pushover):
    sensors = [f"binary_sensor.leak_{number}" for number in range(5)]
    for state in ("off", "on"):
        for entity_id in sensors:
            hass.states.async_set(entity_id, state, {"device_class": "moisture"})
            await home.advance(5)
        if state == "off":
            alerts = {"leak": {"preset": "leak", "to": "alice"}}
            await home.start(household(pushover, rules={}, alerts=alerts))
    await home.advance(30, step=5)
    [newest] = ringing(pushover)
    assert len(newest.splitlines()) == len(sensors)


async def test_a_key_that_cannot_be_one_is_a_mistake(home, pushover):
    await home.start(household(pushover, key="alice@example.com"))
    [problem] = home.runtime.coordinator.settings.problems
    assert problem.path == "people.alice.addresses.pushover"
