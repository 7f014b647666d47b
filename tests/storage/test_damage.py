"""An unreadable row costs that row, and no alarm."""

from contextlib import closing
import re
import sqlite3

import pytest

from custom_components.notify_tree.storage import journal
from custom_components.notify_tree.storage.database_lifecycle import database_path
from custom_components.notify_tree.storage.key_value_store import Shelf
from custom_components.notify_tree.storage.shelf_types import SHELVES
from lab import ROOT
from lab.waiting import async_wait_for

LEAK = {"preset": "leak", "to": "bob", "escalate": {"after": "5m", "to": "carol"}}
OLD = "uid = (SELECT uid FROM notifications WHERE id = 'old')"
BODIES = ("notifications", "plans", "facts", "claims", "deliveries")
JUNK = ("'{\"torn'", "'[7]'", "x'ff00'")
ROWS = {
    **{
        f"{table} {junk}": (
            table,
            f"UPDATE {table} SET body = {junk} WHERE {OLD}"
            + " AND kind = 'Answered'" * (table == "facts"),
        )
        for table in BODIES
        for junk in JUNK[:2]
    },
    "bytes": ("deliveries", f"UPDATE deliveries SET body = {JUNK[2]} WHERE {OLD}"),
    "unknown hold": (
        "deliveries",
        f"""UPDATE deliveries SET state = 'held',
        body = json_set(body, '$.hold', json_object('kind', 'siesta')) WHERE {OLD}""",
    ),
    "inbox": ("inbox", f"UPDATE inbox SET replaced = 'x' WHERE {OLD}"),
    "unread": ("unread", "UPDATE unread SET count = 'x' WHERE party = 'alice'"),
}


def run_sql(hass, *statements):
    with closing(sqlite3.connect(database_path(hass))) as connection, connection:
        connection.text_factory = lambda each: each.decode(errors="replace")
        return [connection.execute(each).fetchall() for each in statements][-1]


@pytest.fixture
async def waiting(home, fleet):
    """A home with an old question, and with an alarm whose step is still to come."""
    sensors = fleet.add(2)
    await home.start({"alerts": {"leak": LEAK}})
    await home.send("Old", id="old", to="alice", repeat="1h")
    await home.call("acknowledge", id="old")
    claims = """INSERT INTO claims SELECT uid, 'cabin', json_object('uid', uid, 'site', 'cabin')
        FROM notifications WHERE id = 'old'"""
    await fleet.set("on", sensors[0])
    home.told()
    return sensors, claims


async def rings_on(home, fleet, sensors):
    await home.advance(minutes=5)
    stepped = home.messages("carol")
    await fleet.set("on", sensors[1])
    return "S0" in stepped[0] and "S1" in home.messages("bob")[-1]


@pytest.mark.parametrize("when", ["at the start", "while running"])
@pytest.mark.parametrize("name", ROWS)
async def test_a_damaged_row_of_each_table(hass, home, fleet, waiting, name, when):
    (table, damage), (sensors, claims) = ROWS[name], waiting
    if when == "at the start":
        await home.stop()
    run_sql(hass, *[claims] * (table == "claims"), damage)
    if when == "at the start":
        await hass.config_entries.async_setup(home.entry.entry_id)
    await home.inbox("alice")
    await home.history(source="home")
    await home.call("status")
    await home.settle()

    assert list(home.repairs()) == ["damaged_rows"]
    kept = {source for (source,) in run_sql(hass, "SELECT source FROM damaged")}
    assert table in kept and (len(kept) == 1 or table == "notifications")
    assert list(database_path(hass).parent.glob("*corrupt*")) == []
    assert len(await home.history(type="leak")) == 1
    assert await rings_on(home, fleet, sensors)


@pytest.mark.parametrize("table", ["live", "members", "unindexed"])
async def test_a_row_that_points_nowhere_does_no_harm(
    hass, home, fleet, waiting, table
):
    values = "'junk', 'junk'" if table == "members" else "'junk'"
    run_sql(hass, f"INSERT INTO {table} VALUES ({values})")
    await home.restart()
    assert await rings_on(home, fleet, waiting[0])


