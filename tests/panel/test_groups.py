"""A group is one entry of the inbox, made of the viewer's own members."""

import json

import pytest

from custom_components.notify_tree.panel.list_records import PAGE_SIZE


@pytest.fixture
def member(raised):
    return lambda message, **fields: raised(message, type="offline", ack=True, **fields)


async def entries(panel, **filters):
    return (await panel("inbox", **filters))["notifications"]


async def test_a_large_group_is_one_entry_in_every_list(home, bob, raised, member):
    await raised("Sensor shopping list")
    for number in range(299):
        await home.send(f"Sensor {number}", type="offline", ack=True, to="bob")
    last = await member("Sensor 299", to="bob")

    for filters in ({}, {"unread": True}, {"search": "sensor"}):
        page = await bob("inbox", **filters)
        assert [each["member_count"] for each in page["notifications"]] == [300, 0]
        assert page["more"] is False
    [needed] = await entries(bob, needs_me=True)
    [found] = await entries(bob, search="Sensor 123")
    assert needed["group"] == found["group"]
    assert found["member_count"] == 300
    assert "members" not in needed
    assert len((await bob("entry", uid=last))["members"]) == 300
    assert (await bob("overview"))["unread"] == 2

    await bob("mark_read", uids=[last])

    assert await bob.messages(unread=True) == ["Sensor shopping list"]
    assert (await home.call("status"))["unread"]["bob"] == 1


async def test_a_search_has_a_further_page_after_a_group(bob, raised, member):
    for number in range(PAGE_SIZE):
        await raised(f"Sensor note {number}", to="bob", priority="low")
    for number in range(3):
        await member(f"Sensor {number}")

    first = await bob("inbox", search="sensor")

    assert first["more"] is True
    before = first["notifications"][-1]["uid"]
    assert await bob.messages(search="sensor", before=before) == ["Sensor note 0"]


async def test_a_resident_sees_and_answers_only_their_own_members(alice, bob, member):
    hers = await member("Safe", to="alice")
    shared = await member("Boiler", to=["alice", "bob"], payload={"pin": "secret"})
    await member("Bike", to="bob")

    entry = await bob("entry", uid=shared)
    assert [each["message"] for each in entry["members"]] == ["Boiler", "Bike"]
    replies = json.dumps([entry, await bob("inbox")])
    assert "Safe" not in replies
    assert "secret" not in replies
    assert await entries(bob, search="Safe") == []
    assert (await bob.refusal("entry", uid=hers)).code == "no_such_notification"

    await bob("mark_read", uids=[hers, shared])
    await bob("answer", uid=shared, up_to=entry["newest_uid"])

    [row] = (await alice("history"))["notifications"]
    history = (await alice("group", uid=row["uid"]))["members"]
    assert {each["message"]: each["state"] for each in history} == {
        "Safe": "open",
        "Boiler": "acknowledged",
        "Bike": "acknowledged",
    }
    assert (row["group"], row["member_count"]) == (entry["group"], 3)
    assert await entries(bob, needs_me=True) == []
    assert (await alice("overview"))["unread"] == 1


async def test_a_group_whose_first_member_has_ended_still_needs_me(alice, bob, member):
    first, second, _ = [await member(name) for name in ("Boiler", "Bike", "Shed")]
    await alice("resolve", uid=first)

    [needed], [listed] = await entries(bob, needs_me=True), await entries(bob)

    assert (needed["uid"], listed["uid"]) == (second, first)
    assert needed["group"] == listed["group"]
    assert listed["snooze_uid"] == second
    await bob("answer", uid=first, up_to=listed["newest_uid"])
    assert await entries(bob, needs_me=True) == []


async def test_a_snooze_covers_a_group_but_not_a_critical_that_joins(bob, member):
    first = await member("Boiler", source="area:kitchen")
    await member("Bike", source="area:garage")
    await bob("snooze", uid=first, minutes=5)
    await member("Shed", source="area:hall")

    [entry] = await entries(bob)
    assert entry["snoozed_until"]
    assert entry["snooze_scope"]["group"] is True
    assert await entries(bob, needs_me=True) == []

    await member("Smoke alarm", priority="critical")

    [entry] = await entries(bob, needs_me=True)
    assert (entry["member_count"], entry["snoozed_until"]) == (4, None)


async def test_a_late_answer_covers_a_lapsed_group(freezer, home, bob, member):
    uid, _ = [await member(name, expires_after="5s") for name in ("Boiler", "Bike")]
    await home.advance(6)
    entry = await bob("entry", uid=uid)
    assert entry["state"] == "expired"

    await bob("answer", uid=uid, up_to=entry["newest_uid"])

    members = (await bob("entry", uid=uid))["members"]
    assert [each["state"] for each in members] == ["acknowledged"] * 2
