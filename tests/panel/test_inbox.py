"""Reading, answering and snoozing in one's own inbox, and sending."""

from homeassistant.setup import async_setup_component
import pytest

from custom_components.notify_tree.panel.list_records import PAGE_SIZE
from tests.channels.conftest import JPEG, Door


async def test_the_inbox_has_one_entry_a_thread_and_keeps_read_state(bob, raised):
    await raised("Washing started", thread="washing")
    door = await raised("Door open", source="area:garage", ack=True)
    await raised("Washing done", thread="washing")

    assert await bob.messages() == ["Washing done", "Door open"]
    assert await bob.messages(needs_me=True) == ["Door open"]
    assert await bob.messages(search="GARAGE") == ["Door open"]
    assert await bob.messages(search="%' OR 1=1 --") == []
    assert (await bob("overview"))["unread"] == 2
    await bob("mark_read", uids=[door])
    assert await bob.messages(unread=True) == ["Washing done"]
    await bob("mark_all_read")
    assert (await bob("overview"))["unread"] == 0


async def test_pages_follow_each_other_with_no_gap(home, bob):
    for number in range(PAGE_SIZE + 1):
        await home.send(str(number), to="bob", priority="low")

    first = await bob("inbox")
    second = await bob("inbox", before=first["notifications"][-1]["uid"])

    assert (first["more"], second["more"]) == (True, False)
    listed = first["notifications"] + second["notifications"]
    assert [int(each["message"]) for each in listed] == [*range(PAGE_SIZE, -1, -1)]


async def test_a_list_cuts_long_text_and_the_entry_keeps_it_whole(bob, raised):
    text = "A long line. " * 1000 + "The end."
    uid = await raised(text, image="/local/door.png")
    assert await bob.messages() == [text[:500]]
    entry = await bob("entry", uid=uid)
    assert (entry["message"], entry["image"]) == (text, "/local/door.png")


@pytest.fixture
async def camera(hass, home):
    assert await async_setup_component(hass, "camera", {})
    await hass.data["camera"].async_add_entities([Door()])


async def test_a_cameras_snapshot_is_given_as_a_link(camera, bob, raised, hass_client):
    entry = await bob("entry", uid=await raised("At the door", image="camera.door"))
    response = await (await hass_client()).get(entry["image"])
    assert await response.read() == JPEG


async def test_the_first_answer_wins_and_a_late_one_is_told_whose(alice, bob, raised):
    uid = await raised("Heating off?", answers=["Yes", "No"])
    assert (
        await bob.refusal("answer", uid=uid, answer="Maybe")
    ).code == "no_such_answer"

    assert (await bob("answer", uid=uid, answer="No"))["first"] is True
    late = await alice("answer", uid=uid, answer="Yes")

    assert late["first"] is False
    assert (late["acknowledged_by_name"], late["answer"]) == ("Bob", "No")
    assert await alice.messages(needs_me=True) == []
    assert (await alice("timeline", uid=uid))["acknowledged_via"] == "panel"


async def test_a_snoozed_entry_needs_me_again_when_the_time_is_up(
    freezer, home, bob, raised
):
    uid = await raised("Door open", source="area:garage", ack=True)
    await bob("snooze", uid=uid, minutes=1)
    await raised("Fire", source="area:garage", priority="critical")

    assert await bob.messages(needs_me=True) == ["Fire"]
    until = (await bob("entry", uid=uid))["snoozed_until"]
    [snooze] = (await bob("settings"))["snoozes"]
    assert (snooze["uid"], snooze["name"], snooze["until"]) == (uid, "Door open", until)
    freezer.tick(61)
    assert await bob.messages(needs_me=True) == ["Fire", "Door open"]
    assert (await bob("settings"))["snoozes"] == []


async def test_a_snooze_covers_what_it_says(bob, raised):
    garage = {"source": "area:garage", "ack": True}
    uid = await raised("Door open", type="door", thread="door", **garage)
    bins = await raised("Bins", ack=True)
    scope = {"group": False, "thread": True, "type": "door", "source": "Garage"}
    assert (await bob("entry", uid=uid))["snooze_scope"] == scope
    assert (await bob("entry", uid=bins))["snooze_scope"]["source"] is None

    await bob("snooze", uid=uid, minutes=5)
    await bob("snooze", uid=bins, minutes=5)
    alike = await raised("Side door open", type="door", **garage)
    await raised("Door forced", type="door", priority="high", **garage)
    await raised("Light on", type="light", **garage)
    await raised("Post", ack=True)

    assert await bob.messages(needs_me=True) == ["Door forced", "Post", "Light on"]
    assert (await bob("settings"))["snoozes"][-1]["scope"] == scope
    assert (await bob("entry", uid=uid))["snoozed_with_another"] is False
    assert (await bob("entry", uid=alike))["snoozed_with_another"] is True


async def test_a_lapsed_question_still_takes_an_answer(freezer, home, bob, raised):
    uid = await raised("Pizza?", answers=["Yes", "No"], expires_after="5s")
    await home.advance(6)
    assert (await bob("entry", uid=uid))["state"] == "expired"
    assert await bob.messages(needs_me=True) == []

    verdict = await bob("answer", uid=uid, answer="Yes")

    assert (verdict["first"], verdict["state"]) == (True, "acknowledged")


async def test_the_audience_shown_is_who_then_gets_it(home, bob):
    for envelope, people in (
        ({"source": "area:kitchen"}, ["alice", "bob"]),
        ({"source": "area:flat"}, ["alice", "bob", "carol"]),
        ({"to": ["carol"]}, ["carol"]),
    ):
        hearers = await bob("audience", notification=envelope)
        assert [each["name"].lower() for each in hearers] == people
        assert home.told() == []
        sent = await bob("send", notification=envelope | {"message": "{{ 1 + 1 }}"})
        await home.settle()
        assert sent == {"stored": True, "reached": True, "missed": []}
        assert set(home.messages()) == {"{{ 1 + 1 }}"}
        assert home.told() == people


async def test_bad_input_is_refused_by_name_and_is_not_logged(home, bob, caplog):
    for command, fields, named in (
        ("send", {"notification": {}}, "message"),
        ("send", {"notification": {"message": "Hi", "priority": "hihg"}}, "priority"),
        ("send", {"notification": {"message": "Hi", "data": {}}}, "data"),
        ("snooze", {"uid": "1", "minutes": 0}, "minutes"),
        ("inbox", {"search": "x" * 257}, "search"),
        ("entry", {}, "uid"),
    ):
        refusal = await bob.refusal(command, **fields)
        assert refusal.code == "invalid_input"
        assert named in str(refusal)
    assert await home.history() == []
    assert "ERROR" not in caplog.text
