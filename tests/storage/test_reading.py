"""Search, read marks and long lists, and that none of them holds up an alarm."""

from itertools import batched
import threading

from homeassistant.helpers.json import json_bytes
import pytest

from custom_components.notify_tree.storage import database_lifecycle, search
from custom_components.notify_tree.storage.reads import Filter
from lab.waiting import async_wait_for

from .test_database import run_sql


async def found(home, text, person="bob", **more):
    wanted = Filter(inbox=True, search=text, **more)
    entries = await home.runtime.history.async_inbox(person, wanted)
    return [entry["message"] for entry in entries]


async def in_history(home, text, **more):
    listed = await home.runtime.history.async_list(Filter(search=text, **more))
    return [record["message"] for record in listed]


async def test_search_takes_beginnings_of_words_in_any_order(home):
    await home.start()
    code, cafe = "The boiler service code", "Café in der Straße, 温度"
    await home.send(code, title="Plumber visit", type="chore.repair_man")
    await home.send(cafe, source="area:garage")
    for expected, texts in (
        ([code], ("visit ", "boiler plumber", "PLUMB", "repair_m", '"code" (boil*')),
        ([cafe], ("cafe", "CAFÉ", "cafe\u0301", "strasse", "straß", "温", "garage")),
        ([], ("plumber cafe", "oiler", "plumber OR cafe", "*", '"', "\ue000", "a\0z")),
    ):
        for text in texts:
            assert await found(home, text) == expected, text
            assert await in_history(home, text) == expected, text


async def test_every_letter_can_be_searched_for(home):
    await home.start()
    letters = [each for each in map(chr, range(0x20000)) if each.isalnum()]
    for some in batched(letters, 200, strict=False):
        assert await in_history(home, f"a{'a'.join(some)}a") == []


@pytest.mark.parametrize("long_thread", [2, 50])
async def test_an_earlier_message_finds_its_thread_for_whoever_had_it(
    home, monkeypatch, long_thread
):
    monkeypatch.setattr(search, "_LONG_THREAD", long_thread)
    await home.start()
    await home.send("Washing powder is low")
    for _ in range(3):
        await home.send("Washing", thread="washer", to="bob")
    await home.send("Washing line")
    await home.send("Done", thread="washer")
    expected = ["Washing line", "Done", "Washing powder is low"]
    assert await found(home, "washing") == expected
    assert await found(home, "washing", "alice") == expected[::2]
    [done, *_] = await home.history()
    assert await found(home, "washing", before=done["uid"]) == expected[2:]
    assert await in_history(home, "washing", person="alice") == expected[::2]
    await home.call("mark_read", user="bob", thread="washer")
    assert await found(home, "washing", unread=True) == expected[::2]


async def test_the_index_follows_a_later_step_and_the_purge(home, freezer):
    rule = {"to": "alice", "escalate": {"after": "2m", "to": "bob"}}
    await home.start({"keep_days": 1, "rules": {"all": rule}})
    id_ = await home.send("Wet floor")
    assert await found(home, "wet") == []
    await home.advance(minutes=2)
    assert await found(home, "wet") == ["Wet floor"]
    await home.call("resolve", id=id_)
    await home.advance(hours=26)
    await home.hass.async_block_till_done(wait_background_tasks=True)
    read = home.runtime.coordinator.database.async_read
    assert await read(lambda db: db.execute("SELECT * FROM words").fetchall()) == []


async def test_a_backlog_is_indexed_at_start_with_no_search(home, monkeypatch):
    monkeypatch.setattr(search, "_BYTES_AT_ONCE", 1)
    await home.start()
    for number in range(7):
        await home.send(f"Note {number}", priority="low")
    await run_sql(home, "INSERT INTO unindexed VALUES ('purged')")
    await home.restart()
    kept = home.runtime.coordinator.database
    await async_wait_for(lambda: not kept.indexing)
    count = "SELECT count(*) FROM words('note')"
    assert await kept.async_read(lambda db: db.execute(count).fetchone()) == (7,)


async def test_a_look_up_never_queues_behind_a_reader(home):
    await home.start()
    reading = threading.Event()
    database = home.runtime.coordinator.database.database
    slow = database.async_read(lambda _: reading.wait(10), urgent=False)
    try:
        await home.call("resolve", id="unknown", settle=False)
        assert not slow.done()
    finally:
        reading.set()


async def test_marking_all_read_leaves_room_for_commits(hass, home, monkeypatch):
    monkeypatch.setattr(database_lifecycle, "_MARK_BATCH", 2)
    await home.start()
    for number in range(7):
        await home.send(str(number), to="bob", priority="low")
    statements = []
    database = home.runtime.coordinator.database.database
    await database.async_write(lambda db: db.set_trace_callback(statements.append))
    await home.call("mark_read", user="bob")
    assert statements.count("COMMIT") == 4
    assert (await home.call("status"))["unread"]["bob"] == 0


async def test_a_long_list_of_large_messages_is_shortened(home):
    await home.start()
    large = "x" * 250_000
    await home.send("Small", to="zed", payload={"a": 1})
    oldest = await home.send(large, to="zed")
    await home.send("Heavy", to="zed", payload={"a": large})
    for number in range(40):
        await home.send(f"{number}{large}", to="zed", priority="low")
    newest, *_, heavy, cut, small = listed = await home.history(
        limit=1000, type="general"
    )
    assert len(listed) == 43
    assert len(json_bytes(listed)) < 9_000_000
    assert newest["message"] == f"39{large}"
    assert (cut["message"], cut["shortened"]) == (large[:500], True)
    assert (heavy["payload"], heavy["shortened"]) == ({}, True)
    assert (small["payload"], "shortened" in small) == ({"a": 1}, False)
    assert (await home.history(id=oldest))[0]["message"] == large
