"""What the dashboard card shows each viewer, and what its buttons may answer."""

import json

from homeassistant.auth.const import GROUP_ID_USER
from homeassistant.components.frontend import DATA_EXTRA_MODULE_URL
import pytest


@pytest.fixture
def config():
    return {
        "displays": ["hall tablet"],
        "alerts": {
            "leak": {
                "preset": "leak",
                "name": "Water",
                "to": "bob",
                "message": "The key is under the mat",
                "answers": ["Shut the valve", "Leave it"],
            },
        },
    }


async def rows(viewer, **fields):
    return (await viewer("card", **fields))["rows"]


async def test_an_incident_has_its_words_only_for_those_addressed(
    home, connect, alice, bob, sense
):
    carol = await connect("carol")
    assert (await rows(bob), (await bob("card"))["more"]) == ([], 0)
    await sense("Sink", "on")

    [own] = await rows(bob)
    assert (own["message"], own["priority"]) == ("The key is under the mat", "critical")
    assert [each["title"] for each in own["answers"]] == ["Shut the valve", "Leave it"]
    for viewer, uids in ((carol, []), (alice, own["uids"])):
        [row] = await rows(viewer)
        assert row == {
            "key": "alerts.leak",
            "title": "Water",
            "message": "Sink",
            "place": "Kitchen",
            "priority": "critical",
            "entry": None,
            "count": 1,
            "members": [],
            "referrals": [],
            "answers": [],
            "answered_by": None,
            "raised_by": None,
            "since": own["since"],
            "cleared": False,
            "uids": uids,
        }
    refusal = await carol.refusal("card_answer", uids=own["uids"])
    assert refusal.code == "not_addressed"

    assert (await bob("card_answer", uids=own["uids"], answer="Leave it"))["first"]
    assert not (await alice("card_answer", uids=own["uids"]))["first"]
    [record] = await home.history(type="leak")
    assert (record["acknowledged_by"], record["acknowledged_via"]) == ("bob", "card")
    [answered] = await rows(bob)
    assert (answered["answered_by"], answered["uids"]) == ("Bob", [])
    assert "Bob" not in json.dumps(await carol("card"))
    await sense("Sink", "off")
    assert await rows(bob) == []


async def test_a_leak_that_dried_unanswered_is_only_a_count_for_others(
    connect, bob, sense
):
    await sense("Sink", "on")
    await sense("Sink", "off")

    [row] = await rows(bob)
    assert (row["cleared"], len(row["uids"])) == (True, 1)
    card = await (await connect("carol"))("card", at="area:garage")
    assert (card["rows"], card["alarms"], card["more"]) == ([], 1, 0)


async def test_a_question_shows_only_to_whom_it_needs(alice, bob, raised):
    uid = await raised("A present?", to="bob", ack=True)
    await raised("No answer is wanted", to="bob")

    assert [row["title"] for row in await rows(bob)] == ["A present?"]
    card = await alice("card")
    assert (card["rows"], card["more"]) == ([], 0)
    await bob("snooze", uid=uid, minutes=5)
    assert await rows(bob) == []


async def test_a_place_narrows_the_card_and_a_wrong_place_hides_nothing(bob, sense):
    await sense("Sink", "on")

    assert len(await rows(bob, at="floor:ground_floor")) == 1
    garage = await bob("card", at="area:garage")
    assert (garage["place"], garage["rows"]) == ("Garage", [])
    wrong = await bob("card", at="area:attic")
    assert "area:attic" in wrong["place_problem"]
    assert len(wrong["rows"]) == 1


async def test_an_answer_leaves_a_member_that_the_card_had_not_shown(bob, sense):
    await sense("Sink", "on")
    [shown] = await rows(bob)
    await sense("Boiler", "on", area="utility_room")
    [group] = await rows(bob)
    assert len(group["uids"]) == 2

    await bob("card_answer", uids=shown["uids"])

    [left] = await rows(bob)
    assert set(left["uids"]) == set(group["uids"]) - set(shown["uids"])
    assert left["answered_by"] is None


async def test_a_display_acknowledges_any_incident_and_gives_no_other_answer(
    hass, home, connect, sense, raised
):
    for name in ("Hall tablet", "Guest"):
        home.users[name] = await hass.auth.async_create_user(
            name, group_ids=[GROUP_ID_USER]
        )
    tablet, guest = await connect("Hall tablet"), await connect("Guest")
    question = await raised("A present?", to="bob", ack=True)
    await sense("Sink", "on")
    await sense("Boiler", "on")

    [row] = await rows(tablet)
    assert [each["text"] for each in row["members"]] == ["Boiler", "Sink"]
    assert (row["answers"], len(row["uids"])) == ([], 2)
    for viewer, fields in (
        (tablet, {"uids": row["uids"], "answer": "Leave it"}),
        (tablet, {"uids": [question]}),
        (guest, {"uids": row["uids"]}),
    ):
        assert (await viewer.refusal("card_answer", **fields)).code == "not_addressed"

    assert await tablet("card_answer", uids=row["uids"]) == {"first": True}
    records = await home.history(type="leak")
    answers = [(each["acknowledged_by_name"], each["answer"]) for each in records]
    assert answers == [("Hall tablet", None)] * 2
    assert [row["answered_by"] for row in await rows(tablet)] == ["Hall tablet"]
    assert [row["answered_by"] for row in await rows(guest)] == [None]


async def test_an_alarm_that_has_no_row_is_counted_and_nothing_more(
    alice, bob, sense, raised
):
    await raised("Bob has fallen", to="carol", priority="critical")

    card = await bob("card")
    assert (card["rows"], card["alarms"]) == ([], 1)
    assert "fallen" not in json.dumps(card)
    assert (await bob("overview"))["alarms_for_others"] == 1

    await sense("Sink", "on")
    assert (await bob("card", at="area:garage"))["alarms"] == 2
    assert (await bob("overview"))["alarms_for_others"] == 1


async def test_what_is_still_wrong_leads_a_group(bob, sense):
    for name in ("Sink", "Boiler", "Tank"):
        await sense(name, "on")
    await sense("Tank", "off")

    [row] = await rows(bob)

    members = [(each["text"].split()[0], each["cleared"]) for each in row["members"]]
    assert members == [("Boiler:", False), ("Sink:", False), ("The", True)]


async def test_an_unknown_uid_is_refused_as_another_persons_is(bob):
    assert (await bob.refusal("card_answer", uids=["none"])).code == "not_addressed"
    assert (await bob.refusal("card_answer", uids=[])).code == "invalid_input"


async def test_the_card_is_served_to_every_page_until_the_unload(
    hass, home, hass_client_no_auth
):
    await home.start()
    [url] = hass.data[DATA_EXTRA_MODULE_URL].urls
    response = await (await hass_client_no_auth()).get(url)
    assert "notify-tree-card" in await response.text()

    await home.stop()

    assert not hass.data[DATA_EXTRA_MODULE_URL].urls


async def test_a_flood_is_one_row_that_one_tap_answers(hass, home, alice, bob):
    for number in range(300):
        hass.states.async_set(
            f"binary_sensor.wet_{number}", "on", {"device_class": "moisture"}
        )
    await home.settle()

    [own], [public] = await rows(bob), await rows(alice)
    assert (len(own["uids"]), len(public["uids"])) == (300, 300)
    assert (await alice("card_answer", uids=public["uids"]))["first"]
    assert [row["uids"] for row in await rows(bob)] == [[]]
