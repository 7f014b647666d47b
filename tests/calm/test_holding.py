"""Silences, suppression and the wait for someone at home stop the clock, and lose nothing."""

from homeassistant.exceptions import ServiceValidationError, Unauthorized
import pytest

from .conftest import rang, titles

DOOR = {"device_class": "door", "to": "bob", "priority": "high"}
TO_CAROL = {"escalate": {"after": "2m", "to": "carol"}}


async def reason(home):
    return (await home.history(limit=1))[0]["deliveries"][0]["reason"]


@pytest.mark.parametrize("ends_early", [False, True])
async def test_after_a_silence_what_is_still_wrong_is_told(home, fleet, ends_early):
    _, shut = fleet.add(2, "door", area="garage")
    await home.start({"alerts": {"door": DOOR | TO_CAROL}})
    silence = await home.call("silence", at="Garage", duration="2h", user="alice")
    await fleet.set("on")
    await fleet.set("off", shut)
    for message in ("Motion", "Noise"):
        await home.send(message, source="area:garage", to="bob", priority="high")
    assert await reason(home) == "Held until 14:00 by a silence that Alice set"
    await home.send("Elsewhere", source="area:kitchen", to="bob")
    await home.send(
        "Fire", source="area:garage", to="bob", priority="critical", ack=False
    )
    await home.restart()
    await home.advance(hours=1, step=600)
    assert home.messages() == ["Elsewhere", "Fire"]
    assert home.happened("failed") == home.happened("escalated") == []
    home.told()

    if ends_early:
        await home.call("unsilence", **silence)
    else:
        await home.advance(hours=1)
    assert sorted(titles(home)) == ["2 notifications during a silence", "Door"]
    assert (await home.call("status"))["silences"] == []
    await home.advance(119)
    assert home.pushes("carol") == []
    await home.advance(1)
    assert len(home.pushes("carol")) == 1


async def test_a_silence_stops_the_reminders_of_what_was_told_before(home, fleet):
    fleet.add(1, "door")
    await home.start({"alerts": {"door": DOOR | {"priority": "critical"}}})
    await fleet.set("on")
    await home.call("silence", type="do*", include_critical=True)
    await home.advance(minutes=59, step=300)
    assert len(rang(home)) == 1
    await home.advance(60)
    assert len(rang(home)) == 2


async def test_only_a_written_lifetime_drops_what_a_silence_holds(home):
    await home.start()
    await home.call("silence", at="home", duration="3 days")
    await home.send("Kept", to="bob")
    await home.send("Dropped", to="bob", expires_after="1h")
    await home.advance(days=3)
    assert [each.partition("\n")[0] for each in home.messages()] == ["Kept"]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "at or type is needed"),
        ({"at": "Garrage"}, "no place called Garrage"),
        ({"type": "x", "duration": "31 days"}, "at most 30 days"),
        (
            {"type": "x", "duration": "25h", "include_critical": True},
            "at most 24 hours",
        ),
    ],
)
async def test_a_silence_that_could_be_a_mistake_is_refused(home, fields, cause):
    await home.start()
    with pytest.raises(ServiceValidationError, match=cause):
        await home.call("silence", **fields)
    with pytest.raises(Unauthorized):
        await home.call("silence", at="home", user="bob")
    assert (await home.call("status"))["silences"] == []


@pytest.mark.parametrize("end", ["off", "unavailable", "switch"])
async def test_a_suppression_ends_with_its_cause_its_data_or_its_switch(
    home, fleet, end
):
    [bridge], (door, shut) = fleet.add(1, "problem"), fleet.add(2, "door")
    [smoke] = fleet.add(1, "smoke")
    held = {"suppressed_by": "bridge", "to": "bob", "repeat": False}
    await home.start(
        {
            "alerts": {
                "bridge": {"entity_id": bridge, "to": "alice"},
                "door": DOOR | TO_CAROL | held,
                "smoke": {"entity_id": smoke, "priority": "critical"} | held,
            }
        }
    )
    await fleet.set("on", bridge, smoke, shut, door)
    assert await reason(home) == "Held while the alert bridge has an incident"
    await fleet.set("off", shut)
    await home.restart()
    await home.advance(days=2, step=43200)
    assert (titles(home), home.pushes("carol")) == (["Smoke"], [])

    if end == "switch":
        await home.call("switch.turn_off", entity_id="switch.notify_tree_alert_bridge")
    else:
        await fleet.set(end, bridge)
    assert (titles(home), home.pushes("carol")) == (["Smoke", "Door"], [])
    await home.advance(120)
    assert len(home.pushes("carol")) == 1


async def test_a_door_that_opened_while_its_rule_was_off_is_told(home, fleet):
    _, shut = fleet.add(2, "door")
    rule = {"to": "bob"} | TO_CAROL
    await home.start(
        {"alerts": {"door": {"device_class": "door"}}, "rules": {"r": rule}}
    )
    await home.call("switch.turn_off", entity_id="switch.notify_tree_rule_r")
    await fleet.set("on")
    await fleet.set("off", shut)
    await home.send("Motion")
    await home.advance(200)
    await home.call("switch.turn_on", entity_id="switch.notify_tree_rule_r")
    [push] = home.pushes()
    assert push["message"] == "S0 in Kitchen is open"
    assert push["data"]["actions"][0]["title"] == "Acknowledge"
    await home.advance(120)
    assert len(home.pushes("carol")) == 1


async def test_a_snooze_covers_its_type_from_its_source_and_nothing_higher(home):
    await home.start()
    motion = {"to": "bob", "source": "area:garage", "type": "motion"}
    await home.call("snooze", id=await home.send("First", **motion), user="bob")
    await home.send("Same", **motion)
    await home.send("Other type", **motion | {"type": "door"})
    await home.send("Higher", **motion, priority="high")
    assert home.messages() == ["First", "Other type", "Higher"]


async def test_after_quiet_hours_at_most_five_questions_come_singly(home):
    await home.start(
        {"people": {"bob": {"quiet_hours": {"from": "11:00", "to": "13:00"}}}}
    )
    await home.send("Urgent", to="bob", ack=True, priority="high")
    for number in range(11):
        await home.send(f"Question {number}", to="bob", ack=True)
    await home.advance(hours=1)
    singly = [
        push["message"].partition("\n")[0]
        for push in home.pushes()
        if "actions" in push["data"]
    ]
    assert sorted(singly) == [
        "Question 10",
        "Question 7",
        "Question 8",
        "Question 9",
        "Urgent",
    ]
    assert list(filter(None, titles(home))) == ["7 notifications during quiet hours"]


async def test_next_home_is_whoever_is_at_home_or_else_the_first_to_arrive(hass, home):
    def move(name, state):
        hass.states.async_set(
            f"person.{name}", state, hass.states.get(f"person.{name}").attributes
        )

    await home.start(
        {
            "rules": {
                "r": {"to": "next_home", "escalate": {"after": "2m", "to": "alice"}}
            }
        }
    )
    for name in ("alice", "bob", "carol"):
        move(name, "not_home")
    await home.send("Fire", priority="critical", id="fire")
    assert home.told() == ["alice", "bob", "carol"]
    await home.call("resolve", id="fire")
    home.told()
    await home.send("Parcel", priority="high", id="parcel")
    await home.restart()
    await home.advance(days=2, step=43200)
    assert (home.told(), home.happened("failed")) == ([], [])

    move("carol", "home")
    await home.advance(1)
    move("bob", "home")
    await home.advance(100)
    assert home.told() == ["carol"]
    await home.advance(20)
    assert home.told() == ["alice"]
    await home.send("Bins")
    assert home.told() == ["bob", "carol"]
