"""Only a mute or a rule that names its type holds or changes an adopted push."""

import pytest

from .conftest import BOB, ON, mute

NIGHT = "2027-01-05 23:00:00"
RINGS = {"channel": "alarm_stream"}
WASHER = {"match": {"type": "washer"}}


@pytest.mark.parametrize(
    "section",
    [
        {"people": {"bob": {"quiet_hours": {"from": "22:00", "to": "07:00"}}}},
        {"people": {"bob": {"min_priority": "high"}}},
        {"people": {"bob": {"quiet_hours": "a typo"}}},
        {"channels": {"push": {"min_priority": "critical"}}},
        {"channels": {"push": {"throttle": {"max_per_hour": 1}}}},
        {"rules": {"all": {"digest": {"every": "1h"}}}},
        {"rules": {"all": {"match": {"type": "wash*"}, "priority": "critical"}}},
        {"rule": {"mistyped": {"to": "alice"}}},
    ],
    ids=str,
)
async def test_the_homes_other_settings_leave_it_alone(freezer, home, run, section):
    freezer.move_to(NIGHT)
    await home.start(ON | section)
    home.relay.clear()

    await run("washer", "One")
    await run("washer", "Two")

    assert home.messages() == home.messages("bob") == ["One", "Two"]
    assert not any("data" in push for push in home.pushes())
    assert len(await home.history(type="washer")) == 2


async def test_a_silence_leaves_it_alone(home, run):
    await home.start(ON)
    await home.call("silence", at="home", duration="1h", include_critical=True)
    await run("washer", "Done")
    assert await home.deliveries() == [("bob", "push", "sent")]


async def test_it_leaves_the_channels_cap_to_our_own_messages(home, run):
    await home.start(ON | {"channels": {"push": {"throttle": {"max_per_hour": 1}}}})
    await run("washer", "Done")
    await home.send("Ours", to="bob")
    assert home.messages() == ["Done", "Ours"]


async def test_only_a_mute_of_its_own_type_stops_it(home, run):
    await home.start(ON)
    await mute(home, "bob", "*", "door*", "adopted", "Washer", places=("home",))

    await run("washer", "Muted")
    await run("washer", "Not muted by Alice", "notify.mobile_app_alice")
    await run("washer", "An alarm", data=RINGS)
    await run("doorbell", "Ding")
    await home.call(BOB, message="From nobody")

    assert home.messages() == ["Not muted by Alice", "An alarm", "Ding", "From nobody"]


async def test_a_snooze_brings_back_that_push_and_holds_no_other(freezer, home, run):
    await home.start(ON)
    await run("washer", "Done")
    [entry] = await home.inbox("bob")

    await home.call("snooze", id=entry["id"], duration="30m", user="bob")
    await run("washer", "Done again")
    assert home.messages() == ["Done", "Done again"]
    await home.advance(minutes=31)

    assert home.messages() == ["Done", "Done again", "Done"]


async def test_a_flood_is_not_summarised_and_stops_at_the_reserve(home, run):
    home.relay.daily_quota = 60
    await home.start(ON)

    for number in range(40):
        await run("washer", f"Load {number}")
    assert home.messages("bob") == [f"Load {number}" for number in range(35)]
    await run("doorbell", "Fire", data=RINGS)
    await run("doorbell", "Fire", data=RINGS)

    assert home.messages("bob")[35:] == ["Fire"]


async def test_a_rule_may_throttle_it(home, run):
    rule = WASHER | {"throttle": {"max_per_hour": 1}}
    await home.start(ON | {"rules": {"calm": rule}})
    for name in ("washer", "washer", "doorbell", "doorbell"):
        await run(name, name)
    assert home.messages() == ["washer", "doorbell", "doorbell"]


@pytest.mark.parametrize(
    "how", [{"digest": {"every": "1h"}}, {"group": {"wait": "1m"}}]
)
async def test_a_rule_may_make_one_message_of_many(freezer, home, run, how):
    await home.add_phone("bob", "tablet")
    await home.start(ON | {"rules": {"calm": WASHER | how}})
    await run("washer", "First load")
    await run("washer", "Second load")
    assert home.pushes() == []

    await home.advance(minutes=61)

    [push] = home.pushes()
    assert push["push_token"] == "bob"
    assert "First load" in push["message"]
    assert "Second load" in push["message"]


async def test_a_rule_may_make_it_ring_but_adds_no_hearer(home, run):
    rule = WASHER | {"priority": "critical", "to": "carol"}
    await home.start(ON | {"rules": {"loud": rule}})
    await run("washer", "Leak", data={"tag": "washer"})
    [push] = home.pushes()
    assert (push["push_token"], push["data"]["tag"]) == ("bob", "washer")
    assert push["data"]["channel"] == "alarm_stream"


async def test_a_rule_may_send_it_another_way(home, run, resend):
    section = {
        "channels": {"mail": resend.channel()},
        "people": {"bob": {"email": "bob@example.com"}},
        "rules": {"by_mail": WASHER | {"via": "mail"}},
    }
    await home.start(ON | section)
    await run("washer", "Done")
    assert home.told() == []
    assert [each.to for each in resend.accepted()] == ["bob@example.com"]


@pytest.mark.parametrize(
    ("then", "is_escalated"),
    [("nothing", True), ("answer", False), ("clear", False), ("carol's clear", True)],
)
async def test_a_rule_may_escalate_it(freezer, home, run, then, is_escalated):
    rule = WASHER | {"escalate": {"after": "5m", "to": "alice"}}
    await home.start(ON | {"rules": {"insist": rule}})
    data = {"tag": "washer", "actions": [{"action": "LATER", "title": "Later"}]}
    await run("washer", "Done", data=data)
    [push] = home.pushes()
    assert push["data"]["actions"][0] == data["actions"][0]

    if then == "answer":
        await home.press("bob", push, "Acknowledge")
    elif then != "nothing":
        user = None if then == "clear" else "carol"
        await home.call(BOB, message="clear_notification", data=data, user=user)
    await home.advance(minutes=6)

    assert len(home.pushes("alice")) == is_escalated
