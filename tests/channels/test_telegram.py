"""Telegram, through Home Assistant's real `telegram_bot` and a stand-in for the Bot API."""

from homeassistant.config_entries import ConfigSubentryData
from homeassistant.core import EventOrigin
from homeassistant.helpers import entity_registry as er
import pytest
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_capture_events,
)

from lab.telegram import Telegram
from lab.waiting import async_wait_for
from tests.ui.conftest import Forms

from .conftest import JPEG
from .helpers import delivery

ALICE, BOB, STRANGER, FAMILY, CLUB = 11, 22, 33, -100, -200
CHATS = {"alice": ALICE, "bob": BOB, "family": FAMILY, "club": CLUB}
PEOPLE = {name: {"telegram": f"notify.chat_{name}"} for name in ("alice", "bob")}
SHARED = {"type": "telegram", "entity_id": "notify.chat_family"}


@pytest.fixture
async def bot(home, hass, socket_enabled):
    with Telegram(*CHATS.values()) as api:
        entry = MockConfigEntry(
            domain="telegram_bot",
            minor_version=3,
            data={"platform": "polling", "api_key": api.token, "api_endpoint": api.url},
            options={"parse_mode": "markdown"},
            subentries_data=[
                ConfigSubentryData(
                    data={"chat_id": chat},
                    subentry_type="allowed_chat_ids",
                    title=f"chat {name}",
                    unique_id=str(chat),
                )
                for name, chat in CHATS.items()
            ],
        )
        entry.add_to_hass(hass)
        assert await hass.config_entries.async_setup(entry.entry_id)
        yield api
        await home.stop()
        await hass.config_entries.async_unload(entry.entry_id)


async def start(home, **channels):
    channels = channels or {"chat": {"type": "telegram"}}
    await home.start({"channels": channels, "people": PEOPLE})


async def press(home, bot, post, data, user):
    """Press a button, and return what the user is shown."""
    before = len(bot.toasts)
    bot.press(post, data, user)
    [toast] = await async_wait_for(lambda: bot.toasts[before:])
    await home.settle()
    return toast


async def state(home):
    return (await home.history(limit=1))[0]["state"]


async def test_text_is_plain_fits_and_is_silent_only_when_low(home, bot):
    notify = {"type": "notify", "entity_id": "notify.chat_club"}
    await start(home, chat={"type": "telegram"}, club=notify)

    await home.send("sensor_1 <b>*wet", title="Leak", url="https://example.com/a")
    assert (await delivery(home, "chat"))["state"] == "sent"
    assert "no Telegram chat" in (await delivery(home, "chat", "carol"))["reason"]
    await home.send("💧" * 3000, priority="low")

    plain, long = bot.shown(BOB)
    assert plain.text == "Leak\nsensor_1 <b>*wet\nhttps://example.com/a"
    assert bot.shown(CLUB)[0].text == plain.text
    assert long.text.startswith("💧" * 2000)
    assert (plain.silent, long.silent, plain.buttons) == (False, True, {})


async def test_first_press_answers_and_the_others_see_it_even_after_a_restart(
    home, bot
):
    await start(home)
    await home.send("Garage open", answers=["Close it, now: yes", "Leave it"])
    [alices], [bobs] = bot.shown(ALICE), bot.shown(BOB)
    buttons = bobs.buttons
    assert list(buttons) == ["Close it, now: yes", "Leave it", "Snooze 1 h"]
    await home.restart()

    first = await press(home, bot, bobs, buttons["Leave it"], BOB)
    late = await press(home, bot, alices, buttons["Close it, now: yes"], ALICE)

    assert first == late == "Bob answered: Leave it"
    assert [each["person"] for each in home.happened("acknowledged")] == ["bob"]
    assert alices.text == "✓ Bob answered: Leave it\nGarage open"
    assert (bot.posts, alices.buttons, bobs.buttons) == ([alices, bobs], {}, {})


async def test_only_a_known_user_in_a_known_chat_changes_anything(home, hass, bot):
    club = SHARED | {"entity_id": "notify.chat_club"}
    await start(home, family=SHARED | {"allow_answers": True}, club=club)
    await home.send("Leak", ack=True, to="alice", via=["family", "club"])
    [post], [in_club] = bot.shown(FAMILY), bot.shown(CLUB)
    [data] = post.buttons.values()
    assert in_club.buttons == {}

    assert "may not" in await press(home, bot, post, data, STRANGER)
    assert "may not" in await press(home, bot, in_club, data, ALICE)
    forged = {"data": data, "user_id": BOB, "chat_id": FAMILY}
    hass.bus.async_fire(
        "telegram_callback", forged, EventOrigin.remote, home.context("carol")
    )
    await home.settle()
    assert await state(home) == "open"

    assert await press(home, bot, post, data, BOB) == "Acknowledged by Bob"
    assert await state(home) == "acknowledged"
    assert post.text == in_club.text == "✓ Acknowledged by Bob\nLeak"


async def test_someone_who_was_not_asked_cannot_answer_from_their_own_chat(home, bot):
    await start(home)
    await home.send("For Bob", ack=True, to="bob")
    await home.send("For Alice", ack=True, to="alice")
    [bobs], [alices] = bot.shown(BOB), bot.shown(ALICE)

    refused = await press(home, bot, bobs, alices.buttons["Acknowledge"], BOB)
    snoozed = await press(home, bot, bobs, bobs.buttons["Snooze 1 h"], BOB)

    assert "may not" in refused
    assert await state(home) == "open"
    assert snoozed == "Snoozed for an hour"
    assert home.runtime.coordinator.view.preferences("bob").snoozes


