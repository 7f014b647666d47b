"""An answer's `sequence` comes from the configuration, and runs once."""

import asyncio

from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import CoreState
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.notify_tree.engine import ANSWER_FAILED_TYPE, Answerer
from lab import HOST
from lab.waiting import async_wait_for
from tests.answers.conftest import outside  # noqa: F401
from tests.answers.test_links import by_mail, links_in

GARAGE = "cover.garage"
CLOSE = {"action": "cover.close_cover", "target": {"entity_id": "{{ entity_id }}"}}


def garage(sequence=CLOSE, title="Close it", **keys):
    answers = [{"title": title, "sequence": sequence}, "Leave it"]
    alert = {"domain": "cover", "state": "open", "answers": answers} | keys
    return {"alerts": {"garage": alert}}


@pytest.fixture
async def closings(home, sensors):
    await sensors.add(GARAGE, "open", name="Garage")
    return async_mock_service(home.hass, "cover", "close_cover")


async def finish(home):
    await home.hass.async_block_till_done(wait_background_tasks=True)
    await home.settle()


async def press(home, title="Close it", person="bob"):
    await home.press(person, home.pushes(person)[0], title)
    await finish(home)


async def failures(home):
    """Return who was told that an answer did not work, and the cause."""
    return [
        (delivery["person"], record["message"].splitlines()[0])
        for record in await home.history(type=ANSWER_FAILED_TYPE)
        for delivery in record["deliveries"]
    ]


async def finish_starting(home):
    home.hass.set_state(CoreState.running)
    home.hass.bus.async_fire(EVENT_HOMEASSISTANT_STARTED)
    await finish(home)


async def test_first_answer_runs_and_a_replayed_button_does_not(home, closings):
    await home.start(garage())
    await press(home)
    await press(home)
    await press(home, person="alice")
    await home.restart()
    await press(home)
    assert [call.data["entity_id"] for call in closings] == [[GARAGE]]
    assert await failures(home) == []


async def test_other_answer_first_runs_nothing_and_that_is_told(home, closings):
    await home.start(garage())
    await press(home, "Leave it", "alice")
    await press(home)
    assert closings == []
    assert await failures(home) == [
        ("bob", "It was not run, because Alice had already answered.")
    ]


async def test_someone_who_was_not_asked_runs_nothing(home, closings):
    await home.start(garage(to="bob"))
    await home.press("carol", home.pushes("bob")[0], "Close it")
    await finish(home)
    assert closings == []


async def test_link_used_twice_runs_once(home, closings, resend, outside):  # noqa: F811
    await home.start(by_mail(resend) | garage(to="dana"))
    link = links_in(resend.accepted()[0].json["text"])["Close it"]
    await outside.request("GET", link)
    assert closings == []
    for _ in range(2):
        await outside.request("POST", link)
        await async_wait_for(lambda: closings)
    await home.settle()
    assert len(closings) == 1


async def test_answer_over_mqtt_is_recorded_and_runs_nothing(home, closings, mosquitto):
    status = mosquitto.subscribe("notify_tree/status")
    await home.start({"mqtt": {"host": HOST, "port": mosquitto.port}} | garage())
    await status.async_wait()
    answer = {"thread": f"garage:{GARAGE}", "person": "bob", "answer": "Close it"}
    mosquitto.publish("notify_tree/acknowledge", answer)
    await async_wait_for(lambda: home.happened("acknowledged"))
    await home.settle()
    await home.restart()
    await home.settle()
    [record] = await home.history()
    assert (record["answer"], closings) == ("Close it", [])


async def test_send_takes_no_sequence(home, closings):
    await home.start()
    with pytest.raises(ServiceValidationError, match="sequence"):
        await home.send("Garage", answers=[{"title": "Close it", "sequence": CLOSE}])


async def test_look_alike_from_send_runs_nothing(home, sensors, closings):
    await sensors.set(GARAGE, "closed")
    await home.start(garage())
    await home.send(
        "Garage",
        type="garage",
        thread=f"garage:{GARAGE}",
        answers=["Close it"],
        payload={"entity_id": GARAGE, "state": "open"},
    )
    await press(home)
    assert home.happened("acknowledged")
    assert closings == []


async def test_answer_after_the_incident_ended_runs_nothing_and_is_told_once(
    home, sensors, closings
):
    await home.start(garage())
    await sensors.set(GARAGE, "closed")
    await press(home)
    await sensors.set(GARAGE, "open")
    await press(home)
    assert closings == []
    assert await failures(home) == [
        ("bob", "It was not run, because the problem had already ended.")
    ]


