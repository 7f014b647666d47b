"""The channels that call Home Assistant's own actions, and the loops they could make."""

import asyncio
import gc

from homeassistant.components.notify import NotifyEntity, NotifyEntityFeature
from homeassistant.exceptions import HomeAssistantError
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.notify_tree.channels import action
from custom_components.notify_tree.channels.text_limits import WORD_JOINER
from tests.household import Household

from .helpers import delivery, with_channels

CHAT = {"type": "notify", "action": "notify.chat"}
SIREN = {"action": "siren.turn_on", "target": {"entity_id": "siren.hall"}}


def runs(*sequence, **keys):
    return {"type": "action", "sequence": list(sequence)} | keys


class Display(NotifyEntity):
    def __init__(self, name, features):
        self._attr_name, self._attr_supported_features = name, features
        self.shown = []

    async def async_send_message(self, message, title=None):
        self.shown.append((title, message))


async def add_display(hass, name, features=0):
    display = Display(name, NotifyEntityFeature(features))
    await hass.data["notify"].async_add_entities([display])
    return display


async def test_action_that_is_registered_late_gets_it_once(freezer, home, hass):
    await home.start(with_channels(chat=CHAT))
    await home.send("Water", title="Leak", data={"color": "red"})
    await home.advance(45, step=5)
    assert (await delivery(home, "chat"))["state"] == "waiting"

    calls = async_mock_service(hass, "notify", "chat")
    await home.advance(120, step=30)

    assert [call.data for call in calls] == [{"title": "Leak", "message": "Water"}]
    assert (await delivery(home, "chat"))["state"] == "handed_over"


@pytest.mark.parametrize("error", [HomeAssistantError, ZeroDivisionError])
async def test_channel_that_always_raises_harms_no_other(home, hass, caplog, error):
    calls = async_mock_service(hass, "notify", "chat")
    async_mock_service(hass, "notify", "broken", raise_exception=error("token=hush"))
    await home.start(with_channels(broken=CHAT | {"action": "broken"}, chat=CHAT))

    await home.send("Water")

    broken = await delivery(home, "broken")
    assert (broken["state"], error.__name__ in broken["reason"]) == ("waiting", True)
    assert (await delivery(home, "chat"))["state"] == "handed_over"
    assert len(calls) == 1
    assert "hush" not in caplog.text


async def test_notify_entity_gets_the_text_without_the_extras(freezer, home, hass):
    titled = await add_display(hass, "Titled", NotifyEntityFeature.TITLE)
    await home.start(
        with_channels(
            titled={"type": "notify", "entity_id": "notify.titled"},
            late={"type": "notify", "entity_id": "notify.late"},
        )
    )
    await home.send("Water", title="Leak", data={"color": "red"})
    assert (await delivery(home, "late"))["state"] == "waiting"

    late = await add_display(hass, "Late")
    await home.advance(2)

    assert titled.shown == [("Leak", "Water")]
    assert late.shown == [(None, "Leak\nWater")]


async def test_channel_with_a_person_carries_only_theirs(home, hass):
    calls = async_mock_service(hass, "notify", "chat")
    await home.start(with_channels(chat=CHAT | {"person": "bob"}))

    await home.send("For Bob", to="bob")
    await home.send("For Carol", to="carol")

    assert [call.data["message"] for call in calls] == ["For Bob"]


async def test_no_command_reaches_a_phone_through_another_action(home):
    words = {"message": "{{ notification.message }}"}
    await home.start(
        with_channels(
            push={"enabled": False},
            classic=CHAT | {"action": "mobile_app_bob"},
            script=runs({"action": "notify.mobile_app_carol", "data": words}),
        )
    )

    await home.send("command_dnd")

    assert home.messages() == [f"{WORD_JOINER}command_dnd"] * 2


async def test_sequence_runs_for_its_place_with_the_notification(home, hass):
    calls = async_mock_service(hass, "speaker", "say")
    words = "{{ notification.message }} in {{ notification.place }}"
    step = {"action": "speaker.say", "data": {"words": words}}
    await home.start(with_channels(voice=runs(step, at="floor:upstairs")))

    await home.send("Water", source="area:kitchen")
    await home.send("Smoke", source="area:bedroom")

    assert [call.data["words"] for call in calls] == ["Smoke in Bedroom"]
    assert (await delivery(home, "voice"))["state"] == "handed_over"


async def test_sequence_waits_while_it_would_reach_nothing(freezer, home, hass):
    calls = async_mock_service(hass, "siren", "turn_on")
    hass.states.async_set("siren.hall", "unavailable")
    is_open = {"condition": "{{ notification.state == 'open' }}"}
    await home.start(with_channels(siren=runs({"delay": 0}, is_open, SIREN)))
    await home.send("Smoke")
    assert (await delivery(home, "siren"))["state"] == "waiting"

    hass.states.async_set("siren.hall", "off")
    await home.advance(2)

    assert len(calls) == 1


async def test_missing_siren_does_not_hold_back_other_steps(home, hass):
    async_mock_service(hass, "siren", "turn_on")
    calls = async_mock_service(hass, "speaker", "say")
    branch = {"if": "{{ true }}", "then": {"action": "speaker.say"}}
    await home.start(with_channels(alarm=runs(SIREN, branch)))

    await home.send("Smoke")

    assert len(calls) == 1


async def test_broken_template_is_not_retried(home, hass):
    async_mock_service(hass, "speaker", "say")
    step = {"action": "speaker.say", "data": {"words": "{{ 1 / 0 }}"}}
    await home.start(with_channels(voice=runs(step)))

    await home.send("Water")

    failed = await delivery(home, "voice")
    assert (failed["state"], "template" in failed["reason"]) == ("failed", True)


async def test_long_sequence_runs_on_until_the_unload(home, hass, monkeypatch):
    monkeypatch.setattr(action, "_WAIT_FOR_RESULT", 0)
    await home.start(with_channels(siren=runs({"delay": "01:00:00"})))

    await home.send("Smoke")

    def running():
        return [
            t for t in asyncio.all_tasks() if t.get_name().endswith("channel siren")
        ]

    assert (await delivery(home, "siren"))["state"] == "handed_over"
    assert len(running()) == 1
    await home.stop()
    assert running() == []


RAISE = {"action": "notify_tree.send", "data": {"message": "Echo"}}
GROUP = {"platform": "group", "name": "all", "services": [{"action": "notify_tree"}]}
ECHO = {"triggers": {"trigger": "event", "event_type": "ping"}, "actions": RAISE}


@pytest.mark.parametrize(
    ("channel", "other"),
    [
        pytest.param(runs(RAISE), {}, id="action"),
        pytest.param(CHAT | {"action": "all"}, {"notify": [GROUP]}, id="group"),
        pytest.param(runs({"event": "ping"}), {"automation": ECHO}, id="automation"),
        pytest.param(
            runs({"action": "script.turn_on", "entity_id": "script.later"}),
            {"script": {"later": {"sequence": [{"delay": 0.01}, RAISE]}}},
            id="script",
        ),
    ],
)
async def test_loop_is_refused(hass, relay, request, caplog, channel, other):
    for domain in other:
        assert await async_setup_component(hass, domain, other)
    home = Household(hass, relay, request)
    await home.furnish()
    await home.start(with_channels(loop=channel))
    # A group, and a script that is turned on, leave their errors to the loop.
    hass.loop.set_exception_handler(None)

    await home.send("Water")
    gc.collect()

    assert home.messages("bob") == ["Water"]
    assert (await delivery(home, "loop"))["state"] != "waiting"
    assert "own channels" in caplog.text
    await home.stop()
