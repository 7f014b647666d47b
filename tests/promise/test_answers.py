"""An answer is not a fix, and covers only what was shown."""

import pytest

from custom_components.notify_tree.engine import Answerer

from .conftest import NEIGHBOUR, rang, texts, with_neighbour
from .test_returns import acknowledge

LEAK = {"preset": "leak", "to": "alice"}
TO_NEIGHBOUR = {"escalate": {"after": "2m", "to": "neighbour"}}


async def states(home):
    return {each["place"]: each["state"] for each in await home.history()}


@pytest.mark.parametrize("restart", [False, True])
async def test_a_floor_that_stays_wet_is_asked_about_once_more_and_then_daily(
    home, fleet, restart
):
    fleet.add(1)
    steps = {"escalate": {"after": "2m", "to": "bob"}}
    await home.start({"alerts": {"leak": LEAK | steps}})
    await fleet.set("on")
    [old_push] = home.pushes()
    await acknowledge(home)
    home.told()
    if restart:
        await home.restart()

    await home.advance(1799, step=600)
    assert rang(home) == []
    await home.advance(1)
    [again] = rang(home)
    assert "It was answered, and is still there" in again
    await home.press("alice", old_push, "Acknowledge")
    await home.advance(120)
    assert len(rang(home, "bob")) == 1
    assert home.happened("resolved") == []

    await acknowledge(home)
    home.told()
    if restart:
        await home.restart()
    await home.advance(days=2, step=3600)
    daily = home.pushes("alice")
    assert [each["message"].partition("\n")[0] for each in daily] == [
        "S0 in Kitchen has been wet for 25 h",
        "S0 in Kitchen has been wet for 2 days",
    ]
    assert not any({"push", "actions"} & each["data"].keys() for each in daily)

    await fleet.set("off")
    assert rang(home)[-1] == "S0 in Kitchen is dry"
    assert await home.history(open=True) == []


@pytest.mark.parametrize(
    ("written", "minutes"),
    [
        ({"priority": "critical", "recheck": False}, None),
        ({"priority": "critical", "recheck": "5m"}, 5),
        ({"priority": "high", "ack": True}, None),
        ({"priority": "high", "ack": True, "recheck": "1h"}, 60),
    ],
)
async def test_recheck_is_as_written(home, fleet, written, minutes):
    fleet.add(1)
    await home.start({"alerts": {"leak": {"device_class": "moisture", **written}}})
    await fleet.set("on")
    await acknowledge(home)

    await home.advance(minutes=(minutes or 120) - 1, step=600)
    assert len(home.happened("raised")) == 1
    await home.advance(60)
    assert len(home.happened("raised")) == (2 if minutes else 1)


async def test_a_group_is_rechecked_and_reminded_of_as_one(home, fleet):
    fleet.add(6)
    await home.start({"alerts": {"leak": LEAK}})
    await fleet.set("on")
    for wait in (1800, 86_400):
        await acknowledge(home)
        home.told()
        await home.advance(wait, step=1800)
        assert [push["title"] for push in home.pushes()] == ["Leak: 6 problems"]


async def answer_in_inbox(home, entry):
    """Tap Acknowledge on an entry as it was shown. `tests/panel` has the command itself."""
    newest = max((each["uid"] for each in entry["members"]), default=entry["uid"])
    answerer = Answerer(way="panel", person="alice", shown_up_to=newest)
    home.runtime.coordinator.async_answer([entry["uid"]], answerer)
    await home.settle()


async def test_a_silenced_leak_is_not_answered_with_another_rooms(home, fleet):
    kitchen, garage = fleet.add(2)
    await home.start({"alerts": {"leak": LEAK}})
    await home.call("silence", at="area:garage", duration="1h", include_critical=True)
    await fleet.set("on", garage)
    await fleet.set("on", kitchen)

    [entry] = [each for each in await home.inbox("alice") if each["place"] == "Kitchen"]
    await answer_in_inbox(home, entry)

    assert await states(home) == {"Kitchen": "acknowledged", "Garage": "open"}
    await fleet.set("off", kitchen)
    await home.advance(hours=1)
    assert "S1 in Garage is wet" in rang(home)[-1]


@pytest.mark.parametrize("way", ["inbox", "push"])
async def test_a_room_that_joins_just_before_the_tap_stays_unanswered(home, fleet, way):
    kitchen, garage = fleet.add(2)
    await home.start({"alerts": {"leak": LEAK}})
    await fleet.set("on", kitchen)
    [entry], [push] = await home.inbox("alice"), home.pushes()
    await fleet.set("on", garage)

    if way == "inbox":
        await answer_in_inbox(home, entry)
    else:
        await home.press("alice", push, "Acknowledge")

    assert await states(home) == {"Kitchen": "acknowledged", "Garage": "open"}