async def test_a_newer_message_takes_the_buttons_and_a_deleted_one_is_no_fault(
    home, bot
):
    await start(home)
    await home.send("Open for 5 min", thread="door", ack=True)
    await home.send("Open for 10 min", thread="door", ack=True)
    older, newer = bot.shown(BOB)
    assert (bool(older.buttons), bool(newer.buttons)) == (False, True)
    bot.posts.remove(bot.shown(ALICE)[1])

    await press(home, bot, newer, newer.buttons["Acknowledge"], BOB)

    assert len(bot.shown(ALICE)) == 1
    assert not home.runtime.outbox.health.of("chat").problem


async def test_a_group_is_one_message_that_is_edited_and_answered_whole(
    freezer, home, bot
):
    rules = {"doors": {"match": {"type": "door"}, "group": {"wait": 0}}}
    channels = {"family": SHARED | {"allow_answers": True}}
    await home.start({"channels": channels, "people": PEOPLE, "rules": rules})

    for door in ("Front", "Back"):
        await home.send(door, type="door", ack=True)
        await home.advance(30)
    [post] = bot.shown(FAMILY)
    assert "Front" in post.text
    assert "Back" in post.text
    await press(home, bot, post, post.buttons["Acknowledge"], BOB)

    assert [each["state"] for each in await home.history()] == ["acknowledged"] * 2
    assert (bot.posts, post.buttons) == ([post], {})


async def test_picture_follows_the_text_and_a_url_is_never_fetched(
    home,
    hass,
    bot,
    camera,
    slack,
    hass_client_no_auth,
):
    await start(home)
    hass.config.internal_url = str((await hass_client_no_auth()).make_url(""))
    camera.awake.clear()
    calls = async_capture_events(hass, "call_service")

    await home.send("Someone", image="camera.door", priority="high", to="bob")
    [text] = bot.shown(BOB)
    camera.awake.set()
    [photo] = await async_wait_for(lambda: bot.shown(BOB)[1:])
    await home.send("Map", image=f"{slack.url}/map.png", to="alice")
    [link] = await async_wait_for(lambda: bot.shown(ALICE)[1:])

    assert (photo.photo, photo.reply_to, photo.silent) == (JPEG, text.id, True)
    assert (link.text, slack.requests) == (f"{slack.url}/map.png", [])
    # Left out, it raises a Repair from 2026.12 on.
    [upload] = (each.data for each in calls if each.data["service"] == "send_photo")
    assert upload["service_data"]["verify_ssl"] is False


@pytest.mark.parametrize(
    ("status", "wait", "outcome", "advice"),
    [
        (403, None, "failed", "blocked"),
        (400, None, "failed", "still exists"),
        (401, None, "waiting", "token"),
        (429, 30, "waiting", "limiting"),
        (502, None, "waiting", "could not be reached"),
    ],
)
async def test_failures_are_classified_and_fall_back(
    home, bot, status, wait, outcome, advice
):
    await start(home, chat={"type": "telegram", "fallback": "push"})
    bot.refuse(status, f"No, {BOB}", to=str(BOB), retry_after=wait)

    await home.send("Leak", priority="high", to="bob", via="chat")

    failed = await delivery(home, "chat")
    assert failed["state"] == outcome
    assert advice in failed["reason"]
    assert str(BOB) not in failed["reason"]
    assert home.runtime.outbox.health.of("chat").problem
    assert home.messages("bob") == (["Leak"] if outcome == "failed" else [])


async def test_a_step_reaches_a_contact_who_answers(freezer, home, bot):
    await home.start(
        {
            "channels": {"chat": {"type": "telegram"}},
            "contacts": {"oma": {"telegram": "notify.chat_bob"}},
            "rules": {
                "leak": {"to": "alice", "escalate": [{"after": "2m", "to": "oma"}]}
            },
        }
    )
    await home.send("Leak", ack=True)
    await home.advance(minutes=2)

    [post] = bot.posts
    toast = await press(home, bot, post, post.buttons["Acknowledge"], BOB)

    assert (toast, await state(home)) == ("Acknowledged by Oma", "acknowledged")


async def test_telegrams_own_wait_is_kept(freezer, home, bot):
    await start(home)
    bot.refuse(429, "Too Many Requests", times=1, retry_after=30)

    await home.send("Leak", to="bob")
    await home.advance(28, step=7)
    assert bot.posts == []
    await home.advance(2)

    assert [post.text for post in bot.posts] == ["Leak"]


async def test_message_waits_for_a_chat_that_was_renamed(home, hass, bot):
    await start(home)
    er.async_get(hass).async_update_entity(
        "notify.chat_bob", new_entity_id="notify.chat_rob"
    )
    await home.send("Leak", to="bob")
    assert "not a chat" in (await delivery(home, "chat"))["reason"]

    people = {"bob": {"telegram": "notify.chat_rob"}}
    await home.reload({"channels": {"chat": {"type": "telegram"}}, "people": people})

    assert [post.text for post in bot.shown(BOB)] == ["Leak"]


async def test_a_waiting_private_message_never_follows_its_channel_to_a_shared_chat(
    freezer, home, bot
):
    await start(home)
    bot.fail(500, to=str(BOB))
    await home.send("Private", to="bob")
    assert (await delivery(home, "chat"))["state"] == "waiting"

    await home.reload({"channels": {"chat": SHARED}, "people": PEOPLE})
    bot.recover()
    await home.advance(10, step=5)

    assert bot.shown(FAMILY) == []


async def test_the_form_makes_a_shared_chat_personal(home, bot):
    await home.start({"people": PEOPLE})
    forms = Forms(home)
    await forms.add("channel", **SHARED, key="chat", more={"allow_answers": True})

    await forms.accept(await forms.edit("chat"), entity_id=None)
    await home.send("Water")

    assert (len(bot.shown(BOB)), bot.shown(FAMILY)) == (1, [])
