"""A test is a real alarm for one person, and nothing for anybody else."""

import pytest

ALARM = {"priority": "critical", "ack": True}


@pytest.fixture
def config(twilio, slack):
    return {
        "channels": {
            "sms": twilio.channel(min_priority="high", throttle={"max_per_hour": 1}),
            "family": slack.channel(),
        },
        "people": {"bob": {"phone": "+15555550112"}},
        "rules": {
            "all": {"to": "everyone", "escalate": [{"after": "1m", "to": "carol"}]}
        },
    }


async def last_answers(panel):
    people = (await panel("rehearsals"))["people"]
    return {each["id"]: each["answered"] for each in people}


async def test_it_rings_by_every_channel_and_its_answer_outlives_restarts(
    home, twilio, slack, alice, bob
):
    await bob("rehearse", **ALARM)
    await home.settle()

    [push] = home.pushes()
    assert (push["push_token"], push["data"]["channel"]) == ("bob", "alarm_stream")
    assert (len(twilio.accepted()), slack.accepted()) == (1, [])
    assert await last_answers(bob) == {"bob": None}

    await home.restart()
    await home.press("bob", push, "Acknowledge")
    await home.restart()

    answers = await last_answers(alice)
    assert (answers["bob"]["way"], answers["bob"]["priority"]) == ("push", "critical")
    assert answers["alice"] is None
    assert home.events == []


async def test_nobody_else_hears_of_a_test_that_fails_or_goes_unanswered(
    freezer, home, slack, bob
):
    home.relay.fail(503, to="bob")
    await bob("rehearse", channel="push", **ALARM)
    assert await home.history(open=True) == []
    pending = await home.call("explain", message="Hello", to="pending")
    assert {each["state"] for each in pending["deliveries"]} == {"skipped"}

    await home.advance(minutes=16, step=240)
    home.relay.recover()
    await home.advance(minutes=1)

    assert (home.pushes(), slack.accepted(), home.events) == ([], [], [])
    [record] = await home.history()
    assert (record["state"], record["left_out"]) == ("expired", [])


async def test_it_meets_the_gates_and_spends_no_cap(home, twilio, bob):
    sent = await bob("rehearse", channel="sms", priority="normal", ack=False)
    [line] = (await bob("rehearsal", **sent))["lines"]
    assert line["reasons"] == ["The channel sms takes only high and above"]

    await bob("rehearse", channel="sms", priority="high", ack=False)
    await home.send("Real", to="bob", via="sms", priority="high")

    assert len(twilio.accepted()) == 2


async def test_only_an_admin_tests_others_and_shared_channels(
    home, slack, alice, bob, raised
):
    for fields, code in (
        ({"person": "carol"}, "unauthorized"),
        ({"channel": "family"}, "unreachable"),
        ({"channel": "fax"}, "no_such_channel"),
    ):
        assert (await bob.refusal("rehearse", **ALARM, **fields)).code == code
    assert (await alice.refusal("rehearse", channel="sms", **ALARM)).code == (
        "unreachable"
    )

    await alice("rehearse", channel="family", **ALARM)
    await home.settle()
    assert (len(slack.accepted()), home.told()) == (1, [])

    for_carol = await alice("rehearse", person="carol", **ALARM)
    await home.settle()
    assert home.told() == ["carol"]
    # An admin's answer proves nothing about Carol's phone.
    await alice("answer", **for_carol)
    assert set((await last_answers(alice)).values()) == {None}
    for uid in (for_carol["uid"], await raised("Real", user="bob")):
        refusal = await bob.refusal("rehearsal", uid=uid)
        assert refusal.code == "no_such_notification"


async def test_a_residents_tests_are_limited_for_each_address(home, twilio, alice, bob):
    for _ in range(11):
        sent = await bob("rehearse", channel="sms", **ALARM)
        await home.settle()

    assert len(twilio.accepted()) == 10
    [line] = (await bob("rehearsal", **sent))["lines"]
    assert line["reasons"] == ["This address has already had 10 tests within a day"]

    await alice("rehearse", person="bob", channel="sms", **ALARM)
    await home.send("Real", to="bob", via="sms", priority="high")
    assert len(twilio.accepted()) == 12
