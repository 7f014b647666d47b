"""What any release stored opens whole."""

import json
import shutil

import pytest

from custom_components.notify_tree.storage.database_lifecycle import database_path
from custom_components.notify_tree.storage.migrations import VERSION

from .make_fixture import CONFIG, FIXTURES, MADE_AT
from .test_reading import found as in_inbox


def holds(found, kept):
    """Return whether a record has all that was kept; a later release may add more."""
    if isinstance(kept, dict):
        return all(holds(found[key], kept[key]) for key in kept.keys() - {"reason"})
    if isinstance(kept, list):
        return len(found) == len(kept) and all(map(holds, found, kept, strict=True))
    return found == kept


@pytest.mark.parametrize("version", range(1, VERSION + 1))
async def test_a_stored_home_carries_on(hass, home, freezer, version):
    freezer.move_to(MADE_AT)
    database_path(hass).parent.mkdir(exist_ok=True)
    shutil.copy(FIXTURES / f"format-{version}.db", database_path(hass))
    hass.states.async_set("binary_sensor.door", "on", {"device_class": "door"})
    await home.start(CONFIG)

    [waiting, *rest] = json.loads((FIXTURES / f"format-{version}.json").read_text())
    assert holds((await home.history())[1:], rest)
    assert home.messages() == [waiting["message"]]
    assert await in_inbox(home, "washing") == ["Done"]

    home.told()
    await home.send("Leak", type="leak", id="leak")
    await home.send("Motion", type="motion")
    await home.send("Buy", type="advert", to="bob")
    assert home.pushes() == []

    hass.states.async_set("binary_sensor.door", "off", {"device_class": "door"})
    await home.settle()
    await home.advance(hours=11, step=1800)
    first_lines = {
        name: [message.partition("\n")[0] for message in home.messages(name)]
        for name in ("alice", "bob", "carol")
    }
    assert first_lines == {
        "alice": ["Closed", "• Bins"],
        "bob": ["Leak"],
        "carol": ["Quiet"],
    }