async def test_answer_while_the_problem_is_clearing_is_told_it_did_not_run(
    home, sensors, closings
):
    await home.start(garage(clear_for="5m"))
    await sensors.set(GARAGE, "closed")
    await press(home)
    assert closings == []
    assert await failures(home) == [
        ("bob", "It was not run, because the problem had already ended.")
    ]


@pytest.mark.parametrize(
    ("down_for", "state", "runs", "told"),
    [
        (299, "open", 1, None),
        (301, "open", 0, "more than 5 minutes had passed"),
        (60, "closed", 0, "the problem had already ended"),
    ],
)
async def test_restart_between_the_answer_and_the_run(
    home, sensors, closings, down_for, state, runs, told
):
    await home.start(garage())
    home.hass.set_state(CoreState.starting)
    await press(home)
    await home.restart(down_for=down_for)
    await sensors.set(GARAGE, state)
    assert closings == []

    await finish_starting(home)
    await home.restart()
    await finish(home)

    assert len(closings) == runs
    expected = [("bob", f"It was not run, because {told}.")] if told else []
    assert await failures(home) == expected


async def test_run_that_a_restart_cuts_short_is_told_and_not_repeated(home, closings):
    await home.start(garage([CLOSE, {"delay": "00:01:00"}, CLOSE]))
    await home.press("bob", home.pushes("bob")[0], "Close it")
    await async_wait_for(lambda: closings)
    await home.restart(down_for=120)
    await finish(home)
    assert len(closings) == 1
    assert await failures(home) == [
        ("bob", "It may not have finished, because of a restart.")
    ]


async def test_run_outlasts_a_reload(home, closings):
    await home.start(garage([CLOSE, {"delay": "00:01:00"}, CLOSE]))
    await home.press("bob", home.pushes("bob")[0], "Close it")
    await async_wait_for(lambda: closings)
    await home.reload({})
    await home.advance(minutes=1)
    await finish(home)
    assert (len(closings), await failures(home)) == (2, [])


async def test_edited_sequence_runs_as_it_is_now(home, closings):
    stops = async_mock_service(home.hass, "cover", "stop_cover")
    await home.start(garage())
    await home.reload(garage({"action": "cover.stop_cover"}))
    await press(home)
    assert (len(closings), len(stops)) == (0, 1)


async def test_old_button_never_runs_the_answer_that_took_its_place(home, closings):
    await home.start(garage(title="Open wide"))
    await home.reload(garage())
    await press(home, "Open wide")
    assert closings == []
    assert await failures(home) == [
        ("bob", "It was not run, because the alert has been changed since.")
    ]


async def test_invalid_sequence_at_start_leaves_the_alert_watching(home, closings):
    await home.start(garage({"acton": "cover.close_cover"}, to="bob"))
    assert [key.split(".sequence")[0] for key in home.repairs()] == [
        "invalid_entry:alerts.garage.answers.1"
    ]
    await press(home)
    assert await failures(home) == [
        ("bob", "It was not run, because its actions are invalid.")
    ]


@pytest.mark.parametrize(
    ("sequence", "cause"),
    [
        ({"action": "valve.close"}, "The action valve.close does not exist (yet)."),
        ({"action": "test.jam"}, "The action failed (HomeAssistantError)."),
        ({"stop": "No", "error": True}, "It stopped before its end."),
        (
            CLOSE | {"target": {"entity_id": "cover.gone"}},
            "It did not reach cover.gone, which is unavailable.",
        ),
    ],
)
async def test_failure_is_told_to_whoever_answered(home, closings, sequence, cause):
    def jam(_call):
        raise HomeAssistantError("the password is hunter2")

    home.hass.services.async_register("test", "jam", jam)
    await home.start(garage(sequence))
    await press(home)
    assert await failures(home) == [("bob", cause)]
    assert home.pushes("bob")[-1]["title"] == '"Close it" did not work'


async def test_each_of_many_answers_runs_for_its_own_entity(hass, home, closings):
    covers = {GARAGE, *(f"cover.door_{number}" for number in range(40))}
    for entity_id in covers:
        hass.states.async_set(entity_id, "open")
    await home.start(garage(to="bob", group=False))
    await asyncio.gather(
        *(
            home.call(
                "acknowledge", thread=f"garage:{each}", answer="Close it", settle=False
            )
            for each in covers
        )
    )
    await finish(home)
    assert sorted(call.data["entity_id"][0] for call in closings) == sorted(covers)


async def test_button_that_lost_to_an_answer_over_mqtt_is_told(home, closings):
    await home.start(garage())
    coordinator = home.runtime.coordinator
    uids = await coordinator.async_find(thread=f"garage:{GARAGE}")
    coordinator.async_answer(uids, Answerer(way="mqtt", person="alice"), "Close it")
    await press(home)
    assert closings == []
    assert await failures(home) == [
        ("bob", "It was not run, because Alice had already answered.")
    ]