async def test_a_repeat_that_an_sms_never_showed_is_asked_about_at_the_answer(
    home, fleet, twilio
):
    first, second = fleet.add(2, area="kitchen")
    await home.start(with_neighbour(twilio, leak=LEAK | {"to": "neighbour"}))
    await fleet.set("on", first)
    await fleet.set("on", second)
    await home.advance(40)
    [case] = home.runtime.coordinator.view.in_thread(f"leak:{first}")
    assert len(texts(twilio)) == 1

    answerer = Answerer(way="sms", person="neighbour")
    home.runtime.coordinator.async_answer([case.uid], answerer)
    await home.settle()

    assert "S1 in Kitchen" in texts(twilio)[-1]


@pytest.mark.parametrize("sensors", [1, 3])
@pytest.mark.parametrize("dries", [False, True])
async def test_the_neighbour_hears_who_has_answered(
    home, fleet, twilio, sensors, dries
):
    fleet.add(sensors)
    await home.start(with_neighbour(twilio, leak=LEAK | TO_NEIGHBOUR))
    await fleet.set("on")
    await home.advance(120)
    if dries:
        await fleet.set("off")

    await acknowledge(home)
    await home.advance(60, step=30)

    step, news, *all_clear = texts(twilio)
    assert "No answer from Alice" in step
    assert "Acknowledged by Alice" in news
    assert len(all_clear) == dries


async def test_a_neighbour_with_only_a_landline_is_called_with_the_answer(
    home, fleet, twilio
):
    fleet.add(1)
    section = with_neighbour(twilio, leak=LEAK | TO_NEIGHBOUR)
    await home.start(section | {"channels": {"call": twilio.voice_channel()}})
    await fleet.set("on")
    await home.advance(120)
    twilio.calls[0].end()
    await home.advance(10, step=5)

    await acknowledge(home)

    assert "Acknowledged by Alice" in twilio.calls[1].spoken[0]


async def test_a_step_that_one_member_brings_forward_lists_every_room(
    home, fleet, twilio
):
    kitchen, garage = fleet.add(2)
    await home.start(with_neighbour(twilio, leak=LEAK | TO_NEIGHBOUR))
    await fleet.set("on", kitchen)
    home.relay.fail(400, to="alice")
    await fleet.set("on", garage)

    [sms] = texts(twilio)
    assert "S0 in Kitchen" in sms and "S1 in Garage" in sms


async def test_a_step_tells_no_answer_from_not_reached(home, fleet, twilio):
    fleet.add(1)
    alert = LEAK | TO_NEIGHBOUR | {"to": ["alice", "carol"]}
    await home.start(with_neighbour(twilio, leak=alert))
    home.relay.fail(503, to="carol")
    await fleet.set("on")
    await home.advance(120, step=30)

    assert "No answer from Alice. Could not reach Carol" in texts(twilio, NEIGHBOUR)[0]


async def test_a_second_sensor_in_the_room_rings_two_minutes_after_the_first(
    home, fleet
):
    sensors = fleet.add(3, area="kitchen")
    await home.start({"alerts": {"leak": LEAK}})
    await fleet.set("on", sensors[0])
    await home.advance(119)
    await fleet.set("on", sensors[1])
    assert len(rang(home)) == 1
    await home.advance(1)
    await fleet.set("on", sensors[2])
    assert len(rang(home)) == 2


@pytest.mark.parametrize("restart", [False, True])
async def test_an_old_button_does_not_answer_what_a_later_message_listed(
    home, fleet, restart
):
    kitchen, garage, hall = (
        fleet.add(1, area=area)[0] for area in ("kitchen", "garage", "hall")
    )
    await home.start({"alerts": {"leak": LEAK}})
    await fleet.set("on", kitchen)
    await fleet.set("on", garage)
    await fleet.set("on", hall)
    await home.advance(hours=2, step=600)
    if restart:
        await home.restart()
    _, of_two, *_, reminder = home.pushes("alice")

    await home.press("alice", of_two, "Acknowledge")
    assert (await states(home)) == {
        "Kitchen": "acknowledged",
        "Garage": "acknowledged",
        "Hall": "open",
    }
    await home.press("alice", reminder, "Acknowledge")
    assert set((await states(home)).values()) == {"acknowledged"}


async def test_a_push_does_not_answer_a_room_that_only_a_late_sms_listed(
    home, fleet, twilio
):
    kitchen, garage = fleet.add(2)
    await home.start(
        {
            "channels": {"sms": twilio.channel()},
            "people": {"alice": {"phone": NEIGHBOUR}},
            "alerts": {"leak": LEAK},
        }
    )
    await fleet.set("on", kitchen)
    [push] = home.pushes("alice")
    home.relay.fail(503, to="alice")
    await fleet.set("on", garage)
    await home.advance(minutes=10, step=60)
    assert "Garage" in texts(twilio)[-1]

    await home.press("alice", push, "Acknowledge")

    assert await states(home) == {"Kitchen": "acknowledged", "Garage": "open"}
