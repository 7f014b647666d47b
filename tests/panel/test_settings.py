"""A person's own settings."""

from homeassistant.helpers import area_registry as ar
from homeassistant.util import dt as dt_util


async def test_settings_start_as_configured_and_outlast_a_restart(home, alice, bob):
    before = await bob("settings")
    assert before["quiet_hours"] is None
    assert before["min_priority"] == {"push": "normal", "sms": "normal"}
    assert before["floors"] == {"push": "low", "sms": "high"}
    hers = await alice("settings")
    hours = {
        "from": "22:00",
        "to": "07:00",
        "days": ["mon", "sun"],
        "let_through": "high",
    }

    await bob("save_settings", quiet_hours=hours)
    await bob("save_settings", min_priority={"sms": "critical"})
    await bob("save_settings", muted_types=["chore.*"], muted_places=["area:Kitchen"])
    await home.restart()

    assert await bob("settings") == before | {
        "quiet_hours": hours,
        "last_quiet_hours": hours,
        "min_priority": {"push": "normal", "sms": "critical"},
        "muted_types": ["chore.*"],
        "muted_places": ["area:kitchen"],
    }
    assert await alice("settings") == hers


async def test_ending_quiet_hours_or_a_snooze_lets_what_was_held_go(home, bob, raised):
    hour = dt_util.now().hour
    hours = {"from": f"{hour}:00", "to": f"{(hour + 2) % 24}:00"}
    await bob("save_settings", quiet_hours=hours)
    uid = await raised("Bins", to="bob", ack=True)
    assert home.told() == []
    await bob("save_settings", quiet_hours=None)
    await home.settle()
    assert home.told() == ["bob"]

    await bob("snooze", uid=uid, minutes=60)
    await bob("end_snooze", uid=uid)
    await home.settle()
    assert home.told() == ["bob"]
    assert await bob.messages(needs_me=True) == ["Bins"]


async def test_settings_never_widen_what_someone_hears(home, twilio, connect, bob):
    carol = await connect("carol")
    for wish in ({"at": "home"}, {"person": "bob"}, {"phone": "+15555550199"}):
        assert (await carol.refusal("save_settings", **wish)).code == "invalid_input"
    refusal = await carol.refusal("save_settings", min_priority={"sms": "low"})
    assert refusal.code == "no_such_channel"
    await carol("save_settings", min_priority={"push": "low"}, muted_places=[])
    await bob("save_settings", min_priority={"sms": "low"})

    await home.send("Oven on", source="area:kitchen")

    assert home.told() == ["alice", "bob"]
    assert await carol.messages() == []
    assert twilio.requests == []


async def test_a_mistake_saves_nothing(bob):
    before = await bob("settings")
    for mistake, named in (
        ({"quiet_hours": {"from": "07:00", "to": "07:00"}}, "the same"),
        ({"min_priority": {"push": "loud"}}, "loud"),
        ({"muted_places": ["area:moon"]}, "area:moon"),
    ):
        refusal = await bob.refusal("save_settings", muted_types=["door"], **mistake)
        assert named in str(refusal)
    assert await bob("settings") == before


async def test_a_muted_place_that_was_deleted_blocks_no_change(hass, bob):
    await bob("save_settings", muted_places=["area:hall"])
    ar.async_get(hass).async_delete("hall")
    await bob("save_settings", muted_places=["area:hall", "area:garage"])
    assert (await bob("settings"))["muted_places"] == ["area:hall", "area:garage"]
