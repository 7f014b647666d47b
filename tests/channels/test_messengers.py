"""The `notify` channel, through core's own Signal and Discord integrations."""

import asyncio

from homeassistant.setup import async_setup_component
from nextcord.http import Route
import probatio
import pytest
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_mock_service,
)

from lab.messengers import Discord
from tests.answers.stories import CHOICES, standing
from tests.answers.test_links import links_in

from .helpers import PHONE, delivery, open_channel

SIGNAL = {"type": "notify", "action": "notify.signal"}
DISCORD = {"type": "notify", "action": "notify.home_bot"}
# Beyond what a float holds.
ROOM = 1234567890123456789


@pytest.fixture
async def signal(hass, signal):
    assert await async_setup_component(hass, "notify", {"notify": [signal.notifier()]})
    await hass.async_block_till_done()
    return signal


@pytest.fixture
async def discord(hass, socket_enabled, monkeypatch):
    with Discord() as stand_in:
        monkeypatch.setattr(Route, "BASE", stand_in.url)
        data = {"api_token": "stand-in", "name": "Home bot"}
        (entry := MockConfigEntry(domain="discord", data=data)).add_to_hass(hass)
        assert await hass.config_entries.async_setup(entry.entry_id)
        await hass.async_block_till_done()
        yield stand_in
    # nextcord leaves its timers running after it has logged out.
    for task in asyncio.all_tasks():
        if "nextcord" in task.get_coro().cr_code.co_filename:
            task.cancel()


def personal(**channels):
    addresses = dict.fromkeys(channels, PHONE)
    return {
        "channels": {
            name: each | {"personal": True} for name, each in channels.items()
        },
        "people": {"bob": {"addresses": addresses}},
    }


async def test_signal_takes_an_alarm_that_was_written_for_a_phone(signal, home):
    await home.start(personal(signal=SIGNAL))

    data = {"channel": "alarm_stream", "ttl": 0}
    await home.call("notify.notify_tree", title="Leak", message="Water", data=data)

    [sent] = signal.accepted()
    assert (sent.to, sent.json["message"]) == (PHONE, "Leak\nWater")
    assert (await delivery(home, "signal"))["state"] == "handed_over"


async def test_a_personal_channel_carries_links_that_answer_as_the_person(
    signal, home, outside
):
    await home.start(personal(signal=SIGNAL))
    await home.send("Close the garage?", answers=CHOICES)

    links = links_in(signal.accepted()[0].json["message"])
    await outside.request("POST", links["Leave it"])

    assert await standing(home) == ("acknowledged", "bob", "link", "leave")


@pytest.mark.parametrize(
    ("options", "by"),
    [({}, None), ({"allow_answers": True}, "chat"), ({"person": "bob"}, "bob")],
)
@pytest.mark.parametrize("type_", ["notify", "action"])
async def test_who_a_link_answers_as(hass, home, outside, type_, options, by):
    calls = async_mock_service(hass, "notify", "chat")
    lines = "{% for link in links %}{{ link.title }}: {{ link.url }}{% endfor %}"
    step = {"action": "notify.chat", "data": {"message": lines}}
    own = {"action": "notify.chat"} if type_ == "notify" else {"sequence": [step]}
    await home.start({"channels": {"chat": {"type": type_} | own | options}})
    await home.send("Water", ack=True)

    for link in links_in(calls[0].data["message"]).values():
        await outside.request("POST", link)

    assert (await standing(home))[1] == by


async def test_target_and_data_are_templates_in_which_text_stays_text(signal, home):
    mode = "{{ 'styled' if notification.priority == 'high' else 'normal' }}"
    options = {"target": "{{ notification.title }}", "data": {"text_mode": mode}}
    await home.start({"channels": {"signal": SIGNAL | options}})

    await home.send("{{ 1 + 1 }}", title=PHONE, priority="high")

    [sent] = signal.accepted()
    assert (sent.to, sent.json["text_mode"]) == (PHONE, "styled")
    assert sent.json["message"].endswith("{{ 1 + 1 }}")


@pytest.mark.parametrize("target", ["{{ '' }}", "{{ 1 / 0 }}"])
async def test_a_target_that_fails_never_becomes_the_default_recipient(
    signal, home, target
):
    await home.start({"channels": {"signal": SIGNAL | {"target": target}}})
    await home.send("Water")
    assert (signal.requests, (await delivery(home, "signal"))["state"]) == (
        [],
        "failed",
    )


async def test_an_outage_of_signal_is_retried(freezer, signal, home):
    await home.start(personal(signal=SIGNAL))
    signal.fail(500, times=1)
    await home.send("Water")
    await home.advance(10, step=5)
    assert [each.status for each in signal.requests] == [500, 201]


async def test_one_number_on_two_messengers_is_two_addresses(hass, signal, home):
    calls = async_mock_service(hass, "notify", "other")
    await home.start(personal(signal=SIGNAL, other=SIGNAL | {"action": "other"}))
    await home.send("Water")
    assert (len(signal.accepted()), calls[0].data["target"]) == (1, [PHONE])


async def test_discord_gets_each_room_its_message_and_calls_nobody(discord, home):
    rooms = {f"room{n}": DISCORD | {"target": ROOM + n} for n in range(2)}
    await home.start({"channels": rooms})

    await home.send("@everyone " + "x" * 3000, title="Leak", data={"ttl": 0})

    for room in (ROOM, ROOM + 1):
        [sent] = discord.accepted(str(room))
        assert discord.content(sent).startswith("Leak\n@\N{WORD JOINER}everyone xxx")


async def test_discord_with_no_target_fails_and_says_why(discord, home):
    await home.start({"channels": {"discord": DISCORD}})
    await home.send("Water")
    told = await delivery(home, "discord")
    assert (told["state"], "without a target" in told["reason"]) == ("failed", True)


@pytest.mark.parametrize(
    ("options", "culprit"),
    [
        ({"action": "signal", "personal": True, "target": PHONE}, "target"),
        ({"action": "signal", "personal": True, "person": "bob"}, "person"),
        ({"entity_id": "notify.tv", "personal": True}, "personal"),
        ({"entity_id": "notify.tv", "data": {"a": 1}}, "data"),
        ({"action": "signal", "data": "text"}, "data"),
        ({"action": "signal", "data": {"a": "{{ oops"}}, "data"),
        ({"action": "signal", "target": "{{ oops"}, "target"),
    ],
)
async def test_options_that_cannot_work_are_refused(hass, options, culprit):
    with pytest.raises(probatio.Invalid) as refusal:
        await open_channel(hass, {"type": "notify"} | options)
    assert refusal.value.path[0] == culprit


async def test_an_action_with_a_fixed_recipient_cannot_be_personal(home):
    await home.start(personal(signal=SIGNAL | {"action": "notify.mobile_app_carol"}))
    await home.send("Private", to="bob")
    assert home.pushes("carol") == []
    [problem, *_] = home.runtime.coordinator.settings.problems
    assert problem.path == "channels.signal.personal"
