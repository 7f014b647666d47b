"""What bypasses us, and the switch."""

from pathlib import Path

import pytest

from .conftest import BOB, ON


@pytest.fixture
def config():
    return {"channels": {"old": {"type": "notify", "action": "notify.adults"}}}


def database_bytes(hass):
    files = Path(hass.config.path(".storage")).glob("notify_tree.db*")
    return b"".join(each.read_bytes() for each in files)


def counted(answer):
    return [(each["entity_id"], each["count"]) for each in answer["senders"]]


async def test_pushes_are_counted_by_their_automation(groups, hass, home, run, alice):
    await run("washer", "Secret")
    await run("doorbell", "Secret", "notify.family")
    await run("doorbell", "Secret", "notify.notify")
    await home.call(BOB, message="Secret", user="carol")
    await run("washer", "command_dnd")
    await run("washer", "Secret", "notify.persistent_notification")
    await home.send("Ours, through a group", via="old")
    await home.restart()

    assert await alice("adoption") == {
        "on": False,
        "in_yaml": False,
        "total": 5,
        "senders": [
            {"entity_id": "automation.doorbell", "name": "Doorbell", "count": 3},
            {"entity_id": "automation.washer", "name": "Washer", "count": 1},
            {"entity_id": None, "name": None, "count": 1},
        ],
    }
    assert home.messages().count("Ours, through a group") == 2
    stored = await hass.async_add_executor_job(database_bytes, hass)
    assert b"automation.washer" in stored
    assert b"Secret" not in stored


async def test_a_count_lasts_a_week(freezer, home, run):
    await home.start()
    bypasses = home.runtime.adoption.bypasses
    await run("washer", "Done")
    await home.advance(days=6)
    await run("doorbell", "Ding")
    assert len(bypasses.last_week()) == 2

    await home.advance(days=1, hours=2)
    assert bypasses.last_week() == {"automation.doorbell": 1}
    await run("doorbell", "Ding")

    assert list(home.runtime.coordinator.store.shelf("bypasses")) == [
        "automation.doorbell"
    ]


@pytest.mark.parametrize(
    "config", [{"people": {"carol": {"exclude_devices": "carol"}}}]
)
async def test_the_switch_lasts_and_what_it_misses_is_counted(home, run, alice):
    assert (await alice("set_adoption", on=True))["on"]
    await home.restart()
    await run("washer", "Adopted")
    await run("doorbell", "Left to core", "notify.mobile_app_carol")
    assert counted(await alice("adoption")) == [("automation.doorbell", 1)]

    assert not (await alice("set_adoption", on=False))["on"]
    await run("washer", "Not adopted")

    assert [each["message"] for each in await home.history()] == ["Adopted"]
    assert home.told() == ["bob", "bob", "carol"]


async def test_yaml_wins_over_the_switch(home, alice):
    await home.reload({})
    await alice("set_adoption", on=True)

    await home.reload({"adopt_phones": False})

    answer = await alice("adoption")
    assert (answer["on"], answer["in_yaml"]) == (False, True)
    assert (await alice.refusal("set_adoption", on=True)).code == "adoption_in_yaml"


@pytest.mark.parametrize("config", [ON])
async def test_only_admins_see_it_or_switch_it(connect):
    bob = await connect("bob")
    assert (await bob.refusal("adoption")).code == "unauthorized"
    assert (await bob.refusal("set_adoption", on=False)).code == "unauthorized"
