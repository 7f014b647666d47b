"""Home Assistant's own `alert`, set up for real, with Notify Tree as its notifier."""

from homeassistant.setup import async_setup_component
import pytest

CRITICAL = {"data": {"notify_tree": {"priority": "critical", "type": "leak"}}}
STEP = {
    "leak": {
        "match": {"type": "leak"},
        "to": "alice",
        "escalate": {"after": "7m", "to": "bob"},
    }
}


@pytest.fixture
async def alerts(home, hass):
    async def set_up(**written):
        usual = {
            "name": "Wet",
            "repeat": 5,
            "done_message": "Dry",
            "notifiers": "notify_tree",
        }
        config = {
            key: {
                name: value
                for name, value in (
                    usual | {"entity_id": f"sensor.{key}"} | own
                ).items()
                if value is not None
            }
            for key, own in written.items()
        }
        assert await async_setup_component(hass, "alert", {"alert": config})
        await home.settle()

    yield set_up
    for state in hass.states.async_all("sensor"):  # An alert cannot be unloaded
        if state.state == "on":
            hass.states.async_set(state.entity_id, "off")
    await home.settle()


async def turn(home, state, *keys):
    for key in keys or ["sink"]:
        home.hass.states.async_set(f"sensor.{key}", state)
    await home.settle()


def said(home, person):
    return [text.splitlines()[0] for text in home.messages(person)]


async def states(home):
    return [record["state"] for record in await home.history()]


async def test_done_message_is_a_quiet_all_clear(home, alerts):
    await home.start({"rules": STEP})
    await alerts(sink=CRITICAL)

    await turn(home, "on")
    await turn(home, "off")
    await home.advance(minutes=20)

    alarm, all_clear = home.pushes()
    assert (alarm["message"], all_clear["message"]) == ("Wet", "Dry")
    assert alarm["data"]["tag"] == all_clear["data"]["tag"] == "alert.sink"
    assert not {"push", "actions"} & all_clear["data"].keys()
    assert await states(home) == ["resolved"]


async def test_repeats_are_one_thread_on_one_clock(home, alerts):
    await home.start({"rules": STEP})
    await alerts(sink=CRITICAL | {"message": "Wet at {{ now().minute }}"})

    await turn(home, "on")
    await home.advance(minutes=9, step=60)

    assert said(home, "alice") == ["Wet at 0", "Wet at 5"]
    assert (len(home.pushes("bob")), await states(home)) == (1, ["open"])


@pytest.mark.parametrize("own", [CRITICAL, {}])
async def test_acknowledgement_quiets_repeats_until_the_alert_is_idle(
    home, alerts, own
):
    await home.start({"rules": STEP})
    await alerts(sink=own | {"done_message": None})
    await turn(home, "on")

    await home.press("alice", home.pushes("alice")[0], "Acknowledge")
    await home.restart()
    home.told()
    await home.advance(minutes=20, step=60)
    assert home.told() == []

    await turn(home, "off")
    await turn(home, "on")
    assert said(home, "alice")[-1] == "Wet"
    assert await states(home) == ["open", "resolved"]


async def test_alert_that_cannot_be_acknowledged_rings_again(home, alerts):
    await home.start()
    await alerts(sink=CRITICAL | {"can_acknowledge": False})
    await turn(home, "on")
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")

    await home.advance(minutes=5)

    assert said(home, "bob") == ["Wet", "clear_notification", "Wet"]


async def test_alerts_with_the_same_words_are_told_apart(home, alerts):
    await home.start()
    await alerts(sink={"data": {"group": "leaks"}}, bath={"data": {"group": "leaks"}})
    await turn(home, "on", "sink", "bath")
    await home.call("acknowledge", thread="alert.sink")
    home.told()

    await home.advance(minutes=5)
    await turn(home, "off", "sink")

    assert [
        (push["message"][:3], push["data"]["tag"]) for push in home.pushes("bob")
    ] == [
        ("Wet", "alert.bath"),
        ("Dry", "alert.sink"),
    ]


@pytest.mark.parametrize("words", ["Wet", "Dry"])
async def test_anothers_call_with_an_alerts_words_is_ordinary(
    home, alerts, notify, words
):
    await home.start()
    await alerts(sink={})
    await turn(home, "on")
    await home.call("acknowledge", thread="alert.sink")
    home.told()

    await notify(words)

    assert home.messages() == [words] * 3
    assert await states(home) == ["open", "acknowledged"]


async def test_repeat_that_could_be_of_two_alerts_is_never_quieted(home, alerts):
    await home.start()
    await alerts(sink={}, bath={})
    await turn(home, "on", "sink", "bath")
    for key in ("sink", "bath"):
        await home.call("acknowledge", thread=f"alert.{key}")
    home.told()

    await home.advance(minutes=5)

    assert home.messages("bob") == ["Wet"]


@pytest.mark.parametrize("done_message", ["clear_notification", None])
async def test_end_without_words_clears_the_phones(home, bob, alerts, done_message):
    await bob.start()
    await alerts(sink={"done_message": done_message, "data": {"tag": "leak"}})

    await turn(home, "on")
    await turn(home, "off")

    assert [(push["message"], push["data"]["tag"]) for push in home.pushes("bob")] == [
        ("Wet", "leak"),
        ("clear_notification", "leak"),
    ]
    assert (len(bob.mails), await states(home)) == (1, ["resolved"])


async def test_mails_subject_tells_the_alarm_from_its_end(home, bob, alerts):
    await bob.start()
    await alerts(sink={"title": "Leak"}, bath={})

    for key in ("sink", "bath"):
        await turn(home, "on", key)
        await turn(home, "off", key)

    assert [mail["subject"] for mail in bob.mails] == [
        "Leak",
        "Resolved: Leak",
        "Wet",
        "Dry",
    ]


async def test_done_message_of_a_resolved_incident_does_not_ring(home, alerts):
    await home.start()
    await alerts(sink={"data": {"channel": "alarm_stream"}})
    await turn(home, "on")
    await home.call("resolve", thread="alert.sink")

    await turn(home, "off")

    done = home.pushes("bob")[-1]
    assert (done["message"], done["data"].get("channel")) == ("Dry", None)


async def test_alert_that_ended_while_we_were_unloaded_does_not_escalate(
    home, hass, alerts
):
    await home.start({"rules": STEP})
    await alerts(sink=CRITICAL | {"done_message": None})
    await turn(home, "on")
    await home.stop()

    await turn(home, "off")
    assert await hass.config_entries.async_setup(home.entry.entry_id)
    await home.advance(minutes=10)

    assert (home.pushes("bob"), await states(home)) == ([], ["resolved"])


async def test_alert_that_a_user_has_toggled_is_still_known(home, alerts):
    await home.start()
    await alerts(sink={})
    await turn(home, "on")
    await home.call("alert.turn_off", entity_id="alert.sink", user="alice")

    await turn(home, "off")

    assert (said(home, "bob"), await states(home)) == (["Wet", "Dry"], ["resolved"])


async def test_three_hundred_alerts_have_an_incident_each(home, alerts):
    await home.start()
    keys = [f"leak_{number}" for number in range(300)]
    await alerts(
        **{key: {"name": key, "data": {"notify_tree": {"via": "none"}}} for key in keys}
    )

    await turn(home, "on", *keys)
    await home.advance(minutes=5)
    await turn(home, "off", *keys)

    records = await home.history(limit=1000)
    assert {each["thread"] for each in records} == {f"alert.{key}" for key in keys}
    assert [each["state"] for each in records] == ["resolved"] * 300
