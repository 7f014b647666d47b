"""Whatever happens to the file, the house is not silenced."""

from contextlib import closing
import shutil
import sqlite3
import threading

import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed_exact

from custom_components.notify_tree import backup
from custom_components.notify_tree.storage import journal, reads
from custom_components.notify_tree.storage.database_lifecycle import database_path
from lab.waiting import async_wait_for


@pytest.fixture
def path(hass):
    return database_path(hass)


def run_sql(home, script):
    database = home.runtime.coordinator.database.database
    return database.async_write(sqlite3.Connection.executescript, script)


async def test_the_file_is_private(home, path):
    await home.start()
    await home.send("Wet")
    assert {
        file.stat().st_mode & 0o777 for file in path.parent.glob("notify_tree.db*")
    } == {0o600}


async def test_a_corrupt_file_is_set_aside(hass, home, path):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(b"not a database" * 100)
    await home.start()
    assert (await home.call("send", message="Wet"))["stored"] is True
    [aside] = path.parent.glob("*.corrupt-*")
    assert aside.read_bytes() == b"not a database" * 100
    assert list(home.repairs()) == ["corrupt_database"]


async def test_a_newer_file_is_left_untouched(home, path):
    path.parent.mkdir(exist_ok=True)
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("PRAGMA user_version = 999")
    before = path.read_bytes()
    await home.start()
    await home.send("Fire", priority="critical", to="bob")
    assert home.messages("bob") == ["Fire"]
    await home.restart()
    assert (path.read_bytes(), list(home.repairs())) == (before, ["newer_database"])

    path.unlink()
    await home.restart()
    assert (list(path.parent.glob("*.temporary*")), home.repairs()) == ([], {})


async def test_with_a_full_disk_sending_goes_on_and_is_saved_later(home, freezer):
    await home.start()
    await run_sql(home, "PRAGMA max_page_count = 1")
    assert (await home.call("send", message="x" * 20_000, to="bob"))["stored"] is False
    assert (home.told(), list(home.repairs())) == (["bob"], ["not_stored"])

    await run_sql(home, "PRAGMA max_page_count = 100000")
    await home.advance(journal.RETRY_COMMIT)
    await async_wait_for(lambda: not home.repairs())
    await home.restart()
    assert await home.deliveries() == [("bob", "push", "sent")]


@pytest.mark.parametrize("refusing", ["live", "deliveries", "inbox"])
async def test_a_commit_that_fails_part_way_leaves_nothing(home, path, refusing):
    await home.start()
    await run_sql(
        home,
        f"CREATE TRIGGER refuse BEFORE INSERT ON {refusing}"
        " BEGIN SELECT RAISE(ABORT, 'refused'); END",
    )
    assert (await home.call("send", message="Wet"))["stored"] is False

    with closing(sqlite3.connect(path)) as connection:
        rows = connection.execute(
            "SELECT uid FROM notifications UNION SELECT uid FROM deliveries"
        ).fetchall()
    assert rows == []


async def test_a_slow_commit_holds_nobody_up(hass, home, freezer):
    await home.start()
    disk = threading.Event()
    home.runtime.coordinator.database.database.async_write(lambda _: disk.wait())
    try:
        sending = hass.loop.create_task(home.call("send", message="Wet", settle=False))
        await home.relay.async_wait(3)
        assert not sending.done()
        freezer.tick(journal.SLOW_COMMIT + 0.1)
        async_fire_time_changed_exact(hass)
        assert (await sending)["stored"] is False
        assert list(home.repairs()) == ["not_stored"]
    finally:
        disk.set()
    await async_wait_for(lambda: not home.repairs())


async def test_a_backup_is_whole_while_work_goes_on(hass, home, path, tmp_path):
    await home.start()
    await home.send("Before")
    await backup.async_pre_backup(hass)
    before = path.read_bytes()
    for _ in range(30):
        assert (await home.call("send", message="x" * 200_000, to="zed"))["stored"]
    assert path.read_bytes() == before
    copy = shutil.copy(path, tmp_path / "restored.db")
    await backup.async_post_backup(hass)

    with closing(sqlite3.connect(copy)) as connection:
        [case] = reads.listing(connection, reads.Filter())
    assert case.notification.message == "Before"


@pytest.mark.parametrize(
    ("config", "kept"),
    [({}, ["New", "Open", "Old"]), ({"keep_days": 2}, ["New", "Open"])],
)
async def test_history_is_kept_unless_keep_days_is_set(home, freezer, config, kept):
    await home.start(config)
    await home.send("Old")
    await home.send("Open", ack=True)
    await home.advance(days=1)
    await home.send("New")
    await home.advance(hours=26)
    await home.hass.async_block_till_done(wait_background_tasks=True)
    assert [record["message"] for record in await home.history()] == kept
    assert (await home.call("status"))["unread"]["bob"] == len(kept)


async def test_removal_deletes_what_was_stored(hass, home, path):
    await home.start()
    await home.send("Wet")
    path.with_name("notify_tree.db.corrupt-20270104T120000").touch()
    await hass.config_entries.async_remove(home.entry.entry_id)
    assert list(path.parent.glob("notify_tree*")) == []


@pytest.mark.parametrize("damage", [b'"message";"Secret', b'"message":\xffSecret'])
async def test_a_damaged_row_is_set_aside_and_never_quoted(
    hass, home, path, damage, caplog
):
    await home.start()
    await home.send("Secret words", ack=True)
    await home.stop()
    path.write_bytes(path.read_bytes().replace(b'"message":"Secret', damage))
    caplog.clear()
    await hass.config_entries.async_setup(home.entry.entry_id)
    assert (await home.call("send", message="Wet"))["stored"] is True
    assert list(home.repairs()) == ["damaged_rows"]
    assert "ecret words" not in caplog.text


async def test_a_file_that_opens_late_is_taken_up_with_its_keys(
    hass, home, path, freezer
):
    await home.start(
        {
            "rules": {
                "r": {
                    "match": {"type": "leak"},
                    "to": "alice",
                    "escalate": {"after": "2m", "to": "bob"},
                }
            }
        }
    )
    await home.send("Wet", type="leak")
    key = home.runtime.coordinator.secret("links")
    await home.stop()
    away = path.rename(path.with_suffix(".away"))
    path.mkdir()
    await hass.config_entries.async_setup(home.entry.entry_id)
    await home.settle()
    assert list(home.repairs()) == ["not_stored"]
    await home.send("Meanwhile", to="carol")

    path.rmdir()
    away.rename(path)
    await home.advance(journal.RETRY_COMMIT)
    await async_wait_for(lambda: not home.repairs())
    await home.settle()
    await home.advance(minutes=2)
    assert (home.messages("bob")[0], home.messages("carol")) == ("Wet", ["Meanwhile"])
    assert home.runtime.coordinator.secret("links") == key
