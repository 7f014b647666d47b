"""The lines that say whom a notification reached, and the faults that Health shows."""

import pytest


@pytest.fixture
def config(twilio):
    return {
        "channels": {
            "sms": twilio.channel(min_priority="high"),
            "call": twilio.voice_channel(),
        },
        "people": {"bob": {"phone": "+15555550112"}},
        "rules": {
            "wet": {
                "match": {"type": "wet"},
                "to": "alice",
                "group": True,
                "escalate": [{"after": "2m", "to": "carol"}],
            }
        },
        "contacts": {"oma": {"phone": "+15555550112"}},
    }


async def lines(panel, uid):
    reach = (await panel("timeline", uid=uid))["reach"]
    return {each["name"]: each for each in reach["lines"]}


async def channel(panel, name):
    return next(c for c in (await panel("health"))["channels"] if c["name"] == name)


async def test_a_line_follows_the_best_way_and_names_a_failing_way(home, alice, raised):
    await home.add_phone("bob", "tablet")
    home.relay.fail(400, to="tablet")

    uid = await raised("Hot", to=["bob", "oma", "nobody"], priority="high")

    found = await lines(alice, uid)
    assert {name: each["fate"] for name, each in found.items()} == {
        "Bob": "sent",
        "Oma": "sent",  # By Bob's SMS, to the number that they share
        "Alice": "left_out",
        "Carol": "left_out",
    }
    assert sorted(found["Bob"]["ways"]) == ["bob", "sms"]
    assert [each["way"] for each in found["Bob"]["troubles"]] == ["tablet"]
    notes = (await alice("timeline", uid=uid))["reach"]["notes"]
    assert notes == ["No person or contact is known as nobody"]


async def test_a_line_says_what_a_receipt_confirms(
    freezer, home, twilio, connect, raised
):
    twilio.report("delivered")
    texted = await raised("Hot", to="oma", priority="high")
    sent = await (await connect("alice"))(
        "rehearse", person="oma", channel="call", priority="critical", ack=True
    )
    await home.settle()
    twilio.calls[-1].end()
    await home.advance(10, step=5)
    alice = await connect("alice")

    [called] = (await alice("rehearsal", **sent))["lines"]
    assert (called["fate"], called["ways"]) == ("picked_up", ["call"])
    assert (await lines(alice, texted))["Oma"]["fate"] == "confirmed"
    rows = (await alice("history"))["notifications"]
    assert rows[1]["fates"] == {"confirmed": 1, "left_out": 3}


async def test_a_step_that_joins_a_running_clock_says_so(
    freezer, home, connect, raised
):
    leak = {"type": "wet", "priority": "critical"}
    uid = await raised("Wet", source="area:hall", **leak)
    await home.advance(minutes=3, step=60)
    alice = await connect("alice")

    [step] = (await alice("timeline", uid=uid))["reach"]["rounds"]
    assert step["haste"] is None
    # A critical passes through its group's hold at once, which is not worth a word.
    found = await lines(alice, uid)
    assert (found["Alice"]["reasons"], found["Carol"]["reasons"]) == (
        [],
        ["Escalation step 1"],
    )
    second = await alice("explain", notification=leak | {"source": "area:kitchen"})
    assert "joins an earlier problem" in second["rounds"][0]["haste"]


async def test_reminders_are_counted_and_not_listed(freezer, home, connect, raised):
    uid = await raised("Door", to="carol", repeat="1m")
    await home.advance(minutes=5, step=60)
    alice = await connect("alice")

    trail = (await lines(alice, uid))["Carol"]["trail"]

    assert [each["count"] for each in trail] == [1, 5]
    [reminders] = (await alice("timeline", uid=uid))["reach"]["rounds"]
    assert (reminders["number"], reminders["names"]) == (5, ["Carol"])


async def test_a_fault_that_lost_a_message_lasts_until_its_phone_is_gone(
    freezer, hass, home, connect, raised
):
    home.relay.fail(503, to="carol")
    await raised("Soon stale", to="carol", expires_after="1m")
    await home.advance(minutes=2)
    alice = await connect("alice")

    [fault] = (await channel(alice, "push"))["faults"]
    assert (fault["names"], fault["way"]) == (["Carol"], "carol")
    # Retry would not send it, so it is not listed.
    assert (await alice("health"))["failed"]["count"] == 0

    await hass.config_entries.async_remove(home.phones["carol"].entry_id)
    await home.advance(2)
    assert not (await channel(alice, "push"))["problem"]


async def test_a_backlogs_summary_counts_as_all_that_it_carries(
    freezer, home, connect, raised
):
    home.relay.fail(503, to="carol")
    for number in range(12):
        await raised(f"Late {number}", to="carol")
    await home.advance(minutes=12, step=180)

    health = await (await connect("alice"))("health")

    assert (health["waiting"], health["stuck"]["count"]) == (12, 12)
    assert [each["has_timeline"] for each in health["stuck"]["items"]] == [False]


async def test_lines_follow_a_changed_key(freezer, home, config, connect, raised):
    uid = await raised("Wet", type="wet", priority="critical")
    await home.advance(minutes=3, step=60)
    await home.press("carol", home.pushes("carol")[0], "Acknowledge")

    people = {"caro": {"person": "carol"}, "robert": {"person": "bob"}}
    await home.reload(config | {"people": people, "rules": {}})

    reach = (await (await connect("alice"))("timeline", uid=uid))["reach"]
    assert {(each["person"], each["fate"]) for each in reach["lines"]} == {
        ("alice", "sent"),
        ("caro", "answered"),
        ("robert", "left_out"),
        ("oma", "left_out"),
    }


async def test_a_member_that_no_message_named_is_not_called_sent(
    freezer, home, config, twilio, connect, raised
):
    rule = {"to": "oma", "group": {"wait": "1s"}}
    await home.reload(config | {"rules": {"all": rule}})
    for message in ("First", "Second"):
        uid = await raised(message, priority="high")
        await home.advance(40, step=20)

    assert [each.form["Body"].split()[0] for each in twilio.accepted()] == ["First"]
    line = (await lines(await connect("alice"), uid))["Oma"]
    assert (line["fate"], line["at"]) == ("skipped", None)
    assert line["reasons"] == ["Its group's message has gone here already"]