async def test_late_answer_that_has_no_actions_is_not_told(home, sensors, closings):
    await home.start(garage())
    await sensors.set(GARAGE, "closed")
    await press(home, "Leave it")
    assert await failures(home) == []


async def test_run_that_ended_its_incident_and_is_cut_short_is_told(
    home, sensors, closings
):
    await home.start(garage([CLOSE, {"delay": "00:01:00"}, CLOSE]))
    await home.press("bob", home.pushes("bob")[0], "Close it")
    await async_wait_for(lambda: closings)
    await sensors.set(GARAGE, "closed")
    await home.restart(down_for=120)
    await finish(home)
    assert len(closings) == 1
    assert await failures(home) == [
        ("bob", "It may not have finished, because of a restart.")
    ]


@pytest.mark.parametrize(("down_for", "runs"), [(60, 1), (301, 0)])
async def test_answer_that_ends_its_incident_outlasts_a_restart(
    home, sensors, closings, down_for, runs
):
    await home.start(garage(until="acknowledged"))
    await sensors.set(GARAGE, "closed")
    home.hass.set_state(CoreState.starting)
    await press(home)
    await home.restart(down_for=down_for)
    await finish_starting(home)
    await home.restart()
    await finish(home)
    assert (len(closings), len(await failures(home))) == (runs, 1 - runs)


async def test_answer_during_the_shutdown_runs_at_the_next_start(
    home, sensors, closings
):
    await home.start(garage(until="acknowledged"))
    await sensors.set(GARAGE, "closed")
    await home.runtime.async_stop_sending()
    await home.call("acknowledge", thread=f"garage:{GARAGE}", answer="Close it")
    assert closings == []
    await home.restart()
    await finish(home)
    assert len(closings) == 1


@pytest.mark.parametrize("is_shown", [False, True])
async def test_group_runs_only_for_the_members_that_the_phone_has_shown(
    home, sensors, closings, is_shown
):
    await home.start(garage(to="bob", group={"wait": 0}))
    await sensors.add("cover.gate", "open", name="Gate")
    await home.advance(60 if is_shown else 2)
    assert any("Gate" in each for each in home.messages("bob")) is is_shown

    await home.press("bob", home.pushes("bob")[-1], "Close it")
    await finish(home)

    closed = [call.data["entity_id"][0] for call in closings]
    assert sorted(closed) == ([GARAGE, "cover.gate"] if is_shown else [GARAGE])
    assert len(home.happened("acknowledged")) == len(closed)
    assert await failures(home) == []


async def test_300_failures_of_one_press_are_one_message(hass, home, closings):
    for number in range(299):
        hass.states.async_set(f"cover.door_{number}", "open")
    await home.start(garage({"action": "valve.close"}, to="bob", group=True))
    await home.advance(60)
    await press(home)
    [record] = await home.history(type=ANSWER_FAILED_TYPE)
    assert record["title"] == '"Close it" did not work for 300 of 300'
    assert record["message"].endswith("\nand 295 more")


async def test_failure_does_not_wait_for_a_member_that_runs_long(
    home, sensors, closings
):
    await sensors.add("cover.gate", "open", name="Gate")
    slow = {"delay": "{{ 3600 if name == 'Garage' else 0 }}"}
    await home.start(garage([slow, {"action": "valve.close"}], to="bob", group=True))
    await home.advance(60)
    await home.press("bob", home.pushes("bob")[0], "Close it")
    await home.advance(20, step=5)
    [record] = await home.history(type=ANSWER_FAILED_TYPE)
    assert record["message"].endswith("Gate is open")


async def test_failure_is_told_on_the_shared_channel_that_answered(
    home, closings, ntfy
):
    wall = ntfy.channel("wall") | {"allow_answers": True}
    await home.start({"channels": {"wall": wall}} | garage({"action": "valve.close"}))
    coordinator = home.runtime.coordinator
    uids = await coordinator.async_find(thread=f"garage:{GARAGE}")
    coordinator.async_answer(uids, Answerer(way="link", channel="wall"), "Close it")
    await finish(home)
    [record] = await home.history(type=ANSWER_FAILED_TYPE)
    assert ("wall", "sent") in [
        (d["channel"], d["state"]) for d in record["deliveries"]
    ]


async def test_failure_is_told_through_a_silence_and_quiet_hours(home, closings):
    config = garage({"stop": "No", "error": True})
    await home.start(config)
    await home.call("silence", at="home", duration="2h")
    always = {"from": "00:00", "to": "23:59"}
    await home.reload(config | {"people": {"bob": {"quiet_hours": always}}})
    await press(home)
    assert home.pushes("bob")[-1]["title"] == '"Close it" did not work'