@pytest.mark.parametrize("shelf", SHELVES)
async def test_a_damaged_value_of_each_shelf(hass, home, fleet, waiting, shelf):
    # A shelf is read only at the start.
    await home.stop()
    run_sql(
        hass,
        f"""INSERT OR REPLACE INTO memory SELECT '{shelf}', ifnull(max(key), 'key'), {JUNK[0]}
        FROM memory WHERE shelf = '{shelf}'""",
    )
    await hass.config_entries.async_setup(home.entry.entry_id)
    await home.settle()
    assert list(home.repairs()) == ["damaged_rows"]
    assert run_sql(hass, "SELECT source, content FROM damaged") == [
        ("memory", '{"torn')
    ]
    assert await rings_on(home, fleet, waiting[0])


def test_every_shelf_has_its_shape():
    engine = ROOT / "custom_components" / "notify_tree" / "engine"
    source = "".join(each.read_text() for each in engine.rglob("*.py"))
    constants = set(re.findall(r"memory\.(?:put|shelf)\(\s*([A-Z_]+)", source))
    named = dict(re.findall(r'^([A-Z_]+): Final = "(\w+)"$', source, re.MULTILINE))
    assert set(SHELVES) == {named[each] for each in constants} | set(Shelf)


@pytest.mark.parametrize(
    ("change", "repairs"),
    [("json_set(value, '$.extra', 1)", []), ("'7'", ["damaged_rows"])],
)
async def test_a_stored_incident_is_neither_lost_nor_raised_twice(
    hass, home, fleet, waiting, change, repairs
):
    run_sql(hass, f"UPDATE memory SET value = {change} WHERE shelf = 'incidents'")
    await home.restart()
    assert (list(home.repairs()), len(await home.history(type="leak"))) == (repairs, 1)
    assert await rings_on(home, fleet, waiting[0])


async def test_a_damaged_row_of_an_open_alarm_is_written_again_from_memory(
    hass, home, fleet, waiting
):
    run_sql(hass, f"UPDATE notifications SET body = {JUNK[0]} WHERE type = 'leak'")
    await home.history()
    await home.settle()
    await home.restart()
    assert await rings_on(home, fleet, waiting[0])


async def test_a_suppression_ends_with_its_incident_after_a_start_without_the_file(
    hass, home, fleet
):
    bridge, door = fleet.add(2, "door")
    alerts = {
        "bridge": {"entity_id": bridge, "to": "alice"},
        "door": {"entity_id": door, "to": "bob", "suppressed_by": "bridge"},
    }
    await home.start({"alerts": alerts})
    await fleet.set("on", bridge)
    await home.stop()
    away = (path := database_path(hass)).rename(path.with_suffix(".away"))
    path.mkdir()
    await hass.config_entries.async_setup(home.entry.entry_id)
    await home.settle()
    path.rmdir()
    away.rename(path)
    await home.advance(journal.RETRY_COMMIT)
    await async_wait_for(lambda: not home.repairs())
    await home.settle()

    await fleet.set("off", bridge)
    await fleet.set("on", door)

    assert home.messages("bob") == ["S1 in Garage is open"]


async def test_on_a_full_disk_an_alarm_needs_its_people(hass, home, fleet):
    fleet.add(1)
    await home.start({"alerts": {"leak": LEAK}})
    refuse = "CREATE TRIGGER full BEFORE INSERT ON live BEGIN SELECT RAISE(ABORT, 'full'); END"
    run_sql(hass, refuse)
    await fleet.set("on")
    history = home.runtime.history
    [entry] = await history.async_entries("bob", history.needing("bob"))
    assert (entry["message"], entry["needs_me"]) == ("S0 in Kitchen is wet", True)
    assert list(home.repairs()) == ["not_stored"]


@pytest.mark.parametrize("table", ["notifications", "plans"])
async def test_an_alarm_outlives_the_damage_of_its_own_row(hass, home, waiting, table):
    await home.stop()
    run_sql(hass, f"UPDATE {table} SET body = {JUNK[0]}")
    await hass.config_entries.async_setup(home.entry.entry_id)
    await home.advance(minutes=6, step=60)
    assert "S0" in home.messages("carol")[0]
