"""The buttons on a push."""

import pytest

from .stories import CHOICES, NUMBER, OPEN, buttons, standing

PRESS = "mobile_app_notification_action"


@pytest.mark.parametrize("phone", ["alice", "bob"])
async def test_a_push_has_the_buttons_that_its_notification_calls_for(home, phone):
    await home.start()
    own = {"actions": [{"action": "CALL", "title": "Call"}]}
    for fields, expected in (
        ({}, []),
        ({"ack": True}, ["Acknowledge", "Snooze 1 h"]),
        ({"priority": "critical"}, ["Acknowledge"]),
        ({"priority": "critical", "ack": False}, []),
        ({"answers": CHOICES}, ["Close it", "Leave it", "Snooze 1 h"]),
        ({"ack": True, "data": own}, ["Call", "Acknowledge", "Snooze 1 h"]),
    ):
        await home.send("Garage", **fields)
        assert buttons(home.pushes(phone)[-1]) == expected


async def test_of_two_open_pushes_the_pressed_one_is_acknowledged_by_its_user(home):
    await home.start()
    first, second = [await home.send(text, ack=True) for text in ("One", "Two")]
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    assert await standing(home, first) == ("acknowledged", "bob", "push", None)
    assert await standing(home, second) == OPEN


async def test_the_first_answer_wins_and_a_late_presser_sees_whose_it_was(home):
    await home.start()
    await home.send("Garage open", answers=CHOICES)
    await home.press("bob", home.pushes("bob")[0], "Leave it")
    await home.press("carol", home.pushes("carol")[0], "Close it")

    assert await standing(home) == ("acknowledged", "bob", "push", "leave")
    [event] = home.happened("acknowledged")
    assert (event["person"], event["answer"]) == ("bob", "leave")
    assert home.messages("bob") == ["Garage open", "clear_notification"]
    asked, update = home.pushes("carol")
    assert update["message"] == "✓ Bob answered: Leave it\nGarage open"
    assert (update["data"]["tag"], buttons(update)) == (asked["data"]["tag"], [])


@pytest.mark.parametrize("title", ["Acknowledge", "Snooze 1 h"])
async def test_only_an_addressee_may_press(hass, home, caplog, title):
    await home.start()
    await home.send("For Bob", to="bob", ack=True)
    [push] = home.pushes()
    await home.press("carol", push, title)
    await home.press(None, push, title)
    await hass.auth.async_deactivate_user(home.users["bob"])
    await home.press("bob", push, title)
    assert await standing(home) == OPEN
    assert await home.deliveries() == [("bob", "push", "sent")]
    assert caplog.text.count("Only someone it was addressed to") == 3


async def test_an_admin_may_press_even_without_being_a_person(hass, home):
    await home.start()
    home.users["root"] = await hass.auth.async_create_user(
        "Root", group_ids=["system-admin"]
    )
    for user, name in (("alice", "Alice"), ("root", "Root")):
        await home.send("For Bob", to="bob", ack=True)
        await home.press(user, home.pushes("bob")[-1], "Acknowledge")
        assert home.messages("bob")[-1] == f"✓ Acknowledged by {name}\nFor Bob"


async def test_a_button_belongs_to_one_occurrence_of_a_reused_id(home):
    await home.start()
    await home.send("Leak", id="leak", ack=True)
    await home.call("resolve", id="leak")
    await home.send("Leak again", id="leak", ack=True)
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    assert [each["state"] for each in await home.history()] == ["open", "resolved"]


async def test_resolved_then_acknowledged_a_second_later_stays_resolved(freezer, home):
    await home.start()
    await home.call("resolve", id=await home.send("Leak", ack=True))
    await home.advance(1)
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    assert await standing(home) == ("resolved", None, None, None)
    assert home.messages("bob") == ["Leak", "clear_notification"]
    assert home.happened("acknowledged") == []


async def test_a_button_works_after_a_restart_and_not_while_unloaded(
    hass, freezer, home
):
    await home.start()
    await home.send("Leak", ack=True)
    await home.stop()
    await home.press("carol", home.pushes("carol")[0], "Acknowledge")
    assert PRESS not in hass.bus.async_listeners()
    await home.restart(down_for=3 * 86400)
    await home.reload({})
    assert hass.bus.async_listeners()[PRESS] == 1
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    assert await standing(home) == ("acknowledged", "bob", "push", None)


async def test_other_actions_change_nothing_and_raise_no_error(hass, home, caplog):
    await home.start()
    await home.send("Garage", answers=CHOICES)
    uid = (await home.history())[0]["uid"]
    for action in (
        *(None, 7, ["x"], "", "OPEN_GATE", "NOTIFY_TREE_", "NOTIFY_TREE_ACK_00"),
        *(f"NOTIFY_TREE_{verb}_{uid}" for verb in ("ACK", "ANSWER2", "RESOLVE", "A_B")),
        f"NOTIFY_TREE_ANSWER0_{uid}\n",
    ):
        hass.bus.async_fire(PRESS, {"action": action}, context=home.context("bob"))
    hass.bus.async_fire(PRESS, context=home.context("bob"))
    await home.settle()
    assert await standing(home) == OPEN
    assert [each for each in caplog.records if each.levelname == "ERROR"] == []


async def test_a_message_held_overnight_keeps_its_buttons(freezer, home):
    freezer.move_to("2027-01-05 23:00:00+00:00")
    await home.start(
        {"people": {"bob": {"quiet_hours": {"from": "22:00", "to": "07:00"}}}}
    )
    await home.send("Bins", to="bob")
    await home.send("Post", to="bob")
    await home.send("Garage", id="garage", to="bob", answers=CHOICES)
    await home.send("Leak", to="bob", priority="critical")
    assert home.messages() == ["Leak"]
    await home.advance(hours=8)
    [push] = [each for each in home.pushes()[1:] if buttons(each)]
    await home.press("bob", push, "Close it")
    assert await standing(home, "garage") == ("acknowledged", "bob", "push", "close")


async def test_an_answer_stops_an_sms_that_waits_on_a_retry(freezer, home, twilio):
    await home.start(
        {"channels": {"sms": twilio.channel()}, "people": {"bob": {"phone": NUMBER}}}
    )
    twilio.fail(503, times=1)
    await home.send("Leak", to="bob", ack=True)
    assert ("bob", "sms", "waiting") in await home.deliveries()
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    await home.advance(minutes=10, step=60)
    assert len(twilio.requests) == 1
    assert ("bob", "sms", "skipped") in await home.deliveries()
