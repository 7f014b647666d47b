"""Alerts, rules, audiences and templates that were made in forms do what YAML's do."""

import pytest

from custom_components.notify_tree.config.presets import PRESETS

from .conftest import cause, refreshed, shown

SINK, DOOR, COLD = "binary_sensor.sink", "binary_sensor.door", "sensor.freezer"
CLASSES = {SINK: "moisture", DOOR: "door", COLD: "temperature"}
ZERO = {"hours": 0, "minutes": 0, "seconds": 0}


@pytest.fixture
async def report(hass, home):
    async def set_state(entity_id, state, **attributes):
        attributes["device_class"] = CLASSES.get(entity_id)
        hass.states.async_set(entity_id, state, attributes)
        await home.settle()

    await set_state(SINK, "off")
    await set_state(DOOR, "off")
    await set_state(COLD, "0", unit_of_measurement="°F")
    await home.start()
    return set_state


async def test_a_leak_escalates_and_an_edit_meanwhile_loses_nothing(
    freezer, home, forms, report
):
    step = {"after": 2, "to": ["bob"], "via": [], "priority": ""}
    await forms.add_alert("leak", who={"to": ["alice"]}, then={"escalate": [step]})
    await report(SINK, "on")
    assert home.told() == ["alice"]
    await forms.accept(await forms.edit_page("leak", "what"), name="Flood")
    assert forms.subentry("leak").title == "Flood"
    assert home.told() == []
    await home.advance(minutes=2)
    assert "bob" in home.told()

    page = await forms.edit_page("leak", "then")
    assert shown(page)["escalate"] == [{"after": 2, "to": ["bob"]}]
    await forms.remove("leak")
    home.told()
    await home.advance(minutes=30, step=300)
    assert home.told() == []


@pytest.mark.parametrize(
    "preset", sorted(PRESETS.keys() - {"freezer", "battery", "check_in"})
)
async def test_a_preset_that_is_accepted_as_shown_saves_none_of_its_defaults(
    forms, report, preset
):
    await forms.add_alert(preset)
    name = {"burglar": "Burglar alarm", "power": "Power cut"}.get(preset, preset)
    key = name.lower().replace(" ", "_")
    expected = {"key": key, "preset": preset, "name": name.capitalize()}
    assert forms.subentry(key).data == expected


async def test_a_presets_defaults_can_be_cleared(freezer, home, forms, report):
    await forms.add_alert("door", when={"for": ZERO}, then={"no_repeat": True})
    await report(DOOR, "on")
    assert home.told() == ["alice", "bob", "carol"]
    await home.advance(hours=1, step=600)
    assert home.told() == []
    assert "for" not in shown(await forms.edit_page("door", "when"))


@pytest.mark.parametrize("digits", ["", ZERO])
async def test_deleting_a_reminders_digits_gives_the_default(
    freezer, home, forms, report, digits
):
    then = {"repeat": digits, "recheck": digits}
    await forms.add_alert("door", when={"for": ZERO}, who={"to": ["alice"]}, then=then)
    assert forms.subentry("door").data.keys().isdisjoint(then)
    await report(DOOR, "on")
    await home.advance(minutes=30, step=300)
    assert home.told() == ["alice", "alice"]


@pytest.mark.parametrize(
    ("then", "reminders"),
    [({"repeat": ""}, 2), ({"repeat": ZERO}, 2), ({"no_repeat": True}, 0)],
)
async def test_a_critical_preset_reminds_as_the_hint_says(
    freezer, home, forms, report, then, reminders
):
    who = {"to": ["alice"], "priority": "critical"}
    await forms.add_alert("door", when={"for": ZERO}, who=who, then=then)
    await report(DOOR, "on")
    assert home.told() == ["alice"]
    await home.advance(minutes=25, step=300)
    assert home.told().count("alice") == reminders
    saved = dict(forms.subentry("door").data)
    page = await forms.edit_page("door", "then")
    assert shown(page).get("no_repeat", False) is not bool(reminders)
    await forms.accept(page)
    assert forms.subentry("door").data == saved


async def test_a_changed_threshold_keeps_the_unit_that_the_form_shows(
    home, forms, report
):
    when = {"above": -5, "for": ""}
    await forms.add_alert("freezer", what={"entity_id": [COLD]}, when=when)
    await report(COLD, "20", unit_of_measurement="°F")
    assert home.told() == []
    await report(COLD, "25", unit_of_measurement="°F")
    assert home.told() == ["alice", "bob", "carol"]
    await forms.accept(await forms.edit_page("freezer", "when"), above="")
    assert shown(await forms.edit_page("freezer", "when"))["above"] == -10


