"""Alert2, played by a stand-in that calls and writes states in its order and shape."""

from homeassistant.util import dt as dt_util
import pytest


class Alert2:
    def __init__(self, home, key, name=None):
        self._home, self._key = home, key
        self._prefix = name or f"Alert2 {key}"
        self._attributes = {"friendly_name": name or key}
        self._state = "off"
        home.hass.config.components.add("alert2")

    async def tell(self, words, *, turns=None):
        hass, now = self._home.hass, dt_util.utcnow()
        if turns:
            self._state = turns
            self._attributes[f"last_{turns}_time"] = now
        if words:
            self._attributes["last_notified_time"] = now
            call = {
                "message": f"{self._prefix}: {words}",
                "data": {"channel": "alarm_stream"},
            }
            await hass.services.async_call("notify", "notify_tree", call)
        hass.states.async_set(f"alert2.{self._key}", self._state, self._attributes)
        await self._home.settle()


def heard(home):
    return [
        (
            push["message"].splitlines()[0].rpartition(": ")[2],
            push["data"].get("channel"),
        )
        for push in home.pushes("bob")
    ]


@pytest.mark.parametrize("name", [None, "Sink"])
async def test_reminders_are_one_thread_and_the_end_is_an_all_clear(home, name):
    await home.start()
    sink = Alert2(home, "house_sink", name)

    await sink.tell("turned on", turns="on")
    await home.advance(hours=1)
    await sink.tell("on for 1 h")
    await sink.tell(None, turns="off")
    await home.advance(1)
    await sink.tell("turned off after 1 h.")

    assert heard(home) == [
        ("turned on", "alarm_stream"),
        ("on for 1 h", "alarm_stream"),
        ("turned off after 1 h.", None),
    ]
    [record] = await home.history()
    assert (record["thread"], record["state"]) == ("alert2.house_sink", "resolved")


@pytest.mark.parametrize("idle_for", [0, 60])
async def test_acknowledgement_lasts_until_the_alert_is_off(home, idle_for):
    await home.start()
    sink = Alert2(home, "house_sink")
    await sink.tell("turned on", turns="on")
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    home.told()

    await sink.tell("on for 1 h")
    assert home.told() == []
    await sink.tell(None, turns="off")
    await home.advance(idle_for)
    await sink.tell("turned on", turns="on")
    await home.advance(60)

    assert heard(home)[-1] == ("turned on", "alarm_stream")
    assert [each["state"] for each in await home.history()] == ["open", "resolved"]


async def test_alerts_with_one_name_are_never_an_all_clear(home):
    await home.start()
    sink, bath = Alert2(home, "sink", "Leak"), Alert2(home, "bath", "Leak")

    await sink.tell("turned on", turns="on")
    await bath.tell("turned on", turns="on")
    await sink.tell("turned off", turns="off")

    assert [channel for _, channel in heard(home)] == ["alarm_stream"] * 3


async def test_alarm_that_comes_after_its_end_still_rings(home):
    await home.start()
    fall = Alert2(home, "house_fall")
    await fall.tell(None, turns="on")

    await fall.tell("turned on", turns="off")

    assert heard(home) == [("turned on", "alarm_stream")]


async def test_unloading_while_a_done_message_is_awaited_leaves_no_timer(home):
    await home.start()
    sink = Alert2(home, "house_sink")
    await sink.tell("turned on", turns="on")
    await sink.tell(None, turns="off")

    await home.restart()
    await home.advance(5)

    assert [each["state"] for each in await home.history()] == ["resolved"]
