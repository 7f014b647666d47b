"""Keep a database of the current format: `scripts/test tests/storage/make_fixture.py`."""

from contextlib import closing
import json
from pathlib import Path
import sqlite3

from custom_components.notify_tree.engine import Preferences
from custom_components.notify_tree.storage.database_lifecycle import database_path
from custom_components.notify_tree.storage.migrations import VERSION
from tests.cluster.test_link import bulletins

FIXTURES = Path(__file__).with_name("fixtures")
MADE_AT = "2027-01-04T23:00:00Z"
CONFIG = """
    cluster: {site: house, key: the key, hear: cabin, takeover_after: 7 days}
    people: {carol: {quiet_hours: {from: "22:00", to: "07:00"}, at: "area:Flat"}}
    alerts: {door: {device_class: door, to: alice, done_message: Closed}}
    rules:
      leak: {match: {type: leak}, to: alice, escalate: {after: 2m, to: bob}}
      chores: {match: {type: chore}, to: alice, digest: {daily: "09:00"}}
      motion: {match: {type: motion}, to: alice, throttle: {max_per_day: 1}}
    """


async def test_make_fixture(hass, home, freezer):
    freezer.move_to(MADE_AT)
    await home.start(CONFIG)
    coordinator = home.runtime.coordinator
    coordinator.async_set_preferences("bob", Preferences(muted_types=("advert",)))
    await home.send("Guests?", id="asked", answers=["Yes", "No"], payload={"é": [1]})
    await home.call("acknowledge", id="asked", answer="Yes", user="bob")
    for message in ("Washing", "Done"):
        await home.send(message, thread="washer", to="bob")
    await home.call("resolve", thread="washer")
    await home.send("Leak", type="leak", id="leak")
    await home.send("Bins", type="chore")
    await home.send("Motion", type="motion")
    await home.send("Quiet", to="carol")
    hass.states.async_set("binary_sensor.door", "on", {"device_class": "door"})
    for bulletin in bulletins():
        home.runtime.cluster._link.site.receive(bulletin, freezer().timestamp())
    coordinator.async_decide()
    await home.settle()
    home.relay.fail(503)
    await home.send("Waiting", to="bob")

    history = await home.history()
    await home.stop()

    with closing(sqlite3.connect(database_path(hass))) as made:
        made.execute("VACUUM INTO ?", [str(FIXTURES / f"format-{VERSION}.db")])
    (FIXTURES / f"format-{VERSION}.json").write_text(
        json.dumps(history, indent=1) + "\n"
    )
    assert len(history) == 10