async def test_an_alert_has_conditions_and_buttons_that_act(hass, home, forms, report):
    is_dry = {"condition": "state", "entity_id": SINK, "state": "off"}
    close = {"title": "Close it", "sequence": [{"event": "closing"}]}
    await forms.add_alert(
        "other",
        what={"name": "Back door", "entity_id": [DOOR]},
        when={"more": {"condition": [is_dry]}},
        then={"answers": [close]},
    )
    closings = []
    hass.bus.async_listen("closing", closings.append)
    await report(SINK, "on")
    await report(DOOR, "on")
    assert home.pushes() == []
    await report(SINK, "off")
    await home.press("bob", home.pushes("bob")[0], "Close it")
    await hass.async_block_till_done(wait_background_tasks=True)
    assert len(closings) == 1


async def test_an_edit_that_spoils_another_page_leads_there(forms, report):
    await report("cover.garage", "closed")
    await forms.add_alert("other", what={"name": "Gate", "entity_id": [DOOR]})
    page = await forms.edit_page("gate", "what")
    page = await forms.accept(page, entity_id=["cover.garage"])
    assert (page["step_id"], page["errors"]) == ("when", {"state": "invalid"})
    assert forms.subentry("gate").data["entity_id"] == [DOOR]
    await forms.accept(page, state=["open", ""])
    assert forms.subentry("gate").data["entity_id"] == ["cover.garage"]


async def test_an_alerts_mistakes_are_named_at_their_inputs(forms, report):
    await forms.add_alert("leak")
    await forms.add_alert("door", who={"more": {"suppressed_by": ["leak"]}})
    page = await forms.accept(await forms.open("alert", "leak"))
    assert page["errors"] == {"name": "name_taken"}
    page = await forms.accept(await forms.open("alert", "other"), name="Any")
    assert page["errors"] == {"entity_id": "nothing_to_watch"}
    page = await forms.accept(page, entity_id=[DOOR], at=["area:hall"])
    assert "places: cannot be used with “Only these entities”" in cause(page)
    page = await forms.edit_page("leak", "who")
    page = await forms.accept(page, more={"suppressed_by": ["door"]})
    assert page["errors"] == {"more": "invalid"}
    assert "Held back by: goes in a circle" in cause(page)


async def test_a_form_whose_entry_is_deleted_meanwhile_says_so(forms, report):
    await forms.add_alert("leak")
    page = await forms.edit_page("leak", "who")
    await forms.remove("leak")
    assert (await forms.accept(page))["reason"] == "deleted"


async def test_a_rule_uses_an_audience_and_a_template_and_outlives_them(
    freezer, home, forms, report
):
    await forms.add("audience", key="Kids", to=["bob", "carol"])
    await forms.add("template", key="loud", message="{{ notification.message }}!")
    rule = {"types": ["chore"], "to": ["kids"], "more": {"template": "loud"}}
    await forms.add("rule", key="chores", **rule)
    await home.send("Bins", type="chore")
    assert home.messages() == ["Bins!", "Bins!"]
    assert home.told() == ["bob", "carol"]

    await forms.remove("kids")
    await refreshed(home)
    await home.send("Dishes", type="chore")
    assert home.told() == ["alice"]
    page = await forms.accept(await forms.edit("chores"))
    assert page["errors"] == {"to": "invalid"}
    await forms.accept(page, to=[], more={"template": ""})
    assert forms.subentry("chores").data == {
        "key": "chores",
        "match": {"type": ["chore"]},
    }
    assert home.repairs() == {}


async def test_a_steps_audiences_have_labels(home, forms):
    await home.start()
    await forms.add_alert("leak")
    page = await forms.edit_page("leak", "then")
    columns = page["data_schema"].schema["escalate"].config["fields"]
    offered = columns["to"]["selector"]["select"]["options"]
    assert {"value": "next_home", "label": "Whoever is home next"} in offered


async def test_thresholds_that_exclude_each_other_are_refused_at_a_field(home, forms):
    await home.start()
    home.hass.states.async_set("sensor.tank", "5")
    step = await forms.open("alert", "other")
    step = await forms.accept(step, name="Tank", entity_id=["sensor.tank"])
    step = await forms.accept(step, above=9, below=1)
    assert list(step["errors"]) == ["above"]
