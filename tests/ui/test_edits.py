"""An edit changes who hears an alarm only as the form says."""

from homeassistant.config_entries import ConfigSubentry
import pytest

from .conftest import refreshed, shown

SINK = "binary_sensor.sink"
EVERYBODY = ["alice", "bob", "carol"]


@pytest.fixture
async def sink(hass, home):
    async def set_state(state):
        hass.states.async_set(SINK, state, {"device_class": "moisture"})
        await home.settle()

    await set_state("off")
    await home.start()
    return set_state


async def test_an_emptied_choice_is_the_presets_again(home, forms, sink):
    own = {"priority": "high", "more": {"group": "area"}}
    await forms.add_alert("leak", who=own)
    page = await forms.edit_page("leak", "who")
    await forms.accept(page, priority="", more={"group": ""})
    await sink("on")
    [record] = await home.history(type="leak")
    assert record["priority"] == "critical"
    assert shown(await forms.edit_page("leak", "who"))["more"] == {"group": "together"}


async def test_an_emptied_audience_is_not_made_the_whole_home(forms, sink):
    await forms.add_alert("offline", who={"to": ["bob"]})
    await forms.accept(await forms.edit_page("offline", "who"), to=[])
    assert shown(await forms.edit_page("offline", "who"))["to"] == ["admins"]


async def test_a_page_that_was_left_open_undoes_no_other_pages_edit(home, forms, sink):
    await forms.add_alert("leak")
    left_open = await forms.edit_page("leak", "what")
    await forms.accept(await forms.edit_page("leak", "who"), to=["bob"])
    await forms.accept(left_open, name="Flood")
    await sink("on")
    assert (forms.subentry("leak").title, home.told()) == ("Flood", ["bob"])


@pytest.mark.parametrize("wish", [{"via": ["push"]}, {"digest": {"daily": "09:00:00"}}])
async def test_a_rule_whose_match_is_emptied_is_warned_of(forms, sink, wish):
    await forms.add("rule", key="chores", types=["chore"], **wish)
    page = await forms.accept(await forms.edit("chores"), types=[])
    assert page.get("errors") == {"types": "matches_everything"}
    assert (await forms.accept(page))["reason"] == "reconfigure_successful"


@pytest.mark.parametrize("key", ["ann", "bob"])
async def test_a_new_name_does_not_take_an_audiences_alarms(forms, sink, key):
    await forms.add("audience", key="adults", to=["alice", "carol"])
    await forms.accept(await forms.add("contact", name="Ann"))
    await forms.add("person", person="person.bob")
    name = {"name": "Adults"}
    page = await forms.accept(await forms.edit(key), **name, more=name)
    assert list(page.get("errors", {}).values()) == ["name_taken"]


async def switch_off(home, name):
    await refreshed(home)
    target = {"entity_id": f"switch.notify_tree_{name}"}
    await home.hass.services.async_call("switch", "turn_off", target, blocking=True)
    assert home.hass.states.is_state(target["entity_id"], "off")


async def test_an_alert_that_is_made_again_is_on(freezer, home, forms, sink):
    await forms.add_alert("leak")
    await switch_off(home, "alert_leak")
    await forms.remove("leak")
    await forms.add_alert("leak")
    await sink("on")
    assert home.told() == EVERYBODY


async def test_a_rule_that_is_made_again_is_on(freezer, home, forms, sink):
    await forms.add("rule", key="chores", types=["chore"])
    await switch_off(home, "rule_chores")
    await forms.accept(await forms.edit("chores"), to=["bob"])
    await home.send("Bins", type="chore")
    assert home.told() == []
    await forms.remove("chores")
    await forms.add("rule", key="chores", types=["chore"])
    await home.send("Dishes", type="chore")
    assert home.told() == EVERYBODY


FIRST_RELEASE = {
    "person": {
        "key": "bob",
        "person": "person.bob",
        "at": ["area:Kitchen"],
        "via": ["Push"],
        "min_priority": "high",
        "quiet_hours": {"from": "22:00:00", "to": "07:00:00", "days": []},
    },
    "contact": {"key": "ann", "name": "Ann", "phone": "+1 555-555-0123"},
    "channel": {
        "key": "siren",
        "type": "action",
        "sequence": [{"event": "siren"}],
        "person": "Bob",
        "throttle": {"max_per_day": 500.0, "cooldown": {"hours": 0, "minutes": 5}},
        "enabled": True,
    },
}


async def test_entries_of_the_first_releases_forms_are_edited_and_mean_the_same(
    hass, home, forms, sink
):
    for kind, data in FIRST_RELEASE.items():
        subentry = ConfigSubentry(
            data=data, subentry_type=kind, title=data["key"], unique_id=None
        )
        hass.config_entries.async_add_subentry(home.entry, subentry)
    await home.settle()
    before = home.runtime.coordinator.directory.roster
    for key in ("bob", "ann", "siren"):
        page = await forms.accept(await forms.edit(key))
        if key == "ann":  # No channel reaches her
            page = await forms.accept(page)
        assert page.get("reason") == "reconfigure_successful", page
    after = home.runtime.coordinator.directory.roster
    assert (after.people, after.channels) == (before.people, before.channels)
