"""What a resident's screens are told: order, marks, holds, types and what was sent."""

from homeassistant.util import dt as dt_util
import pytest

from custom_components.notify_tree.panel.list_records import PAGE_SIZE


async def test_what_needs_me_is_paged_most_urgent_first(home, bob):
    await home.send("Fire", priority="critical", to="bob")
    for number in range(PAGE_SIZE + 1):
        await home.send(str(number), to="bob", priority="low", ack=True)
    first = (await bob("inbox", needs_me=True))["notifications"]
    assert [each["message"] for each in first[:2]] == ["Fire", str(PAGE_SIZE)]
    assert await bob.messages(needs_me=True, before=first[-1]["uid"]) == ["1", "0"]


async def test_undoing_a_mark_spares_what_was_read_otherwise(home, alice, bob, raised):
    await bob("mark_read", uids=[await raised("Oven was read")])
    opened = await raised("Oven is opened later")
    for message in ("Oven is hot", "Post"):
        await raised(message)
    for message in ("Oven plug", "Lamp"):
        await raised(message, type="offline")

    marked = await bob("mark_all_read", search="oven")
    assert await bob.messages(unread=True) == ["Post"]
    await bob("mark_read", uids=[opened])
    await alice("unmark", **marked)
    assert await bob.messages(unread=True) == ["Post"]
    await bob("unmark", **marked)

    assert (await bob.messages(unread=True))[1:] == ["Post", "Oven is hot"]
    unread = (await home.call("status"))["unread"]
    assert (unread["alice"], unread["bob"]) == (5, 3)
    assert (await bob.refusal("unmark", mark=1)).code == "invalid_input"


async def test_an_entry_says_until_when_it_is_held(alice, bob, raised):
    hour = dt_util.now().hour
    hours = {"from": f"{hour}:00", "to": f"{(hour + 2) % 24}:00"}
    await bob("save_settings", quiet_hours=hours)
    uid = await raised("Bins")
    held = (await bob("entry", uid=uid))["held"]
    until = dt_util.as_local(dt_util.parse_datetime(held["until"]))
    assert (held["kind"], until.hour) == ("quiet_hours", (hour + 2) % 24)
    hers = await alice("entry", uid=uid)
    assert (hers["held"], [line["name"] for line in hers["lines"]]) == (None, ["Alice"])
    await bob("save_settings", quiet_hours=None)
    assert (await bob("entry", uid=uid))["held"] is None


async def test_a_time_in_a_sentence_is_in_the_viewers_zone(hass, freezer, bob, raised):
    await hass.config.async_set_time_zone("Europe/Berlin")
    await bob("save_settings", quiet_hours={"from": "07:01", "to": "07:00"})
    uid = await raised("Bins", to="bob")
    until = dt_util.parse_datetime((await bob("entry", uid=uid))["held"]["until"])
    for name, zone in (("Asia/Tokyo",) * 2, ("../No/Such", "Europe/Berlin")):
        [push, *_] = (await bob("entry", uid=uid, time_zone=name))["deliveries"]
        local = until.astimezone(dt_util.get_time_zone(zone))
        assert f"{local:%H:%M} by Bob's quiet hours" in push["reason"]


async def test_a_snooze_of_what_got_through_leaves_the_first_snooze(home, bob, raised):
    door = {"type": "door", "source": "area:garage", "ack": True}
    first = await raised("Door open", **door)
    await bob("snooze", uid=first, minutes=600)
    second = await raised("Door forced", priority="high", **door)
    await bob("snooze", uid=second, minutes=1)
    assert (await bob("entry", uid=first))["snoozes"] == [first, second]
    assert (await bob("entry", uid=second))["snoozes"] == [second]


async def test_quiet_hours_are_remembered_while_they_are_off(home, bob):
    hours = {"from": "13:00", "to": "15:00", "days": ["sat"], "let_through": "high"}
    for each in (hours, None, None):
        await bob("save_settings", quiet_hours=each)
    await home.restart()
    settings = await bob("settings")
    assert (settings["quiet_hours"], settings["last_quiet_hours"]) == (None, hours)


async def test_a_resident_is_offered_only_the_types_of_their_inbox(home, alice, bob):
    await home.send("Started", type="washer")
    await home.send("Done", title="Washing", type="washer")
    await home.send("A present for Bob", type="present", to="alice")
    assert await bob("own_types") == [{"type": "washer", "example": "Washing"}]
    offered = [each["type"] for each in await alice("all_types")]
    assert offered == ["present", "washer", "leak", "offline"]


async def test_a_writer_sees_the_answer_and_nothing_of_a_scripts(home, connect, bob):
    carol = await connect("carol")
    await home.call("send", user="carol", message="Carol opened the safe", to="bob")
    await carol("send", notification={"message": "Tea?", "to": ["bob"], "ack": True})
    [question] = (await bob("inbox", needs_me=True))["notifications"]
    assert question["raised_by"]["name"] == "Carol"
    await bob("answer", uid=question["uid"])
    await home.restart()
    [sent] = await carol("sent")
    assert (sent["message"], sent["acknowledged_by_name"]) == ("Tea?", "Bob")
    assert await bob("sent") == []


class TestAudience:
    @pytest.fixture
    def config(self, config):
        wall = {"type": "action", "at": "area:garage"}
        wall["sequence"] = [{"event": "wall"}]
        return config | {"channels": config["channels"] | {"wall": wall}}

    async def test_a_contact_who_would_miss_it_is_named(self, bob):
        draft = {"to": ["neighbour"]}
        [missed] = await bob("audience", notification=draft)
        assert (missed["hears"], missed["takes"]) == ("never", "high")
        [reached] = await bob("audience", notification=draft | {"priority": "high"})
        assert reached["hears"] == "now"

    async def test_a_shared_channel_shows_only_where_it_would_tell(self, bob):
        for draft, shared in (
            ({"source": "area:garage"}, ["wall"]),
            ({"source": "area:kitchen"}, []),
            ({"source": "area:garage", "to": ["alice"]}, []),
        ):
            hearers = await bob("audience", notification=draft)
            assert [each["name"] for each in hearers if each["shared"]] == shared
